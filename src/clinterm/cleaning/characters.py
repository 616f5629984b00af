"""Line ends that are written out, and characters that only look like the usual ones."""

import re
import unicodedata
from collections.abc import Iterator

from clinterm.cleaning.cleaned import Edit
from clinterm.formats.letters.symbols import in_font
from clinterm.text.english import zipf

# Excel writes _x000D_ for a carriage return. The others are HL7's.
_CODE = re.compile(
    r"(?P<line>(?:_x000[Dd]_|\\X0D\\){1,2}(?:\r?\n|_x000[Aa]_|\\X0A\\)?|_x000[AaBb]_"
    r"|\\(?:\.br|\.sp ?\d*|X0D0A|X0A)\\)|_x0009_|_x000[Cc]_|(?<![:\\])\\[TSFR]\\(?![\w.-]+\\)"
)
_SIGNS = {"_x0009_": "\t", "_x000C_": "\f", "\\T\\": "&", "\\S\\": "^", "\\F\\": "|", "\\R\\": "~"}
_BACKSLASHED = re.compile(r"(?<!\S)[^\s\\]*+\\\S*")
_ESCAPE = re.compile(r"(?:\\\\?r){1,2}\\\\?n|\\\\?[nrtf]")
_PATH = re.compile(r"\\[^\\nrtf\W]|\\[\w-]+\.(?:[a-z]{3}|docx|xlsx|html|jpeg)\b(?!\\)")
_ROOT = re.compile(r"\W?(?:[A-Z]:\\|\\\\)[a-z]")
_LETTERS = re.compile("[a-z]+")

_INVISIBLE = "\u200b-\u200f\u202a-\u202e\u2060-\u2064\u2066-\u2069\ufeff"
_SPACES = "\xa0\u2000-\u200a\u202f\u205f\u3000"
_DASHES = "\u2010-\u2014\u2212"
_LINE_ENDS = "\x85\u2028\u2029"
_SYMBOL_FONT = "\uf020-\uf0ff"  # its signs, as they arrive when pasted from Word
_VARIANTS = "\ufb00-\ufb06\uff01-\uff5e"  # ligatures and full-width letters
_ODD = re.compile(f"[\xad{_INVISIBLE}{_SPACES}{_DASHES}{_LINE_ENDS}{_SYMBOL_FONT}{_VARIANTS}]")


def escaped_line_ends(text: str) -> Iterator[Edit]:
    if "\\" not in text and ("_" not in text or "_x000" not in text):
        return
    codes = [
        Edit(*x.span(), "\n" if x["line"] else _SIGNS.get(x[0], "\f")) for x in _CODE.finditer(text)
    ]
    yield from codes or _backslashed(text)


def _backslashed(text: str) -> Iterator[Edit]:
    """A backslash and n, unless it is in a path, or is typed for a slash as in "pos\\neg"."""
    escapes = []
    for run in _BACKSLASHED.finditer(text):
        found = list(_ESCAPE.finditer(text, *run.span()))
        if _PATH.search(run[0]) or _ROOT.match(run[0]):
            found = [x for x in found if _is_evident(x) and not _PATH.match(text, x.start())]
        escapes += found
    if len(escapes) > text.count("\n") - 1 and any(map(_is_evident, escapes)):
        for escape in escapes:
            yield Edit(*escape.span(), {"t": "\t", "f": "\f"}.get(escape[0][-1], "\n"))


def _is_evident(escape: re.Match[str]) -> bool:
    """Whether what follows reads better without the escape's letter: "\\nasthma", not "\\notes"."""
    text, end = escape.string, escape.end()
    if rest := _LETTERS.match(text, end):
        return len(escape[0]) > 3 or zipf(rest[0]) > zipf(escape[0][-1] + rest[0]) + 1
    return text[max(0, end - 4) : end].lower().strip() != "y\\n"


def odd_characters(text: str) -> Iterator[Edit]:
    if text.isascii():
        return
    for found in _ODD.finditer(text):
        start, end = found.span()
        plain = _plain(found[0], text[start - 1 : start], text[end : end + 1])
        if plain != found[0]:
            yield Edit(start, end, plain)


def _plain(char: str, before: str, after: str) -> str:
    category = unicodedata.category(char)
    if char == "\xad" and after in ("\r", "\n"):  # a soft hyphen shows at the end of a line
        return "-"
    if char == "—":  # between words it is punctuation
        return "-" if before.isdigit() and after.isdigit() else char
    if char == "–" and not (before.isalnum() or after.isalnum()):
        return char
    if category == "Pd" or char == "−":
        return "-"
    if char in _LINE_ENDS:
        return "\n"
    if category == "Co":
        return in_font("", char)
    return "" if category == "Cf" else unicodedata.normalize("NFKC", char)
