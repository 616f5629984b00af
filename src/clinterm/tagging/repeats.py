"""Finding the repeats of a phrase within its document."""

import numpy as np

from clinterm.base.index import Index
from clinterm.base.kernels import Array, hash_ranges
from clinterm.text.corpus import Corpus, per_corpus

_LONGEST = 8  # tokens


@per_corpus
def _local_words(corpus: Corpus) -> Array:
    """For each token, a hash of its spelling and its document."""
    packed = corpus.document_of.astype(np.uint64) << np.uint64(32) | corpus.types.astype(np.uint64)
    packed = (packed + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    return packed ^ packed >> np.uint64(32)


def repeats(corpus: Corpus, firsts: Array, stops: Array) -> tuple[Array, Array, Array]:
    """Every occurrence of these token ranges, themselves included, and which range each repeats.

    Of ranges that are written alike, the first given stands for all.
    """
    none = np.empty(0, np.int32)
    if not len(firsts):
        return none, none, none
    words, found = _local_words(corpus), list[tuple[Array, Array, Array]]()
    openings = np.flatnonzero(Index(words[firsts]).find(words) >= 0).astype(np.int32)
    room = corpus.sentences[corpus.sentence_of[openings] + 1] - openings
    for length in np.unique((stops - firsts).clip(1, _LONGEST)).tolist():
        chosen = np.flatnonzero(stops - firsts == length)
        phrases = Index()
        rows = phrases.add(hash_ranges(words, firsts[chosen], stops[chosen]))
        sources = chosen[np.unique(rows, return_index=True)[1]]
        starts = openings[room >= length]
        rows = phrases.find(hash_ranges(words, starts, starts + length))
        found.append((starts[rows >= 0], starts[rows >= 0] + length, sources[rows[rows >= 0]]))
    starts, ends, sources = map(np.concatenate, zip(*found, strict=True))
    return starts, ends, sources
