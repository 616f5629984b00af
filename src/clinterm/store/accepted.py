"""The terms that reviewers have accepted, as a lexicon with parents."""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import TypeVar

from clinterm.base.errors import ClintermError
from clinterm.base.table import Table
from clinterm.linking.own_phrases import Sought
from clinterm.mining.ranking import Ranking
from clinterm.store.folder import Store
from clinterm.store.work import NO, YES, Ballot

T = TypeVar("T")

_COLUMNS = ("term", "label", "code", "frequency", "variants", "concept", "parent")


def accepted(
    ballots: Sequence[Ballot], ranking: Ranking | None, placed_only: bool = False
) -> Table:
    """The terms that the majority accepts, each with the label and the place that most gave it."""
    listed = ranking.rows_of([x.term for x in ballots]).tolist() if ranking and ballots else []
    polls: dict[int | str, dict[str, Ballot]] = {}
    for ballot, row in zip(ballots, listed or [-1] * len(ballots), strict=True):
        # A term that has left the list, as the letters have changed, keeps its votes.
        polls.setdefault(ballot.term if row < 0 else row, {})[ballot.reviewer.casefold()] = ballot
    rows = []
    for at, poll in polls.items():
        votes = Counter(each.vote for each in poll.values())
        placers = [each for each in poll.values() if each.concept or each.parent]
        place = _commonest((each.concept, each.parent) for each in placers)
        if votes[YES] <= votes[NO] or (placed_only and not place):
            continue
        agreed = [each for each in placers if (each.concept, each.parent) == place]
        label = _commonest(each.label for each in agreed or poll.values() if each.label)
        # A new concept keeps the name that it was given, as other terms may be placed by that name.
        term, code, frequency = (agreed or [*poll.values()])[0].term, None, None
        variants = [term]
        if ranking and isinstance(at, int):
            variants, frequency = ranking.variants[at], int(ranking.frequency[at])
            if not place:
                term, code = ranking.terms[at], ranking.codes[at]
                place = ranking.concepts[at], None
        rows.append((term, label, code, frequency, "|".join(variants), *(place or (None, None))))
    return Table.from_rows(_COLUMNS, sorted(rows, key=lambda row: row[0]))


def placed(store: Store) -> Sought | None:
    """Those that were given a place in the terminology, for the next run into the folder."""
    ballots, ranking = store.ballots(), None
    if not any(each.concept or each.parent for each in ballots):
        return None
    with suppress(ClintermError, OSError):  # it only adds spellings, and the run will replace it
        ranking = store.marks().hidden_in_ranking(store.ranking())
    terms = accepted(ballots, ranking, placed_only=True)
    # Without frequencies, which change from run to run, the lexicon is compiled only once.
    return Sought({x: terms[x] for x in _COLUMNS if x != "frequency"}) if len(terms) else None


def _commonest(values: Iterable[T]) -> T | None:
    """Of two that are as common, the later."""
    counts = Counter(reversed(list(values)))
    return max(counts, key=counts.__getitem__, default=None)
