"""Each mined term's place in the terminology: the concept that it names, or else its parent."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

from clinterm.execution.mapping import Crew
from clinterm.linking.linker import Link, Linker
from clinterm.mining.ranking import Ranking
from clinterm.terminology.heads import REWORDED

Place = Sequence[str | None]  # a code, a concept and a parent
_AT_A_TIME = 4000  # terms, in one worker's errand


class Places:
    """`known` may come from an earlier run. After `given_to`, it has that ranking's terms alone."""

    def __init__(
        self, linker: Linker, crew: Crew | None = None, known: dict[str, Place] | None = None
    ) -> None:
        self._find, self._crew, self.known = partial(_places, linker), crew, known or {}
        self._begun: Iterable[dict[str, Place]] = ()

    def begin(self, ranking: Ranking) -> None:
        """Set the crew to work on a ranking that may yet change a little."""
        if self._crew:
            new = self._unknown(_meanings(ranking))
            stops = range(_AT_A_TIME, len(new), _AT_A_TIME)
            self._begun = self._crew.spread(self._find, [new[x - _AT_A_TIME : x] for x in stops])

    def given_to(self, ranking: Ranking) -> Ranking:
        for each in self._begun:
            self.known |= each
        meanings = _meanings(ranking)
        self.known |= self._find(self._unknown(meanings))
        places = list(map(self.known.__getitem__, meanings))
        self.known = dict(zip(meanings, places, strict=True))
        codes, concepts, parents = ([each[at] for each in places] for at in range(3))
        return replace(ranking, codes=codes, concepts=concepts, parents=parents)

    def _unknown(self, terms: list[str]) -> list[str]:
        return [each for each in dict.fromkeys(terms) if each not in self.known]


def _meanings(ranking: Ranking) -> list[str]:
    return [x or term for x, term in zip(ranking.long_forms, ranking.terms, strict=True)]


def _places(linker: Linker, terms: list[str]) -> dict[str, Place]:
    return dict(zip(terms, map(_place, linker.link_terms(terms)), strict=True))


def _place(link: Link | None) -> Place:
    """A term that is only a kind of some concept, as "left cataract" is, has that as its parent."""
    if link and link.score >= REWORDED:
        return link.concept.code, link.concept.name, None
    return None, None, link.concept.name if link else None
