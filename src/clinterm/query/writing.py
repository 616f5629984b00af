"""In the parent: the folder's tables, from each batch's rows."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

import orjson

from clinterm.base.table import Table
from clinterm.facts.units import usual_unit
from clinterm.formats.exports.parquet import Part, write_parquet
from clinterm.query.layout import FORMAT, SETTINGS
from clinterm.query.rows import Rows
from clinterm.terminology.concept import Concept, Terminology

_REGISTERED = ("document", "words", "mentions", "status", "cause", "duplicate_of")


def write_mentions(
    batches: Iterable[Rows],
    terminology: Terminology,
    may_share: Callable[[str], bool],
    drafts: Mapping[str, Path],
) -> None:
    """All the tables but that of documents. `batches` is gone through more than once."""
    for name in ("mentions", "measurements"):
        write_parquet(_numbered(batches, name), drafts[f"{name}.parquet"], ["concept", "number"])
    wordings = sorted(set().union(*(rows.wordings for rows in batches)))
    names = "concept", "label", "text"
    table = Table(Table.from_rows(names, wordings).columns, dict.fromkeys(names, str))
    write_parquet([Part(table)], drafts["wordings.parquet"])
    concepts = _concepts(wordings, terminology, may_share)
    write_parquet([Part(concepts)], drafts["concepts.parquet"])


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
    write_parquet([Part(Table(columns, types))], drafts["documents.parquet"])
    known = {"patients": patients is not None, "dates": dates is not None}
    content = {"format": FORMAT, "kept": stored, **known, **settings}
    drafts[SETTINGS].write_bytes(orjson.dumps(content, option=orjson.OPT_INDENT_2))


def _numbered(batches: Iterable[Rows], name: str) -> Iterator[Part]:
    first = 0
    for rows in batches:
        positions, part = getattr(rows, name)
        yield part.after(Table({"number": positions + first}, {"number": int}))
        first += rows.documents


def _concepts(
    wordings: list[tuple[str, str, str]], terminology: Terminology, may_share: Callable[[str], bool]
) -> Table:
    """Each concept that is mentioned, and all under which one of those counts."""
    labels = {
        name: label for (name, label), _ in Counter(x[:2] for x in wordings).most_common()[::-1]
    }
    rows: dict[str, dict[str, Any]] = {}
    waiting = list(labels)
    while waiting:
        if (name := waiting.pop()) in rows:
            continue
        known = terminology.get(name)
        concept = known or Concept(name, labels.get(name, ""))
        broader = {name, *terminology.ancestors(name)}
        implies = _implied(broader, terminology) - broader
        rows[name] = {
            "concept": name,
            "label": concept.label,
            "kind": concept.kind,
            "unit": usual_unit(concept),
            "known": bool(known),
            "shareable": may_share(name),
            "parents": list(concept.parents),
            "codes": list(concept.codes),
            "names": _names(known) if known else [],
            "broader": sorted(broader),
            "implies": sorted(implies),
        }
        waiting += broader | implies
    types: dict[str, Any] = dict.fromkeys(("concept", "label", "kind", "unit"), str)
    types |= {"known": bool, "shareable": bool}
    types |= dict.fromkeys(("parents", "codes", "names", "broader", "implies"), list[str])
    return Table({x: [rows[name][x] for name in sorted(rows)] for x in types}, types)


def _names(concept: Concept) -> list[str]:
    """In lower case, and without those that mean it only near certain words."""
    synonyms = (each for each in concept.synonyms if not each.endswith("]"))
    return sorted({each.lower() for each in (concept.name, *synonyms, *concept.brands)})


def _implied(names: set[str], terminology: Terminology) -> set[str]:
    """The problems that follow from these concepts, and all that is broader than those."""
    found = set[str]()
    while names:
        direct = {x for name in names if (each := terminology.get(name)) for x in each.implies}
        names = direct.union(*map(terminology.ancestors, direct)) - found
        found |= names
    return found
