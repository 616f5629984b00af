"""The cues to status in a corpus, and which of them stand nearest to each mention."""

import functools

import numpy as np

from clinterm.base.arrays import padded_with
from clinterm.base.kernels import Array
from clinterm.context.cues import stable_hash, stable_hashes
from clinterm.text.corpus import Corpus, per_corpus
from clinterm.text.phrases import Phrases, grouped


@functools.cache
def _listed() -> tuple[Phrases, Array, Array]:
    years = [(f"{word} {year}", "long ago") for year in range(1940, 2040) for word in ("in", "(")]
    phrases, groups = zip(*grouped("status_cues.txt"), *years, strict=True)
    names = ["in a year" if phrase[-4:].isdigit() else phrase for phrase in phrases]
    return Phrases(phrases), stable_hashes(["", *names]), stable_hashes(["", *groups])


class StatusCues:
    """For each cue: its tokens `firsts:stops`, and hashes of its `phrases` and `groups`.

    A last row of zeros stands for no cue, so that the row -1 may be looked up like any other.
    """

    def __init__(self, corpus: Corpus) -> None:
        phrases, phrase_hashes, group_hashes = _listed()
        firsts, stops, numbers = phrases.outermost(corpus)
        real = group_hashes[numbers] != stable_hash("neutral")
        self.firsts, self.stops = padded_with(firsts[real], 0), padded_with(stops[real], 0)
        numbers = padded_with(numbers[real], 0)
        self.phrases, self.groups = phrase_hashes[numbers], group_hashes[numbers]

    def last_in(self, firsts: Array, stops: Array, skip: int = 0) -> Array:
        """The row of the last cue that starts in each range of tokens, or -1."""
        rows = self.firsts[:-1].searchsorted(stops) - 1 - skip
        return np.where(rows >= self.firsts[:-1].searchsorted(firsts), rows, -1)

    def first_in(self, firsts: Array, stops: Array, skip: int = 0) -> Array:
        rows = self.firsts[:-1].searchsorted(firsts) + skip
        return np.where(rows < self.firsts[:-1].searchsorted(stops), rows, -1)

    def any_in(self, firsts: Array, stops: Array, group: str) -> Array:
        """Whether a cue of the group starts in each range of tokens."""
        places = self.firsts[self.groups == stable_hash(group)]
        return places.searchsorted(stops) > places.searchsorted(firsts)


status_cues = per_corpus(StatusCues)
