"""Where in the hierarchy a new term probably belongs, judged by its words and their parts.

Each clue votes for the concepts whose names have it, and for those above them: a word that ends in
"-olol" for beta blocker, a last word "keratitis" for keratitis. A small network weighs the votes.
"""

import functools
import threading
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import sparse

from clinterm.base import archive
from clinterm.base.files import DATA
from clinterm.base.kernels import Array
from clinterm.lexicon.frozen.packaged import _dictionaries
from clinterm.tagging.classes import builtin_classes
from clinterm.terminology.concept import Concept, reached
from clinterm.terminology.core import core
from clinterm.terminology.words import Word, words_of
from clinterm.text.corpus import Corpus

FILE, KIND, VERSION = "parents.weights", "model of parents", 1
_KINDS = "hwmpebxgcdtuv"  # of clue, which is its first letter
_BUILDING = threading.Lock()
_OF_SYNONYM = 0.5
_CANDIDATES = 200  # that the network weighs


def _clues(names: Sequence[str]) -> list[set[str]]:
    """The head, the words, their pairs, their parts and their classes, and MeSH's branches."""
    worded = [[each for each in words_of(name) if each.key] for name in names]
    corpus = Corpus(sorted({each.spelt for words in worded for each in words}))
    classes = builtin_classes().of(corpus, 1)[corpus.types[corpus.document_tokens[:-1]]]
    class_of = dict(zip((each.text for each in corpus.documents), classes.tolist(), strict=True))

    def of(bases: list[str], kinds: list[int]) -> set[str]:
        head = bases[-1]
        return {
            f"h{head}",
            *(f"w{base}" for base in bases),
            *(f"m{base}" for base in bases[:-1]),
            *(f"p{a} {b}" for a, b in pairwise(bases)),
            *(f"e{head[-size:]}" for size in (3, 4, 5, 6, 8) if len(head) > size),
            *(f"b{base[:size]}" for base in bases for size in (4, 6) if len(base) >= size),
            *(f"x{base[:5]} {head[-4:]}" for base in bases),
            *(f"g{base[at : at + 5]}" for base in bases for at in range(len(base) - 4)),
            *(f"c{kind}" for kind in kinds[-1:] if kind),
            *(f"d{kind}" for kind in kinds[:-1] if kind),
        }

    return [
        of([x.base for x in words], [class_of[x.spelt] for x in words]) | _branches(name, words)
        if words
        else set()
        for name, words in zip(names, worded, strict=True)
    ]


def _branches(name: str, words: list[Word]) -> set[str]:
    """Where MeSH puts the disease or the drug: its nearest branches, and all above them.

    For a phrase that MeSH lacks, the branches of its last words.
    """
    trees, spelt = _trees(), [each.spelt for each in words]
    if numbers := trees.get(name.lower()) or trees.get(" ".join(spelt)):
        near = {f"t{each}" for x in numbers for each in (x, x.rpartition(".")[0]) if each}
        return near | {f"u{x[:end]}" for x in numbers for end in range(3, len(x) + 1, 4)}
    tails = (trees.get(" ".join(spelt[at:])) for at in range(1, len(spelt)))
    return {f"v{x[:end]}" for x in next(filter(None, tails), ()) for end in (3, 7, 11)}


@functools.cache
def _trees() -> dict[str, list[str]]:
    """MeSH's tree numbers, by each name of a disease or a drug in lower case."""
    found = {}
    for facts, variants in (_dictionaries("drugs", "drug"), _dictionaries("diseases", "disease")):
        for name, (key, *_) in variants.items():
            if len(name) > 4 and (numbers := facts.get(key, {}).get("mesh_tree")):
                found[name] = numbers
    return found


def _matrix(rows: Iterable[Mapping[int, float]], width: int) -> Any:
    held = list(rows)
    bounds = np.cumsum([0, *map(len, held)])
    values, places = [x for row in held for x in row.values()], [x for row in held for x in row]
    return sparse.csr_array((values, places, bounds), (len(held), width), np.float32)


