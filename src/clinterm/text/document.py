"""A document as it is read and written. Inside a job, documents become a `Corpus`."""

from dataclasses import dataclass, field
from typing import Any

ASSERTIONS = ("present", "absent", "possible", "hypothetical", "family")
CONCEPTS = ("problem", "test", "treatment")
UNKNOWN = "?"  # the label of text that is neither positive nor negative


@dataclass(slots=True)
class Span:
    """A labelled stretch of a document. Offsets are code points, from 0, end excluded."""

    start: int
    end: int
    label: str
    assertion: str | None = None
    section: str | None = None
    code: str | None = None
    name: str | None = None
    confidence: float | None = None
    laterality: str | None = None
    historical: bool | None = None
    fragments: list[tuple[int, int]] | None = None  # the pieces, if the span is discontinuous
    extra: dict[str, Any] | None = None  # what else its format said, kept for writing back


@dataclass(slots=True)
class Abbreviation:
    short: str
    long: str
    source: str  # "text" if defined in this document, else "inventory"


@dataclass(slots=True)
class Document:
    id: str
    text: str
    spans: list[Span] = field(default_factory=list)
    abbreviations: list[Abbreviation] = field(default_factory=list)
    columns: dict[str, str] = field(default_factory=dict)  # kept from its row of a table
    error: str | None = None  # why it could not be read; the text is then empty
    extra: dict[str, Any] | None = None  # what else its format said, kept for writing back
