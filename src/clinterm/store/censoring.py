"""Taking hidden words out of a batch's mentions: out of every column that may quote a letter."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from clinterm.base.table import Table
from clinterm.formats.tagged import Tagged
from clinterm.text.document import Document

Hide = Callable[[str], str]

# Chosen from fixed lists, and so never a quotation. Counts depend on their exact words.
_FIXED = ("label", "assertion", "section", "status", "category", "laterality")
# What is worked out from a column, and would give its hidden words away.
_DERIVED = {"dose": ("dose_value", "dose_unit"), "frequency": ("per_day",)}


def wordings(tagged: Tagged) -> set[str]:
    """The distinct texts of the mentions' columns and of the abbreviations."""
    found = {x for d in tagged.documents for a in d.abbreviations for x in (a.short, a.long)}
    for name in _worded(tagged):
        cells = list(filter(None, tagged.mentions.values(name)))
        found.update(cells if set(map(type, cells)) == {str} else _strings(cells))
    return found


def censored(tagged: Tagged, texts: list[str], hide: Hide, hide_in_any_case: Hide) -> Tagged:
    """`texts` are the documents' with more masks, and `hide` masks the batch's `wordings`."""
    before = [each.text for each in tagged.documents]
    if texts == before and hide is str:
        return tagged
    columns: dict[str, Any] = {x: [*tagged.mentions.values(x)] for x in tagged.mentions.columns}
    hidden = {text: masked for text in wordings(tagged) if (masked := hide(text)) != text}
    starts, ends, worded = columns["start"], columns["end"], _worded(tagged)
    kept: list[int] = []
    for old, new, (_, rows) in zip(before, texts, tagged.by_document(), strict=True):
        censor = _Censor(old, new, hidden, hide_in_any_case)
        for name in worded if old != new or hidden else ():
            censor.column(columns, name, rows)
        kept += [x for x in range(rows.start, rows.stop) if censor.spares(starts[x], ends[x])]
    for name, column in tagged.mentions.columns.items():
        cells = [columns[name][row] for row in kept]
        is_array = isinstance(column, np.ndarray) and None not in cells
        columns[name] = np.array(cells, column.dtype) if is_array else cells
    documents = [_document(*each, hidden) for each in zip(tagged.documents, texts, strict=True)]
    return Tagged(documents, Table(columns, tagged.mentions.types))


def _worded(tagged: Tagged) -> list[str]:
    return [
        name
        for name, column in tagged.mentions.columns.items()
        if name not in _FIXED and (isinstance(column, list) or column.dtype.kind in "OU")
    ]


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _strings(each)


class _Censor:
    """For the mentions of one document, whose text was `old` and is `new`."""

    def __init__(self, old: str, new: str, hidden: dict[str, str], hide_in_any_case: Hide) -> None:
        self._old, self._new, self._lower = old, new, new.lower() if old != new else None
        self._hidden, self._hide_in_any_case = hidden, hide_in_any_case

    def spares(self, start: int, end: int) -> bool:
        return self._old[start:end] == self._new[start:end]

    def column(self, columns: dict[str, Any], name: str, rows: slice) -> None:
        for row, cell in enumerate(columns[name][rows], rows.start):
            if cell and name == "values":  # a masked result would keep its number: it goes whole
                cell = columns[name][row] = [x for x in cell if self.spares(x["start"], x["end"])]
            if cell and (masked := self._cell(cell)) != cell:
                columns[name][row] = masked
                for derived in columns.keys() & _DERIVED.get(name, ()):
                    columns[derived][row] = None

    def _cell(self, value: Any) -> Any:
        if isinstance(value, list):
            return list(map(self._cell, value))
        if isinstance(value, dict):
            return {key: self._cell(each) for key, each in value.items()}
        if not isinstance(value, str):
            return value
        if self._lower is None or value.lower() in self._lower:
            return self._hidden.get(value, value)
        if (at := self._old.find(value)) >= 0:
            return self._new[at : at + len(value)]  # it may quote only a part of a marked phrase
        return self._hide_in_any_case(value)  # a concept has a name's words in lower case


def _document(document: Document, text: str, hidden: dict[str, str]) -> Document:
    clear = [x for x in document.abbreviations if x.short not in hidden and x.long not in hidden]
    return replace(document, text=text, abbreviations=clear)
