"""Documents with their identifiers replaced, and their annotations moved to match."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise

import numpy as np

from clinterm.base.errors import UsageError
from clinterm.cleaning.restoring import Change
from clinterm.privacy.masking import mask
from clinterm.privacy.surrogates import Surrogates
from clinterm.text.corpus import Corpus
from clinterm.text.document import Document, Span
from clinterm.text.spans import Spans

STYLES = ("label", "mask", "surrogate")


@dataclass(frozen=True)
class Rewriter:
    """Surrogates are drawn with the `secret`, for each patient if their column is given."""

    style: str
    secret: bytes
    patient_column: str | None = None

    def __post_init__(self) -> None:
        if self.style not in STYLES:
            raise UsageError(f"There is no style {self.style!r}. Choose from: {', '.join(STYLES)}.")

    def rewrite(
        self, corpus: Corpus, identifiers: Spans, changes: dict[int, Change]
    ) -> Iterator[Document]:
        """`identifiers` are in order, and none overlap. Cleaned texts are rewritten as given."""
        owners = corpus.document_at(identifiers.starts)
        starts, ends = (
            (edges - corpus.offsets[owners]).tolist()
            for edges in (identifiers.starts, identifiers.ends)
        )
        texts = corpus.slices(identifiers.starts, identifiers.ends)
        found = list(zip(identifiers.label_names(), texts, strict=True))
        bounds = owners.searchsorted(np.arange(len(corpus.documents) + 1)).tolist()
        for at, (first, stop) in enumerate(pairwise(bounds)):
            document = corpus.documents[at]
            replacements = self._replacements(document, found[first:stop])
            edits = starts[first:stop], ends[first:stop], replacements
            if at in changes:
                document, cleaned = changes[at]
                edits = cleaned.replacing(*edits, masks=self.style == "mask")
            yield _Edits(*edits).applied(document)

    def surrogates_for(self, document: Document) -> Surrogates:
        patient = document.columns.get(self.patient_column or "", "").strip()
        return Surrogates(self.secret, f"patient {patient}" if patient else f"id {document.id}")

    def _replacements(self, document: Document, found: list[tuple[str, str]]) -> list[str]:
        if self.style == "mask":
            return [mask(written) for _, written in found]
        labels = [f"[{label.upper()}]" for label, _ in found]
        if self.style == "label" or not found:
            return labels
        made = self.surrogates_for(document).replace(document.text, found)
        return [surrogate or label for surrogate, label in zip(made, labels, strict=True)]


class _Edits:
    """Stretches of one text, in order, and what replaces each."""

    def __init__(self, starts: list[int], ends: list[int], replacements: list[str]) -> None:
        self._starts, self._ends, self._replacements = starts, ends, replacements
        growths = (len(x) - end + start for start, end, x in zip(starts, ends, replacements))  # noqa: B905
        self._moved = [0, *accumulate(growths)]  # how far the text before each edit has moved

    def applied(self, document: Document) -> Document:
        """Abbreviations and other formats' notes are left out, since they quote the original."""
        kept = zip([0, *self._ends], [*self._starts, None], strict=True)
        pieces = [""] * (2 * len(self._starts) + 1)
        pieces[::2] = [document.text[start:end] for start, end in kept]
        pieces[1::2] = self._replacements
        spans = list(map(self._span, document.spans))
        return replace(document, text="".join(pieces), spans=spans, abbreviations=[])

    def _span(self, span: Span) -> Span:
        start, end = self._stretch(span.start, span.end)
        fragments = span.fragments and [self._stretch(*each) for each in span.fragments]
        return replace(span, start=start, end=end, fragments=fragments, extra=None)

    def _stretch(self, start: int, end: int) -> tuple[int, int]:
        """The new offsets. A span that ends inside a resized replacement covers all of it."""
        first, stop = bisect_right(self._ends, start), bisect_left(self._starts, end)
        moved = self._moved
        if first < stop and moved[first] != moved[first + 1]:
            start = min(start, self._starts[first])
        if first < stop and moved[stop - 1] != moved[stop]:
            end = max(end, self._ends[stop - 1])
        return start + moved[first], end + moved[stop]
