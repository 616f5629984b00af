"""Linking to a user's lexicon: each mention's nearest entries, if they are near enough."""

from collections.abc import Sequence

from clinterm.lexicon.lexicon import Lexicon
from clinterm.linking.candidates import Candidate, CandidateFinder, Mention

_NAMED_ELSEWHERE = 1.25  # the edge of a concept that the same document names exactly
_ALL_BUT_EXACT = 0.95
_REMEMBERED = 1 << 17  # distinct mentions


class LexiconLinker:
    def __init__(self, lexicon: Lexicon, threshold: float) -> None:
        self._lexicon, self._threshold = lexicon, threshold
        self._candidates = CandidateFinder(lexicon, threshold)
        self._known: dict[Mention, dict[tuple[int, ...], Candidate]] = {}

    def link(self, mentions: Sequence[Mention], owners: Sequence[int]) -> list[Candidate | None]:
        """Between near rivals, a concept wins if the mention's document names it beyond doubt."""
        if len(self._known) > _REMEMBERED:
            self._known.clear()
        new = [each for each in dict.fromkeys(mentions) if each not in self._known]
        self._known.update(zip(new, map(self._rivals, self._candidates.of(new)), strict=True))
        choices = list(zip(owners, map(self._known.__getitem__, mentions), strict=True))
        named = {
            (owner, concepts)
            for owner, rivals in choices
            for concepts, candidate in rivals.items()
            if candidate.score == 1 and len(rivals) == 1 and any(concepts)
        }
        return [
            next((x for concepts, x in rivals.items() if (owner, concepts) in named), None)
            or next(iter(rivals.values()), None)
            for owner, rivals in choices
        ]

    def _rivals(self, candidates: list[Candidate]) -> dict[tuple[int, ...], Candidate]:
        """The best candidate of each concept that comes close to the best of all."""
        best = candidates[0].score if candidates else 0
        # A name that has all of a mention's words has no rival but another sense of it.
        least = max(best if _ALL_BUT_EXACT < best < 1 else best / _NAMED_ELSEWHERE, self._threshold)
        numbers = self._lexicon.columns["concept"]
        rivals: dict[tuple[int, ...], Candidate] = {}
        for candidate in candidates:
            if candidate.score >= least:
                concepts = tuple(dict.fromkeys(map(numbers.item, candidate.entries)))
                rivals.setdefault(concepts, candidate)
        return rivals
