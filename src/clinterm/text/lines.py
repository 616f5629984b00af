"""Lines, and the signs that one starts afresh or goes on from the last."""

import re
from typing import NamedTuple

ITEM = re.compile(r"[-–*•·●○▪■◦‣]\s|[-•·●](?=[^\W\d])|\(?(?:\d{1,2}|[a-h])[.)]\s")
OPENING = re.compile(
    rf"{ITEM.pattern}|[A-Z][\w/&'-]*(?: [\w/&'()-]+){{0,4}}:(?!\d)"
)  # or a heading

_LINE = re.compile(r"\S(?:[^\r\n\f]*\S)?")
# No sentence ends so. "Smoker: no" does end, and "Vitamin A" too.
_UNFINISHED = re.compile(
    r"(?:,|\ba|(?i:\b(?:the|an|of|and|or|nor|with|without|to|for|from|by|that|which|is|are|was|were"
    r"|has|have|had|been|his|their|any|but|than|(?:is|are|was|has|had|have|with|and|but|[a-z][.,])"
    r" not?)|(?<![:-] )\b(?:denies|denied|in|on|at)))\Z"
)


class Line(NamedTuple):
    """A line that is not blank, without the white space around it."""

    start: int
    end: int
    text: str


def lines_of(text: str) -> list[Line]:
    return [Line(*found.span(), found[0]) for found in _LINE.finditer(text)]


def is_unfinished(line: str) -> bool:
    return bool(_UNFINISHED.search(line, max(0, len(line) - 10)))


def has_stopped(line: str) -> bool:
    return line.rstrip(")\"'”’")[-1:] in ".?!"


def ends_a_sentence(line: str) -> bool:
    """Whether the line starts with the rest of a sentence, and holds its full stop."""
    return line[:1].islower() and (". " in line or line.endswith("."))
