"""A mention's side. One within it is its own; else a linear model chooses among those near it."""

import functools
from typing import NamedTuple

import numpy as np

from clinterm.base import archive
from clinterm.base.arrays import among, expand_ranges, padded_with
from clinterm.base.files import DATA
from clinterm.base.kernels import Array
from clinterm.context.cues import KIND
from clinterm.context.features import PairFeatures, scores_of, skeleton
from clinterm.context.side_words import BOTH, LATERALITIES, lines_of, side_words
from clinterm.context.templates import hashed, joined, templates_of
from clinterm.context.topics import topics
from clinterm.context.units import MentionUnits, Units
from clinterm.text.corpus import Corpus
from clinterm.text.tokens import NEWLINE

MODEL = (DATA / "sides.model", "side model", 1)
BITS = 16
# Where a word of side stands. A `PAIR` is one of each side after the mention: "IOP 14 OD, 18 OS".
BEFORE, AFTER, PAIR, EARLIER, FIRST_COLUMN, SECOND_COLUMN, BOTH_COLUMNS = range(7)
_REACH, _LABEL_REACH, _COLUMN_LINES = 30, 120, 25  # tokens, tokens and lines
_DOUBT = 1.3  # the odds that a side must pass, as a wrong side is worse than none
_DISTANCES = np.array([0, 1, 2, 3, 4, 4, 5, 5, *[6] * 5, *[7] * 8, *[8] * 20, 9], np.uint8)
_TEMPLATES = templates_of(
    {
        "origin": ", style, style eyes, label, label eyes, distance, distance label, rank, "
        "rank label, skeleton, skeleton label, skeleton side_right, skeleton side_left, side_left, "
        "side_right, side_left side_right, side_left side_right style, side_left_word, "
        "side_right_word, side_right_word style, side_opens side_closes, side_left side_closes, "
        "side_closes distance, side_closes style label, is_label lines, lines, lines label, "
        "others, others side_closes, others side_opens, others label, last_word, first_word, "
        "left, right, left right, rival, rival rank, rival side_opens, one_sided eyes label, "
        "cells, aligned, same_cell, same_cell aligned, line_place, line_place label, "
        "line_place left right, label right, numbers label"
    }
)


class SidePairs(NamedTuple):
    """Pairs of a mention and a word of side."""

    mentions: Array
    words: Array  # rows of the `SideWords`
    origins: Array
    sides: Array


@functools.cache
def _weights() -> Array:
    return archive.load(*MODEL)[1]["weights"].astype(np.float32)


def sides_within(corpus: Corpus, units: Units, located: MentionUnits) -> Array:
    words, stops = side_words(corpus), units.tokens[located.stops]
    found = np.zeros(len(stops), np.intp)
    for bit in (1, 2):
        places = words.firsts[words.sides & bit > 0]
        found[places.searchsorted(stops) > places.searchsorted(located.tokens)] |= bit
    return found


def _is_label(corpus: Corpus, units: Units, rows: Array) -> Array:
    """Whether each word of side heads what follows it: "Left eye:", or alone on its line."""
    words, lines = side_words(corpus), lines_of(corpus)
    after = units.tokens.searchsorted(words.stops[rows])
    colon = np.any([units.kinds.take(after + x, mode="clip") == KIND["colon"] for x in (0, 1)], 0)
    return colon | (np.diff(lines.bounds)[lines.of(words.firsts[rows])] <= 3)


def side_pairs(corpus: Corpus, units: Units, located: MentionUnits, rows: Array) -> SidePairs:
    """The words that might give the side of the mentions in these rows."""
    words, lines = side_words(corpus), lines_of(corpus)
    places, firsts, stops = (
        words.firsts[:-1],
        located.tokens[rows],
        units.tokens[located.stops[rows]],
    )
    sentences, bounds = units.sentences_of(located.firsts[rows]), units.tokens[units.edges]
    top = corpus.document_tokens[corpus.document_of[firsts]]
    opening = places.searchsorted(np.maximum(bounds[sentences], firsts - _REACH))
    closing = places.searchsorted(np.minimum(bounds[sentences + 1], stops + _REACH))
    before, after = places.searchsorted(firsts) - 1, places.searchsorted(stops)
    earlier, second = opening - 1, np.minimum(after + 1, len(places))
    # An earlier sentence's side counts if it is a label or, close by, is on the same line.
    on_line = np.maximum(lines.bounds[lines.of(firsts)], firsts - _REACH)
    since = np.where(_is_label(corpus, units, earlier), firsts - _LABEL_REACH, on_line)
    headers = np.flatnonzero(words.heads_columns)
    header = padded_with(headers, -1)[places[headers].searchsorted(firsts) - 1]
    below = lines.of(firsts) - lines.of(words.firsts[header])
    in_table = (header >= 0) & (words.firsts[header] >= top) & (below > 0) & (below < _COLUMN_LINES)
    options = (
        (BEFORE, before, before >= opening),
        (BEFORE, before - 1, before - 1 >= opening),
        (AFTER, after, after < closing),
        (AFTER, second, second < closing),
        (PAIR, after, (second < closing) & (words.sides[after] ^ words.sides[second] == BOTH)),
        (EARLIER, earlier, (earlier >= 0) & (words.firsts[earlier] >= np.maximum(top, since))),
        (FIRST_COLUMN, header, in_table),
        (SECOND_COLUMN, header + 1, in_table),
        (BOTH_COLUMNS, header, in_table),
    )
    parts = [(rows[ok], chosen[ok], np.full(ok.sum(), origin)) for origin, chosen, ok in options]
    mentions, chosen, origins = map(np.concatenate, zip(*parts, strict=True))
    sides = np.where(among(origins, (PAIR, BOTH_COLUMNS)), BOTH, words.sides[chosen])
    return SidePairs(mentions, chosen, origins, sides)


