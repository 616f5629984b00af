"""The second guard: the words that may appear in what is made for sharing.

No de-identifier is perfect. So a word is shown only if it is a known medical word, an ordinary word
that the letters do not use as a name, or found in three or more documents outside any identifier.
"""

import re
import zlib
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from clinterm.base.kernels import Array, kernel
from clinterm.lexicon.builtin import builtin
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


@kernel
def _note(rows: Array, sources: Array, held: Array) -> None:
    """Put each source in a free place of its row, unless it is there already."""
    for item in range(len(rows)):
        for place in range(ENOUGH):
            if held[rows[item], place] == 0 or held[rows[item], place] == sources[item]:
                held[rows[item], place] = sources[item]
                break


def count_words(corpus: Corpus, hidden: Array, patient_column: str | None = None) -> WordCounts:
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
    return WordCounts(corpus.lower, sources, uses)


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
    """Add every batch's counts, then ask. `is_medical` takes a word in lower case."""

    def __init__(self, is_medical: Callable[[str], bool]) -> None:
        self._is_medical = is_medical
        self._rows = {"": 0}  # the row of every word that the letters do not use
        self._sources = np.zeros((1, ENOUGH), np.uint32)
        self._uses = np.zeros((1, _KINDS_OF_USE), np.int64)

    def add(self, counts: WordCounts) -> None:
        known = self._rows
        rows = np.array([known.setdefault(word, len(known)) for word in counts.words], np.int32)
        if len(known) > len(self._uses):
            room = (0, len(known)), (0, 0)
            self._sources, self._uses = np.pad(self._sources, room), np.pad(self._uses, room)
        _note(np.repeat(rows, ENOUGH), counts.sources.ravel(), self._sources)
        np.add.at(self._uses, rows, counts.uses)

    def shows(self, text: str) -> bool:
        """Whether a word, or every word of a phrase, may be shown."""
        return all(self._shows(word) for word in _WORD.findall(text) if word)

    def censor(self, text: str) -> str:
        """The text, as long as it was, with a mask over each word that may not be shown."""
        return _WORD.sub(lambda x: x[0] if not x[1] or self._shows(x[0]) else mask(x[0]), text)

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
        return bool(ordinary and not hidden) or self._is_medical(word)
