"""From results on cleaned texts to results on the texts as given."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from clinterm.base.table import Table
from clinterm.cleaning.cleaned import Cleaned, moved_values
from clinterm.formats.tagged import Tagged
from clinterm.text.document import Document

Change = tuple[Document, Cleaned]  # a document as it was given, and its cleaning


def restored(tagged: Tagged, changes: dict[int, Change], hides: bool) -> Tagged:
    """`changes` are by position among the documents. Masks and all offsets are carried back."""
    documents, columns = list(tagged.documents), dict(tagged.mentions.columns)
    starts, ends = (np.array(columns[name], np.int64) for name in ("start", "end"))
    nested = {name: list(columns[name]) for name in ("values", "fragments") if name in columns}
    for at, (document, rows) in enumerate(tagged.by_document()):
        if at not in changes:
            continue
        given, cleaned = changes[at]
        text = (
            cleaned.masked(document.text) if hides or document.text != cleaned.text else given.text
        )
        documents[at] = replace(document, text=text)
        places = list(zip(starts[rows].tolist(), ends[rows].tolist(), strict=True))
        for row, place in enumerate(_places(places, given, cleaned), rows.start):
            starts[row], ends[row] = place
            if "values" in nested and (values := nested["values"][row]):
                nested["values"][row] = moved_values(values, cleaned.back, text)
            if "fragments" in nested and (fragments := nested["fragments"][row]):
                nested["fragments"][row] = [cleaned.back(*each) for each in fragments]
    columns |= nested | {"start": starts, "end": ends}
    return Tagged(documents, Table(columns, tagged.mentions.types))


def _places(
    places: Sequence[tuple[int, int]], given: Document, cleaned: Cleaned
) -> list[tuple[int, int]]:
    """Spans that came with the document, and were kept, get their own offsets back exactly."""
    own = [(span.start, span.end) for span in given.spans]
    if len(own) == len(places) and [cleaned.forward(*each) for each in own] == places:
        return own
    return [cleaned.back(*each) for each in places]
