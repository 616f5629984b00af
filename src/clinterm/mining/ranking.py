"""The ensemble: each ranker's normalised ranks, and their weighted sum.

A `Ranking` holds all that re-ranking needs, so it can be stored and used without the documents.
"""

import functools
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from clinterm.base import archive
from clinterm.base.index import Index
from clinterm.base.kernels import Array
from clinterm.base.table import Table
from clinterm.mining.feedback import TermTraits, learn_from_votes, traits_of
from clinterm.mining.votes import Vote, majority
from clinterm.mining.weights import checked_weights
from clinterm.mining.words import phrase_keys

KIND, VERSION = "ranking of terms", 1
_SETTINGS = 4  # a ranking's first fields; the rest are columns
_VOTES_WEIGHT = 0.8  # what the ranker that learns from votes takes of the weighted sum
_FROM_THE_BOTTOM = 10  # every tenth term of the queue


def normalised_ranks(scores: Array) -> Array:
    """From 1 for the best toward 0; ties share the better rank. NaN, for not extracted, gives 0."""
    extracted = ~np.isnan(scores)
    _, places, counts = np.unique(scores[extracted], return_inverse=True, return_counts=True)
    ranks = np.zeros(len(scores), np.float32)
    ranks[extracted] = np.cumsum(counts)[places] / max(len(places), 1)
    return ranks


def weighted_sum(ranks: Array, rankers: Sequence[str], weights: Mapping[str, float]) -> Array:
    # Column by column: a matrix product's last bits vary with the row, and would break ties.
    total = np.zeros(len(ranks))
    for share, column in zip(checked_weights(weights, rankers), ranks.T, strict=True):
        total += share * column.astype(float)
    return total


