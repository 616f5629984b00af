"""Forms: tick boxes, (+) and (-), and marks under columns headed Yes and No.

Few lines hold any of these, so those that do are found on arrays and then read one by one.
"""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from clinterm.base.arrays import padded_with
from clinterm.base.kernels import Array
from clinterm.context.assertion import TEST, Assertions
from clinterm.text.corpus import Corpus, per_corpus
from clinterm.text.document import ASSERTIONS
from clinterm.text.tokens import NEWLINE

_TICKS, _BLANKS = "☒☑✓✔✗✘√■▣⊠", "☐□❑◻▢"
_BOX = re.compile(
    rf"(?P<on>[\[(] ?[xX{_TICKS}] ?[\])]|[{_TICKS}])|\[[ _]{{0,3}}\]|\([ _]{{1,3}}\)|[{_BLANKS}]"
    r"|(?P<sign>[\[(](?:(?P<plus>\+)|[-−–])(?:ve)?[\])])"
)
_MARK = re.compile(rf"{_BOX.pattern}|(?P<cross>(?<![^\s|])[xX](?=[ ]*(?:$|[\t|])|  ))")
_OTHER_ANSWERS = (
    "no|n|absent|negative|false|denies|none|unsure|unknown|not sure|not known|don.t know|n/a"
)
_ANSWER = rf"(?i:\b(?:(?P<yes>yes|y|present|positive|true)|{_OTHER_ANSWERS})\b)"
_OPTION = re.compile(_ANSWER)
_PLAIN_BOX, _PLAIN_ANSWER = (re.sub(r"\?P<\w+>", "?:", x) for x in (_BOX.pattern, _ANSWER))
# "Yes [ ] No [x]" or "[x] Yes [ ] No". A lone option ends its line, unlike "[x] No fever".
_CHOICE = re.compile(
    rf"(?:(?:{_PLAIN_BOX}) *{_PLAIN_ANSWER}[\s,/|]*){{2,5}}"
    rf"|(?:{_PLAIN_ANSWER}:?\s*(?:{_PLAIN_BOX})[\s,/|]*){{2,5}}"
    rf"|(?:{_PLAIN_BOX}) *{_PLAIN_ANSWER}\s*$"
)
_PART = re.compile(r"(?:[^.;]|\.(?!\s))+")  # of a line, up to a full stop or a semicolon
_LEADS_IN = re.compile(r"(?i)(?:^|[:,\t|•*-]|  |\b(?:with|for|has|reports|is|and|of|ros)) ?$")
_WORD = re.compile(r"[^\W\d_]")
_CELL_END = re.compile(r"[\t|]")
_MAY_OPEN_BOX, _MAY_HEAD_COLUMN, _MAY_ADJOIN = 1, 2, 3
_ROLES = {
    **dict.fromkeys(f"[({_TICKS}{_BLANKS}", _MAY_OPEN_BOX),
    **dict.fromkeys(("yes", "y", "present", "positive", "true"), _MAY_HEAD_COLUMN),
    **dict.fromkeys(re.findall(r"\w+|\|", _OTHER_ANSWERS), _MAY_ADJOIN),
}
_PRESENT, _ABSENT, _FAMILY = map(ASSERTIONS.index, ("present", "absent", "family"))


class Tick(NamedTuple):
    """What a form says of the text `start:end`, and where it says so."""

    start: int
    end: int
    is_yes: bool
    is_sign: bool  # (+) or (-), which after a test is its result
    cue_start: int
    cue_end: int


def _is_on(box: re.Match[str]) -> bool:
    return any(box.groupdict().get(name) for name in ("on", "plus", "cross"))


def _choices(line: str) -> Iterator[Tick]:
    """Questions with a box for each answer. One that is left blank is not affirmed."""
    found = list(_CHOICE.finditer(line))
    leads = bool(found) and not _WORD.search(line, 0, found[0].start())
    for at, choice in enumerate(found):
        options = list(_OPTION.finditer(line, *choice.span()))
        boxes = _BOX.finditer(line, *choice.span())
        ticked = [option for option, box in zip(options, boxes, strict=False) if _is_on(box)]
        edges = _governed([each.span() for each in found], at, leads, 0, len(line))
        cue = ticked[0].span() if ticked else choice.span()
        yield Tick(*edges, any(option["yes"] for option in ticked), False, *cue)


