"""PrefixSpan (Pei et al. 2001): contiguous for terms, and with gaps for patterns of writing."""

import heapq
import math
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from clinterm.base.errors import UsageError
from clinterm.base.index import Index
from clinterm.base.kernels import Array, bounds_of
from clinterm.mining.columns import GrowingArray, distinct_pairs
from clinterm.mining.words import Prose

MIN_SUPPORT = 0.001
MOST_PATTERNS = 1_000_000


def least_support(min_support: float, total: int) -> int:
    """A support that is given as a share (below 1) or as a count, as a count.

    A share asks for two at least, since everything that occurs at all occurs once.
    """
    if not 0 < min_support < math.inf or (min_support > 1 and min_support % 1):
        raise UsageError("The minimum support is a share below 1, or a whole number.")
    if min_support >= 1:
        return int(min_support)
    return max(2, math.ceil(round(min_support * total, 6)))


def frequent_phrases(batches: Callable[[], Iterable[Prose]], least: int, longest: int) -> Array:
    """The keys of the runs of words that occur in `least` documents or more.

    Prefixes grow by a word with each pass over the batches. A batch's projected database is the
    places where a frequent prefix starts; it is found anew in each pass, so memory holds one.
    """
    frequent: list[Index] = []
    for length in range(1, longest + 1):
        grown, support = Index(), GrowingArray(np.int32)
        for words in batches():
            firsts = np.arange(len(words))
            for done, prefixes in enumerate(frequent, 1):
                firsts = firsts[prefixes.find(words.keys(firsts, firsts + done)) >= 0]
                firsts = firsts[words.joined[firsts + done]]
            rows = grown.add(words.keys(firsts, firsts + length))
            _, rows = distinct_pairs(words.document_of[firsts], rows)
            np.add.at(support.grown(grown.size), rows, np.int32(1))
        frequent.append(Index(grown.keys[support.values >= least]))
        if not frequent[-1].size:
            break
    return np.concatenate([prefixes.keys for prefixes in frequent])


class Pattern(NamedTuple):
    elements: tuple[tuple[Any, ...], ...]  # itemsets, in order
    support: int


class Database:
    """Sequences of itemsets in flat arrays: `items` are numbers, in order within each element."""

    def __init__(self, items: Array, elements: Array, sequences: Array, owners: Array) -> None:
        """The bounds of the elements in items and of the sequences in elements.

        Support counts owners: a sequence's owner is the sequence itself, or its document.
        """
        self.items, self.elements, self.sequences, self.owners = items, elements, sequences, owners
        self.sequence_of = np.repeat(np.arange(len(owners)), np.diff(sequences))
        order = np.argsort(items, kind="stable")
        self.element_of = np.repeat(np.arange(len(elements) - 1), np.diff(elements))
        self._holders = np.split(self.element_of[order], np.cumsum(np.bincount(items))[:-1])

    def _ends(self, pattern: tuple[tuple[int, ...], ...]) -> Array:
        """The elements at which an occurrence of the pattern can end."""
        ends = None
        for first, *others in pattern:
            holders = self._holders[first]
            for item in others:
                holders = np.intersect1d(holders, self._holders[item], assume_unique=True)
            if ends is not None:
                before = ends[np.maximum(np.searchsorted(ends, holders) - 1, 0)]
                together = self.sequence_of[before] == self.sequence_of[holders]
                holders = holders[(before < holders) & together]
            ends = holders
        return np.asarray(ends)

    def _frequent(self, firsts: Array, stops: Array, least: int) -> Iterator[tuple[int, int]]:
        """The frequent items of these ranges of elements, with their support."""
        starts, sizes = self.elements[firsts], self.elements[stops] - self.elements[firsts]
        places = np.repeat(starts - bounds_of(sizes)[:-1], sizes) + np.arange(sizes.sum())
        owners = self.owners[self.sequence_of[self.element_of[places]]]
        found, support = np.unique(
            distinct_pairs(owners, self.items[places])[1], return_counts=True
        )
        return zip(
            found[support >= least].tolist(), support[support >= least].tolist(), strict=True
        )

    def _extensions(self, prefix: tuple[tuple[int, ...], ...], least: int) -> Iterator[Pattern]:
        firsts, stops = self.sequences[:-1], self.sequences[1:]
        if prefix:
            ends = self._ends(prefix)
            for item, support in self._frequent(ends, ends + 1, least):
                if item > prefix[-1][-1]:
                    yield Pattern((*prefix[:-1], (*prefix[-1], item)), support)
            sequences, earliest = np.unique(self.sequence_of[ends], return_index=True)
            firsts, stops = ends[earliest] + 1, stops[sequences]
        for item, support in self._frequent(firsts, stops, least):
            yield Pattern((*prefix, (item,)), support)

    def patterns(self, least: int, longest: int, limit: int) -> Iterator[Pattern]:
        """The frequent patterns of up to `longest` items, commonest first, and `limit` at most.

        No pattern is commoner than its prefix, so growing the commonest first finds them in order,
        and the queue never needs more than `limit` of them.
        """
        if not 0 < limit <= MOST_PATTERNS or longest < 1:
            raise UsageError(f"Ask for 1 to {MOST_PATTERNS:,} patterns, of one item or more.")
        queue: list[tuple[int, int, tuple[tuple[int, ...], ...]]] = []
        prefix: tuple[tuple[int, ...], ...] = ()
        length = 0
        for wanted in range(limit, 0, -1):
            if length < longest:
                for elements, support in self._extensions(prefix, least):
                    heapq.heappush(queue, (-support, length + 1, elements))
            if len(queue) > 2 * wanted:
                queue = heapq.nsmallest(wanted, queue)
                least = -queue[-1][0]
            if not queue:
                return
            support, length, prefix = heapq.heappop(queue)
            yield Pattern(prefix, -support)


def sequential_patterns(
    sequences: Iterable[Iterable[Any]],
    min_support: float = MIN_SUPPORT,
    *,
    longest: int = 10,
    limit: int = 10_000,
) -> list[Pattern]:
    """The commonest subsequences, gaps allowed. An element is an item, or a set, list or tuple."""
    numbers: dict[Hashable, int] = {}
    elements, lengths = [], []
    for sequence in sequences:
        itemsets = [
            each if isinstance(each, set | frozenset | list | tuple) else [each]
            for each in sequence
        ]
        elements += [
            {numbers.setdefault(item, len(numbers)) for item in sorted(each)} for each in itemsets
        ]
        lengths.append(len(itemsets))
    database = Database(
        np.array([item for element in elements for item in element], np.int64),
        bounds_of([len(element) for element in elements]),
        bounds_of(lengths),
        np.arange(len(lengths)),
    )
    names = list(numbers)
    return [
        Pattern(tuple(tuple(sorted(names[item] for item in each)) for each in found), support)
        for found, support in database.patterns(
            least_support(min_support, len(lengths)), longest, limit
        )
    ]
