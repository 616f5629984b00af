"""The table that the API returns."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import TYPE_CHECKING, Any, overload

if TYPE_CHECKING:
    import pandas
    import polars
    import pyarrow

_ARROW_TYPES = {str: "string", int: "int64", float: "float64", bool: "bool"}


class Table:
    """Named columns of one length, each a list or a NumPy array. `None` is a missing value.

    `table["name"]` is a column, `table[0]` a row as a dictionary, and `table[:5]` a smaller table.
    `types` are the declared types of any columns, which hold even if those have no values.
    """

    def __init__(self, columns: Mapping[str, Any], types: Mapping[str, Any] | None = None) -> None:
        self.columns, self.types = dict(columns), dict(types or {})

    @classmethod
    def from_rows(cls, names: Iterable[str], rows: Iterable[Iterable[Any]]) -> "Table":
        listed = [tuple(row) for row in rows]
        return cls({name: [row[at] for row in listed] for at, name in enumerate(names)})

    @classmethod
    def concatenate(cls, tables: Iterable["Table"]) -> "Table":
        parts = list(tables)
        names = parts[0].columns if parts else ()
        return cls(
            {
                name: list(chain.from_iterable(part.values(name) for part in parts))
                for name in names
            },
            parts[0].types if parts else None,
        )

    def __len__(self) -> int:
        return len(next(iter(self.columns.values()), ()))

    @overload
    def __getitem__(self, key: int) -> dict[str, Any]: ...
    @overload
    def __getitem__(self, key: slice) -> "Table": ...
    @overload
    def __getitem__(self, key: str) -> Any: ...
    def __getitem__(self, key: int | slice | str) -> Any:
        if isinstance(key, str):
            return self.columns[key]
        if isinstance(key, slice):
            return Table({name: column[key] for name, column in self.columns.items()}, self.types)
        row = range(len(self))[key]
        return next(iter(self[row : row + 1]))

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return (dict(zip(self.columns, row, strict=True)) for row in self.rows())

    def __repr__(self) -> str:
        rows = [tuple(self.columns), *self[:10].rows()]
        lines = [[" ".join(str("" if x is None else x).split())[:28] for x in r[:9]] for r in rows]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        shown = ("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)
        return "\n".join([*shown, f"[{len(self)} rows, {len(self.columns)} columns]"])

    def values(self, name: str) -> list[Any]:
        """A column as plain Python values."""
        column = self.columns[name]
        return column.tolist() if hasattr(column, "tolist") else column

    def rows(self) -> Iterator[tuple[Any, ...]]:
        return zip(*map(self.values, self.columns), strict=True)

    def take(self, positions: Iterable[int]) -> "Table":
        chosen = list(positions)
        columns = {name: self.values(name) for name in self.columns}
        return Table(
            {n: [values[at] for at in chosen] for n, values in columns.items()}, self.types
        )

    def to_arrow(self) -> "pyarrow.Table":
        import pyarrow

        types = {name: _ARROW_TYPES.get(kind) for name, kind in self.types.items()}
        return pyarrow.table({n: pyarrow.array(x, types.get(n)) for n, x in self.columns.items()})

    def to_pandas(self) -> "pandas.DataFrame":
        import pandas

        return pandas.DataFrame(self.columns)

    def to_polars(self) -> "polars.DataFrame":
        import polars

        types = {name: kind for name, kind in self.types.items() if kind in _ARROW_TYPES}
        columns = {name: self.values(name) for name in self.columns}
        return polars.DataFrame(columns, schema_overrides=types, strict=False)
