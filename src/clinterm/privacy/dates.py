"""Shifting a date, and writing it as it was written."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import date, timedelta

from clinterm.privacy.words import cues

OLDEST = 89  # years; an earlier date of birth gives away a greater age

_MONTHS = (
    "January February March April May June July August September October November December"
).split()
_FIELD = re.compile(r"(?i)(?<=\d)[T ]\d\d?:[\d:.]+(?:Z| ?[ap]m)?|(\d+)(st|nd|rd|th)?|([^\W\d_]+)")
_COMPACT = re.compile(r"((?:19|20)\d\d)(\d\d)(\d\d)")
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_NUMERIC = re.compile(r"(?<![\d/.:–-])(\d\d?)( ?[/.–-] ?| )(\d\d?)(?!\d)(\2\d\d)?")
_MONTH = "|".join(month[:3] for month in _MONTHS)
_DAY_THEN_WORD = re.compile(rf"(?i)(?<!\d)\d\d?(?:st|nd|rd|th)? (?:of )?(?:{_MONTH})")
_WORD_THEN_DAY = re.compile(rf"(?i)(?:{_MONTH})[a-z]*\.? \d\d?(?!\d)")
_AGREED = 0.9  # the share of documents whose order is the whole input's
_PLAIN_WORDS = frozenset("of the last this next mid early late".split())


class Calendar:
    """Shifts the `dates` of one document. `order` is "dmy", "mdy", or None if it is not known."""

    def __init__(self, dates: Sequence[str], shift: timedelta, order: str | None) -> None:
        self._shift, self._order = shift, order
        years = [int(year) for each in dates for year in _YEAR.findall(each)]
        recent = [year for year in years if year >= 1990]  # an earlier one is a birth
        self._year = max(recent, default=date.today().year)

    def shifted(self, written: str) -> str | None:
        """None if it is no single day or month, as a holiday, a range or a doubtful date is not."""
        if compact := _COMPACT.fullmatch(written):
            dashed = self.shifted("-".join(compact.groups()))
            return dashed and dashed.replace("-", "")
        fields = [x for x in _FIELD.finditer(written) if x[1] or (x[3] and not _is_plain(x[3]))]
        roles = self._roles(written, fields)
        if not roles:
            return None
        values = {role: _value(field) for role, field in zip(roles, fields, strict=True)}
        year = values.get("y", self._year)
        if year < 100:
            year += 2000 if year <= self._year % 100 + 2 else 1900
        try:
            moved = date(year, values["m"], values.get("d", 15)) + self._shift
        except (ValueError, OverflowError):
            return None
        if self._year - year > OLDEST:
            return None
        padded = "y" in roles and " " not in written and all(len(x[0]) > 1 for x in fields)
        padded |= any((x[1] or "").startswith("0") for x in fields[:2] if len(roles) > 1)
        for role, field in reversed(list(zip(roles, fields, strict=True))):
            text = _written(role, field, moved, padded)
            written = written[: field.start()] + text + written[field.end() :]
        return written

    def _roles(self, written: str, fields: list[re.Match[str]]) -> str:
        """Which field is the day, the month and the year, such as "dmy"; or ""."""
        shape = "".join(map(_shape, fields))
        if "'" in written or "’" in written:  # Jan '23
            shape = shape.removesuffix("n") + "Y" * shape.endswith("n")
        if shape in ("nn", "nnn", "nnY"):
            first, second = (int(field[1]) for field in fields[:2])
            if not self._order and max(first, second) <= 12:
                return ""
            day_first = first > 12 or (self._order == "dmy" and second <= 12)
            return ("dm" if day_first else "md") + "y" * (len(shape) > 2)
        orders = {"M": "m", "nM": "dm", "Mn": "md", "MY": "my", "nY": "my", "Ynn": "ymd"}
        orders |= {"nMY": "dmy", "nMn": "dmy", "MnY": "mdy", "YMn": "ymd", "Mnn": "mdy"}
        return "" if shape == "Mnn" and "-" in written else orders.get(shape, "")


def is_ambiguous(written: str) -> bool:
    """Whether the day or the month could be first. That matters even for 01/01, once shifted."""
    found = _NUMERIC.search(written)
    return found is not None and max(int(found[1]), int(found[3])) <= 12


def orders_shown(dates: Iterable[str]) -> frozenset[str]:
    """What dates show of their order: "dmy" or "mdy", or "d M" or "M d" if the month is a word."""
    shown = set()
    for written in dates:
        if (found := _NUMERIC.search(written)) and found[4]:
            first, second = int(found[1]), int(found[3])
            if 0 < min(first, second) <= 12 < max(first, second) <= 31:
                shown.add("dmy" if first > 12 else "mdy")
        elif _DAY_THEN_WORD.search(written):
            shown.add("d M")
        elif _WORD_THEN_DAY.search(written):
            shown.add("M d")
    return frozenset(shown)


class DateOrder:
    """Settles the order of day and month, once it has been shown every document of the input."""

    def __init__(self) -> None:
        self._documents = Counter[str]()
        self._patients: dict[str, frozenset[str]] = {}

    def add(self, patient: str, shown: frozenset[str]) -> None:
        self._documents.update(shown)
        if patient and shown:
            self._patients[patient] = self._patients.get(patient, shown) | shown

    def of(self, patient: str, shown: frozenset[str]) -> str | None:
        """The input's order, unless a patient's or a document's own dates prove another."""
        own = self._patients.get(patient, shown) & {"dmy", "mdy"}
        if len(own) == 1:
            return next(iter(own))
        counts = self._documents
        for day_first, month_first in (("dmy", "mdy"), ("d M", "M d")):
            if total := counts[day_first] + counts[month_first]:
                share = counts[day_first] / total
                return "dmy" if share >= _AGREED else "mdy" if share <= 1 - _AGREED else None
        return None


def _is_plain(word: str) -> bool:
    return word.lower() in _PLAIN_WORDS or cues().get(word.lower()) == "weekday"


def _shape(field: re.Match[str]) -> str:
    """M for a month's name, Y for what can only be a year, n for a small number, else ?."""
    if field[3]:
        return "M" if cues().get(field[3].lower()) == "month" else "?"
    return "?" if len(field[1]) not in (1, 2, 4) else "Y" if int(field[1]) > 31 else "n"


def _value(field: re.Match[str]) -> int:
    if field[1]:
        return int(field[1])
    return [month[:3] for month in _MONTHS].index(field[3][:3].title()) + 1


def _written(role: str, field: re.Match[str], day: date, padded: bool) -> str:
    if field[3]:
        name = _MONTHS[day.month - 1]
        return in_case_of(field[3], name if field[3].title() in _MONTHS else name[:3])
    if role == "y":
        return str(day.year)[-max(len(field[1]), 2) :]
    number = day.day if role == "d" else day.month
    if field[2]:
        ending = {1: "st", 2: "nd", 3: "rd"}.get(1 if number == 31 else number % 20, "th")
        return f"{number}{in_case_of(field[2], ending)}"
    return f"{number:02}" if padded else str(number)


def in_case_of(model: str, word: str) -> str:
    return word.upper() if model.isupper() else word.lower() if model.islower() else word
