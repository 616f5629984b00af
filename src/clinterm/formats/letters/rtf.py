"""The text of an RTF file. The libraries for this keep tracked deletions and hidden text."""

import re
from dataclasses import dataclass, replace

from clinterm.formats import limits
from clinterm.formats.letters.fields import Field
from clinterm.formats.letters.paragraphs import Story, joined_parts
from clinterm.formats.letters.symbols import ENCODINGS, in_font, is_symbolic, raised, symbols
from clinterm.formats.limits import Unreadable

_TOKEN = re.compile(
    rb"(?P<star>\\\*\s*)?\\(?P<word>[a-zA-Z]+)(?P<number>-?\d{1,10})? ?|(?P<brace>[{}])"
    rb"|(?P<text>(?:\\'[0-9a-fA-F]{2}|\\[\\{}]|[^\\{}]+)++)|\\(?P<sign>.)",
    re.DOTALL,
)
_ESCAPE = re.compile(rb"\\'(..)|\\(.)|[\r\n\0]")
_FURTHER_DOCUMENT = re.compile(rb"[\s\0]*(?=\{\\rtf)")
_FURTHER_BRACE = re.compile(rb"[^\0-\x08}]*\}")
_DOCUMENT_ENCODINGS = {"mac": "mac_roman", "pc": "cp437", "pca": "cp850"}
_CODE_PAGES = {int(name[2:]): name for name in ENCODINGS.values() if name.startswith("cp")}
_CODE_PAGES |= {850: "cp850", 1252: "cp1252", 10000: "mac_roman", 65001: "utf-8"}
_UNSEEN = re.compile(
    r"colortbl|stylesheet|info|pict|listtext|pntext|sp|shprslt|nonesttables|xe|tc"
    r"|annotation|revtbl|listtable|listoverridetable|ftnsepc?|aftnsepc?"
)
_APART = re.compile(r"(header|footer)[lrf]?|footnote|shptxt|dptxbxtext")
_SEEN_THOUGH_STARRED = ("shpinst", "do", "shppict", "footnote", "cs", "fldinst", "formfield", "ffl")
_CHARACTERS = {"tab": "\t", "line": "\n", "emdash": "—", "endash": "–", "bullet": "•", "~": "\xa0"}
_CHARACTERS |= {"lquote": "‘", "rquote": "’", "ldblquote": "“", "rdblquote": "”", "_": "-"}
_CHARACTERS |= {"emspace": " ", "enspace": " ", "qmspace": " "}
_PARAGRAPH_ENDS = ("par", "sect", "page", "nestcell", "\n", "\r")


@dataclass
class _Font:
    name: str = ""
    encoding: str | None = None


@dataclass(slots=True)
class _Group:
    """What holds between a pair of braces."""

    story: Story
    destination: str = ""  # where its text goes, if not to the story
    field: Field | None = None
    deleted: bool = False
    hidden: bool = False
    struck: bool = False
    is_raised: bool = False
    in_table: bool = False
    font: int | None = None  # None is the document's default
    fallback: int = 1  # how many bytes follow a Unicode character, for older readers


