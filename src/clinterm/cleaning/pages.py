"""Page breaks, with their page numbers and running heads, which may fall inside a sentence."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from clinterm.cleaning.cleaned import Edit, Stretch
from clinterm.text.lines import (
    ITEM,
    OPENING,
    Line,
    ends_a_sentence,
    has_stopped,
    is_unfinished,
    lines_of,
)

_MARGIN = 5  # the most lines in a running head or foot
_LONGEST = 120  # characters in one of them

_SIGN = re.compile(r"g(?:e(?<=[Pp]age):? ?\d|(?<=Pg))")
_COUNTED = r"(?:Page|PAGE|Pg\.?):? ?\d{1,3} ?(?:of|OF|/) ?\d{1,3}\b"
_PAGE = rf"(?:{_COUNTED}|(?:Page|PAGE):? \d{{1,3}}\b)"
# These show a break by themselves: the number alone, or at either end of a running head.
_NUMBERED = re.compile(
    rf"^\W*(?i:{_PAGE})\W*$|^{_COUNTED}(?!\.| [a-z])|(?<![a-z] ){_COUNTED}\W?$|{_COUNTED}$"
    rf"|(?:  |\t| [-–|] ){_PAGE}$"
)
_NUMBER = re.compile(rf"{_PAGE}|^\W*\d{{1,3}}(?: ?(?:of|/) ?\d{{1,3}})?\W*$", re.IGNORECASE)
_BARE_NUMBER = re.compile(r"[-–(\[ ]*(\d{1,3})(?: of \d{1,3})?[-–)\] ]*")
_CONTINUED = re.compile(r"(?i)\W*(?:continued|cont'?d|cont)(?: overleaf| (?:on|from) \w+ page)?\W*")
_SMALL_WORD = re.compile(r"\b[a-z]{4,}")
_BANNER = re.compile(
    r"\b(?:MRN|DOB|D\.O\.B|NHS|CHI)\b|(?i:^(?:re|name|patient(?: name)?):|^printed\b|confidential"
    r"|hospital (?:no|number)|date of birth|\(cont(?:inued|'?d)\))"
)


def page_breaks(text: str) -> Iterator[Edit]:
    if "\f" not in text and not _SIGN.search(text) and "PAGE" not in text:
        return
    lines = lines_of(text)
    numbered = [len(x.text) <= _LONGEST and bool(_NUMBERED.search(x.text)) for x in lines]
    # A page starts after a form feed, and is taken to start after a page's number too.
    tops = [
        at
        for at, (above, below) in enumerate(pairwise(lines), 1)
        if numbered[at - 1] or "\f" in text[above.end : below.start]
    ]
    if not tops:
        return
    running = _running(lines, tops)

    done = 0
    for page, top in enumerate(tops, 1):
        if top <= done:
            continue
        near = range(max(done, top - 2 * _MARGIN), min(len(lines), top + 2 * _MARGIN))
        sure = {
            at
            for at in near
            if numbered[at] or lines[at].text in running or _is_mark(lines[at], page)
        }
        first, stop = _around(top, sure)
        # A head that does not recur, as on a letter's second page, shows by cutting a sentence.
        banners = {at for at in near if _is_banner(lines[at])}
        titles = sure | banners | {at for at in near if at >= top and _is_title(lines[at])}
        banners = sure | {at for at in banners if at >= top}
        for likely in (titles, banners):
            if _is_cut(lines, *(wider := _around(top, likely)), plainly=likely is titles):
                first, stop = wider
                break
        if first > done and stop < len(lines):  # the first head and the last foot stay
            above_line, below_line = lines[first - 1], lines[stop]
            asides = [x for line in lines[first:stop] for x in _without_number(line)]
            yield Edit(above_line.end, below_line.start, _joint(above_line, below_line), asides)
            done = stop


def _running(lines: list[Line], tops: list[int]) -> set[str]:
    """The lines that recur at the edges of pages, and nowhere else."""
    edges = (0, *tops, len(lines))
    near = {at for edge in edges for at in range(edge - _MARGIN, edge + _MARGIN)}
    pages = Counter(
        text
        for top, bottom in pairwise(edges)
        for text in {lines[at].text for at in range(top, bottom) if at in near}
    )
    inside = {line.text for at, line in enumerate(lines) if at not in near}
    return {
        text
        for text, count in pages.items()
        if count >= max(2, len(tops) / 2) and text not in inside and 8 <= len(text) <= _LONGEST
        if _BANNER.search(text) or not (text[0].islower() or text[-1] in ".:" or ITEM.match(text))
    }


def _around(top: int, margins: set[int]) -> tuple[int, int]:
    """The unbroken run of those lines that holds the break above line `top`."""
    first = stop = top
    while first - 1 in margins:
        first -= 1
    while stop in margins:
        stop += 1
    return first, stop


def _is_mark(line: Line, page: int) -> bool:
    """Whether it is the bare number of this page or the next, or says "continued"."""
    bare = _BARE_NUMBER.fullmatch(line.text)
    return int(bare[1]) in (page, page + 1) if bare else bool(_CONTINUED.fullmatch(line.text))


def _is_banner(line: Line) -> bool:
    is_short = len(line.text) <= _LONGEST and len(_SMALL_WORD.findall(line.text)) < 4
    return is_short and bool(_BANNER.search(line.text)) and not is_unfinished(line.text)


def _is_title(line: Line) -> bool:
    text = line.text
    is_name = " " in text and text[0].isupper() and not _SMALL_WORD.search(text)
    is_name = is_name and not is_unfinished(text)
    return is_name and len(text) <= _LONGEST and ":" not in text and text[-1] not in ".,"


def _is_cut(lines: list[Line], first: int, stop: int, plainly: bool) -> bool:
    """Whether the lines from `first` to `stop` interrupt a sentence or a list."""
    if first == 0 or stop == len(lines) or has_stopped(lines[first - 1].text):
        return False
    above, below = lines[first - 1].text, lines[stop].text
    is_after = ends_a_sentence(below) or (below[0].islower() and is_unfinished(above))
    is_numbered = any(_NUMBER.search(line.text) for line in lines[first:stop])
    is_open = is_numbered or is_unfinished(above) or above.split()[-1].islower()
    return is_after or (is_open and not plainly)


def _without_number(line: Line) -> list[Stretch]:
    if _CONTINUED.fullmatch(line.text):
        return []
    start, end = found.span() if (found := _NUMBER.search(line.text)) else (0, 0)
    return [(line.start, line.start + start), (line.start + end, line.end)]


def _joint(above: Line, below: Line) -> str:
    if ITEM.match(below.text) or above.text[-1] in "-:":
        return "\n"
    if has_stopped(above.text):
        return "\n\n"
    is_prose = len(_SMALL_WORD.findall(above.text)) > 2 and has_stopped(below.text)
    goes_on = ends_a_sentence(below.text) or (is_prose and not OPENING.match(below.text))
    goes_on = goes_on or above.text.endswith(("Dr", "Mr", "Mrs", "Ms", "Miss"))
    return " " if goes_on or (is_unfinished(above.text) and above.text[-1] != ",") else "\n"
