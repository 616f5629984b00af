"""A mention's side, and whether it is past history. Both are read by rule."""

import functools
import re

import numpy as np

from clinterm.base.arrays import padded_with
from clinterm.base.kernels import Array
from clinterm.context.cues import KIND
from clinterm.context.topics import opens_subject, topics
from clinterm.context.units import MentionUnits, Units, kind_mask
from clinterm.text.corpus import Corpus
from clinterm.text.headings import SECTIONS, sections
from clinterm.text.phrases import Phrases, grouped

LATERALITIES = (None, "left", "right", "both")  # as bits, so that left and right make both
_BOTH = LATERALITIES.index("both")
_LONE_LETTER = re.compile(r"\(|(?<!\d )\w[\s:]|\w:? ?\d")  # "(L)", "L knee", "L 6/9"; not "2 L of"
_NEAR = 7  # units between a mention and a side that follows it
_GROUPS = (
    *("neutral", "left", "right", "both", "left letter", "right letter"),
    *("left eye", "right eye", "both eye", "past before", "past after", "now"),
)
_SIDES = np.array([0, 1, 2, 3, 1, 2, 1, 2, 3, 0, 0, 0], np.uint8)
_LETTERS, _EYES, _PAST_BEFORE, _PAST_AFTER, _NOW = 4, 6, 9, 10, 11

# The kinds of word over which a modifier reaches.
_PHRASE = ("word", "-ed", "-ing", "-ly", "number", "neutral", "degree", "emphasis", "hyphen")
_DETERMINERS = ("any", "article", "the", "possessive")
_LINKS = ("opening", "colon", "dash", "is", "yes")
_PLACE = (*_PHRASE, *_DETERMINERS, *_LINKS, "in", "of", "to")
_LIST = (*_PHRASE, *_DETERMINERS, "comma", "slash", "and", "or", "of", "in", "opening", "closing")


@functools.cache
def _phrases() -> tuple[Phrases, Array]:
    years = [(f"in {year}", "past after") for year in range(1940, 2040)]
    phrases, groups = zip(*grouped("modifiers.txt"), *years, strict=True)
    return Phrases(phrases), np.array([0, *map(_GROUPS.index, groups)], np.uint8)


