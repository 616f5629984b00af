"""What a word type says about being an identifier, before its context is seen."""

import functools
import re
import zlib
from typing import NamedTuple

import numpy as np

from clinterm.base.kernels import Array
from clinterm.lexicon.builtin import builtin
from clinterm.tagging.classes import WordClasses
from clinterm.text.corpus import Corpus, per_corpus
from clinterm.text.english import dictionary_form, zipf
from clinterm.text.phrases import grouped

SYMBOL, LOWER, CAPITALISED, CAPITALS, NUMERIC = range(5)  # cases
GIVEN, SURNAME, PLACE, FAMILIAR = 1, 2, 4, 8  # flags in the gazetteer's first row
GRAMMATICAL = 5.7  # the Zipf frequency of "she", "no" and "after"

_UNKNOWN, _NAME_LIKE, _RARE, _ORDINARY, _EVERYDAY = range(5)  # standings in general English
_NUMBER_BANDS = (1, 13, 32, 90, 120, 1000, 1900, 2040)  # months, days, great ages, years
_NUMBER_AND_LETTERS = re.compile(r"([\d.]+)([a-zµ]+)")
_LEADING_CUES = "title|relative|month|holiday|ninety|ordinal|facility|name label"


@functools.cache
def cues() -> dict[str, str]:
    """Each cue word's group."""
    return {word: group for line, group in grouped("identifier_cues.txt") for word in line.split()}


def _code(name: str) -> int:
    return zlib.crc32(name.encode("utf-8", "surrogatepass")) + 1


def _numeric_form(word: str) -> str:
    if word.isdecimal():
        if len(word) > 4 or (word[0] == "0" and len(word) > 1):
            return f"{min(len(word), 11)} digits {word[0] == '0'} {word.endswith('000')}"
        return f"number {sum(int(word) >= least for least in _NUMBER_BANDS)}"
    if word.replace(".", "").isdecimal():
        return f"dotted {min(word.count('.'), 3)}"
    if found := _NUMBER_AND_LETTERS.fullmatch(word.lower()):
        number, ending = found.groups()
        if ending in ("st", "nd", "rd", "th", "s", "f", "m", "yo", "y", "yrs", "yof", "yom"):
            ending = "th" if ending in ("st", "nd", "rd") else ending
            return f"{_numeric_form(number)} {ending}"
        if cues().get(ending) in ("unit", "period"):
            return "quantity"
    return f"code {word[0].isdigit()} {word.islower()} {min(sum(map(str.isdigit, word)), 6)}"


@functools.lru_cache(1 << 17)
def _describe(word: str) -> bytes:
    """Its case, form, cue and standing, packed so that a batch's words join into one array."""
    lower = word.lower().replace("’", "'")
    cue, standing = cues().get(lower, ""), _UNKNOWN
    if not word[0].isalnum():
        case, form = SYMBOL, lower
    elif not word.isalpha() and any(map(str.isdigit, word)):
        case, form = NUMERIC, _numeric_form(word)
    else:
        case = LOWER if word == lower else CAPITALS if word.isupper() else CAPITALISED
        mixed = case == CAPITALISED and not word.istitle()
        form = f"letters {case} {mixed} {min(len(word), 4 if case == CAPITALS else 3)}"
        frequency = zipf(lower)
        if frequency >= 4.7:
            standing = _EVERYDAY if dictionary_form(lower) or frequency > 5.3 else _NAME_LIKE
        elif dictionary_form(lower):
            standing = _ORDINARY if frequency >= 3.2 else _RARE
        elif frequency >= 2.2:
            standing = _NAME_LIKE
        if frequency >= GRAMMATICAL and not cue and (len(word) > 1 or lower in "ai"):
            cue = f"word {lower}"
    packed = case | standing << 8 | cue.startswith("word ") << 16
    return (packed | _code(form) << 32 | (_code(cue) if cue else 0) << 64).to_bytes(12, "little")


_DESCRIPTION = np.dtype(
    {
        "names": ["case", "standing", "grammatical", "form", "cue"],
        "formats": ["u1", "u1", "?", "<u4", "<u4"],
        "offsets": [0, 1, 2, 4, 8],
    }
)


class Words(NamedTuple):
    """A value for each word type of a corpus."""

    case: Array
    standing: Array  # in general English
    grammatical: Array
    form: Array  # a hash of its case and length, or of what sort of number it is
    cue: Array  # a hash of its group of cues, or of itself if it is grammatical; else 0
    listed: Array  # the gazetteer's flags
    usage: Array  # the case in which medical text writes it outside identifiers, or 0
    medical: Array  # whether the lexicon knows it

    def are(self, groups: str) -> Array:
        """Whether each word is a cue of one of these groups, which are parted by `|`."""
        return functools.reduce(np.logical_or, (self.cue == _code(x) for x in groups.split("|")))

    @property
    def in_dictionary(self) -> Array:
        return self.standing >= _RARE

    @property
    def strange(self) -> Array:
        """Neither English nor medical, so that a name is the likeliest reading."""
        letters = (self.case != SYMBOL) & (self.case != NUMERIC)
        return letters & ~self.in_dictionary & ~self.medical & (self.usage == 0) & (self.cue == 0)

    @property
    def suspect(self) -> Array:
        """Whether the word, or one beside it, could be part of an identifier."""
        named = np.where(self.standing < _ORDINARY, self.listed, self.listed & GIVEN) > 0
        marked = (self.case >= CAPITALISED) & (~self.grammatical | (self.listed > 0))
        return marked | (named & ~self.grammatical) | self.strange | self.are(_LEADING_CUES)


@per_corpus
def describe_words(corpus: Corpus, gazetteer: WordClasses) -> Words:
    found = np.frombuffer(b"".join(map(_describe, corpus.words)), _DESCRIPTION)
    own = (np.ascontiguousarray(found[name]) for name in Words._fields[:5])
    return Words(*own, gazetteer.of(corpus, 0), gazetteer.of(corpus, 1), builtin().knows(corpus))
