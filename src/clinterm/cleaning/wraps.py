"""Lines that were cut to fit a page: double spacing, hard wraps and hyphenation."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from clinterm.cleaning.cleaned import Edit
from clinterm.text.english import zipf
from clinterm.text.lines import (
    ITEM,
    OPENING,
    Line,
    ends_a_sentence,
    has_stopped,
    is_unfinished,
    lines_of,
)

_WIDTHS = range(30, 136)  # columns at which systems wrap

# Clean text seldom has a line that goes on from the last, in small letters or in capitals.
_SIGN_OF_WRAPS = re.compile(
    r"\n(?:(?<![\n.:]\n)[ \t]{0,9}+[a-z]|(?<=[A-Z][A-Z, \r]\n)[A-Z]{2}|(?<=, \n)|(?<=[, ]\r\n))"
)
_SIGN_OF_SPACING = re.compile(
    r"\n[ \r]{0,9}+\n(?:[ \r]{0,9}+\n|(?<!\.\n\n) {0,9}+(?:[a-z]|[A-Z]{2}[A-Z ,]*+(?![a-z:])))"
)
_RETURNS = re.compile(r"\r(?<!\r\r)\r++\n")
_SINGLE = re.compile(r"\n(?<=[^\n\r ]\n)\S|\n(?<=[^\n]\r\n)\S")
_BLANK_BEFORE_SMALL = re.compile(r"\n[ \r]{0,9}+\n\s{0,9}+(?=[a-z])")
_HYPHEN = re.compile(r"-(?<=[^\W_]-)[ \t]*+\r?\n[ \t]*+(?=[^\W_])")
_LAST_WORD, _FIRST_WORD = re.compile(r"[^\W_]+\Z"), re.compile(r"[^\W_]+")
_COLUMNS = re.compile(r"\t|\S   ")
_HYPHENATED = ("non", "ex", "self", "well", "x")  # these keep their hyphen, whatever follows


def double_spacing(text: str) -> Iterator[Edit]:
    """A blank line after every line, or one inside a sentence."""
    if "\r" in text and "\r\r\n" in text:
        yield from (Edit(*found.span(), "\n") for found in _RETURNS.finditer(text))
    elif not _SIGN_OF_SPACING.search(text):
        return
    elif not _SINGLE.search(text) and (edits := _halved(text)):
        yield from edits
    else:
        for found in _BLANK_BEFORE_SMALL.finditer(text):
            before = text[max(0, found.start() - 20) : found.start()].rstrip()
            if is_unfinished(before) and before[-1] != "," and not ITEM.match(text, found.end()):
                yield Edit(*found.span(), "\n")


def _halved(text: str) -> list[Edit]:
    pairs = list(pairwise(lines_of(text)))
    gaps = [text.count("\n", above.end, below.start) for above, below in pairs]
    counts = Counter(gaps)
    cut = sum(_is_cut(a, b) for (a, b), gap in zip(pairs, gaps, strict=True) if gap == 2)
    has_paragraphs = max(gaps, default=0) > 2
    is_wrapped = cut > 0 and (has_paragraphs or 5 * cut >= counts[2])
    if counts[1] or not counts[2] or not (is_wrapped or (counts[4] and not counts[3])):
        return []
    width = max(len(above.text) for above, _ in pairs)
    # With no wider gaps to mark paragraphs, one ends where a short line ends in a full stop.
    return [
        Edit(above.end, below.start, "\n" if gap == 2 else "\n\n")
        for (above, below), gap in zip(pairs, gaps, strict=True)
        if has_paragraphs or not has_stopped(above.text) or _is_full(above, below, width)
    ]


def _is_cut(above: Line, below: Line) -> bool:
    """Whether one sentence plainly runs over both lines."""
    if has_stopped(above.text) or OPENING.match(below.text) or above.text[-1] == ":":
        return False
    if is_unfinished(above.text) and (above.text[-1] != "," or len(above.text) >= _WIDTHS.start):
        return True
    is_prose = len(above.text) >= _WIDTHS.start and not above.text.islower()
    return is_prose and ends_a_sentence(below.text)


def _is_full(above: Line, below: Line, width: int) -> bool:
    """Whether the next word would not have fitted."""
    return len(above.text) + 1 + len(below.text.split(None, 1)[0]) > width


def hard_wraps(text: str) -> Iterator[Edit]:
    """Lines of one paragraph are joined, if the text has one right margin or is in capitals."""
    if not _SIGN_OF_WRAPS.search(text):
        return
    if 2 * sum(x for x in map(len, text.split("\n")) if x >= _WIDTHS.stop) > len(text):
        return
    lines = lines_of(text)
    pairs = [(a, b) for a, b in pairwise(lines) if text.count("\n", a.end, b.start) == 1]
    cut = [(above, below) for above, below in pairs if _is_cut(above, below)]
    if not cut:
        return
    # The margin is near most of the lines that are cut. Others were joined at a page break.
    usual = sorted(len(above.text) for above, _ in cut)[(len(cut) - 1) // 2]
    width = max(len(x.text) for x in lines if len(x.text) <= usual + 12)
    full = sum(_is_full(above, below, width - 2) for above, below in cut)
    wider = sum(len(line.text) > width for line in lines)
    is_wrapped = width in _WIDTHS and full >= max(2, 0.7 * len(cut), wider + 1)
    joined = -1  # where the line starts that was last joined to the one above
    for above, below in pairs:
        if OPENING.match(below.text) and not is_unfinished(above.text):
            continue
        if ITEM.match(below.text) or _HYPHEN.match(text, above.end - 1):
            continue
        goes_on = joined == above.start
        is_full = _is_full(above, below, width) and len(above.text) <= width
        fits_no_more = is_wrapped and (is_full or _is_cut(above, below))
        if (fits_no_more and not _COLUMNS.search(above.text) and above.text[-1] != ":") or (
            above.text.isupper() and _runs_on_in_capitals(text, above, goes_on)
        ):
            joined = below.start
            yield Edit(above.end, below.start, " ")


def _runs_on_in_capitals(text: str, line: Line, goes_on: bool) -> bool:
    """With no small letters to show it, the sign is the last word, or the space left after it."""
    if has_stopped(line.text) or "." not in text[line.end : line.end + 400].split("\n\n")[0]:
        return False
    return is_unfinished(line.text) or (goes_on and text[line.end] == " ")


def hyphenation(text: str) -> Iterator[Edit]:
    """A word that is cut at a line's end is joined. It keeps a hyphen that is its own."""
    for found in _HYPHEN.finditer(text):
        start, end = found.span()
        line = text[max(0, start - _WIDTHS.start) : start].rpartition("\n")[2]
        last, first = _LAST_WORD.search(line), _FIRST_WORD.match(text, end)
        assert last and first
        left, right = last[0], first[0]
        is_one_case = right.islower() or (left.isupper() and right.isupper())
        if ITEM.match(text, end) or right.lower() in ("and", "or"):  # "pre- and post-operative"
            continue
        if (left + right).isalpha() and is_one_case and _is_one_word(left, right):
            yield Edit(start, end)
        elif (right.islower() or " " in line.strip()) and not OPENING.match(text, end):
            yield Edit(start + 1, end)  # a lone word, as in "Plan-", is a heading


def _is_one_word(left: str, right: str) -> bool:
    left, right = left.lower(), right.lower()
    if left in _HYPHENATED or right == "up":
        return False
    whole, parts = zipf(left + right), min(zipf(left), zipf(right))
    # Two everyday words make a compound, unless they are often written as one.
    return whole >= 2.3 or parts < whole + 1.5 or parts < 2.5 or min(len(left), len(right)) < 3
