"""What the terminology corrects in the built-in tagger's mentions.

A mention that stops inside a known name is lengthened, one that holds two concepts is split, one
whose name belongs to another label is given that label, and names that were missed are added.
"""

import functools
import re
from operator import itemgetter

import numpy as np

from clinterm.linking.builtin import builtin_linker
from clinterm.linking.coordination import without_colour
from clinterm.linking.examinations import described_in
from clinterm.linking.known_names import DOSE, VALUE, habit_at, known, longest_names, missed
from clinterm.terminology.core import core
from clinterm.terminology.heads import BROADER, ScoredSense
from clinterm.terminology.words import lists
from clinterm.text.corpus import Corpus
from clinterm.text.spans import Spans

_CONFIDENCE = 0.9  # of a mention that is found by its name alone
_LONGEST = 300  # characters of a mention that is looked into
_JOINT = re.compile(
    r"(?i)(?:\s*[,;+&]\s*|\s+(?:and/or|and|or|with|plus)\s+|(?<=\w\w)\s?/\s?(?=\D\w))+"
)
_MAY_JOIN = re.compile(r"[,;+&/]|\s(?:and|or|with|plus)\s")  # a quicker first look
_PREPOSITION = re.compile(r"(?i) (?:of|to|for|in|on) ")
_MEASURED = re.compile(r"(?i)(?:an? |the |his |her )?(\S+(?: \S+)??)(?= (?:of |at |was |is )?\d)")
# A problem's name before one of these is part of the name of something else.
_NO_PROBLEM = re.compile(
    r" (?:[Cc]linic|[Ss]ervice|[Tt]eam|[Nn]urse|Division|Department|Unit|Cent(?:er|re)|Institute"
    r"|Society|(?:Rating )?Scale|[Ss]creening (?:[Pp]rogram(?:me)?|[Ss]ervice)|specialist nurse"
    r"|Questionnaire|Inventory|[Pp]rotocol|lighter|detector|marijuana|cannabis|weed|crack)\b"
)
_CELL = re.compile(r"\S+(?: {1,2}\S+)*")  # of a table's row
_LEVEL = re.compile(r" levels?\b")
_SERVICES = ("Infectious Disease", "Infectious Diseases")
# These hold a second mention, of a drug, a habit or a cancer.
_MAY_HOLD = re.compile(
    "llerg|LLERG|oleran|OLERAN|eaction|EACTION|essation|ESSATION|(?:cer|oma) [rse]"
)
_INNER = re.compile(
    r"(?i)(?:\w+ )?(?:allerg\w+|intoleran\w+|reactions?) (?:to|of) (.+)"
    r"|(?:an? |his |her )?(.+) (?:allergy|allergies|intolerance)"
    r"|(?P<habit>smoking|tobacco) cessation.*"
    r"|(?:an? |the |his |her )?(?P<cancer>.*(?:cancer|oma)) (?:resection|excision|surgery|removal)"
)

_Piece = tuple[int, int, str]  # the offsets of a mention within another, and its label
_Row = tuple[int, int, str, float]  # a mention's start, end, label and confidence


