"""The second guard: the words that may appear in what is made for sharing.

No de-identifier is perfect. So a word is shown only if it is a known medical word, an ordinary word
that the letters do not use as a name, or found in three or more documents outside any identifier.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from clinterm.base.kernels import Array, hash_strings, kernel
from clinterm.privacy.masking import mask
from clinterm.text.corpus import Corpus
from clinterm.text.english import is_ordinary

ENOUGH = 3  # documents

_WORD = re.compile(
    r"(?<=\w)['’](?i:[stdm]|ll|re|ve)\b|((?:[^\W_]|[\u0300-\u036f\xad]|(?<=\d)\.(?=\d))+)"
)
_QUANTITY = re.compile(r"\d{1,3}(\.\d{1,3})?[a-z]{0,5}")


@dataclass(frozen=True)
class WordCounts:
    """What one batch says about its words, in lower case."""

    words: list[str]
    sources: Array  # [word, ENOUGH]: hashes of documents or patients that use it openly, or 0
    named: Array  # whether it stands in an identifier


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
    owners = [
        document.columns.get(patient_column or "") or " ".join(document.text.lower().split())
        for document in corpus.documents
    ]
    sources = np.zeros((len(corpus.words), ENOUGH), np.uint64)
    _note(corpus.types[~hidden], hash_strings(owners)[corpus.document_of[~hidden]], sources)
    named = np.bincount(corpus.types[hidden], minlength=len(corpus.words)) > 0
    return WordCounts(corpus.lower, sources, named)


class Guard:
    """Add every batch's counts, then ask. `is_medical` takes a word in lower case."""

    def __init__(self, is_medical: Callable[[str], bool]) -> None:
        self._is_medical = is_medical
        self._rows: dict[str, int] = {}
        self._sources = np.zeros((0, ENOUGH), np.uint64)
        self._named: set[str] = set()

    def add(self, counts: WordCounts) -> None:
        known = self._rows
        rows = np.array([known.setdefault(word, len(known)) for word in counts.words], np.int32)
        if len(known) > len(self._sources):
            self._sources = np.pad(self._sources, ((0, len(known)), (0, 0)))
        _note(np.repeat(rows, ENOUGH), counts.sources.ravel(), self._sources)
        self._named.update(counts.words[row] for row in np.flatnonzero(counts.named).tolist())

    def shows(self, word: str) -> bool:
        """Whether a word, or every word of a phrase, may be shown."""
        return all(self._shows(found.lower()) for found in _WORD.findall(word) if found)

    def _shows(self, word: str) -> bool:
        if word in self._rows and self._sources[self._rows[word], -1]:
            return True
        ordinary = is_ordinary(word) or _QUANTITY.fullmatch(word)
        return bool(ordinary and word not in self._named) or self._is_medical(word)

    def censor(self, text: str) -> str:
        """The text, as long as it was, with a mask over each word that may not be shown."""
        return _WORD.sub(lambda m: m[0] if not m[1] or self.shows(m[0]) else mask(m[0]), text)
