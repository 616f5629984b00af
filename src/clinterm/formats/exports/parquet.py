"""Parquet, written by DuckDB."""

import shutil
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, NamedTuple

import orjson

from clinterm.base.database import connect, quoted
from clinterm.base.table import Table
from clinterm.formats.catalogue import Writer
from clinterm.formats.exports.parts import alike

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_SQL_TYPES: dict[Any, str] = {
    str: "VARCHAR",
    int: "BIGINT",
    float: "DOUBLE",
    bool: "BOOLEAN",
    datetime: "TIMESTAMP",
    list[str]: "VARCHAR[]",
}
_HELD = 250_000  # rows in memory at a time
_OPTIONS = """(
    FORMAT parquet, COMPRESSION zstd, COMPRESSION_LEVEL 1, ROW_GROUP_SIZE 32768, USE_TMP_FILE false
)"""


class Encoded(NamedTuple):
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

    def insert(self, db: "DuckDBPyConnection", name: str, types: Mapping[str, str]) -> None:
        """Add the rows to the database's table of that name, which is made if need be."""
        unnested = ", ".join(
            f"""unnest(from_json(?, '["{kind}"]')) AS {quoted(column)}"""
            for column, kind in types.items()
        )
        arrays = [column.values.decode() for column in self.columns.values()]
        db.execute(f"CREATE TABLE IF NOT EXISTS {name} AS SELECT {unnested}", ["[]"] * len(arrays))
        db.execute(f"INSERT INTO {name} SELECT {unnested}", arrays)


def _encoded(values: list[Any], declared: Any) -> Encoded:
    if declared in _SQL_TYPES:
        return Encoded(_SQL_TYPES[declared], orjson.dumps(values, str, orjson.OPT_SERIALIZE_NUMPY))
    kinds = set(map(type, values)) - {type(None)}
    if not kinds:
        return Encoded(None, orjson.dumps(values))
    kind = float if kinds == {int, float} else kinds.pop() if len(kinds) == 1 else str
    return _encoded(values, {list: list[str]}.get(kind, kind if kind in _SQL_TYPES else str))


def write_parquet(parts: Iterable[Part], path: Path, grouped_by: Sequence[str] = ()) -> None:
    """Write into the file at `path`, which keeps its permissions.

    Each long stretch of rows is sorted by `grouped_by`, so a filter on those reads few of them.
    """
    order = f"ORDER BY {', '.join(map(quoted, grouped_by))}" if grouped_by else ""
    with connect(threads=1) as db, tempfile.TemporaryDirectory() as scratch:
        stretches: list[str] = []

        def set_aside() -> None:
            stretches.append(str(Path(scratch, f"{len(stretches)}.parquet")))
            db.execute(f"COPY (FROM held {order}) TO ? {_OPTIONS}", stretches[-1:])
            db.execute("DROP TABLE held")

        held, types = 0, dict[str, str]()
        for part in alike(parts):
            if held >= _HELD:
                set_aside()
                held = 0
            types = types or part.types()
            part.insert(db, "held", types)
            held += len(part)
        if stretches:
            set_aside()
            db.execute(f"COPY (FROM read_parquet($2)) TO $1 {_OPTIONS}", [str(path), stretches])
        else:
            db.execute(f"COPY (FROM held {order}) TO ? {_OPTIONS}", [str(path)])


def _save(parts: Iterable[Part], file: IO[bytes]) -> None:
    with tempfile.TemporaryDirectory() as scratch:  # DuckDB writes only to a path
        write_parquet(parts, path := Path(scratch, "table.parquet"))
        with path.open("rb") as written:
            shutil.copyfileobj(written, file)


WRITER = Writer(_save, table=Part)
