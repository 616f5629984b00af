"""From random samples of a count's strata to a corrected count, with 95% intervals."""

from bisect import bisect_left
from collections.abc import Iterable
from math import comb, hypot
from typing import NamedTuple

_TAIL = 0.025


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


class Sample(NamedTuple):
    """The verdicts on a simple random sample, without replacement, of a stratum of `size`."""

    size: int
    yes: int
    no: int
    unsure: int = 0

    def estimate(self) -> Estimate | None:
        """How many of the stratum are a yes. The interval lets the unsure go either way."""
        if not self.yes + self.no:
            return None if self.size else Estimate(0, 0, 0)
        drawn, value = self.yes + self.no + self.unsure, self.size * self.yes / (self.yes + self.no)
        low = _fewest(self.size, drawn, self.yes)
        high = self.size - _fewest(self.size, drawn, self.no)
        return Estimate(value, min(low, value), max(high, value))

    def share(self) -> Estimate | None:
        """The same, as a share of the stratum. For the hits, it is the precision."""
        found = self.estimate()
        return Estimate(*(each / self.size for each in found)) if found and self.size else None


def total(samples: Iterable[Sample]) -> Estimate | None:
    """Over several strata. The margins on each side add in squares (Zou and Donner's MOVER)."""
    parts = []
    for sample in samples:
        if (found := sample.estimate()) is None:
            return None
        parts.append(found)
    value = sum(each.value for each in parts)
    below = hypot(*(each.value - each.low for each in parts))
    above = hypot(*(each.high - each.value for each in parts))
    return Estimate(round(value), round(value - below), round(value + above))


def _fewest(size: int, drawn: int, found: int) -> int:
    """The fewest in the stratum with which so many are plausibly drawn: the mid-P limit."""

    def chance(held: int) -> float:
        ways = [comb(held, x) * comb(size - held, drawn - x) for x in range(found, drawn + 1)]
        return (2 * sum(ways) - ways[0]) / (2 * comb(size, drawn))

    possible = range(found, size - (drawn - found) + 1)
    return possible[min(bisect_left(possible, _TAIL, key=chance), len(possible) - 1)]
