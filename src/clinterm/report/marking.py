"""Pages of letters with their mentions marked: letters.html, and the hits of `find`."""

import re
from bisect import bisect_right
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from clinterm.report.page import render
from clinterm.terminology.concept import Terminology
from clinterm.text.document import CONCEPTS, Document, Span

LONGEST = 20_000  # characters shown of one document, unless it has hits

_FIELDS = (
    *("concept", "label", "assertion", "cue", "status", "laterality", "values"),
    *("dose", "route", "frequency", "duration", "section", "code"),
)
# Two or more lines whose cells are parted by tabs, or are lined up with spaces or bars.
_TABLE = re.compile(
    r"(?m)(?P<tabs>(?:^[^\t\n]*\t.*\n?){2,})|(?:^(?=.*(?:\S {3,}\S|\|)).{1,140}$\n?){2,}"
)

Pieces = list[tuple[str, int | None]]  # texts, each with its mention's number on the page or None


class Letter(NamedTuple):
    document: Document
    hits: Collection[int] = ()  # positions in its spans
    remark: str = ""


def marked_page(
    template: str, letters: Sequence[Letter], terminology: Terminology, **values: Any
) -> str:
    """Fill a template that extends `marked.html`."""
    spans: list[Span] = []
    hits, shown = set[int](), []
    for letter in letters:
        document = letter.document
        text = document.text if letter.hits else document.text[:LONGEST]
        marks = [(len(spans) + at, document.spans[at]) for at in _apart(letter)]
        shown.append((letter, list(_blocks(text, marks)), len(text) < len(document.text)))
        hits.update(len(spans) + at for at in letter.hits)
        spans += document.spans
    labels = {span.label for span in spans}
    return render(
        template,
        ["elements.js", "letters.js"],
        letters=shown,
        spans=spans,
        hits=hits,
        held={
            "fields": _FIELDS,
            "mentions": list(map(_details, spans)),
            "concepts": _concepts({x.concept for x in spans if x.concept}, terminology),
        },
        labels=sorted(labels, key=lambda x: ((*CONCEPTS, x).index(x), x)),
        styled=CONCEPTS,
        **values,
    )


def _apart(letter: Letter) -> list[int]:
    """The spans to mark, in order. Of two that overlap, a hit is marked, or else the first."""
    spans, taken, chosen = letter.document.spans, bytearray(len(letter.document.text)), []
    places = [(at not in letter.hits, x.start, -x.end, at) for at, x in enumerate(spans)]
    for *_, at in sorted(places):
        start, end = spans[at].start, spans[at].end
        if start < end <= len(taken) and not any(taken[start:end]):
            taken[start:end] = b"\1" * (end - start)
            chosen.append(at)
    return sorted(chosen, key=lambda at: spans[at].start)


def _blocks(text: str, marks: list[tuple[int, Span]]) -> Iterator[tuple[str, Any]]:
    """The text in order: "prose" and "aligned" have pieces; "table" has rows of cells of them."""
    ends = [span.end for _, span in marks]

    def pieces(start: int, end: int) -> Pieces:
        found: Pieces = []
        for at in range(bisect_right(ends, start), len(marks)):
            number, span = marks[at]
            if max(span.start, start) >= end:
                break
            left, right = max(span.start, start), min(span.end, end)
            found += [(text[start:left], None), (text[left:right], number)]
            start = right
        return [*found, (text[start:end], None)]

    def parts(start: int, end: int, gap: str) -> list[tuple[int, int]]:
        cuts = [start - 1, *(at for at in range(start, end) if text[at] == gap), end]
        return [(before + 1, after) for before, after in pairwise(cuts)]

    done = 0
    for table in _TABLE.finditer(text):
        yield "prose", pieces(done, table.start())
        start, done = table.span()
        if table["tabs"]:
            rows = parts(start, done - table[0].endswith("\n"), "\n")
            yield "table", [[pieces(*cell) for cell in parts(*row, "\t")] for row in rows]
        else:
            yield "aligned", pieces(start, done)
    yield "prose", pieces(done, len(text))


def _details(span: Span) -> list[str]:
    values = (
        f"{each['text']} ({side})" if (side := each.get("laterality")) else each["text"]
        for each in span.values or ()
    )
    return [", ".join(values) if x == "values" else getattr(span, x) or "" for x in _FIELDS]


def _concepts(mentioned: set[str], terminology: Terminology) -> list[tuple[list[str], list[str]]]:
    """For each concept that can be sought, its names, and the mentioned concepts within it."""
    members: dict[str, list[str]] = {}
    for name in sorted(mentioned):
        for broader in sorted({name, *terminology.ancestors(name)}):
            members.setdefault(broader, []).append(name)

    def names(name: str) -> list[str]:
        known = terminology.get(name)
        others = (*known.synonyms, *known.brands, *known.codes) if known else ()
        return [name, *(each.partition(" [")[0] for each in others)]

    return [(names(name), within) for name, within in members.items()]
