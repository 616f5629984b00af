"""Dictionary lookup as features: for each token, the lexicon matches that cover it."""

from typing import NamedTuple

import numpy as np

from clinterm.base.kernels import Array, hash_names, kernel, mix
from clinterm.lexicon.matcher import Matcher
from clinterm.text.corpus import Corpus, per_corpus

MARKS = 4  # a token's distinct marks that get a feature each; any more share the last
BEGIN, INSIDE, END, ONLY = range(1, 5)


class Lookup(NamedTuple):
    marks: Array  # [MARKS, token]: begin or inside, with the semantic type, for every match
    longest: Array  # [1, token]: its place in the longest match, with that match's type


@kernel
def _mark(firsts: Array, stops: Array, types: Array, marks: Array, longest: Array) -> None:
    lengths = np.zeros(len(longest), np.int32)
    for match in range(len(firsts)):
        first, stop = firsts[match], stops[match]
        for token in range(first, stop):
            mark = mix(types[match], BEGIN if token == first else INSIDE)
            slot = 0
            while slot < MARKS - 1 and marks[slot, token] and marks[slot, token] != mark:
                slot += 1
            if marks[slot, token] != mark:
                marks[slot, token] += mark
            if stop - first >= lengths[token]:
                lengths[token] = stop - first
                place = BEGIN if token == first else INSIDE
                if token == stop - 1:
                    place = ONLY if token == first else END
                longest[token] = mix(types[match], place)


@per_corpus
def look_up(corpus: Corpus, matcher: Matcher) -> Lookup:
    matches = matcher.match(corpus)
    found = Lookup(*(np.zeros((rows, len(corpus)), np.uint64) for rows in (MARKS, 1)))
    types = hash_names(matcher.types)[matches.types]
    _mark(matches.firsts, matches.stops, types, found.marks, found.longest[0])
    return found