@dataclass(frozen=True)
class Order:
    """`rows` lists a ranking's terms, best first. The other arrays are indexed by row."""

    rows: Array
    scores: Array
    accepted: Array
    doubt: Array  # how much a vote on the term would teach; 0 once it has a verdict
    learnt: Array | None = None  # the normalised ranks of the ranker that learns from votes

    def queue(self, first: Array | None = None, alone: Array | None = None) -> Array:
        """Every row, in the order to vote on them. Some come from the bottom, as a check on it.

        The rows `first` lead, and terms that do not stand `alone` come last.
        """
        doubt = self.doubt if alone is None else self.doubt * alone
        asked = np.argsort(-doubt, kind="stable")
        if first is not None:
            asked = np.append(first, asked[~np.isin(asked, first)])
            doubt = np.where(np.isin(np.arange(len(doubt)), first), 0, doubt)
        bottom = np.random.default_rng(0).permutation(self.rows[len(self.rows) // 2 :])
        bottom = bottom[doubt[bottom] > 0][: len(asked) // _FROM_THE_BOTTOM]
        asked = asked[~np.isin(asked, bottom)]
        return np.insert(asked, (_FROM_THE_BOTTOM - 1) * np.arange(1, len(bottom) + 1), bottom)


@dataclass(frozen=True, eq=False)
class Ranking:
    """Candidates, a row each. Where scores tie, the earlier row is the better."""

    method: str
    rankers: list[str]
    weights: dict[str, float]
    accepted: int  # how many terms are accepted
    terms: list[str]
    variants: list[list[str]]
    examples: list[list[str]]
    long_forms: list[str | None]
    codes: list[str | None]
    concepts: list[str | None]  # the concept that the term names
    parents: list[str | None]  # or else one that it is a kind of
    keys: Array
    frequency: Array
    documents: Array
    passed: Array  # whether the medical filter kept the term
    alone: Array  # whether it is mostly a whole noun phrase, and not a part of one
    scores: Array  # [term, ranker], NaN where the ranker did not extract the term
    ranks: Array  # [term, ranker], normalised among the terms that passed
    traits: Array  # [term, trait]: the evidence, as the termhood model sums it up

    def __len__(self) -> int:
        return len(self.keys)

    def take(self, rows: Array) -> "Ranking":
        """Those rows alone, in the same order. As many of them are accepted as were before."""
        chosen = rows.tolist()
        kept: dict[str, Any] = {}
        for field in fields(self)[_SETTINGS:]:
            column = getattr(self, field.name)
            kept[field.name] = (
                [column[row] for row in chosen] if type(column) is list else column[rows]
            )
        return replace(self, accepted=int(self.order().accepted[rows].sum()), **kept)

    def censored(self, censor: Callable[[str], str]) -> "Ranking":
        """With censored examples, and less the variants and long forms that `censor` changes."""
        variants = [[form for form in forms if censor(form) == form] for forms in self.variants]
        return replace(
            self,
            terms=[forms[0] if forms else "" for forms in variants],
            variants=variants,
            examples=[list(map(censor, each)) for each in self.examples],
            long_forms=[
                each if each and censor(each) == each else None for each in self.long_forms
            ],
        ).take(np.flatnonzero(list(map(bool, variants))))

    @functools.cached_property
    def _index(self) -> Index:
        return Index(self.keys)

    @functools.cached_property
    def _lower_case(self) -> dict[str, int]:
        return {_folded(form): row for row, forms in enumerate(self.variants) for form in forms}

    @functools.cached_property
    def _traits(self) -> TermTraits:
        evidence = np.c_[self.ranks, self.traits].astype(np.float32)
        usual = evidence[self.passed] if self.passed.any() else evidence
        return traits_of(self.terms, (evidence - usual.mean(0)) / (usual.std(0) + 0.01))

    def rows_of(self, texts: Sequence[str]) -> Array:
        """The row of the term of which each text is a variant, or -1."""
        rows = self._index.find(phrase_keys(list(texts)))
        for at in np.flatnonzero(rows < 0).tolist():  # "CTs" has a plural's key only in that case
            rows[at] = self._lower_case.get(_folded(texts[at]), -1)
        return rows

    def verdicts(self, votes: Sequence[Vote]) -> Array:
        """For each term, 1 if the majority says yes, -1 if it says no, and else 0."""
        return majority(votes, self.rows_of([vote.term for vote in votes]), len(self))

    def weighted(self, weights: Mapping[str, float] | None = None) -> Array:
        return weighted_sum(self.ranks, self.rankers, self.weights if weights is None else weights)

    def reranked(self, scores: Array, verdicts: Array) -> tuple[Array, Array]:
        """The weighted sum with a ranker that learns from the verdicts, and its probabilities."""
        prior = _prior_odds(scores, self.accepted)
        chances = learn_from_votes(self._traits, prior, verdicts)
        return (1 - _VOTES_WEIGHT) * scores + _VOTES_WEIGHT * self._learnt(chances), chances

    def _learnt(self, chances: Array) -> Array:
        """Terms that the filter dropped rank last, so listing them moves no other term."""
        return normalised_ranks(np.where(self.passed, chances, np.nan))

    def order(
        self, votes: Sequence[Vote] = (), weights: Mapping[str, float] | None = None
    ) -> Order:
        """Rank the terms. Those that the votes accept go first, and those that they reject last."""
        scores, learnt = self.weighted(weights), None
        verdicts = self.verdicts(votes) if votes else np.zeros(len(self), np.int8)
        if verdicts.any():
            scores, chances = self.reranked(scores, verdicts)
            scores, learnt = (scores + verdicts + 1) / 3, self._learnt(chances)
        else:
            chances = 1 / (1 + np.exp(-_prior_odds(scores, self.accepted)))
        rows = np.argsort(-scores, kind="stable")
        accepted = verdicts > 0
        accepted[rows[: self.accepted]] = True
        # A vote teaches most where it could go either way, on a term that many documents use.
        doubt = chances * (1 - chances) * np.log1p(self.documents) * (verdicts == 0)
        return Order(rows, scores, accepted & (verdicts >= 0), doubt, learnt)

    def table(self, order: Order, rejected: bool = False) -> Table:
        """The layout of terms.csv."""
        rows = order.rows if rejected else order.rows[order.accepted[order.rows]]
        chosen = rows.tolist()
        ranks = dict(zip(self.rankers, self.ranks.T, strict=True))
        if order.learnt is not None:
            ranks["votes"] = order.learnt
        return Table(
            {
                "rank": np.arange(1, len(rows) + 1),
                "term": [self.terms[row] for row in chosen],
                "score": order.scores[rows].round(5),
                "frequency": self.frequency[rows],
                "documents": self.documents[rows],
                "accepted": order.accepted[rows],
                "variants": ["|".join(self.variants[row]) for row in chosen],
                "example": [self.examples[row][0] for row in chosen],
                **{name: column[rows].astype(float).round(4) for name, column in ranks.items()},
                "long_form": [self.long_forms[row] for row in chosen],
                "code": [self.codes[row] for row in chosen],
                "concept": [self.concepts[row] for row in chosen],
                "parent": [self.parents[row] for row in chosen],
            }
        )

    def save(self, path: str | Path) -> None:
        held = {field.name: getattr(self, field.name) for field in fields(self)}
        arrays = {name: value for name, value in held.items() if isinstance(value, np.ndarray)}
        meta = {name: value for name, value in held.items() if name not in arrays}
        archive.save(Path(path), KIND, VERSION, meta, arrays)

    @classmethod
    def load(cls, path: str | Path) -> "Ranking":
        meta, arrays = archive.load(Path(path), KIND, VERSION)
        try:
            none = [None] * len(meta["terms"])
            later = {"concepts": none, "parents": none, "alone": np.ones(len(none), bool)}
            held: dict[str, Any] = later | meta | arrays  # an older file lacks the later columns
            ranking = cls(**held)
            if {len(held[field.name]) for field in fields(cls)[_SETTINGS:]} != {len(ranking)}:
                raise ValueError("columns of several lengths")
        except (KeyError, TypeError, ValueError) as error:
            raise archive.damaged(Path(path), KIND) from error
        return ranking


def _prior_odds(scores: Array, accepted: int) -> Array:
    """The log-odds that each is a term, if they fall with the rank and are even near the cut."""
    place = (1 - normalised_ranks(scores).astype(float)) * len(scores) / max(accepted, 1)
    return -1.5 * np.log(place + 0.1) - 0.5


def _folded(form: str) -> str:
    """Compose accents, which macOS may store apart from their letters."""
    return unicodedata.normalize("NFC", form).lower()
