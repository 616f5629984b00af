"""The layouts of values.csv and medications.csv."""

from typing import Any

from clinterm.base.table import Table
from clinterm.formats.tagged import Tagged, kept_columns
from clinterm.text.document import BUILT_IN

_ABOUT = ("assertion", "status", "section")
VALUE_COLUMNS: dict[str, Any] = {
    **{"document": str, "start": int, "end": int, "text": str, "concept": str},
    **{"comparator": str, "value": float, "unit": str, "laterality": str},
    **{"written_value": float, "written_unit": str},
    **{"mention": str, "mention_start": int, "mention_end": int},
    **dict.fromkeys(_ABOUT, str),
}
_DRUG = (
    *("concept", "ingredients", "dose", "route", "frequency", "duration"),
    *("dose_value", "dose_unit", "per_day", "laterality", *_ABOUT, "codes"),
)
MEDICATION_COLUMNS: dict[str, Any] = {"document": str, "start": int, "end": int, "text": str}
MEDICATION_COLUMNS |= {x: float if BUILT_IN[x] is float else str for x in _DRUG}


def values_table(tagged: Tagged) -> Table:
    """A row for each measurement, and for each value that has none.

    `text` is the value as written. `concept`, `value` and `unit` are what can be compared: a blood
    pressure has a systolic and a diastolic row, and a word or a doubtful number has no `value`.
    """
    rows, owners = [], []
    for owner, mention in _mentions(tagged, "values"):
        about = [mention.get(name) for name in ("text", "start", "end", *_ABOUT)]
        unmeasured = [{"concept": mention.get("concept")}]
        for value in mention["values"]:
            place = [tagged.documents[owner].id, value["start"], value["end"], value["text"]]
            written = [value.get(name) for name in ("laterality", "value", "unit")]
            for each in value.get("measurements") or unmeasured:
                measured = [each.get(name) for name in ("concept", "comparator", "value", "unit")]
                rows.append([*place, *measured, *written, *about])
                owners.append(owner)
    return _table(tagged, VALUE_COLUMNS, rows, owners)


def medications_table(tagged: Tagged) -> Table:
    """A row for each mention of a drug, or of any treatment that has a dose."""
    rows, owners = [], []
    for owner, mention in _mentions(tagged, "category", "dose"):
        if mention.get("category") == "drug" or mention.get("dose"):
            cells = (mention.get(name) for name in [*MEDICATION_COLUMNS][1:])
            joined = ("|".join(x) or None if isinstance(x, list) else x for x in cells)
            rows.append([tagged.documents[owner].id, *joined])
            owners.append(owner)
    return _table(tagged, MEDICATION_COLUMNS, rows, owners)


def _mentions(tagged: Tagged, *needed: str) -> list[tuple[int, dict[str, Any]]]:
    """The mentions that have any of these fields, each with its document's position."""
    table = tagged.mentions
    given = [table.values(name) for name in needed if name in table.columns]
    rows = [row for row, cells in enumerate(zip(*given, strict=True)) if any(cells)]
    wanted = {*VALUE_COLUMNS, *MEDICATION_COLUMNS, *needed}
    found = list(Table({x: table[x] for x in table.columns if x in wanted}).take(rows))
    for each in found:
        each["text"] = tagged.documents[each["document"]].text[each["start"] : each["end"]]
    return [(each["document"], each) for each in found]


def _table(
    tagged: Tagged, types: dict[str, Any], rows: list[list[Any]], owners: list[int]
) -> Table:
    columns = Table.from_rows(types, rows).columns
    for name, cells in kept_columns(tagged.documents, columns).items():
        columns[name] = [cells[owner] for owner in owners]
    return Table(columns, types)
