"""In the parent: wordings gathered into concepts, and counted by document and by patient.

A concept is a label and a code or, for a mention that has no code, a label and its core phrase.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from clinterm.base.kernels import Array
from clinterm.mining.columns import GrowingArray
from clinterm.report.occurrences import EXAMPLES, KINDS, Sightings, Wording, places_in_groups
from clinterm.report.register import Register
from clinterm.report.totals import Counting, searches
from clinterm.report.wording import form
from clinterm.text.document import UNKNOWN
from clinterm.text.english import is_ordinary

Censor = Callable[[str], str]  # masks what may not be shown, and keeps the length
Key = tuple[str, str | None, str | None]  # a label, and either a code or a form


class ConceptTally:
    """Memory holds each distinct wording with its examples, and 12 bytes for each sighting."""

    def __init__(self) -> None:
        self._wordings: dict[Wording, int] = {}
        self._seen = GrowingArray(np.int32, 3)
        self._quoted = GrowingArray(np.int32, 3)
        self._snippets: list[str] = []
        self._quotes_held = GrowingArray(np.int8, KINDS)

    def add(self, batch: Sightings, documents: Array) -> None:
        """`documents` has each one's number in the run, or -1 if it is not to be counted."""
        known = self._wordings
        numbers = np.array([known.setdefault(each, len(known)) for each in batch.wordings], int)
        seen = np.c_[numbers[batch.seen[:, 0]], batch.seen[:, 1], documents[batch.seen[:, 2]]]
        counted = seen[:, 2] >= 0
        held, rows = self._quotes_held.grown(len(known)), batch.quoted[:, 0]
        wanted = np.flatnonzero(counted[rows] & (held[seen[rows, 0], seen[rows, 1]] < EXAMPLES))
        rows = rows[wanted]
        np.add.at(held, (seen[rows, 0], seen[rows, 1]), np.int8(1))
        places = len(self._seen.values) + np.cumsum(counted) - 1
        self._quoted.extend(np.c_[places[rows], batch.quoted[wanted, 1:]])
        self._snippets += [batch.snippets[at] for at in wanted.tolist()]
        self._seen.extend(seen[counted])

    def concepts(self, register: Register, censor: Censor) -> dict[str, Any]:
        """The concept table in columns, and under `totals` the counts for searches."""
        numbers, kinds, documents = self._seen.values.T
        uses = np.bincount(numbers, minlength=len(self._wordings))
        commonest = np.argsort(-uses, kind="stable")[: np.count_nonzero(uses)]
        wordings = list(self._wordings)
        owners = np.full(len(wordings), -1)
        owners[commonest], table = _gathered(
            [_censored(wordings[at], censor) for at in commonest.tolist()]
        )
        concepts, size = owners[numbers], len(table["name"])
        shown = concepts >= 0
        counting = Counting(concepts[shown], kinds[shown], documents[shown], size, register)
        found = searches(table["label"], table["name"], table["wordings"])
        return table | {
            "examples": self._examples(concepts, size, censor),
            "counts": counting.of_concepts(),
            "totals": counting.of_searches(found),
        }

    def _examples(self, concepts: Array, size: int, censor: Censor) -> list[list[list[Any]]]:
        """For each concept, a few of [kind, snippet, start, end], each from another document."""
        rows, starts, ends = self._quoted.values.T
        _, kinds, documents = self._seen.values[rows].T
        groups = concepts[rows] * KINDS + kinds
        chosen = np.unique(groups << 32 | documents, return_index=True)[1]
        chosen = chosen[(places_in_groups(groups[chosen]) < EXAMPLES) & (groups[chosen] >= 0)]
        examples: list[list[list[Any]]] = [[] for _ in range(size)]
        columns = (chosen, groups[chosen], starts[chosen], ends[chosen])
        for at, group, start, end in zip(*(each.tolist() for each in columns), strict=True):
            examples[group // KINDS].append([group % KINDS, censor(self._snippets[at]), start, end])
        return examples


def _censored(wording: Wording, censor: Censor) -> Wording:
    """A misspelt or shortened word may be masked, and its mention still counts for its concept."""
    written, in_full, label, code, name = wording
    shown = censor(written)
    if in_full == written or censor(in_full) != in_full:
        in_full = shown
    return Wording(shown, in_full, label, code, name if name and censor(name) == name else None)


def _gathered(wordings: list[Wording]) -> tuple[list[int], dict[str, list[Any]]]:
    """Each wording's concept or -1, and the concepts' columns. The commonest must come first."""
    forms = [form(wording.in_full) for wording in wordings]
    # A phrase that is linked in one place, and not in another, is still one concept.
    usual_codes: dict[tuple[str, str], str] = {}
    for wording, each in zip(wordings, forms, strict=True):
        if wording.code and "*" not in each:
            usual_codes.setdefault((wording.label, each), wording.code)

    rows: dict[Key, int] = {}
    owners: list[int] = []
    names: list[str] = []
    written: list[dict[str, str]] = []
    for wording, each in zip(wordings, forms, strict=True):
        if wording.label == UNKNOWN or not (wording.code or each.strip("* ")):
            owners.append(-1)
            continue
        code = wording.code or usual_codes.get((wording.label, each))
        row = rows.setdefault((wording.label, code, None if code else each), len(rows))
        owners.append(row)
        if row == len(names):
            names.append(_as_title(wording.in_full))
            written.append({})
        if wording.code and wording.name:
            names[row] = wording.name.replace("|", "; ")
        written[row].setdefault(form(wording.written), wording.written)
    return owners, {
        "name": names,
        "label": [label for label, _, _ in rows],
        "code": [code for _, code, _ in rows],
        "wordings": [list(each.values()) for each in written],
    }


def _as_title(phrase: str) -> str:
    """A capital first, but for words such as "pH". A shouted phrase is calmed, unlike "CT"."""
    if phrase.isupper():
        phrase = " ".join(
            x.lower() if is_ordinary(x.lower()) and len(x) > 3 else x for x in phrase.split()
        )
    return phrase[:1].upper() + phrase[1:] if phrase.partition(" ")[0].islower() else phrase
