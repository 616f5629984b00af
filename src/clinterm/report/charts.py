"""Charts, mostly inline SVG. Across the page they are laid out in percentages, so that their text
keeps its size on any screen. Each gives its figures as text too, and none relies on colour alone.
"""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from markupsafe import Markup

from clinterm.report.page import templates

_PLOT_HEIGHT = 240
_SHADES = 7


class Series(NamedTuple):
    """One line. `errors` are half-widths: each bar runs from y - error to y + error."""

    name: str
    xs: Sequence[float]
    ys: Sequence[float]
    errors: Sequence[float] | None = None


def bar_chart(
    title: str, labels: Sequence[str], values: Sequence[float], *, note: str = "", colour: int = 0
) -> Markup:
    """A bar for each value, from zero; one below zero runs to the left."""
    low, high = min([0, *values]), max([0, *values])
    scale = 100 / (high - low or 1)
    bars = [
        {"label": label, "value": v, "x": (min(v, 0) - low) * scale, "width": abs(v) * scale}
        for label, v in zip(labels, values, strict=True)
    ]
    return _draw("bars", title=title, note=note, bars=bars, colour=colour)


def histogram(
    title: str, edges: Sequence[float], counts: Sequence[int | None], *, note: str = ""
) -> Markup:
    """A column below, between and above the edges. A count of None is withheld."""
    marks = list(map(_short, edges))
    between = (f"{low} to under {high}" for low, high in pairwise(marks))
    ranges = [f"under {marks[0]}", *between, f"{marks[-1]} or more"]
    tallest = max(count or 0 for count in counts) or 1
    bins = [(x, count, (count or 0) / tallest) for x, count in zip(ranges, counts, strict=True)]
    return _draw("histogram", title=title, note=note, bins=bins, edges=marks)


def line_chart(
    title: str,
    series: Sequence[Series],
    x_title: str,
    y_title: str,
    *,
    note: str = "",
    log_x: bool = False,
    log_y: bool = False,
) -> Markup:
    """Points that are missing, or that a logarithmic axis cannot show, are left out."""

    def drawable(value: float | None, log: bool) -> bool:
        return value is not None and math.isfinite(value) and (value > 0 or not log)

    lines = [
        [
            (x, y, error if drawable(error, False) else 0)
            for x, y, error in zip(
                each.xs,
                each.ys,
                [0] * len(each.xs) if each.errors is None else each.errors,
                strict=True,
            )
            if drawable(x, log_x) and drawable(y, log_y)
        ]
        for each in series
    ]
    points = [point for line in lines for point in line]
    reach = [end for _, y, e in points for end in (y - e, y + e) if drawable(end, log_y)]
    x_ticks, across = _axis([x for x, _, _ in points], log_x)
    y_ticks, up = _axis(reach, log_y)

    def down(y: float) -> float:
        return round(_PLOT_HEIGHT * (1 - up(max(y, y_ticks[0]))), 1)

    def placed(x: float, y: float, error: float) -> dict[str, Any]:
        place = {
            "left": f"{across(x):.2%}",
            "top": down(y),
            "ends": (down(y + error), down(y - error)),
        }
        return place | {"x": _short(x), "y": _short(y), "error": error and _short(error)}

    return _draw(
        "lines",
        title=title,
        note=note,
        x_title=x_title + (" (log scale)" if log_x else ""),
        y_title=y_title + (" (log scale)" if log_y else ""),
        height=_PLOT_HEIGHT,
        x_ticks=[(f"{across(tick):.2%}", _short(tick)) for tick in x_ticks],
        y_ticks=[(down(tick), _short(tick)) for tick in y_ticks],
        lines=[
            (each.name, [placed(*point) for point in line])
            for each, line in zip(series, lines, strict=True)
        ],
    )


def heat_map(
    title: str,
    rows: Sequence[str],
    columns: Sequence[str],
    values: Sequence[Sequence[float | None]],
    *,
    note: str = "",
    digits: int = 2,
) -> Markup:
    """`values[row][column]`, shaded from least to greatest. None or NaN leaves a cell blank."""
    known = [value for row in values for value in row if value is not None and math.isfinite(value)]
    low, high = min(known, default=0), max(known, default=0)

    def shade(value: float | None) -> int | None:
        if value is None or not math.isfinite(value):
            return None
        return round((_SHADES - 1) * (value - low) / (high - low or 1))

    cells = [[(value, shade(value)) for value in row] for row in values]
    return _draw(
        "heat", title=title, note=note, rows=rows, columns=columns, cells=cells, digits=digits
    )


def _axis(values: Sequence[float], log: bool) -> tuple[list[float], Callable[[float], float]]:
    """Round ticks that enclose the values, and a function for a value's place, from 0 to 1."""
    scaled: Callable[[float], float] = math.log10 if log else float
    low, high = scaled(min(values, default=1)), scaled(max(values, default=1))
    rough = (high - low or abs(high) or 1) / 5
    unit = 1 if log else 10 ** math.floor(math.log10(rough))
    step = next((unit * times for times in (1, 2, 5, 10) if unit * times >= rough), rough)
    first = math.floor(low / step + 1e-9)
    last = max(math.ceil(high / step - 1e-9), first + 1)
    ticks = [10.0 ** (at * step) if log else at * step for at in range(first, last + 1)]
    return ticks, lambda value: (scaled(value) / step - first) / (last - first)


def _short(value: float) -> str:
    for size, letter in ((1e9, "G"), (1e6, "M"), (1e4, "k")):
        if abs(value) >= size:
            return f"{value / (1e3 if letter == 'k' else size):.4g}{letter}"
    return f"{float(f'{value:.4g}'):,g}"


def _draw(chart: str, **values: Any) -> Markup:
    return Markup(getattr(templates().get_template("charts.html").module, chart)(**values))
