"""A table that arrives in parts."""

from collections.abc import Iterable, Iterator, Sized
from typing import Any, TypeVar, cast

from clinterm.base.errors import ClintermError

Part = TypeVar("Part", bound=Sized)


def alike(parts: Iterable[Part]) -> Iterator[Part]:
    """The parts that have rows, which must have the same `columns`; or else one empty part."""
    names, last = None, None
    for last in parts:
        if len(last):
            own = list(cast(Any, last).columns)
            if own != (names := names or own):
                raise ClintermError("The inputs' columns differ: give each the same kept columns.")
            yield last
    if names is None and last is not None:
        yield last
