"""Distinct documents and patients, for each concept and for each set that a search can find.

A search's total is no sum, as one letter may name several of its concepts. To count it in the
browser, the page would need each document's concepts: patient-level data, in a file that is made
for sharing. So the total for every phrase is counted here, and the page holds only counts.
"""

from typing import Any

import numpy as np
from scipy.sparse import csr_array

from clinterm.base.index import Index
from clinterm.base.kernels import Array, hash_ranges, hash_strings, pack_strings
from clinterm.report.occurrences import KINDS
from clinterm.report.register import Register
from clinterm.report.wording import form

_LONGEST = 6  # words of a phrase inside a name

Matrix = Any  # sparse, and true where the row holds the column


class Counting:
    """A row of counts has documents for each assertion and for any, then the same for patients."""

    def __init__(
        self, concepts: Array, kinds: Array, documents: Array, size: int, register: Register
    ) -> None:
        chosen = [*(kinds == kind for kind in range(KINDS - 1)), slice(None)]
        self._holders = [_matrix(concepts[x], documents[x], size, len(register)) for x in chosen]
        if pairs := register.patients():
            patients = _matrix(*pairs, len(register), len(register))
            self._holders += [holders @ patients for holders in self._holders]

    def of_concepts(self) -> Array:
        return np.column_stack([np.diff(holders.indptr) for holders in self._holders])

    def of_searches(self, found: Matrix) -> dict[str, list[int]]:
        """The counts for each set of two or more concepts, by the set's signature."""
        found = found[np.diff(found.indptr) > 1]
        signatures, firsts = np.unique(found @ _scrambled(found.shape[1]), return_index=True)
        found = found[firsts]
        counts = np.column_stack([np.diff((found @ holders).indptr) for holders in self._holders])
        return dict(zip(map("{:x}".format, signatures.tolist()), counts.tolist(), strict=True))


def searches(labels: list[str], names: list[str], wordings: list[list[str]]) -> Matrix:
    """A row for each label and phrase, with the concepts that it finds.

    A phrase finds a concept if it is in its name or its commonest wording, or is another wording.
    """
    inside, owners = _phrases([form(x) for x in [*names, *(each[0] for each in wordings)]])
    whole = hash_strings([form(wording) for each in wordings for wording in each])
    rows = np.arange(len(names))
    concepts = np.append(np.tile(rows, 2)[owners], np.repeat(rows, [len(x) for x in wordings]))
    phrases = Index()
    numbers = phrases.add(np.append(inside, whole) + hash_strings(labels)[concepts])
    return _matrix(numbers, concepts, phrases.size, len(names))


def _phrases(forms: list[str]) -> tuple[Array, Array]:
    """The hash of each run of words, and the form that it is in."""
    chars, bounds = pack_strings([f"{each} " for each in forms])
    ends = np.flatnonzero(chars == ord(" "))
    starts, owners = np.append(0, ends + 1), np.searchsorted(bounds, ends, "right") - 1
    runs = np.arange(len(ends))[:, None] + np.arange(_LONGEST)
    firsts, more = np.nonzero(np.append(owners, [-1] * _LONGEST)[runs] == owners[:, None])
    return hash_ranges(chars, starts[firsts], ends[firsts + more]), owners[firsts]


def _scrambled(size: int) -> Array:
    """A number for each concept. A set's signature is their sum, which report.js computes too."""
    spread = np.arange(1, size + 1, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    return (spread ^ spread >> np.uint64(29)) ** np.uint64(2)


def _matrix(rows: Any, columns: Any, height: int, width: int) -> Matrix:
    return csr_array((np.ones(len(rows), bool), (rows, columns)), (height, width))
