"""What a term means in one folder: which concepts count, and against what number."""

from dataclasses import dataclass, field, replace

from clinterm.base.errors import UsageError
from clinterm.query import naming
from clinterm.query.conditions import is_allergy
from clinterm.query.folder import Folder
from clinterm.query.grammar import Combination, Comparison, Query, Term
from clinterm.query.limits import Limit, limit_of
from clinterm.query.shorthand import spelt_out

_PRESSURES = "systolic blood pressure", "diastolic blood pressure"
_LISTED = 5  # names in a description

Concepts = dict[str, int]  # each one's `concept_number` by its name, the commonest first


@dataclass
class Meaning:
    """How a term was read, which `str` puts in words. It has only concepts that are mentioned."""

    term: Term
    concept: str | None = None  # None if the phrase names none
    members: Concepts = field(default_factory=dict)  # the concept, and narrower ones
    implying: Concepts = field(default_factory=dict)  # those that imply one of them
    wordings: list[str] | None = None  # if the phrase was looked for in the mentions' words
    limit: Limit | None = None
    others: list[str] = field(default_factory=list)  # its other senses or, if none, near names
    is_unasserted: bool = False  # the run did not read the context

    def __str__(self) -> str:
        caveat = " The run read no context, so denials and relatives count too."
        return self._described() + caveat * self.is_unasserted

    def _described(self) -> str:
        if self.concept is None:
            found = _some(self.wordings) if self.wordings else "none of them"
            sought = f"Its words were looked for in the mentions, and found in {found}."
            return f"'{self.term.phrase}' names no concept. {sought}{self.hint}"
        said = " ".join(map(str, filter(None, (self.term, "means", self.concept, self.limit))))
        if narrower := [each for each in self.members if each != self.concept]:
            said += f", including {_some(narrower)}"
        if self.implying:
            said += f"; it is implied by {_some(list(self.implying))}"
        if not (self.members or self.implying):
            said += ", which no document mentions"
        if self.limit and not self.limit.is_possible:
            said += ". No patient has such a value: give the unit that you mean"
        return f"{said}. It could also mean: {_some(self.others)}." if self.others else f"{said}."

    @property
    def hint(self) -> str:
        return f" Did you mean: {', '.join(self.others[:_LISTED])}?" if self.others else ""


def _some(names: list[str]) -> str:
    more = f" and {len(names) - _LISTED:,} more" if len(names) > _LISTED else ""
    return ", ".join(names[:_LISTED]) + more


def understood(query: Query, folder: Folder, meanings: dict[Term, Meaning]) -> Query:
    """The query with its shorthand spelt out. Each term's meaning is added to `meanings`."""
    if isinstance(query, Combination):
        return replace(query, parts=tuple(understood(x, folder, meanings) for x in query.parts))
    query = spelt_out(query, folder)
    _require_stages(query, folder)
    meaning = _named(query, folder)
    meaning.is_unasserted = folder.lacks("context")
    if query.comparison and meaning.concept == "blood pressure":
        return understood(_pressures(query, query.comparison), folder, meanings)
    for phrase in query.without:
        _leave_out(meaning, _named(Term(phrase), folder))
    if query.comparison:
        _compare(meaning, query.comparison, folder)
    meanings[query] = meaning
    return query


def _require_stages(term: Term, folder: Folder) -> None:
    """Without the stage that it needs, a term would pick nothing, or everything."""
    needs = {
        "link": term.comparison or term.without or naming.is_code(term.phrase),
        "facts": term.comparison,
        "context": term.status or term.assertion or term.side,
    }
    for stage, is_needed in needs.items():
        if is_needed and folder.lacks(stage):
            raise UsageError(
                f"'{term}' needs the stage {stage}, which this run left out. "
                "Run the letters again with every stage."
            )


def _named(term: Term, folder: Folder) -> Meaning:
    if senses := naming.senses_of(term, folder):
        name, *others = (each.name for each in senses)
        names = [name]
    elif naming.is_code(term.phrase):
        (name, names), others = naming.coded(term.phrase, folder), []
    else:
        wordings, names = naming.worded(term.phrase, folder)
        members = _mentioned("concept IN (SELECT unnest($1))", names, folder)
        # "Peanut allergy" holds the word "peanut", and so counts for `allergy: peanut`.
        allergies = {x: n for x, n in members.items() if term.status == "allergy" and is_allergy(x)}
        others = [] if folder.lacks("link") else naming.near(term.phrase, folder)
        return Meaning(term, None, _without(members, allergies), allergies, wordings, None, others)
    members = _mentioned("list_has_any(broader, $1)", names, folder)
    implying = _mentioned("list_has_any(implies, $1)", names, folder)
    return Meaning(term, name, members, _without(implying, members), others=others)


def _mentioned(condition: str, names: list[str], folder: Folder) -> Concepts:
    sql = f"""SELECT concept, concept_number FROM concepts
        WHERE mentions > 0 AND {condition} ORDER BY mentions DESC, concept"""
    return dict(folder.table(sql, [names]).rows()) if names else {}


def _without(concepts: Concepts, others: Concepts) -> Concepts:
    return {name: number for name, number in concepts.items() if name not in others}


def _leave_out(meaning: Meaning, other: Meaning) -> None:
    for each in (meaning, other):
        _require_concept(each, "'except' needs a concept on each side")
    meaning.members = _without(meaning.members, other.members | other.implying)
    meaning.implying = _without(meaning.implying, other.members | other.implying)


def _compare(meaning: Meaning, comparison: Comparison, folder: Folder) -> None:
    """A narrower test counts only if it is measured in the same unit."""
    name = _require_concept(meaning, "Only a test's values can be compared")
    meaning.limit = limit_of(comparison, name, folder)
    unlike = _mentioned("unit IS DISTINCT FROM $1[1]", [meaning.limit.unit], folder)
    meaning.members, meaning.implying = _without(meaning.members, unlike), {}


def _require_concept(meaning: Meaning, reason: str) -> str:
    if meaning.concept is None:
        raise UsageError(f"{reason}, and '{meaning.term.phrase}' names no concept.{meaning.hint}")
    return meaning.concept


def _pressures(term: Term, comparison: Comparison) -> Query:
    """A pressure is high if either number is, and low if both are."""
    numbers = comparison.number.split("/")
    if len(numbers) == 1:
        raise UsageError(
            f"A blood pressure has two numbers. Give both, as in '{term.phrase} >= 140/90', or ask "
            f"for one: {_PRESSURES[0]} {comparison.operator} {comparison.number}"
        )
    parts = (
        replace(term, phrase=name, comparison=comparison._replace(number=number))
        for name, number in zip(_PRESSURES, numbers, strict=True)
    )
    return Combination("or" if ">" in comparison.operator else "and", tuple(parts))