def corrected(corpus: Corpus, spans: Spans) -> Spans:
    """`spans` must be in order, and must not overlap."""
    firsts, stops = longest_names(corpus)
    starts, ends = corpus.starts[firsts], corpus.ends[stops - 1]
    # The mentions that each name touches are those from `low` to `high`.
    low, high = spans.ends.searchsorted(starts, "right"), spans.starts.searchsorted(ends, "left")
    columns = spans.starts.tolist(), spans.ends.tolist(), spans.label_names()
    rows: list[_Row | None] = list(zip(*columns, spans.confidences.tolist(), strict=True))
    free = low >= high
    touching = np.flatnonzero(~free)
    sticks_out = starts[touching] < spans.starts[low[touching]]
    sticks_out |= ends[touching] > spans.ends[low[touching]]
    for at in touching[sticks_out].tolist():
        _lengthen(corpus.text, rows, starts.item(at), ends.item(at), low.item(at), high.item(at))
    # The tagger knows no habits, and takes "tobacco" for a treatment, and "iron 65 mg" for a test.
    is_whole = (starts[touching] == spans.starts[low[touching]]) & ~sticks_out
    is_whole &= ends[touching] == spans.ends[low[touching]]
    doubted = touching[is_whole & (spans.labels_among(["problem"])[low[touching]] < 0)]
    names = map(known, corpus.slices(starts[doubted], ends[doubted]))
    for at, name in zip(doubted.tolist(), names, strict=True):
        if name.habits and habit_at(corpus, firsts.item(at), stops.item(at), name):
            rows[low.item(at)], free[at] = None, True
        elif name.is_drug and DOSE.match(corpus.text, ends.item(at)):
            row = rows[low.item(at)]
            if row and row[2] == "test":
                rows[low.item(at)] = starts.item(at), ends.item(at), "treatment", row[3]
    kept = [
        (start + offset, start + stop, label, confidence)
        for start, end, given, confidence in filter(None, rows)
        for offset, stop, label in _pieces(corpus.text[start:end], given)
    ]
    kept += [
        (corpus.starts.item(first), corpus.ends.item(stop - 1), label, _CONFIDENCE)
        for first, stop, label in missed(corpus, firsts[free], stops[free])
    ]
    kept = [x for x in kept if x[2] != "problem" or not _NO_PROBLEM.match(corpus.text, x[1])]
    kept = [_as_level(corpus.text, x) if x[2] == "treatment" else x for x in kept]
    kept = _with_described(corpus, kept)
    new_starts, new_ends, labels, confidences = ([x[at] for x in kept] for at in range(4))
    numbers = list(map(spans.names.index, labels))
    return Spans.of(new_starts, new_ends, numbers, spans.names, confidences).in_order()


def _as_level(text: str, row: _Row) -> _Row:
    """A drug's level is a test."""
    level = _LEVEL.match(text, row[1])
    is_level = level and known(text[row[0] : row[1]].rsplit(" ", 1)[-1]).is_drug
    return (row[0], level.end(), "test", row[3]) if level and is_level else row


def _with_described(corpus: Corpus, rows: list[_Row]) -> list[_Row]:
    """A clause that describes a finding takes the place of the lesser mentions within it."""
    if not (clauses := list(described_in(corpus))):
        return rows
    starts, ends = (np.fromiter(map(itemgetter(at), rows), np.int64) for at in (0, 1))
    lesser: set[int] = set()
    for start, end, concept in clauses:
        touched = np.flatnonzero((starts < end) & (ends > start)).tolist()
        others = {at: rows[at] for at in touched if rows[at][2] != "test"}
        readings = (_reading(corpus.text[a:b], label) for a, b, label, _ in others.values())
        if all(start <= a and b <= end for a, b, _, _ in others.values()) and not any(
            each and core().is_a(each.sense.concept, concept) for each in readings
        ):
            lesser.update(others)
            rows.append((start, end, "problem", _CONFIDENCE))
    for at in sorted(lesser, reverse=True):
        del rows[at]
    return rows


def _lengthen(
    text: str, rows: list[_Row | None], start: int, end: int, low: int, high: int
) -> None:
    """Join the mentions that a name touches: "glaucoma", in "glaucoma suspect"."""
    label, touched = known(text[start:end]).label, list(filter(None, rows[low:high]))
    if not label or len(touched) < high - low or touched[-1][1] > end:
        return
    if _JOINT.search(text[start:end].replace(",", "")):  # "nausea and vomiting" are better as two
        return
    # Under another label, "lysis of adhesions" would hide a problem, and "insulin allergy" a drug.
    for low_edge, _, other, _ in touched:
        hides = other == "treatment" or _PREPOSITION.search(text, start, end)
        if other != label and (hides or low_edge < start):
            return
    first = min(start, touched[0][0])
    found = builtin_linker().readings(text[first:end], label)
    if found and (first == start or found[0].sense.base.count(" ")):
        rows[low:high] = [(first, end, label, touched[0][3]), *[None] * (high - low - 1)]


