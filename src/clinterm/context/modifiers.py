"""The words of side and of time in a corpus, and which mentions are past history."""

import functools

import numpy as np

from clinterm.base.arrays import padded_with
from clinterm.base.kernels import Array
from clinterm.context.units import MentionUnits, Units, kind_mask
from clinterm.text.corpus import Corpus, per_corpus
from clinterm.text.headings import SECTIONS, sections
from clinterm.text.phrases import Phrases, grouped

GROUPS = (
    *("neutral", "left", "right", "both", "left letter", "right letter", "both alone"),
    *("left eye", "right eye", "both eye", "past before", "past after", "now"),
)
_PAST_BEFORE, _PAST_AFTER, _NOW = map(GROUPS.index, ("past before", "past after", "now"))

# The kinds of word over which a word of time reaches.
_LIST = (
    *("word", "-ed", "-ing", "-ly", "number", "neutral", "degree", "emphasis", "hyphen"),
    *("any", "article", "the", "possessive"),
    *("comma", "slash", "and", "or", "of", "in", "opening", "closing", "is"),
)
_FORWARDS = (*_LIST, "evidence", "such as", "colon")
_BACKWARDS = (*_LIST, "for", "starts", "shows", "affirms")


@functools.cache
def _phrases() -> tuple[Phrases, Array]:
    years = [(f"in {year}", "past after") for year in range(1940, 2040)]
    phrases, groups = zip(*grouped("modifiers.txt"), *years, strict=True)
    return Phrases(phrases), np.array([0, *map(GROUPS.index, groups)], np.uint8)


@per_corpus
def modifiers(corpus: Corpus) -> tuple[Array, Array, Array]:
    """The listed phrases: their first tokens, the tokens after, and their positions in `GROUPS`."""
    phrases, group_of = _phrases()
    firsts, stops, numbers = phrases.outermost(corpus)
    return firsts, stops, group_of[numbers]


def historical(corpus: Corpus, units: Units, located: MentionUnits) -> Array:
    """Whether each mention is in the section of past history, or near a word of the past."""
    tokens, firsts, stops = located
    in_history = sections(corpus)[tokens] == SECTIONS.index("past history")
    starts, ends, groups = modifiers(corpus)
    starts, ends = units.tokens.searchsorted(starts, "right") - 1, units.tokens.searchsorted(ends)
    before, after = groups == _PAST_BEFORE, groups == _PAST_AFTER
    if not (before | after).any():
        return in_history

    def is_clear(low: Array, high: Array, over: tuple[str, ...], reach: int) -> Array:
        clear = (high - low <= reach) & (high >= low)
        near = np.flatnonzero(clear)
        clear[near] = ~units.holds(low[near], high[near], ~kind_mask(over))
        return clear

    timed = before | (groups == _NOW)
    nearest = starts[timed].searchsorted(firsts) - 1
    since = np.minimum(padded_with(ends[timed], 0)[nearest], firsts)
    follows = padded_with(before[timed], False)[nearest] & is_clear(since, firsts, _FORWARDS, 40)
    until = padded_with(starts[after], -1)[starts[after].searchsorted(stops)]
    places = starts[before | after]
    holds = places.searchsorted(stops) > places.searchsorted(firsts)
    return in_history | holds | follows | is_clear(stops, until, _BACKWARDS, 8)
