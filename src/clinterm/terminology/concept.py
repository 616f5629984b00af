"""A concept, and the hierarchy of them."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Protocol

OWN_PREFIX = "CLINTERM:"  # of the id of a concept that has no standard code


@dataclass(frozen=True, slots=True)
class Concept:
    name: str
    label: str
    kind: str | None = None  # of a drug: ingredient, combination, product or class
    synonyms: tuple[str, ...] = ()
    brands: tuple[str, ...] = ()
    parents: tuple[str, ...] = ()
    implies: tuple[str, ...] = ()  # problems that the patient must have had
    codes: tuple[str, ...] = ()  # every standard code, the broader ones too
    ingredients: tuple[str, ...] = ()
    unit: str | None = None  # a test's usual one, in UCUM
    range: tuple[float, float] | None = None  # of possible values, in that unit
    conversions: dict[str, tuple[float, float]] = field(default_factory=dict)  # factor, offset
    code: str | None = None  # the main code, or an id of ours
    broader_codes: tuple[str, ...] = ()  # those of `codes` that mean more than this concept
    category: str | None = None  # drug, procedure, device or habit


class ConceptSource(Protocol):
    """Where concepts are kept: the built-in terminology, or a user's lexicon."""

    def __iter__(self) -> Iterator[Concept]: ...

    def get(self, name: str) -> Concept | None: ...

    def children(self, name: str) -> Iterable[str]: ...

    def coded(self, code: str) -> Iterable[str]:
        """The names of the concepts that a code means."""

    def classified(self, code: str) -> Iterable[str]:
        """The names of the concepts that a classification puts under a code."""


class Terminology:
    """Concepts by name, and their hierarchy. Of two sources with one name, the first decides."""

    def __init__(self, *sources: ConceptSource) -> None:
        self.sources = sources
        self._ancestors: dict[str, frozenset[str]] = {}

    def __iter__(self) -> Iterator[Concept]:
        """Every concept but those of the built-in long tail."""
        return (concept for source in self.sources for concept in source)

    def get(self, name: str) -> Concept | None:
        for source in self.sources:
            if found := source.get(name):
                return found
        return None

    def parents(self, name: str) -> tuple[str, ...]:
        return found.parents if (found := self.get(name)) else ()

    def children(self, name: str) -> list[str]:
        return list(dict.fromkeys(x for source in self.sources for x in source.children(name)))

    def ancestors(self, name: str) -> set[str]:
        return set(self._above(name))

    def _above(self, name: str) -> frozenset[str]:
        if (found := self._ancestors.get(name)) is None:
            found = frozenset(reached(name, self.parents))
            if found:  # a name that is no concept's is not remembered
                self._ancestors[name] = found
        return found

    def descendants(self, name: str) -> set[str]:
        return reached(name, self.children)

    def is_a(self, name: str, other: str) -> bool:
        return name == other or other in self._above(name)

    def with_code(self, code: str) -> list[Concept]:
        """The concepts that a code means. One that only falls under a broader code is not given."""
        names = dict.fromkeys(x for source in self.sources for x in source.coded(code))
        return [concept for name in names if (concept := self.get(name))]

    def within_code(self, code: str) -> set[str]:
        """The names of all the concepts that a query by this code should count."""
        meant = {concept.name for concept in self.with_code(code)}
        classified = (source.classified(code) for source in self.sources)
        return meant.union(*map(self.descendants, meant), *classified)


def reached(start: str, neighbours: Callable[[str], Iterable[str]]) -> set[str]:
    found, waiting = set[str](), [start]
    while waiting:
        new = set(neighbours(waiting.pop())) - found
        found |= new
        waiting += new
    return found
