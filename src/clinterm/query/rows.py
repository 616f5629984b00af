"""In a worker: one batch's mentions and values, as rows of the folder's tables."""

from collections import Counter
from typing import Any, NamedTuple

import numpy as np

from clinterm.base.kernels import Array
from clinterm.base.table import Table
from clinterm.formats.exports.parquet import Part
from clinterm.formats.tagged import Tagged
from clinterm.query.verdicts import Statement, verdicts
from clinterm.terminology.concept import Terminology
from clinterm.text.corpus import Corpus
from clinterm.text.document import BUILT_IN, UNKNOWN

_REACH = 120  # characters of the sentence that are kept, on each side of a mention
_COPIED = (
    *("assertion", "status", "laterality", "section", "cue", "code"),
    *("dose", "dose_value", "dose_unit", "route", "frequency", "per_day", "duration"),
)
_SHARED = ("position", "document", "start", "end", "text", "verdict", "assertion", "status")
_TYPES = BUILT_IN | dict.fromkeys(("start", "end", "offset"), int) | {"value": float}


class Wording(NamedTuple):
    """One way in which a concept is written, in lower case."""

    concept: str
    label: str
    text: str
    is_name: bool  # with no word more


class Unnumbered(NamedTuple):
    """Rows that wait for the numbers which the whole run gives to documents and concepts."""

    positions: Array  # of each row's document, in the batch
    part: Part


class Rows(NamedTuple):
    """They do not depend on where the batch falls in the run."""

    documents: int
    mentions: Unnumbered
    measurements: Unnumbered
    wordings: Counter[Wording]


def rows_of(cleaned: Tagged, given: Tagged, corpus: Corpus, terminology: Terminology) -> Rows:
    """Words are quoted from `cleaned`, which is masked. Offsets index the texts of `given`."""
    mentions, blank = cleaned.mentions, [None] * len(cleaned.mentions)

    def column(name: str) -> list[Any]:
        return mentions.values(name) if name in mentions.columns else blank

    positions = column("document")
    text = "\n".join(document.text for document in cleaned.documents)
    offsets = corpus.offsets[np.asarray(positions, np.int64)]
    starts, ends = (offsets + np.asarray(column(name), np.int64) for name in ("start", "end"))
    written = _slices(text, starts, ends)
    concepts = [name or own.lower() for name, own in zip(column("concept"), written, strict=True)]
    quoted = _sentences(text, corpus, starts, ends, starts)
    said = (column(name) for name in ("label", "assertion", "status", "laterality"))
    statements = list(map(Statement, positions, concepts, *said, written, *quoted.values()))
    ids = [document.id for document in cleaned.documents]
    columns = {
        "position": positions,
        "document": [ids[at] for at in positions],
        "start": given.mentions.values("start"),
        "end": given.mentions.values("end"),
        "text": written,
        "label": column("label"),
        "concept": concepts,
        "verdict": verdicts(statements, terminology),
        **{name: column(name) for name in _COPIED},
        **quoted,
    }

    measured = [
        (row, value, measurement)
        for row, values in enumerate(column("values"))
        for value in values or ()
        for measurement in value.get("measurements", ())
    ]
    rows = [row for row, _, _ in measured]
    firsts, lasts = (
        offsets[rows] + np.array([value[edge] for _, value, _ in measured], np.int64)
        for edge in ("start", "end")
    )
    reach = np.minimum(starts[rows], firsts), np.maximum(ends[rows], lasts)
    values = {
        **{name: [columns[name][row] for row in rows] for name in _SHARED},
        **{n: [x[n] for _, _, x in measured] for n in ("concept", "comparator", "value", "unit")},
        "written": _slices(text, firsts, lasts),
        "laterality": [value["laterality"] for _, value, _ in measured],
        **_sentences(text, corpus, *reach, starts[rows]),
    }
    is_name = [score == 1 for score in column("link_score")]
    wordings = Counter(map(Wording, concepts, column("label"), map(str.lower, written), is_name))
    # "A fever of 39" is a mention of one concept, with a measurement of another.
    others = (
        name for row, name in zip(rows, values["concept"], strict=True) if name != concepts[row]
    )
    wordings.update(Wording(name, "test", name.lower(), False) for name in others)
    wordings = Counter({each: count for each, count in wordings.items() if each.label != UNKNOWN})
    return Rows(len(ids), _unnumbered(columns), _unnumbered(values), wordings)


def _unnumbered(columns: dict[str, Any]) -> Unnumbered:
    positions = np.array(columns.pop("position"), np.int64)
    part = Part(Table(columns, {name: _TYPES.get(name, str) for name in columns}))
    return Unnumbered(positions, part)


def _slices(text: str, starts: Array, ends: Array) -> list[str]:
    return [text[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]


def _sentences(
    text: str, corpus: Corpus, starts: Array, ends: Array, mentions: Array
) -> dict[str, Any]:
    """The sentences that hold each stretch, and the offset there of the stretch's mention."""
    lefts, rights = starts, ends
    if len(corpus):
        opening = corpus.starts[corpus.sentences[:-1]]
        closing = corpus.ends[corpus.sentences[1:] - 1]
        lefts = opening[(np.searchsorted(opening, starts, "right") - 1).clip(0)]
        rights = closing[np.searchsorted(closing, ends).clip(max=len(closing) - 1)]
        # A long sentence is cut between tokens.
        earliest = np.searchsorted(corpus.starts, starts - _REACH).clip(max=len(corpus) - 1)
        latest = (np.searchsorted(corpus.ends, ends + _REACH, "right") - 1).clip(0)
        lefts = np.minimum(np.maximum(lefts, corpus.starts[earliest]), starts)
        rights = np.maximum(np.minimum(rights, corpus.ends[latest]), ends)
    return {"sentence": _slices(text, lefts, rights), "offset": mentions - lefts}
