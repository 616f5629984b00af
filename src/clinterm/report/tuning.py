"""`tune`'s report: the term paper's tables and figures, for the user's own corpus and votes."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from clinterm.base.kernels import Array
from clinterm.base.table import Table
from clinterm.mining.ranking import Ranking
from clinterm.mining.tuning import Tuning, is_single_word
from clinterm.report.charts import Series, bar_chart, line_chart
from clinterm.report.page import render

_RANKER_TERMS, _ENSEMBLE_TERMS = 10, 20


def tuning_report(
    ranking: Ranking, saved: Tuning, fits: Mapping[bool, Tuning | str], unguarded: bool = False
) -> str:
    """`ranking` holds every candidate. `fits` are with and without unigrams, or why one failed."""
    after = {
        name: np.where(ranking.passed, scores, np.nan)
        for name, scores in zip(ranking.rankers, ranking.scores.T, strict=True)
    }
    before = dict(zip(ranking.rankers, ranking.scores.T, strict=True))
    if ranking.method == "ensemble":  # its filter is this ranker, and the others come after it
        before = {"termhood": before["termhood"]}
    counts = [(name, _extracted(before[name]), _extracted(after[name])) for name in before]
    return render(
        "tuning.html",
        saved=saved,
        best=ranking.rankers[int(np.argmax(saved.rankers[-1]))],
        unguarded=unguarded,
        counts=Table.from_rows(
            ("Ranker", "Before", "After", "Kept, %"),
            ((*row, 100 * row[2] / max(row[1], 1)) for row in counts),
        ),
        lists={
            f"{end}, {when} filtering": _ends(ranking, scores, _RANKER_TERMS)[end]
            for when, scores in (("before", before), ("after", after))
            for end in ("Top", "Bottom")
        },
        fits={
            f"{'With' if unigrams else 'Without'} single words": (
                fit if isinstance(fit, str) else _fit(ranking, fit, unigrams)
            )
            for unigrams, fit in fits.items()
        },
    )


def _extracted(scores: Array) -> int:
    return int(np.count_nonzero(~np.isnan(scores)))


def _ends(ranking: Ranking, scores: Mapping[str, Array], size: int) -> dict[str, Table]:
    """The best terms by each of the scores, and the worst."""
    orders = {
        name: np.argsort(-each, kind="stable")[: _extracted(each)] for name, each in scores.items()
    }
    return {
        end: Table(
            {
                name: ([ranking.terms[row] for row in order[part]] + [None] * size)[:size]
                for name, order in orders.items()
            }
        )
        for end, part in (("Top", slice(size)), ("Bottom", slice(-size, None)))
    }


def _fit(ranking: Ranking, tuning: Tuning, unigrams: bool) -> dict[str, Any]:
    evolution, rankers = tuning.evolution, ranking.rankers
    listed = ranking.passed & (unigrams | ~is_single_word(ranking))
    ends = _ends(
        ranking,
        {"term": np.where(listed, ranking.weighted(tuning.weights), np.nan)},
        _ENSEMBLE_TERMS,
    )
    generations = range(1, len(evolution.history) + 1)
    measures = zip(("Precision", "Recall", "F"), tuning.rankers, tuning.ensemble, strict=True)
    return {
        "tuning": tuning,
        "scores": Table(
            {
                "Ranker": [*rankers, "ensemble"],
                **{name: np.append(alone, together) for name, alone, together in measures},
                "Fittest weight": np.append(evolution.weights, 1),
                "Mean weight": np.append(evolution.mean_weights, 1),
            }
        ),
        "weights": bar_chart("Weights", rankers, evolution.weights.tolist()),
        "fitness": line_chart(
            "Fitness by generation",
            [
                Series(name, generations, column.tolist())
                for name, column in zip(("best", "mean", "worst"), evolution.history.T, strict=True)
            ],
            "Generation",
            "F",
            note="Averaged over the runs.",
        ),
        "terms": Table({end: table["term"] for end, table in ends.items()}),
    }