def _boxes(line: str) -> Iterator[Tick]:
    """Items with a box each, which stands before them all or after them all."""
    for part in _PART.finditer(line):
        boxes = list(_BOX.finditer(line, *part.span()))
        if not boxes:
            continue
        before = line[part.start() : boxes[0].start()]
        goes_on = bool(_WORD.search(line, boxes[-1].end(), part.end()))
        leads = not _WORD.search(before) or (goes_on and bool(_LEADS_IN.search(before)))
        spans = [box.span() for box in boxes]
        for at, box in enumerate(boxes):
            start, end = _governed(spans, at, leads, *part.span())
            if box["sign"] and not leads:  # "cough with wheeze, fever (-)" denies only the fever
                start = max(start, line.rfind(",", start, end))
            yield Tick(start, end, _is_on(box), bool(box["sign"]), *box.span())


def _governed(
    marks: list[tuple[int, int]], at: int, leads: bool, start: int, end: int
) -> tuple[int, int]:
    """The text from a mark to the next or, if marks follow their items, back to the last."""
    if leads:
        return marks[at][1], marks[at + 1][0] if at + 1 < len(marks) else end
    return marks[at - 1][1] if at else start, marks[at][0]


def _place(line: str, offset: int, by_cell: bool) -> int:
    return len(_CELL_END.findall(line, 0, offset)) if by_cell else offset


def _row(header: str, line: str) -> Iterator[Tick]:
    """A row of a table whose columns are answers."""
    options, marks = list(_OPTION.finditer(header)), list(_MARK.finditer(line))
    by_cell = bool(_CELL_END.search(header) and _CELL_END.search(line))
    places = [_place(header, option.start(), by_cell) for option in options]
    leads = bool(marks) and not _WORD.search(line, 0, marks[0].start())
    if by_cell and not leads and places[0] == 0:  # the header lacks the cell above the questions
        places = [place + 1 for place in places]
    # Marks with no word between them answer one question.
    gaps = [bool(_WORD.search(line, a.end(), b.start())) for a, b in pairwise(marks)]
    runs = list(pairwise([0, *(at + 1 for at, gap in enumerate(gaps) if gap), len(marks)]))
    spans = [(marks[first].start(), marks[stop - 1].end()) for first, stop in runs if marks]
    for at, span in enumerate(spans):
        is_yes = False
        for number in range(*runs[at]):
            place = _place(line, marks[number].start(), by_cell)
            nearest = min(range(len(places)), key=lambda column: abs(places[column] - place))
            option = options[number if len(marks) == len(options) else nearest]
            is_yes |= _is_on(marks[number]) and bool(option["yes"])
        yield Tick(*_governed(spans, at, leads, 0, len(line)), is_yes, False, *span)


def _is_header(line: str) -> bool:
    options = list(_OPTION.finditer(line))
    neighbours = [
        (a, b) for a, b in pairwise(options) if not line[a.end() : b.start()].strip(" \t|")
    ]
    return any(bool(a["yes"]) != bool(b["yes"]) for a, b in neighbours) and not _BOX.search(line)


