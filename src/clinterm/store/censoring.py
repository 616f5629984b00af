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


def censored(tagged: Tagged, texts: list[str], hide: Hide) -> Tagged:
    """`texts` are the documents' with more masks, and `hide` masks the batch's `wordings`."""
    before = [each.text for each in tagged.documents]
    if texts == before and hide is str:
        return tagged
    columns: dict[str, Any] = {x: [*tagged.mentions.values(x)] for x in tagged.mentions.columns}
    hidden = {text: masked for text in wordings(tagged) if (masked := hide(text)) != text}
    starts, ends, worded = columns["start"], columns["end"], _worded(tagged)
    kept: list[int] = []
    for old, new, (_, rows) in zip(before, texts, tagged.by_document(), strict=True):
        if old == new and not hidden:
            kept += range(rows.start, rows.stop)
            continue
        for name in worded:
            _censor_column(columns, name, rows, old, new, hidden)
        kept += [
            row
            for row in range(rows.start, rows.stop)
            if old[starts[row] : ends[row]] == new[starts[row] : ends[row]]
        ]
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


def _censor_column(
    columns: dict[str, Any], name: str, rows: slice, old: str, new: str, hidden: dict[str, str]
) -> None:
    """In the rows of one document, whose text was `old` and is `new`."""

    def is_clear(start: int, end: int) -> bool:
        return old[start:end] == new[start:end]

    def censor(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(censor, value))
        if isinstance(value, dict):
            return {key: censor(each) for key, each in value.items()}
        if not isinstance(value, str):
            return value
        if old != new and (at := old.find(value)) >= 0 and value not in new:
            return new[at : at + len(value)]  # it may quote only a part of a marked phrase
        return hidden.get(value, value)

    for row, cell in enumerate(columns[name][rows], rows.start):
        if cell and name == "values":  # a masked result would keep its number, so it goes whole
            cell = [each for each in cell if is_clear(each["start"], each["end"])]
            columns[name][row] = cell
        if cell and (masked := censor(cell)) != cell:
            columns[name][row] = masked
            for derived in columns.keys() & _DERIVED.get(name, ()):
                columns[derived][row] = None


def _document(document: Document, text: str, hidden: dict[str, str]) -> Document:
    clear = [x for x in document.abbreviations if x.short not in hidden and x.long not in hidden]
    return replace(document, text=text, abbreviations=clear)
