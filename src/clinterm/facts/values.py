"""Each test's and habit's values, from the details that were attached to it."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from clinterm.base.arrays import among
from clinterm.base.kernels import Array
from clinterm.facts.attachment import Candidates
from clinterm.facts.details import WORD, Kind, word_kinds
from clinterm.facts.dosing import per_day
from clinterm.facts.mentions import Role, measure_of
from clinterm.facts.pairs import reading_of
from clinterm.facts.readings import Fit, Measure, ValueReading, read
from clinterm.facts.sides import Place, sides_of
from clinterm.facts.units import LOGMAR
from clinterm.text.document import Value
from clinterm.text.quantities import DIGITS, folded, parse
from clinterm.text.stage import Batch
from clinterm.text.unit_names import ucum

JUDGEMENT = re.compile(r".*normal|wnl|elevated|raised|high|low|unremarkable")
_HEADING = 200  # characters before a value, in which its unit may be named
_CHART = 50  # characters after an acuity, in which its chart may be named
_LIMITS = re.compile(r"[<>≤≥]|[\d.,]+ ?(?:-|to) ?\.?\d")
_PLURAL = re.compile(r"\b(?:were|are|all|both)\b")
_FLAG = r"[ \t|()\[\]*!]|(?:[hl]{1,2}|high|low|normal)\b(?!/)"
_PER = r"[\w^*×]{1,9}/[a-zµ][\w/.]{0,14}(?<!\.)"  # how a laboratory's unit looks
# What may stand between a result and its reference range in a row.
_CELL_GAP = re.compile(
    rf"(?:{_PER}|(?:normal|ref\w*|range|value)s?\b[,:.]?|{_FLAG}|%|fl\b|pg\b|sec\w*|mmhg){{0,60}}+"
)
# A unit in a later cell of the row: "Creatinine  88  H  60-110  umol/L".
_UNIT_CELL = re.compile(
    rf"(?:\t| [ |(\[hl\d<>])(?:{_FLAG}|[<>.\d-]){{0,60}}?(?<=[ \t|])(?P<unit>{_PER})"
)
_NAMED_UNIT = re.compile(
    r"(?P<chart>logmar|letters|etdrs)|(?:(?<=[(\[])|(?<=\bin ))(?P<unit>[^\s()\[\]:]{1,15})"
)
_RATE = re.compile(r"(?: of)?(?: [a-z]+){0,2}? ")
_SIDES = tuple(WORD[side] for side in ("right", "left", "both"))
_NEAR = 8  # tokens around a test and its values, in which a word for a side is looked for


class _Found(NamedTuple):
    start: int
    end: int
    reading: ValueReading


def values_of(batch: Batch, candidates: Candidates, owners: Array) -> list[list[Value] | None]:
    """The column `values`, given the mention that each detail belongs to."""
    corpus, mentions, details = batch.corpus, candidates.mentions, candidates.details
    text, masked = folded(corpus), batch.masked
    rows = np.flatnonzero(owners >= 0)
    rows = rows[mentions.roles[owners[rows]] <= Role.HABIT]
    if not len(rows):
        return [None] * len(batch)
    rows = rows[np.argsort(owners[rows], kind="stable")]
    chosen = owners[rows]
    columns = (chosen, rows, details.starts[rows], details.ends[rows], details.wordings[rows])
    found: dict[int, list[_Found]] = {}
    concepts, names = mentions.concepts.tolist(), mentions.names
    habits = set(chosen[mentions.roles[chosen] == Role.HABIT].tolist())
    in_list = set(chosen[candidates.tests.lengths[chosen] > 1].tolist())
    for owner, row, start, end, wording in zip(*(x.tolist() for x in columns), strict=True):
        name = names[concepts[owner]]
        each = _Found(start, end, reading_of(details.distinct[wording], name))
        if owner in habits:
            each = _with_rate(candidates, row, each, name)
        is_shared = owner in in_list or each.reading.fit == Fit.PAIR
        for mention, part in _shared_out(candidates, owner, each) if is_shared else [(owner, each)]:
            if shown := _unmasked(masked, part):
                found.setdefault(mention, []).append(shown)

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
        if measure and measure.has_no_litres:
            listed = [_without_l(text, x) if text[x.end - 1] == "l" else x for x in listed]
        if len(listed) > 1:
            listed = _tidied(text, listed, bool(measure and measure.of_an_eye))
        if measure and measure.in_laboratory:
            listed = [_with_unit_cell(text, each, measure) for each in listed]
        if measure and any(x.reading.fit in (Fit.DOUBTFUL, Fit.IMPOSSIBLE) for x in listed):
            listed = list(_with_named_unit(text, place[0], listed, measure))
        paired = bool(
            measure and (measure.of_an_eye or (measure.others and _is_pressure(listed[0].reading)))
        )
        sides: list[str | None] = [None] * len(listed)
        if paired or (owner in sided and (not measure or measure.has_sides)):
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


def _is_pressure(reading: ValueReading) -> bool:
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


def _unmasked(masked: str, found: _Found) -> _Found | None:
    """A value that is hidden is dropped. One whose unit alone is hidden ends before the mask."""
    written = masked[found.start : found.end]
    if "*" not in written:
        return found
    shown = re.match(r"([^*]*[^*\s]) \*[^\d]*$", written)
    is_whole = shown and found.reading.value is not None and parse(shown[1].lower())
    return found._replace(end=found.start + len(shown[1])) if shown and is_whole else None


def _shared_out(candidates: Candidates, owner: int, found: _Found) -> list[tuple[int, _Found]]:
    """One detail may give both eyes ("IOP 14/16") or several tests ("AST/ALT 30/25")."""
    text, mentions, tests = folded(candidates.corpus), candidates.mentions, candidates.tests
    written, first = text[found.start : found.end], max(owner - 2 * int(tests.places[owner]), 0)
    listed = first + np.flatnonzero(
        mentions.roles[first : owner + 2 * int(tests.lengths[owner])] == Role.TEST
    )
    opening = int(listed.searchsorted(owner)) - int(tests.places[owner])
    owners = listed[max(opening, 0) :][: tests.lengths[owner]].tolist()
    if written[0].isalpha() and found.reading.value is None and owners[-1:] == [owner]:
        is_plural = _PLURAL.search(text, max(found.start - 20, 0), found.start)
        return [(each, found) for each in (owners if is_plural else [owner])]
    if found.reading.fit == Fit.OWN_FORM or not re.match(rf"{DIGITS} ?/ ?{DIGITS}", written):
        return [(owner, found)]
    parts = [*re.finditer(rf"{DIGITS}(?:[^/]*$)?", written)]
    if len(parts) != len(owners):
        owners = [owner] * len(parts) * (found.reading.fit == Fit.PAIR)
    shares = [
        (
            at,
            _Found(
                found.start + x.start(),
                found.start + x.end(),
                reading_of(x[0], mentions.names[mentions.concepts[at]]),
            ),
        )
        for at, x in zip(owners, parts, strict=False)
    ]
    unfit = any(Fit.UNKNOWN < each.reading.fit < Fit.DOUBTFUL for _, each in shares)
    return [(owner, found)] if unfit or not shares else shares


def _tidied(text: str, listed: list[_Found], paired: bool) -> list[_Found]:
    """In order, less a reference range beside a result, and less "normal" beside a number."""
    listed = sorted(listed, key=lambda each: each.start)
    listed = [listed[0], *(other for one, other in pairwise(listed) if other.start >= one.end)]
    numbers = [x for x in listed if not JUDGEMENT.match(text, x.start, x.end)] or listed
    limits = [not paired and bool(_LIMITS.match(text, x.start, x.end)) for x in numbers]
    gaps = [_CELL_GAP.fullmatch(text, one.end, other.start) for one, other in pairwise(numbers)]
    return [
        each
        for at, each in enumerate(numbers)
        if not (
            limits[at]
            and ((at and gaps[at - 1]) or (any(gaps[at : at + 1]) and not limits[at + 1]))
        )
    ]


def _with_unit_cell(text: str, found: _Found, measure: Measure) -> _Found:
    cell = found.reading.fit <= Fit.BARE and _UNIT_CELL.match(text, found.end)
    quantity = parse(text[found.start : found.end]) if cell else None
    if not cell or not quantity or quantity.unit or not ucum(cell["unit"]):
        return found
    return found._replace(reading=read(quantity._replace(unit=ucum(cell["unit"])), measure))


def _without_l(text: str, found: _Found) -> _Found:
    letter = re.search(r"(?<=\d) ?l$", text[found.start : found.end])
    return found._replace(end=found.start + letter.start()) if letter else found


def _with_named_unit(
    text: str, start: int, listed: list[_Found], measure: Measure
) -> Iterator[_Found]:
    """A bare number takes the unit of the next, "80 to 76 kg", or of a heading, "Weight (kg)"."""
    quantities = [parse(text[each.start : each.end]) for each in listed]
    start = max(min(start, listed[0].start) - 12, listed[0].start - _HEADING, 0)
    for each, quantity, later in zip(listed, quantities, [*quantities[1:], None], strict=True):
        if quantity and not quantity.unit and not each.reading.measurements:
            end = min(each.end, start + 2 * _HEADING) + _CHART * (measure.test.unit == LOGMAR)
            named = (x["unit"] or x["chart"] for x in _NAMED_UNIT.finditer(text, start, end))
            units = [later and later.unit, *(ucum(x.replace("etdrs", "letters")) for x in named)]
            readings = (read(quantity._replace(unit=unit), measure) for unit in units if unit)
            each = each._replace(
                reading=next((x for x in readings if x.measurements), each.reading)
            )
        yield each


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
        reading = ValueReading(Fit.UNKNOWN, reading.value if unit else None, unit)
    return _Found(found.start, int(details.ends[after]), reading)
