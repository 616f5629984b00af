"""Tables as people save them: any delimiter, a title above the header, empty rows."""

import io
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import Any

from clinterm.base.errors import ClintermError
from clinterm.base.messages import log
from clinterm.formats import rows as raw
from clinterm.formats.catalogue import BY_SUFFIX, FORMATS
from clinterm.formats.discovery import named_file
from clinterm.formats.files import File
from clinterm.formats.limits import DAMAGED, Unreadable
from clinterm.formats.records import Numbered, frame_records, json_lines, json_records
from clinterm.formats.rows import Row, as_text, column_key

_TITLE_ROWS = 30


@dataclass
class Rows:
    """A table's rows, to be read once. Iterating gives each row's line and its cells by name."""

    path: str
    header: list[str]  # as written
    cells: Iterator[Row]  # a row may be narrower than the header; a wider one is malformed

    @property
    def names(self) -> list[str]:
        return [name.strip().lower() for name in self.header]

    def __iter__(self) -> Iterator[tuple[int, dict[str, str]]]:
        names = self.names
        try:
            for line, cells in self.cells:
                if len(cells) > len(names):
                    raise Unreadable(too_wide(line))
                yield line, dict(zip_longest(names, map(str.strip, cells), fillvalue=""))
        except Unreadable as error:
            raise ClintermError(f"{self.path}: {error}.") from error


def too_wide(line: int) -> str:
    return f"line {line} has more cells than the header; put quotes around text with a delimiter"


def read_table(source: Any, expected: Sequence[str] = ()) -> Rows:
    """Open a CSV, TSV, spreadsheet, Parquet or JSON table, or a data frame, all of it as text.

    The header is the first row with one of the `expected` names, or else the first full row.
    """
    if hasattr(source, "columns"):
        return _objects("The table", frame_records(source))
    file = named_file(Path(source))
    try:
        return open_table(file, expected)
    except Unreadable as error:
        raise ClintermError(f"{source}: {error}.") from error


def open_table(file: File, expected: Sequence[str]) -> Rows:
    head = file.head()
    if head.startswith(b"PAR1") or file.suffix == ".parquet":
        cells = raw.parquet_rows(file)
        return Rows(file.path, next(cells)[1], cells)
    if head.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return _workbook(file, expected)
    if BY_SUFFIX.get(file.suffix) is FORMATS["xlsx"] and file.suffix != ".xls":  # often is TSV
        raise Unreadable(DAMAGED)
    if file.suffix in (".jsonl", ".ndjson", ".json"):
        return _objects(file.path, (json_records if file.suffix == ".json" else json_lines)(file))
    dialect = raw.dialect_of(file, expected)
    return _under_header(file.path, raw.delimited_rows(file, dialect), expected, dialect.delimiter)


def _under_header(path: str, rows: Iterable[Row], expected: Sequence[str], joiner: str) -> Rows:
    filled = (row for row in rows if any(map(str.strip, row[1])))
    top = list(islice(filled, _TITLE_ROWS))
    if not top:
        return Rows(path, [], iter(()))
    at = _header_among([cells for _, cells in top], expected)
    header = top[at][1]

    def body() -> Iterator[Row]:
        for line, cells in chain(top[at + 1 :], filled):
            if len(header) == 1:  # nothing to delimit, so nothing was quoted
                cells = [joiner.join(cells)]
            elif cells == header:  # exports that were joined end to end
                continue
            elif not any(map(str.strip, cells[len(header) :])):
                cells = cells[: len(header)]
            yield line, cells

    return Rows(path, header, body())


def _header_among(rows: list[list[str]], expected: Sequence[str]) -> int:
    wanted = set(map(column_key, expected))
    filled = [sum(1 for cell in cells if cell.strip()) for cells in rows]
    named = [at for at, cells in enumerate(rows) if wanted.intersection(map(column_key, cells))]
    if named:  # a title such as "Notes" has an expected name too, but stands alone
        return next((at for at in named if filled[at] > 1), named[0])
    usual = Counter(filled).most_common(1)[0][0]
    # A header may leave one cell empty, as above a data frame's index.
    return next(at for at, count in enumerate(filled) if count >= max(min(usual, 2), usual - 1))


def _workbook(file: File, expected: Sequence[str]) -> Rows:
    """The sheet that has an expected column, or else the most text, and any that continue it."""
    from clinterm.formats.isolation import isolated
    from clinterm.formats.zips import open_zip

    data = file.read()
    if data.startswith(b"PK"):
        open_zip(io.BytesIO(data), len(data)).close()  # which checks how far it expands
    wanted, tables = set(map(column_key, expected)), []
    for name, rows in isolated(raw.sheets, data):
        table = _under_header(file.path, rows, expected, " ")
        size = sum(len(cell) for _, cells in rows for cell in cells)
        if size:
            tables.append((not wanted.isdisjoint(map(column_key, table.header)), size, name, table))
    if not tables:
        return Rows(file.path, [], iter(()))
    best = max(tables, key=lambda each: each[:2])[-1]
    for named, _, name, table in tables:
        if table.names != best.names:
            tell = log.warning if named else log.info
            tell("%s: passed over the sheet %r, which has other columns.", file.path, name)
    alike = [table.cells for *_, table in tables if table.names == best.names]
    return Rows(file.path, best.header, chain(*alike))


def _objects(path: str, numbered: Iterable[Numbered]) -> Rows:
    records = []
    for line, record in numbered:
        if record is None:
            raise Unreadable(f"line {line} is not a JSON object")
        records.append((line, record))
    header = list(dict.fromkeys(name for _, record in records for name in record))
    cells = ((line, [as_text(record.get(name)) for name in header]) for line, record in records)
    return Rows(path, header, cells)
