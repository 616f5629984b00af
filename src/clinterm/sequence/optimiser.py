"""AdaGrad with feature dropout, a sentence at a time."""

import numpy as np

from clinterm.base.kernels import Array, inline, kernel, mix
from clinterm.sequence.objectives import crf_gradient, memm_gradient
from clinterm.sequence.simd import LANES, load, minus, over, plus, root, spread, store, times

_SETTLED = 0.01  # a token with a smaller gradient moves no weight, which saves most of the work


@inline
def _step(
    weights: Array, squares: Array, row: int, gradients: Array, source: int, rate: float
) -> None:
    for at in range(0, weights.shape[1], LANES):
        gradient = load(gradients, source, at)
        total = plus(load(squares, row, at), times(gradient, gradient))
        store(squares, row, at, total)
        change = over(times(gradient, spread(rate)), root(total))
        store(weights, row, at, minus(load(weights, row, at), change))


@kernel
def run_epoch(
    weights: Array,
    squares: Array,
    type_rows: Array,
    columns: Array,
    neighbours: Array,
    token_rows: Array,
    gold: Array,
    firsts: Array,
    stops: Array,
    state_tags: Array,
    successors: Array,
    final: Array,
    local: bool,
    rate: float,
    dropout: float,
    margin: float,
    seed: int,
) -> None:
    """One pass over the sentences `firsts:stops`, whose features are those of an `Encoded`.

    The first rows of `weights` are the transitions. `local` picks the MEMM's loss. `margin` is
    added to the score of every wrong tag, and doubly for missing a span, which trains for F1.
    """
    states, width = len(successors), weights.shape[1]
    transitions = weights[:states]
    cut = np.uint64(dropout * 2.0**32)
    random = mix(seed, 1)
    for sentence in range(len(firsts)):
        first, stop = firsts[sentence], stops[sentence]
        length = stop - first
        room = np.zeros((2 * length + states, width), np.float32)
        emissions, by_emission = room[:length], room[length : 2 * length]
        by_transition = room[2 * length :]
        kept = np.empty(length * (type_rows.shape[1] + token_rows.shape[1]) + 1, np.int32)
        edges = np.zeros(length + 1, np.int64)
        size = 0
        for token in range(length):
            for place in range(neighbours.shape[1]):
                word = neighbours[first + token, place]
                for column in range(columns[place], columns[place + 1]):
                    kept[size] = type_rows[word, column] + states
                    size += kept[size] >= states
            for column in range(token_rows.shape[1]):
                kept[size] = token_rows[first + token, column] + states
                size += kept[size] >= states
            present, size = size, edges[token]
            for feature in range(size, present):
                random = random * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
                kept[size] = kept[feature]
                size += (random >> np.uint64(32)) >= cut
            edges[token + 1] = size
            for at in range(0, width, LANES):
                total = spread(0)
                for feature in range(edges[token], size):
                    total = plus(total, load(weights, kept[feature], at))
                store(emissions, token, at, times(total, spread(1 / (1 - dropout))))
            tag = gold[first + token]
            if tag >= 0:
                emissions[token, tag] -= margin
                if tag > 0:
                    emissions[token, 0] += margin
        tags = gold[first:stop]
        if local:
            memm_gradient(emissions, transitions, tags, successors, by_emission, by_transition)
        else:
            crf_gradient(
                emissions,
                transitions,
                tags,
                state_tags,
                successors,
                final,
                by_emission,
                by_transition,
            )
        for state in range(states):
            _step(weights, squares, state, by_transition, state, rate)
        for token in range(length):
            largest = np.float32(0)
            for tag in range(width):
                largest = max(largest, by_emission[token, tag])
            if largest > _SETTLED:
                for feature in range(edges[token], edges[token + 1]):
                    _step(weights, squares, kept[feature], by_emission, token, rate)
