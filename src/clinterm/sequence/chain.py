"""A trained chain. CRFs, MEMMs and HMMs differ in how they get their weights, not in their use."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from clinterm.base.kernels import Array, kernel
from clinterm.sequence import lattice
from clinterm.sequence.features import Encoded, runs_of
from clinterm.sequence.scheme import Scheme, States
from clinterm.sequence.simd import LANES, load, padded, plus, spread, store, times

_CELLS = 1 << 17  # scores in the lattice at a time, to stay in the processor's cache


@kernel
def _add_rows(weights: Array, rows: Array, first: int, stop: int, totals: Array) -> None:
    """Add to each total the weights that columns `first:stop` of its rows name."""
    for item in range(len(totals)):
        for at in range(0, totals.shape[1], LANES):
            total = load(totals, item, at)
            for column in range(first, stop):
                row = rows[item, column]
                total = plus(total, times(load(weights, max(row, 0), at), spread(row >= 0)))
            store(totals, item, at, total)


@kernel
def _score_types(weights: Array, type_rows: Array, columns: Array) -> Array:
    """[place, type, tag]: the summed weights of each type, at each place in the window."""
    totals = np.zeros((len(columns) - 1, len(type_rows), weights.shape[1]), np.float32)
    for place in range(len(totals)):
        _add_rows(weights, type_rows, columns[place], columns[place + 1], totals[place])
    return totals


@kernel
def _emissions(type_scores: Array, neighbours: Array, weights: Array, token_rows: Array) -> Array:
    """[token, tag]: the scores of the types in each token's window, plus its own weights."""
    places, types, width = type_scores.shape
    totals = np.zeros((len(neighbours), width), np.float32)
    window = np.empty_like(neighbours)
    for token in range(len(neighbours)):
        for place in range(places):
            window[token, place] = neighbours[token, place] + place * types
    _add_rows(type_scores.reshape(places * types, width), window, 0, places, totals)
    _add_rows(weights, token_rows, 0, token_rows.shape[1], totals)
    return totals


def widened(matrix: Array, fill: float = 0) -> Array:
    """As float32, with its columns padded to whole lanes."""
    wide = np.full((len(matrix), padded(matrix.shape[1])), fill, np.float32)
    wide[:, : matrix.shape[1]] = matrix
    return wide


def from_levels(levels: Array, step: float) -> Array:
    """The weights that `Chain.levels` stands for."""
    weights = widened(levels)
    weights *= np.float32(step)
    return weights


