"""Joining the spans of several chains."""

from collections.abc import Sequence

import numpy as np

from clinterm.tagging.chain import Chain
from clinterm.tagging.features import Encoded
from clinterm.text.corpus import Corpus
from clinterm.text.spans import Spans


def elect(corpus: Corpus, encoded: Encoded, chains: Sequence[Chain]) -> Spans:
    """The spans found by at least half of the chains that know their label."""
    ballots = []
    for chain in chains:
        spans, probabilities = chain.spans(encoded)
        ballots.append(corpus.spans_of(*spans.T, chain.scheme.labels, probabilities))
    if len(ballots) == 1:
        return ballots[0]
    cast = Spans.concatenate(ballots)
    voters = np.array([sum(name in each.names for each in ballots) for name in cast.names])
    rows = np.stack([cast.starts, cast.ends, cast.labels], axis=1)
    distinct, which, votes = np.unique(rows, axis=0, return_inverse=True, return_counts=True)
    starts, ends, labels = distinct.T
    confidences = np.bincount(which.ravel(), cast.confidences, len(distinct)) / voters[labels]
    elected = Spans.of(starts, ends, labels, cast.names, confidences)[2 * votes >= voters[labels]]
    return elected.without_overlaps(elected.confidences)
