"""Values that their place assigns: in a table with a test in each column, or within a mention."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from clinterm.base.arrays import among
from clinterm.base.kernels import Array
from clinterm.facts.attachment import Candidates
from clinterm.facts.bars import is_target
from clinterm.facts.details import Kind
from clinterm.facts.mentions import Role
from clinterm.facts.pairs import CAN_OWN, LINE, fits_of
from clinterm.facts.readings import Fit
from clinterm.facts.units import LOGMAR
from clinterm.text.quantities import folded, parse

_CELL = re.compile(r"[^\s|]+(?: [^\s|]+)*")
_VALUES = (Kind.NUMBER, Kind.AMOUNT, Kind.MEASURE, Kind.RESULT, Kind.ACUITY)
_STRAY = 120  # tokens between a test of acuity and an acuity that may still be its value
_WIDEST = 160  # characters in a row of a table


class TableLine(NamedTuple):
    start: int
    text: str

    @classmethod
    def at(cls, text: str, offset: int) -> "TableLine":
        """The line that holds an offset, or as much of it as a row could be."""
        start = max(text.rfind("\n", max(offset - _WIDEST, 0), offset) + 1, offset - _WIDEST)
        end = text.find("\n", offset, offset + _WIDEST)
        return cls(start, text[start : end if end >= 0 else offset + _WIDEST])

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def column_of(
    row: TableLine, start: int, end: int, header: TableLine, headings: list[tuple[int, int]]
) -> int | None:
    """Which heading a cell stands under, if bars, tabs or aligned spaces show it."""
    for mark in "|\t":
        if mark in row.text and mark in header.text:
            missing = max(row.text.rstrip().count(mark) - header.text.rstrip().count(mark), 0)
            cell = row.text.count(mark, 0, start - row.start) - missing
            cells = [header.text.count(mark, 0, at - header.start) for at, _ in headings]
            return cells.index(cell) if cell in cells else None
    if "  " not in row.text.strip() or "  " not in header.text.strip():
        return None
    for at, (first, last) in enumerate(headings):
        if first - header.start - 1 <= end - row.start and start - row.start <= last - header.start:
            return at
    return None


def in_columns(candidates: Candidates) -> Iterator[tuple[int, int]]:
    """Each detail below a row of tests, with the test above it, or -1 if there is none."""
    corpus, mentions, details = candidates.corpus, candidates.mentions, candidates.details
    text, items = folded(corpus), candidates.items
    tests = np.flatnonzero(mentions.roles == Role.TEST)
    if len(tests) < 2:
        return
    lines = np.cumsum(items.breaks >= LINE, dtype=np.int32)
    tests = tests[np.argsort(mentions.firsts[tests], kind="stable")]
    values = np.flatnonzero(among(details.kinds, _VALUES) & (items.of_details >= 0))
    test_lines, value_lines = lines[items.of_mentions[tests]], lines[items.of_details[values]]
    named, filled = (np.bincount(x, minlength=lines[-1] + 3) for x in (test_lines, value_lines))
    is_row = (filled > 0) & (named == 0)
    brief = np.bincount(lines, minlength=len(named)) <= 6 * named + 4
    for line in np.flatnonzero((named > 1) & (filled == 0) & brief).tolist():
        owners = tests[slice(*test_lines.searchsorted([line, line + 1]))]
        edges = corpus.starts[mentions.firsts[owners]], corpus.ends[mentions.stops[owners] - 1]
        header = TableLine.at(text, int(edges[0][0]))
        cells = [
            (header.start + x.start(), header.start + x.end()) for x in _CELL.finditer(header.text)
        ]
        spans = list(zip(*(each.tolist() for each in edges), strict=True))
        wide = [next((x for x in cells if x[0] <= at < x[1]), (at, end)) for at, end in spans]
        headings = wide if len(set(wide)) == len(wide) else spans
        line += 1 + (not is_row[line + 1])  # a row of units or dashes may come first
        while is_row[line] and not header.text.endswith("."):
            rows = values[slice(*value_lines.searchsorted([line, line + 1]))]
            if (
                corpus.document_of[details.firsts[rows[0]]]
                != corpus.document_of[mentions.firsts[owners[0]]]
            ):
                break
            found = _row(candidates, rows, owners, header, headings)
            if not found:
                break
            yield from found
            line += 1


def _row(
    candidates: Candidates,
    rows: Array,
    owners: Array,
    header: TableLine,
    headings: list[tuple[int, int]],
) -> list[tuple[int, int]]:
    """One row's cells by their columns or, failing that, in order. Nothing if they do not fit."""
    details = candidates.details
    row = TableLine.at(folded(candidates.corpus), int(details.starts[rows[0]]))
    edges = zip(details.starts[rows].tolist(), details.ends[rows].tolist(), strict=True)
    columns = [column_of(row, *each, header, headings) for each in edges]
    options = [np.array([-1 if at is None else owners[at] for at in columns])]
    spare = len(rows) - len(owners)
    if 0 <= spare <= 2 and len(row.text.split()) <= 3 * len(rows):
        options.append(np.concatenate([np.full(spare, -1), owners]))
    best, most = [], 0
    for chosen in options:
        taken = chosen >= 0
        fits = fits_of(details, candidates.mentions, rows[taken], chosen[taken])
        unfit = (fits > Fit.UNKNOWN) & (fits < Fit.DOUBTFUL)
        if (score := len(set(chosen[taken].tolist())) - 2 * int(unfit.sum())) > most:
            best, most = list(zip(rows.tolist(), chosen.tolist(), strict=True)), score
    return best


