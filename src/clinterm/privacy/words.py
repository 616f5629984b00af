"""The traits of a word type that bear on whether it is an identifier, whatever its context."""

import functools
import re
import struct
import zlib
from bisect import bisect_right
from dataclasses import dataclass, fields

import numpy as np

from clinterm.base.arrays import among
from clinterm.base.kernels import Array
from clinterm.lexicon.frozen.compiled import feature_lexicon
from clinterm.tagging.classes import WordClasses
from clinterm.text.corpus import Corpus, per_corpus
from clinterm.text.english import dictionary_form, zipf
from clinterm.text.phrases import grouped

SYMBOL, LOWER, CAPITALISED, CAPITALS, NUMERIC = range(5)  # cases
GIVEN, SURNAME, PLACE, FAMILIAR = 1, 2, 4, 8  # flags in the gazetteer's first row

_UNKNOWN, _NAME_LIKE, _RARE, _ORDINARY, _EVERYDAY = range(5)  # standings in general English
_NUMBER_BANDS = (1, 13, 32, 90, 120, 1000, 1900, 2040)  # months, days, great ages, years
_NUMBER_IN_LETTERS = re.compile(r"([a-z]*)([\d.]+)([a-zµ]*)")
_ENDINGS = {"s": "decade", "f": "sex", "m": "sex", "c": "degrees"}
_ENDINGS |= dict.fromkeys(("st", "nd", "rd", "th"), "ordinal")
_ENDINGS |= dict.fromkeys(("y", "yo", "yr", "yrs", "yof", "yom", "ym", "yf"), "years")
_ENDINGS |= dict.fromkeys(("am", "pm"), "clock")
_DIAGNOSIS_CODE = re.compile(r"[a-z]\d[\da]\.\d[\da-z]{0,3}")
_POSTAL_DISTRICT = re.compile(r"([a-z]{2})\d[\da-z]?")
POSTAL_AREAS = frozenset(
    """ab al ba bb bd bh bl bn br bs bt ca cb cf ch cm co cr ct cv cw da dd de dg dh dl dn dt dy ec
    eh en ex fk fy gl gu ha hd hg hp hr hs hu hx ig ip iv ka kt kw ky la ld le ll ln ls lu me mk ml
    ne ng nn np nr nw ol ox pa pe ph pl po pr rg rh rm sa se sg sk sl sm sn so sp sr ss st sw sy ta
    td tf tn tq tr ts tw ub wa wc wd wf wn wr ws wv yo ze""".split()
)
_OPERATIONS = ("ectomy", "otomy", "ostomy", "plasty", "pexy", "desis")  # Austin bunionectomy
_GRAMMATICAL = 5.7  # the Zipf frequency from which words are such as "she", "no" and "after"
_NAMING = "|".join(
    f"word {word}"
    for word in "new good great little long best old high big state life world day one two".split()
)
_LAST_LATIN = "\u036f"
_PACKED = struct.Struct("<BB?IIB")
_FIELDS = np.dtype("u1,u1,?,<u4,<u4,u1")  # the same layout
_PLAIN_NUMBERS = "number 0|number 1|number 2|number 3|dotted 1 False|quantity"
_SHORT_NUMBERS = "|".join(f"number {band}" for band in range(len(_NUMBER_BANDS) + 1))
_MIXED = "|".join(f"letters {CAPITALISED} True {size}" for size in (2, 3))
_SERIALS = "|".join(f"code {first} False {digits}" for first in (True, False) for digits in (5, 6))


@functools.cache
def cues() -> dict[str, str]:
    """Each cue word's group."""
    return {word: group for line, group in grouped("identifier_cues.txt") for word in line.split()}


@functools.lru_cache(1 << 12)
def _code(name: str) -> int:
    return zlib.crc32(name.encode("utf-8", "surrogatepass")) | 1 if name else 0


@functools.cache
def _codes(names: str) -> tuple[int, ...]:
    return tuple(map(_code, names.split("|")))


def _numeric_form(word: str) -> str:
    if word.isdecimal():
        if len(word) > 4 or (word[0] == "0" and len(word) > 1):
            return f"{min(len(word), 11)} digits {word[0] == '0'} {word.endswith('000')}"
        return f"number {bisect_right(_NUMBER_BANDS, int(word))}"
    if word.replace(".", "").isdecimal():
        return f"dotted {min(word.count('.'), 3)} {len(word) > 7}"
    if _DIAGNOSIS_CODE.fullmatch(word.lower()):
        return "diagnosis code"
    if found := _NUMBER_IN_LETTERS.fullmatch(word.lower()):
        opening, number, ending = found.groups()
        if opening in ("rs", "nct", "isrctn") or cues().get(opening) == "measure":
            return "labelled value"
        if not opening and ending in _ENDINGS:
            return f"{_numeric_form(number)} {_ENDINGS[ending]}"
        if not opening and cues().get(ending) in ("unit", "period"):
            return "quantity"
    if (found := _POSTAL_DISTRICT.fullmatch(word.lower())) and found[1] in POSTAL_AREAS:
        return "postal district"
    mixed = not (word.islower() or word.isupper())  # as in HbA1c, and in no record number
    return f"code {word[0].isdigit()} {mixed} {min(sum(map(str.isdigit, word)), 6)}"


