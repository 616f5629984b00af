import pytest

from clinterm.base.files import listed
from clinterm.facts.units import converted, in_usual_unit, inferred_unit
from clinterm.terminology.core import core
from clinterm.text import unit_names


@pytest.mark.parametrize(
    ("number", "unit", "test", "usual"),
    [
        (220, "lbs", "weight", 99.79),
        (10, "stone", "weight", 63.5),
        (100.4, "°F", "temperature", 38),
        (100.4, "degrees", "temperature", 38),
        (48, "mmol/mol", "hemoglobin A1c", 6.54),
        (88.4, "μmol/L", "creatinine", 1),
        (95, "g/l", "hemoglobin", 9.5),
        (3.2, "mg/dL", "C-reactive protein", 32),
        (4500, "/mm3", "white blood cell count", 4.5),
        (4.5, "x10^9/L", "white blood cell count", 4.5),
        (138, "mEq/L", "sodium", 138),
        (85, "letters", "visual acuity", 0),
        (21, "units a week", "alcohol use", 21),
        (72, "", "weight", 72),
        (72, "mmHg", "weight", None),
        (72, "furlongs", "height", None),
        (72, "kg", "no such test", None),
    ],
)
def test_conversions(number, unit, test, usual):
    assert in_usual_unit(number, unit, test) == pytest.approx(usual, abs=0.01)


@pytest.mark.parametrize(
    ("number", "test", "unit"),
    [
        (99.1, "temperature", "[degF]"),
        (37.9, "temperature", "Cel"),
        (58, "temperature", None),
        (96, "creatinine", "umol/L"),
        (1.3, "creatinine", "mg/dL"),
        (120, "weight", None),
        (32, "blood glucose", None),
        (0.5, "visual acuity", None),
    ],
)
def test_a_unit_is_inferred_only_beyond_doubt(number, test, unit):
    assert inferred_unit(number, core().get(test)) == unit


def test_the_lists_name_tests_and_units_of_the_terminology():
    for line in listed("bare_numbers.txt"):
        tests, bands = (part.split("; ") for part in line.split(" | "))
        for test in tests:
            assert all(converted(1, x.split()[0], core().get(test)) is not None for x in bands), (
                test
            )
    for line in listed("findings.txt"):
        test, problems = line.split(" | ")
        assert core().get(test).unit
        assert all(map(core().get, problems.split("; "))), line


def test_every_unit_is_valid_ucum():
    parser = pytest.importorskip("ucumvert").get_ucum_parser()
    written = [*unit_names._ABOVE, *(f"mg/{each}" for each in unit_names._BELOW)]
    units = {*map(unit_names.ucum, [*written, "x 10^12/l", "cells/mm3", "per minute"])}
    for unit in (units | {concept.unit for concept in core()}) - {None}:
        parser.parse(unit)
