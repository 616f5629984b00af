"""The gradient of each algorithm's loss on one sentence, by its emission and transition scores.

`emissions[token, tag]` and `transitions[state, tag]` are scores; `gold` may hold `UNTAGGED`.
"""

import numpy as np

from clinterm.base.kernels import Array, kernel
from clinterm.sequence.lattice import exponentiate, forward_backward
from clinterm.sequence.simd import LANES, load, plus, spread, store, times


@kernel
def crf_gradient(
    emissions: Array,
    transitions: Array,
    gold: Array,
    state_tags: Array,
    successors: Array,
    final: Array,
    by_emission: Array,
    by_transition: Array,
) -> None:
    """Expected counts over all paths, less those over the paths that agree with the gold tags."""
    length, count = len(gold), len(final)
    width = -(-count // LANES) * LANES
    room = np.zeros((3, count + 1, width), np.float32)
    odds, reverse, flow = room[0], room[1], room[2]
    rows = np.zeros((3, length + 1, width), np.float32)
    potentials, alpha, beta = rows[0][:length], rows[1], rows[2]
    for state in range(count + 1):
        for tag in range(successors.shape[1]):
            following = successors[state, tag]
            if following >= 0:
                odds[state, following] = np.exp(transitions[state, tag])
                if state < count:
                    reverse[following, state] = odds[state, following]
    for sign in (1, -1):
        for token in range(length):
            for state in range(count):
                potentials[token, state] = emissions[token, state_tags[state]]
        exponentiate(potentials, count)
        for token in range(length):
            if sign < 0 and gold[token] >= 0:
                for state in range(count):
                    potentials[token, state] = state_tags[state] == gold[token]
        forward_backward(potentials, odds, reverse, final, alpha, beta)
        for token in range(length):
            for state in range(count):
                share = alpha[token, state] * beta[token, state]
                by_emission[token, state_tags[state]] += share if sign > 0 else -share
            for at in range(0, width, LANES):
                ahead = times(load(potentials, token, at), load(beta, token, at))
                ahead = times(ahead, spread(sign))
                if token == 0:
                    store(flow, count, at, plus(load(flow, count, at), ahead))
                    continue
                for state in range(count):
                    arriving = times(spread(alpha[token - 1, state]), ahead)
                    store(flow, state, at, plus(load(flow, state, at), arriving))
    for state in range(count + 1):
        for tag in range(successors.shape[1]):
            following = successors[state, tag]
            if following >= 0:
                by_transition[state, tag] += flow[state, following] * odds[state, following]


@kernel
def memm_gradient(
    emissions: Array,
    transitions: Array,
    gold: Array,
    successors: Array,
    by_emission: Array,
    by_transition: Array,
) -> None:
    """A softmax over all tags at each token, given the gold tags before it.

    Illegal tags take part, so that a word can speak against the state that led to it. The loss ends
    at the first unknown tag, since the state after it is unknown too.
    """
    tags = successors.shape[1]
    state = len(successors) - 1
    shares = np.zeros((1, emissions.shape[1]), np.float32)
    for token in range(len(gold)):
        if gold[token] < 0:
            break
        for tag in range(tags):
            shares[0, tag] = emissions[token, tag] + transitions[state, tag]
        exponentiate(shares, tags)
        total = np.float32(0)
        for tag in range(tags):
            total += shares[0, tag]
        for tag in range(tags):
            error = shares[0, tag] / total - (tag == gold[token])
            by_emission[token, tag] += error
            by_transition[state, tag] += error
        state = successors[state, gold[token]]
