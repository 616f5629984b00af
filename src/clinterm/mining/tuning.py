"""Learning the ensemble's weights from votes, and scoring them on votes that they have not seen."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from clinterm.base.errors import ClintermError
from clinterm.base.kernels import Array
from clinterm.mining.genetic import RUNS, THRESHOLD, Evolution, Scores, Universe, evolve
from clinterm.mining.ranking import Ranking
from clinterm.mining.votes import Vote
from clinterm.mining.weights import write_weights

LEAST_VOTED, LEAST_EACH_WAY = 20, 5
FOLDS = 5


@dataclass(frozen=True)
class Tuning:
    """Learnt weights. `before` and `after` are F on held-out votes; the rest is on all of them."""

    method: str
    weights: dict[str, float]
    before: float
    after: float
    evolution: Evolution
    rankers: Scores  # of each ranker alone
    ensemble: Scores
    voted: int
    judged: int  # the voted terms, and the single words that the lexicon confirms
    valid: int

    def save(self, path: str | Path) -> None:
        figures = {"training": self.evolution.fitness, "held_out": self.after}
        figures["held_out_before"] = self.before
        rounded = {name: round(figure, 4) for name, figure in figures.items()}
        write_weights(Path(path), self.method, self.weights, voted=self.voted, f_measure=rounded)


def is_single_word(ranking: Ranking) -> Array:
    return np.array([" " not in term for term in ranking.terms], bool)


def tune(
    ranking: Ranking,
    votes: Sequence[Vote],
    seed: int = 0,
    runs: int = RUNS,
    unigrams: bool = True,
    confirm: bool = False,
) -> Tuning:
    """Run the genetic algorithm on the judged terms that pass the filter.

    With `confirm`, as in the paper's method, the filter's single words are valid unless voted down.
    """
    single, paper = is_single_word(ranking), ranking.method == "paper"
    universe = ranking.passed & (unigrams | ~single)
    verdicts = ranking.verdicts(votes) * universe
    check_enough(verdicts, f"the filtered terms{'' if unigrams else ' of several words'}")
    confirmed = universe & single & (verdicts == 0) & confirm
    judged, valid = confirmed | (verdicts != 0), confirmed | (verdicts > 0)

    def among(chosen: Array) -> Universe:
        # The paper predicts the better half. The default predicts as many as are valid.
        threshold = THRESHOLD if paper else 1 - valid[chosen].mean()
        return Universe(ranking.ranks[chosen], valid[chosen], threshold)

    shipped = np.array([ranking.weights[name] for name in ranking.rankers])
    folds = []
    for held_out in _folds(verdicts, seed):
        learnt = evolve(among(judged & ~held_out), seed, max(runs // 20, 1)).weights
        folds.append(among(held_out).score(np.array([shipped, learnt])).f)
    before, after = np.mean(folds, axis=0).tolist()

    everything = among(judged)
    evolution = evolve(everything, seed, runs)
    return Tuning(
        ranking.method,
        dict(zip(ranking.rankers, evolution.weights.round(8).tolist(), strict=True)),
        before,
        after,
        evolution,
        everything.score(np.eye(len(shipped))),
        everything.score(evolution.weights),
        int(np.count_nonzero(verdicts)),
        int(judged.sum()),
        int(valid.sum()),
    )


def vote_gain(ranking: Ranking, votes: Sequence[Vote], seed: int = 0) -> tuple[float, float]:
    """F on held-out votes, before and after re-ranking from the others.

    As many of a fold's terms are predicted as are valid, so that only the order counts.
    """
    verdicts, scores = ranking.verdicts(votes), ranking.weighted()
    check_enough(verdicts, "this corpus's terms")
    folds = []
    for held_out in _folds(verdicts, seed):
        both = np.c_[scores, ranking.reranked(scores, verdicts * ~held_out)[0]][held_out]
        valid = verdicts[held_out] > 0
        folds.append(Universe(both, valid, 1 - valid.mean()).score(np.eye(2)).f)
    before, after = np.mean(folds, axis=0).tolist()
    return before, after


def check_enough(verdicts: Any, where: str) -> None:
    yes, no = (np.count_nonzero(np.equal(verdicts, sign)) for sign in (1, -1))
    if yes + no < LEAST_VOTED or min(yes, no) < LEAST_EACH_WAY:
        fault = "too few" if yes + no < LEAST_VOTED else "one-sided"
        raise ClintermError(
            f"The votes are {fault} to learn from: {yes} yes and {no} no in {where}. At least "
            f"{LEAST_VOTED} terms need a vote, with {LEAST_EACH_WAY} each way."
        )


def _folds(verdicts: Array, seed: int) -> Iterator[Array]:
    """Masks of the voted terms, each with its share of yes and of no."""
    rows = np.random.default_rng(seed).permutation(np.flatnonzero(verdicts))
    rows = rows[np.argsort(verdicts[rows], kind="stable")]
    for fold in range(FOLDS):
        yield np.isin(np.arange(len(verdicts)), rows[fold::FOLDS])
