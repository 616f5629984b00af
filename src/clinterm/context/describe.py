"""The package's front: all that context adds to mentions and to documents."""

from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from clinterm.base.kernels import Array
from clinterm.context.assertion import assertions, token_ranges
from clinterm.context.cues import cues_with, read_cues
from clinterm.context.inventory import inventory_with, read_abbreviations
from clinterm.context.modifiers import LATERALITIES, Modifiers
from clinterm.context.wording import Wording
from clinterm.text.corpus import Corpus
from clinterm.text.document import ASSERTIONS, Abbreviation
from clinterm.text.headings import SECTIONS, sections
from clinterm.text.spans import Spans

Paths = Iterable[str | PathLike[str]]


class Context:
    """Reads users' tables of cues and abbreviations at once, and is then cheap to pickle."""

    def __init__(self, cues: Paths = (), abbreviations: Paths = ()) -> None:
        self._cues = tuple(row for path in cues for row in read_cues(Path(path)))
        self._abbreviations = tuple(
            row for path in abbreviations for row in read_abbreviations(Path(path))
        )

    def describe(self, corpus: Corpus, spans: Spans) -> dict[str, list[Any]]:
        """Columns with a row for each span. Spans may overlap, and come in any order."""
        columns: dict[str, list[Any]] = {
            "assertion": ["present"] * len(spans),
            **{name: [None] * len(spans) for name in ("cue", "section", "laterality")},
            "historical": [False] * len(spans),
        }
        if not len(spans) or not len(corpus):
            return columns
        cues = cues_with(self._cues)
        wording, tokens = Wording(corpus, cues), token_ranges(corpus, spans)
        values, cue_starts, cue_ends = assertions(corpus, wording, cues, spans)
        cued = np.flatnonzero(cue_ends)
        for row, cue in zip(
            cued.tolist(), corpus.slices(cue_starts[cued], cue_ends[cued]), strict=True
        ):
            columns["cue"][row] = " ".join(cue.split())
        modifiers = Modifiers(corpus, wording, tokens)
        return columns | {
            "assertion": _named(values, ASSERTIONS),
            "section": _named(sections(corpus)[tokens[0]], (None, *SECTIONS[1:])),
            "laterality": _named(modifiers.lateralities(), LATERALITIES),
            "historical": modifiers.historical().tolist(),
        }

    def abbreviations(self, corpus: Corpus) -> list[list[Abbreviation]]:
        """Each document's abbreviations. Its own definition wins over the inventory's."""
        return inventory_with(self._abbreviations).expand(corpus)


def _named(values: Array, names: Sequence[str | None]) -> list[str | None]:
    return np.array(names, object)[values].tolist()
