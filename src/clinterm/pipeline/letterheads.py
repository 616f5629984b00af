"""Whose each letter is, and its date, where no table says so."""

import re
import secrets
from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import blake2b

from clinterm.base.errors import UsageError
from clinterm.pipeline.options import RunOptions
from clinterm.text.document import Document

PATIENT, DATE = "patient", "date"  # the kept columns that are filled
_HEAD = 2000  # characters

_NUMBER = r"(?:number|num|no|id|identifier|\#)"
_NUMBERED = rf"(?:hosp|hospital|record|unit|patient|pt|chart|case\ ?note|file)(?=[\s.]*{_NUMBER})"
_AFTER_LABEL = rf"(?![a-z])(?:[\s.]*{_NUMBER})?[\s.:\#|-]{{0,12}}"
_RECORD = r"""(
    \d{3}\ \d{3}\ \d{4}(?![\d/.-]\d)                 # as an NHS number is written
  | (?:[a-z]{1,5}-?|(?-i:[A-Z]{1,3})\ )?\d[a-z\d]*(?:-[a-z\d]+)*(?![a-z\d]|[/.]\d)
)"""
# The hospital's own number comes first, as a letter that has a national one mostly has that too.
_RECORD_NUMBERS = [
    re.compile(rf"\b(?:{label}){_AFTER_LABEL}{_RECORD}", re.IGNORECASE | re.VERBOSE)
    for label in (
        rf"mrn | u\.?r\.?n? | crn | pas | medical\ record | mr(?=\ ?\#) | {_NUMBERED}",
        r"nhs | chi | nhi | ihi | h&c",
    )
]

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_DATE = rf"""(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,?\ )?(
    \d{{4}}-\d\d-\d\d | \d\d?(?P<mark>[/.-])\d\d?(?P=mark)(?:\d{{4}}|\d\d)
  | {_DAY}(?:\ of)?[ -]{_MONTH},?[ -](?:\d{{4}}|(?<=-)\d\d) | {_MONTH}\ {_DAY},?\ \d{{4}}
)(?!\d)"""
_VISIT = "clinic|visit|service|appointment|attendance|consultation|encounter|exam|examination"
_VISIT += "|procedure|operation|surgery|discharge"
_CELL = r"(?:^|\t|\ \ |[|(])\ ?"  # the start of a line, or of a table's cell
_DATES = [
    re.compile(pattern, re.IGNORECASE | re.MULTILINE | re.VERBOSE)
    for pattern in (
        rf"""(?<!next\ )(?<!last\ )(?<!previous\ )\b(?:date\ of\ (?:{_VISIT})|(?:{_VISIT})\ date|dos
             |date\ seen|clinic(?=:))[\s:|-]{{0,12}}{_DATE}""",
        rf"""(?:{_CELL}(?:letter\ )?date(?:\ of\ letter)?|\b(?:dictated|typed)(?:\ on)?)
             [\s:|-]{{0,12}}{_DATE}""",
        rf"{_CELL}{_DATE}\.?(?=\ ?\r?$|\t|\ \ )",
    )
]
_BIRTH = re.compile(r"(?i)\b(?:birth(?: ?date)?|born|d\.?o\.?b)\W*\Z")


@dataclass(frozen=True)
class Letterheads:
    """Fills the kept columns `patient` and `date`. A patient is a hash, made with the salt."""

    patient_from: str | None
    date_from: str | None
    salt: str

    @classmethod
    def of(cls, options: RunOptions, salt: str) -> "Letterheads":
        patient_from, date_from = options.get("patient_from"), options.get("date_from")
        if patient_from not in (None, "letter", "folder") or date_from not in (None, "letter"):
            raise UsageError('`patient_from=` is "letter" or "folder"; `date_from=` is "letter".')
        if patient_from and options.get("patient_column"):
            raise UsageError("Give `patient_from=` or `patient_column=`, but not both.")
        if date_from and options.get("date_column"):
            raise UsageError("Give `date_from=` or `date_column=`, but not both.")
        return cls(patient_from, date_from, salt or (secrets.token_hex(16) if patient_from else ""))

    def fill(self, documents: Iterable[Document]) -> None:
        """Their texts must not be masked yet."""
        for document in documents if self.patient_from or self.date_from else ():
            head, found = document.text[:_HEAD], {}
            if self.patient_from == "letter":
                found[PATIENT] = self._hashed(record_number(head))
            elif self.patient_from:
                folder, within, _ = document.id.partition("/")
                found[PATIENT] = self._hashed(within and folder)
            if self.date_from:
                found[DATE] = letter_date(head)
            document.columns = document.columns | found

    def _hashed(self, name: str) -> str:
        # The P keeps a spreadsheet from taking a hash such as 12e45 for a number.
        digest = blake2b(name.encode(), digest_size=8, key=self.salt.encode()).hexdigest()
        return name and f"P{digest}"


def record_number(head: str) -> str:
    """The labelled record number, the same however it is spaced or padded; or else ""."""
    for pattern in _RECORD_NUMBERS:
        for found in pattern.finditer(head):
            if len(re.findall(r"\d", found[1])) >= 4:
                return re.sub(r"\W", "", found[1]).upper().lstrip("0")
    return ""


def letter_date(head: str) -> str:
    """As written: that of the visit, or else of the letter, or else one that stands alone."""
    for pattern in _DATES:
        dates = (x for x in pattern.finditer(head) if not _BIRTH.search(head, 0, x.start(1)))
        if found := max(dates, key=_year, default=None):  # a birth date may have no label
            return found[1]
    return ""


def _year(date: re.Match[str]) -> str:
    return year[0] if (year := re.search(r"\d{4}", date[1])) else "2000"
