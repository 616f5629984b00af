"""A column of dates, as hospitals export them."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any

from clinterm.base.errors import UsageError
from clinterm.base.messages import log
from clinterm.formats.rows import as_text

ORDERS = ("dmy", "mdy")

_NUMERIC = re.compile(r"(?:[A-Za-z]+,? )?(\d\d?)([/. -])(\d\d?)\2(?:\d{4}|\d\d)(?!\d)")
_SERIAL = re.compile(r"[1-7]\d{4}(?:[.,]\d+)?")  # Excel's count of days, from 1927 to 2119
_EXCEL_EPOCH = datetime(1899, 12, 30)
_COMPACT = re.compile(r"(\d{8})(\d{4}(?:\d\d)?)(?:\.\d+)?(?:[+-]\d{4}|Z)?")  # as in HL7
_SAS_TIME = re.compile(r"(?<=[A-Za-z]{3}\d{4}):")  # 04MAR2024:09:30:00
_MISSING = ("", "null", "na", "n/a", "none", "nat", "-", "\\n")


def check_order(order: str | None) -> None:
    if order not in (None, *ORDERS):
        raise UsageError("`date_order=` is dmy if the day comes first, or mdy if the month does.")


def parse_dates(cells: Iterable[Any], order: str | None = None) -> list[datetime | None]:
    """Each cell's date and time as written, with no zone, or None if it holds none.

    The order of day and month in 04/03/2024 is settled once, by `order` or by the other cells.
    """
    check_order(order)
    written = [as_text(cell).strip() for cell in cells]
    dates = dates_by_cell(written, order)
    if wrong := [row for row, x in enumerate(written, 1) if x in dates and dates[x] is None]:
        if not any(dates.values()):
            raise UsageError("`date_column=` holds no dates. Write them as 2024-03-28.")
        log.warning(
            "Documents whose date is not one, and so are undated: %d. The first is number %d.",
            len(wrong),
            wrong[0],
        )
    return list(map(dates.get, written))


def dates_by_cell(cells: Iterable[str], order: str | None) -> dict[str, datetime | None]:
    """For each distinct cell that is filled in, its date, or None if it is not one."""
    distinct = [each for each in dict.fromkeys(cells) if each.lower() not in _MISSING]
    day_first = _is_day_first(distinct, order)
    return {each: _parsed(each, day_first) for each in distinct}


def _is_day_first(dates: list[str], order: str | None) -> bool:
    pairs = {(int(x[1]), int(x[3])) for x in map(_NUMERIC.match, dates) if x}
    shown = {"dmy" if a > 12 else "mdy" for a, b in pairs if 0 < min(a, b) <= 12 < max(a, b) <= 31}
    if len(shown) > 1:
        raise UsageError(
            "In `date_column=`, some dates have the day first and others the month. "
            "Write them all in one way, such as 2024-03-28."
        )
    if order and shown - {order}:
        raise UsageError(f"`date_order=` is {order}, but some dates can only be {shown.pop()}.")
    if not order and not shown and any(a != b and max(a, b) <= 12 for a, b in pairs):
        raise UsageError(
            "The dates in `date_column=` could have the day or the month first. Give `date_order=` "
            "dmy if 04/03/2024 is in March, or mdy if it is in April."
        )
    return "dmy" in (order, *shown)


def _parsed(text: str, day_first: bool) -> datetime | None:
    if _SERIAL.fullmatch(text):
        return _EXCEL_EPOCH + timedelta(seconds=round(86400 * float(text.replace(",", "."))))
    if compact := _COMPACT.fullmatch(text):
        text = "T".join(compact.groups())
    with suppress(ValueError):  # a hundred times faster
        return datetime.fromisoformat(text).replace(tzinfo=None)
    from dateutil.parser import parse

    text, day_first = _SAS_TIME.sub(" ", text), day_first and bool(_NUMERIC.match(text))
    try:
        date = parse(text, default=datetime.min, dayfirst=day_first, ignoretz=True)
    except (ValueError, OverflowError):
        return None
    if date.year > datetime.now().year + 1 and str(date.year) not in text:  # "68" is 1968
        date = date.replace(year=date.year - 100)
    return date if date.year > 1800 else None
