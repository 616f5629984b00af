"""Voting on terms: each reviewer's queue, the table, and the count."""

import threading
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from itertools import chain
from typing import Any

from clinterm.mining.ranking import Ranking
from clinterm.review import agreement
from clinterm.review.placing import Placing
from clinterm.review.search import WordSearch
from clinterm.store.folder import Store
from clinterm.store.work import NO, SKIP, YES, Ballot, Conflict, Work
from clinterm.terminology.concept import Concept

PAGE = 50  # rows of the table
_MOST_DISPUTED = 500

Json = dict[str, Any]
Place = tuple[str | None, str | None]  # a concept of which a term is a name, or else its parent
Poll = Mapping[str, Ballot]  # the ballots on one term, by the reviewer's name in lower case


def verdict(poll: Poll) -> str | None:
    """What the majority says; None if there are no votes, or they are tied."""
    votes = Counter(ballot.vote for ballot in poll.values())
    return None if votes[YES] == votes[NO] else max((YES, NO), key=votes.__getitem__)


class Listed:
    """The terms in the order that was last adopted. Votes since then do not move them."""

    def __init__(self, ranking: Ranking, work: Work, placing: Placing) -> None:
        tuned = work.setting("weights") or {}
        fit = set(tuned) == set(ranking.rankers)  # a later run may have other rankers
        self.ranking, self.placing = ranking, placing
        self.order = ranking.order(work.ranked_votes(), tuned if fit else None)
        self.rows = {term: row for row, term in enumerate(ranking.terms)}
        queue = self.order.queue(placing.lacking(ranking, self.order), ranking.alone)
        self.queue = [ranking.terms[row] for row in queue.tolist()]
        self.ranked = [ranking.terms[row] for row in self.order.rows.tolist()]

    @cached_property
    def search(self) -> WordSearch:
        return WordSearch(
            [" | ".join(self.ranking.variants[self.rows[term]]) for term in self.ranked]
        )

    def terms_of(self, texts: list[str]) -> list[str]:
        """The term of which each text is a variant, or else the text itself."""
        others = [text for text in set(texts) if text not in self.rows]
        rows = zip(others, self.ranking.rows_of(others).tolist() if others else [], strict=True)
        listed = {text: self.ranking.terms[row] for text, row in rows if row >= 0}
        return [listed.get(text, text) for text in texts]