class _Reader:
    def __init__(self) -> None:
        self.fonts: dict[int, _Font] = {}
        self.default_font, self.encoding, self.skipping = 0, "cp1252", 0
        self.stories = {"header": list[Story](), "body": [Story()], "other": [], "footer": []}
        self.groups = [_Group(self.stories["body"][0])]

    def read(self, data: bytes) -> None:
        at, groups = data.index(b"{"), self.groups
        while token := _TOKEN.match(data, at):
            at = token.end()
            if token["brace"] == b"{":
                groups.append(replace(groups[-1]))
                limits.check_nesting(len(groups))
            elif token["brace"]:
                self.close(groups.pop())
                if len(groups) > 1:
                    continue
                if further := _FURTHER_DOCUMENT.match(data, at):
                    groups[0].story.end_paragraph(False)
                    at = further.end()
                elif _FURTHER_BRACE.match(data, at):  # then this one was a stray
                    groups.append(replace(groups[0]))
                else:  # what follows is padding, or a database's own bytes
                    return
            elif token["word"] == b"bin":
                at += max(0, int(token["number"] or 0))
            elif groups[-1].destination == "unseen":
                continue
            elif token["text"]:
                self.text(token["text"], groups[-1])
            else:
                word = (token["word"] or token["sign"]).decode("latin-1")
                if not token["star"] or word in _SEEN_THOUGH_STARRED:
                    self.control(word, int(token["number"] or 1), groups[-1])
                elif _opens_group(data, token.start()):
                    groups[-1].destination = "unseen"
        if len(groups) > 2 or not data.rstrip(b"\0\x1a \t\r\n").endswith(b"}"):
            raise Unreadable(limits.DAMAGED)

    def close(self, group: _Group) -> None:
        self.skipping, outer = 0, self.groups[-1]
        if group.field and group.field is not outer.field:
            self.add(group.field.shown() or "", outer)

    def font(self, group: _Group) -> _Font:
        number = self.default_font if group.font is None else group.font
        return self.fonts.get(number) or self.fonts.setdefault(number, _Font())

    def text(self, escaped: bytes, group: _Group) -> None:
        data = _ESCAPE.sub(lambda x: bytes([int(x[1], 16)]) if x[1] else x[2] or b"", escaped)
        data, self.skipping = data[self.skipping :], max(0, self.skipping - len(data))
        font = self.font(group)
        if is_symbolic(font.name) and not group.destination:
            self.add(symbols(font.name, data), group)
        else:
            self.add(data.decode(font.encoding or self.encoding, "replace"), group)

    def add(self, text: str, group: _Group) -> None:
        if not group.destination:
            if not (group.deleted or group.hidden or group.struck):
                line = group.story.line
                line.append(raised(text, line) if group.is_raised else text)
        elif group.destination == "fonttbl":
            self.font(group).name = (self.font(group).name + text)[:100]
        elif group.field and group.destination == "fldinst":
            group.field.instruction.append(text)
            group.field.font = self.font(group).name
        elif group.field and group.field.entries and group.destination == "ffl":
            group.field.entries[-1] += text

    def control(self, word: str, number: int, group: _Group) -> None:
        match word:
            case "f":
                group.font = number
                if group.destination == "fonttbl":
                    self.fonts[number] = _Font()
            case "deff":
                self.default_font = number
            case "fcharset":
                self.font(group).encoding = ENCODINGS.get(number)
            case "plain":
                group.deleted = group.hidden = group.struck = group.is_raised = False
                group.font = None
            case "deleted":
                group.deleted = bool(number)
            case "v":
                group.hidden = bool(number)
            case "strike" | "striked":
                group.struck = bool(number)
            case "super" | "up" | "sub" | "nosupersub":
                group.is_raised = word in ("super", "up") and number > 0
            case "pard" | "intbl":
                group.in_table = word == "intbl"
            case "cell":
                group.story.end_cell()
            case "row":
                group.story.end_row()
            case "u":
                sign = chr(number % 0x10000)
                self.add(in_font(self.font(group).name, sign), group)
                self.skipping = group.fallback
            case "uc":
                group.fallback = max(0, number)
            case "ansicpg":
                self.encoding = _CODE_PAGES.get(number, self.encoding)
            case "mac" | "pc" | "pca":
                self.encoding = _DOCUMENT_ENCODINGS[word]
            case "field":
                group.field = Field()
            case "fonttbl" | "fldinst" | "formfield":
                group.destination = word
            case "ffl" | "ffres" | "ffdefres" | "fldrslt":
                _describe_field(word, number, group)
            case _ if word in _CHARACTERS:
                self.add(_CHARACTERS[word], group)
            case _ if word in _PARAGRAPH_ENDS and not (group.deleted or group.destination):
                group.story.end_paragraph(group.in_table)
            case _ if _UNSEEN.fullmatch(word):
                group.destination = "unseen"
            case _ if apart := _APART.fullmatch(word):
                group.story, group.in_table = Story(), False
                self.stories[apart[1] or "other"].append(group.story)


def _opens_group(data: bytes, at: int) -> bool:
    return data[max(0, at - 20) : at].rstrip().endswith(b"{")


def _describe_field(word: str, number: int, group: _Group) -> None:
    if not group.field:
        return
    if word == "ffl":
        group.destination = word
        group.field.entries.append("")
    elif word == "ffres":
        group.field.choice = number
    elif word == "ffdefres":
        group.field.default = number
    elif group.field.shown() is not None:  # a stored result would show it twice
        group.destination = "unseen"


def rtf_text(data: bytes) -> str:
    reader = _Reader()
    reader.read(data)
    stories = [story for each in reader.stories.values() for story in each]
    for story in stories:
        story.end_paragraph(False)
    return joined_parts((story.done for story in stories), pictures=b"\\pict" in data)