@functools.lru_cache(1 << 16)
def _pieces(text: str, label: str) -> list[_Piece]:
    """The mentions that a mention is."""
    if text in _SERVICES:
        return []
    if len(text) > _LONGEST:
        return [(0, len(text), label)]
    readings = builtin_linker().readings(text, label)
    whole = _uncued(readings)
    if ("\t" in text or "   " in text) and (cells := _cells(text, label, whole)):
        return cells
    if label == "problem" and not whole and (named := _MEASURED.match(text)):
        is_result = VALUE.match(text, named.end()) and known(named[1]).measured
        if is_result:  # "a sodium of 135"
            return [(0, named.end(), "test")]
    itself = (0, len(text), whole.sense.label if whole and len(readings) == 1 else label)
    if _MAY_HOLD.search(text) and (inner := _inner(text)):
        return [itself, inner] if whole else [inner]
    if whole and whole.score > BROADER and not ("+" in text and _is_operation(whole)):
        return [itself]
    if not _MAY_JOIN.search(text.lower()):
        return [itself]
    if label == "problem":
        first, second = builtin_linker().first_of_two(text)
        if first and (other := _reading(text[second:], label)):
            is_same = other.sense.concept == first[-1].sense.concept
            return [itself] if is_same else [itself, (second, len(text), label)]
        if without_colour(text) != text:
            return [itself]
    parts = _conjuncts(text, label) if _JOINT.search(text) else []
    # A name may run across the joint: "suction dilation and curettage".
    is_across = (
        whole and whole.score <= BROADER and whole.sense.concept not in [x[2] for x in parts]
    )
    return [itself] if len(parts) < 2 or is_across else [(a, b, label) for a, b, _ in parts]


def _cells(text: str, label: str, whole: ScoredSense | None) -> list[_Piece]:
    """The known names in a mention that runs across a table's cells, unless it is one name."""
    if "\n" in text or (whole and whole.score > BROADER):
        return []
    return [
        (cell.start() + start, cell.start() + end, found)
        for cell in _CELL.finditer(text)
        if builtin_linker().readings(cell[0], label)
        for start, end, found in _pieces(cell[0], label)
    ]


def _inner(text: str) -> _Piece | None:
    if not (inner := _INNER.fullmatch(text)) or not (at := inner.lastindex):
        return None
    found = _reading(inner[at], "problem" if inner.lastgroup else "treatment")
    if inner["cancer"]:
        is_cancer = found and core().is_a(found.sense.concept, "cancer")
        return (*inner.span(at), "problem") if is_cancer else None
    concept = core().get(found.sense.concept) if found else None
    if concept and concept.category in ("drug", "habit") and concept.name not in lists().vague:
        return (*inner.span(at), concept.label)
    return None


def _conjuncts(text: str, label: str) -> list[tuple[int, int, str]]:
    """The stretches between joints, each with its concept. One that has none joins a neighbour."""
    edges = [0, *(edge for joint in _JOINT.finditer(text) for edge in joint.span()), len(text)]
    parts: list[tuple[int, int, str]] = []
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        reading = _reading(text[start:end], label)
        concept = reading.sense.concept if reading and reading.sense.label == label else None
        if not parts:
            parts += [(0, end, concept)] if concept else []
            continue
        first, _, last = parts[-1]
        joined = _reading(text[first:end], label)
        if joined and joined.score > BROADER and joined.sense.concept != last:  # "diabetes, type 2"
            parts[-1] = first, end, joined.sense.concept
        elif concept and concept != last:
            parts.append((start, end, concept))
        else:
            parts[-1] = first, end, last
    return parts


def _reading(text: str, label: str) -> ScoredSense | None:
    return _uncued(builtin_linker().readings(text, label))


def _uncued(readings: list[ScoredSense]) -> ScoredSense | None:
    return readings[-1] if readings and not readings[-1].sense.cues else None


def _is_operation(whole: ScoredSense) -> bool:
    """A plus sign joins two operations, though the two have a name together, but not two drugs."""
    concept = core().get(whole.sense.concept)
    return concept is not None and concept.category == "procedure"
