"""What a study's table says, in plain language."""

from statistics import fmean
from typing import Any

import numpy as np

from clinterm.base.table import Table
from clinterm.study.sources import MICRO

NEAR = 0.01  # F1 that is not worth another source
_TOP = 0.3  # the least share of the data at which the curve's slope is taken

Row = dict[str, Any]


def where(table: Table | list[Row], **wanted: object) -> list[Row]:
    return [row for row in table if all(row[name] == value for name, value in wanted.items())]


def distinct(table: Table | list[Row], name: str) -> list[Any]:
    return list(dict.fromkeys(row[name] for row in table))


def _points(difference: float) -> str:
    return f"{100 * difference:.1f} points"


def _mean(rows: list[Row]) -> float:
    return fmean(row["f1"] for row in rows)


def of_portability(table: Table) -> list[str]:
    rows, names = where(table, tagger="crf", label=MICRO), distinct(table, "test")
    findings = [_advice(name, where(rows, test=name)) for name in names]
    own, ported = (where(rows, sources=1, cross_validated=within) for within in (True, False))
    if ported:
        best = max(names, key=lambda name: _mean(where(ported, training=name)))
        findings.append(
            f"A tagger of one source scores {_mean(own):.3f} at home and {_mean(ported):.3f} on "
            f"the other sources, on average. That of {best} travels best "
            f"({_mean(where(ported, training=best)):.3f})."
        )
    if len(names) > 2:
        pooled = _mean(where(rows, sources=len(names) - 1, cross_validated=False))
        advice = "all the sources" if pooled > _mean(ported) else "the most similar source"
        findings.append(
            f"For text from a new source, train on {advice}. On a source that was left out, all "
            f"the others together score {pooled:.3f}, and one of them {_mean(ported):.3f}."
        )
    looked_up = where(table, tagger="dictionary", label=MICRO, cross_validated=True)
    findings.append(
        f"Looking up the annotated phrases scores {_mean(looked_up):.3f} at home, where the "
        f"tagger scores {_mean(own):.3f}."
    )
    error = max(row["error"] or 0 for row in own)
    findings.append(
        f"Scores at home have standard errors of up to {_points(error)}. "
        "A difference of less than twice that may be chance."
    )
    return findings


def winner(portability: Table) -> str:
    """The training set that scores best, on average over the test sources."""
    rows = where(portability, tagger="crf", label=MICRO)
    scores = {name: _mean(where(rows, training=name)) for name in distinct(rows, "training")}
    best, *others = sorted(scores, key=lambda name: -scores[name])
    said = f"Best overall: train on {best}. Its mean F1 over the sources is {scores[best]:.3f}."
    return f"{said} Next is {others[0]}, at {scores[others[0]]:.3f}." if others else said


def _advice(name: str, rows: list[Row]) -> str:
    """The fewest sources that come near the best."""
    best = max(row["f1"] for row in rows)
    near = [row for row in rows if row["f1"] >= best - NEAR]
    pick = min(near, key=lambda row: (row["sources"], -row["f1"]))
    advice = f"For text like {name}, train on {pick['training']}: F1 {pick['f1']:.3f}."
    if len(rows) == 1:
        return advice
    outside = max(row["f1"] for row in rows if not row["cross_validated"])
    return (
        f"{advice} No combination is more than a point better. All the sources together score "
        f"{rows[-1]['f1']:.3f}, and the best without {name} scores {outside:.3f}."
    )


def of_curve(table: Table) -> list[str]:
    rows = [row for row in where(table, label=MICRO) if row["share"] >= _TOP]
    return [_outlook(name, where(rows, test=name)) for name in distinct(table, "test")]


def _outlook(name: str, rows: list[Row]) -> str:
    opening = f"On {name}, F1 reaches {rows[-1]['f1']:.3f}."
    if len(rows) < 4:
        return f"{opening} There are too few documents to tell what more would bring."
    doublings = np.log2([row["share"] for row in rows])
    (gain, _), covariance = np.polyfit(doublings, [row["f1"] for row in rows], 1, cov=True)
    doubt = 2 * covariance[0, 0] ** 0.5
    if gain >= NEAR and gain > doubt:
        verdict = "more annotation would pay"
    elif gain + doubt < NEAR:
        verdict = "more annotation of the same kind would bring little"
    else:
        verdict = "it is not clear that more annotation would pay"
    return (
        f"{opening} At the top of the curve, doubling the annotated text changes it by "
        f"{100 * gain:+.1f} ± {_points(doubt)}, so {verdict}."
    )


def of_corpus(labels: Table, overlap: Table) -> list[str]:
    [whole] = where(labels, source=None, label=MICRO)
    unseen = whole["seen_once"] * whole["phrases"] / whole["mentions"]
    findings = [
        f"Of {whole['phrases']:,} distinct phrases, {whole['seen_once']:.0%} are annotated once. "
        f"So about {unseen:.0%} of the mentions in more text of this kind will be new phrases, "
        "which a tagger must find from their words and context."
    ]
    for name in distinct(overlap, "source"):
        nearest = max(where(overlap, source=name), key=lambda row: row["mentions"])
        findings.append(
            f"The source nearest to {name} is {nearest['covered_by']}, which has the phrases of "
            f"{nearest['mentions']:.0%} of its mentions, and {nearest['words']:.0%} of its words."
        )
    return findings