@dataclass(frozen=True, eq=False)
class Chain:
    scheme: Scheme
    order: int
    local: bool  # normalised at each token (a MEMM), and not over the sentence
    weights: Array  # [feature, tag], padded to whole lanes
    transitions: Array  # [state, tag], with the start as the last state

    @cached_property
    def states(self) -> States:
        return self.scheme.states(self.order)

    def levels(self) -> tuple[Array, float]:
        """The weights as they are stored: a byte each, and the step between levels.

        The step has few significant bits, so that rounding a rounded chain changes nothing.
        """
        step = float(np.float16(max(np.abs(self.weights).max(initial=0), 0.1) / 127))
        weights = self.weights[:, : len(self.scheme.tags)]
        return np.rint(weights / step).clip(-127, 127).astype(np.int8), step

    @cached_property
    def _moves(self) -> Array:
        successors = self.states.successors
        moves = np.full((len(successors), len(successors) - 1), -np.inf)
        states, tags = np.nonzero(successors >= 0)
        moves[states, successors[states, tags]] = self.transitions[states, tags]
        return widened(moves, -np.inf)

    @cached_property
    def _odds(self) -> tuple[Array, Array]:
        odds = np.exp(self._moves)
        return odds, widened(odds[:-1, : len(odds) - 1].T)

    def _lattices(self, encoded: Encoded) -> Iterator[tuple[int, Array, Array]]:
        """Runs of whole sentences: the first token, the sentence bounds from it, and the scores."""
        if (type_scores := encoded.type_scores.get(self)) is None:
            type_scores = _score_types(self.weights, encoded.type_rows, encoded.columns)
            encoded.type_scores[self] = type_scores
        size = max(_CELLS // self._moves.shape[1], 1)
        for start, stop, bounds in runs_of(encoded.sentences, size):
            neighbours, rows = encoded.neighbours[start:stop], encoded.token_rows[start:stop]
            emissions = _emissions(type_scores, neighbours, self.weights, rows)
            yield start, bounds, self._scores(emissions, bounds)

    def _scores(self, emissions: Array, sentences: Array) -> Array:
        if self.order == 1 and not self.local:
            return emissions
        emissions = emissions[:, : len(self.scheme.tags)]
        emissions = emissions - emissions.max(axis=1, keepdims=True)
        scores = emissions[:, self.states.tags]
        if self.local:
            # A MEMM normalises at each token: subtract that from the state before the token.
            totals = np.log(np.exp(emissions) @ np.exp(self.transitions[:-1]).T)
            totals[sentences[:-1]] = 0
            scores[:-1] -= totals[1:]
        return widened(scores)

    def _best(self, sentences: Array, scores: Array) -> Array:
        path = np.empty(len(scores), np.int32)
        lattice.best_paths(scores, self._moves, self.states.final, sentences, path)
        return self.states.tags[path]

    def _span_probabilities(self, sentences: Array, scores: Array, spans: Array) -> Array:
        tags, _, final = self.states
        probabilities = np.empty(len(spans), np.float32)
        lattice.exponentiate(scores, len(tags))
        lattice.span_probabilities(
            scores, *self._odds, final, tags, self.scheme.positions, sentences, spans, probabilities
        )
        return probabilities

    def tags(self, encoded: Encoded) -> Array:
        """The best tag for each token."""
        runs = [self._best(sentences, scores) for _, sentences, scores in self._lattices(encoded)]
        return np.concatenate([np.empty(0, np.int32), *runs])

    def marginals(self, encoded: Encoded) -> Array:
        """[token, tag]: the probability of each tag at each token, summed over all paths."""
        tags, _, final = self.states
        found = np.zeros((len(encoded.tokens), len(self.scheme.tags)), np.float32)
        for start, sentences, scores in self._lattices(encoded):
            lattice.exponentiate(scores, len(tags))
            lattice.marginals(scores, *self._odds, final, tags, sentences, found[start:])
        return found

    def spans(self, encoded: Encoded) -> tuple[Array, Array]:
        """The best path's spans (rows of first token, stop and label) and their probabilities."""
        found, probabilities = [np.empty((0, 3), np.int32)], [np.empty(0, np.float32)]
        for start, sentences, scores in self._lattices(encoded):
            spans = np.stack(self.scheme.decode(self._best(sentences, scores)), axis=1)
            probabilities.append(self._span_probabilities(sentences, scores, spans))
            spans[:, :2] += (encoded.tokens[start + spans[:, 0]] - spans[:, 0])[:, None]
            found.append(spans)
        return np.concatenate(found), np.concatenate(probabilities)

    def probabilities(self, encoded: Encoded, firsts: Array, stops: Array, labels: Array) -> Array:
        """The probability of exactly each range of the corpus's tokens, under its label."""
        order = np.argsort(firsts, kind="stable")
        starts = np.searchsorted(encoded.tokens, firsts[order].astype(np.int32))
        spans = np.stack(
            [starts, starts + (stops - firsts)[order], labels[order]], 1, dtype=np.int32
        )
        found = np.empty(len(spans), np.float32)
        for start, sentences, scores in self._lattices(encoded):
            inside = slice(*np.searchsorted(starts, [start, start + len(scores)]))
            shifted = spans[inside] - np.array([start, start, 0], np.int32)
            found[order[inside]] = self._span_probabilities(sentences, scores, shifted)
        return found
