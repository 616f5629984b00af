"""Measures of association between two words, and the merging that extends them to longer terms."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from clinterm.base.index import Index
from clinterm.base.kernels import Array
from clinterm.mining.columns import GrowingArray, first_seen
from clinterm.mining.words import WordColumns


class Contingency(NamedTuple):
    """Counts of adjacent pairs: of `a b`, of `a` first, of `b` second, and of all."""

    both: Array
    first: Array
    second: Array
    total: float

    def observed(self) -> Array:
        both, first, second, total = self
        return np.array([both, first - both, second - both, total - first - second + both], float)

    def expected(self) -> Array:
        rows, columns = (
            (self.first, self.total - self.first),
            (self.second, self.total - self.second),
        )
        return np.array([row / self.total * column for row in rows for column in columns])


def t_score(table: Contingency) -> Array:
    return (table.both - table.expected()[0]) / np.sqrt(table.both)


def mutual_information(table: Contingency) -> Array:
    return np.log2(table.both / table.expected()[0])


def log_likelihood(table: Contingency) -> Array:
    observed = table.observed()
    ratios = np.divide(observed, table.expected(), out=np.ones_like(observed), where=observed > 0)
    return 2 * (observed * np.log(ratios)).sum(0)


def chi_squared(table: Contingency) -> Array:
    expected = table.expected()
    squares = (table.observed() - expected) ** 2
    return np.divide(squares, expected, out=np.zeros_like(expected), where=expected > 0).sum(0)


class AssociationMeasure(NamedTuple):
    score: Callable[[Contingency], Array]
    critical: float  # a pair that scores more, and occurs twice, becomes one word


# The tests' critical values are for p = 0.05; 3 bits is the usual bar for mutual information.
MEASURES: dict[str, AssociationMeasure] = {
    "tscore": AssociationMeasure(t_score, 1.645),
    "mi": AssociationMeasure(mutual_information, 3.0),
    "loglik": AssociationMeasure(log_likelihood, 3.841),
    "chi2": AssociationMeasure(chi_squared, 3.841),
}


class _Merges(NamedTuple):
    pairs: Index
    strengths: Array


def _pairs(words: WordColumns, rounds: list[_Merges]) -> tuple[Array, Array, Array]:
    """Where each adjacent pair starts, meets and stops, once the rounds' pairs are merged."""
    edges = np.arange(len(words) + 1)
    for pairs, strengths in rounds:
        found = pairs.find(words.keys(edges[:-2], edges[2:]))
        possible = words.joined[edges[1:-1]] & words.has_content_ends(edges[:-2], edges[2:])
        strength = np.pad(np.where(possible, np.append(strengths, 0)[found], 0), 1)
        # Of two pairs that share a word, the stronger is merged; if they tie, the earlier.
        merged = (strength[1:-1] > strength[:-2]) & (strength[1:-1] >= strength[2:])
        edges = np.delete(edges, np.flatnonzero(merged) + 1)
    adjacent = np.flatnonzero(words.joined[edges[1:-1]])
    return edges[adjacent], edges[adjacent + 1], edges[adjacent + 2]


def collocations(
    batches: Callable[[], Iterable[WordColumns]], measure: AssociationMeasure, longest: int
) -> tuple[Array, Array]:
    """The keys and scores of the phrases whose two parts meet more often than chance would have.

    Each round counts the adjacent pairs, and then treats the significant ones as single words.
    """
    rounds: list[_Merges] = []
    found, scores = Index(), GrowingArray(float)
    for _ in range(longest - 1):
        parts, as_first, as_second = Index(), GrowingArray(float), GrowingArray(float)
        pairs, counts, halves = Index(), GrowingArray(float), GrowingArray(np.int32, 2)
        for words in batches():
            firsts, middles, stops = _pairs(words, rounds)
            left, right = (
                parts.add(words.keys(firsts, middles)),
                parts.add(words.keys(middles, stops)),
            )
            np.add.at(as_first.grown(parts.size), left, 1.0)
            np.add.at(as_second.grown(parts.size), right, 1.0)
            fit = words.has_content_ends(firsts, stops) & (stops - firsts <= longest)
            fit &= ~words.is_function[middles] & ~words.is_function[middles - 1]
            rows = pairs.add(words.keys(firsts[fit], stops[fit]))
            halves.extend(np.c_[left[fit], right[fit]][first_seen(rows, len(halves.values))])
            np.add.at(counts.grown(pairs.size), rows, 1.0)
        first, second = as_first.values[halves.values[:, 0]], as_second.values[halves.values[:, 1]]
        # A phrase that is cut in two ways is counted under the first, and may outnumber its parts.
        both = np.minimum(counts.values, np.minimum(first, second))
        table = Contingency(both, first, second, as_first.values.sum())
        score, attracted = measure.score(table), both > table.expected()[0]
        new = attracted & (found.find(pairs.keys) < 0)
        found.add(pairs.keys[new])
        scores.extend(score[new])
        valid = attracted & (score > measure.critical) & (both > 1)
        if not valid.any():
            break
        rounds.append(_Merges(Index(pairs.keys[valid]), score[valid]))
    return found.keys, scores.values
