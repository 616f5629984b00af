"""A query's documents or patients in three strata: the hits, the near misses and the rest."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from hashlib import blake2b
from itertools import chain
from typing import NamedTuple

from clinterm.lexicon.building import build
from clinterm.lexicon.entries import Entry
from clinterm.query import conditions
from clinterm.query.folder import Folder
from clinterm.query.grammar import Query, Term, parse
from clinterm.query.meaning import Meaning, understood
from clinterm.query.search import Search
from clinterm.text.corpus import Corpus

HITS, NEAR, REST = STRATA = "hits", "near", "rest"
_BATCH = 1000  # letters that are searched at a time


class Unit(NamedTuple):
    """What is counted: a letter, or a patient."""

    key: str  # it follows from the text, so a verdict lapses only when there is more to read
    numbers: list[int]  # of its letters, as rows of documents.csv from 0


class Words:
    """Finds a term's phrase, and each name of its concept or a narrower one, tagged or not."""

    def __init__(self, meanings: Iterable[Meaning], folder: Folder) -> None:
        names = {name for each in meanings for name in _names(each, folder)}
        self._matcher = build([map(Entry, sorted(names))]).exact

    def found_in(self, texts: Sequence[str]) -> Iterator[tuple[int, int, int]]:
        """For each occurrence, the position of its text, and its start and end there."""
        for first in range(0, len(texts), _BATCH):
            corpus = Corpus(texts[first : first + _BATCH])
            firsts, stops, *_ = self._matcher.match(corpus)
            owners = corpus.document_of[firsts]
            edges = corpus.starts[firsts], corpus.ends[stops - 1]
            starts, ends = ((each - corpus.offsets[owners]).tolist() for each in edges)
            yield from zip((owners + first).tolist(), starts, ends, strict=True)


class Strata:
    """`keys` and `texts` are the documents', in the order of documents.csv.

    A near miss is not picked, though it has a mention or a name of all that the query needs.
    """

    def __init__(
        self, folder: Folder, query: str, patients: bool, keys: Sequence[str], texts: Sequence[str]
    ) -> None:
        search, meanings = Search(folder, query, patients), dict[Term, Meaning]()
        tree = understood(parse(query), folder, meanings)
        self.meanings, self.words = search.meanings, Words(search.meanings, folder)
        held = units_of(folder, patients)
        hits = set(folder.column(f"SELECT unit FROM {search.verdicts} WHERE picked"))
        others = {number: unit for unit in held.keys() - hits for number in held[unit]}
        numbers, searched = list(others), [texts[number] for number in others]

        def possible(part: Query) -> set[int]:
            if isinstance(part, Term):
                named = Words([meanings[part]], folder).found_in(searched)
                tagged = (number for number, _, _ in mentions_of([meanings[part]], folder))
                spoken = chain((numbers[at] for at, _, _ in named), tagged)
                return {others[number] for number in spoken if number in others}
            if part.operator == "not":
                return set(others.values())
            first, *more = map(possible, part.parts)
            return first.union(*more) if part.operator == "or" else first.intersection(*more)

        near = possible(tree)
        whose = folder.column("SELECT patient FROM documents ORDER BY number")
        self.units: dict[str, list[Unit]] = {name: [] for name in STRATA}
        for unit, letters in held.items():
            key = keys[unit]
            if patients:
                key = _hash(whose[unit], *sorted({keys[each] for each in letters}))
            stratum = HITS if unit in hits else NEAR if unit in near else REST
            self.units[stratum].append(Unit(key, letters))


def shuffled(units: Iterable[Unit], seed: str) -> list[Unit]:
    """A unit's place follows from its key, so after a new run mostly the same ones come first."""
    return sorted(units, key=lambda unit: _hash(seed, unit.key))


def units_of(folder: Folder, patients: bool) -> Mapping[int, list[int]]:
    """The documents of each unit, the earliest first."""
    scope, held = conditions.scope(folder, patients), defaultdict(list)
    for unit, number in folder.table(f"SELECT unit, number FROM {scope} ORDER BY moment").rows():
        held[unit].append(number)
    return held


def mentions_of(
    meanings: Iterable[Meaning], folder: Folder, numbers: list[int] | None = None
) -> Iterator[tuple[int, int, int]]:
    """The document, start and end of each mention of the terms, whatever is said of it."""
    concepts = [x for each in meanings for x in (each.members | each.implying).values()]
    sql = """
        SELECT DISTINCT number, start, "end"
        FROM (FROM mentions UNION ALL BY NAME FROM measurements)
        WHERE concept_number IN (SELECT unnest($1::INT[]))
            AND ($2::INT[] IS NULL OR list_contains($2::INT[], number))"""
    return folder.table(sql, [concepts, numbers]).rows()


def _names(meaning: Meaning, folder: Folder) -> Iterator[str]:
    terminology = folder.linker.terminology
    names = {*meaning.members, *meaning.implying} if meaning.concept else set()
    if meaning.concept:
        names |= {meaning.concept, *terminology.descendants(meaning.concept)}
    yield meaning.term.phrase
    for concept in filter(None, map(terminology.get, names)):
        synonyms = (each.partition(" [")[0] for each in concept.synonyms)  # less their cues
        yield from (concept.name, *synonyms, *concept.brands)


def _hash(*parts: str) -> str:
    return blake2b("\n".join(parts).encode(), digest_size=8).hexdigest()
