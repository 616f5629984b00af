"""The second guard: the words that may appear in what is made for sharing.

No de-identifier is perfect. So a word is shown only if it is a known medical word, an ordinary word
that the letters do not use as a name, or found in three or more documents outside any identifier.
Two kinds of word are judged by their neighbours: a name is shown where it is part of a medical
term, and a number that could be a great age is shown where it is a measurement.
"""

import re
from collections.abc import Iterable, Iterator

import numpy as np

from clinterm.lexicon.jargon import is_jargon
from clinterm.lexicon.lexicon import Lexicon
from clinterm.privacy.masking import mask
from clinterm.privacy.word_counts import ENOUGH, KINDS_OF_USE, WordCounts, note_sources
from clinterm.privacy.words import cues
from clinterm.text.english import is_ordinary

_LETTER = r"[^\W_]|[\u0300-\u036f\xad\u200d\u2060]"
_WORD = re.compile(rf"(?<=[\w*])['’](?i:[stdm]|ll|re|ve)\b|((?:{_LETTER}|(?<=\d)\.(?=\d))+)")
_POSSESSIVE = re.compile(r"['’][sS]\b")
_OWNS_NOTHING = re.compile(
    r"(?i)['’]s\b(?!\s+(?!(?:and|or|in|on|with|but|since|for|is|was)\b)[\w*])"
)
_UNSEEN = dict.fromkeys(map(ord, "\xad\u200d\u2060"))
_TELLS_NOTHING = re.compile(r"[^\W\d_]|[1-9]?\d")  # vitamin D, type 2
_QUANTITY = re.compile(r"(\d{1,3}(\.\d{1,3})?|\d{2,3}00)[a-z]{0,5}")

_GREAT_AGE = re.compile(r"(?:9\d|10\d|110)(?!\d|[.,/]\d)")
_IN_NUMBER = re.compile(r"(?:[^\W_]|\d[.,/]|[^\W\d_]{2}-)\Z")  # 1.95, 140/90, Tc-99m
_AS_AGE = re.compile(r"(?i)[-/, ]{0,3}(?:y(?:ears?|rs?|/?o)?[mf]?|m|(?:fe)?male|(?:wo)?man|lady)\b")
_UNIT = re.compile(r"[- ]?(?:[%°]|([^\W\d_]+))")
_MEASURE = re.compile(r"(?i)(\w+)[:=]?(?: (?:of|is|was|at|to|about))?(?: \d+(?:-| to))? ?[<>~]?\Z")
_OF_PEOPLE = frozenset("she he who now died death is was at of to about".split())


class Guard:
    """Add every batch's counts, then ask. A guard that is not on shows everything."""

    def __init__(self, lexicon: Lexicon, is_on: bool = True) -> None:
        self._lexicon, self.is_on = lexicon, is_on
        self._medical: set[str] = set()
        self._pairs: set[tuple[str, str]] = set()
        self._censored: dict[str, str] = {}  # each run of non-blank characters that was asked about
        self._harmless: set[str] = set()  # those of them that are shown wherever they stand
        self._rows = {"": 0}  # the row of every word that the letters do not use
        self._sources = np.zeros((1, ENOUGH), np.uint32)
        self._uses = np.zeros((1, KINDS_OF_USE), np.int64)

    def add(self, counts: WordCounts | None) -> None:
        if counts is None:
            return
        self.add_medical(counts.medical)
        self._pairs |= counts.pairs
        known = self._rows
        rows = np.array([known.setdefault(word, len(known)) for word in counts.words], np.int32)
        if len(known) > len(self._uses):
            room = (0, len(known)), (0, 0)
            self._sources, self._uses = np.pad(self._sources, room), np.pad(self._uses, room)
        note_sources(np.repeat(rows, ENOUGH), counts.sources.ravel(), self._sources)
        np.add.at(self._uses, rows, counts.uses)

    def add_medical(self, words: Iterable[str]) -> None:
        """Words, in lower case, that the documents show to be medical."""
        self._medical.update(words)
        self._censored.clear()
        self._harmless.clear()

    def shows(self, text: str) -> bool:
        """Whether a word, or every word of a phrase, may be shown."""
        return self.censor(text) == text

    def censor(self, text: str) -> str:
        """The text, as long as it was, with a mask over each word that may not be shown."""
        if not self.is_on:
            return text
        # Texts are many and their words few, so each distinct word is judged once.
        parts, known = text.split(" "), self._censored
        if self._harmless.issuperset(parts):
            return text
        for part in parts:
            if part not in known:
                known[part] = _WORD.sub(self._masked_unless_shown, part)
                if known[part] == part and not _GREAT_AGE.search(part):
                    self._harmless.add(part)
        censored = " ".join(map(known.__getitem__, parts))
        for start, end in self._names_in_terms(text, censored) if censored != text else ():
            censored = censored[:start] + text[start:end] + censored[end:]
        return _GREAT_AGE.sub(lambda x: mask(x[0]) if self._may_be_age(x) else x[0], censored)

    def _masked_unless_shown(self, found: re.Match[str]) -> str:
        owns = bool(_POSSESSIVE.match(found.string, found.end()))
        return found[0] if not found[1] or self._shows(found[0], owns) else mask(found[0])

    def _shows(self, written: str, owns: bool) -> bool:
        word = _plain(written)
        if _TELLS_NOTHING.fullmatch(word):
            return True
        row = self._rows.get(word, 0)
        hidden, openly, named, given, plain = self._uses[row].tolist()
        common = self._sources[row, -1] and openly > hidden
        if named and (owns or written.istitle() or not plain):
            return bool(common and not given)  # three Johns are three patients
        if common:
            return True
        if hidden:  # the "heart" of Heart Hospital is a medical word, if it is used as one
            return bool(plain and not named) and word in self._medical
        ordinary = is_ordinary(word) or _QUANTITY.fullmatch(word)
        return bool(ordinary) or word in self._medical or is_jargon(word, self._lexicon)

    def _names_in_terms(self, text: str, censored: str) -> Iterator[tuple[int, int]]:
        """The masked words that a neighbour shows to be part of a medical term."""
        words = [found for found in _WORD.finditer(text) if found[1]]
        spelt = ["", *(_plain(found[0]) for found in words), ""]
        for found, before, word, after in zip(words, spelt, spelt[1:], spelt[2:], strict=False):
            if censored[found.start()] == "*" and (
                (before, word) in self._pairs
                or (word, after) in self._pairs
                or (cues().get(after) == "eponym head" and word in self._medical)
                or ((word, "'s") in self._pairs and _OWNS_NOTHING.match(text, found.end()))
            ):
                yield found.span()

    def _may_be_age(self, number: re.Match[str]) -> bool:
        """It may, unless it has a unit or follows the name of a test."""
        text, start, end = number.string, *number.span()
        if _IN_NUMBER.search(text, max(start - 3, 0), start):
            return False
        if _AS_AGE.match(text, end):
            return True
        unit = _UNIT.match(text, end)
        if unit and (not unit[1] or cues().get(unit[1].lower()) in ("unit", "period")):
            return False
        before = _MEASURE.search(text, max(start - 40, 0), start)
        word = before[1].lower() if before else ""
        if group := cues().get(word):
            return group != "measure"
        if unit and unit[1] in ("F", "f"):
            return not word.startswith(("temp", "fever"))
        return word not in self._medical or word in _OF_PEOPLE


def _plain(written: str) -> str:
    return written.lower().translate(_UNSEEN)
