"""A reviewer's version of a letter, and what becomes of it when words are hidden or come back."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import orjson

from clinterm.text.document import Span


@dataclass(frozen=True)
class Correction:
    """It has its own copy of the masked text, and so outlasts the letter's change or removal."""

    key: str
    reviewer: str
    finished: bool
    revision: int  # how many times it has been saved
    text: str
    spans: list[Span]
    # Mentions that a later mask lies over and, with no label, those masks. Offsets hide nothing.
    covered: Sequence[Span] = ()
    suggested: list[Span] | None = None  # what the reviewer was first shown, if that was kept

    def with_text(self, text: str, suggestions: Iterable[Span] = ()) -> "Correction":
        """The same letter under other masks. Mentions go under new ones, and return from old ones.

        `suggestions` are used only for words that come back and that the reviewer never saw.
        """
        if text == self.text or len(text) != len(self.text):
            return self
        masks, shown = list(_masks(self.text, text)), list(_masks(text, self.text))
        spans = [span for span in self.spans if not touches(span, masks)]
        covered = [span for span in self.spans if touches(span, masks)] + masks
        for span in self.covered:
            if "*" in text[span.start : span.end]:
                covered.append(span)
            elif span.label and not touches(span, spans):
                spans.append(span)
        for span in suggestions:
            if touches(span, shown) and not touches(span, [*spans, *self.covered]):
                spans.append(span)
        return replace(self, text=text, spans=sorted(spans, key=lambda x: x.start), covered=covered)

    def row(self) -> tuple[Any, ...]:
        lists = map(_encoded, (self.spans, self.covered, self.suggested))
        return self.key, self.reviewer, self.finished, self.revision, self.text, *lists

    @classmethod
    def from_row(cls, row: Sequence[Any]) -> "Correction":
        key, reviewer, finished, revision, text, *lists = row
        return cls(key, reviewer, bool(finished), revision, text, *map(_decoded, lists))


def touches(span: Span, others: Iterable[Span]) -> bool:
    return any(span.start < other.end and other.start < span.end for other in others)


def _masks(before: str, after: str) -> Iterator[Span]:
    """The stretches that `after` masks and `before` does not."""
    for stars in re.finditer(r"\*+", after):
        if before[stars.start() : stars.end()] != stars[0]:
            yield Span(*stars.span(), "")


def _encoded(spans: Sequence[Span] | None) -> bytes:
    return orjson.dumps(spans and [(s.start, s.end, s.label, s.assertion) for s in spans])


def _decoded(held: bytes) -> Any:
    rows = orjson.loads(held)
    return rows and [Span(*row) for row in rows]
