"""Tables as people save them: any delimiter, a title above the header, empty rows."""

import io
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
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
class OpenTable:
    """A table's rows, to be read once. Iterating gives each row's line and its cells by name."""

    path: str
    header: list[str]  # as written
    cells: Iterator[Row]  # a row may be narrower than the header; a wider one is malformed
    skipped: dict[str, str] = field(default_factory=dict)  # why each other sheet is not read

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


def read_table(source: Any, expected: Sequence[str] = ()) -> OpenTable:
    """Open a CSV, TSV, spreadsheet, Parquet or JSON table, or a data frame, all of it as text.

    The header is the first row with one of the `expected` names, or else the first full row.
    """
    if hasattr(source, "columns"):
        return _objects("The table", frame_records(source))
    file = named_file(Path(source))
    try:
        table = open_table(file, expected)
    except Unreadable as error:
        raise ClintermError(f"{source}: {error}.") from error
    for sheet, cause in table.skipped.items():
        log.warning("%s: passed over the sheet %r: %s.", source, sheet, cause)
    return table


def open_table(file: File, expected: Sequence[str]) -> OpenTable:
    head = file.head()
    if head.startswith(b"PAR1") or file.suffix == ".parquet":
        cells = raw.parquet_rows(file)
        return OpenTable(file.path, next(cells)[1], cells)
    if head.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return _workbook(file, expected)
    if BY_SUFFIX.get(file.suffix) is FORMATS["xlsx"] and file.suffix != ".xls":  # often is TSV
        raise Unreadable(DAMAGED)
    if file.suffix in (".jsonl", ".ndjson", ".json"):
        return _objects(file.path, (json_records if file.suffix == ".json" else json_lines)(file))
    dialect = raw.dialect_of(file, expected)
    return _under_header(file.path, raw.delimited_rows(file, dialect), expected, dialect.delimiter)


def _under_header(
    path: str, rows: Iterable[Row], expected: Sequence[str], joiner: str
) -> OpenTable:
    filled = (row for row in rows if any(map(str.strip, row[1])))
    top = list(islice(filled, _TITLE_ROWS))
    if not top:
        return OpenTable(path, [], iter(()))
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

    return OpenTable(path, header, body())


def _header_among(rows: list[list[str]], expected: Sequence[str]) -> int:
    wanted = set(map(column_key, expected))
    filled = [sum(1 for cell in cells if cell.strip()) for cells in rows]
    named = [at for at, cells in enumerate(rows) if wanted.intersection(map(column_key, cells))]
    if named:  # a title such as "Notes" has an expected name too, but stands alone
        return next((at for at in named if filled[at] > 1), named[0])
    usual = Counter(filled).most_common(1)[0][0]
    # A header may leave one cell empty, as above a data frame's index.
    return next(at for at, count in enumerate(filled) if count >= max(min(usual, 2), usual - 1))


def _workbook(file: File, expected: Sequence[str]) -> OpenTable:
    """The sheet with an expected column, or else the most text, and those with its main column."""
    from clinterm.formats.isolation import isolated
    from clinterm.formats.workbooks import sheets
    from clinterm.formats.zips import open_zip

    data = file.read()
    if data.startswith(b"PK"):
        open_zip(io.BytesIO(data), len(data)).close()  # which checks how far it expands
    tables, skipped, wanted = {}, {}, set(map(column_key, expected))
    sizes: dict[str, Counter[str]] = {}  # the characters in each column of each sheet
    for name, is_hidden, rows in isolated(sheets, data):
        table = _under_header(file.path, rows, expected, " ")
        if table.header and is_hidden:
            skipped[name] = "it is hidden; unhide or delete it"
        elif table.header:
            body, sizes[name] = list(table.cells), Counter()
            for at, key in enumerate(_keys(table.header)):
                sizes[name][key] = sum(len(cells[at]) for _, cells in body if at < len(cells))
            tables[name] = replace(table, cells=iter(body))
    if not tables:
        return OpenTable(file.path, [], iter(()), skipped)
    best = max(tables, key=lambda name: (not wanted.isdisjoint(sizes[name]), sizes[name].total()))
    asked = wanted.intersection(map(column_key, expected[:1]), sizes[best])
    main = asked.pop() if asked else sizes[best].most_common(1)[0][0]
    alike = [table for name, table in tables.items() if main in sizes[name]]
    for name in (name for name in tables if main not in sizes[name]):
        skipped[name] = (
            f"it lacks the main column of the sheet {best!r}; delete it, or save it apart"
        )
    header = {
        key: x for table in alike for key, x in zip(_keys(table.header), table.header, strict=True)
    }
    cells = chain.from_iterable(_laid_out(table, list(header)) for table in alike)
    return OpenTable(file.path, list(header.values()), cells, skipped)


def _keys(header: list[str]) -> list[str]:
    """A key for each column, even of two with one name."""
    keys = list(map(column_key, header))
    return [f"{key} {at}" if key in keys[:at] else key for at, key in enumerate(keys)]


def _laid_out(table: OpenTable, keys: list[str]) -> Iterator[Row]:
    """A sheet's rows under the columns of all the sheets."""
    own = _keys(table.header)
    for line, cells in table.cells:
        by_key = dict(zip(own, cells, strict=False))
        yield line, [by_key.get(key, "") for key in keys] + cells[len(own) :]


def _objects(path: str, numbered: Iterable[Numbered]) -> OpenTable:
    records = []
    for line, record in numbered:
        if record is None:
            raise Unreadable(f"line {line} is not a JSON object")
        records.append((line, record))
    header = list(dict.fromkeys(name for _, record in records for name in record))
    cells = ((line, [as_text(record.get(name)) for name in header]) for line, record in records)
    return OpenTable(path, header, cells)
