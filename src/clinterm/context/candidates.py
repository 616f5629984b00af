"""Pair each mention with the cues that might govern it."""

from typing import NamedTuple

import numpy as np

from clinterm.base.kernels import Array
from clinterm.context.cues import AFTER, BEFORE, SECTION_GROUPS, WITHIN, Cues
from clinterm.context.wording import Mentions, Wording, spread
from clinterm.text.corpus import Corpus
from clinterm.text.headings import SECTIONS, heading_ranges, sections

# How many cues on each side are tried, and from how many units away. These bound the work.
_MOST = {BEFORE: 6, WITHIN: 2, AFTER: 3}
_REACH = {BEFORE: 80, WITHIN: 30, AFTER: 30}
SAME_SENTENCE, LEAD_IN, HEADING = range(3)


class Candidates(NamedTuple):
    """Pairs of a mention and a cue, in order of mention. Positions are units of a `Wording`."""

    mentions: Array
    cues: Array
    groups: Array
    origins: Array  # SAME_SENTENCE, LEAD_IN or HEADING
    firsts: Array  # of the mention
    stops: Array
    path_firsts: Array  # of what stands between the two, in the mention's sentence
    path_stops: Array


def candidates(corpus: Corpus, wording: Wording, cues: Cues, located: Mentions) -> Candidates:
    tokens, firsts, stops = located
    edges = wording.edges
    sentences = wording.sentences_of(firsts)
    openings, closings = edges[sentences] + 1, edges[np.searchsorted(edges, stops)]
    leads = wording.lead_ins[sentences]
    listed = np.flatnonzero(wording.phrases)
    owners, rows = spread(*(cues.bounds[wording.phrases[listed] + step] for step in (0, 1)))
    units, groups = listed[owners], cues.groups[rows]

    def among(side: int, origin: int, low: Array, high: Array) -> tuple[Array, ...]:
        chosen = np.flatnonzero(cues.sides[groups] == side)
        first, stop = np.searchsorted(units[chosen], low), np.searchsorted(units[chosen], high)
        if side == BEFORE:
            first = np.maximum(first, stop - _MOST[side])
        mentions, found = spread(first, np.minimum(stop, first + _MOST[side]))
        return mentions, units[chosen[found]], groups[chosen[found]], np.full(len(found), origin)

    parts = [
        among(BEFORE, SAME_SENTENCE, np.maximum(openings, firsts - _REACH[BEFORE]), firsts),
        among(WITHIN, SAME_SENTENCE, firsts, np.minimum(stops, firsts + _REACH[WITHIN])),
        among(AFTER, SAME_SENTENCE, stops, np.minimum(closings, stops + _REACH[AFTER])),
        among(BEFORE, LEAD_IN, edges[leads], edges[leads + 1]),
        *_under_headings(corpus, wording, cues, tokens),
    ]
    columns = [np.concatenate(column) for column in zip(*parts, strict=True)]
    order = np.argsort(columns[0], kind="stable")
    mentions, units, groups, origins = (column[order] for column in columns)
    firsts, stops, sides = firsts[mentions], stops[mentions], cues.sides[groups]
    since = np.maximum(np.maximum(units + 1, openings[mentions]), firsts - _REACH[BEFORE])
    path_firsts = np.choose(sides, (np.minimum(since, firsts), firsts, stops))
    path_stops = np.where(sides == BEFORE, firsts, units)
    return Candidates(mentions, units, groups, origins, firsts, stops, path_firsts, path_stops)


def _under_headings(
    corpus: Corpus, wording: Wording, cues: Cues, tokens: Array
) -> list[tuple[Array, ...]]:
    """The headings of allergies and family history are cues to their whole sections."""
    headings = heading_ranges(corpus)[0]
    parts: list[tuple[Array, ...]] = []
    for section, group in SECTION_GROUPS.items():
        mentions = np.flatnonzero(sections(corpus)[tokens] == SECTIONS.index(section))
        heading = headings[np.searchsorted(headings, tokens[mentions], "right") - 1]
        units = np.searchsorted(wording.tokens, heading, "right") - 1
        same = np.ones(len(mentions), int)
        parts.append((mentions, units, same * cues.names.index(group), same * HEADING))
    return parts
