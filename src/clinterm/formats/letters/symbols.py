"""Text in the Symbol and Wingdings fonts, which draw their own signs in place of Latin letters.

An `m` in Symbol shows as µ, so a reader that ignores the font turns 50 µg into 50 mg. Word
processors store such a sign under its code, or under the private-use code point 0xF000 above it.
Raised digits are likewise only a look, and a reader that ignores it turns 10⁹ into 109.
"""

import functools
import re
from collections.abc import Sequence

_PRIVATE_USE = 0xF000
_LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
_SYMBOL = {chr(code): chr(code) for code in range(0x20, 0x7F)} | dict(
    zip(
        _LETTERS + "@\\^\xa2\xa3\xa5\xab\xac\xad\xae\xaf\xb0\xb1\xb2\xb3\xb4\xb7\xb8\xb9\xba\xbb"
        "\xbc\xbe\xc6\xd2\xd3\xd4\xd6\xdb\xdc\xdd\xde\xdf\xe2\xe3\xe4",
        "ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖαβχδεφγηιϕκλµνοπθρστυϖωξψζ≅∴⊥′≤∞↔←↑→↓°±″≥×•÷≠≡≈…—∅®©™√⇔⇐⇑⇒⇓®©™",
        strict=True,
    )
)
_WINGDINGS = dict(
    zip(
        " \xfc\xfb\xfe\xfdx\xa8opqr\xdf\xe0\xe1\xe2\xe7\xe8\xe9\xea\xa7\x9flmnuv\xd8JL(*",
        " ✓✗☒☒☒☐☐☐☐☐←→↑↓←→↑↓▪•●○■◆❖➢☺☹☎✉",
        strict=True,
    )
)
_WINGDINGS_2 = dict(zip(" OPQRST\xa3*", " ✗✓☒☒☒☒☐☐", strict=True))
# Where the font is not known, each of these codes is nearly always used from one font.
_USUAL = {
    code: _SYMBOL[code] for code in " abdgklmD+-<=>\xa3\xad\xae\xaf\xb0\xb1\xb3\xb4\xb7\xbb"
} | {code: _WINGDINGS[code] for code in "\xfc\xfb\xfe\xfd\xa8o\xe0\xe1\xe2\xa7\xd8"}
_FONTS = {
    r"symbol ?(mt|ps|std)?|standard ?sym.*": _SYMBOL,
    r"wingdings ?2": _WINGDINGS_2,
    r"wingdings": _WINGDINGS,
    r"(open|star)symbol": _USUAL,  # LibreOffice draws both of the fonts with this one
}
_EXPONENT = re.compile(r"[-−]?\d{0,2}(?!\d)")
_RAISED = str.maketrans("-−0123456789", "⁻⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
# Windows's numbers for a font's alphabet, in RTF and .doc files.
ENCODINGS = {77: "mac_roman", 128: "cp932", 129: "cp949", 134: "cp936", 136: "cp950"}
ENCODINGS |= {161: "cp1253", 162: "cp1254", 163: "cp1258", 177: "cp1255", 178: "cp1256"}
ENCODINGS |= {186: "cp1257", 204: "cp1251", 222: "cp874", 238: "cp1250", 254: "cp437"}


@functools.lru_cache(256)
def _signs(font: str) -> dict[str, str] | None:
    # A name may come as "ABCDEF+Symbol-Bold" in a PDF, or as "'Symbol', serif" in a style.
    name = re.split("[-,;]", font.rpartition("+")[2])[0].strip(" '\"").lower()
    return next((signs for names, signs in _FONTS.items() if re.fullmatch(names, name)), None)


@functools.lru_cache(256)
def _table(font: str) -> dict[int, str]:
    signs = _signs(font)
    private = {_PRIVATE_USE + ord(code): sign for code, sign in (signs or _USUAL).items()}
    return private | {ord(code): sign for code, sign in (signs or {}).items()}


def is_symbolic(font: str) -> bool:
    return _signs(font) is not None


def in_font(font: str, text: str) -> str:
    """What the text shows in that font, character for character. The font may be unknown: ""."""
    return text if text.isascii() and not is_symbolic(font) else text.translate(_table(font))


def raised(text: str, before: Sequence[str]) -> str:
    """A superscript, character for character. `before` has the pieces of its line so far.

    Only digits that would run into a number are raised, so "1st" and "m2" stay as they are typed.
    """
    last = next(filter(None, reversed(before)), " ")[-1]
    if (last.isdigit() or last == "⁻") and (exponent := _EXPONENT.match(text)):
        return exponent[0].translate(_RAISED) + text[exponent.end() :]
    return text


def symbols(font: str, codes: bytes) -> str:
    return in_font(font, codes.decode("latin-1"))
