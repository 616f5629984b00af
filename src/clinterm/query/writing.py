"""In the parent: the folder's tables, from each batch's rows."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

import orjson

from clinterm.base.table import Table
from clinterm.formats.exports.parquet import ParquetWriter, Part
from clinterm.query.concepts import concepts_of
from clinterm.query.layout import FORMAT, SETTINGS
from clinterm.query.rows import Rows, Wording
from clinterm.terminology.concept import Terminology

_REGISTERED = ("document", "words", "mentions", "status", "cause", "duplicate_of")
_ORDER = ("concept_number", "number", "start")  # a query then reads a few stretches of the file


def write_mentions(
    batches: Iterable[Rows],
    terminology: Terminology,
    may_share: Callable[[str], bool],
    drafts: Mapping[str, Path],
) -> None:
    """All the tables but that of documents. `batches` is gone through more than once."""
    wordings = Counter[Wording]()
    for rows in batches:
        wordings.update(rows.wordings)
    types = {**Wording.__annotations__, "mentions": int}
    listed = Table.from_rows(types, ((*each, count) for each, count in sorted(wordings.items())))
    concepts = concepts_of(wordings, terminology, may_share)
    numbers = dict(zip(concepts["concept"], concepts["concept_number"], strict=True))
    with ParquetWriter() as writer:
        writer.write([Part(Table(listed.columns, types))], drafts["wordings.parquet"])
        writer.write([Part(concepts)], drafts["concepts.parquet"])
        for name in ("mentions", "measurements"):
            writer.write(_numbered(batches, name, numbers), drafts[f"{name}.parquet"], _ORDER)


def write_documents(
    documents: Table,
    kept: Mapping[str, list[str]],
    patients: Sequence[str] | None,
    dates: Sequence[datetime | None] | None,
    settings: Mapping[str, Any],
    drafts: Mapping[str, Path],
) -> None:
    """`documents` is the table of documents.csv, and `kept` has the kept columns by their names."""
    numbers, statuses = range(len(documents)), documents["status"]
    whose = [each or None for each in patients or [""] * len(numbers)]
    when = dates or [None] * len(numbers)
    first = dict(zip(reversed(whose), reversed(numbers), strict=True))
    # An undated document is never the latest word, unless none has a date.
    by_date = sorted(numbers, key=lambda number: when[number] or datetime.min)
    columns = {
        "number": list(numbers),
        **{name: documents[name] for name in _REGISTERED},
        "patient": whose,
        "date": list(when),
        "patient_number": [
            first[patient] if patient and status != "unreadable" else None
            for patient, status in zip(whose, statuses, strict=True)
        ],
        "sequence": sorted(numbers, key=by_date.__getitem__),
    }
    stored = {}
    for name, values in kept.items():
        stored[name] = name
        while stored[name].lower() in map(str.lower, columns):  # SQL's names have no case
            stored[name] = f"source_{stored[name]}"
        columns[stored[name]] = values
    types: dict[str, Any] = dict.fromkeys(columns, str) | {"date": datetime}
    types |= dict.fromkeys(("number", "words", "mentions", "patient_number", "sequence"), int)
    with ParquetWriter() as writer:
        writer.write([Part(Table(columns, types))], drafts["documents.parquet"])
    known = {"patients": patients is not None, "dates": dates is not None}
    content = {"format": FORMAT, "kept": stored, **known, **settings}
    drafts[SETTINGS].write_bytes(orjson.dumps(content, option=orjson.OPT_INDENT_2))


def _numbered(batches: Iterable[Rows], name: str, concepts: Mapping[str, int]) -> Iterator[Part]:
    first = 0
    for rows in batches:
        positions, names, part = getattr(rows, name)
        numbers = {"number": positions + first, "concept_number": [concepts.get(x) for x in names]}
        yield part.after(Table(numbers, dict.fromkeys(numbers, int)))
        first += rows.documents
