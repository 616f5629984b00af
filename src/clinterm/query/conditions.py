"""The one meaning of a count, as SQL: which mentions speak for a term, and when it holds.

A unit is what is counted: a document, or a patient. The conditions read the rows of `said`.
"""

import re

from clinterm.base.database import quoted
from clinterm.base.errors import UsageError
from clinterm.query.folder import Folder
from clinterm.query.grammar import Term
from clinterm.query.limits import Limit

_HAD = "verdict IN ('current', 'past', 'done')"
_STATUSES = {
    "current": "verdict = 'current'",
    "past": "verdict IN ('past', 'done')",
    "planned": "verdict = 'planned'",
    "allergy": "verdict = 'allergy'",
}
_PERIODS = {"month": "%Y-%m", "year": "%Y"}
IS_DISEASE = "list_contains(broader, 'disease')"  # of a row of the table of concepts
ALLERGY = " (allergy|intolerance)$"  # ends the name of a concept such as penicillin allergy
_TOLERANCE = 1e-6  # a converted value is never exact


def is_allergy(name: str) -> bool:
    return bool(re.search(ALLERGY, name))


def scope(folder: Folder, patients: bool, by: str | None = None) -> str:
    """The documents that count, each with its unit, its group, and its place in time.

    A copy of a document is left out, but two patients with the same note both have it.
    """
    if patients and not folder.settings["patients"]:
        raise UsageError(
            f"{folder.path} does not know whose each document is. Run it again with "
            "--patient-column NAME or, for letters, --patient-from letter."
        )
    unit, moment = ("patient_number", "sequence") if patients else ("number", "0")
    counted = "patient_number NOT NULL" if patients else "status = 'read'"
    group = _group(folder, by) if by else "NULL"
    if by and patients:  # a patient counts in each group by the documents that are in it
        unit = f"min(number) OVER (PARTITION BY patient_number, {group})"
    return f"""(
        SELECT number, {unit} AS unit, {group} AS split, {moment} AS moment
        FROM documents WHERE {counted})"""


def _group(folder: Folder, by: str) -> str:
    kept = {name.casefold(): stored for name, stored in folder.kept.items()} | folder.kept
    if stored := kept.get(by) or kept.get(by.casefold()):
        return f"nullif(trim({quoted(stored)}), '')"
    if by not in _PERIODS:
        raise UsageError(f"`by=` takes one of: {', '.join([*folder.kept, *_PERIODS])}.")
    if not folder.settings["dates"]:
        raise UsageError(
            f"{folder.path} has no dates. Run it again with --date-column NAME or, for letters, "
            "--date-from letter."
        )
    return f"strftime(date, '{_PERIODS[by]}')"


def said(mentions: str, members: str, documents: str) -> str:
    """Each mention, once for each term that it bears on, with its verdict on that term.

    `members` has the columns term, concept_number, exact, implied and disease. Surgery for a
    cataract means that there is one while it is planned, and that there was one once it is done.
    A disease that follows from another, as diabetic retinopathy does, means that both are there.
    """
    return f"""(
        SELECT m.* REPLACE (CASE
                WHEN NOT implied THEN verdict
                WHEN regexp_matches(concept, '{ALLERGY}') THEN if({_HAD}, 'allergy', NULL)
                WHEN verdict = 'planned' AND NOT disease THEN 'current'
                WHEN verdict = 'current' AND disease THEN 'current'
                WHEN {_HAD} THEN 'past'
            END AS verdict),
            verdict AS own_verdict, term, exact, implied, unit, moment
        FROM {mentions} m JOIN {members} USING (concept_number)
            JOIN {documents} USING (number))"""


def supports(term: Term, limit: Limit | None = None) -> str:
    """Whether a mention is evidence for the term."""
    tests = [_whose(term), _side(term)]
    if limit:
        tests += [
            _compared(limit.operator, limit.number),
            "verdict NOT IN ('hypothetical', 'absent')",
        ]
    elif term.assertion == "possible":
        tests.append("verdict = 'possible'")
    elif term.assertion == "absent":
        tests.append("assertion = 'absent' AND NOT implied")
        tests.append(_STATUSES[term.status] if term.status else "verdict <> 'allergy'")
    else:
        tests.append(_STATUSES[term.status] if term.status else _HAD)
    return f"({' AND '.join(tests)})"


def holds(term: Term, limit: Limit | None = None) -> str:
    """Whether the term holds for a unit, as an aggregate of its mentions."""
    supported = f"bool_or({supports(term, limit)})"
    about = f"{_whose(term)} AND ({_side(term)} OR laterality IS NULL)"
    # To deny a narrower concept, or a relative's, is not to speak of the patient's.
    speaks = f"{about} AND ({_HAD} OR exact AND verdict IN ('absent', 'allergy'))"
    if limit:
        if term.status != "current":
            return supported
        speaks, now = f"{_whose(term)} AND {_side(term)}", supports(term, limit)
    else:
        now = f"{_whose(term)} AND {_side(term)} AND verdict = 'current'"
    current = f"coalesce(max(moment) FILTER ({now}) >= max(moment) FILTER ({speaks}), false)"
    if term.assertion == "possible" or (term.assertion == "family" and not term.status):
        return supported
    if term.status == "past" or term.assertion == "absent":
        return f"({supported} AND NOT {current})"
    return current if term.status == "current" else supported


def _whose(term: Term) -> str:
    return f"assertion IS {'NOT ' * (term.assertion == 'family')}DISTINCT FROM 'family'"


def _side(term: Term) -> str:
    return f"laterality IN ('{term.side}', 'both')" if term.side else "true"


def _compared(operator: str, number: float) -> str:
    """A result such as "<5" is below 5 and below 8, but not known to be below 3, or above 1."""
    margin = _TOLERANCE * max(abs(number), _TOLERANCE)
    low, high = (f"{each!r}::DOUBLE" for each in (number - margin, number + margin))
    if operator == "=":
        return f"comparator IS NULL AND value BETWEEN {low} AND {high}"
    sign = operator[0]
    past, at = (
        (f"value > {high}", f"value >= {low}")
        if sign == ">"
        else (f"value < {low}", f"value <= {high}")
    )
    return f"""CASE
        WHEN comparator = '{sign}' THEN {at}
        WHEN comparator IS NULL OR comparator = '{sign}=' THEN {past if operator == sign else at}
        ELSE false END"""
