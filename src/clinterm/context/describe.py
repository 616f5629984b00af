"""`Context`: mentions' assertions, sections, sides and history, and documents' abbreviations."""

from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from clinterm.base.kernels import Array
from clinterm.context.assertion import assertions, label_kinds
from clinterm.context.cues import Cues, cues_with, read_cues
from clinterm.context.inventory import inventory_with, read_abbreviations
from clinterm.context.modifiers import historical
from clinterm.context.relatives import name_relatives
from clinterm.context.side_words import LATERALITIES
from clinterm.context.sides import lateralities
from clinterm.context.ticks import follow_ticks
from clinterm.context.units import units_of
from clinterm.text.abbreviations import definitions
from clinterm.text.corpus import Corpus
from clinterm.text.document import ASSERTIONS, Abbreviation
from clinterm.text.headings import SECTIONS, sections
from clinterm.text.spans import Spans

Paths = Iterable[str | PathLike[str]]
_BLANK = {
    "assertion": "present",
    "cue": None,
    "section": None,
    "laterality": None,
    "historical": False,
}


class Context:
    """Reads users' tables of cues and abbreviations at once, and is then cheap to pickle."""

    def __init__(self, cues: Paths = (), abbreviations: Paths = ()) -> None:
        self._cues = tuple(row for path in cues for row in read_cues(Path(path)))
        self._abbreviations = tuple(
            row for path in abbreviations for row in read_abbreviations(Path(path))
        )

    @property
    def cues(self) -> Cues:
        return cues_with(self._cues)

    def describe(self, corpus: Corpus, spans: Spans) -> dict[str, list[Any]]:
        """Columns with a row for each span. Spans may overlap, and come in any order."""
        columns = {name: np.full(len(spans), blank, object) for name, blank in _BLANK.items()}
        firsts, stops = corpus.token_ranges(spans)
        worded = np.flatnonzero(stops > firsts)  # other tools' spans may hold only white space
        if len(worded):
            cues, labels = self.cues, label_kinds(spans)[worded]
            units = units_of(corpus, cues)
            located = units.locate(firsts[worded], stops[worded])
            found = assertions(corpus, units, cues, located, labels)
            name_relatives(found, corpus, units, cues, located)
            follow_ticks(found, corpus, located.tokens, labels)
            values, cue_starts, cue_ends = found
            cued = np.flatnonzero(cue_ends)
            written = corpus.slices(cue_starts[cued], cue_ends[cued])
            sides = lateralities(corpus, units, located, labels)
            columns["assertion"][worded] = _named(values, ASSERTIONS)
            unwrapped = {cue: " ".join(cue.split()) for cue in set(written)}
            columns["cue"][worded[cued]] = [unwrapped[cue] for cue in written]
            columns["section"][worded] = _named(
                sections(corpus)[located.tokens], (None, *SECTIONS[1:])
            )
            columns["laterality"][worded] = _named(sides, LATERALITIES)
            columns["historical"][worded] = historical(corpus, units, located)
            _share_within_definitions(corpus, spans, columns)
        return {name: column.tolist() for name, column in columns.items()}

    def abbreviations(self, corpus: Corpus) -> list[list[Abbreviation]]:
        """Each document's abbreviations. Its own definition wins over the inventory's."""
        return inventory_with(self._abbreviations).expand(corpus)


def _share_within_definitions(corpus: Corpus, spans: Spans, columns: dict[str, Array]) -> None:
    """In "PE (pulmonary embolism) unlikely" the cue governs both names of the one thing."""
    short, long = definitions(corpus)
    if not len(short):
        return
    rows = np.flatnonzero(np.isin(spans.ends, np.r_[short.ends, long.ends]))
    ending = dict(zip(spans.ends[rows].tolist(), rows.tolist(), strict=True))
    assertion, cue = columns["assertion"], columns["cue"]
    for ends in zip(short.ends.tolist(), long.ends.tolist(), strict=True):
        pair = [ending[end] for end in ends if end in ending]
        cued = [row for row in pair if assertion[row] != "present"]
        if len(cued) == 1:
            assertion[pair], cue[pair] = assertion[cued[0]], cue[cued[0]]


def _named(values: Array, names: Sequence[str | None]) -> Array:
    return np.array(names, object)[values]
