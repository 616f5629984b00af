"""A fixed set of 64-bit hashes, at under five bytes each, that kernels can probe."""

from typing import Any, NamedTuple

import numpy as np

from clinterm.base.kernels import Array, bounds_of, inline, kernel


@inline
def row_of(buckets: Array, prints: Array, key: Any) -> int:
    bucket = ((key >> np.uint64(32)) * np.uint64(len(buckets) - 1)) >> np.uint64(32)
    for row in range(buckets[bucket], buckets[bucket + np.uint64(1)]):
        if prints[row] == np.uint32(key):
            return row
    return -1


@kernel
def _find(buckets: Array, prints: Array, keys: Array) -> Array:
    rows = np.empty(len(keys), np.int32)
    for item in range(len(keys)):
        rows[item] = row_of(buckets, prints, keys[item])
    return rows


class Keys(NamedTuple):
    """A hash's high half picks a bucket of about four rows, which hold low halves.

    About one absent key in a billion is taken for a present one.
    """

    buckets: Array
    prints: Array

    @classmethod
    def of(cls, hashes: Array) -> "Keys":
        ordered = np.sort(hashes)
        distinct = np.concatenate([ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]]])
        count = len(distinct) // 4 + 1
        buckets = ((distinct >> 32) * count >> 32).astype(np.int64)
        bounds = bounds_of(np.bincount(buckets, minlength=count))
        return cls(bounds.astype(np.int32), distinct.astype(np.uint32))

    @property
    def size(self) -> int:
        return len(self.prints)

    def find(self, hashes: Array) -> Array:
        """Each hash's row, or -1."""
        return _find(self.buckets, self.prints, hashes)

    def is_sound(self) -> bool:
        """Whether arrays that came from a file are safe to hand to a kernel."""
        return is_vector(self.prints, np.uint32) and are_bounds(self.buckets, self.size, least=1)


def is_vector(array: Array, dtype: Any) -> bool:
    return array.ndim == 1 and array.dtype == dtype


def are_bounds(bounds: Array, total: int, least: int = 0) -> bool:
    """Whether the array cuts `total` items into `least` or more pieces."""
    return (
        is_vector(bounds, np.int32)
        and len(bounds) > least
        and (bounds[0], bounds[-1]) == (0, total)
        and bool((bounds[1:] >= bounds[:-1]).all())
    )


def are_below(numbers: Array, limit: int) -> bool:
    """Whether the array can index `limit` items."""
    return not numbers.size or bool(numbers.min() >= 0 and numbers.max() < limit)
