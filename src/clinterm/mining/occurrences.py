"""The second pass: every occurrence of the chosen terms, whatever its part of speech was."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from clinterm.base.index import Index
from clinterm.base.kernels import Array, code_points, hash_ranges, kernel
from clinterm.mining.columns import GrowingArray, first_seen
from clinterm.mining.words import Prose

EXAMPLES = 3  # for each term, each from another document
_CONTEXT = 7  # words on either side of an example's term


@kernel
def _count(rows: Array, documents: Array, totals: Array, is_example: Array) -> None:
    """`totals` has each term's frequency, its documents, and the last document that held it."""
    for item in range(len(rows)):
        row = rows[item]
        totals[row, 0] += 1
        if totals[row, 2] != documents[item]:
            totals[row, 2] = documents[item]
            totals[row, 1] += 1
            is_example[item] = totals[row, 1] <= EXAMPLES


class Occurrences(NamedTuple):
    prose: Prose
    firsts: Array
    stops: Array
    rows: Array


class TermCounts:
    """How often and how each term is written. Places are offsets into the batches, end to end."""

    def __init__(self, batches: Callable[[], Iterable[Prose]], keys: Array, longest: int) -> None:
        self.terms, self._batches, self._longest = Index(keys), batches, longest
        self._totals = np.zeros((len(keys), 3), np.int64)
        self.frequency, self.documents, _ = self._totals.T
        self._forms, self._form_counts = Index(), GrowingArray(np.int64)
        self._form_places = GrowingArray(np.int64, 3)  # a term's row, a start and an end
        self._example_places = GrowingArray(np.int64, 3)
        self._offset = 0

    def occurrences(self) -> Iterator[Occurrences]:
        # A hyphen that is written as a space makes a term a word longer.
        for prose in self._batches():
            yield Occurrences(prose, *prose.find(self.terms, self._longest + 1))

    def add(self, found: Occurrences) -> None:
        prose, firsts, stops, rows = found
        is_example = np.zeros(len(rows), bool)
        documents = prose.document_of[firsts] + np.int64(self._offset + 1)
        _count(rows, documents, self._totals, is_example)
        starts, ends = prose.starts[firsts].astype(np.int64), prose.ends[stops - 1].astype(np.int64)
        known = self._forms.size
        forms = self._forms.add(hash_ranges(code_points(prose.text), starts, ends))
        np.add.at(self._form_counts.grown(self._forms.size), forms, 1)
        new, shift = first_seen(forms, known), np.array([0, self._offset, self._offset])
        self._form_places.extend(np.c_[rows[new], starts[new], ends[new]] + shift)
        context = _context(prose, firsts[is_example], stops[is_example])
        self._example_places.extend(np.c_[rows[is_example], *context] + shift)
        self._offset += len(prose.text)

    def written(self, rows: Array, examples: int) -> tuple[list[list[str]], list[list[str]]]:
        """For each of these terms, its variants, commonest first, and some examples."""
        position = np.full(self.terms.size, -1)
        position[rows] = np.arange(len(rows))
        forms, snippets = self._form_places.values, self._example_places.values
        wanted = position[forms[:, 0]] >= 0
        forms, counts = forms[wanted], self._form_counts.values[wanted]
        snippets = snippets[position[snippets[:, 0]] >= 0]
        # The longest example is the best: the first may be no more than a heading.
        by_merit = np.lexsort((snippets[:, 1] - snippets[:, 2], snippets[:, 0]))
        owners = snippets[by_merit, 0]
        by_merit = by_merit[np.arange(len(owners)) - np.searchsorted(owners, owners) < examples]
        in_text = np.sort(by_merit)
        form_texts, snippet_texts = self._cut(forms, snippets[in_text])
        tallies: list[dict[str, int]] = [{} for _ in range(len(rows))]
        for at, text, count in zip(
            position[forms[:, 0]].tolist(), form_texts, counts.tolist(), strict=True
        ):
            tallies[at][text] = tallies[at].get(text, 0) + count
        shown: list[list[str]] = [[] for _ in range(len(rows))]
        places = position[snippets[by_merit, 0]], np.searchsorted(in_text, by_merit)
        for at, number in zip(*(each.tolist() for each in places), strict=True):
            shown[at].append(snippet_texts[number])
        return list(map(_commonest_first, tallies)), shown

    def _cut(self, *places: Array) -> list[list[str]]:
        """The text at each list of places, on one line. Each list is in the batches' order."""
        texts: list[list[str]] = [[] for _ in places]
        offset = 0
        for prose in self._batches():
            text = prose.text
            for done, each in zip(texts, places, strict=True):
                here = each[len(done) :, 1:]
                here = here[: np.searchsorted(here[:, 0] >= offset + len(text), True)] - offset
                starts, ends = here.T.tolist()
                done += [" ".join(text[a:b].split()) for a, b in zip(starts, ends, strict=True)]
            offset += len(text)
        return texts


def _commonest_first(counts: dict[str, int]) -> list[str]:
    """Of two forms that are as common, that in lower case and then the shorter goes first."""
    if len(counts) == 1:
        return [*counts]
    return sorted(counts, key=lambda form: (-counts[form], not form.islower(), len(form)))


def _context(prose: Prose, firsts: Array, stops: Array) -> tuple[Array, Array]:
    """The offsets of a few words around each range, within its sentence.

    In a very short document they shrink, so that an example is never the whole of one.
    """
    sentences = np.searchsorted(prose.sentences, firsts, "right") - 1
    sizes = np.bincount(prose.sentence_documents, np.diff(prose.sentences)).astype(int)
    reach = np.minimum(
        _CONTEXT, (sizes[prose.sentence_documents[sentences]] - (stops - firsts)) // 3
    )
    first = np.maximum(firsts - reach, prose.sentences[sentences])
    stop = np.minimum(stops + reach, prose.sentences[sentences + 1])
    return prose.starts[first], prose.ends[stop - 1]
