"""TextRank (Mihalcea and Tarau 2004) over the whole corpus, with the paper's settings.

Two terms are linked once for each sentence that holds both. With B the sentence-by-term matrix,
the graph is BᵀB less its diagonal, so it is multiplied by without ever being built.
"""

from collections.abc import Iterable

import numpy as np

from clinterm.base.kernels import Array, kernel

DAMPING, ITERATIONS, TOLERANCE = 0.85, 30, 1e-4


@kernel
def _spread(bounds: Array, terms: Array, given: Array, received: Array) -> None:
    for sentence in range(len(bounds) - 1):
        total = 0.0
        for at in range(bounds[sentence], bounds[sentence + 1]):
            total += given[terms[at]]
        for at in range(bounds[sentence], bounds[sentence + 1]):
            received[terms[at]] += total - given[terms[at]]


def textrank(sentences: Iterable[tuple[Array, Array]], vertices: Array) -> Array:
    """Score the terms of a mask. Each part of `sentences` is bounds, and distinct terms."""
    size = len(vertices)

    def neighbours_sum(values: Array) -> Array:
        received = np.zeros(size)
        for bounds, terms in sentences:
            _spread(bounds, terms, values, received)
        return received

    strengths = np.maximum(neighbours_sum(np.ones(size)), 1)
    scores = np.full(size, 1 / max(vertices.sum(), 1))
    for _ in range(ITERATIONS):
        scores, before = 1 - DAMPING + DAMPING * neighbours_sum(scores / strengths), scores
        if np.abs(scores - before)[vertices].max(initial=0) < TOLERANCE:
            break
    return scores.round(9)  # so that the order of the sums breaks no ties
