"""The options of reading."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from clinterm.base.errors import UsageError
from clinterm.formats.catalogue import READ, Format, named
from clinterm.formats.dates import check_order
from clinterm.text.document import Document


@dataclass(frozen=True)
class Reading:
    text_column: str | None = None
    id_column: str | None = None
    line_column: str | None = None  # orders the rows of a note that is split over several
    keep_columns: Sequence[str] = ()
    patient_column: str | None = None  # kept as well, in `Document.columns` under this name
    date_column: str | None = None  # kept likewise
    date_order: str | None = None  # of day and month: see `dates`
    input_format: str | None = None
    labels: Sequence[str] | Mapping[str, str | None] = ()  # "OLD=NEW", or {OLD: NEW}
    # Keep repeated ids and fill `extra`. Off in other jobs: `extra` can hold identifiers.
    lossless: bool = False

    def __post_init__(self) -> None:
        _ = self.format, self.renaming  # wrong usage is told before any work
        check_order(self.date_order)

    @cached_property
    def format(self) -> Format | None:
        return named(self.input_format, READ) if self.input_format else None

    @cached_property
    def kept(self) -> tuple[str, ...]:
        names = [*several(self.keep_columns), self.patient_column, self.date_column]
        return tuple(dict.fromkeys(filter(None, names)))

    @cached_property
    def renaming(self) -> dict[str, str]:
        """Each old label's new one, which is empty if its spans are dropped."""
        if isinstance(self.labels, Mapping):
            rules = [f"{old}={new or ''}" for old, new in self.labels.items()]
        else:
            rules = several(self.labels)
        renaming: dict[str, str] = {}
        for rule in rules:
            olds, equals, new = rule.partition("=")
            if not (olds and equals):
                raise UsageError(f"`labels=` {rule}: give OLD=NEW, OLD= to drop, or OLD=? to mask.")
            renaming |= {old.strip(): new.strip() for old in olds.split(",")}
        return renaming

    def relabel(self, document: Document) -> Document:
        if not (self.renaming and document.spans):
            return document
        spans = [replace(span, label=self.renamed(span.label)) for span in document.spans]
        return replace(document, spans=[span for span in spans if span.label])

    def renamed(self, label: str) -> str:
        # A label such as "T047,T191" lists several types.
        olds = (old for old in [*label.split(","), "*"] if old in self.renaming)
        return next((self.renaming[old] for old in olds), label)


def several(given: Any) -> list[Any]:
    """An option that may be repeated, given as one value or as many."""
    if given is None:
        return []
    return list(given) if isinstance(given, list | tuple | set) else [given]
