"""A document as it is read and written, and the fields of a mention.

`Span` is the one declaration of the built-in fields. Tables, exports, the review store and spaCy's
extensions all follow from it, so a new field is one new line here.
"""

import dataclasses
from dataclasses import dataclass, field
from types import UnionType
from typing import Any, NamedTuple, TypedDict, get_args

ASSERTIONS = ("present", "absent", "possible", "hypothetical", "family")
STATUSES = ("current", "past", "done", "planned", "allergy")
CONCEPTS = ("problem", "test", "treatment")
UNKNOWN = "?"  # the label of text that is neither positive nor negative


class Column(NamedTuple):
    """A field that a stage adds to every mention.

    Args:
        name: The column's heading, and the attribute's name on a `Span`.
        type: `str`, `int`, `float`, `bool` or `list[str]`. Any value may also be None.
    """

    name: str
    type: Any = str


class Measurement(TypedDict):
    """A number that can be compared, in its test's usual unit."""

    concept: str
    value: float
    unit: str | None
    comparator: str | None


class Value(TypedDict):
    """A test's result. `text` is as written, `value` a number if it is one, and `unit` is UCUM."""

    start: int
    end: int
    text: str
    value: float | None
    unit: str | None
    laterality: str | None
    measurements: list[Measurement]  # two for a blood pressure, and none for a word


def _from(stage: str) -> Any:
    return field(default=None, metadata={"stage": stage})


@dataclass(slots=True, repr=False)
class Span:
    """A labelled stretch of a document. Offsets are code points, from 0, end excluded."""

    start: int
    end: int
    label: str
    assertion: str | None = _from("context")
    section: str | None = _from("context")
    code: str | None = _from("link")
    name: str | None = _from("link")
    confidence: float | None = _from("tagger")
    laterality: str | None = _from("context")
    historical: bool | None = _from("context")
    fragments: list[tuple[int, int]] | None = None  # the pieces, if the span is discontinuous
    extra: dict[str, Any] | None = None  # what else its format said, kept for writing back
    cue: str | None = _from("context")
    link_score: float | None = _from("link")
    concept: str | None = _from("link")  # the name under which it is counted
    category: str | None = _from("link")  # drug, procedure, device or habit, within its label
    codes: list[str] | None = _from("link")
    ingredients: list[str] | None = _from("link")
    status: str | None = _from("status")
    dose: str | None = _from("facts")
    route: str | None = _from("facts")
    frequency: str | None = _from("facts")
    duration: str | None = _from("facts")
    dose_value: float | None = _from("facts")
    dose_unit: str | None = _from("facts")
    per_day: float | None = _from("facts")
    values: list[Value] | None = _from("facts")
    custom: dict[str, Any] | None = None  # the columns of users' own stages; also attributes

    def __getattr__(self, name: str) -> Any:
        if name != "custom" and self.custom and name in self.custom:
            return self.custom[name]
        raise AttributeError(f"'Span' object has no attribute {name!r}")

    def filled(self) -> dict[str, Any]:
        """Each field that has a value, built-in or custom, apart from the place and the label."""
        values = {name: getattr(self, name) for name in BUILT_IN} | (self.custom or {})
        return {name: value for name, value in values.items() if value is not None}

    def __repr__(self) -> str:
        others = "".join(f", {name}={value!r}" for name, value in self.filled().items())
        return f"Span({self.start}, {self.end}, {self.label!r}{others})"


def columns_of(stage: str | None = None) -> tuple[Column, ...]:
    """The columns that a built-in stage adds or, with no name, that any of them does."""
    return tuple(
        Column(each.name, get_args(each.type)[0])
        for each in dataclasses.fields(Span)
        if isinstance(each.type, UnionType) and each.metadata
        if stage in (None, each.metadata["stage"])
    )


BUILT_IN = dict(columns_of())  # each built-in field's type, by its name


@dataclass(slots=True)
class Abbreviation:
    short: str
    long: str
    source: str  # "text" if defined in this document, else "inventory"


@dataclass(slots=True, repr=False)
class Document:
    """A note or a letter, with its mentions or annotations as `spans`."""

    id: str
    text: str
    spans: list[Span] = field(default_factory=list)
    abbreviations: list[Abbreviation] = field(default_factory=list)
    columns: dict[str, str] = field(default_factory=dict)  # kept from its row of a table
    error: str | None = None  # why it could not be read; the text is then empty
    extra: dict[str, Any] | None = None  # what else its format said, kept for writing back

    def __repr__(self) -> str:
        found = [f"{self.text[x.start : x.end]!r} ({x.label})" for x in self.spans[:5]]
        listed = ", ".join([*found, *["..."] * (len(self.spans) > 5)])
        state = f"unreadable: {self.error}" if self.error else f"{len(self.text):,} characters"
        return f"<Document {self.id!r}: {state}, {len(self.spans)} spans [{listed}]>"
