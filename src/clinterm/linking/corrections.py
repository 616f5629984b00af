"""What the terminology corrects in the built-in tagger's mentions.

A mention that stops inside a known name is lengthened, one that holds two concepts is split, one
whose name belongs to another label is given that label, and names that were missed are added.
"""

import functools
import re
from itertools import compress, repeat

import numpy as np

from clinterm.base.kernels import Array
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
    free = low >= high
    touching = np.flatnonzero(~free)
    early = spans.starts[low[touching]] - starts[touching]
    late = ends[touching] - spans.ends[low[touching]]
    is_problem = spans.labels_among(["problem"])[low[touching]] == 0
    spans, kept = spans[np.arange(len(spans))], np.ones(len(spans), bool)  # changed in place
    for at in touching[(early > 0) | (late > 0)].tolist():
        touched = range(low.item(at), high.item(at))
        _lengthen(corpus.text, spans, kept, starts.item(at), ends.item(at), touched)
    # The tagger knows no habits, and takes "tobacco" for a treatment, and "iron 65 mg" for a test.
    doubted = touching[(early == 0) & (late == 0) & ~is_problem]
    names = map(known, corpus.slices(starts[doubted], ends[doubted]))
    for at, row, name in zip(doubted.tolist(), low[doubted].tolist(), names, strict=True):
        if name.habits and habit_at(corpus, firsts.item(at), stops.item(at), name):
            kept[row], free[at] = False, True
        elif name.is_drug and _label(spans, row) == "test" and DOSE.match(corpus.text, ends[at]):
            _put(spans, row, starts.item(at), ends.item(at), "treatment")
    added = [
        (corpus.starts.item(first), corpus.ends.item(stop - 1), label, _CONFIDENCE)
        for first, stop, label in missed(corpus, firsts[free], stops[free])
    ]
    spans = _by_next_word(corpus, _with(_in_pieces(corpus, spans[kept]), added))
    return _with_described(corpus, spans).in_order()


def _label(spans: Spans, row: int) -> str:
    return spans.names[spans.labels.item(row)]


def _put(spans: Spans, row: int, start: int, end: int, label: str) -> None:
    spans.starts[row], spans.ends[row], spans.labels[row] = start, end, spans.names.index(label)


def _with(spans: Spans, rows: list[_Row]) -> Spans:
    starts, ends, labels, confidences = ([x[at] for x in rows] for at in range(4))
    numbers = list(map(spans.names.index, labels))
    return Spans.concatenate([spans, Spans.of(starts, ends, numbers, spans.names, confidences)])


def _in_pieces(corpus: Corpus, spans: Spans) -> Spans:
    pieces = list(map(_changed, corpus.slices(spans.starts, spans.ends), spans.label_names()))
    changed = {row: found for row, found in enumerate(pieces) if found is not None}
    rows = [
        (spans.starts.item(row) + a, spans.starts.item(row) + b, label, spans.confidences.item(row))
        for row, found in changed.items()
        for a, b, label in found
    ]
    return _with(_without(spans, list(changed)), rows)


def _without(spans: Spans, rows: list[int]) -> Spans:
    return spans[np.delete(np.arange(len(spans)), rows)]


def _by_next_word(corpus: Corpus, spans: Spans) -> Spans:
    """A problem's clinic is no problem, and a drug's level is a test."""
    text, kinds = corpus.text, spans.labels_among(["problem", "treatment"])
    problems, treatments = (np.flatnonzero(kinds == kind) for kind in range(2))
    for row, end in zip(treatments.tolist(), spans.ends[treatments].tolist(), strict=True):
        level = _LEVEL.match(text, end)
        if level and known(text[spans.starts[row] : end].rsplit(" ", 1)[-1]).is_drug:
            _put(spans, row, spans.starts.item(row), level.end(), "test")
    others = map(_NO_PROBLEM.match, repeat(text), spans.ends[problems].tolist())
    return _without(spans, list(compress(problems.tolist(), others)))


def _with_described(corpus: Corpus, spans: Spans) -> Spans:
    """A clause that describes a finding takes the place of the lesser mentions within it."""
    no_test = spans.labels_among(["test"]) < 0
    lesser: list[int] = []
    rows: list[_Row] = []
    for start, end, concept in described_in(corpus):
        touched = np.flatnonzero((spans.starts < end) & (spans.ends > start) & no_test)
        others = spans[touched]
        readings = map(_reading, corpus.slices(others.starts, others.ends), others.label_names())
        if ((start <= others.starts) & (others.ends <= end)).all() and not any(
            each and core().is_a(each.sense.concept, concept) for each in readings
        ):
            lesser += touched.tolist()
            rows.append((start, end, "problem", _CONFIDENCE))
    return _with(_without(spans, lesser), rows)


def _lengthen(text: str, spans: Spans, kept: Array, start: int, end: int, touched: range) -> None:
    """Join the mentions that a name touches: "glaucoma", in "glaucoma suspect"."""
    if spans.ends.item(touched[-1]) > end or not all(map(kept.item, touched)):
        return
    if not (label := known(text[start:end]).label):
        return
    if _JOINT.search(text[start:end].replace(",", "")):  # "nausea and vomiting" are better as two
        return
    # Under another label, "lysis of adhesions" would hide a problem, and "insulin allergy" a drug.
    for row in touched:
        hides = _label(spans, row) == "treatment" or _PREPOSITION.search(text, start, end)
        if _label(spans, row) != label and (hides or spans.starts.item(row) < start):
            return
    row = touched[0]
    first = min(start, spans.starts.item(row))
    found = builtin_linker().readings(text[first:end], label)
    if found and (first == start or found[0].sense.base.count(" ")):
        _put(spans, row, first, end, label)
        kept[row + 1 : touched.stop] = False


@functools.lru_cache(1 << 16)
def _changed(text: str, label: str) -> list[_Piece] | None:
    """None for a mention that stays as it is, as most do."""
    pieces = _pieces(text, label)
    return None if pieces == [(0, len(text), label)] else pieces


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
    if " " in text and _MAY_HOLD.search(text) and (inner := _inner(text)):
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
