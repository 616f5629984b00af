"""Hashed features for linear models. A template names the columns that make up one feature."""

import functools
from collections.abc import Mapping

import numpy as np

from clinterm.base.kernels import Array, kernel
from clinterm.context.cues import stable_hashes

Templates = tuple[tuple[str, ...], ...]
_PRIME = np.uint32(0x9E3779B1)


def templates_of(joined_with: Mapping[str, str]) -> Templates:
    """From `{"a": "b, c d"}`, the templates (a, b) and (a, c, d)."""
    return tuple(
        (*first.split(), *others.split())
        for first, row in joined_with.items()
        for others in row.split(",")
    )


def hashed(**columns: Array) -> Array:
    """A row for each column, whose values are hashed with its name."""
    table = np.concatenate([*columns.values()], dtype=np.uint32, casting="unsafe")
    table = table.reshape(len(columns), len(table) // len(columns))
    _scramble(table, _salts(tuple(columns)))
    return table


def joined(columns: Mapping[str, Array], templates: Templates) -> tuple[dict[str, Array], Array]:
    """The columns, hashed; and a row of features for each template."""
    table = hashed(**columns)
    rows = _template_rows(tuple(columns), templates)
    return dict(zip(columns, table, strict=True)), _join(table, rows)


@kernel
def _scramble(table: Array, salts: Array) -> None:
    """Turn each row's values into random numbers, so that a sum of rows is a hash of them all."""
    for row in range(len(table)):
        for item in range(table.shape[1]):
            state = np.uint32((table[row, item] ^ salts[row]) * _PRIME)
            state = np.uint32((state ^ (state >> np.uint32(15))) * _PRIME)
            table[row, item] = state ^ (state >> np.uint32(13))


@functools.cache
def _salts(names: tuple[str, ...]) -> Array:
    return stable_hashes(names)


@functools.cache
def _template_rows(names: tuple[str, ...], templates: Templates) -> Array:
    """[template, part]: the row that each part has among `names`, then -1."""
    rows = np.full((len(templates), max(map(len, templates))), -1)
    for row, template in zip(rows, templates, strict=True):
        row[: len(template)] = list(map(names.index, template))
    return rows


@kernel
def _join(table: Array, templates: Array) -> Array:
    """[template, item]: the sum of the rows that the template names."""
    sums = np.zeros((len(templates), table.shape[1]), np.uint32)
    for template in range(len(templates)):
        for row in templates[template]:
            for item in range(table.shape[1] if row >= 0 else 0):
                sums[template, item] += table[row, item]
    return sums
