"""How far reviewers agree, beyond chance. A poll maps each reviewer to yes or no."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import combinations
from statistics import fmean
from typing import NamedTuple

Poll = Mapping[str, bool]


class Pair(NamedTuple):
    first: str
    second: str
    terms: int  # that both voted on
    agreed: float
    kappa: float | None


def fleiss_kappa(polls: Iterable[Poll]) -> float | None:
    """Over the terms with two or more votes, which need not have the same number."""
    counts = [(sum(poll.values()), len(poll)) for poll in polls if len(poll) > 1]
    if not counts:
        return None
    observed = fmean(1 - 2 * yes * (votes - yes) / (votes * (votes - 1)) for yes, votes in counts)
    share = fmean(yes / votes for yes, votes in counts)
    return _kappa(observed, share, share)


def pairs(polls: Iterable[Poll]) -> list[Pair]:
    """Cohen's kappa for each two reviewers who have a term in common."""
    shared = defaultdict(list)
    for poll in polls:
        for first, second in combinations(sorted(poll), 2):
            shared[first, second].append((poll[first], poll[second]))
    found = []
    for names, votes in sorted(shared.items()):
        agreed = fmean(one == other for one, other in votes)
        shares = map(fmean, zip(*votes, strict=True))
        found.append(Pair(*names, len(votes), agreed, _kappa(agreed, *shares)))
    return found


def _kappa(observed: float, share: float, other_share: float) -> float | None:
    """The shares are of yes votes. If all votes are the same, chance explains everything."""
    chance = share * other_share + (1 - share) * (1 - other_share)
    return (observed - chance) / (1 - chance) if chance < 1 else None
