"""letters.html: a sample of the documents, with their mentions marked."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from clinterm.base.kernels import hash_strings
from clinterm.base.table import Table
from clinterm.formats.tagged import Tagged
from clinterm.report.page import render
from clinterm.text.document import ASSERTIONS, CONCEPTS, Document, Span

SAMPLE = 50
_LONGEST = 20_000  # characters shown of one document

Drawn = dict[int, Tagged]  # single documents by their lots, in input order. The lowest lots win.


def draw(tagged: Tagged, seed: int) -> Drawn:
    """A batch's candidates. A lot comes from the text, so copies are drawn once."""
    documents = list(tagged.by_document())
    lots = hash_strings([f"{seed} {document.text[:_LONGEST]}" for document, _ in documents])
    worded = np.flatnonzero([bool(document.text.strip()) for document, _ in documents])
    firsts = worded[np.unique(lots[worded], return_index=True)[1][:SAMPLE]]
    drawn = {}
    for at in sorted(firsts.tolist()):
        document, rows = documents[at]
        columns = {name: column[rows] for name, column in tagged.mentions.columns.items()}
        alone = Table(columns | {"document": np.zeros(rows.stop - rows.start, int)})
        drawn[int(lots[at])] = Tagged(
            [replace(document, text=document.text[: _LONGEST + 1])], alone
        )
    return drawn


def lowest(earlier: Drawn, later: Drawn) -> Drawn:
    both = earlier | later | earlier
    winners = set(sorted(both)[:SAMPLE])
    return {lot: letter for lot, letter in both.items() if lot in winners}


def letters_page(drawn: Drawn, total: int, terminology: object) -> str:
    letters = [tagged.to_documents()[0] for tagged in drawn.values()]
    labels = {span.label for letter in letters for span in letter.spans}
    return render(
        "letters.html",
        letters=[(each.id, _pieces(each), len(each.text) > _LONGEST) for each in letters],
        labels=[*(label for label in CONCEPTS if label in labels), *sorted(labels - {*CONCEPTS})],
        styled=CONCEPTS,
        assertions=ASSERTIONS,
    )


def _pieces(letter: Document) -> Iterator[tuple[str, Span | None]]:
    """The text in order, each piece with its mention or None. Of two that overlap, the first."""
    text, done = letter.text[:_LONGEST], 0
    for span in sorted(letter.spans, key=lambda span: (span.start, -span.end)):
        if done <= span.start < span.end <= len(text):
            yield text[done : span.start], None
            yield text[span.start : span.end], span
            done = span.end
    yield text[done:], None
