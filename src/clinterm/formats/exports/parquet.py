"""Parquet, written by DuckDB."""

import shutil
import tempfile
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import IO, Any, NamedTuple, Self

import orjson

from clinterm.base.database import connect, literal, quoted
from clinterm.base.table import Table
from clinterm.formats.catalogue import Writer
from clinterm.formats.exports.parts import alike

_SQL_TYPES: dict[Any, str] = {
    str: "VARCHAR",
    int: "BIGINT",
    float: "DOUBLE",
    bool: "BOOLEAN",
    datetime: "TIMESTAMP",
    list[str]: "VARCHAR[]",
}
_MEMORY = "400MB"
_OPTIONS = """(
    FORMAT parquet, COMPRESSION zstd, COMPRESSION_LEVEL 1, ROW_GROUP_SIZE 16384, USE_TMP_FILE false
)"""


class JsonColumn(NamedTuple):
    """A column as a JSON array, which DuckDB reads fast and with no other library."""

    type: str | None  # None if it has no values to tell by
    values: bytes


class Part:
    """A table, ready to be sent from a worker and written."""

    def __init__(self, table: Table) -> None:
        self._rows = len(table)
        self.columns = {n: _encoded(table.values(n), table.types.get(n)) for n in table.columns}

    def __len__(self) -> int:
        return self._rows

    def after(self, table: Table) -> "Part":
        """With the table's columns before its own."""
        joined = Part(table)
        joined.columns |= self.columns
        return joined

    def types(self) -> dict[str, str]:
        return {name: column.type or "VARCHAR" for name, column in self.columns.items()}


def _encoded(values: list[Any], declared: Any) -> JsonColumn:
    if declared in _SQL_TYPES:
        return JsonColumn(
            _SQL_TYPES[declared], orjson.dumps(values, str, orjson.OPT_SERIALIZE_NUMPY)
        )
    kinds = set(map(type, values)) - {type(None)}
    if not kinds:
        return JsonColumn(None, orjson.dumps(values))
    kind = float if kinds == {int, float} else kinds.pop() if len(kinds) == 1 else str
    return _encoded(values, list[str] if kind is list else kind if kind in _SQL_TYPES else str)


def _apart_in_any_case(types: dict[str, str]) -> dict[str, str]:
    """SQL's names have no case, so a user's column `Status` cannot stand beside our `status`."""
    apart: dict[str, str] = {}
    for name, kind in types.items():
        taken = {*map(str.lower, apart), *(each for each in types if each != name)}
        while name.lower() in taken:
            name = f"source_{name}"
        apart[name] = kind
    return apart


class ParquetWriter:
    """Writes any number of files. Rows that do not fit in memory wait in a private folder."""

    def __enter__(self) -> Self:
        self._scratch = tempfile.TemporaryDirectory()
        self._db = connect(threads=1)
        self._db.execute(f"SET temp_directory = {literal(self._scratch.name)}")
        self._db.execute(f"SET memory_limit = '{_MEMORY}'")
        # Folding constants would make an object of every value, which takes most of the time.
        self._db.execute("SET disabled_optimizers = 'expression_rewriter'")
        self._types: dict[str, dict[str, str]] = {}
        return self

    def __exit__(self, *_: object) -> None:
        self._db.close()
        self._scratch.cleanup()

    def write(self, parts: Iterable[Part], path: Path) -> None:
        """Write into the file at `path`, which keeps its permissions."""
        self._types.pop("held", None)
        for part in alike(parts):
            self.hold("held", part)
        self.save("FROM held", path)

    def hold(self, table: str, part: Part) -> None:
        """Add the rows to a table, which takes its columns from its first part."""
        if not (types := self._types.get(table)):
            types = self._types[table] = _apart_in_any_case(part.types())
            columns = ", ".join(f"{quoted(name)} {kind}" for name, kind in types.items())
            self._db.execute(f"CREATE OR REPLACE TABLE {table} ({columns})")
        lists = ", ".join(f"""unnest(from_json(?, '["{kind}"]'))""" for kind in types.values())
        arrays = [column.values.decode() for column in part.columns.values()]
        self._db.execute(f"INSERT INTO {table} SELECT {lists}", arrays)

    def save(self, query: str, path: Path) -> None:
        """Write the result of a query on the tables that are held."""
        self._db.execute(f"COPY ({query}) TO ? {_OPTIONS}", [str(path.absolute())])

    def interrupt(self) -> None:
        """Stop what another thread has under way."""
        self._db.interrupt()


def _save(parts: Iterable[Part], file: IO[bytes]) -> None:
    # DuckDB writes only to a path.
    with tempfile.TemporaryDirectory() as scratch, ParquetWriter() as writer:
        writer.write(parts, path := Path(scratch, "table.parquet"))
        with path.open("rb") as written:
            shutil.copyfileobj(written, file)


WRITER = Writer(_save, table=Part)
