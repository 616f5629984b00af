"""The ranker that learns from votes: terms that are like the accepted ones rise.

It is a logistic regression that starts from the ensemble's own opinion, so a few votes move the
list a little, and none leave it as it was. Terms are alike in their evidence, words and spelling.
"""

from typing import Any

import numpy as np

from clinterm.base.index import Index
from clinterm.base.kernels import Array, hash_ranges, pack_strings
from clinterm.mining.words import phrase_words
from clinterm.text.corpus import Corpus

TermTraits = Any  # a SciPy sparse matrix with a row for each term; SciPy is slow to import

# How far the votes are expected to move a weight of each kind.
SPREADS = {"evidence": 0.15, "word": 1.0, "end": 0.7, "letters": 0.15}
_GRAM = 4


def traits_of(terms: list[str], evidence: Array) -> TermTraits:
    """The features by which terms can resemble each other. `evidence` has standardised columns."""
    from scipy import sparse

    def matrix(rows: Array, keys: Array, size: int) -> TermTraits:
        index = Index()
        columns = index.add(np.asarray(keys, np.uint64) * np.uint64(0x9E3779B97F4A7C15))
        return sparse.csr_array(
            (np.ones(len(rows), np.float32), (rows, columns)), (size, index.size)
        )

    words, corpus, size = phrase_words(terms), Corpus(terms), len(terms)
    owners, everyone = words.document_of, np.arange(size)
    bounds = np.searchsorted(owners, np.arange(size + 1))
    lengths = np.diff(bounds)
    shares = sparse.diags_array(1 / np.sqrt(np.maximum(lengths, 1)))
    tokens = sparse.csr_array(
        (corpus.is_word[corpus.types].astype(np.float32), (corpus.document_of, corpus.types)),
        (size, len(corpus.words)),
    )
    chars, edges = pack_strings([f" {word} " for word in corpus.lower])
    holders = np.repeat(np.arange(len(corpus.words)), np.diff(edges))
    starts = np.flatnonzero(np.arange(len(chars)) + _GRAM <= edges[1:][holders])
    letters = matrix(holders[starts], hash_ranges(chars, starts, starts + _GRAM), len(corpus.words))
    blocks = [
        ("evidence", evidence),
        ("word", shares @ matrix(owners, words.types, size)),
        ("end", matrix(everyone, words.types[bounds[:-1]], size)),
        ("end", matrix(everyone, words.types[bounds[1:] - 1], size)),
        ("end", matrix(everyone, np.minimum(lengths, 5), size)),
        ("end", np.ones((size, 1))),
        ("letters", shares @ tokens @ letters),
    ]
    scaled = [sparse.csr_array(block * SPREADS[kind]) for kind, block in blocks]
    return sparse.hstack(scaled, "csr", np.float32)


def learn_from_votes(traits: TermTraits, prior: Array, verdicts: Array) -> Array:
    """Each term's probability, from the log-odds that it had before the verdicts."""
    from scipy.optimize import minimize
    from scipy.special import expit, log_expit

    voted = np.flatnonzero(verdicts)
    used = np.unique(traits[voted].indices)
    examples, signs = traits[voted][:, used].astype(float), verdicts[voted].astype(float)

    def loss(weights: Array) -> tuple[float, Array]:
        margins = signs * (prior[voted] + examples @ weights)
        slope = weights - examples.T @ (signs * expit(-margins))
        return weights @ weights / 2 - log_expit(margins).sum(), slope

    weights = np.zeros(traits.shape[1])
    weights[used] = minimize(loss, np.zeros(len(used)), jac=True, method="L-BFGS-B").x
    chances: Array = expit(prior + traits @ weights)
    return chances
