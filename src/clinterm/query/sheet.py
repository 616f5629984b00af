"""Several named queries at once: the abstraction sheet of an audit."""

from collections.abc import Mapping
from pathlib import Path

from clinterm.base.errors import UsageError
from clinterm.base.table import Table
from clinterm.query.listing import listed
from clinterm.query.search import Search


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
    first, *others = searches.values()
    if first.unit in searches:
        raise UsageError(f"A query cannot be called {first.unit!r}.")
    columns = {name: search.verdicts for name, search in searches.items()}
    units = first.folder.keep(f"""
        SELECT unit, {", ".join(f"{each}.picked AS {each}" for each in columns.values())}
        FROM {first.verdicts} {" ".join(f"JOIN {each.verdicts} USING (unit)" for each in others)}
        ORDER BY unit LIMIT {"ALL" if limit is None else int(limit)}""")
    return listed(first.folder, first.patients, units, columns)


def sheet_counts(searches: Mapping[str, Search]) -> Table:
    """A row for each query or, if they are split into groups, for each query and group."""
    counts = {name: search.counts() for name, search in searches.items()}
    table = Table.concatenate(Table({"query": [n] * len(x)} | x.columns) for n, x in counts.items())
    if not any(search.by for search in searches.values()):
        del table.columns["group"]
    return table
