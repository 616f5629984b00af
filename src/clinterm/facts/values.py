"""Each test's and habit's values, from the details that were attached to it."""

import functools
import re
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from clinterm.base.arrays import among
from clinterm.base.kernels import Array
from clinterm.facts.attachment import Candidates
from clinterm.facts.details import WORD, Kind, word_kinds
from clinterm.facts.dosing import per_day
from clinterm.facts.mentions import Role, measure_of
from clinterm.facts.pairs import reading_of
from clinterm.facts.readings import Fit, Measure, Reading, read
from clinterm.facts.sides import Place, sides_of
from clinterm.facts.units import LOGMAR
from clinterm.text.document import Value
from clinterm.text.quantities import DIGITS, folded, parse
from clinterm.text.stage import Batch
from clinterm.text.unit_names import UNIT, ucum

_JUDGEMENT = re.compile(r".*normal|wnl|elevated|raised|high|low|unremarkable")
_HEADING = 200  # characters before a value, in which its unit may be named
_CHART = 50  # characters after an acuity, in which its chart may be named
_RATE = re.compile(r"(?: of)?(?: [a-z]+){0,2}? ")
_SIDES = tuple(WORD[side] for side in ("right", "left", "both"))
_NEAR = 8  # tokens around a test and its values, in which a word for a side is looked for


class _Found(NamedTuple):
    start: int
    end: int
    reading: Reading


def values_of(batch: Batch, candidates: Candidates, owners: Array) -> list[list[Value] | None]:
    """The column `values`, given the mention that each detail belongs to."""
    corpus, mentions, details = batch.corpus, candidates.mentions, candidates.details
    text, masked = folded(corpus), batch.masked
    rows = np.flatnonzero(owners >= 0)
    rows = rows[mentions.roles[owners[rows]] <= Role.HABIT]
    rows = rows[np.argsort(owners[rows], kind="stable")]
    chosen = owners[rows]
    columns = (chosen, rows, details.starts[rows], details.ends[rows], details.wordings[rows])
    found: dict[int, list[_Found]] = {}
    concepts, names = mentions.concepts.tolist(), mentions.names
    habits = set(chosen[mentions.roles[chosen] == Role.HABIT].tolist())
    for owner, group in groupby(zip(*(x.tolist() for x in columns), strict=True), itemgetter(0)):
        name = names[concepts[owner]]
        for _, row, start, end, wording in group:
            each = _Found(start, end, reading_of(details.distinct[wording], name))
            if owner in habits:
                each = _with_rate(candidates, row, each, name)
            for mention, part in _shared_out(candidates, owner, each):
                if "*" not in masked[part.start : part.end]:
                    found.setdefault(mention, []).append(part)

    sided = _near_a_side(candidates, rows, chosen) - habits
    own_sides = batch.columns.get("laterality", [None] * len(batch))
    starts, ends = batch.spans.starts, batch.spans.ends
    tests = np.append(np.sort(starts[mentions.roles == Role.TEST]), len(text))
    owned = np.array([*found], int)
    edges = corpus.offsets[corpus.document_at(starts[owned])], starts[owned], ends[owned]
    places = zip(
        *(x.tolist() for x in (*edges, tests[tests.searchsorted(ends[owned])])), strict=True
    )
    column: list[list[Value] | None] = [None] * len(batch)
    for (owner, listed), (floor, *place) in zip(found.items(), places, strict=True):
        measure = mentions.measures[concepts[owner]]
        if len(listed) > 1:
            listed = _tidied(text, listed)
        if measure and any(x.reading.fit in (Fit.DOUBTFUL, Fit.IMPOSSIBLE) for x in listed):
            listed = list(_with_named_unit(text, place[0], listed, measure))
        paired = bool(
            measure and (measure.of_an_eye or (measure.others and _is_pressure(listed[0].reading)))
        )
        sides: list[str | None] = [None] * len(listed)
        if paired or (owner in sided and (not measure or measure.has_sides)):
            listed = [_without_left(text, each) for each in listed] if paired else listed
            where = [each[:2] for each in listed]
            sides = sides_of(Place(text, floor, *place), where, own_sides[owner], paired)
        column[owner] = [
            Value(
                start=start - floor,
                end=end - floor,
                text=masked[start:end],
                value=reading.value,
                unit=reading.unit,
                laterality=side,
                measurements=[each.copy() for each in reading.measurements],
            )
            for (start, end, reading), side in zip(listed, sides, strict=True)
        ]
    return column


def _is_pressure(reading: Reading) -> bool:
    return any(each["concept"].endswith("intraocular pressure") for each in reading.measurements)


