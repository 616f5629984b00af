"""From words placed on a page to lines in reading order.

A PDF may draw its text in any order. Rows are read from the top down, except where a gutter parts
two columns, which are read one after the other. A table has gutters too, but is read by its rows.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from statistics import mean, median

# Gaps, as parts of the height of a line.
_NO_SPACE, _WIDE_SPACE, _GUTTER, _TAB = 0.1, 0.5, 0.9, 2.0
_PARAGRAPH = 1.45  # times the usual step from one line to the next
_DEEPEST = 12  # columns within columns
_ANSWER = re.compile(r"[☒☐<>+-]|\d+(?![.)]\s)\b|(yes|no|y|n|x|nil|none|never|\w+tive)\.?$", re.I)


@dataclass(slots=True)
class Phrase:
    """A word, or several that stand close together on a line."""

    text: str
    left: float
    right: float
    baseline: float  # up from the foot of the page
    height: float
    drawn: int  # its place in the order of drawing
    spaced: bool = False  # whether the file has a space before it
    is_field: bool = False


Row = list[Phrase]


def laid_out(words: list[Phrase]) -> str:
    rows = _rows(_joined(words, _WIDE_SPACE))
    lines = list(_in_reading_order(rows, 0))
    usual, text = _usual_step(lines), []
    for before, line in zip([None, *lines], lines, strict=False):
        may_open = len(line) == 1 and not line[0].text[0].islower()  # not a table's row, or a wrap
        if before and may_open and _step(before, line) > _PARAGRAPH * usual:
            text.append("")
        gaps = ("\t" if b.left - a.right > _TAB * a.height else " " for a, b in pairwise(line))
        text.append("".join(gap + x.text for gap, x in zip(["", *gaps], line, strict=True)))
    return "\n".join(text)


def _joined(phrases: Iterable[Phrase], widest: float) -> list[Phrase]:
    """Join each to the one before it, if it follows on the same line."""
    joined: list[Phrase] = []
    for each in phrases:
        if joined and _on_one_line(last := joined[-1], each):
            gap = (each.left - last.right) / max(last.height, each.height)
            if -_WIDE_SPACE < gap < widest:
                apart = each.spaced or each.is_field or last.is_field or gap > _NO_SPACE
                tallest = max(last, each, key=lambda x: x.height)  # not a superscript
                last.text += " " * apart + each.text
                last.right, last.baseline, last.height = (
                    each.right,
                    tallest.baseline,
                    tallest.height,
                )
                continue
        joined.append(replace(each))
    return joined


def _on_one_line(one: Phrase, other: Phrase) -> bool:
    return abs(one.baseline - other.baseline) < 0.45 * max(one.height, other.height)


def _rows(phrases: Iterable[Phrase]) -> list[Row]:
    rows: list[Row] = []
    for each in sorted(phrases, key=lambda x: -x.baseline):
        if not (rows and _on_one_line(rows[-1][0], each)):
            rows.append([])
        rows[-1].append(each)
    return [_joined(sorted(row, key=lambda x: x.left), _GUTTER) for row in rows]


def _step(upper: Row, lower: Row) -> float:
    return upper[0].baseline - lower[0].baseline


def _usual_step(rows: list[Row]) -> float:
    steps = sorted(step for pair in pairwise(rows) if (step := _step(*pair)) > 0)
    return steps[len(steps) // 3] if steps else 0.0


def _in_reading_order(rows: list[Row], depth: int) -> Iterator[Row]:
    while rows:
        found = _band(rows) if depth < _DEEPEST else None
        if not found:
            yield from rows
            return
        first, stop, edge = found
        yield from _in_reading_order(rows[:first], depth + 1)
        yield from _across_a_gutter(rows[first:stop], edge, depth + 1)
        rows = rows[stop:]


def _band(rows: list[Row]) -> tuple[int, int, float] | None:
    """The rows that share the longest gutter, and the place where the text right of it starts."""
    best, most = None, 1
    for edge in sorted({int(x.left) - 1 for row in rows for x in row}):
        crossing = [n for n, row in enumerate(rows) if any(x.left < edge < x.right for x in row)]
        for above, below in pairwise([-1, *crossing, len(rows)]):
            free = range(above + 1, below)
            lefts = [n for n in free if rows[n][0].left < edge]
            rights = [n for n in free if rows[n][-1].left >= edge]
            aligned = sum(any(0 <= x.left - edge < 4 for x in rows[n]) for n in rights)
            if not (lefts and aligned) or min(len(lefts), len(rights)) + aligned <= most + 1:
                continue
            first, last = max(lefts[0], rights[0]), min(lefts[-1], rights[-1])
            if first <= last:
                most = min(len(lefts), len(rights)) + aligned - 1
                best = (*_widened(rows, first, last, free), edge)
    return best


def _widened(rows: list[Row], first: int, last: int, free: range) -> tuple[int, int]:
    """A column goes on above and below its neighbour, as far as a gap between paragraphs."""
    steps = [_step(*pair) for pair in pairwise(rows[first : last + 1])]
    widest = max(_PARAGRAPH * median(steps or [0]), _PARAGRAPH * rows[first][0].height)
    while first - 1 in free and _step(rows[first - 1], rows[first]) < widest:
        first -= 1
    while last + 1 in free and _step(rows[last], rows[last + 1]) < widest:
        last += 1
    return first, last + 1


def _across_a_gutter(rows: list[Row], edge: float, depth: int) -> Iterator[Row]:
    groups = _drawn_together(rows)
    left = _rows(x for row in rows for x in row if x.left < edge)
    right = _rows(x for row in rows for x in row if x.left >= edge)
    if len(left) < 2 or not right:
        yield from rows
    elif 1 < len(groups) < len(rows) and (
        len(left) < 2 * len(groups) or not _is_sidebar(left, right)
    ):
        for group in groups:  # the rows of a table whose cells have several lines
            yield from _across_a_gutter(group, edge, depth)
    elif _are_columns(left, right, len(groups) == 1):
        yield from _in_reading_order(left, depth)
        yield from _in_reading_order(right, depth)
    else:
        yield from rows


def _drawn_together(rows: list[Row]) -> list[list[Row]]:
    """The rows, parted wherever all above was drawn before all below."""
    if any(x.is_field for row in rows for x in row):  # fields are drawn last, wherever they stand
        return [[row] for row in rows]
    latest = list(accumulate((max(x.drawn for x in row) for row in rows), max))
    earliest = list(accumulate((min(x.drawn for x in row) for row in rows[::-1]), min))[::-1]
    cuts = [n for n in range(1, len(rows)) if latest[n - 1] < earliest[n]]
    return [rows[first:stop] for first, stop in pairwise([0, *cuts, len(rows)])]


def _are_columns(left: list[Row], right: list[Row], drawn_as_one: bool) -> bool:
    questions = mean(row[-1].text[-1] in ":?" or row[-1].is_field for row in left)
    answers = mean(row[0].is_field or bool(_ANSWER.match(row[0].text)) for row in right)
    if questions > 0.5 or (answers > 0.5 and not _is_prose(left)):
        return False
    if _is_prose(left) and _is_prose(right):
        return True
    on_left, on_right = ([x.drawn for row in side for x in row] for side in (left, right))
    if drawn_as_one and (max(on_left) < min(on_right) or max(on_right) < min(on_left)):
        return True
    return _is_sidebar(left, right)


def _is_sidebar(left: list[Row], right: list[Row]) -> bool:
    """A list of staff beside a letter keeps to lines of its own."""
    fewer, more = sorted((left, right), key=len)
    level = mean(any(abs(_step(a, b)) < 1 for a in more) for b in fewer)
    return level < 0.5 and (_is_prose(left) or _is_prose(right))


def _is_prose(rows: list[Row]) -> bool:
    """Whether sentences run on from line to line."""
    lines = [" ".join(x.text for x in row) for row in rows]
    words = mean(len(line.split()) for line in lines)
    running = sum(line[0].islower() for line in lines[1:])
    if all(line.isupper() for line in lines):
        return len(lines) > 2 and words >= 4
    return words >= 3 and running > 0 and 3 * running >= len(lines) - 1
