"""Word classes learnt from unlabelled text: words used in like contexts share a class."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from clinterm.base import archive
from clinterm.base.files import DATA
from clinterm.base.index import Index
from clinterm.base.kernels import Array
from clinterm.base.messages import log
from clinterm.tagging.spelling import spelling
from clinterm.text.corpus import Corpus, per_corpus

SIZES = (48, 256, 1024)  # classes at each grain
KIND, VERSION = "table of word classes", 1
_LEAST, _CONTEXTS, _DIMENSIONS = 3, 5000, 80


@dataclass(frozen=True, eq=False)
class WordClasses:
    keys: Array  # hashes of the words
    classes: Array  # [grain, word], from 1

    def __post_init__(self) -> None:
        if self.classes.shape != (len(SIZES), len(self.keys)):
            raise ValueError("each word needs a class at each grain")

    @cached_property
    def index(self) -> Index:
        return Index(self.keys)

    def of(self, corpus: Corpus, grain: int) -> Array:
        """Each type's class, or 0."""
        found: Array = _classes_of(corpus, self)[grain]
        return found


@per_corpus
def _classes_of(corpus: Corpus, table: WordClasses) -> Array:
    rows = table.index.find(_keys(corpus))
    return table.classes.take(rows, axis=1) * (rows >= 0)


@cache
def builtin_classes() -> WordClasses:
    return WordClasses(**archive.load(DATA / "words.classes", KIND, VERSION)[1])


@per_corpus
def _keys(corpus: Corpus) -> Array:
    word, folded = (spelling(corpus)[name][0] for name in ("word", "folded"))
    return np.where(folded > 0, folded, word)


def learn_classes(corpora: Iterable[Corpus], seed: int = 0) -> WordClasses | None:
    """K-means over the leading components of each word's association with its neighbours."""
    words = Index(np.zeros(1, np.uint64))  # word 0 parts the sentences
    text = np.concatenate(
        [np.zeros(1, np.int32)]
        + [np.insert(words.add(_keys(each))[each.types], each.sentences, 0) for each in corpora]
    )
    counts = np.bincount(text)
    common = np.argsort(-counts, kind="stable")[: (counts >= _LEAST).sum()]
    if len(common) < 100:
        log.warning("The unlabelled text is too short to learn word classes from, and is not used.")
        return None
    ranks = np.full(len(counts), len(common), np.int32)
    ranks[common] = np.arange(len(common))
    random = np.random.default_rng(seed)
    vectors = _vectors(ranks[text], len(common), random)
    classes = [_cluster(vectors, min(size, len(common) // 4), random) + 1 for size in SIZES]
    return WordClasses(words.keys[common], np.array(classes, np.uint16))


def _vectors(ranks: Array, words: int, random: np.random.Generator) -> Array:
    from scipy import sparse

    contexts = min(_CONTEXTS, words)

    def beside(offset: int) -> sparse.csr_array:
        others = np.roll(ranks, -offset)
        kept = (ranks < words) & (others < contexts)
        ones = np.ones(kept.sum(), np.float32)
        return sparse.csr_array((ones, (ranks[kept], others[kept])), (words, contexts))

    near = sum(beside(offset) for offset in (-4, -3, -2, 2, 3, 4))
    pairs = sparse.hstack([beside(-1), beside(1), near / 3]).tocoo()
    by_word, by_context = pairs.sum(1), pairs.sum(0) ** 0.75  # damped, or rare contexts dominate
    chance = by_word[pairs.row] * by_context[pairs.col] / by_context.sum()
    pairs.data = np.maximum(np.log(pairs.data / chance), 0) * np.sqrt(np.minimum(pairs.data, 4))
    matrix = pairs.tocsr()
    matrix = sparse.diags_array(1 / np.sqrt((matrix * matrix).sum(1) + 1e-9)) @ matrix
    basis = random.standard_normal((matrix.shape[1], _DIMENSIONS), np.float32)
    for _ in range(5):
        basis = np.linalg.qr(matrix.T @ (matrix @ basis))[0]
    vectors = matrix @ basis
    vectors -= vectors.mean(0)
    vectors /= np.sqrt(vectors.std(0) + 1e-9)
    return vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9)


def _cluster(vectors: Array, size: int, random: np.random.Generator) -> Array:
    centres = vectors[random.choice(len(vectors), size, replace=False)]
    parts = np.array_split(vectors, len(vectors) // 4096 + 1)
    for _ in range(12):
        nearest = np.concatenate([(part @ centres.T).argmax(1) for part in parts])
        centres = np.zeros_like(centres)
        np.add.at(centres, nearest, vectors)
        centres /= np.linalg.norm(centres, axis=1, keepdims=True) + 1e-9
    return nearest
