"""Find the phrases of a short list, such as headings or cues, whatever their letter case."""

from collections.abc import Sequence

import numpy as np

from clinterm.base.arrays import steps
from clinterm.base.files import listed
from clinterm.base.index import Index, find_slot
from clinterm.base.kernels import Array, hash_range, hash_ranges, hash_strings, kernel
from clinterm.text.corpus import Corpus, per_corpus

_NOT = {"'t", "cannot", "didnt", "doesnt", "dont", "hasnt", "havent", "isnt", "wasnt", "cant"}


def grouped(name: str) -> list[tuple[str, str]]:
    """Each (phrase, group) of a package list: `[group]` lines, then phrases parted by `|`."""
    pairs, group = [], ""
    for line in listed(name):
        if line.startswith("[") and line.endswith("]"):
            group = line.strip("[]")
        else:
            pairs += [(phrase.strip(), group) for phrase in line.split("|")]
    return pairs


@per_corpus
def word_hashes(corpus: Corpus) -> Array:
    """A hash of each type in lower case. Contractions of "not" have the hash of "not"."""
    return hash_strings(["not" if word in _NOT else word for word in corpus.lower])


@kernel
def _longest(words: Array, sentences: Array, slots: Array, keys: Array, phrases: Array) -> Array:
    found = np.zeros((2, len(words)), np.int32)
    for sentence in range(len(sentences) - 1):
        limit = sentences[sentence + 1]
        for first in range(sentences[sentence], limit):
            stop = first
            while stop < limit and words[stop]:
                stop += 1
                prefix = slots[find_slot(slots, keys, hash_range(words, first, stop, 0))]
                if prefix < 0:
                    break
                if phrases[prefix]:
                    found[0, first], found[1, first] = phrases[prefix], stop - first
    return found


class Phrases:
    """Phrases, numbered from 1. Of two that are spelt alike, the later counts.

    "not exclude" also finds "cannot exclude" and "doesn't exclude".
    """

    def __init__(self, phrases: Sequence[str]) -> None:
        spelt = Corpus(phrases)
        self._vocabulary = Index(word_hashes(spelt))
        bounds = spelt.document_tokens.astype(np.int64)
        stops = np.arange(1, len(spelt) + 1, dtype=np.int64)
        words = self._words(spelt)
        words.flags.writeable = False  # as code points are, so that the kernel is compiled once
        self._prefixes = Index()
        rows = self._prefixes.add(hash_ranges(words, bounds[spelt.document_of], stops))
        self._phrases = np.zeros(self._prefixes.size, np.int32)
        numbers = np.flatnonzero(np.diff(bounds)) + 1
        np.maximum.at(self._phrases, rows[bounds[numbers] - 1], numbers)

    def _words(self, corpus: Corpus) -> Array:
        """Each token's number among the phrases' words, from 1; or 0."""
        numbers = self._vocabulary.find(word_hashes(corpus)) + 1
        return numbers.astype(np.uint32).take(corpus.types)

    def find(self, corpus: Corpus) -> tuple[Array, Array]:
        """For each token, the longest phrase that starts there (or 0), and its length in tokens."""
        prefixes = self._prefixes
        numbers, lengths = _longest(
            self._words(corpus), corpus.sentences, prefixes.slots, prefixes.keys, self._phrases
        )
        return numbers, lengths

    def outermost(self, corpus: Corpus) -> tuple[Array, Array, Array]:
        """The phrases that lie within no other: first tokens, the tokens after, and numbers."""
        numbers, lengths = self.find(corpus)
        firsts = np.flatnonzero(numbers)
        stops = firsts + lengths[firsts]
        kept = steps(np.maximum.accumulate(stops), 0) > 0
        return firsts[kept], stops[kept], numbers[firsts[kept]]