def features(
    corpus: Corpus, units: Units, located: MentionUnits, labels: Array, pairs: SidePairs
) -> PairFeatures:
    words, lines, kinds, hashes = side_words(corpus), lines_of(corpus), units.kinds, units.hashes
    tokens, firsts, stops = (column[pairs.mentions] for column in located)
    word_tokens, places = words.firsts[pairs.words], words.firsts[:-1]
    word_firsts = units.tokens.searchsorted(word_tokens, "right") - 1
    word_stops = units.tokens.searchsorted(words.stops[pairs.words])
    follows, near = (pairs.origins == AFTER) | (pairs.origins == PAIR), pairs.origins <= PAIR
    low, high = np.where(follows, stops, word_stops), np.where(follows, word_firsts, firsts)
    owners, between = expand_ranges(low, np.where(near, high, low))
    line, documents = lines.of(tokens), corpus.document_of[tokens]
    starts = np.sort(located.tokens)

    def count(items: Array, since: Array, until: Array, most: int = 2) -> Array:
        return np.minimum(
            np.maximum(items.searchsorted(until) - items.searchsorted(since), 0), most
        )

    path, line_start, line_stop = (
        (units.tokens[low], units.tokens[high]),
        *lines.bounds[[line, line + 1]],
    )
    sentences = units.sentences_of(firsts)
    opens, closes = (units.tokens[units.edges[sentences + step]] for step in (0, 1))
    tops = corpus.document_tokens[documents], corpus.document_tokens[documents + 1]
    lefts, rights = (count(places[words.sides[:-1] & bit > 0], *tops, 1) for bit in (1, 2))
    numbers = units.tokens[kinds == KIND["number"]]
    ends_phrase = (kinds >= KIND["comma"]) | (kinds == KIND["edge"]) | (units.gaps >= NEWLINE)
    plain = {
        "origin": pairs.origins,
        "style": words.styles[pairs.words],
        "label": labels[pairs.mentions],
        "eyes": topics(corpus)["eye"][documents],
        "one_sided": lefts ^ rights,
        "distance": _DISTANCES.take(high - low, mode="clip"),
        "rank": count(places, *path),
        "others": count(starts, *path),  # the mentions between
        "rival": np.where(
            follows, count(places, opens, tokens, 1), count(places, tokens, closes, 1)
        ),
        "skeleton": skeleton(owners, kinds[between], len(low)),
        "side_left": kinds[word_firsts - 1],
        "side_right": kinds[word_stops],
        "side_left_word": hashes[word_firsts - 1],
        "side_right_word": hashes[word_stops],
        "side_opens": ends_phrase[word_firsts - 1],
        # The side ends its phrase, or one more word does: "on the left.", "left eye,".
        "side_closes": np.where(
            ends_phrase[word_stops], 2, ends_phrase.take(word_stops + 1, mode="clip")
        ),
        "is_label": _is_label(corpus, units, pairs.words),
        "lines": _DISTANCES.take(np.abs(line - lines.of(word_tokens)), mode="clip"),
        "cells": np.minimum(abs(lines.cells_between(word_tokens, tokens)), 2),
        "aligned": abs(lines.indents(tokens) - lines.indents(word_tokens)) <= 2,
        "same_cell": np.clip(lines.cells_after(tokens) - lines.cells_after(word_tokens), -2, 2)
        + 5 * (lines.cells_between(line_start, line_stop - 1) > 0),
        "line_place": count(starts, line_start, tokens) * 12
        + count(starts, tokens + 1, line_stop) * 4
        + (tokens == line_start) * 2
        + (units.tokens[stops] >= line_stop),
        "numbers": count(numbers, tokens, line_stop),
        "first_word": hashes[firsts],
        "last_word": hashes[stops - 1],
        "left": kinds[firsts - 1],
        "right": kinds[stops],
    }
    columns, fixed = joined(plain, _TEMPLATES)
    crossed = np.unique(owners * len(KIND) + kinds[between])
    crossers, crossed_kinds = np.divmod(crossed, len(KIND))
    varying = columns["origin"][crossers] + hashed(crosses=crossed_kinds)[0]
    shift = np.uint32(32 - BITS)
    return PairFeatures(fixed >> shift, crossers, varying >> shift)


def lateralities(corpus: Corpus, units: Units, located: MentionUnits, labels: Array) -> Array:
    """Each mention's position in `LATERALITIES`."""
    if len(side_words(corpus).firsts) == 1:
        return np.zeros(len(labels), np.intp)
    found = sides_within(corpus, units, located)
    pairs = side_pairs(corpus, units, located, np.flatnonzero(found == 0))
    if not len(pairs.mentions):
        return found
    scores = scores_of(features(corpus, units, located, labels, pairs), _weights())
    odds = np.zeros((len(found), len(LATERALITIES)))
    odds[:, 0] = _DOUBT
    np.add.at(odds, (pairs.mentions, pairs.sides), np.exp(scores))
    return found | odds.argmax(axis=1)
