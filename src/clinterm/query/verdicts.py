"""What each mention comes to, once the rest of its document is heard.

A verdict is a status (current, past, done, planned, allergy), or else absent, possible,
hypothetical or overruled. Every count is a count of verdicts.
"""

from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

HAD = ("current", "past", "done")
OVERRULED = "overruled"


class Statement(NamedTuple):
    """What one mention says."""

    document: int
    concept: str
    assertion: str | None
    status: str | None
    side: str | None
    historical: bool | None


def verdicts(statements: list[Statement], is_diagnosis: Callable[[str], bool]) -> list[str]:
    """Statements come in the order of the text. Of two that disagree, the later one stands."""
    found = list(map(_alone, statements))
    endings = defaultdict(list)
    for row, each in enumerate(statements):
        if each.assertion == "absent":
            endings[each.document, each.concept].append(row)
    for row, each in enumerate(statements):
        if found[row] != "current" or each.assertion == "family":
            continue
        for later in endings.get((each.document, each.concept), ()):
            if later > row and _covers(ending := statements[later], each):
                withdrawn = not (ending.status or each.historical) and is_diagnosis(each.concept)
                found[row] = OVERRULED if withdrawn else "past"
    return found


def _alone(statement: Statement) -> str:
    if statement.assertion in ("possible", "hypothetical"):
        return statement.assertion
    if statement.status:
        return statement.status
    if statement.assertion in ("absent", "family"):
        return "absent"
    return "current"  # the status stage was left out


def _covers(ending: Statement, statement: Statement) -> bool:
    """A denial for one side says nothing of the other, nor of a mention with no side."""
    return ending.side in (None, "bilateral", statement.side)
