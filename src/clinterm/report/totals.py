"""Distinct documents and patients, for each concept and for each set that a search can find.

A search's total is no sum, as one letter may name several of its concepts. To count it in the
browser, the page would need each document's concepts: patient-level data, in a file that is made
for sharing. So the total for every phrase is counted here, and the page holds only counts.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from clinterm.base.kernels import Array, bounds_of
from clinterm.report.register import Register
from clinterm.report.sightings import KINDS
from clinterm.report.wording import form

_LONGEST = 6  # words of a phrase inside a name


class Counting:
    """A row of counts has documents for each assertion and for any, then the same for patients."""

    def __init__(
        self, concepts: Array, kinds: Array, documents: Array, size: int, register: Register
    ) -> None:
        chosen = [*(kinds == kind for kind in range(KINDS - 1)), slice(None)]
        self._holders = [_marked(concepts[x], documents[x], size, len(register)) for x in chosen]
        if pairs := register.patients():
            patients = _marked(*pairs, len(register), len(register))
            self._holders += [holders @ patients for holders in self._holders]
        self._size = size

    def of_each(self) -> Array:
        return np.column_stack([np.diff(holders.indptr) for holders in self._holders])

    def of(self, sets: Sequence[list[int]]) -> Array:
        members = np.fromiter(chain.from_iterable(sets), np.int32)
        bounds = bounds_of([len(each) for each in sets])
        within = csr_array((np.ones(len(members), bool), members, bounds), (len(sets), self._size))
        return np.column_stack([np.diff((within @ holders).indptr) for holders in self._holders])


def searches(
    labels: list[str], names: list[str], wordings: list[list[str]]
) -> dict[str, list[int]]:
    """Each set of two or more concepts of one label that a phrase finds, by its signature.

    A phrase finds a concept if it is in its name or its commonest wording, or is another wording.
    """
    found = {label: defaultdict[str, list[int]](list) for label in labels}
    for row, (label, name, written) in enumerate(zip(labels, names, wordings, strict=True)):
        phrases = set(map(form, written))
        for each in {form(name), *map(form, written[:1])}:
            words = each.split()
            phrases.update(
                " ".join(words[first:stop])
                for first in range(len(words))
                for stop in range(first + 1, min(first + _LONGEST, len(words)) + 1)
            )
        for phrase in phrases:
            found[label][phrase].append(row)
    sets = (rows for each in found.values() for rows in each.values() if len(rows) > 1)
    return dict(sorted((_signature(rows), rows) for rows in sets))


def _signature(rows: list[int]) -> str:
    """A hash of ascending rows, which report.js computes too."""
    signature = 0
    for row in rows:
        signature = (signature * 1_000_003 + row + 1) % (2**61 - 1)
    return f"{signature:x}"


def _marked(rows: Any, columns: Any, height: int, width: int) -> Any:
    return csr_array((np.ones(len(rows), bool), (rows, columns)), (height, width))
