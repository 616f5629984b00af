"""From a corpus and templates to rows of weights.

A template that reads one word type is looked up once for each type, not for each token.
"""

from collections.abc import Callable, MutableMapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from clinterm.base.kernels import Array, bounds_of, hash_strings, inline, kernel, mix
from clinterm.tagging.attributes import Attributes, by_type
from clinterm.tagging.templates import parts
from clinterm.text.corpus import Corpus

_EDGE = np.uint64(0xED6E)  # every attribute's value beyond the sentence
_NONE = np.uint64(0)  # with a plain 0 beside it, Numba would make a key a float
_PARTS = 3  # the most that a template has
_STEP = 2048  # tokens whose keys are made at a time, to stay in the processor's cache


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
def _neighbours(types: Array, sentences: Array, offsets: Array, beyond: int, out: Array) -> None:
    for sentence in range(len(sentences) - 1):
        first, stop = sentences[sentence], sentences[sentence + 1]
        for token in range(first, stop):
            for place in range(len(offsets)):
                other = token + offsets[place]
                out[token, place] = types[other] if first <= other < stop else beyond


@dataclass(frozen=True, eq=False)
class Features:
    templates: tuple[str, ...]
    attributes: Attributes

    def __post_init__(self) -> None:
        if not all(self.attributes.knows(name) for t in self.templates for name, _ in parts(t)):
            raise ValueError("a template names an unknown attribute")

    @cached_property
    def _kinds(self) -> tuple[dict[int, list[str]], list[str]]:
        """The templates of one word type, by offset, and all the others."""
        by_offset: dict[int, list[str]] = {0: []}
        others = []
        for template in self.templates:
            (name, offset), *more = parts(template)
            if by_type(name) and not more:
                by_offset.setdefault(offset, []).append(template)
            else:
                others.append(template)
        return by_offset, others

    def encode(self, corpus: Corpus, rows_of: Callable[[Array], Array]) -> Encoded:
        """`rows_of` turns keys into rows: an index's `find` to tag, or its `add` to train."""
        by_offset, others = self._kinds
        names = dict.fromkeys(name for each in self.templates for name, _ in parts(each))
        values = {name: self.attributes.values(corpus, name) for name in names}
        windowed = [template for group in by_offset.values() for template in group]
        widths = [sum(len(values[parts(t)[0][0]]) for t in group) for group in by_offset.values()]
        neighbours = np.empty((len(corpus), len(by_offset)), np.int32)
        offsets = np.array(list(by_offset))
        _neighbours(corpus.types, corpus.sentences, offsets, len(corpus.words), neighbours)
        return Encoded(
            _rows(corpus, windowed, values, rows_of, each_type=True),
            bounds_of(widths),
            neighbours,
            _rows(corpus, others, values, rows_of, each_type=False),
            corpus.sentences,
            np.arange(len(corpus), dtype=np.int32),
        )


def _rows(
    corpus: Corpus,
    templates: list[str],
    values: dict[str, Array],
    rows_of: Callable[[Array], Array],
    *,
    each_type: bool,
) -> Array:
    """A column for each value of each template's first attribute; a row for each type or token."""
    names = list(dict.fromkeys(name for each in templates for name, _ in parts(each)))
    bounds = bounds_of([len(values[name]) for name in names]).tolist()
    home = dict(zip(names, bounds, strict=False))
    size = len(corpus.words) + 1 if each_type else len(corpus)
    table = np.empty((bounds[-1], size), np.uint64)
    for name in names:
        block, given = table[home[name] : home[name] + len(values[name])], values[name]
        if each_type:
            block[:, :-1], block[:, -1] = given, _EDGE
        else:
            block[:] = given.take(corpus.types, axis=1) if by_type(name) else given
    plans, salts = [], []
    for template in templates:
        (name, offset), *more = parts(template)
        rest = [n for other, at in more for n in (home[other], at)] + [-1, 0] * _PARTS
        for row in range(home[name], home[name] + len(values[name])):
            plans.append([row, 0 if each_type else offset, *rest][: 2 * _PARTS])
            salts.append(template)
    layout = np.array(plans, np.int64).reshape(-1, 2 * _PARTS), hash_strings(salts)
    sentences = np.array([0, size], np.int32) if each_type else corpus.sentences
    owners = np.zeros(size, np.int32) if each_type else corpus.sentence_of
    rows = np.empty((size, len(plans)), np.int32)
    for start in range(0, size, _STEP):
        keys = np.empty(rows[start : start + _STEP].shape, np.uint64)
        _keys(table, *layout, sentences, owners, start, keys)
        rows[start : start + _STEP] = rows_of(keys)
    return rows
