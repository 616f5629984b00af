"""How likely the identifier model finds it that each token is part of an identifier."""

import functools
from dataclasses import fields
from typing import NamedTuple

import numpy as np

from clinterm.base.kernels import Array, kernel
from clinterm.privacy.evidence import GAZETTEER, excerpt_of, identifier_features
from clinterm.privacy.words import Words, describe_words
from clinterm.tagging import lattice
from clinterm.tagging.chain import Chain
from clinterm.tagging.features import Encoded
from clinterm.tagging.model import Model
from clinterm.tagging.storage import builtin
from clinterm.text.corpus import Corpus

LABELS = ("name", "place", "date", "age", "phone", "web", "id")
NAME, PLACE, DATE, AGE, PHONE, WEB, ID = range(len(LABELS))
NONE = -1  # the label of a token that is not hidden
_NEGLIGIBLE = 0.0005  # a chance that counts as none
_FLOOR = 1e-9  # smaller potentials give subnormal products, on which processors crawl


class Weighed(NamedTuple):
    """A value for each token."""

    chances: Array  # of being in an identifier of any kind
    labels: Array  # the likeliest kind
    opens: Array  # whether it more likely starts one than continues one


@kernel
def _weigh_tokens(
    potentials: Array,
    odds: Array,
    reverse: Array,
    final: Array,
    sentences: Array,
    tokens: Array,
    chances: Array,
    labels: Array,
    opens: Array,
) -> None:
    """The states are O, then B and I of each label."""
    alpha = np.empty(potentials.shape, np.float32)
    beta = np.empty((len(potentials) + 1, potentials.shape[1]), np.float32)
    for sentence in range(len(sentences) - 1):
        start, end = sentences[sentence], sentences[sentence + 1]
        lattice.forward_backward(potentials[start:end], odds, reverse, final, alpha, beta)
        for at in range(end - start):
            if alpha[at, 0] * beta[at, 0] > 1 - _NEGLIGIBLE:
                continue
            token, best = tokens[start + at], np.float32(0)
            for label in range(len(final) // 2):
                begins = alpha[at, 2 * label + 1] * beta[at, 2 * label + 1]
                continues = alpha[at, 2 * label + 2] * beta[at, 2 * label + 2]
                chances[token] += begins + continues
                if begins + continues > best:
                    best, labels[token], opens[token] = (
                        begins + continues,
                        label,
                        begins > continues,
                    )


class _TokenChain(Chain):
    """A chain that weighs each token over all paths. The best path alone would drop a name whose
    chance is split between two labels or two extents."""

    def weigh(self, encoded: Encoded, tokens: Array, size: int) -> Weighed:
        weighed = Weighed(*(np.zeros(size, dtype) for dtype in (np.float32, np.int8, bool)))
        for start, sentences, scores in self._lattices(encoded):
            lattice.exponentiate(scores, len(self.states.tags))
            np.maximum(scores, _FLOOR, out=scores)
            run = tokens[start : start + len(scores)]
            _weigh_tokens(scores, *self._odds, self.states.final, sentences, run, *weighed)
        return weighed


class IdentifierModel:
    """A stored model's weights and gazetteer, under the features of `evidence`."""

    def __init__(self, stored: Model) -> None:
        self._gazetteer, self._index = stored.features.attributes.classes[GAZETTEER], stored.index
        self._features = identifier_features(self._gazetteer)
        self._chain = _TokenChain(*(getattr(stored.chains[0], x.name) for x in fields(Chain)))

    def words(self, corpus: Corpus) -> Words:
        return describe_words(corpus, self._gazetteer)

    def weigh(self, corpus: Corpus) -> Weighed:
        excerpt = excerpt_of(corpus, self._gazetteer)
        encoded = self._features.encode(excerpt, self._index.find)
        return self._chain.weigh(encoded, excerpt.tokens, len(corpus))


@functools.cache
def identifier_model() -> IdentifierModel:
    return IdentifierModel(builtin("identifiers"))
