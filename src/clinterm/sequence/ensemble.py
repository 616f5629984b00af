"""Voting among chains."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from clinterm.base.kernels import Array
from clinterm.sequence.chain import Chain
from clinterm.sequence.features import Encoded
from clinterm.text.corpus import Corpus
from clinterm.text.spans import Spans


@dataclass(frozen=True)
class Ensemble:
    """Several chains applied to one corpus, whose spans are put to a vote.

    `encoded` may hold only some of the corpus's sentences.
    """

    corpus: Corpus
    encoded: Encoded
    chains: Sequence[Chain]

    def spans(self) -> Spans:
        """The spans found by at least half of the chains that know their label."""
        ballots = []
        for chain in self.chains:
            spans, probabilities = chain.spans(self.encoded)
            firsts, stops, labels = spans.T
            names = chain.scheme.labels
            ballots.append(self.corpus.spans_of(firsts, stops, labels, names, probabilities))
        if len(ballots) == 1:
            return ballots[0]
        cast = Spans.concatenate(ballots)
        voters = self._voters(cast)
        rows = np.stack([cast.starts, cast.ends, cast.labels], axis=1)
        distinct, which, votes = np.unique(rows, axis=0, return_inverse=True, return_counts=True)
        starts, ends, labels = distinct.T
        confidences = np.bincount(which.ravel(), cast.confidences, len(distinct)) / voters[labels]
        won = Spans.of(starts, ends, labels, cast.names, confidences)[2 * votes >= voters[labels]]
        return won.without_overlaps(won.confidences)

    def probabilities(self, spans: Spans) -> Array:
        """The chains' mean probability of each span, under its label."""
        firsts, stops = self.corpus.token_ranges(spans)
        wanted = np.zeros(len(self.corpus.sentences), bool)
        wanted[self.corpus.sentence_of[firsts]] = True
        heads = self.encoded.tokens[self.encoded.sentences[:-1]]
        encoded = self.encoded.take(wanted[self.corpus.sentence_of[heads]])
        total = np.zeros(len(spans))
        for chain in self.chains:
            labels = spans.labels_among(chain.scheme.labels)
            known = labels >= 0
            total[known] += chain.probabilities(encoded, firsts[known], stops[known], labels[known])
        return total / self._voters(spans)[spans.labels]

    def _voters(self, spans: Spans) -> Array:
        return np.array([sum(n in each.scheme.labels for each in self.chains) for n in spans.names])
