"""letters.html: a sample of the documents, with their mentions marked."""

from dataclasses import replace

import numpy as np

from clinterm.base.kernels import hash_strings
from clinterm.base.table import Table
from clinterm.formats.tagged import Tagged
from clinterm.report.marking import LONGEST, Letter, marked_page
from clinterm.terminology.concept import Terminology

SAMPLE = 50

Drawn = dict[int, Tagged]  # single documents by their lots, in input order. The lowest lots win.


def draw(tagged: Tagged, seed: int) -> Drawn:
    """A batch's candidates. A lot comes from the text, so copies are drawn once."""
    documents = list(tagged.by_document())
    lots = hash_strings([f"{seed} {document.text[:LONGEST]}" for document, _ in documents])
    worded = np.flatnonzero([bool(document.text.strip()) for document, _ in documents])
    firsts = worded[np.unique(lots[worded], return_index=True)[1][:SAMPLE]]
    drawn = {}
    for at in sorted(firsts.tolist()):
        document, rows = documents[at]
        columns = {name: column[rows] for name, column in tagged.mentions.columns.items()}
        alone = Table(columns | {"document": np.zeros(rows.stop - rows.start, int)})
        drawn[int(lots[at])] = Tagged([replace(document, text=document.text[: LONGEST + 1])], alone)
    return drawn


def lowest(earlier: Drawn, later: Drawn) -> Drawn:
    both = earlier | later | earlier
    winners = set(sorted(both)[:SAMPLE])
    return {lot: letter for lot, letter in both.items() if lot in winners}


def letters_page(drawn: Drawn, total: int, terminology: Terminology) -> str:
    """`total` is the number of documents from which these were drawn."""
    letters = [Letter(tagged.to_documents()[0]) for tagged in drawn.values()]
    return marked_page("letters.html", letters, terminology, total=total)