class Modifiers:
    """The modifiers in a corpus, and the mentions that they reach. Positions are units."""

    def __init__(self, corpus: Corpus, units: Units, located: MentionUnits) -> None:
        phrases, group_of = _phrases()
        firsts, stops, numbers = phrases.outermost(corpus)
        groups = group_of[numbers]
        short = np.flatnonzero((groups >= _LETTERS) & (groups < _PAST_BEFORE))
        if len(short):
            of_eyes = groups[short] >= _EYES
            groups[short] *= _means_a_side(corpus, firsts[short], stops[short], of_eyes)
        self._units, self._groups = units, groups
        self._starts = units.tokens.searchsorted(firsts, "right") - 1
        self._stops = units.tokens.searchsorted(stops)
        self._mentions = located.firsts, located.stops
        self._sections = sections(corpus)[located.tokens]

    def lateralities(self) -> Array:
        """The side in the mention; or else before it, after it, or at the head of its line."""
        firsts, stops = self._mentions
        sides = _SIDES[self._groups]
        found = np.zeros(len(firsts), np.uint8)
        if not sides.any():
            return found
        for bit in (1, 2):
            positions = self._starts[sides & bit > 0]
            found[positions.searchsorted(stops) > positions.searchsorted(firsts)] |= bit
        for rows, meant in (
            (self._preceding(sides > 0, (*_PHRASE, "normal"), 3), sides),
            (self._following(sides > 0, _PLACE, _NEAR), self._with_paired_values(sides)),
            (self._labelling(sides > 0), sides),
        ):
            found = np.where(found > 0, found, padded_with(meant, 0)[rows])
        return found

    def _with_paired_values(self, sides: Array) -> Array:
        """The sides, with the first of "R 14 L 18" standing for both."""
        sentences = self._units.sentences_of(self._starts)
        paired = (sides[:-1] ^ sides[1:] == _BOTH) & (sentences[:-1] == sentences[1:])
        paired &= self._units.kinds[self._stops[:-1]] == KIND["number"]
        paired &= self._starts[1:] - self._stops[:-1] <= _NEAR
        return np.concatenate([np.where(paired, _BOTH, sides[:-1]), sides[-1:]])

    def _labelling(self, chosen: Array) -> Array:
        """For each mention, the modifier that heads its sentence or list ("Left eye:"), or -1."""
        units, firsts = self._units, self._mentions[0]
        colons = self._stops + (units.kinds[self._stops] == KIND["word"])
        rows = np.flatnonzero(chosen & (units.kinds[colons] == KIND["colon"]))
        nearest = self._starts[rows].searchsorted(firsts) - 1
        labelled = padded_with(units.sentences_of(self._starts[rows]), -1)[nearest]
        own = units.sentences_of(firsts)
        heads = (labelled == own) | (labelled == units.lead_ins[own])
        return np.where(heads, padded_with(rows, -1)[nearest], -1)

    def historical(self) -> Array:
        firsts, stops = self._mentions
        before, after = self._groups == _PAST_BEFORE, self._groups == _PAST_AFTER
        in_history = self._sections == SECTIONS.index("past history")
        if not (before | after).any():
            return in_history
        positions = self._starts[before | after]
        timed, over = (
            before | (self._groups == _NOW),
            (*_LIST, "evidence", "such as", "colon", "is"),
        )
        return (
            in_history
            | (positions.searchsorted(stops) > positions.searchsorted(firsts))
            | padded_with(before, False)[self._preceding(timed, over, 40)]
            | (self._following(after, (*_LIST, "is", "for", "starts", "shows", "affirms"), 8) >= 0)
        )

    def _preceding(self, chosen: Array, over: tuple[str, ...], reach: int) -> Array:
        """For each mention, the nearest chosen modifier before it, if it reaches; or -1."""
        rows, firsts = padded_with(np.flatnonzero(chosen), -1), self._mentions[0]
        nearest = rows[self._starts[chosen].searchsorted(firsts) - 1]
        since = np.minimum(padded_with(self._stops, 0)[nearest], firsts)
        return np.where(self._is_clear(since, firsts, over, reach), nearest, -1)

    def _following(self, chosen: Array, over: tuple[str, ...], reach: int) -> Array:
        rows, stops = padded_with(np.flatnonzero(chosen), -1), self._mentions[1]
        nearest = rows[self._starts[chosen].searchsorted(stops)]
        until = np.maximum(padded_with(self._starts, 0)[nearest], stops)
        return np.where(self._is_clear(stops, until, over, reach), nearest, -1)

    def _is_clear(self, firsts: Array, stops: Array, over: tuple[str, ...], reach: int) -> Array:
        clear = stops - firsts <= reach
        near = np.flatnonzero(clear)
        clear[near] = ~self._units.holds(firsts[near], stops[near], ~kind_mask(over))
        return clear


def _means_a_side(corpus: Corpus, firsts: Array, stops: Array, of_eyes: Array) -> Array:
    """Whether shorthand such as "OD" or "L" is a side: not a dose, an initial or litres."""
    starts, ends = corpus.starts[firsts], corpus.ends[stops - 1]
    capitals = np.array([each.isupper() for each in corpus.slices(starts, ends)], bool)
    eyes = topics(corpus)["eye"][corpus.document_of[firsts]] & ~opens_subject(corpus, firsts)
    letters = np.flatnonzero(~of_eyes)
    alone = np.zeros(len(firsts), bool)
    alone[letters] = [bool(_LONE_LETTER.match(corpus.text, at)) for at in starts[letters].tolist()]
    return capitals & np.where(of_eyes, eyes, alone)
