"""The normaliser: the forms in which names and text are compared.

A normal form is a run of words, each followed by one space. Letters are parted from digits, and
punctuation is dropped, so "IL-2", "IL2" and "IL 2" agree. The form of a phrase is the forms of its
tokens joined, which lets the matcher normalise each word type once.
"""

import functools
import re
import unicodedata
from collections.abc import Callable

from clinterm.text.english import american, is_ordinary
from clinterm.text.lemmas import lemma

_GREEK_NAMES = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho sigma "
    "sigma tau upsilon phi chi psi omega"
)
_GREEK = {ord("α") + at: name for at, name in enumerate(_GREEK_NAMES.split())}
_GREEK_WORDS = frozenset(_GREEK.values())
_ROMAN_NUMERALS = "i ii iii iv v vi vii viii ix - xi xii xiii"  # X is far more often a letter
_ROMAN = {numeral: str(number) for number, numeral in enumerate(_ROMAN_NUMERALS.split(), 1)}
_PLAIN = {
    **{point: f" {name} " for point, name in _GREEK.items()},
    **{point - 32: f" {name} " for point, name in _GREEK.items()},
    **dict.fromkeys([*range(0x300, 0x370), 0xAD, 0x200C, 0x200D, 0x2060]),
    **str.maketrans({"’": "'", "æ": "ae", "Æ": "AE", "œ": "oe", "Œ": "OE", "ß": "ss", "ø": "o"}),
}
# A possessive is dropped. Asterisks are kept: no name may be found across a masked word.
_PIECES = re.compile(r"'[sS](?![^\W\d_])|([^\W\d_]+|\d+(?:\.\d+)*|\*+)")


def pieces(text: str) -> list[str]:
    if not text.isascii():
        text = unicodedata.normalize("NFKD", text).translate(_PLAIN)
    elif text.isalpha():
        return [text]
    return _PIECES.findall(text)


@functools.lru_cache(1 << 16)
def _exact(piece: str) -> str:
    if not piece:
        return ""
    if piece[-1] == "s" and len(piece) > 2 and piece[:-1].isupper():  # MRIs
        piece = piece[:-1]
    word = piece.lower()
    return f"{_ROMAN.get(word) or lemma(american(word))} "


@functools.lru_cache(1 << 16)
def _feature(piece: str) -> str:
    form = _exact(piece)
    return "9 " if form[:1].isdigit() else "G " if form[:-1] in _GREEK_WORDS else form


def _baseline(piece: str) -> str:
    word = piece.lower()
    return "" if word in ("", "a", "an", "the") else f"{word} "


def exact(text: str) -> str:
    """Lower-case American base forms. Roman numerals become digits, and Greek letters words."""
    return "".join(map(_exact, pieces(text)))


def features(text: str) -> str:
    """BioTagger-GM's form: as `exact`, with every number as 9 and every Greek letter as G."""
    return "".join(map(_feature, pieces(text)))


def baseline(text: str) -> str:
    """The dictionary baseline's form: lower case, without symbols or articles."""
    return "".join(map(_baseline, pieces(text)))


NORMALISATIONS: dict[str, Callable[[str], str]] = {
    "features": features,
    "exact": exact,
    "baseline": baseline,
}


def capitals(text: str) -> str:
    """The form of a name that only its capitals tell from another word (ALL, MG), or else ""."""
    if text.isupper() and text.isalpha() and (len(text) < 3 or is_ordinary(text.lower())):
        return f"^{text} "
    return ""
