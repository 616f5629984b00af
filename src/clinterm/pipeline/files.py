"""The files of a run that follow from its mentions. `run` writes them, and so does a review."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from clinterm.facts.tables import medications_table, values_table
from clinterm.formats.exports.delimited import CSV
from clinterm.formats.outputs import Output, Piece
from clinterm.formats.results import LETTERS, MEDICATIONS, MENTIONS, VALUES
from clinterm.formats.tagged import Tagged
from clinterm.mining.columns import Spill
from clinterm.query.rows import Rows, rows_of
from clinterm.query.writing import MentionTables
from clinterm.report import letters
from clinterm.report.page import write_page
from clinterm.terminology.concept import Terminology
from clinterm.text.corpus import Corpus


class Share(NamedTuple):
    """One batch's share of each file. It does not depend on where the batch falls in the run."""

    pieces: dict[str, Piece]  # of each CSV file
    rows: Rows
    letters: list[tuple[int, Tagged]]  # those that are drawn, with their lots


def share_of(
    cleaned: Tagged, given: Tagged, corpus: Corpus, terminology: Terminology, seed: int
) -> Share:
    """People read `cleaned`, whose tokens `corpus` has. Tables index the texts of `given`."""
    assert CSV.table is not None
    return Share(
        {
            MENTIONS: Output(MENTIONS).encode(given),
            VALUES: (CSV.table(values_table(given)), Counter()),
            MEDICATIONS: (CSV.table(medications_table(given)), Counter()),
        },
        rows_of(cleaned, given, corpus, terminology),
        list(letters.draw(cleaned, seed).items()),
    )


class Files:
    """Takes each batch's share. The shares wait on disk, so memory does not hold the text."""

    def __init__(self, terminology: Terminology) -> None:
        self._terminology = terminology
        self._pieces = {name: Spill[Piece]() for name in (MENTIONS, VALUES, MEDICATIONS)}
        self.tables = MentionTables(terminology)
        self._letters: letters.Drawn = {}
        self._documents = 0

    def add(self, share: Share) -> None:
        for name, piece in share.pieces.items():
            self._pieces[name].append(piece)
        self.tables.add(share.rows)
        self._documents += share.rows.documents
        self._letters = letters.lowest(self._letters, dict(share.letters))

    def write(self, drafts: Mapping[str, Path]) -> None:
        """The patient-level files for people, each if it has a draft."""
        for name in self._pieces.keys() & drafts.keys():
            Output(drafts[name], "csv", private=True).write(self._pieces[name])
        if LETTERS in drafts:
            page = letters.letters_page(self._letters, self._documents, self._terminology)
            write_page(drafts[LETTERS], page, private=True)

    def close(self) -> None:
        self.tables.close()
        for spill in self._pieces.values():
            spill.close()
