"""Pair each mention with the cues that might govern it."""

from typing import NamedTuple

import numpy as np

from clinterm.base.arrays import expand_ranges
from clinterm.base.kernels import Array
from clinterm.context.cues import AFTER, BEFORE, SECTION_GROUPS, WITHIN, Cues
from clinterm.context.units import MentionUnits, Units
from clinterm.text.corpus import Corpus
from clinterm.text.headings import SECTIONS, heading_ranges, sections

# How many cues on each side are tried, and from how many units away. These bound the work.
_MOST = {BEFORE: 6, WITHIN: 2, AFTER: 3}
_REACH = {BEFORE: 80, WITHIN: 30, AFTER: 30}
SAME_SENTENCE, LEAD_IN, HEADING = range(3)


class CuePairs(NamedTuple):
    """Pairs of a mention and a cue, in order of mention. Positions are units of a `Units`."""

    mentions: Array
    cues: Array
    groups: Array
    origins: Array  # SAME_SENTENCE, LEAD_IN or HEADING
    firsts: Array  # of the mention
    stops: Array
    path_firsts: Array  # of what stands between the two, in the mention's sentence
    path_stops: Array


def cue_pairs(corpus: Corpus, units: Units, cues: Cues, located: MentionUnits) -> CuePairs:
    tokens, firsts, stops = located
    edges = units.edges
    sentences = units.sentences_of(firsts)
    openings, closings = edges[sentences] + 1, edges[edges.searchsorted(stops)]
    leads = units.lead_ins[sentences]
    listed = np.flatnonzero(units.phrases)
    owners, rows = expand_ranges(*(cues.bounds[units.phrases[listed] + step] for step in (0, 1)))
    positions, groups = listed[owners], cues.groups[rows]

    def on_side(side: int, origin: int, low: Array, high: Array) -> tuple[Array, ...]:
        """The pairs whose cue governs from that side, and lies in each mention's `low:high`."""
        chosen = (cues.sides[groups] == side).nonzero()[0]
        places = positions[chosen]
        first, stop = places.searchsorted(low), places.searchsorted(high)
        if side == BEFORE:
            first = np.maximum(first, stop - _MOST[side])
        mentions, found = expand_ranges(first, np.minimum(stop, first + _MOST[side]))
        return mentions, places[found], groups[chosen[found]], np.full(len(found), origin)

    parts = [
        on_side(BEFORE, SAME_SENTENCE, np.maximum(openings, firsts - _REACH[BEFORE]), firsts),
        on_side(WITHIN, SAME_SENTENCE, firsts, np.minimum(stops, firsts + _REACH[WITHIN])),
        on_side(AFTER, SAME_SENTENCE, stops, np.minimum(closings, stops + _REACH[AFTER])),
    ]
    if (leads >= 0).any():
        parts.append(on_side(BEFORE, LEAD_IN, edges[leads], edges[leads + 1]))
    parts += _under_headings(corpus, units, cues, tokens)
    columns = [np.concatenate(column) for column in zip(*parts, strict=True)]
    order = np.argsort(columns[0], kind="stable")
    mentions, positions, groups, origins = (column[order] for column in columns)
    firsts, stops, sides = firsts[mentions], stops[mentions], cues.sides[groups]
    since = np.maximum(np.maximum(positions + 1, openings[mentions]), firsts - _REACH[BEFORE])
    path_firsts = np.choose(sides, (np.minimum(since, firsts), firsts, stops))
    path_stops = np.where(sides == BEFORE, firsts, positions)
    return CuePairs(mentions, positions, groups, origins, firsts, stops, path_firsts, path_stops)


def _under_headings(
    corpus: Corpus, units: Units, cues: Cues, tokens: Array
) -> list[tuple[Array, ...]]:
    """The headings of allergies and family history are cues to their whole sections."""
    headings = heading_ranges(corpus)[0]
    parts: list[tuple[Array, ...]] = []
    for section, group in SECTION_GROUPS.items() if len(headings) else ():
        mentions = np.flatnonzero(sections(corpus)[tokens] == SECTIONS.index(section))
        if not len(mentions):
            continue
        heading = headings[headings.searchsorted(tokens[mentions], "right") - 1]
        positions = units.tokens.searchsorted(heading, "right") - 1
        same = np.ones(len(mentions), int)
        parts.append((mentions, positions, same * cues.names.index(group), same * HEADING))
    return parts
