"""Which documents are most worth annotating.

Each word has a worth, and a document is worth the sum over its distinct words. Choosing a document
uses up part of its words' worth, so later choices turn to other things.
"""

import heapq
from collections.abc import Collection, Iterable
from dataclasses import dataclass

import numpy as np

from clinterm.base.index import Index
from clinterm.base.kernels import Array, bounds_of, hash_strings
from clinterm.formats.tagged import Tagged
from clinterm.study.strategies import STRATEGIES, check_strategy
from clinterm.text.corpus import Corpus
from clinterm.text.english import zipf
from clinterm.text.spans import Spans

_LEFT = 0.6  # of a word's worth, each time that a chosen document holds it
_NEAR_COPY = 0.05  # a document with less of its worth in new words is marked down
_EVERYDAY = 4.5  # the Zipf frequency above which a word has little to teach


@dataclass(frozen=True)
class WordUsage:
    """What `choose` needs of one batch. It holds hashes, and no readable word."""

    lengths: Array  # [document]: its words
    variety: Array  # [document]: its distinct words
    words: Array  # the distinct words of each document in turn, as positions in `keys`
    keys: Array  # [word]: its hash
    uses: Array  # [word, 4]: in all; weighted by its rarity in English; in mentions; by doubt


def word_usage(tagged: Tagged) -> WordUsage:
    """The words of documents, and of their mentions. Masks, numbers and symbols are not words."""
    corpus, mentions = Corpus(tagged.documents), tagged.mentions
    shifts = corpus.offsets[np.asarray(mentions["document"], np.intp)]
    starts, ends = (shifts + np.asarray(mentions[edge], np.intp) for edge in ("start", "end"))
    firsts, stops = corpus.token_ranges(Spans.of(starts, ends, np.zeros(len(shifts)), ()))
    confidences = np.array(mentions.columns.get("confidence", np.ones(len(shifts))), float)

    def over_tokens(values: Array) -> Array:
        size = len(corpus) + 1
        return np.cumsum(np.bincount(firsts, values, size) - np.bincount(stops, values, size))[:-1]

    doubts = 1 - np.nan_to_num(confidences, nan=1)
    worded = corpus.per_type(lambda word: word[0].isalpha(), bool)[corpus.types]
    index = Index()
    types = corpus.types[worded]
    words = index.add(hash_strings(corpus.lower))[types]
    owners, size = corpus.document_of[worded], max(index.size, 1)
    pairs = np.sort(owners.astype(np.int64) * size + words)
    pairs = pairs[np.diff(pairs, prepend=-1) > 0]  # several times faster than `unique`
    rarity = (_EVERYDAY - corpus.per_type(zipf, float, lower=True)).clip(0.1, 3)[types]
    weights = None, rarity, over_tokens(np.ones(len(doubts)))[worded], over_tokens(doubts)[worded]
    return WordUsage(
        np.bincount(owners, minlength=len(tagged.documents)),
        np.bincount(pairs // size, minlength=len(tagged.documents)),
        (pairs % size).astype(np.int32),
        index.keys.copy(),
        np.stack([np.bincount(words, each, index.size) for each in weights], axis=1),
    )


class Selector:
    """The documents to choose from, numbered across the batches."""

    def __init__(self, batches: Iterable[WordUsage]) -> None:
        parts, index = [word_usage(Tagged.from_documents([])), *batches], Index()
        rows = [index.add(each.keys) for each in parts]
        self.lengths = np.concatenate([each.lengths for each in parts])
        self._bounds = bounds_of(np.concatenate([each.variety for each in parts])).tolist()
        self._words = np.concatenate([at[each.words] for at, each in zip(rows, parts, strict=True)])
        self._uses = np.zeros((index.size, 4))
        for at, each in zip(rows, parts, strict=True):
            self._uses[at] += each.uses

    def choose(self, n: int, done: Collection[int] = (), by: str = STRATEGIES[0]) -> list[int]:
        """Up to `n` documents, best first, given that those `done` are annotated already.

        A document with no word, or with just the words of one that is done or chosen, is left out.
        """
        check_strategy(by)
        whole = self._worth(by)
        worth, new, taken = whole.copy(), whole.copy(), {b""}

        def take(document: int) -> None:
            worth[self._of(document)] *= _LEFT
            new[self._of(document)] = 0
            taken.add(self._content(document))

        def priority(document: int) -> tuple[float, int, int]:
            words = self._of(document)
            novelty = new[words].sum() / (whole[words].sum() or 1)
            value = worth[words].sum() * min(1, 0.1 + novelty / _NEAR_COPY)
            return -float(value), -int(self.lengths[document]), document

        for document in done:
            if self._content(document) not in taken:
                take(document)
        # Values only fall, so a document that is still the best when valued afresh is the best.
        queue, chosen = sorted(map(priority, range(len(self.lengths)))), list[int]()
        while queue and len(chosen) < n:
            document = heapq.heappop(queue)[-1]
            if queue and (now := priority(document)) > queue[0]:
                heapq.heappush(queue, now)
            elif self._content(document) not in taken:
                take(document)
                chosen.append(document)
        return chosen

    def _of(self, document: int) -> Array:
        return self._words[self._bounds[document] : self._bounds[document + 1]]

    def _content(self, document: int) -> bytes:
        return np.sort(self._of(document)).tobytes()

    def _worth(self, by: str) -> Array:
        """Each word's worth: high if it is rare in English, but frequent in a few documents."""
        uses = np.maximum(self._uses[:, 0], 1)
        rarity, in_mentions, doubt = self._uses[:, 1:].T / uses
        documents = np.maximum(np.bincount(self._words, minlength=len(uses)), 1)
        weights = {
            "combined": 0.05 + in_mentions + 2 * doubt,
            "length": 0,  # all tie, and ties go to the longer
            "vocabulary": 1,
            "uncertainty": doubt,
        }
        return rarity * weights[by] * uses**0.5 / documents**0.2
