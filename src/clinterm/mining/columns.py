"""What the passes over a corpus keep: arrays that grow, and a file for what grows with the text."""

import pickle
import tempfile
from collections.abc import Iterator
from typing import Any, Generic, TypeVar

import numpy as np

from clinterm.base.kernels import Array

T = TypeVar("T")


class GrowingArray:
    """An array with a row for each key of an `Index`. New rows are zero."""

    def __init__(self, dtype: Any, *width: int) -> None:
        self._room: Array = np.zeros((0, *width), dtype)
        self.values = self._room

    def grown(self, size: int) -> Array:
        if size > len(self._room):
            self._room = np.zeros((2 * size, *self._room.shape[1:]), self._room.dtype)
            self._room[: len(self.values)] = self.values
        self.values = self._room[:size]
        return self.values

    def extend(self, rows: Array) -> None:
        size = len(self.values)
        self.grown(size + len(rows))[size:] = rows


class Spill(Generic[T]):
    """A list on disk, in a file that no one else can open and that goes when it is closed."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115 (`close` ends it)
        self._offsets: list[int] = []

    def append(self, item: T) -> None:
        self._offsets.append(self._file.seek(0, 2))
        pickle.dump(item, self._file, pickle.HIGHEST_PROTOCOL)

    def __iter__(self) -> Iterator[T]:
        for offset in self._offsets:
            self._file.seek(offset)
            yield pickle.load(self._file)

    def close(self) -> None:
        self._file.close()


def first_seen(rows: Array, known: int) -> Array:
    """Where each new row of an `Index` first occurs, given its size before `rows` were added."""
    highest = np.maximum.accumulate(np.append(known - 1, rows))
    return np.flatnonzero(np.diff(highest))


def distinct_pairs(left: Array, right: Array) -> tuple[Array, Array]:
    """The distinct pairs of numbers below 2**31, sorted."""
    packed = np.sort(left.astype(np.int64) << 32 | right)
    packed = packed[np.diff(packed, prepend=-1) > 0]
    return packed >> 32, packed & 0xFFFFFFFF
