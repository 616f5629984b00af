"""The studies' reports: BioTagger-GM's tables and figures, for the user's own sources."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from markupsafe import Markup

from clinterm.base.table import Table
from clinterm.report.charts import Series, bar_chart, heat_map, line_chart
from clinterm.report.page import render
from clinterm.study.findings import Row, distinct, where, winner
from clinterm.study.portability import JOIN
from clinterm.study.sources import MICRO, Sources

_COMMONEST = 10  # phrases
_PLOTTED = 120  # ranks


def _page(template: str, findings: Sequence[str], sources: Sources, **values: Any) -> str:
    warnings = [each.replace("`labels=`", "--label OLD=NEW") for each in sources.warnings()]
    return render(template, findings=findings, warnings=warnings, **values)


def _highest(curve: Table) -> str:
    rows = where(curve, label=MICRO)
    best = max(where(rows, share=max(row["share"] for row in rows)), key=lambda row: row["f1"])
    return (
        f"With the most training text, the tagger does best on {best['test']}: F1 {best['f1']:.3f}."
    )


def _title(label: str) -> str:
    return "All labels" if label == MICRO else label


def _grid(
    title: str, cells: Table | list[Row], down: str, across: str, value: str, note: str
) -> Markup:
    known = {(row[down], row[across]): row[value] for row in cells}
    rows, columns = distinct(cells, down), distinct(cells, across)
    if set(rows) == set(columns):
        columns = rows
    values = [[known.get((row, column)) for column in columns] for row in rows]
    return heat_map(title, rows, columns, values, note=note, digits=3)


def _lines(rows: list[Row], x: str) -> list[Series]:
    return [
        Series(name, *([row[key] for row in where(rows, test=name)] for key in (x, "f1", "error")))
        for name in distinct(rows, "test")
    ]


def portability_report(
    table: Table, findings: Sequence[str], sources: Sources, equal_sizes: bool
) -> str:
    numbers = {name: str(number) for number, name in enumerate(distinct(table, "test"), 1)}
    places = {training: at for at, training in enumerate(distinct(table, "training"), 1)}

    def heading(training: str) -> str:
        """A list of names would not fit beside a chart."""
        members = training.split(JOIN)
        left_out = [number for name, number in numbers.items() if name not in members]
        if len(members) > len(left_out) + 2:
            short = f"all but {left_out[0]}" if left_out else "all"
        else:
            short = " & ".join(map(numbers.__getitem__, members))
        return f"{short}  (#{places[training]})"

    rows = [r | {"place": places[r["training"]], "heading": heading(r["training"])} for r in table]
    note = "Rows train; columns test."
    key = "; ".join(f"{number} is {name}" for name, number in numbers.items())
    charts = {}
    for label in distinct(table, "label"):
        taggers, looked_up = (where(rows, tagger=x, label=label) for x in ("crf", "dictionary"))
        charts[_title(label)] = [
            _grid("Tagger, F1", taggers, "heading", "test", "f1", f"{note} Source {key}."),
            line_chart(
                "F1 by training combination",
                _lines(taggers, "place"),
                "Combination (# in the heat map)",
                "F1",
                note="A line for each test source.",
            ),
            _grid("One source, F1", where(taggers, sources=1), "training", "test", "f1", note),
            _grid("Dictionary lookup, F1", looked_up, "training", "test", "f1", note),
        ]
    return _page(
        "portability.html",
        findings,
        sources,
        winner=winner(table),
        charts=charts,
        equal_sizes=equal_sizes,
    )


def curve_report(table: Table, findings: Sequence[str], sources: Sources) -> str:
    charts = {}
    for label in distinct(table, "label"):
        rows = [row | {"size": f"{row['share']:.0%}"} for row in where(table, label=label)]
        lines = _lines(rows, "training_words")
        charts[_title(label)] = [
            line_chart("F1 by training size", lines, "Training words", "F1", log_x=True),
            _grid("F1", rows, "size", "test", "f1", "Rows: the share of the documents that train."),
        ]
    return _page("curve.html", findings, sources, winner=_highest(table), charts=charts)


def corpus_report(tables: dict[str, Table], findings: Sequence[str], sources: Sources) -> str:
    sizes, labels, overlap = tables["sources"], tables["labels"], tables["overlap"]
    names = distinct(tables["phrases"], "label")
    totals = {
        name: [*sizes.values(name), sum(sizes.values(name))] for name in list(sizes.columns)[1:]
    }
    summary = {"Source": [*sizes["source"], "Total"], **totals}
    for name in names:
        summary[f"“{name}”"] = [row["mentions"] for row in where(labels, label=name)]
    summary["share of phrases seen once"] = [r["seen_once"] for r in where(labels, label=MICRO)]
    note = "The share of the row's that the column's source also has."
    charts = {
        "Overlap": [
            _grid(title, overlap, "source", "covered_by", value, note)
            for title, value in (("Mentions' phrases", "mentions"), ("Running words", "words"))
        ]
    }
    return _page(
        "corpus.html",
        findings,
        sources,
        winner="",
        summary=Table(summary),
        charts=(charts if len(overlap) else {})
        | {f"“{name}”": _label_charts(tables, name) for name in names},
    )


def _label_charts(tables: dict[str, Table], label: str) -> list[Markup]:
    phrases = where(tables["phrases"], label=label)
    ranks = np.unique(np.geomspace(1, len(phrases), _PLOTTED).round().astype(int)).tolist()
    [whole] = where(tables["labels"], source=None, label=label)

    def by_rank(name: str) -> list[Series]:
        return [Series(label, ranks, [phrases[rank - 1][name] for rank in ranks])]

    def bars(title: str, rows: list[Row], text: str) -> Markup:
        return bar_chart(title, [row[text] for row in rows], [row["frequency"] for row in rows])

    once = f"{whole['seen_once']:.0%} of {whole['phrases']:,} phrases are seen once."
    zipf, cumulative = by_rank("frequency"), by_rank("cumulative_share")
    return [
        line_chart(
            "Phrases by frequency", zipf, "Rank", "Mentions", note=once, log_x=True, log_y=True
        ),
        line_chart("Cumulative share of mentions", cumulative, "Rank", "Share"),
        *(
            bars(f"Clues to the {side}", where(tables["clues"], label=label, side=side), "clue")
            for side in ("left", "right")
        ),
        bars("Commonest phrases", phrases[:_COMMONEST], "phrase"),
    ]
