"""What a term's words mean in one folder: which concepts count, and in which unit."""

import re
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from clinterm.base.errors import UsageError
from clinterm.query.folder import Folder
from clinterm.query.grammar import SIDES, Combination, Comparison, Query, Term

_CODE = re.compile(r"[A-Za-z][\w.-]*:\S+")
_PRESSURES = "systolic blood pressure", "diastolic blood pressure"
_REVERSED = {"<": ">", "<=": ">=", "=": "=", ">=": "<=", ">": "<"}
_LISTED = 5  # names in a description


class Sense(NamedTuple):
    """What a phrase names."""

    name: str
    label: str


@dataclass
class Meaning:
    """How a term was read. The lists hold only concepts that the folder has."""

    term: Term
    concept: str | None = None  # None if the phrase names none
    members: list[str] = field(default_factory=list)  # the concept, and narrower ones
    implying: list[str] = field(default_factory=list)  # those that imply one of them
    wordings: list[str] | None = None  # if the phrase was looked for in the mentions' words
    limit: tuple[str, float] | None = None  # an operator, and a number in the usual unit
    unit: str | None = None
    others: list[str] = field(default_factory=list)  # its other senses or, if none, near names

    def __str__(self) -> str:
        others = ", ".join(self.others[:_LISTED])
        if self.concept is None:
            found = f"found in {_some(self.wordings)}" if self.wordings else "found in none"
            hint = f" Did you mean: {others}?" if others else ""
            return f"{self.term} names no concept. Its words were sought in the mentions, and {found}.{hint}"
        said = f"{self.term} means {self.concept}"
        if self.limit:
            unit = "" if self.unit in (None, "1") else f" {self.unit}"
            said += f" {self.limit[0]} {self.limit[1]:.4g}{unit}"
        if narrower := [each for each in self.members if each != self.concept]:
            said += f", including {_some(narrower)}"
        if self.implying:
            said += f"; it is implied by {_some(self.implying)}"
        if not (self.members or self.implying):
            said += ", which no document mentions"
        return f"{said}. It could also mean: {others}." if others else f"{said}."


def _some(names: list[str]) -> str:
    more = f" and {len(names) - _LISTED:,} more" if len(names) > _LISTED else ""
    return ", ".join(names[:_LISTED]) + more


def understood(query: Query, folder: Folder, meanings: dict[Term, Meaning]) -> Query:
    """The query with its shorthand spelt out. Each term's meaning is added to `meanings`."""
    if isinstance(query, Combination):
        return replace(query, parts=tuple(understood(x, folder, meanings) for x in query.parts))
    if query in meanings:
        return query
    senses = _senses(query, folder)
    first, _, rest = query.phrase.partition(" ")
    if not senses and first.lower() in SIDES and not query.side:
        sided = replace(query, phrase=rest, side=first.lower())
        if rest and _senses(sided, folder):
            return understood(sided, folder, meanings)
    if query.comparison and senses and senses[0].name == "blood pressure":
        return understood(_pressures(query, query.comparison), folder, meanings)
    meanings[query] = _meaning(query, senses, folder)
    return query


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


def _senses(term: Term, folder: Folder) -> list[Sense]:
    """The likeliest first. Potassium is a test if it is compared, and a drug if it is current."""

    def misfit(sense: Sense) -> bool:
        if term.comparison:
            return sense.label != "test"
        return sense.label == "test" and term.status in ("current", "allergy")

    # Most phrases are a name of one concept in the folder, and need no terminology to be opened.
    sql = """
        SELECT concept, label FROM concepts WHERE list_has_any(names, [$1, $2])
        QUALIFY rank() OVER (ORDER BY lower(concept) <> $1, NOT list_contains(names, $1)) = 1
    """
    phrase = term.phrase.lower()
    singular = phrase.removesuffix("s") if len(phrase) > 5 else phrase
    senses = [Sense(*row) for row in folder.table(sql, [phrase, singular]).rows()]
    if (len(senses) != 1 or misfit(senses[0])) and not _CODE.fullmatch(phrase):
        senses = [Sense(x.name, x.label) for x in folder.linker.concepts_named(term.phrase)]
    return sorted(senses, key=misfit)


def _meaning(term: Term, senses: list[Sense], folder: Folder) -> Meaning:
    meaning = _named(term, senses, folder)
    for phrase in term.without:
        other = _named(excepted := Term(phrase), _senses(excepted, folder), folder)
        if other.concept is None or meaning.concept is None:
            unknown = other if other.concept is None else meaning
            raise UsageError(f"'except' needs a concept on each side. {_unknown(unknown)}")
        left_out = {*other.members, *other.implying}
        meaning.members = [each for each in meaning.members if each not in left_out]
        meaning.implying = [each for each in meaning.implying if each not in left_out]
    if term.comparison:
        _compare(meaning, term.comparison, folder)
    return meaning