def stray_acuities(candidates: Candidates, owners: Array) -> tuple[Array, Array]:
    """Acuities far down a table, which the model did not reach, and the acuity test above."""
    corpus, mentions, details = candidates.corpus, candidates.mentions, candidates.details
    charted = np.array([bool(x and x.test.unit == LOGMAR) for x in mentions.measures])
    tests = np.flatnonzero(charted[mentions.concepts] & (mentions.roles == Role.TEST))
    if not len(tests):
        return tests, tests
    rows = np.flatnonzero((owners < 0) & among(details.kinds, (Kind.NUMBER, Kind.ACUITY)))
    tests = tests[np.argsort(mentions.firsts[tests])]
    above = tests[mentions.firsts[tests].searchsorted(details.firsts[rows]) - 1]
    distances = details.firsts[rows] - mentions.firsts[above]
    near = (distances > 0) & (distances < _STRAY) & ~is_target(candidates, rows)
    near &= corpus.document_of[details.firsts[rows]] == corpus.document_of[mentions.firsts[above]]
    is_word = details.kinds[rows] == Kind.ACUITY  # the tagger may take LP or CF for a mention
    near &= ~is_word | (distances < _STRAY // 6)
    for at in np.flatnonzero(near & ~is_word).tolist():
        quantity = parse(details.distinct[details.wordings[rows[at]]])
        # 6/9 and 6/12 may be dates.
        near[at] = bool(quantity and quantity.form == "acuity" and quantity.numbers[1] > 12)
    return rows[near], above[near]


def within_mentions(candidates: Candidates) -> Array:
    """The details that a mention's own span takes in: "IOP 14 OD", "IV Lasix", "30 pack-years"."""
    corpus, mentions, details = candidates.corpus, candidates.mentions, candidates.details
    rows = np.flatnonzero(candidates.items.holders >= 0)
    if not len(rows):
        return rows
    owners = candidates.items.holders[rows]
    roles, kinds = mentions.roles[owners], details.kinds[rows]
    fits = fits_of(details, mentions, rows, owners)
    whole = (details.firsts[rows] <= mentions.firsts[owners]) & (
        details.stops[rows] >= mentions.stops[owners]
    )
    inner = details.firsts[rows] > mentions.firsts[owners]
    apart = (corpus.gaps[details.firsts[rows]] > 0) & (corpus.chars[details.ends[rows]] != ord("-"))
    value = (roles <= Role.FINDING) & (
        (fits >= Fit.WITH_UNIT) | (inner & apart & (fits >= Fit.DOUBTFUL))
    )
    value &= (kinds != Kind.TIME) | inner
    value &= (kinds != Kind.NUMBER) | (corpus.chars[details.starts[rows]] < ord("A"))  # "two BPs"
    amount = (roles == Role.HABIT) & among(kinds, (Kind.COUNT, Kind.AMOUNT))
    directions = among(kinds, (Kind.AMOUNT, Kind.FREQUENCY, Kind.ROUTE)) & ~whole
    kept = CAN_OWN[kinds, roles] & (value | amount | (directions & (roles == Role.DRUG)))
    for at in np.flatnonzero(kept & value & (kinds == Kind.NUMBER)).tolist():  # CA 125 is a name
        measure, number = (
            mentions.measures[mentions.concepts[owners[at]]],
            details.distinct[details.wordings[rows[at]]],
        )
        names = (measure.test.name, *measure.test.synonyms) if measure else ()
        kept[at] = not any(number in re.findall(r"[\d.]+(?:-\d+)?", name) for name in names)
    return rows[kept]
