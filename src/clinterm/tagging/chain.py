"""A trained chain. CRFs, MEMMs and HMMs differ in how they get their weights, not in their use."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from clinterm.base.kernels import Array, kernel
from clinterm.tagging import lattice
from clinterm.tagging.features import Encoded
from clinterm.tagging.scheme import Scheme, States
from clinterm.tagging.simd import LANES, load, padded, plus, spread, store, times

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

    def _type_scores(self, encoded: Encoded) -> Array:
        """[place, type, tag]: what each word type says from each place in the window."""
        if self not in encoded.type_scores:
            shape = len(encoded.columns) - 1, len(encoded.type_rows), self.weights.shape[1]
            by_place = encoded.type_scores[self] = np.zeros(shape, np.float32)
            for totals, bounds in zip(by_place, pairwise(encoded.columns.tolist()), strict=True):
                _add_rows(self.weights, encoded.type_rows, *bounds, totals)
        return encoded.type_scores[self]

    def _lattices(self, encoded: Encoded) -> Iterator[tuple[int, Array, Array]]:
        """Runs of whole sentences: the first token, the sentence bounds from it, and the scores."""
        by_place = self._type_scores(encoded)
        _, types, width = by_place.shape
        places = np.arange(len(by_place), dtype=np.int32) * types
        steps = np.arange(0, len(encoded.tokens), max(_CELLS // self._moves.shape[1], 1))
        cuts = sorted({*np.searchsorted(encoded.sentences, steps), len(encoded.sentences) - 1})
        for cut, next_cut in pairwise(cuts):
            bounds = encoded.sentences[cut : next_cut + 1]
            run = slice(bounds[0], bounds[-1])
            emissions = np.zeros((bounds[-1] - bounds[0], width), np.float32)
            window, rows = encoded.neighbours[run] + places, encoded.token_rows[run]
            _add_rows(by_place.reshape(-1, width), window, 0, len(places), emissions)
            _add_rows(self.weights, rows, 0, rows.shape[1], emissions)
            yield run.start, bounds - run.start, self._scores(emissions, bounds - run.start)

    def _scores(self, emissions: Array, sentences: Array) -> Array:
        if self.order == 1 and not self.local:
            return emissions
        emissions = emissions[:, : len(self.scheme.tags)]
        emissions = emissions - emissions.max(axis=1, keepdims=True)
        scores = emissions[:, self.states.tags]
        if self.local:
            # Each state pays for the softmax of the token after it.
            totals = np.log(np.exp(emissions) @ np.exp(self.transitions[:-1]).T)
            totals[sentences[:-1]] = 0
            scores[:-1] -= totals[1:]
        return widened(scores)

    def _best(self, sentences: Array, scores: Array) -> Array:
        path = np.empty(len(scores), np.int32)
        lattice.best_paths(scores, self._moves, self.states.final, sentences, path)
        return self.states.tags[path]

    def _weigh(self, sentences: Array, scores: Array, spans: Array) -> Array:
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

    def spans(self, encoded: Encoded) -> tuple[Array, Array]:
        """The best path's spans (rows of first token, stop and label) and their probabilities."""
        found, probabilities = [np.empty((0, 3), np.int32)], [np.empty(0, np.float32)]
        for start, sentences, scores in self._lattices(encoded):
            spans = np.stack(self.scheme.decode(self._best(sentences, scores)), axis=1)
            probabilities.append(self._weigh(sentences, scores, spans))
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
            found[order[inside]] = self._weigh(sentences, scores, shifted)
        return found