def _unknown(meaning: Meaning) -> str:
    hint = f" Did you mean: {', '.join(meaning.others[:_LISTED])}?" if meaning.others else ""
    return f"'{meaning.term.phrase}' names no concept.{hint}"


def _named(term: Term, senses: list[Sense], folder: Folder) -> Meaning:
    if senses:
        name, names, others = senses[0].name, [senses[0].name], [x.name for x in senses[1:]]
    elif _CODE.fullmatch(term.phrase):
        (name, names), others = _coded(term.phrase, folder), []
    else:
        return _in_words(term, folder)
    # The commonest wordings go with the commonest concepts, which a description should name.
    sql = """
        SELECT concept, list_has_any(broader, $1) AS member
        FROM concepts JOIN wordings USING (concept)
        WHERE member OR list_has_any(implies, $1) GROUP BY ALL ORDER BY count(*) DESC, concept
    """
    rows = list(folder.table(sql, [names]).rows())
    members, implying = ([x for x, member in rows if member == wanted] for wanted in (True, False))
    return Meaning(term, name, members, implying, others=others)


def _coded(code: str, folder: Folder) -> tuple[str, list[str]]:
    terminology = folder.linker.terminology
    if not (names := sorted(terminology.within_code(code))):
        raise UsageError(f"No concept has the code {code}. Codes look like ICD10CM:E11.")
    meant = terminology.with_code(code)
    return meant[0].name if meant else f"all that is classified under {code}", names


def _in_words(term: Term, folder: Folder) -> Meaning:
    """The mentions that hold all of the phrase's words, in any order, singular or plural."""
    words = re.findall(r"[^\W_]+", term.phrase.lower()) or ["$^"]
    patterns = [
        rf"(^|[^\pL\pN]){x.removesuffix('s') if len(x) > 3 else x}(e?s)?($|[^\pL\pN])"
        for x in words
    ]
    tests = " AND ".join(["regexp_matches(text, ?)"] * len(patterns))
    rows = folder.table(
        f"SELECT DISTINCT concept, text FROM wordings WHERE {tests} ORDER BY length(text), text",
        patterns,
    )
    members, wordings = (list(dict.fromkeys(rows[name])) for name in ("concept", "text"))
    return Meaning(term, None, members, wordings=wordings, others=_near(term.phrase, folder))


def _near(phrase: str, folder: Folder) -> list[str]:
    """The folder's concepts that have a name like the phrase, or like some of its words."""
    sql = """
        SELECT concept FROM (SELECT concept, unnest(names) AS name FROM concepts)
        WHERE jaro_winkler_similarity(name, $1) >= 0.87 AND length(name) * 3 > length($1) * 2
            OR length(name) > 3 AND contains(' ' || $1 || ' ', ' ' || name || ' ')
        GROUP BY concept
        ORDER BY min(damerau_levenshtein(name, $1)), concept
    """
    return folder.column(sql, phrase.lower())


def _compare(meaning: Meaning, comparison: Comparison, folder: Folder) -> None:
    """A narrower test counts only if it is measured in the same unit."""
    if meaning.concept is None:
        raise UsageError(f"Only a test's values can be compared. {_unknown(meaning)}")
    sql = "SELECT DISTINCT concept, unit FROM concepts WHERE unit NOT NULL"
    units = dict(folder.table(sql).rows())
    meaning.unit = units.get(meaning.concept)
    if meaning.unit and comparison.unit in ("", meaning.unit) and "/" not in comparison.number:
        meaning.limit = comparison.operator, float(comparison.number)
    else:
        meaning.limit, meaning.unit = _converted(comparison, meaning.concept, folder)
    alike = {name for name, unit in units.items() if unit == meaning.unit} | {meaning.concept}
    meaning.members, meaning.implying = [x for x in meaning.members if x in alike], []


def _converted(comparison: Comparison, name: str, folder: Folder) -> tuple[tuple[str, float], str]:
    from clinterm.facts.units import LOGMAR, in_usual_unit, usual_unit

    operator, number, written = comparison
    concept = folder.linker.terminology.get(name)
    if not concept or not (unit := usual_unit(concept)):
        raise UsageError(f"{name} is not a test that gives a number, so it cannot be compared.")
    if "/" not in number:
        limit = in_usual_unit(float(number), written, concept)
    else:
        from clinterm.facts.pairs import reading_of

        measurements = reading_of(number, name).measurements if unit == LOGMAR else ()
        limit = measurements[0]["value"] if measurements else None
    if limit is None:
        given = f"{number} {written}".strip()
        raise UsageError(f"{name} is measured in {unit}, and {given} cannot be converted to that.")
    if unit == LOGMAR and ("/" in number or "letter" in written):
        operator = _REVERSED[operator]  # less than 6/12 is worse sight, and so a greater logMAR
    return (operator, limit), unit
