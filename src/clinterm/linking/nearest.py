"""The entries whose names are most like a phrase: word by word, in any order, despite slips.

A name that says less than the phrase is broader, and may do. One that says more, such as a
"type 2" that the phrase lacks, may be plainly wrong, and is held below the default threshold.
The constants were chosen on the training and development sets of NCBI-disease and BC5CDR.
"""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from clinterm.base.kernels import Array, bounds_of, hash_strings
from clinterm.lexicon.bags import Queries, Scoring
from clinterm.lexicon.index import LIGHT, usage
from clinterm.lexicon.lexicon import Lexicon
from clinterm.lexicon.roots import listed_words, root, words_of
from clinterm.linking.spelling import corrections

# A word weighs its rarity among the names.
_MODIFIER = 0.06  # a factor for "severe" and "left", and for numbers, which are mostly doses
_UNKNOWN = 6.0  # the rarity of a word that no name has

_PHRASE_POWER = 0.6  # of the part of the phrase that the name covers
_CONCEPT_POWER = 0.35  # of the part that all the concept's names cover between them
_SECONDED = 0.25  # of the joint score of the concept's near names
_RESPELT = 0.93  # for a word matched by its root
_SURPLUS = 0.78  # for a name with a word that the phrase lacks
_OTHER_LABEL = 0.3
_REMEMBERED = 1 << 16


class _Word(NamedTuple):
    token: int
    spelling: int
    weight: float
    fit: float


class Nearest:
    def __init__(self, lexicon: Lexicon, least: float) -> None:
        self._index, self._concepts = lexicon.index, lexicon.columns["concept"]
        allowed = np.where(lexicon.kindred_labels, 1, _OTHER_LABEL).astype(np.float32)
        self._scoring = Scoring(_PHRASE_POWER, _RESPELT, _SURPLUS, least, allowed)
        self._words: dict[str, _Word] = {}

    def search(
        self, forms: Sequence[str], labels: Sequence[int], count: int
    ) -> tuple[Array, Array]:
        """For each normal form, some near entries and their scores, which are 0 for no entry."""
        queries = self._queries(list(map(words_of, forms)), labels)
        found, scores = self._index.names.search(queries, self._scoring, count)
        scores = scores * self._covered(queries, found) ** _CONCEPT_POWER
        is_seconded = self._scoring.least < _SURPLUS and len(self._concepts)
        return found, self._seconded(found, scores) if is_seconded else scores

    def _seconded(self, found: Array, scores: Array) -> Array:
        """Among far names, a concept gains from having several. It stays a far one."""
        concepts = self._concepts[found]
        alike = concepts[:, :, None] == concepts[:, None, :]
        together = np.sqrt((alike * scores[:, None, :] ** 2).sum(2))
        raised = scores ** (1 - _SECONDED) * together**_SECONDED
        return np.maximum(scores, raised.clip(max=_SURPLUS))

    def covered(self, forms: Sequence[str], entries: Sequence[int]) -> Array:
        """The part of each normal form's weight that the names of its entry's concept have."""
        queries = self._queries(list(map(words_of, forms)), [0] * len(forms))
        return self._covered(queries, np.array(entries, np.int32)[:, None])[:, 0]

    def _queries(self, phrases: list[list[str]], labels: Sequence[int]) -> Queries:
        words = list(chain.from_iterable(phrases))
        numbers = {word: number for number, word in enumerate(dict.fromkeys(words))}
        if len(self._words) > _REMEMBERED:
            self._words.clear()
        self._learn([word for word in numbers if word not in self._words])
        facts = np.fromiter(chain.from_iterable(map(self._words.__getitem__, numbers)), float)
        chosen = np.fromiter(map(numbers.__getitem__, words), np.int32, len(words))
        tokens, spellings, weights, fits = facts.reshape(-1, 4)[chosen].T
        bounds = bounds_of(list(map(len, phrases))).astype(np.int32)
        return Queries(
            bounds,
            tokens.astype(np.int32),
            spellings.astype(np.int32),
            weights.astype(np.float32),
            fits.astype(np.float32),
            np.array(labels, np.int32),
        )

    def _learn(self, words: list[str]) -> None:
        index, groups = self._index, listed_words()
        spellings = index.words.find(hash_strings(words)).tolist()
        tokens = index.roots.find(hash_strings(list(map(root, words)))).tolist()
        unknown = (word for word, token in zip(words, tokens, strict=True) if token < 0)
        corrected = corrections(index, list(unknown), self._scoring.least)
        for word, token, spelling in zip(words, tokens, spellings, strict=True):
            fit = 1.0
            if word in corrected:
                spelling, fit = corrected[word]
                token = index.names.token_of.item(spelling)
            weight = index.names.weights.item(token) if token >= 0 else _UNKNOWN
            if word in groups["ignored"] or word in groups["determiner"]:
                token, weight = -1, 0
            elif word in groups["modifier"] or word[0].isdigit():
                weight *= _MODIFIER
            elif word in groups["light"] and token < 0:
                weight *= LIGHT
            self._words[word] = _Word(token, spelling, weight, fit)

    def _covered(self, queries: Queries, found: Array) -> Array:
        """For each entry found, the part of its query's weight that its concept's names have."""
        rows, ranks = np.nonzero(found >= 0)
        sizes = np.diff(queries.bounds)[rows]
        owners = np.repeat(np.arange(len(rows)), sizes)
        words = np.arange(len(owners)) + (queries.bounds[rows] - bounds_of(sizes)[:-1])[owners]
        pairs = usage(self._concepts[found[rows, ranks]][owners], queries.tokens[words])
        weights = queries.weights[words]
        used = weights * (self._index.usages.find(pairs) >= 0)
        covered = np.zeros(found.shape)
        totals = np.bincount(owners, weights, len(rows)).clip(1e-9)
        covered[rows, ranks] = np.bincount(owners, used, len(rows)) / totals
        return covered