class Terms:
    """The list and the ballots as they were at one moment. `Voting.terms` gives the latest."""

    def __init__(self, listed: Listed, ballots: list[Ballot]) -> None:
        self.listed = listed
        self.polls: dict[str, dict[str, Ballot]] = {}
        self._names: dict[str, str] = {}
        for term, ballot in zip(listed.terms_of([b.term for b in ballots]), ballots, strict=True):
            self._names.setdefault(name := ballot.reviewer.casefold(), ballot.reviewer)
            self.polls.setdefault(term, {})[name] = ballot

    def reviewers(self) -> list[str]:
        return sorted(self._names.values())

    def ballot_of(self, reviewer: str, term: str) -> Ballot | None:
        return self.polls.get(term, {}).get(reviewer.casefold())

    def ballot(
        self, term: str, reviewer: str, vote: str, label: str | None, place: Place | None = None
    ) -> Ballot:
        """A new one, under the name as it was first written.

        Only a yes has a label and a place. With no `place` it keeps the one that it had.
        """
        name, earlier = (
            self._names.get(reviewer.casefold(), reviewer),
            self.ballot_of(reviewer, term),
        )
        if vote != YES:
            return Ballot(term, name, vote)
        return Ballot(term, name, vote, label, *(place or (earlier[4:] if earlier else ())))

    def new_concepts(self) -> list[Concept]:
        """Those that reviewers have accepted, which other terms may join even before a run."""
        ballots = (
            x
            for poll in self.polls.values()
            for x in poll.values()
            if x.parent and verdict(poll) == YES
        )
        return [Concept(x.term, x.label or "", parents=(x.parent or "",)) for x in ballots]

    def offered(self, term: str, reviewer: str) -> Json:
        """As `shown`, with concepts among which to place it."""
        shown = self.shown(term, reviewer)
        suggested = (
            [] if shown["names"] else self.listed.placing.suggestions(shown["longForm"] or term)
        )
        return shown | {"suggestions": suggested}

    def upcoming(self, reviewer: str, count: int) -> list[Json]:
        """First the terms that others have voted on, so that all judge the same; then the queue."""
        judged = (term for term, poll in self.polls.items() if _votes(poll))
        chosen: dict[str, Json] = {}
        for term in chain(judged, self.listed.queue):
            if term in self.listed.rows and not self.ballot_of(reviewer, term):
                chosen[term] = self.shown(term, reviewer)
                if len(chosen) == count:
                    break
        return list(chosen.values())

    def progress(self, reviewer: str) -> Json:
        """Of the listed terms alone: a vote is kept when its term leaves the list."""
        votes = Counter(self._votes_by(reviewer).values())
        return {vote: votes[vote] for vote in (YES, NO, SKIP)} | {"terms": len(self.listed.rows)}

    def page(self, reviewer: str, words: str, voted: str, start: int) -> Json:
        """A page of the table. `voted` is a vote, "none" for no vote, or "" for any.

        `start` is a rank and not a count of rows, as voting takes rows out of a filtered table.
        """
        terms = self.listed.ranked
        found = self.listed.search.find(words) if words.strip() else range(len(terms))
        if voted:
            mine = self._votes_by(reviewer)
            found = [at for at in found if mine.get(terms[at], "none") == voted]
        offset = bisect_left(found, start - 1)
        page = found[offset : offset + PAGE]
        return {
            "rows": [self.shown(terms[at], reviewer) | {"rank": at + 1} for at in page],
            "found": len(found),
            "offset": offset,
            "previous": found[max(offset - PAGE, 0)] + 1 if offset else None,
            "next": found[offset + PAGE] + 1 if offset + PAGE < len(found) else None,
        }

    def count(self, reviewer: str, reveal: bool) -> Json:
        """The standing. Others' votes on a term show once the reviewer has voted, or asks."""
        cast = {term: votes for term, poll in self.polls.items() if (votes := _votes(poll))}
        verdicts = Counter(verdict(self.polls[term]) or "tied" for term in cast)
        disputed = [t for t in cast if t in self.listed.rows and len(set(cast[t].values())) > 1]
        shown = (self.shown(term, reviewer, reveal) for term in disputed)
        seen = [each for each in shown if each["poll"]]
        return {
            "reviewers": [{"name": name} | self.progress(name) for name in self.reviewers()],
            "majority": {name: verdicts[name] for name in (YES, NO, "tied")},
            "kappa": agreement.fleiss_kappa(cast.values()),
            "pairs": [pair._asdict() for pair in agreement.pairs(cast.values())],
            "disputed": seen[:_MOST_DISPUTED],
            "disputes": len(disputed),
            "unseen": len(disputed) - len(seen),
        }

    def shown(self, term: str, reviewer: str, reveal: bool = False) -> Json:
        if term not in self.listed.rows:
            raise Conflict("That term has left the list, so the vote was not counted.")
        ranking, row = self.listed.ranking, self.listed.rows[term]
        mine = self.ballot_of(reviewer, term)
        unblinded = reveal or (mine and mine.vote != SKIP)
        return {
            "term": term,
            "variants": ranking.variants[row],
            "examples": ranking.examples[row],
            "longForm": ranking.long_forms[row],
            "code": ranking.codes[row],
            "frequency": int(ranking.frequency[row]),
            "documents": int(ranking.documents[row]),
            "vote": mine and mine.vote,
            "label": mine and mine.label,
            "concept": mine and mine.concept,
            "parent": mine and mine.parent,
            "names": ranking.concepts[row],
            "poll": _votes(self.polls.get(term, {})) if unblinded else None,
        }

    def _votes_by(self, reviewer: str) -> dict[str, str]:
        name, listed = reviewer.casefold(), self.listed.rows
        return {
            t: poll[name].vote for t, poll in self.polls.items() if name in poll and t in listed
        }


class Voting:
    """Reads again whatever has changed in the store, where `run` or another server also writes."""

    def __init__(self, store: Store) -> None:
        self._store, self._work, self._lock = store, store.work(), threading.RLock()
        self._editions: tuple[Any, ...] = ()

    def terms(self) -> Terms:
        with self._lock:
            editions = self._store.stamp(), *self._work.editions()
            if editions[:3] != self._editions[:3]:  # more than the ballots
                swept, ranking = self._store.is_swept(), self._store.ranking()
                ranking = ranking if swept else self._work.marks().hidden_in_ranking(ranking)
                self._listed = Listed(
                    ranking, self._work, Placing(self._store.results, self._work.marks())
                )
            if editions != self._editions:
                self._terms = Terms(self._listed, self._work.ballots())
            self._editions = editions
            return self._terms

    @contextmanager
    def casting(self) -> Iterator[Terms]:
        """The latest terms, on which no other request votes until the block ends."""
        with self._lock:
            yield self.terms()

    def vote(
        self,
        term: str,
        reviewer: str,
        vote: str | None,
        label: str | None,
        place: Place | None,
        was: Any,
    ) -> None:
        """No `vote` takes the earlier one back. `was` is the vote, label and place on the page."""
        with self.casting() as terms:
            terms.shown(term, reviewer)  # it refuses a term that has left the list
            earlier = terms.ballot_of(reviewer, term)
            if place and (name := place[0] or place[1]):
                label = label or terms.listed.placing.label_beneath(
                    name, term, terms.new_concepts()
                )
            new = [terms.ballot(term, reviewer, vote, label, place)] if vote else []
            stored, wanted = (
                [*x[2:]] if x else [None] * 4 for x in (earlier, next(iter(new), None))
            )
            if was and stored not in (was, wanted):
                raise Conflict(
                    f"That was not saved, as your vote on “{term}” was changed in another tab "
                    "or by a sheet."
                )
            self._work.cast(new, [earlier] if earlier else [])


def _votes(poll: Poll) -> dict[str, bool]:
    return {each.reviewer: each.vote == YES for each in poll.values() if each.vote != SKIP}
