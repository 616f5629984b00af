"""From encoded sentences and their tags to a chain's weights."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from clinterm.base.errors import ClintermError
from clinterm.base.kernels import Array
from clinterm.sequence.chain import Chain, widened
from clinterm.sequence.features import Encoded
from clinterm.sequence.optimiser import run_epoch
from clinterm.sequence.scheme import Scheme
from clinterm.sequence.simd import padded

MOST_STATES = 1200  # about 300 labels at first order, 17 at second
_CAUTION = 0.1  # AdaGrad's first sum of squares, which keeps early steps short
_HMM_TEMPERATURE = 0.25  # a token's features are far from independent, so each counts for less


class Hyperparameters(NamedTuple):
    rate: float  # AdaGrad's learning rate
    dropout: float  # the share of features that each token is trained without
    margin: float = 0.0  # added to the scores of wrong tags, which raises F1 but skews marginals
    seed: int = 0


class Learner:
    """Learns one chain, in passes that may each see different sentences."""

    def __init__(
        self, method: str, order: int, scheme: Scheme, features: int, settings: Hyperparameters
    ) -> None:
        tags = len(scheme.tags)
        if tags**order > order**2 * MOST_STATES:  # about a quarter of all pairs are legal
            raise ClintermError(
                f"{len(scheme.labels)} labels are too many for one chain of order {order}. "
                "Merge labels with `labels=`, or use `per_label=True`."
            )
        self.method, self.order, self.scheme, self.settings = method, order, scheme, settings
        self._states = scheme.states(order)
        self._split = len(self._states.successors)  # transitions come before the features
        self._weights = np.zeros((self._split + features, padded(tags)), np.float32)
        self._squares = np.full_like(self._weights, _CAUTION)
        self._sum, self._summed = np.zeros_like(self._weights), 0
        self._random = np.random.default_rng(settings.seed)

    def start_from(self, chain: Chain) -> None:
        """Begin at a trained chain, whose features are the first of this one's."""
        known = np.concatenate([widened(chain.transitions), chain.weights])
        self._weights[: len(known)] = known

    def learn(self, encoded: Encoded, tags: Array, sentences: Array, epochs: Iterable[int]) -> None:
        """Pass over the sentences of a mask. The passes of the last call are averaged."""
        self._sum[:], self._summed = 0, 0
        if self.method == "hmm":
            self._sum[:], self._summed = self._counted(encoded.take(sentences), tags), 1
            return
        rows = encoded.type_rows, encoded.columns, encoded.neighbours, encoded.token_rows
        settings = self.settings
        margin = 0.0 if self.method == "memm" or self.scheme.kind == "plain" else settings.margin
        for _ in epochs:
            order = self._random.permutation(np.flatnonzero(sentences))
            run_epoch(
                self._weights,
                self._squares,
                *rows,
                tags,
                encoded.sentences[order],
                encoded.sentences[order + 1],
                *self._states,
                self.method == "memm",
                float(settings.rate),
                float(settings.dropout),
                float(margin),
                int(self._random.integers(1 << 62)),
            )
            self._sum += self._weights
            self._summed += 1

    def chain(self) -> Chain:
        mean = self._sum / np.float32(self._summed)
        transitions = mean[: self._split, : len(self.scheme.tags)]
        return Chain(
            self.scheme, self.order, self.method == "memm", mean[self._split :], transitions
        )

    def _counted(self, encoded: Encoded, tags: Array) -> Array:
        """An HMM by counting. A tag emits the features of its token's own word, independently."""
        tags, count = tags[encoded.tokens], len(self.scheme.tags)
        before = np.roll(tags, 1)
        before[encoded.sentences[:-1]] = count
        moves = np.full((self._split, count), 0.1)
        known = tags >= 0
        np.add.at(moves, (before[known & (before >= 0)], tags[known & (before >= 0)]), 1)
        own = encoded.type_rows[:, : encoded.columns[1]]  # the window's first place is the token
        emitted = np.zeros((len(self._weights) - self._split + 1, count), np.float32)
        by_type = np.zeros((len(own), count), np.float32)
        np.add.at(by_type, (encoded.neighbours[known, 0], tags[known]), 1)
        for rows in own.T:
            np.add.at(emitted, rows, by_type)
        prior = (by_type.sum(0) + 1) / (by_type.sum() + count)
        # P(feature | tag) / P(feature), smoothed toward 1.
        ratios = (emitted + 2 * prior) / (emitted.sum(1, keepdims=True) + 2) / prior
        emissions = _HMM_TEMPERATURE * np.log(ratios[:-1])
        return widened(np.concatenate([np.log(moves / moves.sum(1, keepdims=True)), emissions]))