@functools.lru_cache(1 << 16)
def _standing(lower: str) -> tuple[int, bool]:
    """A word's standing in general English, and whether it is grammatical."""
    frequency = zipf(lower)
    if frequency > 5.3:
        return _EVERYDAY, frequency >= _GRAMMATICAL and (len(lower) > 1 or lower in "ai")
    if dictionary_form(lower):
        return _EVERYDAY if frequency >= 4.7 else _ORDINARY if frequency >= 3.2 else _RARE, False
    return _NAME_LIKE if frequency >= 2.2 else _UNKNOWN, False


@functools.lru_cache(1 << 16)
def _describe(word: str) -> bytes:
    """The first six fields of `WordTraits`, packed so that a batch's words join into one array."""
    lower = word.lower()
    cue = cues().get(lower, "weak head" if lower.endswith(_OPERATIONS) else "")
    standing, grammatical = _UNKNOWN, False
    if not word[0].isalnum():
        case, form = SYMBOL, lower.replace("’", "'")
    elif not word.isalpha() and any(map(str.isdigit, word)):
        case, form = NUMERIC, _numeric_form(word)
    else:
        case = LOWER if word.islower() else CAPITALS if word.isupper() else CAPITALISED
        mixed = case == CAPITALISED and not word.istitle()
        form = f"letters {case} {mixed} {min(len(word), 4 if case == CAPITALS else 3)}"
        if word[-1] > _LAST_LATIN and len(word) > 1 and word[0] > _LAST_LATIN:
            form = "another script"
        standing, grammatical = _standing(lower)
        grammatical &= not cue
    cue = f"word {lower}" if grammatical else cue
    return _PACKED.pack(case, standing, grammatical, _code(form), _code(cue), min(len(word), 255))


@dataclass(frozen=True, eq=False)
class WordTraits:
    """A value for each word type of a corpus."""

    case: Array
    standing: Array  # in general English
    grammatical: Array
    form: Array  # a hash of its case and length, or of what sort of number it is
    cue: Array  # a hash of its group of cues, or of itself if it is grammatical; else 0
    sizes: Array  # in characters
    listed: Array  # the gazetteer's flags
    usage: Array  # the case in which medical text writes it outside identifiers, or 0
    medical: Array  # whether it is a word of medical mentions or of the lexicon

    def are(self, groups: str) -> Array:
        """Whether each word is a cue of one of these groups, which are parted by `|`."""
        return among(self.cue, _codes(groups))

    def take(self, types: Array) -> "WordTraits":
        return WordTraits(*(getattr(self, field.name)[types] for field in fields(self)))

    @functools.cached_property
    def lettered(self) -> Array:
        return (self.case != SYMBOL) & (self.case != NUMERIC)

    @property
    def possessive(self) -> Array:
        return among(self.form, _codes("'s"))

    @property
    def district(self) -> Array:
        """The first half of a British postcode."""
        return among(self.form, _codes("postal district"))

    @property
    def inner_capital(self) -> Array:
        """Written like the genes TonB and mAR, and like few names."""
        return among(self.form, _codes(_MIXED))

    @property
    def joining(self) -> Array:
        """Grammatical, and not one of the commonest adjectives and nouns, which names hold too."""
        return self.grammatical & ~self.are(_NAMING)

    @functools.cached_property
    def in_dictionary(self) -> Array:
        return self.standing >= _RARE

    @functools.cached_property
    def ordinary(self) -> Array:
        return self.standing >= _ORDINARY

    @functools.cached_property
    def strange(self) -> Array:
        """Neither English nor medical, so that a name is the likeliest reading."""
        known = self.in_dictionary | self.medical | (self.usage > 0) | (self.cue > 0)
        return self.lettered & ~known

    @property
    def decimal(self) -> Array:
        return among(self.form, _codes("dotted 1 False"))

    @property
    def serial(self) -> Array:
        """Letters with five digits or more."""
        return among(self.form, _codes(_SERIALS))

    @property
    def under_ten_thousand(self) -> Array:
        return among(self.form, _codes(_SHORT_NUMBERS))

    @functools.cached_property
    def plain_number(self) -> Array:
        """A number under 90, a decimal or a quantity, which alone is no identifier."""
        return among(self.form, _codes(_PLAIN_NUMBERS))


@per_corpus
def describe_words(corpus: Corpus, gazetteer: WordClasses) -> WordTraits:
    found = np.frombuffer(b"".join(map(_describe, corpus.words)), _FIELDS)
    listed, usage, medical = (gazetteer.of(corpus, row) for row in range(3))
    case, standing, grammatical, form, cue, sizes = (found[f"f{at}"].copy() for at in range(6))
    words = WordTraits(case, standing, grammatical, form, cue, sizes, listed, usage, medical > 0)
    # The lexicon is slow to meet a new word, so it is asked only where its answer matters.
    asked = np.flatnonzero(words.lettered & ~words.medical & (~words.in_dictionary | (listed > 0)))
    if len(asked):
        rare = Corpus([" ".join(corpus.words[each] for each in asked.tolist())])
        words.medical[asked] = feature_lexicon().knows(rare)
    return words
