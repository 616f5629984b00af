"""A user's lexicon as a source of concepts, alone or beneath the built-in ones."""

import functools
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from clinterm.lexicon.entries import INGREDIENT
from clinterm.lexicon.lexicon import Lexicon
from clinterm.terminology.concept import Concept, reached
from clinterm.terminology.core import builtin_named, core


class LexiconConcepts:
    """With `extends`, a concept that has one of our names is ours, with the user's code first."""

    def __init__(self, lexicon: Lexicon, extends: bool) -> None:
        self.lexicon, self._extends = lexicon, extends
        self.of_entries = functools.lru_cache(1 << 16)(self._of_entries)

    def __reduce__(self) -> tuple[Any, ...]:
        return LexiconConcepts, (self.lexicon, self._extends)

    def __iter__(self) -> Iterator[Concept]:
        return filter(None, map(self.get, self._numbers))

    def get(self, name: str) -> Concept | None:
        if not (numbers := self._numbers.get(name)):
            return None
        parents = dict.fromkeys(x for number in numbers for x in self._parents(number))
        concept = self._own(max(numbers, key=lambda each: bool(self.lexicon.codes.at(each))))
        parents = dict.fromkeys([*concept.parents, *parents])
        return replace(concept, parents=tuple(each for each in parents if each != name))

    def children(self, name: str) -> list[str]:
        return self._children.get(name, [])

    def coded(self, code: str) -> list[str]:
        number = self._by_code.get(code.upper())
        return [self._name(number)] if number else []

    def classified(self, code: str) -> list[str]:
        return []

    def pages_of(self, name: str) -> list[str]:
        """Where a crawled term was found."""
        entries = self.lexicon.entries_of(self.lexicon.exact.find([name]).item())
        return sorted({self.lexicon.entry(at).page for at in entries} - {""})

    def _of_entries(self, entries: tuple[int, ...]) -> Concept:
        """The concept of an entry. Those of "breast and ovarian cancer" are joined by `|`."""
        concepts = list({x.name: x for x in map(self._of_entry, entries)}.values())
        if len(concepts) == 1:
            return concepts[0]
        codes = tuple(dict.fromkeys(code for each in concepts for code in each.codes))
        code = "|".join(x.code or "" for x in concepts) if all(x.code for x in concepts) else None
        return Concept(
            "|".join(x.name for x in concepts), concepts[0].label, codes=codes, code=code
        )

    def _of_entry(self, at: int) -> Concept:
        entry, number = self.lexicon.entry(at), self.lexicon.columns["concept"].item(at)
        if entry.code:
            return self._own(number)
        ours = builtin_named(entry.name, entry.label) if self._extends else None
        named = self.get(ours.name if ours else entry.name)
        return named or ours or Concept(entry.name, entry.label)

    def _own(self, number: int) -> Concept:
        """A concept without the lexicon's parents, which linking does not need."""
        code, name, label = self.lexicon.codes.at(number), self._name(number), self._labels[number]
        codes = tuple(filter(None, code.split("|")))
        concept = Concept(name, self.lexicon.labels[label], codes=codes, code=code or None)
        if ingredients := self._ingredients_of(number):
            kind = "ingredient" if number in self._ingredients else "product"
            concept = replace(concept, kind=kind, category="drug", ingredients=ingredients)
        if not self._extends:
            return concept
        if ours := core().get(name):
            if code == ours.code and name in self.lexicon.parents.at(number).split("|"):
                # A row of terms.csv only repeats our code, so one that the user gave comes first.
                given = map(self.lexicon.codes.at, self._numbers[name])
                code = next((each for each in given if each and each != code), code)
                codes = tuple(code.split("|"))
            codes = tuple(dict.fromkeys([*codes, *ours.codes]))
            return replace(ours, code=code or ours.code, codes=codes)
        above = next(filter(None, map(core().get, self._above(number))), None)
        return _beneath(concept, above) if above else concept

    def _ingredients_of(self, number: int) -> tuple[str, ...]:
        """Those that RxNorm puts at or above a concept."""
        if not self._ingredients:
            return ()
        code = self.lexicon.codes.at(number)
        above = reached(code, lambda x: self.lexicon.parents.at(self._by_code.get(x, 0)).split("|"))
        numbers = {self._by_code.get(each, 0) for each in (code, *above)} & self._ingredients
        return tuple(sorted(self.lexicon.names.at(each).lower() for each in numbers))

    @functools.cached_property
    def _ingredients(self) -> set[int]:
        types = [at for at, x in enumerate(self.lexicon.types) if x.endswith(f"+{INGREDIENT}")]
        columns = self.lexicon.columns
        return set(columns["concept"][np.isin(columns["type"], types)].tolist()) if types else set()

    def _above(self, number: int) -> list[str]:
        """The names above a concept, the nearest first, as far as the lexicon gives them."""
        names = list(self._parents(number)) if self.lexicon.outside_names else []
        for name in names:
            further = (x for each in self._numbers.get(name, ()) for x in self._parents(each))
            names += [each for each in dict.fromkeys(further) if each not in names]
        return names

    def _name(self, number: int) -> str:
        name = self.lexicon.names.at(number)
        label = self.lexicon.labels[self._labels[number]]
        return ours.name if self._extends and (ours := builtin_named(name, label)) else name

    def _parents(self, number: int) -> Iterator[str]:
        """A parent is given by its code, by any of its names, or as one of ours."""
        for parent in filter(None, self.lexicon.parents.at(number).split("|")):
            if found := self._by_code.get(parent.upper()):
                yield self._name(found)
            elif self._extends and (ours := builtin_named(parent)):
                yield ours.name
            else:
                entries = self.lexicon.entries_of(self.lexicon.exact.find([parent]).item())
                yield self.lexicon.entry(entries[0]).name if entries else parent

    @functools.cached_property
    def _labels(self) -> list[int]:
        labels = np.zeros(self.lexicon.codes.size, int)
        np.maximum.at(labels, self.lexicon.columns["concept"], self.lexicon.columns["label"])
        return list(labels.tolist())

    @functools.cached_property
    def _by_code(self) -> dict[str, int]:
        return {code.upper(): at for at, code in enumerate(self.lexicon.codes.each()) if code}

    @functools.cached_property
    def _numbers(self) -> dict[str, list[int]]:
        numbers = defaultdict(list)
        for number in range(1, self.lexicon.codes.size):
            numbers[self._name(number)].append(number)
        return dict(numbers)

    @functools.cached_property
    def _children(self) -> dict[str, list[str]]:
        children = defaultdict(list)
        for name, numbers in self._numbers.items():
            for parent in {x for number in numbers for x in self._parents(number)} - {name}:
                children[parent].append(name)
        return dict(children)


def _beneath(concept: Concept, parent: Concept) -> Concept:
    """A user's concept with what follows from one of ours above it."""
    concept = replace(concept, label=concept.label or parent.label, category=parent.category)
    if parent.ingredients:
        codes = (*concept.codes, *parent.codes)
        concept = replace(concept, codes=codes, broader_codes=parent.codes)
        return replace(concept, kind="product", ingredients=parent.ingredients)
    if parent.kind:
        return replace(concept, kind="ingredient", ingredients=(concept.name.lower(),))
    return concept
