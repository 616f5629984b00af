"""Line ends that a record system has flattened to runs of spaces."""

import re
from collections import Counter
from collections.abc import Iterator

from clinterm.cleaning.cleaned import Edit
from clinterm.text.lines import OPENING

_WIDEST = 200  # characters in a line, on average; a text with shorter lines has its line ends
_ROW_LABEL = 40  # the most characters in a table's cell before a value

_RUN = re.compile("  +")
# Typists put two spaces after punctuation, and by a slip before a small letter. These are neither.
_TELLING = re.compile(r"""  (?: +|(?<![.?!:;,)"”]  )(?![a-z])|(?=[-•*] ))(?=\S)""")
_ONE_SPACE_AFTER_STOP = re.compile(r"\. (?<=[a-z]{3}\. )[A-Z]")
_ONE_SPACE_AFTER_COLON = re.compile(r": \S")

_SIDE = r"(?:Right|Left|RIGHT|LEFT|OD|OS|RE|LE|R|L)(?: [Ee]ye)?"
_SIDES = re.compile(rf"{_SIDE}(?: {_SIDE})?")
_BOTH_SIDES = re.compile(f"{_SIDE} {_SIDE}")
_NUMBER = r"(?:[-+<>≤≥(]*\.?\d[^\s]*|\*+|CF|HM|N?LP|N?PL)"
_UNIT = r"(?:[a-zA-Zµμ%]{1,3}|mmHg|\S+/\S+|\(\w+\))"
_VALUE = re.compile(rf"{_NUMBER}(?: {_UNIT}| [-+]\d){{0,2}}|\w+/[a-zA-Z]{{1,3}}|%|mmHg|[HL]")
_DATE = re.compile(r"\d+([/.-])\d+\1\d+|\d+[.)]( |$)")  # or a list's number: both open a row
_ANSWER = re.compile(r"(?i:yes|no|none|nil|normal|negative|positive|absent|present|denie[sd])\.?")
_GOES_ON = re.compile(r"(?:by|of|and|or|with|to|in|for|at|is|was|has|the|that)\b")


def flattened_lines(text: str) -> Iterator[Edit]:
    """Headings, items and rows become lines. A row's cells stay together, with their gaps."""
    lines = text.count("\n", 2, -2) + 1
    if (lines > 1 and len(text) < lines * _WIDEST) or "  " not in text:
        return
    telling = [x for x in _TELLING.finditer(text) if x.start() and text[x.start() - 1] != "\n"]
    if len(telling) < 3 * lines - 1 and not (lines == 1 and any(map(_is_plain, telling))):
        return
    widths = Counter(len(run[0]) for run in telling)
    line = min(width for width, count in widths.items() if 6 * count >= max(widths.values()))
    line = min(line, 4)
    # Where line ends of two and of three spaces mix, lines and cells have spaces of their own.
    paragraph = 2 * line + (line == 2 and 5 * widths[3] > len(telling))
    only_paragraphs = line == 4 and max(widths) < paragraph
    doubled = "." * (not _ONE_SPACE_AFTER_STOP.search(text))
    doubled += ":" * (not _ONE_SPACE_AFTER_COLON.search(text))

    runs = [run.span() for run in _RUN.finditer(text)]
    edges = [0, *(edge for run in runs for edge in run), len(text)]
    pieces = [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
    in_table = False
    for (start, end), before, after in zip(runs, pieces, pieces[1:], strict=False):
        width = end - start
        if not before or not after or before[-1] == "\n":
            continue
        if not OPENING.match(after) and (
            width < line
            or _are_cells(before, after, width)
            or (width == 2 and _is_typed(before, after, doubled))
        ):
            continue
        # Under "Right Left", empty cells widen the gaps between rows.
        in_table = line == 2 < width < 6 and (in_table or bool(_BOTH_SIDES.fullmatch(before)))
        wide = not in_table and (width >= paragraph or (only_paragraphs and before[-1] == "."))
        yield Edit(start, end, "\n\n" if wide else "\n")


def _is_plain(run: re.Match[str]) -> bool:
    """Whether one run alone shows that a line has ended."""
    text = run.string
    is_mixed = ".  " in text and _ONE_SPACE_AFTER_STOP.search(text)
    return len(run[0]) > 2 or bool(is_mixed or OPENING.match(text, run.end()))


def _are_cells(before: str, after: str, width: int) -> bool:
    if _SIDES.fullmatch(before):
        return " " not in after and bool(_SIDES.fullmatch(after) or _VALUE.fullmatch(after))
    is_value = _VALUE.fullmatch(after) and not _DATE.match(after)
    return bool(is_value) and len(before) <= _ROW_LABEL and (width == 2 or before[-1] != ".")


def _is_typed(before: str, after: str, doubled: str) -> bool:
    """Whether two spaces are the typist's own, who always puts two after the marks `doubled`."""
    if before[-1] == ":":
        return ":" in doubled or after[0].islower() or bool(_ANSWER.fullmatch(after))
    if before[-1] in ".?!":
        return "." in doubled or bool(re.search(r"(?:^|\s)\d{1,2}\.$", before[-4:]))
    return len(before) <= _ROW_LABEL and bool(_GOES_ON.match(after))