@per_corpus
def _ticks(corpus: Corpus) -> Array:
    """The fields of every `Tick`, as rows. Offsets are the corpus's, and in rising order."""
    roles = corpus.per_type(lambda word: _ROLES.get(word, 0), np.uint8, lower=True)[corpus.types]
    tokens, starts = np.flatnonzero(roles), corpus.starts
    boxes = [
        at for at in tokens[roles[tokens] == _MAY_OPEN_BOX] if _BOX.match(corpus.text, starts[at])
    ]
    # A header has a "no" beside its "yes", with at most a bar between. Prose seldom has.
    heads = tokens[roles[tokens] == _MAY_HEAD_COLUMN]
    beside = roles.take(heads[:, None] + np.array([-1, 1]), mode="clip")
    heads = heads[(beside == _MAY_ADJOIN).any(axis=1)]
    if not (boxes or len(heads)):
        return np.zeros((len(Tick._fields), 0), np.int64)
    opens = np.flatnonzero(corpus.gaps >= NEWLINE)
    line_starts, line_ends = starts[opens], corpus.ends[padded_with(opens[1:], len(corpus)) - 1]

    def lines_with(tokens: Array) -> set[int]:
        return set((opens.searchsorted(tokens, "right") - 1).tolist())

    def line(number: int) -> tuple[int, str]:
        """Where a line starts, and its text. Its indent is kept, as it lines columns up."""
        since = int(line_ends[number - 1]) if number else 0
        start = since + len(corpus.text[since : line_starts[number]].rstrip(" \t"))
        return start, corpus.text[start : line_ends[number]]

    found: dict[int, list[Tick]] = {}
    for number in lines_with(np.array(boxes, int)):
        text = line(number)[1]
        found[number] = [*_choices(text)] or [*_boxes(text)]
    for top in sorted(lines_with(heads)):
        header = line(top)[1]
        if not _is_header(header):
            continue
        blank: list[int] = []  # rows with no mark, which count only if the table goes on
        for number in range(top + 1, len(opens)):
            text = line(number)[1]
            same_document = corpus.document_of[opens[number]] == corpus.document_of[opens[top]]
            if len(blank) > 2 or not same_document or _is_header(text) or _CHOICE.search(text):
                break
            if ticks := [*_row(header, text)]:
                for row in blank:
                    size = len(line(row)[1])
                    found[row] = [Tick(0, size, False, False, 0, size)]
                found[number], blank = ticks, []
            elif corpus.gaps[opens[number]] > NEWLINE or text.endswith("."):
                break
            else:
                blank.append(number)
    rows = [(line(number)[0], *tick) for number in sorted(found) for tick in found[number]]
    table = np.array(rows, np.int64).reshape(-1, 1 + len(Tick._fields)).T
    table[[1, 2, 5, 6]] += table[0]
    return table[1:]


def _ticks_of(corpus: Corpus, tokens: Array, are_tests: Array) -> tuple[Array, Array]:
    """Which of the mentions that start at these tokens a form answers; and their `Tick` fields."""
    table = _ticks(corpus)
    if not table.size:
        return np.zeros(0, np.intp), table
    starts = corpus.starts[tokens]
    nearest = table[0].searchsorted(starts, "right") - 1
    rows = np.flatnonzero(nearest >= 0)
    _, ends, _, are_signs, _, _ = table[:, nearest[rows]]
    rows = rows[(starts[rows] < ends) & ~(are_signs.astype(bool) & are_tests[rows])]
    return rows, table[:, nearest[rows]]


def left_unticked(corpus: Corpus, tokens: Array, are_tests: Array) -> Array:
    """The rows of the mentions that a form denies, or leaves blank."""
    rows, (_, _, are_yes, *_) = _ticks_of(corpus, tokens, are_tests)
    return rows[np.flatnonzero(are_yes == 0)]


def follow_ticks(found: Assertions, corpus: Corpus, tokens: Array, labels: Array) -> None:
    """Overrule the model where a form gives the answer. A relative's item stays `family`."""
    rows, ticks = _ticks_of(corpus, tokens, labels == TEST)
    for row, (start, end, is_yes, _, *cue) in zip(rows, ticks.T, strict=True):
        cue_start, cue_end = found.cue_starts[row], found.cue_ends[row]
        # A tick on "No fever", or under "Allergies", leaves the mention absent.
        stands = start <= cue_start < end or "allerg" in corpus.text[cue_start:cue_end].lower()
        if not is_yes and found.values[row] != _FAMILY:
            found.values[row], (found.cue_starts[row], found.cue_ends[row]) = _ABSENT, cue
        elif is_yes and found.values[row] == _ABSENT and not stands:
            found.values[row], found.cue_starts[row], found.cue_ends[row] = _PRESENT, 0, 0
