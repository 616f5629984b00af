"""A batch's result: its documents, and their mentions in columns."""

from collections.abc import Iterable, Iterator
from dataclasses import fields, replace
from functools import partial
from itertools import chain, pairwise
from operator import is_not
from typing import Any, get_origin

import numpy as np

from clinterm.base.table import Table
from clinterm.text.document import BUILT_IN, Document, Span

# The columns with which mentions.csv opens, whichever stages ran.
MENTION_COLUMNS = (
    *("document", "start", "end", "text", "label", "assertion", "section", "code", "name"),
    *("confidence", "laterality", "historical"),
)
_SPAN_FIELDS = [field.name for field in fields(Span) if field.name != "custom"]
NOT_IN_TABLES = ("fragments", "extra")


class Tagged:
    """`mentions` has `document` (a position in `documents`), `start`, `end`, `label` and any more.

    The documents' own `spans` play no part.
    """

    def __init__(self, documents: list[Document], mentions: Table) -> None:
        owners = np.asarray(mentions["document"], np.int64)
        if (owners[1:] < owners[:-1]).any():
            mentions = mentions.take(np.argsort(owners, kind="stable").tolist())
        self.documents, self.mentions = documents, mentions
        self._bounds = np.searchsorted(np.sort(owners), np.arange(len(documents) + 1)).tolist()

    @classmethod
    def from_documents(cls, documents: Iterable[Document]) -> "Tagged":
        listed = list(documents)
        spans = [span for document in listed for span in document.spans]
        owners = [at for at, document in enumerate(listed) for _ in document.spans]
        columns = {name: [getattr(span, name) for span in spans] for name in _SPAN_FIELDS}
        customs = [span.custom or {} for span in spans]
        for name in dict.fromkeys(chain.from_iterable(customs)):
            columns[name] = [each.get(name) for each in customs]
        return cls(listed, Table({"document": owners, **columns}))

    def by_document(self) -> Iterator[tuple[Document, slice]]:
        """Each document, and the rows of its mentions."""
        rows = (slice(*bounds) for bounds in pairwise(self._bounds))
        return zip(self.documents, rows, strict=True)

    def columns(self) -> dict[str, list[Any]]:
        """The mentions' columns as plain values, with their `text` and without `document`."""
        names = [name for name in self.mentions.columns if name not in ("document", "confidence")]
        columns = {name: self.mentions.values(name) for name in names}
        if (confidence := self.mentions.columns.get("confidence")) is not None:
            if isinstance(confidence, np.ndarray):  # a model's, whose later digits are noise
                confidence = confidence.astype(float).round(3).tolist()
            columns["confidence"] = confidence
        texts = self._for_each_mention([document.text for document in self.documents])
        edges = zip(texts, columns["start"], columns["end"], strict=True)
        return columns | {"text": [text[start:end] for text, start, end in edges]}

    def table(self) -> Table:
        """The layout of mentions.csv: the fixed columns, any others, then the kept ones."""
        given = self.columns()
        given["document"] = self._for_each_mention([document.id for document in self.documents])
        missing = [None] * len(self.mentions)
        columns = dict.fromkeys(MENTION_COLUMNS, missing) | given
        columns = {name: _joined(x) for name, x in columns.items() if name not in NOT_IN_TABLES}
        declared = {"start": int, "end": int} | BUILT_IN | self.mentions.types
        types = {name: str if get_origin(x) is list else x for name, x in declared.items()}
        for name, values in kept_columns(self.documents, columns).items():
            columns[name] = self._for_each_mention(values)
        return Table(
            columns,
            {name: types[name] for name in types if name in given or name in MENTION_COLUMNS},
        )

    def documents_table(self) -> Table:
        """A row for each document that was read: its id, text and kept columns."""
        documents = [document for document in self.documents if not document.error]
        columns = {"id": [x.id for x in documents], "text": [x.text for x in documents]}
        return Table(columns | kept_columns(documents, columns))

    def to_documents(self, *, readable: bool = False) -> list[Document]:
        """The documents with the mentions as their spans; if `readable`, only those that were."""
        columns = self.columns()
        missing = [None] * len(self.mentions)
        spans = list(map(Span, *(columns.get(name, missing) for name in _SPAN_FIELDS)))
        custom = [name for name in columns if name not in (*_SPAN_FIELDS, "text")]
        for row, span in enumerate(spans if custom else ()):
            span.custom = {name: columns[name][row] for name in custom}
        return [
            replace(document, spans=spans[rows])
            for document, rows in self.by_document()
            if not (readable and document.error)
        ]

    def _for_each_mention(self, values: list[str]) -> list[Any]:
        return np.repeat(np.array(values, object), np.diff(self._bounds)).tolist()


def _joined(column: list[Any]) -> list[Any]:
    """In a table, a list is joined by bars. A test's values are given as they are written."""
    if not isinstance(next(filter(partial(is_not, None), column), None), list):
        return column
    if isinstance(next(filter(None, column), [None])[0], dict):
        return ["|".join([x["text"] for x in each]) if each else None for each in column]
    return ["|".join(each) if each else None for each in column]


def kept_columns(documents: list[Document], taken: dict[str, Any]) -> dict[str, list[str]]:
    """The kept columns, renamed where one has the name of a column of ours."""
    names = dict.fromkeys(name for document in documents for name in document.columns)
    return {
        f"source_{name}" if name in taken else name: [x.columns.get(name, "") for x in documents]
        for name in names
    }
