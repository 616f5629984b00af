"""The second guard: the words that may appear in what is made for sharing.

No de-identifier is perfect. So a word is shown only if it is a known medical word, an ordinary word
that the letters do not use as a name, or found in three or more documents outside any identifier.
"""

import re
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import compress

import numpy as np

from clinterm.base.kernels import Array, kernel
from clinterm.lexicon.builtin import builtin
from clinterm.lexicon.jargon import is_jargon
from clinterm.lexicon.lexicon import Lexicon
from clinterm.privacy.marginals import identifier_model
from clinterm.privacy.masking import mask
from clinterm.privacy.propagation import eponyms
from clinterm.privacy.words import CAPITALISED, CAPITALS, LOWER
from clinterm.text.corpus import Corpus
from clinterm.text.english import is_ordinary

ENOUGH = 3  # documents

# Uses of a word: in identifiers; outside them; there, as a name, in lower case, in a medical term.
_KINDS_OF_USE = 5
_LETTER = r"[^\W_]|[\u0300-\u036f\xad\u200d\u2060]"
_WORD = re.compile(rf"(?<=[\w*])['’](?i:[stdm]|ll|re|ve)\b|((?:{_LETTER}|(?<=\d)\.(?=\d))+)")
_UNSEEN = dict.fromkeys(map(ord, "\xad\u200d\u2060"))
_TELLS_NOTHING = re.compile(r"[^\W\d_]|[1-9]?\d")  # vitamin D, type 2
_QUANTITY = re.compile(r"(\d{1,3}(\.\d{1,3})?|\d{2,3}00)[a-z]{0,5}")


@dataclass(frozen=True)
class WordCounts:
    """What one batch says about its word types, in lower case."""

    words: list[str]
    sources: Array  # [word, ENOUGH]: hashes of documents or patients that use it openly, or 0
    uses: Array  # [word, kind of use]
    medical: list[str]  # those that the lexicon knows, which a batch looks up all at once


@kernel
def _note(rows: Array, sources: Array, held: Array) -> None:
    """Put each source in a free place of its row, unless it is there already."""
    for item in range(len(rows)):
        for place in range(ENOUGH):
            if held[rows[item], place] == 0 or held[rows[item], place] == sources[item]:
                held[rows[item], place] = sources[item]
                break


def count_words(
    corpus: Corpus, hidden: Array, lexicon: Lexicon, patient_column: str | None = None
) -> WordCounts:
    """`hidden` is a mask of the tokens. Copies of a text, and one patient's letters, count once."""
    types, size = corpus.types, len(corpus.words)
    sources = np.zeros((size, ENOUGH), np.uint32)
    owners = _owners(corpus, hidden, patient_column)
    _note(types[~hidden], owners[corpus.document_of[~hidden]], sources)

    words = identifier_model().words(corpus)
    everyday = (words.case == LOWER) & words.in_dictionary
    named = (words.listed > 0) & ~words.grammatical & (words.case >= CAPITALISED)
    named &= ~((words.case == CAPITALS) & words.in_dictionary)
    proper = np.flatnonzero(named[types] & ~hidden)
    opening = corpus.sentences[corpus.sentence_of[proper]] == proper
    proper = proper[~(opening & words.in_dictionary[types[proper]])]
    matches = builtin().exact.match(corpus)
    medical = corpus.covered(corpus.spans_of(matches.firsts, matches.stops, matches.types, ()))
    medical[proper] |= eponyms(corpus, words, proper, "eponym head|weak head")
    joining = everyday & (words.listed == 0)  # the "of" in a date is not used as a name
    kinds = (
        hidden & ~joining[types],
        ~hidden,
        proper,
        everyday[types] & ~hidden,
        medical & ~hidden,
    )
    uses = np.stack([np.bincount(types[each], minlength=size) for each in kinds], axis=1)
    known = list(compress(corpus.lower, lexicon.knows(corpus).tolist()))
    return WordCounts(corpus.lower, sources, uses, known)


def _owners(corpus: Corpus, hidden: Array, patient_column: str | None) -> Array:
    """A hash of each document's patient or, failing that, of its words outside identifiers."""
    spelt = corpus.per_type(_checksum, np.uint32, lower=True) * corpus.is_word
    sums = np.append(np.uint32(0), np.cumsum(spelt[corpus.types] * ~hidden, dtype=np.uint32))
    owners = np.diff(sums[corpus.document_tokens])
    for at, document in enumerate(corpus.documents):
        if patient := document.columns.get(patient_column or "", "").strip():
            owners[at] = _checksum(patient)
    return np.maximum(owners, 1)


def _checksum(text: str) -> int:
    return zlib.crc32(text.encode("utf-8", "surrogatepass"))


class Guard:
    """Add every batch's counts, then ask. A guard that is not on shows everything."""

    def __init__(self, lexicon: Lexicon, is_on: bool = True) -> None:
        self._lexicon, self.is_on = lexicon, is_on
        self._medical: set[str] = set()
        self._censored: dict[str, str] = {}  # each run of non-blank characters that was asked about
        self._rows = {"": 0}  # the row of every word that the letters do not use
        self._sources = np.zeros((1, ENOUGH), np.uint32)
        self._uses = np.zeros((1, _KINDS_OF_USE), np.int64)

    def add(self, counts: WordCounts | None) -> None:
        if counts is None:
            return
        self.add_medical(counts.medical)
        known = self._rows
        rows = np.array([known.setdefault(word, len(known)) for word in counts.words], np.int32)
        if len(known) > len(self._uses):
            room = (0, len(known)), (0, 0)
            self._sources, self._uses = np.pad(self._sources, room), np.pad(self._uses, room)
        _note(np.repeat(rows, ENOUGH), counts.sources.ravel(), self._sources)
        np.add.at(self._uses, rows, counts.uses)

    def add_medical(self, words: Iterable[str]) -> None:
        """Words, in lower case, that the documents show to be medical."""
        self._medical.update(words)
        self._censored.clear()

    def shows(self, text: str) -> bool:
        """Whether a word, or every word of a phrase, may be shown."""
        return self.censor(text) == text

    def censor(self, text: str) -> str:
        """The text, as long as it was, with a mask over each word that may not be shown."""
        if not self.is_on:
            return text
        # Texts are many and their words few, so each distinct word is judged once.
        parts, known = text.split(" "), self._censored
        for part in parts:
            if part not in known:
                known[part] = _WORD.sub(self._masked_unless_shown, part)
        return " ".join(map(known.__getitem__, parts))

    def _masked_unless_shown(self, found: re.Match[str]) -> str:
        return found[0] if not found[1] or self._shows(found[0]) else mask(found[0])

    def _shows(self, written: str) -> bool:
        word = written.lower().translate(_UNSEEN)
        row = self._rows.get(word, 0)
        hidden, openly, proper, small, medical = self._uses[row].tolist()
        if (self._sources[row, -1] and openly > hidden) or _TELLS_NOTHING.fullmatch(word):
            return True
        # Smith and Hope are a medical and an ordinary word only where something shows them to be.
        if (hidden or (proper and not small)) and not medical:
            return False
        ordinary = is_ordinary(word) or _QUANTITY.fullmatch(word)
        return (
            bool(ordinary and not hidden) or word in self._medical or is_jargon(word, self._lexicon)
        )
