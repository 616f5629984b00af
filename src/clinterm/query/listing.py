"""The rows of an answer: which document or patient each is, and its kept columns."""

from collections.abc import Mapping

from clinterm.base.database import quoted
from clinterm.base.table import Table
from clinterm.query.folder import Folder

# A patient has each value that a kept column takes in any of their documents.
_ALL_VALUES = "array_to_string(list_sort(list(DISTINCT {0}) FILTER ({0} <> '')), '|')"


def listed(folder: Folder, patients: bool, units: str, columns: Mapping[str, str]) -> Table:
    """A row for each row of the table `units`. `columns` gives a heading to each of its own."""
    name = "patient" if patients else "document"
    kept = {own: quoted(stored) for own, stored in folder.kept.items()}
    if patients and folder.settings["patient_column"] == name:
        kept.pop(name, None)
    if patients:
        key, fields = "patient_number", ["min(patient)", *map(_ALL_VALUES.format, kept.values())]
    else:
        key, fields = "number", ["document", *kept.values()]
    known = f"""(
        SELECT {key} AS unit, {", ".join(f"{x} AS field_{at}" for at, x in enumerate(fields))}
        FROM documents WHERE {key} IN (SELECT unit FROM {units}) {"GROUP BY 1" * patients})"""
    table = folder.table(f"""
        SELECT known.* EXCLUDE (unit), {", ".join(columns.values())}
        FROM {known} known JOIN {units} USING (unit) ORDER BY unit""")
    names = [name, *(f"source_{x}" if x in (name, *columns) else x for x in kept)]
    renamed = dict(zip([*names, *columns], table.columns.values(), strict=True))
    return Table(renamed, dict.fromkeys(names, str))