class Parents:
    """What some concepts say of a new term's parent."""

    def __init__(self, concepts: Iterable[Concept]) -> None:
        listed = {each.name: each for each in concepts}
        self.names, size = list(listed), len(listed)
        self._rows = rows = {name: row for row, name in enumerate(listed)}
        named = [
            (rows[each.name], name.partition(" [")[0], 1 if name == each.name else _OF_SYNONYM)
            for each in listed.values()
            for name in (*each.synonyms, each.name)
        ]
        self._columns: dict[str, int] = {}
        held: list[dict[int, float]] = [{} for _ in listed]
        found = [
            [self._columns.setdefault(clue, len(self._columns)) for clue in sorted(clues)]
            for clues in _clues([name for _, name, _ in named])
        ]
        for (row, _, weight), columns in zip(named, found, strict=True):
            held[row] |= dict.fromkeys(columns, weight)
        self._clues = _matrix(held, len(self._columns)).tocsc()
        self._totals = self._clues.sum(axis=0)
        self._rarity = np.log(size / self._totals).astype(np.float32)
        self._kinds = np.array([_KINDS.index(clue[0]) for clue in self._columns])
        each_name = _matrix((dict.fromkeys(x, 1) for x in found), len(self._columns)) * self._rarity
        self._lengths = np.sqrt((each_name * each_name).sum(axis=1)) + 1e-6
        self._each_name, self._owners = each_name.tocsc(), np.array([x[0] for x in named])

        def parents(name: str) -> list[str]:
            return [each for each in listed[name].parents if each in listed]

        # A row for each concept, with a 1 for each of its children, or of its descendants.
        self._children, self._descendants = (
            _matrix(({rows[x]: 1 for x in above(name)} for name in listed), size).T.tocsr()
            for above in (parents, lambda name: reached(name, parents))
        )
        self._sizes = np.c_[self._children.sum(axis=1), self._descendants.sum(axis=1)]
        kinds = [f"{each.label} {each.kind}" for each in listed.values()]
        self._labels = np.unique(kinds, return_inverse=True)[1]

    def evidence(self, term: str, broader: Sequence[str]) -> tuple[Array, Array]:
        """The rows of the likelier parents, and a row of evidence for each.

        `broader` are the concepts that the term backs off to.
        """
        [clues] = _clues([term])
        columns = sorted(self._columns[each] for each in clues if each in self._columns)
        kinds = np.eye(len(_KINDS), dtype=np.float32)[self._kinds[columns]]
        held, rarity = self._clues[:, columns], self._rarity[columns]
        own = held @ (kinds / (self._totals[columns, None] + 1))
        beside, beneath = self._children @ own, self._descendants @ own
        unknown = (len(clues) - len(columns)) * np.log(len(self.names)) ** 2
        shared = self._each_name[:, columns] @ rarity / self._lengths
        alike, within = np.zeros((2, len(self.names)), np.float32)
        np.maximum.at(alike, self._owners, shared / np.sqrt(rarity @ rarity + unknown + 1))
        np.maximum.at(within, self._owners, shared / self._lengths)
        backed = np.zeros(len(self.names))
        backed[[self._rows[each] for each in broader if each in self._rows]] = 1
        promise = (beside + own / 2).sum(axis=1) + backed + alike / 2 + self._sizes[:, 0] / 5000
        promise += beneath.sum(axis=1) / np.sqrt(self._sizes[:, 1] + 10) / 2
        rows = np.argsort(-promise, kind="stable")[:_CANDIDATES]
        children, descendants = self._children[rows], self._descendants[rows]
        labels = np.bincount(self._labels, own.sum(axis=1))
        # How much of the term a family has between its members.
        covered = [
            ((family @ held).toarray() > 0) @ (kinds * rarity[:, None]) / (rarity @ kinds + 1)
            for family in (children, descendants)
        ]
        return rows, np.column_stack(
            [
                *(np.log1p(30 * each[rows]) for each in (own, beside, beneath)),
                *covered,
                *((x * alike).max(axis=1).toarray().ravel() for x in (children, descendants)),
                np.log1p(children @ alike**3),
                np.log1p(alike @ self._children[:, rows]),
                np.log1p(backed @ self._children[:, rows]),
                children @ backed,
                descendants @ backed,
                *(each[rows] for each in (alike, within, backed)),
                np.log1p(self._sizes[rows]) / 3,
                labels[self._labels[rows]] / (labels.sum() + 1e-6),
                np.tile(
                    [backed.any(), alike.max(), np.log(len(term.split()) or 1)], (len(rows), 1)
                ),
            ]
        ).astype(np.float32)

    def suggested(self, term: str, broader: Sequence[str]) -> list[str]:
        """Possible parents, the likeliest first. There are none if nothing in the term is known."""
        (rows, evidence), weights = self.evidence(term, broader), _weights()
        scores = np.tanh(evidence @ weights["hidden"] + weights["bias"]) @ weights["output"]
        order = rows[np.argsort(-scores, kind="stable")]
        return [self.names[row] for row in order] if evidence[:, : 3 * len(_KINDS)].any() else []


@functools.cache
def _weights() -> Mapping[str, Array]:
    return archive.load(DATA / FILE, KIND, VERSION)[1]


def core_parents() -> Parents:
    """It takes a few seconds to build, so the review's threads wait for one copy."""
    with _BUILDING:
        return _built()


@functools.cache
def _built() -> Parents:
    return Parents(core())
