"""From a corpus and templates to rows of weights.

A lookup for each token is what costs, so templates that read a single token are looked up once for
each type of token: by its word if that is all they read, and else by all its attributes together.
"""

from collections.abc import Callable, Iterable, MutableMapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate, chain
from weakref import WeakKeyDictionary

import numpy as np

from clinterm.base.index import distinct
from clinterm.base.kernels import Array, bounds_of, hash_strings, inline, kernel, mix
from clinterm.tagging.attributes import Attributes, by_type
from clinterm.tagging.templates import parts
from clinterm.text.corpus import Corpus

_EDGE = np.uint64(0xED6E)  # every attribute's value beyond the sentence
_NONE = np.uint64(0)  # with a plain 0 beside it, Numba would make a key a float
_PARTS = 3  # the most that a template has
_KEYS = 1 << 15  # keys made at a time, to stay in the processor's cache

_Lookup = Callable[[Array], Array]
_Places = dict[int, list[str]]  # templates by their offset


@dataclass(frozen=True)
class Encoded:
    """Sentences as rows of weights, where -1 is no feature."""

    type_rows: Array  # [type, column]; the last type stands beyond the sentence
    columns: Array  # which columns of `type_rows` belong to each place in the window
    neighbours: Array  # [token, place]: the type at that place
    token_rows: Array  # [token, column]
    sentences: Array  # bounds, in these tokens
    tokens: Array  # each token's position in the corpus
    type_scores: MutableMapping[object, Array] = field(
        default_factory=WeakKeyDictionary
    )  # by chain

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


@inline
def _at(values: Array, row: int, item: int, first: int, stop: int) -> object:
    return values[np.uint64(row), np.uint64(item)] if first <= item < stop else _EDGE


@kernel
def _keys(
    values: Array, plans: Array, salts: Array, bounds: Array, owners: Array, start: int, keys: Array
) -> None:
    """`plans[column]` lists rows of `values` and their offsets. A first value of 0 gives no key."""
    for column in range(len(plans)):
        a, a_at, b, b_at, c, c_at = plans[column]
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
def _fold(hashes: Array, values: Array) -> None:
    for item in range(len(hashes)):
        hashes[item] = mix(hashes[item] + np.uint64(1), values[item])


@dataclass(frozen=True, eq=False)
class Features:
    templates: tuple[str, ...]
    attributes: Attributes

    def __post_init__(self) -> None:
        if not all(self.attributes.knows(name) for t in self.templates for name, _ in parts(t)):
            raise ValueError("a template names an unknown attribute")

    @cached_property
    def _families(self) -> tuple[_Places, _Places, list[str]]:
        """Templates of one token's word, those of one token's other attributes, and the rest."""
        of_word: _Places = {0: []}
        of_token: _Places = {}
        others = []
        for template in self.templates:
            names, offsets = zip(*parts(template), strict=True)
            if len(set(offsets)) > 1:
                others.append(template)
            else:
                family = of_word if all(map(by_type, names)) else of_token
                family.setdefault(offsets[0], []).append(template)
        return of_word, of_token, others

    def encode(self, corpus: Corpus, rows_of: _Lookup) -> Encoded:
        """`rows_of` turns keys into rows: an index's `find` to tag, or its `add` to train."""
        of_word, of_token, others = self._families
        values = {name: self.attributes.values(corpus, name) for name in _names(self.templates)}

        def for_tokens(templates: Iterable[str]) -> dict[str, Array]:
            return {
                name: values[name].take(corpus.types, axis=1) if by_type(name) else values[name]
                for name in _names(templates)
            }

        typings = [(corpus.types, len(corpus.words), of_word, values)]
        if of_token:
            kinds, count, examples = _alike(for_tokens(chain(*of_token.values())))
            typings.append((kinds, count, of_token, examples))
        beyond = max(count for _, count, _, _ in typings)
        blocks: list[Array] = []
        neighbours = np.empty((len(corpus), len(of_word) + len(of_token)), np.int32)
        for types, _, places, attributes in typings:
            _shift(types, corpus.sentences, np.array([*places]), beyond, neighbours, len(blocks))
            blocks += [_type_rows(each, attributes, beyond, rows_of) for each in places.values()]
        return Encoded(
            np.concatenate(blocks, axis=1),
            bounds_of([block.shape[1] for block in blocks]),
            neighbours,
            _rows(others, for_tokens(others), corpus.sentences, corpus.sentence_of, rows_of),
            corpus.sentences,
            np.arange(len(corpus), dtype=np.int32),
        )


def _names(templates: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(name for each in templates for name, _ in parts(each)))


def _alike(values: dict[str, Array]) -> tuple[Array, int, dict[str, Array]]:
    """Number the tokens so that those alike in every value share a number; give each's values."""
    rows = [row for matrix in values.values() for row in matrix]
    signatures = np.zeros(len(rows[0]), np.uint64)
    for row in rows:
        _fold(signatures, row.astype(np.uint64, copy=False))
    numbers, examples = distinct(signatures)
    return numbers, len(examples), {name: each[:, examples] for name, each in values.items()}


def _type_rows(
    templates: list[str], values: dict[str, Array], beyond: int, rows_of: _Lookup
) -> Array:
    """Rows for each type, for unused numbers up to `beyond`, and for that, which is the edge."""
    extended = {}
    for name in _names(templates):
        extended[name] = np.zeros((len(values[name]), beyond + 1), np.uint64)
        extended[name][:, : values[name].shape[1]], extended[name][:, -1] = values[name], _EDGE
    whole = np.array([0, beyond + 1], np.int32), np.zeros(beyond + 1, np.int32)
    return _rows(templates, extended, *whole, rows_of, shifted=False)


def _rows(
    templates: list[str],
    values: dict[str, Array],
    bounds: Array,
    owners: Array,
    rows_of: _Lookup,
    *,
    shifted: bool = True,
) -> Array:
    """A column for each value of each template's first attribute."""
    table = np.concatenate(
        [np.empty((0, len(owners))), *values.values()], dtype=np.uint64, casting="unsafe"
    )
    home = dict(zip(values, accumulate(map(len, values.values()), initial=0), strict=False))
    plans, salts = [], []
    for template in templates:
        first = parts(template)[0][0]
        plan = [n for name, offset in parts(template) for n in (home[name], offset * shifted)]
        for row in range(len(values[first])):
            plans.append([plan[0] + row, *plan[1:], *[-1, 0] * _PARTS][: 2 * _PARTS])
            salts.append(template)
    layout = np.array(plans, np.int64).reshape(-1, 2 * _PARTS), hash_strings(salts)
    rows = np.empty((len(owners), len(plans)), np.int32)
    step = _KEYS // max(len(plans), 1)
    for start in range(0, len(owners), step):
        keys = np.empty(rows[start : start + step].shape, np.uint64)
        _keys(table, *layout, bounds, owners, start, keys)
        rows[start : start + step] = rows_of(keys)
    return rows
