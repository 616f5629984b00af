"""From a corpus and templates to rows of weights.

Looking a feature up is the main cost. So a template that reads only one word is looked up once for
each word type, and one that reads other attributes of one token is looked up once for each group of
tokens that agree in them. Only templates that span several tokens are looked up for every token.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, MutableMapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any, NamedTuple, Protocol
from weakref import WeakKeyDictionary

import numpy as np

from clinterm.base.index import distinct
from clinterm.base.kernels import Array, bounds_of, hash_strings, inline, kernel, mix
from clinterm.sequence.template import attribute_names, parts
from clinterm.text.corpus import Corpus

_EDGE = np.uint64(0xED6E)  # every attribute's value beyond the sentence
_NONE = np.uint64(0)  # with a plain 0 beside it, Numba would make a key a float
_PARTS = 3  # the most that a template has
_KEYS = 1 << 15  # keys made at a time, to stay in the processor's cache
_TOKENS = 1 << 13  # and tokens whose attributes are stacked at a time

_Lookup = Callable[[Array], Array]


class Attributes(Protocol):
    """What a client of the engine knows about words and tokens, under the names in templates."""

    def by_type(self, name: str) -> bool:
        """Whether the attribute depends on the word alone, and not on where it stands."""

    def values(self, corpus: Corpus, name: str) -> Array:
        """Whole numbers, such as hashes, for each word type (if `by_type`) or else each token.

        0 means that there is no value. An attribute with several values has a row for each, and
        the same number of rows in every corpus.
        """


@dataclass(frozen=True)
class Encoded:
    """Sentences as rows of weights, where -1 is no feature."""

    type_rows: Array  # [type, column]; the last type stands beyond the sentence
    columns: Array  # which columns of `type_rows` belong to each place in the window
    neighbours: Array  # [token, place]: the type at that place
    token_rows: Array  # [token, column]
    sentences: Array  # bounds, in these tokens
    tokens: Array  # each token's position in the corpus
    # Each chain's summed weights for `type_rows`, which parts made by `take` share.
    type_scores: MutableMapping[object, Array] = field(default_factory=WeakKeyDictionary)

    def take(self, sentences: Array) -> "Encoded":
        """Those sentences alone; `sentences` is a mask."""
        lengths = np.diff(self.sentences)
        chosen = np.flatnonzero(np.repeat(sentences, lengths))
        return replace(
            self,
            neighbours=self.neighbours[chosen],
            token_rows=self.token_rows[chosen],
            sentences=bounds_of(lengths[sentences]).astype(np.int32),
            tokens=self.tokens[chosen],
        )


def runs_of(sentences: Array, tokens: int) -> Iterator[tuple[int, int, Array]]:
    """Runs of whole sentences of about so many tokens: the start, the stop, and bounds from 0."""
    if 0 < sentences[-1] <= tokens:
        yield 0, sentences.item(-1), sentences
        return
    cuts = sentences.searchsorted(np.arange(0, sentences[-1], tokens)).tolist()
    for cut, next_cut in pairwise(sorted({*cuts, len(sentences) - 1})):
        start = sentences.item(cut)
        yield start, sentences.item(next_cut), sentences[cut : next_cut + 1] - start


@inline
def _at(values: Array, row: int, item: int, first: int, stop: int) -> object:
    return values[np.uint64(row), np.uint64(item)] if first <= item < stop else _EDGE


@kernel
def _keys(
    values: Array, reads: Array, salts: Array, bounds: Array, owners: Array, start: int, keys: Array
) -> None:
    """Fill `keys[item - start, column]` as a `_Plan` says. A first value of 0 gives no key."""
    for column in range(len(reads)):
        a, a_at, b, b_at, c, c_at = reads[column]
        for item in range(start, start + len(keys)):
            first, stop = bounds[owners[item]], bounds[owners[item] + 1]
            value = _at(values, a, item + a_at, first, stop)
            key = mix(salts[column], value)
            if b >= 0:
                key = mix(key, _at(values, b, item + b_at, first, stop))
            if c >= 0:
                key = mix(key, _at(values, c, item + c_at, first, stop))
            keys[item - start, column] = key if value else _NONE


@kernel
def _shift(
    types: Array, sentences: Array, offsets: Array, beyond: int, out: Array, at: int
) -> None:
    """Write the types at those offsets from each token into the columns of `out` from `at` on."""
    for sentence in range(len(sentences) - 1):
        first, stop = sentences[sentence], sentences[sentence + 1]
        for token in range(first, stop):
            for place in range(len(offsets)):
                other = token + offsets[place]
                out[token, at + place] = (
                    types[np.uint32(other)] if first <= other < stop else beyond
                )


@kernel
def _signatures(table: Array) -> Array:
    """A hash of each column."""
    hashes = np.zeros(table.shape[1], np.uint64)
    for row in range(len(table)):
        for item in range(len(hashes)):
            hashes[item] = mix(hashes[item] + np.uint64(1), table[row, item])
    return hashes


class _Plan(NamedTuple):
    """How to make keys from a table of values. Each value of a first attribute is a column."""

    reads: Array  # [column]: for each part, a row of the table (or -1) and an offset
    salts: Array  # [column]: a hash of the template
    widths: tuple[int, ...]  # the number of columns at each place in the window


class _Family:
    """Templates that are looked up together: by word type, by group of tokens, or by token."""

    def __init__(self, places: Iterable[Sequence[str]], *, shifted: bool) -> None:
        self._places, self._shifted = list(places), shifted
        self.names = attribute_names(each for place in self._places for each in place)
        self._plans: dict[tuple[int, ...], _Plan] = {}

    def _plan(self, heights: tuple[int, ...]) -> _Plan:
        """`heights` is the number of rows that each attribute has in the table."""
        height = dict(zip(self.names, heights, strict=True))
        home = dict(zip(self.names, accumulate(heights, initial=0), strict=False))
        reads, salts, widths = [], [], list[int]()
        for templates in self._places:
            for template in templates:
                read = [n for name, at in parts(template) for n in (home[name], at * self._shifted)]
                for row in range(height[parts(template)[0][0]]):
                    reads.append([read[0] + row, *read[1:], *[-1, 0] * _PARTS][: 2 * _PARTS])
                    salts.append(template)
            widths.append(len(salts) - sum(widths))
        layout = np.array(reads, np.int64).reshape(-1, 2 * _PARTS)
        return _Plan(layout, hash_strings(salts), tuple(widths))

    def plan(self, values: dict[str, Array]) -> _Plan:
        heights = tuple([len(values[name]) for name in self.names])
        if heights not in self._plans:
            self._plans[heights] = self._plan(heights)
        return self._plans[heights]

    def table(self, values: dict[str, Array], columns: Mapping[str, Any], size: int) -> Array:
        """The family's attributes stacked into one matrix, with `size` of each one's columns."""
        blocks = [values[name][:, columns[name]] for name in self.names]
        table = np.empty((sum(map(len, blocks)), size), np.uint64)
        return np.concatenate(blocks, out=table, casting="unsafe") if blocks else table


class _Layout(NamedTuple):
    by_word: _Family
    by_group: _Family
    by_token: _Family
    word_offsets: Array
    group_offsets: Array
    names: list[str]
    spread: list[str]  # attributes of a word type that some template needs for each token


@dataclass(frozen=True, eq=False)
class Features:
    """Templates, and the attributes that they name."""

    templates: tuple[str, ...]
    attributes: Attributes
    group_tokens: bool = True  # False is faster if few tokens agree in all their attributes

    @cached_property
    def _layout(self) -> _Layout:
        of_word: dict[int, list[str]] = {0: []}
        of_token: dict[int, list[str]] = {}
        others = []
        for template in self.templates:
            names, offsets = zip(*parts(template), strict=True)
            if len(set(offsets)) > 1:
                others.append(template)
            else:
                family = of_word if all(map(self.attributes.by_type, names)) else of_token
                family.setdefault(offsets[0], []).append(template)
        if not self.group_tokens:
            others += [template for templates in of_token.values() for template in templates]
            of_token = {}
        by_group = _Family(of_token.values(), shifted=False)
        by_token = _Family([others], shifted=True)
        return _Layout(
            _Family(of_word.values(), shifted=False),
            by_group,
            by_token,
            np.array([*of_word], np.int64),
            np.array([*of_token], np.int64),
            attribute_names(self.templates),
            list(filter(self.attributes.by_type, {*by_group.names, *by_token.names})),
        )

    def encode(self, corpus: Corpus, rows_of: _Lookup) -> Encoded:
        """`rows_of` turns keys into rows: an index's `find` to tag, or its `add` to train."""
        layout, size = self._layout, len(corpus)
        values = {}
        for name in layout.names:
            found = self.attributes.values(corpus, name)
            values[name] = found if found.ndim == 2 else found[None]

        def of_tokens(family: _Family, tokens: slice | Array) -> Array:
            types = corpus.types[tokens]
            columns = {name: types if name in layout.spread else tokens for name in family.names}
            return family.table(values, columns, len(types))

        every = dict.fromkeys(layout.by_word.names, slice(None))
        table = layout.by_word.table(values, every, len(corpus.words))
        typings = [(corpus.types, layout.word_offsets, table, layout.by_word.plan(values))]
        runs = list(runs_of(corpus.sentences, _TOKENS))
        if len(layout.group_offsets):
            signatures = np.empty(size, np.uint64)
            for start, stop, _ in runs:
                signatures[start:stop] = _signatures(of_tokens(layout.by_group, slice(start, stop)))
            groups, examples = distinct(signatures)
            table = of_tokens(layout.by_group, examples)
            typings.append((groups, layout.group_offsets, table, layout.by_group.plan(values)))
        beyond = max(table.shape[1] for _, _, table, _ in typings)
        neighbours = np.empty((size, sum(len(offsets) for _, offsets, _, _ in typings)), np.int32)
        blocks, widths = [], list[int]()
        for types, offsets, table, plan in typings:
            _shift(types, corpus.sentences, offsets, beyond, neighbours, len(widths))
            blocks.append(_type_rows(table, plan, beyond, rows_of))
            widths += plan.widths
        plan = layout.by_token.plan(values)
        token_rows = np.empty((size, len(plan.reads)), np.int32)
        for start, stop, bounds in runs:
            table = of_tokens(layout.by_token, slice(start, stop))
            owners = corpus.sentence_of[start:stop] - corpus.sentence_of[start]
            _fill(token_rows[start:stop], table, plan, bounds, owners, rows_of)
        return Encoded(
            np.concatenate(blocks, axis=1),
            np.array([0, *accumulate(widths)], np.int64),
            neighbours,
            token_rows,
            corpus.sentences,
            np.arange(size, dtype=np.int32),
        )


def _type_rows(table: Array, plan: _Plan, beyond: int, rows_of: _Lookup) -> Array:
    """Rows for types 0 to `beyond`, which is the type of whatever lies outside the sentence."""
    extended = np.zeros((len(table), beyond + 1), np.uint64)
    extended[:, : table.shape[1]], extended[:, -1] = table, _EDGE
    whole = np.array([0, beyond + 1], np.int32), np.zeros(beyond + 1, np.int32)
    rows = np.empty((beyond + 1, len(plan.reads)), np.int32)
    _fill(rows, extended, plan, *whole, rows_of)
    return rows


def _fill(
    rows: Array, table: Array, plan: _Plan, bounds: Array, owners: Array, rows_of: _Lookup
) -> None:
    """Fill `rows[item, column]` with the row of weights for each key that the plan makes."""
    step = _KEYS // max(len(plan.reads), 1)
    for start in range(0, len(owners), step):
        part = rows[start : start + step]
        keys = np.empty(part.shape, np.uint64)
        _keys(table, plan.reads, plan.salts, bounds, owners, start, keys)
        part[:] = rows_of(keys)
