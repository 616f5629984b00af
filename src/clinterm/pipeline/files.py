"""The files of a run that follow from its mentions. `run` writes them, and so does a review."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from clinterm.formats.outputs import Output, Piece, write_table
from clinterm.formats.results import CONCEPTS, LETTERS, MENTIONS
from clinterm.formats.tagged import Tagged
from clinterm.mining.columns import Spill
from clinterm.query.counts import concepts_table
from clinterm.query.folder import Folder
from clinterm.query.rows import Rows, rows_of
from clinterm.query.writing import write_mentions
from clinterm.report import letters
from clinterm.report.page import write_page
from clinterm.terminology.concept import Terminology
from clinterm.text.corpus import Corpus


class Share(NamedTuple):
    """One batch's share of each file. It does not depend on where the batch falls in the run."""

    mentions: Piece
    rows: Rows
    letters: letters.Drawn


def share_of(
    cleaned: Tagged, given: Tagged, corpus: Corpus, terminology: Terminology, seed: int
) -> Share:
    """People read `cleaned`, whose tokens `corpus` has. Tables index the texts of `given`."""
    return Share(
        Output(MENTIONS).encode(given),
        rows_of(cleaned, given, corpus, terminology),
        letters.draw(cleaned, seed),
    )


class Files:
    """Takes each batch's share. The shares wait on disk, so memory does not hold the text."""

    def __init__(self, terminology: Terminology) -> None:
        self._terminology = terminology
        self._mentions: Spill[Piece] = Spill()
        self._rows: Spill[Rows] = Spill()
        self._letters: letters.Drawn = {}

    def add(self, share: Share) -> None:
        self._mentions.append(share.mentions)
        self._rows.append(share.rows)
        self._letters = letters.lowest(self._letters, share.letters)

    def write(self, drafts: Mapping[str, Path]) -> None:
        """The patient-level files for people, each if it has a draft."""
        if MENTIONS in drafts:
            Output(drafts[MENTIONS], "csv", private=True).write(self._mentions)
        if LETTERS in drafts:
            write_page(drafts[LETTERS], letters.letters_page(self._letters), private=True)

    def write_tables(
        self, folder: Path, drafts: Mapping[str, Path], may_share: Callable[[str], bool]
    ) -> None:
        """The tables that queries read, and the counts from them. That of documents must exist."""
        write_mentions(self._rows, self._terminology, may_share, drafts)
        if CONCEPTS in drafts:
            mode = drafts[CONCEPTS].stat().st_mode
            with Folder(folder, drafts) as tables:
                write_table(concepts_table(tables), drafts[CONCEPTS], "csv", private=True)
            drafts[CONCEPTS].chmod(mode)

    def close(self) -> None:
        self._mentions.close()
        self._rows.close()
