"""Plain forms of NumPy calls whose general ones cost more, on one short note, than their work."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from clinterm.base.kernels import Array, kernel


@functools.lru_cache(1 << 9)
def _column(options: tuple[int, ...], dtype: Any) -> Array:
    return np.array(options, dtype)[:, None]


def among(values: Array, options: tuple[int, ...]) -> Array:
    """`np.isin`, for a few fixed options."""
    return np.logical_or.reduce(_column(options, values.dtype) == values)


def among_sorted(values: Array, options: Array) -> Array:
    """`np.isin`, for options in rising order."""
    return options.searchsorted(values, "right") > options.searchsorted(values)


def first_true(conditions: Sequence[Array], choices: Sequence[Any], default: Any) -> Array:
    """`np.select`: the choice of the first condition that holds."""
    chosen: Array = default
    for condition, choice in zip(conditions[::-1], choices[::-1], strict=True):
        chosen = np.where(condition, choice, chosen)
    return chosen


def steps(values: Array, before: int) -> Array:
    """`np.diff(values, prepend=before)`."""
    found = values.copy()
    found[1:] -= values[:-1]
    found[:1] -= before
    return found


def padded_with(values: Array, last: Any) -> Array:
    """`np.append` of one value. The dtype stays as it is."""
    found = np.empty(len(values) + 1, values.dtype)
    found[:-1], found[-1] = values, last
    return found


def expand_ranges(firsts: Array, stops: Array) -> tuple[Array, Array]:
    """Every position in the ranges: which range it is in, and the position."""
    return _expand(firsts.astype(np.int64), stops.astype(np.int64))


@kernel
def _expand(firsts: Array, stops: Array) -> tuple[Array, Array]:
    size = 0
    for item in range(len(firsts)):
        size += max(stops[item] - firsts[item], 0)
    owners, positions, at = np.empty(size, np.int64), np.empty(size, np.int64), 0
    for item in range(len(firsts)):
        for position in range(firsts[item], stops[item]):
            owners[at], positions[at] = item, position
            at += 1
    return owners, positions
