"""Which details each mention can have, and what it measures."""

import functools
import re
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from clinterm.base.arrays import among
from clinterm.base.files import listed
from clinterm.base.kernels import Array
from clinterm.context.assertion import PROBLEM, TEST, TREATMENT, label_kinds
from clinterm.facts.details import WORD, word_kinds
from clinterm.facts.readings import Measure
from clinterm.linking.linker import Linker
from clinterm.terminology.concept import Concept
from clinterm.terminology.core import core
from clinterm.text.corpus import Corpus
from clinterm.text.quantities import quantities
from clinterm.text.stage import Batch


class Role(IntEnum):
    TEST = 0
    FINDING = 1  # a problem that a test's value can quantify: "a fever of 39"
    HABIT = 2
    DRUG = 3
    TREATMENT = 4  # one that is not known to be a drug
    PROCEDURE = 5  # or a device
    OTHER = 6


_FEVER, _PEAK_PRESSURE = "maximum temperature", "maximum intraocular pressure"  # both are Tmax
_TWO_EYES = re.compile(r"[ :]+[1-6]\d[ /]+[1-6]\d(?![\d.]?\d)")
# Tests that go by one name. The value shows which is meant.
_NAMESAKES = (
    (_FEVER, _PEAK_PRESSURE),
    ("FEV1", "FEV1 percent predicted"),
    *(
        (f"{cell} count", f"{cell} percentage")
        for cell in ("neutrophil", "lymphocyte", "monocyte", "eosinophil", "basophil")
    ),
)
_PARTS = {
    "blood pressure": ("systolic blood pressure", "diastolic blood pressure"),
    "hemoglobin and hematocrit": ("hemoglobin", "hematocrit"),
}
# A test's name, perhaps with a judgement before it and a number after.
_RESULT = re.compile(
    r"(?i)(?:(?:an?|the|her|his|\w+ly) ){0,3}"
    r"(?P<judged>(?:elevated|raised|increased|high|rising|low|reduced|decreased|depressed"
    r"|suppressed|falling|prolonged|irregular|abnormal|change in|drop in|rise in)"
    r" (?:(?:the|her|his|patient's|levels? of) ){0,3})?"
    r"(?P<test>.{1,60}?)(?: levels?)?(?: (?:of|at|to) \d.*)?"
)
_WHOLE_BODY = {"temperature", "heart rate", "respiratory rate", "oxygen saturation", "weight"}
_REPORTED = {"imaging", "endoscopy", "biopsy", "electrocardiogram", "electroencephalogram"}
_NO_RESULT = re.compile("target |gravidity$|parity$")  # their numbers are no test's results
_BEFORE_A_FORM = ("oral", "nasal", "topical", "ear")
_CLOSE = 16  # characters after a mention, within which a number makes its words worth reading
_CATEGORIES = {"drug": Role.DRUG, "procedure": Role.PROCEDURE, "device": Role.PROCEDURE}


class MentionRoles(NamedTuple):
    """A batch's mentions. `concepts` are positions in `names` and `measures`."""

    firsts: Array  # tokens
    stops: Array
    roles: Array
    concepts: Array
    names: list[str | None]
    measures: list[Measure | None]
    aliases: Array  # the rows that rename the row before, as in "body mass index (BMI)"


def mentions_of(batch: Batch) -> MentionRoles:
    nothing = [None] * len(batch)
    columns = (batch.columns.get(name, nothing) for name in ("concept", "category"))
    numbers: dict[tuple[int, str | None, str | None], int] = {}
    labels = label_kinds(batch.spans)
    keys = zip(labels.tolist(), *columns, strict=True)
    concepts = np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.int32)
    by_concept = [_role(*key) for key in numbers]
    names = [name for _, name, _ in numbers]
    measures = [
        measure_of(name) if name and role <= Role.HABIT else None
        for name, role in zip(names, by_concept, strict=True)
    ]
    roles = np.array(by_concept, np.int8)[concepts]

    unknown = np.array([each is None for each in measures])[concepts] & (labels <= TEST)
    for row, test in _named_tests(batch, np.flatnonzero(unknown)):
        roles[row], concepts[row] = Role.TEST if labels[row] == TEST else Role.FINDING, len(names)
        names.append(test)
        measures.append(measure_of(test))

    if _FEVER in names:
        concepts[_eye_tmax(batch, concepts, names, measures)] = len(names)
        names.append(_PEAK_PRESSURE)
        measures.append(measure_of(_PEAK_PRESSURE))

    firsts, stops = batch.corpus.token_ranges(batch.spans)
    roles[_forms(batch.corpus, firsts, stops, roles)] = Role.OTHER
    aliases = _aliases(batch.corpus, firsts, stops, roles)
    numeric = np.array([bool(each and each.is_numeric) for each in measures])[concepts]
    better = aliases[numeric[aliases] & ~numeric[aliases - 1]]
    concepts[better - 1], roles[aliases] = concepts[better], Role.OTHER
    return MentionRoles(firsts, stops, roles, concepts, names, measures, aliases)


def _eye_tmax(
    batch: Batch, concepts: Array, names: list[str | None], measures: list[Measure | None]
) -> list[int]:
    """The mentions of Tmax that are in a note with tests of the eye, or that have two numbers."""
    documents = batch.corpus.document_at(batch.spans.starts)
    of_an_eye = np.array([bool(each and each.of_an_eye) for each in measures])[concepts]
    eye_notes = set(documents[of_an_eye].tolist())
    return [
        row
        for row in np.flatnonzero(np.array([each == _FEVER for each in names])[concepts]).tolist()
        if documents[row] in eye_notes or _TWO_EYES.match(batch.masked, batch.spans.ends[row])
    ]


