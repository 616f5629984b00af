"""Arithmetic on UCUM units, and each test's number in its usual unit."""

import functools
import re
from collections import Counter

from clinterm.base.files import listed
from clinterm.terminology.concept import Concept
from clinterm.text.unit_names import ucum

LOGMAR, LETTERS, SCORE = "{logMAR}", "{letters}", "{score}"
PACK_YEARS, UNITS_A_WEEK = "{pack}.a", "U/wk"
_HABITS = {"smoking": PACK_YEARS, "alcohol use": UNITS_A_WEEK}
_PREFIXES = {"k": 1e3, "d": 0.1, "c": 0.01, "m": 1e-3, "u": 1e-6, "n": 1e-9, "p": 1e-12, "f": 1e-15}
_METRIC = re.compile(r"([kdcmunpf]?)(g|L|mol|m|eq|osm|U|\[IU\]|kat|s|Gy|Pa)([23]?)")
# Each other unit's size, in the unit that follows it.
_SIZES = {
    "[lb_av]": (453.59237, "g"),
    "[oz_av]": (28.349523125, "g"),
    "[stone_av]": (6350.29318, "g"),
    "[in_i]": (0.0254, "m"),
    "[ft_i]": (0.3048, "m"),
    "mm[Hg]": (133.322, "Pa"),
    "cm[H2O]": (98.0665, "Pa"),
    "min": (60, "s"),
    "h": (3600, "s"),
    "d": (86400, "s"),
    "wk": (604800, "s"),
    "%": (0.01, ""),
}
_RARE = ("ukat/L",)  # so seldom used that they cast no doubt on a bare number

_Size = tuple[float, frozenset[tuple[str, int]]]  # a factor, and each base unit's power


@functools.lru_cache(1 << 10)
def _size(unit: str) -> _Size:
    factor, powers = 1.0, Counter[str]()
    for at, part in enumerate(re.split(r"/", unit)):
        sign = -1 if at else 1
        for atom in re.findall(r"(?:\{.*?\}|[^.()])+", part):
            if metric := _METRIC.fullmatch(atom):
                power = int(metric[3] or 1)
                size, base = _PREFIXES.get(metric[1], 1) ** power, metric[2].replace("[IU]", "U")
            elif number := re.fullmatch(r"(\d+)(?:\*(\d+))?", atom):
                power, size, base = 1, int(number[1]) ** int(number[2] or 1), ""
            else:
                power, (size, base) = 1, _SIZES.get(atom, (1, atom))
            factor *= size**sign
            powers[base] += sign * power
    return factor, frozenset((base, power) for base, power in powers.items() if base and power)


def factor_between(unit: str, other: str) -> float | None:
    """What turns a number in one unit into the other, if plain arithmetic can."""
    (size, kind), (other_size, other_kind) = _size(unit), _size(other)
    return size / other_size if kind == other_kind else None


def usual_unit(concept: Concept) -> str | None:
    """The unit in which the concept's values are compared."""
    return concept.unit or _HABITS.get(concept.name)


def converted(number: float, unit: str, concept: Concept) -> float | None:
    """A number in a UCUM unit, in the concept's usual one; None if the two do not convert."""
    usual = usual_unit(concept)
    if (unit, usual) == ("[degF]", "Cel"):
        return _rounded((number - 32) / 1.8)
    if (unit, usual) == (LETTERS, LOGMAR):
        return _rounded(1.7 - 0.02 * number)
    known = {usual: (1.0, 0.0), **concept.conversions} if usual else {}
    # Dictation leaves out what is below the line: "hemoglobin 9 grams", "a pressure of 14 mm".
    whole = [each for each in known if each == unit or each.startswith((f"{unit}/", f"{unit}["))]
    for each in whole or known:
        if (factor := 1 if whole else factor_between(unit, each)) is not None:
            if unit == "%" and each == "1" and usual == "%":
                continue
            return _rounded(number * factor * known[each][0] + known[each][1])
    return None


def _rounded(number: float) -> float:
    """Arithmetic's noise is dropped, so that 98.6 °F equals 37 °C."""
    return float(f"{number:.7g}") if abs(number) > 1e-12 else 0.0


def is_possible(number: float | None, concept: Concept) -> bool:
    low, high = concept.range or (0, float("inf"))
    return number is not None and low <= number <= high


@functools.cache
def _bands() -> dict[str, list[tuple[str, float, float]]]:
    bands: dict[str, list[tuple[str, float, float]]] = {}
    for line in listed("bare_numbers.txt"):
        names, units = (part.split("; ") for part in line.split(" | "))
        parsed = [(unit, float(low), float(high)) for unit, low, high in map(str.split, units)]
        bands |= dict.fromkeys(names, parsed)
    return bands


def inferred_unit(number: float, concept: Concept) -> str | None:
    """The unit of a number that was written with none, if the number leaves no doubt."""
    if bands := _bands().get(concept.name):
        return next((unit for unit, low, high in bands if low <= number <= high), None)
    if not concept.unit or concept.unit == LOGMAR:  # 0.5 may be logMAR or a decimal acuity
        return None
    units = [concept.unit, *(each for each in concept.conversions if each not in _RARE)]
    values = {converted(number, unit, concept): unit for unit in reversed(units)}
    possible = [unit for value, unit in values.items() if is_possible(value, concept)]
    return possible[0] if len(possible) == 1 else None


def could_be(number: float, concept: Concept) -> bool:
    """Whether a number with no unit is possible in any unit that the test is reported in."""
    units = [concept.unit or "", *concept.conversions]
    units += [unit for unit, _, _ in _bands().get(concept.name, ())]
    return any(is_possible(converted(number, unit, concept), concept) for unit in units)


def in_usual_unit(number: float, unit_text: str | None, concept: Concept | str) -> float | None:
    """A query's number in the test's usual unit, or None if its unit does not convert.

    Args:
        number: The number as it was written.
        unit_text: Its unit, as written (`lbs`, `°F`, `µmol/l`) or in UCUM. If empty, the usual one.
        concept: The test, or its name in the core terminology.
    """
    if isinstance(concept, str):
        from clinterm.terminology.core import core  # late, as a query must not wait for Numba

        found = core().get(concept)
    else:
        found = concept
    if not unit_text or not unit_text.strip():
        return number
    written = " ".join(unit_text.lower().replace("μ", "µ").replace("º", "°").split())
    unit = ucum(re.sub(r" (?:a|per) (?=day|week)", "/", written)) or unit_text.strip()
    if found and unit == "deg" and found.unit == "Cel":
        unit = inferred_unit(number, found) or unit
    return converted(number, unit, found) if found else None