def _near_a_side(candidates: Candidates, rows: Array, owners: Array) -> set[int]:
    """The mentions for which it is worth looking for sides."""
    mentions, details = candidates.mentions, candidates.details
    sides = np.flatnonzero(among(word_kinds(candidates.corpus), _SIDES))
    firsts = np.minimum(mentions.firsts[owners], details.firsts[rows])
    near = sides.searchsorted(details.stops[rows] + 4) > sides.searchsorted(firsts - _NEAR)
    # Two values side by side may be a row of a table whose heading is further up.
    neighbours = (owners[1:] == owners[:-1]) & (
        details.firsts[rows[1:]] - details.stops[rows[:-1]] < 2
    )
    return {*owners[near].tolist(), *owners[1:][neighbours].tolist()}


def _shared_out(candidates: Candidates, owner: int, found: _Found) -> list[tuple[int, _Found]]:
    """A ratio is two values where it gives both eyes ("IOP 14/16") or two tests ("AST/ALT 30/25")."""
    text, fit = folded(candidates.corpus), found.reading.fit
    if fit == Fit.OWN_FORM or not re.match(
        rf"{DIGITS} ?/ ?{DIGITS}", text[found.start : found.end]
    ):
        return [(owner, found)]
    mentions, tests = candidates.mentions, candidates.tests
    parts = [*re.compile(rf"{DIGITS}(?:[^/]*$)?").finditer(text[found.start : found.end])]
    if len(parts) == tests.lengths[owner] and owner >= tests.places[owner]:
        owners = [*range(owner - tests.places[owner], len(mentions.roles))][: len(parts)]
    elif fit == Fit.PAIR:
        owners = [owner] * len(parts)
    else:
        return [(owner, found)]
    readings = [
        reading_of(x[0], mentions.names[mentions.concepts[at]])
        for x, at in zip(parts, owners, strict=False)
    ]
    if len(readings) < len(parts) or any(
        Fit.UNKNOWN < each.fit < Fit.DOUBTFUL for each in readings
    ):
        return [(owner, found)]
    return [
        (at, _Found(found.start + part.start(), found.start + part.end(), reading))
        for at, part, reading in zip(owners, parts, readings, strict=True)
    ]


def _tidied(text: str, listed: list[_Found]) -> list[_Found]:
    """In order, less any value within another, and less "normal" where there is a number."""
    listed = sorted(listed, key=lambda each: (each.start, -each.end))
    kept = [x for at, x in enumerate(listed) if not at or x.start >= listed[at - 1].end]
    return [x for x in kept if not _JUDGEMENT.match(text, x.start, x.end)] or kept


def _without_left(text: str, found: _Found) -> _Found:
    """After an eye's value, L is no litre."""
    return found._replace(end=found.end - 2) if text.endswith(" l", 0, found.end) else found


def _with_named_unit(
    text: str, start: int, listed: list[_Found], measure: Measure
) -> Iterator[_Found]:
    """A bare number takes the unit of the next, "80 to 76 kg", or of a heading, "Weight (kg)"."""
    quantities = [parse(text[each.start : each.end]) for each in listed]
    start = max(min(start, listed[0].start) - 12, listed[0].start - _HEADING, 0)
    for each, quantity, later in zip(listed, quantities, [*quantities[1:], None], strict=True):
        if quantity and not quantity.unit and not each.reading.measurements:
            end = min(each.end, start + 2 * _HEADING) + _CHART * (measure.test.unit == LOGMAR)
            named = (x["unit"] or x["chart"] for x in _named_units().finditer(text, start, end))
            units = [later and later.unit, *(ucum(x.replace("etdrs", "letters")) for x in named)]
            readings = (read(quantity._replace(unit=unit), measure) for unit in units if unit)
            each = each._replace(
                reading=next((x for x in readings if x.measurements), each.reading)
            )
        yield each


@functools.cache
def _named_units() -> re.Pattern[str]:
    return re.compile(
        rf"(?:[(\[,]|\bin )(?P<unit>{UNIT})(?=[)\]:\s])|(?P<chart>logmar|letters|etdrs)"
    )


def _with_rate(candidates: Candidates, row: int, found: _Found, name: str | None) -> _Found:
    """A habit's amount runs on to its frequency: "14 units a week", "a pint of beer daily"."""
    details, text = candidates.details, folded(candidates.corpus)
    after = row + 1
    if after == len(details.kinds) or details.kinds[after] != Kind.FREQUENCY:
        return found
    if not _RATE.fullmatch(text, found.end, details.starts[after]):
        return found
    reading, times = found.reading, per_day(details.distinct[details.wordings[after]])
    period = {1: "d", round(1 / 7, 4): "wk", round(1 / 30, 4): "mo"}.get(times or 0)
    quantity = parse(text[found.start : found.end])
    unit = f"{reading.unit or ''}/{period}" if period else None
    if unit and quantity and name:
        reading = read(quantity._replace(unit=unit), measure_of(name))
    else:
        reading = Reading(Fit.UNKNOWN, reading.value if unit else None, unit)
    return _Found(found.start, int(details.ends[after]), reading)
