"""The side of each of a test's values, from the words and the layout around them.

The values and the words around them are written as a string of symbols, so that the usual ways of
pairing them read as patterns: `RvLv` for "OD 14 OS 16", and `vRjvL` for "14 RE, 16 LE".

    v  a value     R, L, B  right, left, both     j  a comma, slash or "and"     n  a line's end
    m  a mask      u  a mask as short as a side   i  "in", "on" or "the"         p  "pinhole"
    w  any other word
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from clinterm.facts.layout import TableLine, column_of

_SIDES = {"R": "right", "L": "left", "B": "both"}
_RIGHT = r"right(?: eye| ear)?|o\.?d\b\.?|re|rt|r|rva"
_LEFT = r"left(?: eye| ear)?|o\.?s\b\.?|le|lt|l|lva"
_BOTH = (
    r"both(?: eyes)?|each(?: eye)?|either eye|o\.?u\b\.?|bilat(?:eral(?:ly)?)?|bin(?:ocular)?|beo"
    r"|r ?[&+] ?l|be(?= ?[,.;\n])"
)
_SIDE = (
    rf"(?<![a-z'])(?<![a-z]/)(?:(?P<B>{_BOTH})|(?P<R>{_RIGHT})|(?P<L>{_LEFT}))"
    r"(?![a-z']|-[a-z]|/[a-km-nqs-z]| (?:ventric|atri|heart|shift))"
)
_SYMBOLS = re.compile(
    rf"{_SIDE}|(?P<n>\n|(?<=[a-z\d)]{{2}})\. |;)|(?P<u>(?<![*/])\*\*(?![*/]))"
    r"|(?P<m>\*+(?:[-+/]\**\d*)*'?)|(?P<j>//?|,|&|\band\b)|(?P<i>\b(?:in|on|the|for|with|mmhg)\b)"
    r"|(?P<p>\bph\b|\bpinhol\w+)|(?P<w>[a-z]+|[\d.:]*\d)"
)
_HEADER = re.compile(
    rf"\b(?<!\d )(?:{_RIGHT}|{_LEFT})[ \t|/]+(?:{_RIGHT}|{_LEFT})\b(?:[ \t|/]+both)?"
    r"(?![ :]{0,2}[-+.]?\d)"
)
_SIDE_WORD = re.compile(_SIDE)
_OPENS_LINE = re.compile(rf"(?:^|\n)[ |]*{_SIDE}(?=[ \t]*[:|\n]|\t| [ \d]|(?<=eye) )")
_PROSE = re.compile(r"[a-z*]{3}\.\s")
_AHEAD, _BEHIND = 32, 500  # characters searched after the last value, and before the first

_Edges = tuple[int, int]


class Place(NamedTuple):
    """Where a test is, in `folded` text."""

    text: str
    floor: int  # where its document starts
    start: int
    end: int
    limit: int  # where the next test starts


def sides_of(
    place: Place, values: Sequence[_Edges], own: str | None, paired: bool
) -> list[str | None]:
    """The side of each of the test's values, whose offsets are given in order.

    `own` is the mention's own side. If `paired`, two values are right and left by custom.
    """
    text, first = place.text, values[0][0]
    symbols = _unmasked(_symbols(place, values))
    named = _SIDE_WORD.search(text, place.start, min(place.end, first))
    if named and named.end() < place.end and text.count("\n", place.end, first):
        return [_SIDES[named.lastgroup or ""]] * len(values)  # a column headed "R VA"
    # Elsewhere than in the eye, "left" after a value more often begins the next finding.
    told = paired or re.search("R.*L|L.*R|vi+[RL]|vi*B", symbols)
    sides: list[str | None] = _by_words(symbols) if told else [None] * len(values)
    if None in sides:
        header = _header_above(place, first)
        if header or paired:
            _by_order(text, symbols, values, sides, header, paired)
    for at, (start, _) in enumerate(values):
        sides[at] = sides[at] or _of_block(place, start, paired)
    if not any(sides) and (paired or named) and (own != "both" or len(values) == 1):
        return [own] * len(values)
    return [side and _SIDES[side] for side in sides]


def _symbols(place: Place, values: Sequence[_Edges]) -> str:
    def between(start: int, end: int) -> str:
        return "".join(x.lastgroup or "" for x in _SYMBOLS.finditer(place.text, start, end))

    parts, start = [], min(place.start, values[0][0])
    for first, last in values:
        parts += [between(start, first), "v"]
        start = last
    end = place.text.find(" ", start + _AHEAD, start + 2 * _AHEAD)
    end = min(max(end, start + _AHEAD), place.limit if place.limit >= start else len(place.text))
    return "".join(parts) + between(start, end).partition("n")[0]


def _unmasked(symbols: str) -> str:
    """A de-identifier may have hidden one side's name. The other's shows which it was."""
    if "u" in symbols and "L" not in symbols:
        symbols = re.sub("(Rw?v.*?)u(?=[wn]{0,2}v)|(vRj?v)u", r"\1\2L", symbols, count=1)
    if "u" in symbols and "R" not in symbols:
        symbols = re.sub("u(?=w?v.*Lw?v|j?vL)", "R", symbols, count=1)
    return re.sub("uv([jn]*)uv", r"Rv\1Lv", symbols).replace("u", "m")


def _by_words(symbols: str) -> list[str | None]:
    """Sides that are written before their values, or after them, within each line."""
    # "15 and 16 in the right and left" is "right 15, left 16"; and "R L 15 16" heads columns.
    symbols = re.sub("vj?vw?i*([RL])ji*([RL])(?!w?v)", r"n\1v\2v", symbols)
    symbols = re.sub("(?:Rj?L|Lj?R)B?(?=[wmip]*vj?v)", "w", symbols)
    sides: list[str | None] = []
    above = None  # a side at the end of a line holds for the values on the next
    for line in symbols.split("n"):
        all_after = re.fullmatch("[^v]*(?:vi*[RLB][^v]*)+", line)
        side_first = re.match("[^v]*[RLB]" + ("v" if all_after else ""), line)
        for value in re.finditer("v", line):
            before, after = line[: value.start()], line[value.end() :]
            if side_first:
                sides.append(re.findall("[RLB]", before)[-1])
            elif side := _beside(before, after, "R" in line and "L" in line):
                sides.append(side)
            elif re.search("v[^v]*pi?w{0,2}$", before):
                sides.append(sides[-1])
            else:
                sides.append(None if re.search("[RLB]", line) else above)
        if line:
            above = line[-1] if re.fullmatch("[wmi]*[RLB]", line) else None
    return sides


def _beside(before: str, after: str, has_both: bool) -> str | None:
    """The side that follows a value or its list, or else one before it that no other value took."""
    free = re.search("(?<![vi])([RLB])w{0,2}$", before)
    if free and free.end(1) == len(before):
        return free[1]
    following = re.match("i*([RLB])|w{1,2}i*([RLB])(?!w?v)", after)
    following = following or re.match("(?:j?v)+i*" + ("([RLB])" if has_both else "(B)"), after)
    if following:
        return following[following.lastindex or 0]
    return free[1] if free else None


def _header_above(place: Place, value: int) -> re.Match[str] | None:
    """The nearest "Right Left" before a value, if no prose has come between."""
    text = place.text
    headers = [*_HEADER.finditer(text, max(place.floor, value - _BEHIND), value + 1)]
    if headers and not _PROSE.search(text, headers[-1].end(), value):
        named = [x.lastgroup for x in _SIDE_WORD.finditer(headers[-1][0].replace("/", " "))]
        return headers[-1] if len(set(named)) == len(named) > 1 else None
    return None


def _by_order(
    text: str,
    symbols: str,
    values: Sequence[_Edges],
    sides: list[str | None],
    header: re.Match[str] | None,
    paired: bool,
) -> None:
    """Fill in the sides of values that stand side by side, or in a table's columns."""
    named = [*_SIDE_WORD.finditer(header[0].replace("/", " "))] if header else []
    order = [x.lastgroup for x in named] or ["R", "L"]
    for run in re.finditer(r"(?:m(?=j?v(?!j?v)))?j?v(?:j?v)*(?:j?m)?", symbols):
        cells, first = run[0].replace("j", ""), symbols.count("v", 0, run.start())
        rows = range(first, first + cells.count("v"))
        # A mask beside a lone value is the other cell, unless it is the row's label.
        cells = cells.strip("m") if len(rows) > 1 else cells[-2:]
        if len(cells) == len(order) or (header and len(cells) % 2 == 0):
            if "m" in cells and not header and "j" not in run[0]:
                continue
            found = [order[at % len(order)] for at, cell in enumerate(cells) if cell == "v"]
        elif len(cells) == 2:
            found = [order[at] for at, cell in enumerate(cells) if cell == "v"]
        elif header and len(rows) == 1:
            headings = [(header.start() + x.start(), header.start() + x.end()) for x in named]
            column = _lone_cell(
                text, values, first, TableLine.at(text, header.start()), headings, paired
            )
            found = [None if column is None else order[column]]
        else:
            continue
        for row, side in zip(rows, found, strict=True):
            sides[row] = sides[row] or side


