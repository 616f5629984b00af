"""The side of each of a test's values, from the words and the layout around them.

The values and the words for a side are written as a string of symbols, so that the usual ways
of pairing them read as patterns: `RvLv` for "OD 14 OS 16", `vRvL` for "14 RE, 16 LE".
"""

import re
from collections.abc import Sequence

from clinterm.facts.layout import Line, column_of

SIDES = {"R": "right", "L": "left", "B": "both"}
_RIGHT = r"right(?: eye| ear)?|o\.?d\b\.?|re|rt|r|rva"
_LEFT = r"left(?: eye| ear)?|o\.?s\b\.?|le|lt|l|lva"
_BOTH = r"both(?: eyes)?|each(?: eye)?|o\.?u\b\.?|bilat(?:eral(?:ly)?)?|bin(?:ocular)?|r ?[&+] ?l|be(?= ?(?:[,.;\n]|$))"
_SIDE = rf"(?<![a-z\d'])(?<![a-z]/)(?:(?P<B>{_BOTH})|(?P<R>{_RIGHT})|(?P<L>{_LEFT}))(?![a-z\d']|-[a-z]|/[a-km-nqs-z])"
_SYMBOLS = re.compile(
    rf"{_SIDE}|(?P<n>\n|(?<=[a-z\d)]{{2}})\. |;)|(?P<m>\*+(?:[-+/' ]{{0,2}}[*\d]+)*'?(?<!\d\d))"
    r"|(?P<j>//?|,|&|\band\b)|(?P<i>\b(?:in|on|the|for|mmhg|by)\b)|(?P<w>[a-z]+|\d+|\()"
)
_HEADER = re.compile(
    rf"\b(?:{_RIGHT}|{_LEFT})(?:[ \t|/]+(?:{_RIGHT}|{_LEFT})\b)(?:[ \t|/]+both)?(?![ :]{{0,2}}[-+.]?\d)"
)
_SIDE_WORD = re.compile(_SIDE)
_OPENS_BLOCK = re.compile(rf"(?:^|\n)[ |]*(?:\w+ )?{_SIDE}(?=[ \t]*(?:[:|\n]|\t| [ \d])|(?<=eye) )")
_AHEAD, _BEHIND = 24, 500  # characters searched after the last value, and before the test


def sides_of(
    text: str,
    floor: int,
    mention: tuple[int, int],
    values: Sequence[tuple[int, int]],
    own: str | None,
    paired: bool,
) -> list[str | None]:
    """The side of each value.

    Args:
        text: `folded` text.
        floor: Where the document starts.
        mention: The test's offsets.
        values: Its values' offsets, in order.
        own: The mention's own side, if it has one.
        paired: Whether two values are right and left by custom, as an eye's are.
    """
    start = min(mention[0], values[0][0])
    symbols = _symbols(text, start, values)
    # Elsewhere than in the eye, "left" after a value more often begins the next finding.
    told = paired or re.search("R.*L|L.*R|vi+[RL]|vi*B", symbols)
    sides = _by_words(symbols) if told else [None] * len(values)
    if None in sides:
        header = _header_above(text, floor, values[0][0])
        if header or (paired and (own in (None, "both") or len(values) % 2 == 0)):
            _by_order(text, symbols, values, sides, header)
    if None in sides and (paired or own):
        for at, (value, _) in enumerate(values):
            sides[at] = sides[at] or _of_block(text, floor, value, paired)
    shared = own if not any(sides) and (own != "both" or len(values) == 1) else None
    return [SIDES[side] if side else shared for side in sides]


def _symbols(text: str, start: int, values: Sequence[tuple[int, int]]) -> str:
    """v is a value, R, L and B are sides, m is a mask, j joins, n ends a line, w is any word."""
    parts = []
    for first, last in values:
        parts += [*(x.lastgroup or "" for x in _SYMBOLS.finditer(text, start, first)), "v"]
        start = last
    end = text.find(" ", start + _AHEAD, start + 2 * _AHEAD)
    tail = "".join(
        x.lastgroup or "" for x in _SYMBOLS.finditer(text, start, max(end, start + _AHEAD))
    )
    return "".join(parts) + tail.partition("n")[0]


