"""Where in the hierarchy a new term probably belongs, judged by its words and their endings.

Each clue votes for the parents of the core's concepts whose names have it: a word that ends in
"-olol" for beta blocker, a last word "keratitis" for keratitis.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable

from clinterm.terminology.concept import Concept
from clinterm.terminology.words import Word, words_of

Votes = dict[str, list[tuple[str, float]]]  # for each clue, parents and their shares

# What each kind of clue weighs. The first letter of a clue is its kind.
_WEIGHTS = {"h": 1.0, "w": 0.6, "p": 1.0, "e": 0.3, "b": 0.25, "x": 0.6}
_KEPT = 8  # parents for each clue
_OF_SYNONYM = 0.5
_OF_ITSELF = 0.5  # a term that is like a concept may be beneath it, rather than beside it


def _clues(words: list[Word]) -> set[str]:
    """The head, each word, each pair of words, and the words' beginnings and endings."""
    bases = [each.base for each in words if each.key]
    if not bases:
        return set()
    head = bases[-1]
    return {
        f"h{head}",
        *(f"w{base}" for base in bases),
        *(f"p{a} {b}" for a, b in zip(bases, bases[1:], strict=False)),  # noqa: RUF007
        *(f"e{head[-size:]}" for size in (3, 4, 5, 6, 8) if len(head) > size),
        *(f"b{base[:size]}" for base in bases for size in (4, 6) if len(base) >= size),
        *(f"x{base[:5]} {head[-4:]}" for base in bases),
    }


def learnt(concepts: Iterable[Concept]) -> Votes:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    totals: dict[str, float] = defaultdict(float)
    for concept in concepts:
        others = (_clues(words_of(x.partition(" [")[0])) for x in concept.synonyms)
        clues = dict.fromkeys(set().union(*others), _OF_SYNONYM)
        for clue, weight in (clues | dict.fromkeys(_clues(words_of(concept.name)), 1.0)).items():
            totals[clue] += weight
            counts[clue].update(dict.fromkeys(concept.parents, weight))
            counts[clue][concept.name] += _OF_ITSELF * weight  # type: ignore[assignment]
    return {
        clue: [
            (parent, round(_WEIGHTS[clue[0]] * count / (totals[clue] + 1), 3))
            for parent, count in parents.most_common(_KEPT)
        ]
        for clue, parents in counts.items()
    }


def voted_for(term: str, votes: Votes) -> list[str]:
    """Possible parents, the likeliest first."""
    scores: dict[str, float] = defaultdict(float)
    for clue in sorted(_clues(words_of(term))):
        for parent, share in votes.get(clue, ()):
            scores[parent] += share
    return sorted(scores, key=lambda parent: -scores[parent])
