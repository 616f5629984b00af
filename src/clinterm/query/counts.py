"""Every concept's counts at once. Each is what `find` gives for that concept's name."""

from itertools import starmap, zip_longest
from typing import NamedTuple

from clinterm.base.table import Table
from clinterm.query import conditions
from clinterm.query.folder import Folder
from clinterm.query.grammar import ASSERTIONS, STATUSES, Term
from clinterm.query.withholding import Withholding

QUALIFIERS = (*STATUSES, *ASSERTIONS)
COLUMNS = ("count", *QUALIFIERS)
_AT_A_TIME = 500_000  # mentions; more are counted in several passes, to keep memory low


class Counted(NamedTuple):
    """A concept with a count for each of `COLUMNS`, which is None if it is withheld."""

    concept: str
    label: str
    parents: list[str]
    codes: list[str]
    documents: tuple[int | None, ...]
    patients: tuple[int | None, ...]  # empty if the folder knows no patients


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
    units = f"SELECT term, {holds} FROM {said} GROUP BY term, unit"
    one_pass = f"SELECT term, {sums} FROM ({units}) GROUP BY term"
    totals: dict[str, list[int]] = {}
    for number in range(passes):
        for name, *counts in folder.table(one_pass, [number]).rows():
            before = totals.get(name, [0] * len(counts))
            totals[name] = [a + b for a, b in zip(before, counts, strict=True)]
    return Table.from_rows(["concept", *terms], ((name, *totals[name]) for name in sorted(totals)))


def shared_concepts(folder: Folder, withholding: Withholding) -> list[Counted]:
    """Each concept that may be shared and has a count to show, the commonest first."""
    documents = {row[0]: row[1:] for row in concept_counts(folder).rows()}
    patients = {}
    if has_patients := folder.settings["patients"]:
        patients = {row[0]: row[1:] for row in concept_counts(folder, patients=True).rows()}
    none = (0,) * len(COLUMNS)
    sql = "SELECT concept, label, parents, codes FROM concepts WHERE shareable ORDER BY concept"
    shown = []
    for concept, label, parents, codes in folder.table(sql).rows():
        mine = documents.get(concept, none)
        theirs = patients.get(concept, none) if has_patients else ()
        if withholding:
            mine = tuple(starmap(withholding.shown, zip_longest(mine, theirs)))
            theirs = tuple(map(withholding.shown, theirs))
        if any(mine):
            shown.append(Counted(concept, label, parents, codes, mine, theirs))
    names = {each.concept for each in shown}
    for each in shown:
        each.parents[:] = filter(names.__contains__, each.parents)
    return sorted(shown, key=lambda each: -(each.documents[0] or 0))


def concepts_table(concepts: list[Counted], has_patients: bool) -> Table:
    """The table of concepts.csv."""
    names = ["concept", "label", "parents", "codes", "documents", *["patients"] * has_patients]
    rows = (
        (name, label, "|".join(parents), "|".join(codes), counts[0], *patients[:1], *counts[1:])
        for name, label, parents, codes, counts, patients in concepts
    )
    return Table.from_rows([*names, *QUALIFIERS], rows)
