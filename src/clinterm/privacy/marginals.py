"""How likely the identifier model finds it that each token is part of an identifier."""

import functools
from typing import NamedTuple

import numpy as np

from clinterm.base.files import DATA
from clinterm.base.kernels import Array, kernel
from clinterm.privacy.evidence import GAZETTEER, excerpt_of, identifier_features
from clinterm.privacy.words import WordTraits, describe_words
from clinterm.sequence.model import SequenceModel
from clinterm.tagging import fingerprints
from clinterm.tagging.model import Model
from clinterm.tagging.storage import builtin
from clinterm.text.corpus import Corpus

LABELS = ("name", "place", "date", "age", "phone", "web", "id")
NAME, PLACE, DATE, AGE, PHONE, WEB, ID = range(len(LABELS))
NONE = -1  # the label of a token that is not hidden
_NEGLIGIBLE = 0.0005  # a smaller probability counts as 0
_SOURCES = (fingerprints.WORD_FORMS, fingerprints.FEATURE_LEXICON, fingerprints.WORD_CLASSES)


class Marginals(NamedTuple):
    """What the model says of each token, over all paths.

    The best path alone would miss a name whose probability is split between two labels or extents.
    """

    chances: Array  # the probability of being in an identifier of any kind
    labels: Array  # the likeliest kind
    opens: Array  # whether it more likely starts an identifier than continues one


@kernel
def _sum_labels(by_tag: Array, tokens: Array, chances: Array, labels: Array, opens: Array) -> None:
    """The tags are O, then B and I of each label. `tokens` places the excerpt in the corpus."""
    for at, token in enumerate(tokens):
        if by_tag[at, 0] > 1 - _NEGLIGIBLE:
            continue
        best = np.float32(0)
        for label in range(by_tag.shape[1] // 2):
            begins, continues = by_tag[at, 2 * label + 1], by_tag[at, 2 * label + 2]
            chances[token] += begins + continues
            if begins + continues > best:
                best, labels[token], opens[token] = begins + continues, label, begins > continues


class IdentifierModel:
    """A stored model's weights and gazetteer, under the features of `evidence`."""

    def __init__(self, stored: Model) -> None:
        self._gazetteer = stored.attributes.classes[GAZETTEER]
        features = identifier_features(self._gazetteer)
        self._model = SequenceModel(features, stored.index, stored.chains)

    def words(self, corpus: Corpus) -> WordTraits:
        return describe_words(corpus, self._gazetteer)

    def marginals(self, corpus: Corpus) -> Marginals:
        excerpt = excerpt_of(corpus, self._gazetteer)
        found = Marginals(*(np.zeros(len(corpus), dtype) for dtype in (np.float32, np.int8, bool)))
        _sum_labels(self._model.marginals(excerpt), excerpt.tokens, *found)
        return found


@functools.cache
def identifier_model() -> IdentifierModel:
    stored = builtin("identifiers")
    fingerprints.check(DATA / "identifiers.model", stored.trained_with, _SOURCES)
    return IdentifierModel(stored)
