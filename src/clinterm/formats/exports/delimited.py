"""CSV and TSV in UTF-8, encoded by column, which is several times as fast as the `csv` module."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import IO, Any

from clinterm.base.table import Table
from clinterm.formats.catalogue import Writer
from clinterm.formats.exports.parts import alike
from clinterm.formats.rows import FORMULA
from clinterm.formats.tagged import per_value

# A spreadsheet may split at any of these, whichever the file uses.
_NEEDS_QUOTES = re.compile(r'[,;\t"\r\n]|^ ')


@dataclass
class _Part:
    columns: list[str]
    lines: bytes

    def __len__(self) -> int:
        return len(self.lines)


def _cell(value: Any) -> str:
    if not isinstance(value, str):
        return "" if value is None or value != value else str(value).lower()
    if FORMULA.match(value):
        value = "'" + value
    return '"' + value.replace('"', '""') + '"' if _NEEDS_QUOTES.search(value) else value


def _writer(delimiter: str) -> Writer:
    def encode(table: Table) -> _Part:
        cells = [per_value(_cell, table.values(name)) for name in table.columns]
        lines = [*map(delimiter.join, zip(*cells, strict=True)), ""]
        return _Part(list(table.columns), "\n".join(lines).encode())

    def save(parts: Iterable[_Part], file: IO[bytes]) -> None:
        for number, part in enumerate(alike(parts)):
            if not number:
                file.write(delimiter.join(map(_cell, part.columns)).encode() + b"\n")
            file.write(part.lines)

    return Writer(save, table=encode)


CSV, TSV = _writer(","), _writer("\t")
