"""The lattice that every algorithm shares: the best path, and probabilities by forward-backward.

`scores[token, state]` and `moves[state, next state]` add up to a path's score; the last row of
`moves` leaves the start, and an illegal move is minus infinity. `potentials` and `odds` are their
exponentials. Forward-backward rescales at each token, and so takes no logarithms.
"""

import numpy as np

from clinterm.base.kernels import Array, inline, kernel
from clinterm.sequence.simd import LANES, larger, load, minus, plus, smaller, spread, store, times

_FLOOR = -20.0  # no state falls further behind a token's best, so no path's odds underflow


@kernel
def best_paths(scores: Array, moves: Array, final: Array, sentences: Array, path: Array) -> None:
    """Viterbi. It keeps no back pointers: finding the one that is needed again is cheaper."""
    count, width = len(final), scores.shape[1]
    best = np.empty(scores.shape, np.float32)
    for sentence in range(len(sentences) - 1):
        first, stop = sentences[sentence], sentences[sentence + 1]
        for token in range(first, stop):
            for at in range(0, width, LANES):
                top = load(moves, count, at)
                if token > first:
                    top = spread(-np.inf)
                    for state in range(count):
                        arrival = plus(spread(best[token - 1, state]), load(moves, state, at))
                        top = larger(top, arrival)
                store(best, token, at, plus(top, load(scores, token, at)))
        following = -1
        for token in range(stop - 1, first - 1, -1):
            winner, highest = 0, np.float32(-np.inf)
            for state in range(count):
                score = best[token, state]
                if following >= 0:
                    score += moves[state, following]
                elif not final[state]:
                    continue
                if score > highest:
                    winner, highest = state, score
            path[token] = following = winner


@kernel
def exponentiate(scores: Array, count: int) -> None:
    """Turn scores into potentials, in place, with each token's largest at 1."""
    for token in range(len(scores)):
        highest = scores[token, 0]
        for state in range(1, count):
            highest = max(highest, scores[token, state])
        for at in range(0, scores.shape[1], LANES):
            behind = smaller(minus(load(scores, token, at), spread(highest)), spread(0))
            # exp(x) = exp(x / 32) ** 32, and a short series is exact enough for so small an x.
            small = times(larger(behind, spread(_FLOOR)), spread(1 / 32))
            power = spread(1)
            for term in range(6, 0, -1):
                power = plus(spread(1), times(power, times(small, spread(1 / term))))
            for _ in range(5):
                power = times(power, power)
            store(scores, token, at, power)


@inline
def _advance(source: Array, row: int, odds: Array, count: int, at: int) -> object:
    """Some lanes of `source[row] @ odds`."""
    total = spread(0)
    for state in range(count):
        total = plus(total, times(spread(source[row, state]), load(odds, state, at)))
    return total


@kernel
def forward_backward(
    potentials: Array, odds: Array, reverse: Array, final: Array, alpha: Array, beta: Array
) -> None:
    """One sentence. `reverse` is `odds` transposed. `alpha * beta` gives each state's probability.

    `potentials` is rescaled in place, so that `(alpha[t - 1] @ odds) * potentials[t] = alpha[t]`.
    """
    count, (length, width) = len(final), potentials.shape
    for token in range(length):
        for at in range(0, width, LANES):
            inflow = _advance(alpha, token - 1, odds, count, at) if token else load(odds, count, at)
            store(alpha, token, at, times(inflow, load(potentials, token, at)))
        total = np.float32(1e-35)
        for state in range(count):
            if token < length - 1 or final[state]:
                total += alpha[token, state]
        scale = spread(np.float32(1) / total)
        for at in range(0, width, LANES):
            store(alpha, token, at, times(load(alpha, token, at), scale))
            store(potentials, token, at, times(load(potentials, token, at), scale))
    for state in range(width):
        beta[length - 1, state] = state < count and final[state]
    ahead = length  # a spare row of beta
    for token in range(length - 1, 0, -1):
        for at in range(0, width, LANES):
            store(beta, ahead, at, times(load(beta, token, at), load(potentials, token, at)))
        for at in range(0, width, LANES):
            # The cap touches only states that no path reaches, whose beta could overflow.
            onward = smaller(_advance(beta, ahead, reverse, count, at), spread(1e25))
            store(beta, token - 1, at, onward)


@kernel
def marginals(
    potentials: Array,
    odds: Array,
    reverse: Array,
    final: Array,
    state_tags: Array,
    sentences: Array,
    probabilities: Array,
) -> None:
    """Add each state's probability to `probabilities[token, tag]`."""
    alpha = np.empty(potentials.shape, np.float32)
    beta = np.empty((len(potentials) + 1, potentials.shape[1]), np.float32)
    for sentence in range(len(sentences) - 1):
        start, end = sentences[sentence], sentences[sentence + 1]
        forward_backward(potentials[start:end], odds, reverse, final, alpha, beta)
        for at in range(end - start):
            for state in range(len(final)):
                probabilities[start + at, state_tags[state]] += alpha[at, state] * beta[at, state]


@kernel
def span_probabilities(
    potentials: Array,
    odds: Array,
    reverse: Array,
    final: Array,
    state_tags: Array,
    positions: Array,
    sentences: Array,
    spans: Array,
    probabilities: Array,
) -> None:
    """The probability of exactly each span: rows of first token, stop and label, by first token."""
    count, width = len(final), potentials.shape[1]
    alpha = np.empty((len(potentials), width), np.float32)
    beta = np.empty((len(potentials) + 1, width), np.float32)
    mass = np.zeros((2, width), np.float32)  # of the paths that agree with the span so far
    sentence, start, end = -1, 0, 0
    for span in range(len(spans)):
        first, stop, label = spans[span, 0], spans[span, 1], spans[span, 2]
        if first >= end:
            while sentences[sentence + 1] <= first:
                sentence += 1
            start, end = sentences[sentence], sentences[sentence + 1]
            forward_backward(potentials[start:end], odds, reverse, final, alpha, beta)
        last = min(stop, end - 1)  # the token after the span, if any, must not continue it
        for token in range(first, last + 1):
            if token == first:
                tag = positions[label, 3 if stop - first == 1 else 0]
                for at in range(0, width, LANES):
                    store(mass, token & 1, at, load(alpha, token - start, at))
            else:
                tag = positions[label, 2 if token == stop - 1 else 1]
                for at in range(0, width, LANES):
                    inflow = _advance(mass, (token - 1) & 1, odds, count, at)
                    store(mass, token & 1, at, times(inflow, load(potentials, token, at)))
            for state in range(count):
                if (state_tags[state] == tag) == (token == stop):
                    mass[token & 1, state] = 0
        total = 0.0
        for state in range(count):
            total += mass[last & 1, state] * beta[last - start, state]
        probabilities[span] = min(total, 1.0) if stop <= end else 0.0
