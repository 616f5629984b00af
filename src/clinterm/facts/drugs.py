"""Each drug's dose, route, frequency and duration, from the details that were attached to it."""

import re
from typing import Any

import numpy as np

from clinterm.base.kernels import Array
from clinterm.facts.attachment import Candidates
from clinterm.facts.details import Kind
from clinterm.facts.dosing import amount, per_day
from clinterm.facts.mentions import Role
from clinterm.terminology.core import core
from clinterm.text.quantities import folded
from clinterm.text.stage import Batch

_FIELDS = ("dose", "route", "frequency", "duration")
_DOSE, _ROUTE, _FREQUENCY, _DURATION = range(4)
_FIELD_OF = np.zeros(len(Kind), np.int64)
_FIELD_OF[[Kind.ROUTE, Kind.FREQUENCY, Kind.TIME]] = _ROUTE, _FREQUENCY, _DURATION
_BRITISH_TIME = re.compile(r"(?:\d\d?-)?\d\d?/(?:7|24|52)|(?:[1-9]|1[0-8])/12")
_EYES = re.compile(r"\b(?:os|ou|iop|eye|eyes|ophthalmic|gtts?|drops?)\b")
_TIME_OF_DAY = re.compile(
    "morning|mane|noon|lunch|tea|evening|night|nocte|bed|dinner|supper|[ap]\\.?m"
)
_VOLUME = re.compile(r"[\d.-]+ ?(?:mls?|cc)$")
_LEAD = re.compile(r"(?:for|over|under) (?!life|the [st])")
_INJECTED = re.compile("intravitreal|intracameral|subconj|tenon")
_AROUND = 150  # characters in which other words show that "OD" is an eye


def directions_of(
    batch: Batch, candidates: Candidates, owners: Array, odds: Array
) -> dict[str, list[Any]]:
    """The drugs' columns, given each detail's mention and the odds that it has one."""
    details, text, masked = candidates.details, folded(batch.corpus), batch.masked
    rows = np.flatnonzero(owners >= 0)
    rows = rows[candidates.mentions.roles[owners[rows]] >= Role.DRUG]
    # Of rivals for one field, a strength comes before a count or a volume, and then the likelier.
    volumes = np.array([bool(_VOLUME.match(each)) for each in details.distinct], bool)
    counts = (details.kinds[rows] == Kind.COUNT) | volumes[details.wordings[rows]]
    rows = rows[np.lexsort((-odds[rows], details.kinds[rows] != Kind.AMOUNT, counts))]
    columns: dict[str, list[Any]] = {
        name: [None] * len(batch) for name in (*_FIELDS, "dose_value", "dose_unit", "per_day")
    }
    fields = [columns[name] for name in _FIELDS]
    given = (owners, _FIELD_OF[details.kinds], details.starts, details.ends)
    daily = []
    for owner, field, start, end in zip(*(each[rows].tolist() for each in given), strict=True):
        wording = text[start:end]
        if wording in ("od", "o.d", "o.d."):
            daily.append((owner, start, end))
            continue
        if field == _DOSE and "/" in wording and _BRITISH_TIME.fullmatch(wording):
            field = _DURATION
        if (
            field == _FREQUENCY
            and fields[field][owner]
            and _adds(wording, columns["per_day"][owner])
        ):
            columns["per_day"][owner] = None
        if fields[field][owner] or "*" in masked[start:end]:
            continue
        if field != _FREQUENCY and (lead := _LEAD.match(wording)):
            start, wording = start + lead.end(), wording[lead.end() :]
        elif field == _FREQUENCY and text.endswith("up to ", 0, start):
            start, wording = start - len("up to "), f"up to {wording}"
        fields[field][owner] = masked[start:end]
        if field == _DOSE:
            columns["dose_value"][owner], columns["dose_unit"][owner] = amount(wording)
        elif field == _FREQUENCY:
            columns["per_day"][owner] = per_day(wording)
    for owner, start, end in daily:
        name = candidates.mentions.names[candidates.mentions.concepts[owner]]
        if columns["per_day"][owner] is None and _is_daily(
            text, start, masked[start:end], columns["dose_unit"][owner], name
        ):
            columns["frequency"][owner], columns["per_day"][owner] = masked[start:end], 1.0
    for alias in candidates.mentions.aliases.tolist():  # "furosemide (Lasix) 40 mg"
        for column in columns.values():
            column[alias] = column[alias] or column[alias - 1]
    return columns


def _adds(frequency: str, times: float | None) -> bool:
    """Whether a second frequency says more than the first: "two mane, and one at noon"."""
    other = per_day(frequency)
    return other is not None and (other != times or bool(_TIME_OF_DAY.search(frequency)))


def _is_daily(text: str, start: int, written: str, unit: str | None, drug: str | None) -> bool:
    """Whether od means once a day, and not the right eye, for a drug with no other frequency."""
    around = text[max(start - _AROUND, 0) : start + _AROUND]
    if "*" in written or _INJECTED.search(text, max(start - _AROUND // 3, 0), start + _AROUND // 5):
        return False
    if unit and unit not in ("%", "[drp]"):
        return True
    if written.islower():
        return not re.search(r"\bo[su]\b", around)
    return not (unit or _EYES.search(around) or (drug and core().is_a(drug, "eye medication")))
