"""The number in a comparison, in its test's usual unit."""

import math
from typing import NamedTuple

import orjson

from clinterm.base.errors import UsageError
from clinterm.facts.units import LOGMAR, in_usual_unit, is_possible, usual_unit
from clinterm.query.folder import Folder
from clinterm.query.grammar import Comparison
from clinterm.terminology.concept import Concept

_REVERSED = {"<": ">", "<=": ">=", "=": "=", ">=": "<=", ">": "<"}


class Limit(NamedTuple):
    operator: str
    number: float
    unit: str
    is_possible: bool = True

    def __str__(self) -> str:
        return f"{self.operator} {self.number:.6g} {self.unit}".removesuffix(" 1")


def limit_of(comparison: Comparison, name: str, folder: Folder) -> Limit:
    operator, number, written = comparison
    concept = _test(name, folder)
    if not concept or not (unit := usual_unit(concept)):
        raise UsageError(f"{name} is not a test that gives a number, so it cannot be compared.")
    top, _, bottom = number.partition("/")
    limit = None if bottom else in_usual_unit(float(number), written, concept)
    if bottom and unit == LOGMAR and min(float(top), float(bottom)) > 0:
        limit = round(math.log10(float(bottom) / float(top)), 2)
    if limit is None:
        given = f"{number} {written}".strip()
        raise UsageError(f"{name} is measured in {unit}, and {given} cannot be converted to that.")
    if unit == LOGMAR and (bottom or "letter" in written):
        operator = _REVERSED[operator]  # less than 6/12 is worse sight, and so a greater logMAR
    return Limit(operator, limit, unit, not limit or is_possible(limit, concept))


def _test(name: str, folder: Folder) -> Concept | None:
    sql = "SELECT unit, scale FROM concepts WHERE concept = ? AND known"
    for unit, scale in folder.table(sql, [name]).rows():
        return Concept(name, "test", unit=unit, **orjson.loads(scale or "{}"))
    return folder.linker.terminology.get(name)
