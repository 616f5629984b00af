"""A mention's side, and whether it is past history. Both are read by rule."""

import functools

import numpy as np

from clinterm.base.kernels import Array
from clinterm.context.cues import KIND
from clinterm.context.topics import opens_subject, topics
from clinterm.context.wording import Mentions, Wording
from clinterm.text.corpus import Corpus
from clinterm.text.headings import SECTIONS, sections
from clinterm.text.phrases import Phrases, grouped
from clinterm.text.tokens import TOUCHING

LATERALITIES = (None, "left", "right", "both")  # as bits, so that left and right make both
_NEAR = 7  # units between a mention and a side that follows it
_GROUPS = (
    *("neutral", "left", "right", "both", "left letter", "right letter"),
    *("left eye", "right eye", "both eye", "past before", "past after"),
)
_SIDES = np.array([0, 1, 2, 3, 1, 2, 1, 2, 3, 0, 0], np.uint8)
_LETTERS, _EYES, _PAST_BEFORE, _PAST_AFTER = 4, 6, 9, 10

# The kinds of word over which a modifier reaches.
_PHRASE = ("word", "-ed", "-ing", "-ly", "number", "neutral", "degree", "emphasis", "hyphen")
_DETERMINERS = ("any", "article", "the", "possessive")
_PLACE = (
    *_PHRASE,
    *_DETERMINERS,
    "in",
    "of",
    "to",
    "opening",
    "colon",
    "dash",
    "is",
    "yes",
)
_LIST = (*_PHRASE, *_DETERMINERS, "comma", "slash", "and", "or", "of", "in", "opening", "closing")


@functools.cache
def _phrases() -> tuple[Phrases, Array]:
    years = [(f"in {year}", "past after") for year in range(1940, 2040)]
    phrases, groups = zip(*grouped("modifiers.txt"), *years, strict=True)
    return Phrases(phrases), np.array([0, *map(_GROUPS.index, groups)], np.uint8)


class Modifiers:
    """The modifiers in a corpus, and the mentions that they reach. Positions are units."""

    def __init__(self, corpus: Corpus, wording: Wording, located: Mentions) -> None:
        phrases, group_of = _phrases()
        firsts, stops, numbers = phrases.outermost(corpus)
        groups = group_of[numbers]
        shorthand = np.flatnonzero((groups >= _LETTERS) & (groups < _PAST_BEFORE))
        spelt = corpus.slices(corpus.starts[firsts[shorthand]], corpus.ends[stops[shorthand] - 1])
        meant = np.array([each.isupper() for each in spelt], bool)
        about_eyes = topics(corpus)["eye"][corpus.document_of[firsts[shorthand]]]
        about_eyes &= ~opens_subject(corpus, firsts[shorthand])
        meant &= np.where(
            groups[shorthand] < _EYES, _stands_alone(corpus, firsts[shorthand]), about_eyes
        )
        groups[shorthand[~meant]] = 0
        self._wording, self._groups = wording, groups
        self._units = np.searchsorted(wording.tokens, firsts, "right") - 1
        self._stops = np.searchsorted(wording.tokens, stops)
        self._mentions = located.firsts, located.stops
        self._sections = sections(corpus)[located.tokens]

    def lateralities(self) -> Array:
        """The side in the mention; or else before it, after it, or at the head of its line."""
        firsts, stops = self._mentions
        sides, kinds = _SIDES[self._groups], self._wording.kinds
        found = np.zeros(len(firsts), np.uint8)
        for bit in (1, 2):
            units = self._units[sides & bit > 0]
            found[np.searchsorted(units, stops) > np.searchsorted(units, firsts)] |= bit
        # "Right eye:" labels the rest of its sentence.
        after = kinds[np.minimum(self._stops[:, None] + (0, 1), len(kinds) - 1)]
        labels = (after[:, 0] == KIND["colon"]) | (after[:, 1] == KIND["colon"]) & (
            after[:, 0] == KIND["word"]
        )
        trailing = self._following(sides > 0, _PLACE, _NEAR)
        # "BP R 130 L 128" is of both sides.
        pairs = np.append(
            (sides[:-1] ^ sides[1:] == 3) & (self._units[1:] - self._stops[:-1] <= 6), [False] * 2
        )
        measured = np.append(after[:, 0] == KIND["number"], False)
        sides = np.append(sides, 0)
        for reached in (
            sides[self._preceding(sides[:-1] > 0, (*_PHRASE, "normal"), 3)],
            np.where(pairs[trailing] & measured[trailing], 3, sides[trailing]),
            sides[self._preceding((sides[:-1] > 0) & labels, tuple(KIND)[1:], 60)],
        ):
            found = np.where(found > 0, found, reached)
        return found

    def historical(self) -> Array:
        firsts, stops = self._mentions
        before, after = self._groups == _PAST_BEFORE, self._groups == _PAST_AFTER
        units = self._units[before | after]
        return (
            (self._sections == SECTIONS.index("past history"))
            | (np.searchsorted(units, stops) > np.searchsorted(units, firsts))
            | (self._preceding(before, (*_LIST, "evidence", "such as", "colon", "is"), 40) >= 0)
            | (self._following(after, (*_LIST, "is", "for", "starts", "shows", "affirms"), 8) >= 0)
        )

    def _preceding(self, chosen: Array, over: tuple[str, ...], reach: int) -> Array:
        """For each mention, the nearest chosen modifier before it, if it reaches; or -1."""
        rows, firsts = np.append(np.flatnonzero(chosen), -1), self._mentions[0]
        nearest = rows[np.searchsorted(self._units[chosen], firsts) - 1]
        since = np.minimum(np.append(self._stops, 0)[nearest], firsts)
        return np.where(self._is_clear(since, firsts, over, reach), nearest, -1)

    def _following(self, chosen: Array, over: tuple[str, ...], reach: int) -> Array:
        rows, stops = np.append(np.flatnonzero(chosen), -1), self._mentions[1]
        nearest = rows[np.searchsorted(self._units[chosen], stops)]
        until = np.maximum(np.append(self._units, 0)[nearest], stops)
        return np.where(self._is_clear(stops, until, over, reach), nearest, -1)

    def _is_clear(self, firsts: Array, stops: Array, over: tuple[str, ...], reach: int) -> Array:
        clear = stops - firsts <= reach
        near = np.flatnonzero(clear)
        clear[near] = ~self._wording.holds(firsts[near], stops[near], set(KIND) - set(over))
        return clear


def _stands_alone(corpus: Corpus, tokens: Array) -> Array:
    """Whether a capital is a word of its own: not an initial, litres or half of "L-dopa"."""
    after = np.minimum(tokens + 1, len(corpus) - 1)
    spaced = (corpus.gaps[after] != TOUCHING) | (corpus.chars[corpus.starts[after]] == ord(":"))
    bracketed = corpus.chars[corpus.starts[tokens]] == ord("(")
    amount = corpus.chars[corpus.starts[np.maximum(tokens - 1, 0)]] - ord("0") < 10
    valued = corpus.chars[corpus.starts[after]] - ord("0") < 10
    return bracketed | spaced & (~amount | valued | (corpus.gaps[tokens] > 1))
