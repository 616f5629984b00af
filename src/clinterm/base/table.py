"""The table that the API returns."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from typing import Any

import numpy as np


class Table:
    """Named columns of one length, each a list or a NumPy array. `None` is a missing value."""

    def __init__(self, columns: Mapping[str, Any]) -> None:
        self.columns = dict(columns)

    @classmethod
    def from_rows(cls, names: Iterable[str], rows: Iterable[Iterable[Any]]) -> "Table":
        listed = [tuple(row) for row in rows]
        return cls({name: [row[at] for row in listed] for at, name in enumerate(names)})

    @classmethod
    def concatenate(cls, tables: Iterable["Table"]) -> "Table":
        parts = list(tables)
        names = parts[0].columns if parts else ()
        return cls(
            {name: list(chain.from_iterable(part.values(name) for part in parts)) for name in names}
        )

    def __len__(self) -> int:
        return len(next(iter(self.columns.values()), ()))

    def __getitem__(self, name: str) -> Any:
        return self.columns[name]

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return (dict(zip(self.columns, row, strict=True)) for row in self.rows())

    def __repr__(self) -> str:
        lines = [tuple(self.columns), *islice(self.rows(), 10)]
        shown = ("  ".join(f"{cell!s:<14.14}" for cell in line[:8]).rstrip() for line in lines)
        return "\n".join([*shown, f"[{len(self)} rows, {len(self.columns)} columns]"])

    def values(self, name: str) -> list[Any]:
        """A column as plain Python values."""
        column = self.columns[name]
        return column.tolist() if isinstance(column, np.ndarray) else column

    def rows(self) -> Iterator[tuple[Any, ...]]:
        return zip(*map(self.values, self.columns), strict=True)

    def take(self, positions: Iterable[int]) -> "Table":
        chosen = list(positions)
        columns = {name: self.values(name) for name in self.columns}
        return Table({name: [values[at] for at in chosen] for name, values in columns.items()})

    def to_arrow(self) -> Any:
        import pyarrow

        return pyarrow.table(self.columns)

    def to_pandas(self) -> Any:
        import pandas

        return pandas.DataFrame(self.columns)

    def to_polars(self) -> Any:
        import polars

        return polars.from_arrow(self.to_arrow())
