"""Every concept's counts at once. Each is what `find` gives for that concept's name."""

from clinterm.base.table import Table
from clinterm.query import conditions
from clinterm.query.folder import Folder
from clinterm.query.grammar import ASSERTIONS, STATUSES, Term

QUALIFIERS = (*STATUSES, *ASSERTIONS)
_AT_A_TIME = 500_000  # mentions; more are counted in several passes, to keep memory low


def concept_counts(folder: Folder, patients: bool = False) -> Table:
    """`concept`; `count`, for the plain query; and a column for each of `QUALIFIERS`."""
    terms = {"count": Term("")}
    terms |= {each: Term("", status=each) for each in STATUSES}
    terms |= {each: Term("", assertion=each) for each in ASSERTIONS}
    holds = ", ".join(f'{conditions.holds(term)} AS "{name}"' for name, term in terms.items())
    sums = ", ".join(f'count(*) FILTER ("{name}") AS "{name}"' for name in terms)
    passes = folder.column("SELECT count(*) FROM mentions")[0] // _AT_A_TIME + 1
    members = f"""(
        SELECT term, concept_number, term = concept AS exact, {conditions.IS_DISEASE} AS disease,
            list_contains(implies, term) AS implied
        FROM (SELECT *, unnest(broader || implies) AS term FROM concepts))"""
    scope = f"(FROM {conditions.scope(folder, patients)} WHERE unit % {passes} = ?)"
    said = conditions.said("mentions", members, scope)
    one_pass = f"SELECT term, {sums} FROM (SELECT term, {holds} FROM {said} GROUP BY term, unit) GROUP BY term"
    totals: dict[str, list[int]] = {}
    for number in range(passes):
        for name, *counts in folder.table(one_pass, [number]).rows():
            before = totals.get(name, [0] * len(counts))
            totals[name] = [a + b for a, b in zip(before, counts, strict=True)]
    return Table.from_rows(["concept", *terms], ((name, *totals[name]) for name in sorted(totals)))


def concepts_table(folder: Folder) -> Table:
    """The table of concepts.csv, the commonest first. It has only what may be shared."""
    documents = {row[0]: row[1:] for row in concept_counts(folder).rows()}
    patients: dict[str, int] = {}
    if folder.settings["patients"]:
        counts = concept_counts(folder, patients=True)
        patients = dict(zip(counts["concept"], counts["count"], strict=True))
    shared = folder.table("""
        SELECT concept, label, array_to_string(list_filter(parents, lambda x: x NOT IN hidden), '|'),
            array_to_string(codes, '|')
        FROM concepts, (SELECT coalesce(list(concept), []) AS hidden FROM concepts WHERE NOT shareable)
        WHERE shareable""")
    rows = [
        (*row, documents[row[0]][0], patients.get(row[0]), *documents[row[0]][1:])
        for row in shared.rows()
        if any(documents.get(row[0], ()))
    ]
    rows.sort(key=lambda row: (-row[4], row[0]))
    names = "concept", "label", "parents", "codes", "documents", "patients", *QUALIFIERS
    table = Table.from_rows(names, rows)
    if not folder.settings["patients"]:
        del table.columns["patients"]
    return table
