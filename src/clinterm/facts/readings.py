"""What a quantity means as a value of one test, and how well it fits that test."""

import math
import re
from enum import IntEnum
from typing import NamedTuple

from clinterm.facts.units import (
    LOGMAR,
    SCORE,
    converted,
    could_be,
    inferred_unit,
    is_possible,
    usual_unit,
)
from clinterm.terminology.concept import Concept
from clinterm.text.document import Measurement
from clinterm.text.quantities import Quantity

# Acuities below the chart, as logMAR. The first pattern that matches counts.
_LOW_VISION = {r"no |nlp|npl": 3.0, r"lp|pl|.*light": 2.7, r"hm|hand": 2.3, r"cf|.*finger": 1.9}
_SNELLEN = (1, 2, 3, 4, 5, 6, 10, 20)  # the distances at which charts are read


class Fit(IntEnum):
    UNKNOWN = 0  # the test has no usual unit to judge by
    IMPOSSIBLE = 1
    OTHER_UNIT = 2
    OTHER_FORM = 3
    DOUBTFUL = 4  # possible in some unit, but it is not clear which
    BARE = 5
    PAIR = 6  # two values in one ratio: one for each eye, or for each test of a pair
    WITH_UNIT = 7
    OWN_FORM = 8  # 120/80 as a blood pressure, 6/9 as an acuity


class Measure(NamedTuple):
    """What a mention measures."""

    test: Concept
    others: tuple[Concept, ...] = ()  # tests of the same name, for values that do not fit `test`
    parts: tuple[Concept, ...] = ()  # systolic and diastolic; hemoglobin and hematocrit
    of_an_eye: bool = False
    has_sides: bool = True
    in_laboratory: bool = False
    is_reported: bool = False  # its result is a report in words, as a scan's is

    @property
    def has_no_litres(self) -> bool:
        """After an eye's value L is left, and after a blood test's it is low."""
        return (self.of_an_eye or self.in_laboratory) and self.test.unit not in ("L", "mL")

    @property
    def is_numeric(self) -> bool:
        return bool(self.test.unit or self.parts)


class ValueReading(NamedTuple):
    fit: Fit
    value: float | None = None
    unit: str | None = None
    measurements: tuple[Measurement, ...] = ()


def read(quantity: Quantity, measure: Measure | None) -> ValueReading:
    """The quantity as a value of the measure's test, or of another that it fits better."""
    if measure is None:
        return _as_written(quantity, Fit.UNKNOWN)
    if quantity.unit == "L" and measure.has_no_litres:
        quantity = quantity._replace(unit=None)
    if measure.parts:
        return _of_parts(quantity, measure)
    best = _of_test(quantity, measure.test, measure.of_an_eye)
    for other in measure.others if best.fit < Fit.BARE else ():
        reading = _of_test(quantity, other, other.name.endswith("intraocular pressure"))
        if reading.fit >= Fit.BARE:
            return reading
    return best


def read_low_vision(wording: str, measure: Measure | None) -> ValueReading:
    """Counting fingers, hand movements or light perception; or a reading chart's line."""
    if measure is None or measure.test.unit != LOGMAR:
        return ValueReading(Fit.OTHER_FORM)
    logmar = [x for pattern, x in _LOW_VISION.items() if re.match(pattern, wording)]
    return ValueReading(Fit.OWN_FORM, None, None, _measured(logmar[:1], measure.test, None))


def _as_written(quantity: Quantity, fit: Fit) -> ValueReading:
    plain = quantity.form in ("number", "mixed")
    return ValueReading(fit, quantity.numbers[0] if plain else None, quantity.unit)


def _measured(
    values: list[float], test: Concept, comparator: str | None
) -> tuple[Measurement, ...]:
    unit = usual_unit(test)
    return tuple(
        Measurement(concept=test.name, value=x, unit=unit, comparator=comparator) for x in values
    )


