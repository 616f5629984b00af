"""What is never a test's value, whatever the model thinks: targets, thresholds, years and so on."""

import functools
import re

import numpy as np

from clinterm.base.arrays import among
from clinterm.base.kernels import Array
from clinterm.facts.attachment import Candidates
from clinterm.facts.details import WORD, Kind
from clinterm.facts.mentions import Role
from clinterm.facts.pairs import DETAIL, MENTION, WRAP, Items
from clinterm.facts.readings import Fit
from clinterm.facts.units import LOGMAR, SCORE

_MARKS = re.compile(
    r"(?P<year>(?:19[5-9]|20[0-4])\d$)|(?P<decade>\d+0'?s$)"
    r"|(?P<grade>(?:[1-4]\+|\+[1-4]|[0-5](?:-[1-5]|[-+])?/[45])$)"
    r"|(?P<compared>[<>≤≥]|(?:less|lower|more|greater|higher|above|below|over|under) )"
    r"|(?P<small>(?:1[0-4]|\d|one|two|three)$)|(?P<dose>[\d.,]+ ?(?:mc?g|meq|iu|units?)$)"
    r"|(?P<tenth>[\d.-]+(?:/| out of )10$)|(?P<date>[0-3]?\d/[0-3]?\d/\d\d$)"
    r"|(?P<lens>[-+]\d+\.(?:00|25|50|75)$)|(?P<supply>(?:1[3-9]|[2-9]\d|\d{3}) ?(?:tab|pill|cap))"
)
_YEAR, _DECADE, _GRADE, _COMPARED, _SMALL, _DOSE, _TENTH, _DATE, _LENS, _SUPPLY = range(1, 11)
_FAR, _NOTHING = 1000, len(Kind)
_BEFORE_A_YEAR = tuple(WORD[name] for name in ("in", "compared", "right", "left", "both"))
_LEADS = tuple(WORD[name] for name in ("is", "of", "at", "to", "and", "about"))
_PARTINGS = tuple(WORD[name] for name in ("comma", "and", "with"))
_LINKS = sum(1 << WORD[name] for name in ("of", "to", "at", "opening"))


@functools.lru_cache(1 << 16)
def _mark(wording: str) -> int:
    found = _MARKS.match(wording)
    return (found.lastindex or 0) if found else 0


class _Clauses:
    def __init__(self, items: Items) -> None:
        self._classes = items.classes
        ends = among(items.classes, (WORD["semicolon"], WORD["closing"]))
        self._starts = np.flatnonzero(ends | (items.breaks > WRAP))

    def since(self, word: str, places: Array) -> Array:
        """How many items back that kind of word last stood, within the clause; or else many."""
        found = np.flatnonzero(self._classes == WORD[word])
        last = np.append(found, -_FAR)[found.searchsorted(places) - 1]
        start = self._starts[self._starts.searchsorted(places, "right") - 1]
        return np.where(last >= start, places - last, _FAR)


def is_target(candidates: Candidates, rows: Array) -> Array:
    """Whether each of these details follows a word such as "goal"."""
    return (
        _Clauses(candidates.items).since("target", candidates.items.of_details[rows].clip(0)) <= 3
    )


def barred(candidates: Candidates) -> Array:
    """For each pair, whether the detail cannot be the mention's."""
    pairs, items, details, mentions = (
        candidates.pairs,
        candidates.items,
        candidates.details,
        candidates.mentions,
    )
    roles, kinds = mentions.roles[pairs.mentions], details.kinds[pairs.details]
    marks = np.array([*map(_mark, details.distinct)], np.int8)[details.wordings[pairs.details]]
    following = items.classes.take(items.of_details[pairs.details] + 1, mode="clip") - DETAIL
    following[items.breaks.take(items.of_details[pairs.details] + 1, mode="clip") > WRAP] = _NOTHING
    is_rate = following == Kind.FREQUENCY
    no_amount = (kinds == Kind.NUMBER) & ~is_rate
    # The time of a "24 hr tablet" is no duration, and "60 tablets" are a supply.
    bars: Array = (kinds == Kind.TIME) & (following + DETAIL == WORD["form"])
    bars |= (marks == _SUPPLY) | _numbers_an_item(candidates, marks)
    bars |= (roles == Role.HABIT) & no_amount
    measured = roles <= Role.FINDING
    if not measured.any():
        return bars
    no_value = _is_no_result(candidates, marks) | _makes_no_sense(candidates, marks)
    # A route marks a dose, but a temperature may be "98.2 oral".
    in_celsius = np.array([bool(x and x.test.unit == "Cel") for x in mentions.measures])
    has_route = (following == Kind.ROUTE) & ~in_celsius[mentions.concepts[pairs.mentions]]
    no_value |= ((marks == _DOSE) & is_rate) | has_route
    # In "trace oedema" and "normal size", the word describes what follows.
    no_value |= (kinds == Kind.RESULT) & (following + DETAIL == WORD["word"]) & (pairs.ahead == 0)
    # In "90 degrees of flexion", the value is that of the test which follows.
    second = items.classes.take(items.of_details[pairs.details] + 2, mode="clip")
    is_of_next = (following + DETAIL == WORD["of"]) & (second == MENTION + Role.TEST)
    # So it is in "70 segs, 20 lymphs", where the test has no number after it.
    before = items.classes[items.of_details[pairs.details] - 1]
    is_of_next |= (
        (following + DETAIL == MENTION + Role.TEST)
        & among(before, _PARTINGS)
        & among(second, (*_PARTINGS, WORD["symbol"]))
    )
    no_value |= is_of_next & (pairs.ahead == 0)
    return bars | (measured & no_value)


