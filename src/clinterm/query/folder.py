"""A folder that `run` wrote, opened for questions."""

import functools
import itertools
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import duckdb
import orjson

from clinterm.base.database import connect, parquet_file
from clinterm.base.errors import ClintermError, UsageError
from clinterm.base.table import Table
from clinterm.query.layout import FORMAT, LEXICON, NAMES, SETTINGS, TABLES

if TYPE_CHECKING:
    from clinterm.linking.linker import Linker


class Folder:
    """A connection to the folder's tables, for one thread. It is cheap to open.

    `tables` gives other places for the files, such as drafts.
    """

    def __init__(self, path: str | Path, tables: Mapping[str, Path] | None = None) -> None:
        self.path = Path(path)
        self._tables, self._numbers = tables or {}, itertools.count()
        self.settings = self._settings()
        self.db = connect()
        self.db.execute("SET parquet_metadata_cache = true")
        try:
            for name in NAMES:
                source = parquet_file(self._file(f"{name}.parquet"))
                self.db.execute(f"CREATE VIEW {name} AS FROM {source}")
        except duckdb.Error:
            raise self._damaged() from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.db.close()

    @property
    def kept(self) -> dict[str, str]:
        """Each kept column's name in the table of documents, by its own name."""
        return self.settings["kept"]

    def lacks(self, stage: str) -> bool:
        """Whether the run left out `context`, `link` or `facts`, and no input made up for it."""
        if stage not in self.settings.get("left_out", ()):
            return False
        given = {"context": "mentions WHERE assertion NOT NULL", "facts": "measurements"}.get(stage)
        return not (given and self.column(f"SELECT 1 FROM {given} LIMIT 1"))

    @functools.cached_property
    def linker(self) -> "Linker":
        """With the lexicons that the run had. It takes a while to open, so is the last resort."""
        from clinterm.linking.linker import Linker

        given = self.settings["lexicons"]
        return Linker([self._file(LEXICON) if each == LEXICON else each for each in given])

    def table(self, sql: str, values: Sequence[Any] | Mapping[str, Any] = ()) -> Table:
        """The result of any SQL over the views that `layout.NAMES` lists."""
        rows = self.db.execute(sql, values).fetchall()
        names = [each[0] for each in self.db.description]
        columns = map(list, zip(*rows, strict=True)) if rows else ([] for _ in names)
        return Table(dict(zip(names, columns, strict=True)))

    def keep(self, sql: str) -> str:
        """Keep a result until the folder is closed, and give its table's name."""
        name = f"kept_{next(self._numbers)}"
        self.db.execute(f"CREATE TABLE {name} AS {sql}")
        return name

    def column(self, sql: str, *values: Any) -> list[Any]:
        return [row[0] for row in self.db.execute(sql, values).fetchall()]

    def _file(self, name: str) -> Path:
        return self._tables.get(name) or (self.path / TABLES / name).absolute()

    def _settings(self) -> dict[str, Any]:
        again = f"clinterm run LETTERS -o {self.path}"
        if not self._file(SETTINGS).is_file():
            if (self.path / "mentions.csv").is_file():
                raise ClintermError(
                    f"{self.path} has no tables to ask, as an earlier clinterm wrote it. Run the "
                    f"letters again, which keeps all votes and corrections: {again}"
                )
            raise UsageError(f"{self.path} is not a folder of results. Make one with: {again}")
        with suppress(ValueError, KeyError, TypeError):
            settings = orjson.loads(self._file(SETTINGS).read_bytes())
            if settings["format"] == FORMAT:
                return settings
        raise self._damaged()

    def _damaged(self) -> ClintermError:
        return ClintermError(
            f"The tables in {self.path} are damaged, or of another version of clinterm. Delete "
            f"{self.path / TABLES} and run the letters again."
        )


def salt_of(folder: Path) -> str:
    """A folder keeps its salt, if it has had one, so that a patient's hash outlasts every run."""
    with suppress(FileNotFoundError, ValueError, KeyError, TypeError):
        return str(orjson.loads((folder / TABLES / SETTINGS).read_bytes())["salt"])
    return ""