def _of_test(quantity: Quantity, test: Concept, of_an_eye: bool) -> ValueReading:
    form, numbers = quantity.form, quantity.numbers
    if not usual_unit(test):
        return _as_written(quantity, Fit.UNKNOWN)
    if form in ("number", "range", "mixed"):
        return _of_numbers(quantity, test)
    if form in ("acuity", "ratio") and test.unit == LOGMAR:
        if numbers[0] not in _SNELLEN or numbers[1] < numbers[0] / 2.5 or quantity.unit:
            return _as_written(quantity, Fit.OTHER_FORM)
        logmar = round(math.log10(numbers[1] / numbers[0]), 2) + 0.0
        return ValueReading(
            Fit.OWN_FORM, None, None, _measured([logmar], test, quantity.comparator)
        )
    if form in ("acuity", "ratio") and len(numbers) == 2:
        if of_an_eye and (both := _of_numbers(quantity, test)).fit >= Fit.DOUBTFUL:
            return both._replace(fit=Fit.PAIR)
        if test.unit == SCORE and numbers[0] <= numbers[1]:  # 28 out of 30
            score = _of_numbers(Quantity("number", numbers[:1], None, quantity.comparator), test)
            return score._replace(fit=Fit.OWN_FORM) if score.measurements else score
    if form == "sum" and test.unit == SCORE:  # Gleason 3+4
        return _of_numbers(Quantity("number", (sum(numbers[:2]),), None, None), test)
    if form == "series" and test.unit == SCORE:
        return _of_numbers(quantity, test)
    return _as_written(quantity, Fit.OTHER_FORM)


def _of_numbers(quantity: Quantity, test: Concept) -> ValueReading:
    """Each number is a measurement: a range gives its two ends."""
    if quantity.unit in ("10*3", "10*6"):  # "platelets 235 thousand"
        scaled = tuple(x * 10 ** int(quantity.unit[-1]) for x in quantity.numbers)
        quantity = quantity._replace(numbers=scaled, unit=None)
    if quantity.numbers[0] < 0 and test.range and test.range[0] >= 0:  # "Weight -72 kg" has a dash
        quantity = quantity._replace(numbers=tuple(map(abs, quantity.numbers)))
    numbers, unit, fit = quantity.numbers, quantity.unit, Fit.WITH_UNIT
    if unit is None or (unit, test.unit) == ("deg", "Cel"):
        units = {inferred_unit(number, test) for number in numbers}
        unit, fit = units.pop() if len(units) == 1 else None, Fit.WITH_UNIT if unit else Fit.BARE
    if unit is None:
        possible = all(could_be(number, test) for number in numbers)
        return _as_written(quantity, Fit.DOUBTFUL if possible else Fit.IMPOSSIBLE)
    values = [x for number in numbers if (x := converted(number, unit, test)) is not None]
    if not values:
        return _as_written(quantity, Fit.OTHER_UNIT)
    if not all(is_possible(value, test) for value in values):
        return _as_written(quantity, Fit.IMPOSSIBLE)
    value = _as_written(quantity, fit).value
    return ValueReading(fit, value, unit, _measured(values, test, quantity.comparator))


def _of_parts(quantity: Quantity, measure: Measure) -> ValueReading:
    """A blood pressure, or two tests named as one."""
    numbers, (first, second) = quantity.numbers, measure.parts
    is_pressure = first.unit == "mm[Hg]"
    if quantity.form in ("number", "range"):  # "BP in the 90s" is systolic
        return read(quantity, Measure(first, () if is_pressure else (second,)))
    if quantity.form not in ("ratio", "acuity"):
        return _as_written(quantity, Fit.OTHER_FORM)
    cut = len(numbers) // 2 + (len(numbers) == 3 and numbers[1] > numbers[0])  # 120-130/80
    upper, lower = (
        _of_numbers(quantity._replace(numbers=part), test)
        for part, test in ((numbers[:cut], first), (numbers[cut:], second))
    )
    if min(upper.fit, lower.fit) < Fit.DOUBTFUL or (is_pressure and numbers[0] <= numbers[-1]):
        return _as_written(quantity, Fit.IMPOSSIBLE)
    unit = upper.unit if is_pressure else quantity.unit
    return ValueReading(Fit.OWN_FORM, None, unit, upper.measurements + lower.measurements)
