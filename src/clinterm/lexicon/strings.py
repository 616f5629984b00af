"""Many strings in two arrays, so that a file of millions opens without making any of them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from clinterm.base.kernels import Array, bounds_of
from clinterm.lexicon.keys import are_bounds, is_vector


class Strings(NamedTuple):
    utf8: Array
    bounds: Array

    @classmethod
    def of(cls, strings: Sequence[str]) -> "Strings":
        sizes = [len(each) if each.isascii() else len(_encoded(each)) for each in strings]
        utf8 = np.frombuffer(_encoded("".join(strings)), np.uint8)
        return cls(utf8, bounds_of(sizes).astype(np.int32))

    @property
    def size(self) -> int:
        return len(self.bounds) - 1

    def at(self, row: int) -> str:
        bounds = self.bounds.data
        return str(self.utf8.data[bounds[row] : bounds[row + 1]], "utf-8", "replace")

    def each(self) -> Iterator[str]:
        return map(self.at, range(self.size))

    def is_sound(self) -> bool:
        return is_vector(self.utf8, np.uint8) and are_bounds(self.bounds, len(self.utf8))


def _encoded(text: str) -> bytes:
    return text.encode("utf-8", "replace")