def _forms(corpus: Corpus, firsts: Array, stops: Array, roles: Array) -> Array:
    """Mentions that only give the form of the drug before them: "salbutamol 100 mcg inhaler"."""
    sentences = corpus.sentence_of.take(firsts, mode="clip")
    follows = (roles[:-1] == Role.DRUG) & (sentences[1:] == sentences[:-1])
    rows = (follows & (firsts[1:] - stops[:-1] < 6)).nonzero()[0] + 1
    if not len(rows):
        return rows
    firsts, stops = firsts[rows], stops[rows]
    first, last = (word_kinds(corpus).take(x, mode="clip") for x in (firsts, stops - 1))
    is_form = (first == WORD["form"]) & among(last, (WORD["form"], -1))  # "eye drops"
    for row in np.flatnonzero((last == WORD["form"]) & (stops - firsts == 2)).tolist():
        is_form[row] |= corpus.words[corpus.types[firsts[row]]].lower() in _BEFORE_A_FORM
    return rows[is_form & (stops - firsts <= 2)]


def _aliases(corpus: Corpus, firsts: Array, stops: Array, roles: Array) -> Array:
    """A test's name in brackets after another; a drug's in brackets, or joined to another's."""

    def is_at(word: str, tokens: Array) -> Array:
        return word_kinds(corpus).take(tokens, mode="clip") == WORD[word]

    marks, apart = firsts[1:] - 1, firsts[1:] - stops[:-1]
    opens, joined = is_at("opening", marks), is_at("dash", marks) | is_at("slash", marks)
    if not (opens | joined).any():
        return np.zeros(0, np.intp)
    closes = is_at("closing", stops[1:])
    tests = (roles[:-1] <= Role.FINDING) & (roles[1:] == Role.TEST) & opens & closes & (apart == 1)
    closes |= is_at("closing", stops[1:] + 1)  # "ranitidine HCl (ZANTAC ORAL)"
    joined &= apart == 1
    joined &= corpus.gaps.take(marks, mode="clip") + corpus.gaps.take(marks + 1, mode="clip") == 0
    is_drug = among(roles, (Role.DRUG, Role.TREATMENT))
    drugs = is_drug[:-1] & is_drug[1:] & ((opens & closes & among(apart, (1, 2))) | joined)
    return np.flatnonzero(tests | drugs) + 1


def _named_tests(batch: Batch, rows: Array) -> Iterator[tuple[int, str]]:
    """Of mentions with a number close by, those whose words name a test: "a reduced EF (0.2)"."""
    starts, ends, numbers = (
        batch.spans.starts[rows],
        batch.spans.ends[rows],
        quantities(batch.corpus).starts,
    )
    near = numbers.searchsorted(ends + _CLOSE) > numbers.searchsorted(starts, "right")
    for row, start, end in zip(
        *(each[near].tolist() for each in (rows, starts, ends)), strict=True
    ):
        if test := _test_named(batch.masked[start:end], batch["label"][row] != "problem"):
            yield row, test


@functools.lru_cache(1 << 14)
def _test_named(text: str, is_test: bool) -> str | None:
    found = _RESULT.fullmatch(text)
    if not found or not (is_test or found["judged"]):
        return None
    tests = [each for each in _linker().concepts_named(found["test"]) if each.label == "test"]
    return (
        tests[0].name if tests and tests[0].unit and not _NO_RESULT.match(tests[0].name) else None
    )


_linker = functools.cache(Linker)


def _role(label: int, concept: str | None, category: str | None) -> Role:
    if category == "habit":
        return Role.HABIT
    if label == TREATMENT:
        return _CATEGORIES.get(category or "", Role.TREATMENT)
    if label == TEST:
        return Role.OTHER if concept and _NO_RESULT.match(concept) else Role.TEST
    return Role.FINDING if label == PROBLEM and concept and _test_for(concept) else Role.OTHER


@functools.cache
def _findings() -> dict[str, str]:
    pairs = (line.split(" | ") for line in listed("findings.txt"))
    return {problem: test for test, problems in pairs for problem in problems.split("; ")}


@functools.lru_cache(1 << 15)
def _test_for(problem: str) -> Concept | None:
    """The test whose value says how severe the problem is."""
    name = _findings().get("pain" if core().is_a(problem, "pain") else problem)
    if not name and (found := re.match(r"(?:elevated|raised|low) (.+)", problem)):
        tests = map(core().get, (found[1], f"{found[1]} level"))
        return next((test for test in tests if test and test.unit), None)
    return core().get(name) if name else None


@functools.lru_cache(1 << 14)
def measure_of(concept: str) -> Measure | None:
    terminology = core()
    test = _test_for(concept) or terminology.get(concept)
    if test is None:
        return None
    above = {test.name, *terminology.ancestors(test.name)}
    for habit in {"smoking", "alcohol use"} & above:
        test = terminology.get(habit) or test

    def known(names: list[str]) -> tuple[Concept, ...]:
        return tuple(filter(None, map(terminology.get, names)))

    others = [x for names in _NAMESAKES if test.name in names for x in names if x != test.name]
    parts = [part for whole, parts in _PARTS.items() if whole in above for part in parts]
    in_laboratory = "laboratory test" in above
    has_sides = not in_laboratory and not above & _WHOLE_BODY
    return Measure(
        test,
        known(others),
        known(parts),
        "eye test" in above,
        has_sides,
        in_laboratory,
        bool(above & _REPORTED) and not test.unit,
    )
