"""A table of terms with the part of the hierarchy that lies above them, for TBX and SKOS."""

from clinterm.base.table import Table
from clinterm.terminology.concept import OWN_PREFIX, Terminology


def with_hierarchy(terms: Table, terminology: Terminology) -> Table:
    """A row is added for each concept that an accepted term names or is beneath, at any remove."""
    rows = [row for row in terms if str(row.get("accepted")).lower() != "false"]
    cells = (row.get(column) or "" for row in rows for column in ("concept", "parent"))
    names = {name for cell in cells for name in cell.split("|") if name}
    for name in sorted(names.union(*map(terminology.ancestors, names))):
        if concept := terminology.get(name):
            code = None if (concept.code or "").startswith(OWN_PREFIX) else concept.code
            rows.append({"term": name, "parent": "|".join(concept.parents), "code": code})
    columns = dict.fromkeys([*terms.columns, "parent", "code"])
    return Table.from_rows(columns, ([row.get(name) for name in columns] for row in rows))
