"""The text of an RTF file. The libraries for this keep tracked deletions and hidden text."""

import re
from dataclasses import dataclass, field, replace

from clinterm.formats import limits
from clinterm.formats.letters.paragraphs import joined_parts, table_row
from clinterm.formats.letters.symbols import symbols
from clinterm.formats.limits import Unreadable

_TOKEN = re.compile(
    rb"(?P<star>\\\*\s*)?\\(?P<word>[a-zA-Z]+)(?P<number>-?\d{1,10})? ?|(?P<brace>[{}])"
    rb"|(?P<text>(?:\\'[0-9a-fA-F]{2}|\\[\\{}]|[^\\{}]+)++)|\\(?P<sign>.)",
    re.DOTALL,
)
_ESCAPE = re.compile(rb"\\'(..)|\\(.)|[\r\n\0]")
_FONT = re.compile(
    rb"\\f(\d{1,9})[^;{}]{0,80}?\\fcharset(\d{1,3})(?:[^;]{0,200}?(Symbol|Wingdings);)?"
)
_CODE_PAGES = {128: 932, 129: 949, 134: 936, 136: 950, 161: 1253, 162: 1254, 177: 1255}
_CODE_PAGES |= {178: 1256, 186: 1257, 204: 1251, 222: 874, 238: 1250}
_UNSEEN = re.compile(
    r"fonttbl|colortbl|stylesheet|info|pict|fldinst|listtext|pntext|sp|shprslt|nonesttables|xe|tc"
    r"|annotation|revtbl|listtable|listoverridetable|ftnsepc?|aftnsepc?"
)
_APART = re.compile(r"(header|footer)[lrf]?|footnote|shptxt|dptxbxtext")
_SEEN_THOUGH_STARRED = ("shpinst", "do", "shppict", "footnote")
_CHARACTERS = {"tab": "\t", "line": "\n", "emdash": "—", "endash": "–", "bullet": "•", "~": "\xa0"}
_CHARACTERS |= {"lquote": "‘", "rquote": "’", "ldblquote": "“", "rdblquote": "”", "_": "-"}
_CHARACTERS |= {"emspace": " ", "enspace": " ", "qmspace": " "}
_PARAGRAPH_ENDS = ("par", "sect", "page", "nestcell", "\n", "\r")


@dataclass
class _Story:
    """The body, a header, a footer, a footnote or a text box."""

    done: list[str] = field(default_factory=list)
    line: list[str] = field(default_factory=list)
    cells: list[list[str]] = field(default_factory=list)  # of the open row
    cell: list[str] = field(default_factory=list)

    def end_paragraph(self, in_table: bool) -> None:
        # A character beyond 16 bits comes as two halves.
        text = "".join(self.line).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        if in_table:
            self.cell.append(text)
        else:
            self.end_row()
            self.done.append(text)
        self.line = []

    def end_cell(self) -> None:
        self.end_paragraph(True)
        self.cells.append(self.cell)
        self.cell = []

    def end_row(self) -> None:
        if self.cells or self.cell:
            self.done += table_row([*self.cells, self.cell])
            self.cells, self.cell = [], []


@dataclass(slots=True)
class _Group:
    """What holds between a pair of braces."""

    story: _Story
    unseen: bool = False
    deleted: bool = False
    hidden: bool = False
    in_table: bool = False
    font: int = 0
    fallback: int = 1  # how many bytes follow a Unicode character, for older readers

    def add(self, text: str) -> None:
        if not (self.deleted or self.hidden):
            self.story.line.append(text)


class _Reader:
    def __init__(self, data: bytes) -> None:
        self.fonts = {int(x[1]): (int(x[2]), x[3]) for x in _FONT.finditer(data)}
        self.code_page, self.skipping = 1252, 0
        self.stories = {"header": list[_Story](), "body": [_Story()], "other": [], "footer": []}
        self.groups = [_Group(self.stories["body"][0])]

    def read(self, data: bytes) -> None:
        at, groups = data.index(b"{"), self.groups
        while token := _TOKEN.match(data, at):
            at = token.end()
            if token["brace"] == b"{":
                groups.append(replace(groups[-1]))
                limits.check_nesting(len(groups))
            elif token["brace"]:
                groups.pop()
                self.skipping = 0
                if len(groups) == 1:
                    if not data[at:].strip(b"}\0\x1a \t\r\n"):
                        return
                    groups.append(replace(groups[0]))  # a stray brace, or a further document
            elif token["word"] == b"bin":
                at += max(0, int(token["number"] or 0))
            elif groups[-1].unseen:
                continue
            elif token["text"]:
                self.text(token["text"], groups[-1])
            else:
                word = (token["word"] or token["sign"]).decode("latin-1")
                groups[-1].unseen = bool(token["star"]) and word not in _SEEN_THOUGH_STARRED
                self.control(word, int(token["number"] or 1), groups[-1])
        if len(groups) > 2 or not data.rstrip(b"\0\x1a \t\r\n").endswith(b"}"):
            raise Unreadable(limits.DAMAGED)

    def text(self, escaped: bytes, group: _Group) -> None:
        data = _ESCAPE.sub(lambda x: bytes([int(x[1], 16)]) if x[1] else x[2] or b"", escaped)
        data, self.skipping = data[self.skipping :], max(0, self.skipping - len(data))
        charset, name = self.fonts.get(group.font, (0, None))
        if name:
            group.add(symbols(name.decode(), data))
        else:
            group.add(data.decode(f"cp{_CODE_PAGES.get(charset, self.code_page)}", "replace"))

    def control(self, word: str, number: int, group: _Group) -> None:
        match word:
            case "f" | "deff":
                group.font = number
            case "plain":
                group.deleted = group.hidden = False
            case "deleted":
                group.deleted = bool(number)
            case "v":
                group.hidden = bool(number)
            case "pard" | "intbl":
                group.in_table = word == "intbl"
            case "cell":
                group.story.end_cell()
            case "row":
                group.story.end_row()
            case "u":
                group.add(chr(number % 0x10000))
                self.skipping = group.fallback
            case "uc":
                group.fallback = max(0, number)
            case "ansicpg" if number in (65001, *_CODE_PAGES.values()):
                self.code_page = number
            case _ if word in _CHARACTERS:
                group.add(_CHARACTERS[word])
            case _ if word in _PARAGRAPH_ENDS and not group.deleted:
                group.story.end_paragraph(group.in_table)
            case _ if _UNSEEN.fullmatch(word):
                group.unseen = True
            case _ if apart := _APART.fullmatch(word):
                group.story, group.in_table = _Story(), False
                self.stories[apart[1] or "other"].append(group.story)


def rtf_text(data: bytes) -> str:
    reader = _Reader(data)
    reader.read(data)
    stories = [story for each in reader.stories.values() for story in each]
    for story in stories:
        story.end_paragraph(False)
    return joined_parts((story.done for story in stories), pictures=b"\\pict" in data)
