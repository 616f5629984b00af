"""The kernels against enumeration of every path, and the gradients against finite differences."""

from itertools import pairwise, product

import numpy as np
import pytest
from scipy.special import logsumexp

from clinterm.sequence.chain import Chain, widened
from clinterm.sequence.features import Encoded
from clinterm.sequence.objectives import crf_gradient, memm_gradient
from clinterm.sequence.scheme import UNTAGGED, Scheme

SCHEMES = [Scheme("bioes", ("a", "b")), Scheme("bio", ("a", "b")), Scheme("plain", ("a", "b", "c"))]
each_lattice = pytest.mark.parametrize(("scheme", "order"), list(product(SCHEMES, (1, 2))))


def is_legal(scheme, path):
    """A path is legal if it is what its own spans encode to."""
    if scheme.tags[path[0]][0] in "IE":
        return False
    return tuple(scheme.encode(len(path), *scheme.decode(np.array(path)))) == path


def scored_paths(scheme, order, emissions, transitions, local=False):
    successors, scores = scheme.states(order).successors, {}
    for path in product(range(len(scheme.tags)), repeat=len(emissions)):
        if is_legal(scheme, path):
            state, scores[path] = len(successors) - 1, 0.0
            for token, tag in enumerate(path):
                row = emissions[token] + transitions[state]
                scores[path] += row[tag] - local * logsumexp(row)
                state = successors[state, tag]
    return scores


def random_scores(scheme, order, length, seed):
    random = np.random.default_rng(seed)
    shapes = (length, len(scheme.tags)), scheme.states(order).successors.shape
    return [random.normal(0, 1.5, shape) for shape in shapes]


def one_feature_a_token(sentences):
    tokens = np.arange(sentences[-1], dtype=np.int32)
    nothing = np.zeros((len(tokens), 1), np.int32)
    bounds = np.array(sentences, np.int32)
    return Encoded(nothing - 1, np.array([0, 1]), nothing, tokens[:, None].copy(), bounds, tokens)


@each_lattice
@pytest.mark.parametrize("local", [False, True])
def test_decoding_and_probabilities(scheme, order, local):
    sentences = [0, 1, 5, 8]
    emissions, transitions = random_scores(scheme, order, 8, seed=order)
    chain = Chain(scheme, order, local, widened(emissions), transitions.astype(np.float32))
    encoded = one_feature_a_token(sentences)
    best, marginals = chain.tags(encoded), chain.marginals(encoded)
    for first, stop in pairwise(sentences):
        scores = scored_paths(scheme, order, emissions[first:stop], transitions, local)
        assert tuple(best[first:stop]) == max(scores, key=scores.get)
        total, by_tag = logsumexp(list(scores.values())), np.zeros_like(marginals[first:stop])
        for path, score in scores.items():
            by_tag[np.arange(stop - first), path] += np.exp(score - total)
        assert marginals[first:stop] == pytest.approx(by_tag, abs=2e-4)
        if scheme.kind == "plain":
            continue
        expected = {}
        for path, score in scores.items():
            for a, b, label in zip(*scheme.decode(np.array(path)), strict=True):
                span = (first + a, first + b, label)
                expected[span] = expected.get(span, 0) + np.exp(score - total)
        spans = sorted(expected)
        found = chain.probabilities(encoded, *np.array(spans).T)
        assert found == pytest.approx([expected[span] for span in spans], abs=2e-4)


def numerical_gradients(loss, *matrices):
    for matrix in matrices:
        gradient = np.zeros_like(matrix)
        for cell in np.ndindex(matrix.shape):
            matrix[cell] += 1e-5
            above = loss()
            matrix[cell] -= 2e-5
            gradient[cell] = (above - loss()) / 2e-5
            matrix[cell] += 1e-5
        yield gradient


@each_lattice
@pytest.mark.parametrize("loss", ["crf", "partial", "memm"])
def test_gradients(scheme, order, loss):
    scheme = Scheme(scheme.kind, scheme.labels[: 1 if scheme.kind == "bioes" else 2])
    emissions, transitions = random_scores(scheme, order, 3, seed=7)
    gold = scheme.encode(3, np.array([1]), np.array([3]), np.array([0]))
    if loss == "partial":
        gold[0] = UNTAGGED

    def value():
        scores = scored_paths(scheme, order, emissions, transitions, loss == "memm")
        agreeing = [s for path, s in scores.items() if ((gold < 0) | (gold == path)).all()]
        return (loss != "memm") * logsumexp(list(scores.values())) - logsumexp(agreeing)

    states, given = scheme.states(order), (widened(emissions), widened(transitions))
    found = [np.zeros_like(each) for each in given]
    if loss == "memm":
        memm_gradient(*given, gold, states.successors, *found)
    else:
        crf_gradient(*given, gold, *states, *found)
    expected = numerical_gradients(value, emissions, transitions)
    for ours, theirs in zip(found, expected, strict=True):
        assert ours[:, : len(scheme.tags)] == pytest.approx(theirs, abs=5e-4)


@each_lattice
def test_extreme_scores_give_legal_paths_and_finite_probabilities(scheme, order):
    emissions, transitions = random_scores(scheme, order, 400, seed=3)
    chain = Chain(scheme, order, False, widened(emissions * 40), transitions.astype(np.float32))
    encoded = one_feature_a_token([0, 400])
    assert is_legal(scheme, tuple(chain.tags(encoded)))
    probabilities = chain.spans(encoded)[1]
    assert ((probabilities >= 0) & (probabilities <= 1)).all()
