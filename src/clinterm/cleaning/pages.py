"""Page breaks, with their page numbers and running heads, which may fall inside a sentence."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise, takewhile

from clinterm.cleaning.cleaned import Edit, Stretch
from clinterm.text.lines import ITEM, Line, has_stopped, is_unfinished, lines_of

_MARGIN = 5  # the most lines in a running head or foot
_LONGEST = 120  # characters in one of them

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
_BANNER = re.compile(
    r"\b(?:MRN|DOB|D\.O\.B|NHS|CHI)\b|(?i:^(?:re|name|patient(?: name)?):|^printed\b|confidential"
    r"|hospital (?:no|number)|date of birth|\(cont(?:inued|'?d)\))"
)


def page_breaks(text: str) -> Iterator[Edit]:
    if "\f" not in text and not any(word in text for word in ("Page", "PAGE", "\npage ")):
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

    def is_margin(at: int) -> bool:
        line = lines[at].text
        return numbered[at] or line in running or bool(_CONTINUED.fullmatch(line))

    done = 0
    for page, top in enumerate(tops, 1):
        if top <= done:
            continue
        first, stop = top, top
        for widened in (False, True):

            def belongs(at: int, widened: bool = widened, page: int = page) -> bool:
                return (
                    is_margin(at)
                    or _is_number(lines[at], page)
                    or (widened and _is_head(lines[at]))
                )

            above = range(top - 1, max(done, top - 2 * _MARGIN) - 1, -1)
            below = range(top, min(len(lines), top + 2 * _MARGIN))
            wider = top - len([*takewhile(belongs, above)]), top + len([*takewhile(belongs, below)])
            if not widened or _is_cut(lines, *wider):
                first, stop = wider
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
        if count > 1 and text not in inside and 8 <= len(text) <= _LONGEST
        if text[-1] != ":" and not ITEM.match(text)
    }


def _is_number(line: Line, page: int) -> bool:
    bare = _BARE_NUMBER.fullmatch(line.text)
    return bare is not None and int(bare[1]) in (page, page + 1)


def _is_head(line: Line) -> bool:
    """Whether a line that does not recur could be a running head."""
    words = re.findall(r"[^\W\d_]{4,}", line.text)
    is_title = len(words) > 1 and all(x[0].isupper() for x in words) and ":" not in line.text
    is_short = len(line.text) <= _LONGEST and not is_unfinished(line.text)
    return is_short and (bool(_BANNER.search(line.text)) or (is_title and line.text[-1] != "."))


def _is_cut(lines: list[Line], first: int, stop: int) -> bool:
    """Whether the lines from `first` to `stop` plainly interrupt a sentence."""
    if first == 0 or stop == len(lines) or has_stopped(lines[first - 1].text):
        return False
    above, below = lines[first - 1].text, lines[stop].text
    if all(_BANNER.search(x.text) or _NUMBER.search(x.text) for x in lines[first:stop]):
        return True
    return below[0].islower() and (is_unfinished(above) or "." in below)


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
    goes_on = below.text[0].islower() and "." in below.text
    return " " if goes_on or (is_unfinished(above.text) and above.text[-1] != ",") else "\n"
