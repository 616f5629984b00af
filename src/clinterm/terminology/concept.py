"""A concept, and the hierarchy of them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Concept:
    name: str
    label: str
    kind: str | None = None  # of a drug: ingredient, combination, product or class
    synonyms: tuple[str, ...] = ()
    brands: tuple[str, ...] = ()
    parents: tuple[str, ...] = ()
    implies: tuple[str, ...] = ()  # problems that the patient must have had
    codes: tuple[str, ...] = ()
    ingredients: tuple[str, ...] = ()
    unit: str | None = None  # a test's usual one, in UCUM
    range: tuple[float, float] | None = None  # of possible values, in that unit
    conversions: dict[str, tuple[float, float]] = field(default_factory=dict)  # factor, offset


class Terminology:
    def __init__(self, concepts: Iterable[Concept]) -> None:
        self._concepts = {concept.name: concept for concept in concepts}
        self._children: dict[str, list[str]] = defaultdict(list)
        for concept in self:
            for parent in concept.parents:
                self._children[parent].append(concept.name)

    def __iter__(self) -> Iterator[Concept]:
        return iter(self._concepts.values())

    def get(self, name: str) -> Concept | None:
        return self._concepts.get(name)

    def ancestors(self, name: str) -> set[str]:
        return _reached(name, lambda each: found.parents if (found := self.get(each)) else ())

    def descendants(self, name: str) -> set[str]:
        return _reached(name, lambda each: self._children.get(each, ()))

    def is_a(self, name: str, other: str) -> bool:
        return name == other or other in self.ancestors(name)


def _reached(start: str, neighbours: Callable[[str], Iterable[str]]) -> set[str]:
    found, waiting = set[str](), [start]
    while waiting:
        new = set(neighbours(waiting.pop())) - found
        found |= new
        waiting += new
    return found
