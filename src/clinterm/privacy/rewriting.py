"""Documents with their identifiers replaced, and their annotations moved to match."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np

from clinterm.base.errors import UsageError
from clinterm.cleaning.cleaned import moved
from clinterm.cleaning.restoring import Change
from clinterm.privacy.dates import is_ambiguous, orders_shown
from clinterm.privacy.document_ids import identifying_ids
from clinterm.privacy.masking import mask
from clinterm.privacy.surrogates import Surrogates
from clinterm.text.corpus import Corpus
from clinterm.text.document import Document, Span, columns_of
from clinterm.text.spans import Spans

STYLES = ("label", "mask", "surrogate")
_WORD = re.compile(r"[^\W_]+")
_UNLINKED: dict[str, Any] = dict.fromkeys(column.name for column in columns_of("link"))
_FIXED = ("assertion", "laterality", "status", "category")  # fields that never quote the text


class Rewritten(NamedTuple):
    """A document with no identifier in its text. It may await the order of day and month."""

    document: Document  # as it is if that order stays unknown
    by_order: dict[str, Document]  # empty if the order makes no difference
    orders_shown: frozenset[str]
    id_identifies: bool


@dataclass(frozen=True)
class Rewriter:
    """Surrogates are drawn with the `secret`, for each patient if their column is given.

    The value of `date_column` is replaced as a date in the text would be.
    """

    style: str
    secret: bytes
    patient_column: str | None = None
    date_column: str | None = None
    date_order: str | None = None

    def __post_init__(self) -> None:
        if self.style not in STYLES:
            raise UsageError(f"There is no style {self.style!r}. Choose from: {', '.join(STYLES)}.")

    @property
    def awaits_order(self) -> bool:
        return self.style == "surrogate" and not self.date_order

    def rewrite(
        self, corpus: Corpus, identifiers: Spans, changes: dict[int, Change]
    ) -> Iterator[Rewritten]:
        """`identifiers` are in order, and none overlap. Cleaned texts are rewritten as given."""
        owners = corpus.document_at(identifiers.starts)
        starts, ends = (
            (edges - corpus.offsets[owners]).tolist()
            for edges in (identifiers.starts, identifiers.ends)
        )
        texts = corpus.slices(identifiers.starts, identifiers.ends)
        found = list(zip(identifiers.label_names(), texts, strict=True))
        bounds = owners.searchsorted(np.arange(len(corpus.documents) + 1)).tolist()
        rows = [slice(*each) for each in pairwise(bounds)]
        documents = corpus.documents
        hidden = [set(_WORD.findall(" ".join(texts[row]).lower())) for row in rows]
        telling = identifying_ids([x.id for x in documents], hidden, map(self.patient, documents))
        for at, (document, row) in enumerate(zip(documents, rows, strict=True)):
            own, places = found[row], (starts[row], ends[row], changes.get(at), hidden[at])
            if dated := document.columns.get(self.date_column or "", "").strip():
                own.append(("date", dated))
            dates = [x for label, x in own if label == "date"] if self.awaits_order else []
            orders = ("dmy", "mdy") if any(map(is_ambiguous, dates)) else ()
            first, *others = (
                self._rewritten(document, self._replacements(document, own, order), *places)
                for order in (self.date_order, *orders)
            )
            by_order = dict(zip(orders, others, strict=True))
            yield Rewritten(first, by_order, orders_shown(dates), telling[at])

    def patient(self, document: Document) -> str:
        return document.columns.get(self.patient_column or "", "").strip()

    def surrogates_for(self, document: Document) -> Surrogates:
        patient = self.patient(document)
        return Surrogates(self.secret, f"patient {patient}" if patient else f"id {document.id}")

    def _replacements(
        self, document: Document, found: list[tuple[str, str]], order: str | None
    ) -> list[str]:
        if self.style == "mask":
            return [mask(written) for _, written in found]
        labels = [f"[{label.upper()}]" for label, _ in found]
        if self.style == "label" or not found:
            return labels
        made = self.surrogates_for(document).replace(found, order)
        return [surrogate or label for surrogate, label in zip(made, labels, strict=True)]

    def _rewritten(
        self,
        document: Document,
        replacements: list[str],
        starts: list[int],
        ends: list[int],
        change: Change | None,
        hidden: set[str],
    ) -> Document:
        columns = document.columns
        if len(replacements) > len(starts):
            columns = columns | {str(self.date_column): replacements.pop()}
        edits = starts, ends, replacements
        if change:
            document, cleaned = change
            edits = cleaned.replacing(*edits, masks=self.style == "mask")
        return replace(_Edits(*edits, hidden).applied(document), columns=columns)


class _Edits:
    """Stretches of one text, in order, what replaces each, and the words that they held."""

    def __init__(
        self, starts: list[int], ends: list[int], replacements: list[str], hidden: set[str]
    ) -> None:
        self._starts, self._ends, self._replacements = starts, ends, replacements
        self._hidden = hidden
        growths = (len(x) - end + start for start, end, x in zip(starts, ends, replacements))  # noqa: B905
        self._moved = [0, *accumulate(growths)]  # how far the text before each edit has moved

    def applied(self, document: Document) -> Document:
        """Abbreviations and fields that are not ours are left out: they may hold anything."""
        kept = zip([0, *self._ends], [*self._starts, None], strict=True)
        pieces = [""] * (2 * len(self._starts) + 1)
        pieces[::2] = [document.text[start:end] for start, end in kept]
        pieces[1::2] = self._replacements
        text = "".join(pieces)
        spans = [self._span(span, text) for span in document.spans]
        return replace(document, text=text, spans=spans, abbreviations=[], extra=None)

    def _span(self, span: Span, text: str) -> Span:
        values = span.values and [x for x in span.values if not self._touch(x["start"], x["end"])]
        made = replace(span, values=values or None, extra=None, custom=None)
        if self._touch(span.start, span.end):  # its concept may be the identifier, respelt
            made = replace(made, **_UNLINKED)
        made = moved(made, self._stretch, text)
        own = text[made.start : made.end]
        for name, value in made.filled().items():
            if isinstance(value, str) and name not in _FIXED:
                setattr(made, name, self._censored(value, own, text, name not in _UNLINKED))
        return made

    def _censored(self, value: str, own: str, text: str, quoted: bool) -> str:
        """A field's value, less the words of identifiers.

        A dose of 2 mg stays in a letter of 2 May, and so does the concept "type 2 diabetes".
        """
        words = self._hidden.intersection(_WORD.findall(value.lower()))
        words = words if quoted else {word for word in words if len(word) > 2}
        if not words or re.search(rf"(?<!\w){re.escape(value)}(?!\w)", text):
            return value
        words.difference_update(_WORD.findall(own.lower()))
        return _WORD.sub(lambda x: mask(x[0]) if x[0].lower() in words else x[0], value)

    def _touch(self, start: int, end: int) -> bool:
        return bisect_right(self._ends, start) < bisect_left(self._starts, end)

    def _stretch(self, start: int, end: int) -> tuple[int, int]:
        """The new offsets. A span that ends inside a resized replacement covers all of it."""
        first, stop = bisect_right(self._ends, start), bisect_left(self._starts, end)
        shifts = self._moved
        if first < stop and shifts[first] != shifts[first + 1]:
            start = min(start, self._starts[first])
        if first < stop and shifts[stop - 1] != shifts[stop]:
            end = max(end, self._ends[stop - 1])
        return start + shifts[first], end + shifts[stop]