def _numbers_an_item(candidates: Candidates, marks: Array) -> Array:
    """The "2." that opens a line or a sentence, in a list."""
    corpus, details, items = candidates.corpus, candidates.details, candidates.items
    rows = candidates.pairs.details
    small: Array = marks == _SMALL
    if not small.any():
        return small
    at, ends = items.of_details[rows], details.ends[rows]
    mark, after = (corpus.chars.take(ends + step, mode="clip") for step in (0, 1))
    runs_on = among(items.classes[at - 1], _LEADS) & (items.breaks[at] == WRAP)
    is_marked = among(mark, (ord("."), ord(")"))) & among(after, (ord(" "), ord("\t")))
    return small & is_marked & (items.breaks[at] >= WRAP) & ~runs_on


def _is_no_result(candidates: Candidates, marks: Array) -> Array:
    """Targets, reference ranges, thresholds ("call if over 38") and changes ("down 2 kg")."""
    pairs, items = candidates.pairs, candidates.items
    since, at = _Clauses(items).since, items.of_details[pairs.details]
    first = np.minimum(at, items.of_mentions[pairs.mentions])
    to_if, to_comma = since("if", first), since("comma", first)
    return (
        (since("target", at) <= 3)
        | (since("target", first) <= np.minimum(4, to_comma))
        | ((since("reference", at) <= 2) & (pairs.classes >> DETAIL > 0))
        | (to_if <= np.minimum(8, to_comma))
        | (since("if", at) == 1)
        | (
            (items.classes[first - 1] == DETAIL + Kind.FREQUENCY) & (marks == _COMPARED)
        )  # prn BP >170
        | ((to_if <= 12) & (marks == _COMPARED))
        | ((since("delta", at) == 1) & (candidates.fits != Fit.OWN_FORM))
    )


def _makes_no_sense(candidates: Candidates, marks: Array) -> Array:
    """Numbers that the test cannot give. A test with no known unit takes only those beside it."""
    pairs, mentions, fits = candidates.pairs, candidates.mentions, candidates.fits
    kinds = candidates.details.kinds[pairs.details]
    traits = [
        (
            x.of_an_eye,
            x.in_laboratory,
            x.is_reported,
            x.test.unit == SCORE,
            x.test.unit == LOGMAR,
            "strength" in x.test.name,
            not x.has_sides,
        )
        if x
        else (False,) * 7
        for x in mentions.measures
    ]
    eye, laboratory, reported, score, chart, strength, unsided = np.array(traits)[
        mentions.concepts[pairs.mentions]
    ].T
    unfit, unknown, is_number = fits < Fit.DOUBTFUL, fits == Fit.UNKNOWN, kinds != Kind.RESULT
    apart = (pairs.words > 0) | ((pairs.ahead > 0) & (pairs.classes != 1 << WORD["of"]))
    before = candidates.items.classes[candidates.items.of_details[pairs.details] - 1]
    after = candidates.items.classes.take(
        candidates.items.of_details[pairs.details] + 1, mode="clip"
    )
    stated = (before == WORD["is"]) & (pairs.words < 3) & (pairs.ahead == 0) & (pairs.lines == 0)
    of_a_test = (
        (is_number & unknown & ~eye & (reported | (apart & ~stated)))
        | (
            is_number
            & unfit
            & ~unknown
            & (apart | (pairs.lines > 0) | (pairs.classes >> DETAIL > 0))
        )
        | (unfit & ((kinds == Kind.ACUITY) | (marks == _YEAR) | ((marks == _DOSE) & laboratory)))
        | ((marks == _GRADE) & (unfit | strength) & ~laboratory)  # "reflexes 2+" is a finding
        | ((marks == _DECADE) & eye)
        | (unknown & (kinds == Kind.AMOUNT) & (after == WORD["of"]))  # "30% of the core"
        | ((kinds == Kind.TIME) & unknown & (before == WORD["for"]))
        | (unsided & (before == WORD["right"]) & (pairs.siblings > 0))  # "P 72 R 16"
        | ((marks == _DATE) & ~score)
        | ((marks == _YEAR) & among(before, _BEFORE_A_YEAR))
        | (among(marks, (_LENS, _SMALL)) & chart)
    )
    unlinked = (pairs.classes & _LINKS == 0) & among(marks, (_SMALL, _DECADE))
    of_a_finding = (
        unfit | unlinked | (pairs.lines > 0) | (pairs.words > 1) | (score & (marks != _TENTH))
    )
    return of_a_test | ((mentions.roles[pairs.mentions] == Role.FINDING) & of_a_finding)
