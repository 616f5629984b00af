"""The rows of a CSV, TSV or Parquet file, as text, before a header is looked for."""

import csv
import datetime
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any, NamedTuple

from clinterm.base.database import connect, parquet_file, quoted
from clinterm.formats import limits
from clinterm.formats.decoding import decode
from clinterm.formats.files import File
from clinterm.formats.limits import Unreadable

Row = tuple[int, list[str]]  # the line on which it starts, and its cells

# What a spreadsheet would take for a formula. It is written after an apostrophe, and read without.
FORMULA = re.compile(r"'*(?:[=@\t\r]|[+-](?![\d.]*\Z))")
_BARRED_HEADER = re.compile(  # with a column of ids, and one of notes
    rb'(?i)(?=.*(?:\b|_)id\b)(?=.*(?:text|notes?|letter|report|body|narrative)"? ?(?:\||$))'
    rb'[\w" ]{1,40}(?:\|[\w" ]{1,40})+\|?'
)


def as_text(value: Any) -> str:
    """A cell as its owner sees it: 12 and not 12.0, a date without its midnight."""
    if isinstance(value, str):
        return value
    if value is None or str(value) in ("nan", "NaT", "<NA>"):
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    if isinstance(value, list):
        return "|".join(map(as_text, value))
    return decode(value) if isinstance(value, bytes) else str(value)


class Dialect(NamedTuple):
    delimiter: str
    padded: bool = False  # a space follows each delimiter, as people type them


def delimited_rows(file: File, dialect: Dialect) -> Iterator[Row]:
    for number, cells in _parsed(file.lines(), dialect):
        yield number, [x[1:] if x[:1] == "'" and FORMULA.match(x) else x for x in cells]


def dialect_of(file: File, expected: Iterable[str]) -> Dialect:
    """The one that sets off an expected column name, or else that gives the most even rows."""
    lines, size = [], 0
    for line in islice(file.lines(), 500):
        lines.append(line)
        if (size := size + len(line)) > 200_000:
            break
    wanted = set(map(column_key, expected))

    def trial(delimiter: str) -> tuple[tuple[int, float], Dialect]:
        rows = []
        with suppress(Unreadable):  # the sample may end inside a cell
            for _, cells in islice(_parsed(iter(lines), Dialect(delimiter)), 50):
                rows += [cells] if any(cells) else []
        names = ({column_key(cell.strip(' "')) for cell in cells} for cells in rows)
        headers = [cells for cells, keys in zip(rows, names, strict=True) if keys & wanted]
        header = max(headers, key=len, default=[])
        widths = Counter(len(cells) for cells in rows if len(cells) > 1)
        even = max(widths.values(), default=0) / max(len(rows), 1)
        padded = len(header) > 1 and all(cell.startswith(" ") for cell in header[1:])
        # Under a header of one name, delimiters are only the text's own punctuation.
        merit = min(len(header), 2), even if len(header) != 1 and (header or even > 0.5) else 0
        return merit, Dialect(delimiter, padded)

    delimiters = ",\t;|" if file.suffix == ".csv" else "\t,;|"
    return max(map(trial, delimiters), key=lambda each: each[0])[1]


def column_key(name: str) -> str:
    """A column's name, whatever its case and spacing."""
    return re.sub(r"[\s_-]+", "_", name.strip().lower()) if len(name) < 200 else name


def _parsed(lines: Iterator[str], dialect: Dialect) -> Iterator[Row]:
    delimiter, padded = dialect
    csv.field_size_limit(max(csv.field_size_limit(), limits.DOCUMENT_CHARACTERS))
    number, taken, again = 1, [], deque[str]()

    def source() -> Iterator[str]:
        while line := again.popleft() if again else next(lines, ""):
            taken.append(line)
            yield line

    while True:
        try:
            reader = csv.reader(source(), delimiter=delimiter, strict=True, skipinitialspace=padded)
            for cells in reader:
                yield number, cells
                number += len(taken)
                taken.clear()
            return
        except csv.Error as error:
            if "limit" in str(error):
                raise Unreadable(f"line {number}: a cell is too long, or a quote is open") from None
            if delimiter != "\t" and (len(taken) > 1 or "end of data" in str(error)):
                raise Unreadable(f"line {number}: a quotation mark is not closed") from None
        # Not quoting at all, but a cell that starts with a quotation: "Blurry" vision.
        yield number, taken[0].rstrip("\r\n").split(delimiter)
        again.extendleft(reversed(taken[1:]))
        number += 1
        taken.clear()


def parquet_rows(file: File) -> Iterator[Row]:
    import duckdb

    try:
        with file.on_disk() as path, connect(threads=1) as db:
            db.execute("SET TimeZone = 'UTC'")
            columns = db.execute(f"DESCRIBE FROM {parquet_file(path)}").fetchall()
            # Python would need another package to be given times with their zones.
            cells = ", ".join(
                quoted(name) + "::TIMESTAMP" * (kind == "TIMESTAMP WITH TIME ZONE")
                for name, kind, *_ in columns
            )
            result = db.execute(f"SELECT {cells} FROM {parquet_file(path)}")
            values = chain.from_iterable(iter(lambda: result.fetchmany(256), []))
            rows = chain([[name for name, *_ in columns]], values)
            yield from enumerate([*map(as_text, row)] for row in rows)
    except duckdb.Error as error:
        raise Unreadable("it is not Parquet, or is damaged") from error


def is_bar_delimited(head: bytes) -> bool:
    """Whether a text file opens as a table of notes: any titles, a header, then rows with bars."""
    lines = [*filter(bytes.strip, head.splitlines())]
    for at, line in enumerate(lines[:6]):
        if _BARRED_HEADER.fullmatch(line):
            rows = lines[at + 1 :]
            barred = sum(row.count(b"|") >= line.count(b"|") for row in rows)
            return at == 0 or 5 * barred > 4 * len(rows)
    return False