def _lone_cell(
    text: str,
    values: Sequence[_Edges],
    at: int,
    header: TableLine,
    headings: list[_Edges],
    paired: bool,
) -> int | None:
    """The column of a value whose neighbour is blank, or is in words."""
    (start, end), row = values[at], TableLine.at(text, values[at][0])
    column = column_of(row, start, end, header, headings)
    if column is not None or not paired or _PROSE.search(text, header.end, start):
        return column
    if at and values[at - 1][0] >= row.start:
        return 1
    if at + 1 < len(values) and values[at + 1][0] < row.end:
        return 0
    before = text[max(row.start, start - 4) : start]
    return int(before.endswith(("  ", " ni ")))  # a blank cell leaves its space behind


def _of_block(place: Place, value: int, paired: bool) -> str | None:
    """The side that opens the value's clause or row; for an eye, also one that heads its lines."""
    text, row = place.text, TableLine.at(place.text, value)
    if paired:
        clause = re.split(r";|\. |  ", text[row.start : place.start])[-1].lstrip()
        found = [x for x in _SIDE_WORD.finditer(clause) if x.lastgroup != "B"]
        if found and (
            not found[-1].start()
            or not re.search(r"\d", clause)
            or clause.startswith(":", found[-1].end())
        ):
            return found[-1].lastgroup
    start = max(place.floor, value - _BEHIND)
    start = max(start, text.rfind("\n\n", start, value))
    for opening in [*_OPENS_LINE.finditer(text, max(start - 1, 0), value + 1)][-1:]:
        others = {x.lastgroup for x in _SIDE_WORD.finditer(text, opening.end(), value)}
        heads = paired and text.startswith(("\n", ":\n"), opening.end())
        if (heads or opening.end() > row.start) and others <= {opening.lastgroup}:
            return opening.lastgroup
    return None
