"""CSV and TSV in UTF-8, encoded by column, which is several times as fast as the `csv` module."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import IO, Any

from clinterm.base.table import Table
from clinterm.formats.catalogue import Writer
from clinterm.formats.exports.parts import alike
from clinterm.formats.rows import FORMULA

# A spreadsheet may split at any of these, whichever the file uses.
_SEPARATOR = re.compile(r'[,;\t"\r\n]')
_OPENING = re.compile("[ '=@+-]")  # a text that starts so may need quotes or an apostrophe


@dataclass
class _Part:
    columns: list[str]
    lines: bytes

    def __len__(self) -> int:
        return len(self.lines)


def _cell(value: Any, guard: bool = True) -> str:
    if not isinstance(value, str):
        return "" if value is None or value != value else str(value).lower()
    if guard and FORMULA.match(value):
        value = "'" + value
    quoted = value.startswith(" ") or _SEPARATOR.search(value)
    return '"' + value.replace('"', '""') + '"' if quoted else value


def _cells(column: list[Any], declared: Any, guard: bool) -> Iterable[str]:
    """`_cell` for each value, though it is called only for the few distinct ones that need it."""
    types = {str} if declared is str else set(map(type, column))
    if types <= {int}:
        return map(repr, column)
    if not guard and types == {str}:  # a database reads any quoted text as it is
        return ['"' + each.replace('"', '""') + '"' if each else "" for each in column]
    if {bool, int} <= types or {int, float} <= types:  # a set would take 1, 1.0 and True as one
        return (_cell(value, guard) for value in column)
    distinct = set(column)
    texts = set(filter(str.__instancecheck__, distinct))
    odd = [*(distinct - texts), *filter(_SEPARATOR.search, texts), *filter(_OPENING.match, texts)]
    written = {value: _cell(value, guard) for value in odd}
    return map(written.get, column, column) if written else column


def _writer(delimiter: str, guard: bool = True) -> Writer:
    def encode(table: Table) -> _Part:
        cells = [_cells(table.values(x), table.types.get(x), guard) for x in table.columns]
        lines = [*map(delimiter.join, zip(*cells, strict=True)), ""]
        return _Part(list(table.columns), "\n".join(lines).encode())

    def save(parts: Iterable[_Part], file: IO[bytes]) -> None:
        for number, part in enumerate(alike(parts)):
            if not number:
                file.write(delimiter.join(map(_cell, part.columns)).encode() + b"\n")
            file.write(part.lines)

    return Writer(save, table=encode)


CSV, TSV = _writer(","), _writer("\t")


def without_guard(writer: Writer) -> Writer:
    """For a database, where the apostrophe that keeps a cell from being a formula would be data."""
    return {CSV: _writer(",", False), TSV: _writer("\t", False)}.get(writer, writer)
