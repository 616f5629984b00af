"""A cleaned text, and the map between its offsets and those of the text as given."""

import re
from bisect import bisect
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from clinterm.base.kernels import Array, bounds_of, code_points
from clinterm.text.document import Span, Value

Stretch = tuple[int, int]
_STRUCTURE = re.compile(r"[<{}\\\f]")  # markup or a page break, which a replacement must spare
_WORD = re.compile(r"&#?\w+;|\\'\w\w|\\u-?\d+|[^\W_]+")  # its letters may be escaped
_CONTROL_WORD = re.compile(r"\\[a-z]{2,}-?\d*\Z")  # of RTF, where a letter would lengthen it


class Edit(NamedTuple):
    """`text` takes the place of a stretch, which is never empty."""

    start: int
    end: int
    text: str = ""
    asides: Sequence[Stretch] = ()  # words inside it, such as a running head or a link's address


@dataclass(frozen=True)
class Cleaned:
    """Character `i` of `text` stands for `given[starts[i] : ends[i]]`.

    `asides` are the words of `given` that are left out of `text`, in order. No de-identifier reads
    them, so all are masked wherever identifiers are.
    """

    given: str
    text: str
    starts: Array
    ends: Array
    asides: tuple[Stretch, ...] = ()

    @classmethod
    def unchanged(cls, text: str) -> "Cleaned":
        places = np.arange(len(text) + 1, dtype=np.int32)
        return cls(text, text, places[:-1], places[1:])

    def edited(self, edits: Sequence[Edit]) -> "Cleaned":
        """After more edits of `text`, which are in order and do not overlap."""
        # Kept pieces and replacements alternate.
        bounds = [0, *(edge for edit in edits for edge in edit[:2]), len(self.text)]
        pieces = [""] * (2 * len(edits) + 1)
        pieces[::2] = [self.text[a:b] for a, b in zip(bounds[::2], bounds[1::2], strict=True)]
        pieces[1::2] = [edit.text for edit in edits]
        sources, lengths = np.array(bounds, np.int32), np.array([*map(len, pieces)])
        piece = np.arange(len(pieces), dtype=np.int32).repeat(lengths)
        kept = np.arange(len(piece)) + (sources - bounds_of(lengths))[piece]
        firsts = np.where(piece % 2, sources[piece], kept)
        lasts = np.where(piece % 2, sources[piece + 1] - 1, kept)
        words = (x for edit in edits for aside in edit.asides for x in self._words(*aside))
        asides = tuple(sorted({*self.asides, *words}))
        return Cleaned(self.given, "".join(pieces), self.starts[firsts], self.ends[lasts], asides)

    def _words(self, start: int, end: int) -> Iterator[Stretch]:
        """Where the words of a stretch of `text` are in `given`, less any markup inside them."""
        for word in _WORD.finditer(self.text, start, end):
            first, stop = self.back(*word.span())
            if stop - first == len(word[0]):
                yield first, stop
            else:
                yield from (self.back(at, at + 1) for at in range(*word.span()))

    def back(self, start: int, end: int) -> Stretch:
        """From a stretch of `text` to the stretch of `given` that it stands for."""
        first = int(self.starts[start]) if start < len(self.text) else len(self.given)
        return first, int(self.ends[end - 1]) if end > start else first

    def forward(self, start: int, end: int) -> Stretch:
        """From a stretch of `given` to what is left of it in `text`, which may be nothing."""
        first = int(self.ends.searchsorted(start, "right"))
        return first, max(first, int(self.starts.searchsorted(end)))

    def masked(self, masked: str) -> str:
        """`given`, with asterisks for the asides and for each character that `masked` hides."""
        chars = code_points(self.given).copy()
        hidden = np.flatnonzero(code_points(masked) != code_points(self.text))
        starts, ends = self.starts[hidden], self.ends[hidden]
        chars[starts] = ord("*")
        escaped = np.c_[starts, ends][ends - starts > 1].tolist()  # as "&eacute;"
        for start, end in [*escaped, *self.asides]:
            chars[start:end] = ord("*")
        return chars.tobytes().decode("utf-32-le", "surrogatepass")

    def replacing(
        self, starts: list[int], ends: list[int], texts: list[str], *, masks: bool
    ) -> tuple[list[int], list[int], list[str]]:
        """From stretches of `text` and what replaces each, to the same for `given`.

        Asides are masked. With `masks`, the replacements are masks, and every length is kept.
        """
        edits = [Edit(start, end, "*" * (end - start)) for start, end in self.asides]
        for start, end, text in zip(starts, ends, texts, strict=True):
            edits += self._masks(start, text) if masks else self._replacement(start, end, text)
        edits = sorted(set(edits))  # the letters of a ligature share their place
        return [x.start for x in edits], [x.end for x in edits], [x.text for x in edits]

    def _masks(self, start: int, mask: str) -> Iterator[Edit]:
        for at, char in enumerate(mask, start):
            if char != self.text[at]:
                left, right = self.back(at, at + 1)
                yield Edit(left, right, char * (right - left))

    def _replacement(self, start: int, end: int, text: str) -> Iterator[Edit]:
        """Markup inside the stretch stays, so that every tag and group is still closed."""
        places = (self.back(at, at + 1) for at in range(start, end) if not self.text[at].isspace())
        inked = [(a, b) for a, b in places if "<" not in self.given[a:b]]  # a bullet is a tag
        if not inked:
            return
        first = inked[0][0]
        text = " " * bool(_CONTROL_WORD.search(self.given, max(0, first - 40), first)) + text
        for (_, left), (right, _) in pairwise(inked):
            has_aside = bisect(self.asides, (left,)) < bisect(self.asides, (right,))
            if has_aside or _STRUCTURE.search(self.given, left, right):
                yield Edit(first, left, text)
                first, text = right, ""
        yield Edit(first, inked[-1][1], text)


def moved(span: Span, move: Callable[[int, int], Stretch], text: str) -> Span:
    """The span with all its offsets moved, so that they index `text`."""
    start, end = move(span.start, span.end)
    fragments = span.fragments and [move(*each) for each in span.fragments]
    values = span.values and moved_values(span.values, move, text)
    return replace(span, start=start, end=end, fragments=fragments, values=values)


def moved_values(
    values: list[Value], move: Callable[[int, int], Stretch], text: str
) -> list[Value]:
    places = (move(value["start"], value["end"]) for value in values)
    return [
        {**value, "start": start, "end": end, "text": text[start:end]}
        for value, (start, end) in zip(values, places, strict=True)
    ]
