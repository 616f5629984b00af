"""In the parent: the folder's tables, from each batch's rows."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import datetime
from pathlib import Path
from typing import Any

import orjson

from clinterm.base.table import Table
from clinterm.formats.exports.parquet import ParquetWriter, Part
from clinterm.formats.tagged import Tagged
from clinterm.query.concepts import concepts_of
from clinterm.query.layout import FORMAT, SETTINGS
from clinterm.query.rows import Rows, Wording, rows_of
from clinterm.terminology.concept import Terminology
from clinterm.text.corpus import Corpus

_REGISTERED = ("document", "words", "mentions", "status", "cause", "duplicate_of")
_LARGE = ("mentions", "measurements")
# In this order, a query reads only a few stretches of the file.
_NUMBERED = """
    SELECT number, concept_number, held.* EXCLUDE (number)
    FROM {} AS held LEFT JOIN numbers USING (concept)
    ORDER BY concept_number, number, start, held.rowid"""


class MentionTables:
    """All the tables but that of documents: `add` each batch, then `begin`, then `finish`.

    DuckDB works on a thread of its own, so that the caller can get on with other things.
    """

    def __init__(self, terminology: Terminology) -> None:
        self._terminology, self._wordings, self._documents = terminology, Counter[Wording](), 0
        self._writer, self._thread = ParquetWriter().__enter__(), ThreadPoolExecutor(1)
        self._busy: list[Future[None]] = []

    def add(self, rows: Rows) -> None:
        self._wordings.update(rows.wordings)
        self._wait()  # so that batches do not pile up in memory
        for name in _LARGE:
            positions, part = getattr(rows, name)
            numbers = Table({"number": positions + self._documents}, {"number": int})
            self._later(self._writer.hold, name, part.after(numbers))
        self._documents += rows.documents

    def begin(self, drafts: Mapping[str, Path]) -> None:
        """Start on the large tables."""
        if not self._documents:  # they still have their columns
            nothing = Tagged.from_documents([])
            self.add(rows_of(nothing, nothing, Corpus([]), self._terminology))
        self._concepts = concepts_of(self._wordings, self._terminology)
        numbers = {name: self._concepts[name] for name in ("concept", "concept_number")}
        self._later(self._writer.hold, "numbers", Part(Table(numbers, self._concepts.types)))
        for name in _LARGE:
            self._later(self._writer.save, _NUMBERED.format(name), drafts[f"{name}.parquet"])

    def finish(self, may_share: Callable[[str], bool], drafts: Mapping[str, Path]) -> None:
        types = {**Wording.__annotations__, "mentions": int}
        listed = Table.from_rows(
            types, ((*x, count) for x, count in sorted(self._wordings.items()))
        )
        self._concepts.columns["shareable"] = list(map(may_share, self._concepts["concept"]))
        self._wait()
        self._writer.write([Part(Table(listed.columns, types))], drafts["wordings.parquet"])
        self._writer.write([Part(self._concepts)], drafts["concepts.parquet"])

    def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)
        self._writer.interrupt()
        self._thread.shutdown()
        self._writer.__exit__()

    def _later(self, work: Callable[..., None], *arguments: Any) -> None:
        self._busy.append(self._thread.submit(work, *arguments))

    def _wait(self) -> None:
        while self._busy:
            self._busy.pop(0).result()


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
    # A patient is known by the number of their first document that could be read.
    first = {whose[at]: at for at in reversed(numbers) if statuses[at] != "unreadable"}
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
