"""A run's results as the sheets of one workbook, for people to read."""

from collections.abc import Iterable, Iterator

from clinterm.base.table import Table
from clinterm.facts.tables import medications_table, values_table
from clinterm.formats.tagged import kept_columns
from clinterm.query.counts import concepts_table, shared_concepts
from clinterm.query.folder import Folder
from clinterm.query.withholding import Withholding
from clinterm.store.folder import Store

_SHOWN = (
    *("document", "concept", "text", "label", "assertion", "status", "laterality", "section"),
    *("codes", "start", "end"),
)


def sheets(store: Store) -> dict[str, Iterable[Table]]:
    with Folder(store.results) as folder:
        counted = shared_concepts(folder, Withholding())  # the other sheets withhold nothing
        concepts = concepts_table(counted, folder.settings["patients"])
    return {
        "concepts": [concepts],
        "problems": _mentions(store, problems=True),
        "medications": map(medications_table, store.batches()),
        "values": map(values_table, store.batches()),
        "other mentions": _mentions(store, problems=False),
    }


def _mentions(store: Store, problems: bool) -> Iterator[Table]:
    """The problems, or else all that is neither a problem nor a drug."""
    for tagged in store.batches():
        table = tagged.table()
        categories = table.columns.get("category") or [None] * len(table)
        rows = (
            row
            for row, (label, category) in enumerate(zip(table["label"], categories, strict=True))
            if (label == "problem") == problems and category != "drug"
        )
        kept = list(table.columns)[len(table.columns) - len(kept_columns(tagged.documents, {})) :]
        names = [name for name in (*_SHOWN, *kept) if name in table.columns]
        yield Table({name: table[name] for name in names}).take(rows)
