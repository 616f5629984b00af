"""Several named queries at once: the abstraction sheet of an audit."""

from collections.abc import Mapping
from pathlib import Path

from clinterm.base.errors import UsageError
from clinterm.base.table import Table
from clinterm.query import conditions
from clinterm.query.search import Search, described


def read_queries(path: str | Path) -> dict[str, str]:
    """A table's queries by their names. One with no name is called by its own words."""
    from clinterm.formats.tables import read_table

    rows, named = read_table(path, ["query"]), dict[str, str]()
    if "query" not in rows.names:
        raise UsageError(f"{path} needs a column 'query', and may have a column 'name'.")
    for _, row in rows:
        query, name = row["query"].strip(), row.get("name", "").strip()
        if (name or query) in named:
            raise UsageError(f"{path} has two queries called {name or query!r}.")
        if name or query:
            named[name or query] = query
    return named


def sheet(searches: Mapping[str, Search], limit: int | None = None) -> Table:
    """A row for every document or patient, and a column of true or false for each query."""
    first = next(iter(searches.values()))
    if first.unit in searches:
        raise UsageError(f"A query cannot be called {first.unit!r}.")
    joined = " ".join(f"JOIN {x.name} USING (unit)" for x in searches.values() if x is not first)
    picked = ", ".join(f"{each.name}.picked AS {each.name}" for each in searches.values())
    page = "" if limit is None else f"ORDER BY unit LIMIT {int(limit)}"
    units = f"(SELECT unit, {picked} FROM {first.name} {joined} {page})"
    scope = conditions.scope(first.folder, first.patients)
    columns = {name: search.name for name, search in searches.items()}
    return described(first.folder, first.patients, scope, units, columns)


def sheet_counts(searches: Mapping[str, Search]) -> Table:
    """A row for each query or, if they are split into groups, for each query and group."""
    first = next(iter(searches.values()))
    tables = [
        Table({"query": [name] * len(x := search.counts())} | x.columns)
        for name, search in searches.items()
    ]
    table = Table.concatenate(tables)
    return table if first.by else Table({n: x for n, x in table.columns.items() if n != "group"})
