"""Which details each mention can have, and what it measures."""

import functools
import re
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from clinterm.base.files import listed
from clinterm.base.kernels import Array
from clinterm.context.assertion import PROBLEM, TEST, TREATMENT, label_kinds
from clinterm.facts.readings import Measure
from clinterm.terminology.concept import Concept
from clinterm.terminology.core import core
from clinterm.text.stage import Batch


class Role(IntEnum):
    TEST = 0
    FINDING = 1  # a problem that a test's value can quantify: "a fever of 39"
    HABIT = 2
    DRUG = 3
    TREATMENT = 4  # one that is not known to be a drug
    PROCEDURE = 5  # or a device
    OTHER = 6


# Tests that go by one name. The value shows which is meant.
_NAMESAKES = (
    ("maximum temperature", "maximum intraocular pressure"),
    ("FEV1", "FEV1 percent predicted"),
    *(
        (f"{cell} count", f"{cell} percentage")
        for cell in ("neutrophil", "lymphocyte", "monocyte", "eosinophil", "basophil")
    ),
)
_PARTS = {
    "blood pressure": ("systolic blood pressure", "diastolic blood pressure"),
    "hemoglobin and hematocrit": ("hemoglobin", "hematocrit"),
}
_CATEGORIES = {"drug": Role.DRUG, "procedure": Role.PROCEDURE, "device": Role.PROCEDURE}


class Mentions(NamedTuple):
    """A batch's mentions. `concepts` are positions in `measures`."""

    firsts: Array  # tokens
    stops: Array
    roles: Array
    concepts: Array
    names: list[str | None]
    measures: list[Measure | None]


def mentions_of(batch: Batch) -> Mentions:
    nothing = [None] * len(batch)
    columns = (batch.columns.get(name, nothing) for name in ("concept", "category"))
    numbers: dict[tuple[int, str | None, str | None], int] = {}
    keys = zip(label_kinds(batch.spans).tolist(), *columns, strict=True)
    concepts = np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.int32)
    roles = np.array([_role(*key) for key in numbers], np.int8)
    names = [name for _, name, _ in numbers]
    measures = [
        measure_of(name) if name and role <= Role.HABIT else None
        for name, role in zip(names, roles.tolist(), strict=True)
    ]
    firsts, stops = batch.corpus.token_ranges(batch.spans)
    return Mentions(firsts, stops, roles[concepts], concepts, names, measures)


def _role(label: int, concept: str | None, category: str | None) -> Role:
    if category == "habit":
        return Role.HABIT
    if label == TREATMENT:
        return _CATEGORIES.get(category or "", Role.TREATMENT)
    if label == TEST:
        return Role.OTHER if concept and concept.startswith("target ") else Role.TEST
    return Role.FINDING if label == PROBLEM and concept and _test_for(concept) else Role.OTHER


@functools.cache
def _findings() -> dict[str, str]:
    pairs = (line.split(" | ") for line in listed("findings.txt"))
    return {problem: test for test, problems in pairs for problem in problems.split("; ")}


@functools.lru_cache(1 << 15)
def _test_for(problem: str) -> Concept | None:
    """The test whose value says how severe the problem is."""
    name = _findings().get(problem)
    if not name and (found := re.match(r"(?:elevated|raised|low) (.+)", problem)):
        tests = map(core().get, (found[1], f"{found[1]} level"))
        return next((test for test in tests if test and test.unit), None)
    return core().get(name) if name else None


@functools.lru_cache(1 << 14)
def measure_of(concept: str) -> Measure | None:
    terminology = core()
    test = _test_for(concept) or terminology.get(concept)
    if test is None:
        return None
    above = {test.name, *terminology.ancestors(test.name)}
    for habit in {"smoking", "alcohol use"} & above:
        test = terminology.get(habit) or test

    def known(names: list[str]) -> tuple[Concept, ...]:
        return tuple(filter(None, map(terminology.get, names)))

    others = [x for names in _NAMESAKES if test.name in names for x in names if x != test.name]
    parts = [part for whole, parts in _PARTS.items() if whole in above for part in parts]
    has_sides = not above & {"laboratory test", "temperature", "heart rate", "oxygen saturation"}
    return Measure(test, known(others), known(parts), "eye test" in above, has_sides)
