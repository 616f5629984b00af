"""Masks: each letter and digit of an identifier becomes `*`, so offsets stay as they were."""

import unicodedata

from clinterm.text.corpus import Corpus
from clinterm.text.spans import Spans


class _Stars(dict[int, int]):
    """A table for `str.translate` that fills itself. Combining accents count as letters."""

    def __missing__(self, point: int) -> int:
        self[point] = ord("*") if unicodedata.category(chr(point))[0] in "LMN" else point
        return self[point]


_STARS = _Stars()


def mask(identifier: str) -> str:
    return identifier.translate(_STARS)


def masked(corpus: Corpus, spans: Spans) -> str:
    """`corpus.text` with the spans masked. They must be in order, and none may overlap."""
    pieces = [""] * (2 * len(spans) + 1)
    kept = zip([0, *spans.ends.tolist()], [*spans.starts.tolist(), None], strict=True)
    pieces[::2] = [corpus.text[start:end] for start, end in kept]
    pieces[1::2] = map(mask, corpus.slices(spans.starts, spans.ends))
    return "".join(pieces)
