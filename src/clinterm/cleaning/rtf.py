"""RTF source in a cell. Unlike the reader of RTF files, this keeps each character in its place."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from clinterm.cleaning.cleaned import Edit
from clinterm.formats.letters.fields import Field
from clinterm.formats.letters.symbols import in_font, is_symbolic, raised, symbols

_START = re.compile(r"\s*\{\\rtf\d")
_TOKEN = re.compile(
    r"\\u(?P<point>-?\d{1,6}) ?|\\(?P<word>[a-zA-Z]+)(?P<number>-?\d{1,10})? ?"
    r"|\\'(?P<byte>[0-9a-fA-F]{2})|\\(?P<sign>\r\n|.)|(?P<brace>[{}])|(?P<text>[^\\{}\r\n]+)|[\r\n]+",
    re.DOTALL,
)
_FONT = re.compile(r"\\f(\d{1,9})(?:\\\w++|\{[^{}]{0,80}\}| ){0,20}+([^\\{};]{1,40});")
_SYMBOL_FIELD = re.compile(r" *SYMBOL \d[^{}]*")
_CODE_PAGE = re.compile(r"\\ansicpg(125[0-8])")
# Groups that are not shown: those that hold settings, and those that may hold anybody's words.
_SETTINGS = re.compile(
    r"(?:font|color|rsid)tbl|stylesheet|list(?:override)?table|pict|generator|themedata|pn"
    r"|colorschememapping|latentstyles|datastore|xmlnstbl"
)
_ASIDES = re.compile(r"\*|info|(?:header|footer)[lrf]?|fldinst|annotation|revtbl|xe|tc")
_HIDING = ("v", "deleted", "strike", "striked")
_CHARACTERS = {
    **dict.fromkeys(("par", "line", "row", "sect", "\n", "\r", "\r\n"), "\n"),
    **dict.fromkeys(("tab", "cell"), "\t"),
    **dict.fromkeys(("~", "emspace", "enspace"), " "),
    **{"page": "\f", "_": "-", "endash": "–", "emdash": "—", "bullet": "•"},
    **{"lquote": "‘", "rquote": "’", "ldblquote": "“", "rdblquote": "”"},
    **{"\\": "\\", "{": "{", "}": "}"},
}


@dataclass(slots=True)
class _Group:
    """What holds between a pair of braces."""

    is_settings: bool = False
    is_aside: bool = False
    is_hidden: bool = False
    is_raised: bool = False
    font: str = ""  # its name, if it is a font of symbols
    fallback: int = 1  # how many characters follow a Unicode one, for older readers

    def apply(self, word: str, number: int, fonts: dict[int, str]) -> None:
        if word == "f":
            self.font = fonts.get(number, "")
        elif word == "plain":
            self.font, self.is_hidden, self.is_raised = "", False, False
        elif word in ("super", "up", "sub", "nosupersub"):
            self.is_raised = word in ("super", "up") and number > 0
        elif word == "uc":
            self.fallback = number
        elif word in _HIDING:
            self.is_hidden = bool(number)
        elif word in ("cs", "footnote", "shptxt"):  # shown, though marked as optional
            self.is_aside = False
        self.is_settings |= bool(_SETTINGS.fullmatch(word))
        self.is_aside |= bool(_ASIDES.fullmatch(word))


def rtf_markup(text: str) -> Iterator[Edit]:
    if not _START.match(text):
        return
    fonts = {int(font[1]): font[2] for font in _FONT.finditer(text) if is_symbolic(font[2])}
    page = _CODE_PAGE.search(text)
    encoding, groups, at = f"cp{page[1] if page else 1252}", [_Group()], 0
    before = ""  # the last plain text that was shown
    while token := _TOKEN.match(text, at):
        start, at = token.span()
        group, shown = groups[-1], ""
        if token["brace"]:
            if token[0] == "{":
                groups.append(replace(group))
            elif len(groups) > 1:
                groups.pop()
        elif word := token["word"] or token["sign"]:
            group.apply(word, int(token["number"] or 1), fonts)
            shown = _CHARACTERS.get(word, "")
        elif token["point"]:
            point = int(token["point"]) % 0x10000
            shown = "\ufffd" if 0xD800 <= point < 0xE000 else chr(point)
            at = _after_fallback(text, at, group.fallback)
        elif token["byte"]:
            code = bytes.fromhex(token["byte"])
            shown = symbols(group.font, code) if group.font else code.decode(encoding, "replace")
        elif token["text"] and not (group.is_settings or group.is_aside or group.is_hidden):
            shown = in_font(group.font, token[0]) if group.font else token[0]
            before = raised(shown, [before]) if group.is_raised else shown
            if before != token[0]:
                yield from (Edit(place, place + 1, x) for place, x in enumerate(before, start))
            continue

        if group.is_settings:
            yield Edit(start, at)
        elif group.is_aside and (field := _SYMBOL_FIELD.match(text, start)):
            at = field.end()
            yield Edit(start, at, Field([field[0]], group.font).shown() or "")
        elif group.is_aside or group.is_hidden:
            is_worded = token["text"] or token["byte"] or token["point"]
            yield Edit(start, at, "", [(start, at)] if is_worded else ())
        else:
            yield Edit(start, at, shown)


def _after_fallback(text: str, at: int, count: int) -> int:
    for _ in range(min(count, 4)):
        if text.startswith("\\'", at):
            at += 4
        elif text[at : at + 1] not in "\\{}":
            at += 1
    return min(at, len(text))
