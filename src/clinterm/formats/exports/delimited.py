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
_ODD_OPENINGS = (*" '=@+-",)  # a text that starts so may need quotes or an apostrophe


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


class _Cells(dict[Any, str]):
    """`_cell` of each distinct value of a column, worked out once."""

    def __init__(self, guard: bool) -> None:
        self._guard = guard

    def __missing__(self, value: Any) -> str:
        is_plain = type(value) is str and not (
            value.startswith(_ODD_OPENINGS) or _SEPARATOR.search(value)
        )
        cell = self[value] = value if is_plain else _cell(value, self._guard)
        return cell


def _cells(column: list[Any], declared: Any, guard: bool) -> Iterable[str]:
    types = {str} if declared is str else set(map(type, column))
    if types <= {int}:
        return map(repr, column)
    if {bool, int} <= types or {int, float} <= types:  # a dict would take 1, 1.0 and True as one
        return (_cell(value, guard) for value in column)
    return map(_Cells(guard).__getitem__, column)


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
