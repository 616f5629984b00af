"""What each mention comes to, once the rest of its document is heard.

A verdict is a status (current, past, done, planned, allergy), or else absent, possible,
hypothetical or overruled. Every count is a count of verdicts.

Most later denials of a disease contradict nothing: they are about another place or another time,
as in "the margins are free of tumour". So a diagnosis is overruled only on clear wording.
"""

import re
from collections import defaultdict
from typing import NamedTuple

from clinterm.terminology.concept import Terminology

OVERRULED = "overruled"

# Before a diagnosis that someone else has made, or that was to be tested.
_REPORTED = re.compile(
    r"""\b(?:refer(?:red|ring|ral)?|sent|told|labell?ed|thought|query|queried|presumed|provisional
        |working|suspect\w*|concern\w*|evaluat\w+|screen\w*|optometrist|optician)\b""",
    re.IGNORECASE | re.VERBOSE,
)
# A denial that takes a diagnosis back. The mention stands at the @.
_RETRACTED = re.compile(
    r"""(?: do(?:es)?(?:\ not|n['’]t)
            (?:\ in\ fact|\ actually|\ (?:think|believe|feel)(?:\ \w+){1,3})?\ (?:have|has)
          | (?:this|it|he|she)\ is\ not | ruled\ out | excluded
        )\ (?:an?\ |any\ )?@
      | @\ (?:\w+\ ){1,3}(?:ruled\ out|excluded|not\ confirmed)""",
    re.IGNORECASE | re.VERBOSE,
)
_PARTLY = re.compile(
    r"(?i)\b(?:other|further|new|additional|recurren\w+|residual|active|significant|more)\b"
    r"(?: \w+){0,3} @"
)
_NOW = re.compile(r"(?i)\b(?:now|any ?more|longer|currently|at present)\b")
_NOT_TAKEN = re.compile(r"(?i)(?:not|n['’]t|no longer)(?: \w+)? (?:tak|us)(?:e|es|ing)\b")
_GIVEN_UP = re.compile(r"(?i)\b(?:quit|stopped|gave up|given up|not)\b")
_NOT_FOR_GOOD = re.compile(r"(?i)\b(?:again|resum|restart|relaps|advis|recommend|should|tr[iy])")
_HABIT = "habit or exposure"
_PASSING = ("symptom or sign", _HABIT)
_VAGUE_CLASSES = ("medication", "drug", "agent", "therapy", "drops")


class Statement(NamedTuple):
    """What one mention says. Its text is at `offset` in its sentence."""

    document: int
    concept: str
    label: str
    assertion: str | None
    status: str | None
    side: str | None
    text: str
    sentence: str
    offset: int

    @property
    def before(self) -> str:
        return self.sentence[: self.offset]

    @property
    def frame(self) -> str:
        """The sentence, with an @ for the mention."""
        return " ".join(f"{self.before} @ {self.sentence[self.offset + len(self.text) :]}".split())


def verdicts(statements: list[Statement], terminology: Terminology) -> list[str]:
    """Statements come in the order of the text. Only a later one can end an earlier one."""
    found = list(map(_alone, statements))
    denials = defaultdict(list)
    for row, each in enumerate(statements):
        if each.assertion == "absent" or _is_given_up(each, terminology):
            denials[each.document, each.concept].append(row)
    denied = {concept for _, concept in denials}
    current = [row for row, verdict in enumerate(found) if verdict == "current"]
    deniable = {
        name: sorted(denied & {name, *terminology.ancestors(name)})
        for name in {statements[row].concept for row in current}
    }
    for row in current:
        first = statements[row]
        for name in deniable[first.concept] if first.assertion != "family" else ():
            # The last few are enough, and keep a long document from taking quadratic time.
            for later in denials.get((first.document, name), ())[-10:]:
                if later > row and found[row] != OVERRULED:
                    found[row] = _after(first, statements[later], terminology) or found[row]
    return found


def _alone(statement: Statement) -> str:
    if statement.assertion in ("possible", "hypothetical"):
        return statement.assertion
    if statement.status:
        return statement.status
    if statement.assertion in ("absent", "family"):
        return "absent"
    return "current"  # the status stage was left out


def _is_given_up(statement: Statement, terminology: Terminology) -> bool:
    """An ex-smoker is present and past, as is a smoker who "has smoked for years"."""
    if (statement.assertion, statement.status, statement.label) != ("present", "past", "problem"):
        return False
    is_over = _GIVEN_UP.search(statement.sentence) and not _NOT_FOR_GOOD.search(statement.sentence)
    return bool(is_over) and terminology.is_a(statement.concept, _HABIT)


def _after(first: Statement, denial: Statement, terminology: Terminology) -> str | None:
    """The verdict on what was current, after a denial of it or of a broader concept."""
    if denial.side not in (None, "both", first.side):
        return None
    same = denial.concept == first.concept
    if first.label == "treatment":
        ended = denial.status in ("past", "allergy") or _NOT_TAKEN.search(denial.before)
        return "past" if ended and (same or _is_whole_class(denial, terminology)) else None
    if _PARTLY.search(denial.frame) or _PARTLY.search(f"{denial.text.rpartition(' ')[0]} @"):
        return None
    if denial.status or any(terminology.is_a(first.concept, each) for each in _PASSING):
        return "past" if same else None  # it has resolved, or comes and goes
    if _REPORTED.search(first.before) or (same and _RETRACTED.search(denial.frame)):
        return "past" if _NOW.search(denial.sentence) else OVERRULED
    return None


def _is_whole_class(stopped: Statement, terminology: Terminology) -> bool:
    """To stop insulin is to stop Lantus. To stop "the medication" is not to stop them all."""
    concept = terminology.get(stopped.concept)
    is_class = concept is not None and concept.kind == "class"
    return is_class and stopped.status == "past" and not stopped.concept.endswith(_VAGUE_CLASSES)
