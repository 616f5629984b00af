"""Voting on terms: each reviewer's queue, the table, and the count."""

import threading
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

from clinterm.mining.ranking import Ranking
from clinterm.review import agreement
from clinterm.store.work import NO, SKIP, YES, Ballot, Conflict, Work

PAGE = 50  # rows of the table
_MOST_DISPUTED = 500

Json = dict[str, Any]
Poll = Mapping[str, Ballot]  # the ballots on one term, by the reviewer's name in lower case


def verdict(poll: Poll) -> str | None:
    """What the majority says; None if there are no votes, or they are tied."""
    votes = Counter(ballot.vote for ballot in poll.values())
    return None if votes[YES] == votes[NO] else max((YES, NO), key=votes.__getitem__)


class Terms:
    """The ranking, and a copy in memory of the ballots, which go to the store first."""

    def __init__(self, work: Work) -> None:
        self._work, self._lock = work, threading.RLock()

    def load(self, ranking: Ranking) -> None:
        with self._lock:
            self.ranking = ranking
            self._rows = {term: row for row, term in enumerate(ranking.terms)}
            self._polls: dict[str, dict[str, Ballot]] = {}
            self._names: dict[str, str] = {}
            ballots = self._work.ballots()
            self._enter(self._listed_as([each.term for each in ballots]), ballots)
            self.rerank()

    def rerank(self) -> None:
        """Order the table and the queue by all the votes so far, and by any tuned weights."""
        with self._lock:
            tuned = self._work.setting("weights") or {}
            fit = set(tuned) == set(self.ranking.rankers)  # a later run may have other rankers
            self.order = self.ranking.order(self._work.votes(), tuned if fit else None)
            self._queue = [self.ranking.terms[row] for row in self.order.queue().tolist()]
            rows = self.order.rows.tolist()
            self._ranked = [self.ranking.terms[row] for row in rows]
            self._searched = ["|".join(self.ranking.variants[row]).casefold() for row in rows]

    def polls(self) -> dict[str, Poll]:
        with self._lock:
            return {term: dict(poll) for term, poll in self._polls.items() if poll}

    def row_of(self, term: str) -> int | None:
        return self._rows.get(term)

    def reviewers(self) -> list[str]:
        return sorted(self._names.values())

    def vote(self, term: str, reviewer: str, vote: str | None, label: str | None) -> Json:
        """With no `vote`, take the reviewer's earlier one back. Gives the term as it then is."""
        with self._lock:
            if term not in self._rows:
                raise Conflict("That term has left the list, so the vote was not counted.")
            if vote:
                self.cast([Ballot(term, reviewer, vote, label if vote == YES else None)])
            elif earlier := self._polls.get(term, {}).get(reviewer.casefold()):
                self._work.cast([], [earlier])
                del self._polls[term][reviewer.casefold()]
            return self._shown(term, reviewer)

    def cast(self, ballots: Sequence[Ballot]) -> int:
        """Each replaces its reviewer's earlier one. Gives how many name no term of the list."""
        with self._lock:
            terms = self._listed_as([each.term for each in ballots])
            named = [
                each._replace(reviewer=self._names.get(each.reviewer.casefold(), each.reviewer))
                for each in ballots
            ]
            earlier = (
                self._polls.get(term, {}).get(each.reviewer.casefold())
                for term, each in zip(terms, named, strict=True)
            )
            admitted = set(self._work.cast(named, filter(None, earlier)))
            self._enter(
                [term for term, each in zip(terms, named, strict=True) if each in admitted],
                [each for each in named if each in admitted],
            )
            return sum(term not in self._rows for term in terms)

    def upcoming(self, reviewer: str, count: int) -> list[Json]:
        """First the terms that others have voted on, so that all judge the same; then the queue."""
        with self._lock:
            chosen: dict[str, Json] = {}
            for term in self._unseen(reviewer.casefold()):
                chosen[term] = self._shown(term, reviewer)
                if len(chosen) == count:
                    break
            return list(chosen.values())

    def progress(self, reviewer: str) -> Json:
        with self._lock:
            name = reviewer.casefold()
            votes = Counter(poll[name].vote for poll in self._polls.values() if name in poll)
            return {vote: votes[vote] for vote in (YES, NO, SKIP)} | {"terms": len(self.ranking)}

    def search(self, reviewer: str, words: str, voted: str, offset: int) -> Json:
        """A page of the table. `voted` is a vote, "none" for no vote, or "" for any."""
        with self._lock:
            name, terms = reviewer.casefold(), self._ranked
            found: Sequence[int] = range(len(terms))
            for word in words.casefold().split():
                found = [at for at in found if word in self._searched[at]]
            if voted:
                mine = {term: poll[name].vote for term, poll in self._polls.items() if name in poll}
                found = [at for at in found if mine.get(terms[at], "none") == voted]
            page = found[offset : offset + PAGE]
            rows = [self._shown(terms[at], reviewer) | {"rank": at + 1} for at in page]
            return {"rows": rows, "found": len(found), "page": PAGE}

    def count(self, reviewer: str, reveal: bool) -> Json:
        """The standing. Others' votes on a term show once the reviewer has voted, or asks."""
        with self._lock:
            cast = {term: votes for term, poll in self._polls.items() if (votes := _votes(poll))}
            verdicts = Counter(verdict(self._polls[term]) or "tied" for term in cast)
            disputed = [t for t in cast if t in self._rows and len(set(cast[t].values())) > 1]
            shown = (self._shown(term, reviewer, reveal) for term in disputed)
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

    def _listed_as(self, texts: list[str]) -> list[str]:
        """The term of which each text is a variant, or else the text itself."""
        others = [text for text in set(texts) if text not in self._rows]
        rows = zip(others, self.ranking.rows_of(others).tolist() if others else [], strict=True)
        listed = {text: self.ranking.terms[row] for text, row in rows if row >= 0}
        return [listed.get(text, text) for text in texts]

    def _enter(self, terms: list[str], ballots: list[Ballot]) -> None:
        for term, ballot in zip(terms, ballots, strict=True):
            self._names.setdefault(ballot.reviewer.casefold(), ballot.reviewer)
            self._polls.setdefault(term, {})[ballot.reviewer.casefold()] = ballot

    def _unseen(self, name: str) -> Iterator[str]:
        judged = (term for term, poll in self._polls.items() if name not in poll and _votes(poll))
        for term in chain(judged, self._queue):
            if name not in self._polls.get(term, ()) and term in self._rows:
                yield term

    def _shown(self, term: str, reviewer: str, reveal: bool = False) -> Json:
        ranking, row, poll = self.ranking, self._rows[term], self._polls.get(term, {})
        mine = poll.get(reviewer.casefold())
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
            "poll": _votes(poll) if unblinded else None,
        }


def _votes(poll: Poll) -> dict[str, bool]:
    return {each.reviewer: each.vote == YES for each in poll.values() if each.vote != SKIP}
