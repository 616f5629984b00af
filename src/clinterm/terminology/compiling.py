"""From the core's files and the long tail to the one file that `core` maps."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from clinterm.lexicon.matcher import Matcher
from clinterm.terminology import files, long_tail
from clinterm.terminology.concept import OWN_PREFIX, Concept, Terminology, reached
from clinterm.terminology.names import NAME, OBLIQUE, SYNONYM, Names, Sense, sense_of
from clinterm.terminology.stored import Stored
from clinterm.terminology.words import lists

_CATEGORIES = {
    "habit or exposure": "habit",
    "device": "device",
    "surgery": "procedure",
    "procedure": "procedure",
}
# A concept with no code takes a parent's, unless that is so near the top that it says nothing.
_TOO_GENERAL = 400  # descendants
_INHERITED = ("ICD10CM:", "MESH:", "SNOMED")


def compiled(written: list[Concept], tail: Iterable[long_tail.OntologyTerm]) -> Stored:
    concepts = {each.name: each for each in files.with_looked_up_codes(written)}
    senses = [sense for concept in concepts.values() for sense in senses_of(concept)]
    oblique = [(name, wording) for name, wording in lists().oblique if name in concepts]
    core = Terminology(_Listed(concepts))
    senses += [sense_of(x, name, "problem", OBLIQUE) for name, x in oblique]
    hung = long_tail.LongTail(core, Names.of(senses))
    hung.add(tail)
    size = len(concepts)
    concepts |= hung.concepts
    for name, terms in hung.codes.items():
        concepts[name] = _with_codes_of(concepts[name], terms)
    completion = _Completion(concepts, core)
    listed = [x for each in core for x in (each.name, *each.synonyms, *each.brands)]
    sought = [x.partition(" [")[0] for x in (*listed, *(wording for _, wording in oblique))]
    matcher = Matcher.build(sought, ["name"] * len(sought), "exact")

    def with_term(sense: Sense) -> Sense:
        term = hung.terms.get((sense.concept, sense.text))
        is_new = term and term not in concepts[sense.concept].codes
        return sense._replace(terms=[term]) if term and is_new else sense

    names = Names.of((key, with_term(sense)) for key, sense in (*senses, *hung.senses))
    return Stored.of(list(map(completion.of, concepts)), size, names, matcher)


def senses_of(concept: Concept) -> Iterator[tuple[int, Sense]]:
    names = dict.fromkeys([concept.name, *concept.synonyms, *concept.brands])
    for name in names:
        # A concept's own name needs cues if it is listed again with them.
        if name != concept.name or not any(x.startswith(f"{name} [") for x in names):
            rank = NAME if name == concept.name else SYNONYM
            yield sense_of(name, concept.name, concept.label, rank)
            if "-" in name and (joined := re.sub(r"(?<=[A-Za-z])-(?=[a-z])", "", name)) != name:
                yield sense_of(joined, concept.name, concept.label, SYNONYM)


class _Listed:
    """The core alone, as a source of concepts while the long tail is hung."""

    def __init__(self, concepts: dict[str, Concept]) -> None:
        self._concepts, self.get = list(concepts.values()), dict(concepts).get
        self._children, self._coded = defaultdict(list), defaultdict(list)
        for concept in self._concepts:
            for parent in concept.parents:
                self._children[parent].append(concept.name)
            for code in set(concept.codes) - set(concept.broader_codes):
                self._coded[code].append(concept.name)

    def __iter__(self) -> Iterator[Concept]:
        return iter(self._concepts)

    def children(self, name: str) -> list[str]:
        return self._children.get(name, [])

    def coded(self, code: str) -> list[str]:
        return self._coded.get(code, [])

    classified = coded


def _with_codes_of(concept: Concept, terms: list[long_tail.OntologyTerm]) -> Concept:
    """A term of the concept's name gives its code. ICD's would contradict one that it has."""
    for term in sorted(terms, key=lambda each: each.is_broader):
        rival = "ICD10CM:" if term.code.startswith("ICD10CM:") else term.code
        if not any(code.startswith(rival) for code in concept.codes):
            broader = concept.broader_codes + (term.code,) * term.is_broader
            concept = replace(concept, codes=(*concept.codes, term.code), broader_codes=broader)
    return concept


class _Completion:
    """Gives each concept what follows from its parents: its category, ingredients and codes."""

    def __init__(self, concepts: dict[str, Concept], core: Terminology) -> None:
        self._concepts, self._done = concepts, dict[str, Concept]()
        self._general = {x.name for x in core if len(reached(x.name, core.children)) > _TOO_GENERAL}

    def of(self, name: str) -> Concept:
        if name not in self._done:
            concept = self._done[name] = self._concepts[name]  # a cycle ends here
            parents = [self.of(each) for each in concept.parents if each in self._concepts]
            self._done[name] = self._completed(concept, parents)
        return self._done[name]

    def _completed(self, concept: Concept, parents: list[Concept]) -> Concept:
        categories = [_CATEGORIES.get(concept.name), *(each.category for each in parents)]
        category = "drug" if concept.kind else next(filter(None, categories), None)
        ingredients = concept.ingredients
        if concept.kind == "product":
            ingredients = next((each.ingredients for each in parents if each.ingredients), ())
        elif concept.kind == "class":
            ingredients = tuple({concept.name.removesuffix(" supplement")} & lists().substance)
        own = [code for code in concept.codes if code not in concept.broader_codes]
        inherited = () if concept.codes else self._inherited(concept, parents)
        slug = "-".join(re.findall(r"\w+", concept.name.lower().replace("+", "plus")))
        return replace(
            concept,
            parents=tuple(each.name for each in parents),
            category=category,
            ingredients=ingredients,
            code=concept.code or next(iter(own), OWN_PREFIX + slug),
            codes=concept.codes or inherited,
            broader_codes=concept.broader_codes or inherited,
        )

    def _inherited(self, concept: Concept, parents: list[Concept]) -> tuple[str, ...]:
        """A drug's codes are those of its ingredients, and never those of its class."""
        if concept.kind in ("product", "combination"):
            return tuple(dict.fromkeys(c for x in parents if x.ingredients for c in x.codes))
        for parent in parents if concept.kind != "ingredient" else ():
            codes = tuple(code for code in parent.codes if code.startswith(_INHERITED))
            if codes and parent.name not in self._general:
                return codes
        return ()