def _by_words(symbols: str) -> list[str | None]:
    """Sides that are written before their values, or after them, within each line."""
    sides: list[str | None] = []
    carried = None  # a side on a line of its own holds for the values below it
    for line in symbols.split("n"):
        side_first = re.match(r"[^v]*[RLB]", line) and not re.match(
            r"[^v]*(?:Rj?L|Lj?R)B?[wmi]*vj?v", line
        )
        after = re.fullmatch(r"[^v]*(?:vi*[RLB][^v]*)+", line) and not re.search(
            r"[RLB]i*v", line.partition("v")[0] + "v"
        )
        for value in re.finditer("v", line):
            before, rest = line[: value.start()], line[value.end() :]
            if both := re.match(
                r"(j?v)?w?i*(R)ji*(L)|(j?v)?w?i*(L)ji*(R)", rest
            ):  # "15 and 16 right and left"
                if (first := both[1] or both[4]) or re.search("vj?$", before):
                    sides.append((both[2] or both[5]) if first else (both[3] or both[6]))
                    continue
            following = re.match(r"(?:j?v)*w?i*([RLB])(?!i*v)|i*([RLB])", rest)
            if side_first and not after:
                sides.append(re.findall("[RLB]", before)[-1])
            elif following and not (following[2] and re.search(r"[^vi][RLB]$", before)):
                sides.append(following[1] or following[2])
            elif preceding := re.search(r"[^vi]([RLB])w{0,2}$", before):
                sides.append(preceding[1] if not re.search("(?:RL|LR)w*$", before) else None)
            else:
                sides.append(None if re.search("[RLB]", line) else carried)
        if "v" in line:
            carried = None
        elif re.fullmatch(r"w*[RLB]", line) and not re.search("RL|LR", line):
            carried = line[-1]
    return sides


def _header_above(text: str, floor: int, value: int) -> re.Match[str] | None:
    """The nearest "Right Left" before a value, if no prose has come between."""
    headers = [*_HEADER.finditer(text, max(floor, value - _BEHIND), value + 1)]
    if headers and not re.search(r"[a-z*]{3}\.\s", text[headers[-1].end() : value]):
        named = [x.lastgroup for x in _SIDE_WORD.finditer(headers[-1][0].replace("/", " "))]
        return headers[-1] if len(set(named)) == len(named) > 1 else None
    return None


def _by_order(
    text: str,
    symbols: str,
    values: Sequence[tuple[int, int]],
    sides: list[str | None],
    header: re.Match[str] | None,
) -> None:
    """Fill in the sides of values that stand side by side, or in a table's columns."""
    named = [*_SIDE_WORD.finditer(header[0].replace("/", " "))] if header else []
    order = [x.lastgroup for x in named] or ["R", "L"]
    # In a row of "20/60 ph 20/40 // 20/30", or "14 rim thin 16", words part the cells' values.
    for run in re.finditer(r"(?:m(?=j?v(?!j?v)))?j?v(?:j?v)*(?:j?m)?", symbols):
        cells, first = run[0].replace("j", ""), symbols.count("v", 0, run.start())
        rows = range(first, first + cells.count("v"))
        cells = cells.strip("m") if len(rows) > 1 else cells[-2:] if cells == "mvm" else cells
        if len(cells) == len(order) or (len(cells) % 2 == 0 and (header or len(cells) == 2)):
            found = [order[at % len(order)] for at, cell in enumerate(cells) if cell == "v"]
        elif header and len(rows) == 1:
            headings = [(header.start() + x.start(), header.start() + x.end()) for x in named]
            found = [order[_lone_cell(text, values, first, header, headings)]]
        else:
            continue
        for row, side in zip(rows, found, strict=True):
            sides[row] = sides[row] or side


def _lone_cell(
    text: str,
    values: Sequence[tuple[int, int]],
    at: int,
    header: re.Match[str],
    headings: list[tuple[int, int]],
) -> int:
    """The column of a value whose neighbour is blank, or is in words."""
    row, (start, end) = Line.at(text, values[at][0]), values[at]
    column = column_of(row, start, end, Line.at(text, header.start()), headings)
    if column is not None:
        return column
    if at and values[at - 1][0] >= row.start:
        return 1
    if at + 1 < len(values) and values[at + 1][0] < row.end:
        return 0
    return int(text[start - 2 : start].isspace())  # a blank cell leaves its space behind


def _of_block(text: str, floor: int, value: int, paired: bool) -> str | None:
    """The side that opens the value's row, or for an eye the lines that it is among."""
    row = Line.at(text, value)
    start = max(text.rfind("\n\n", max(floor, value - _BEHIND), value), floor, value - _BEHIND)
    found = [*_OPENS_BLOCK.finditer(text, start if paired else max(row.start - 1, 0), value + 1)]
    if found and (found[-1].end() > row.start or text.startswith(("\n", ":\n"), found[-1].end())):
        return found[-1].lastgroup
    return None
