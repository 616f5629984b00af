"""Checks of counts: each one's query, how many cards were dealt, and the verdicts on them."""

from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

import orjson

from clinterm.base.errors import UsageError
from clinterm.store.database import connected
from clinterm.store.marks import Marks
from clinterm.store.tables import WORK
from clinterm.store.work import Conflict

UNSURE = "unsure"


class Check(NamedTuple):
    id: str  # a salted hash of the query, and so also the seed of its samples
    query: str
    patients: bool
    dealt: Mapping[str, int]  # from each stratum


class Verdict(NamedTuple):
    verdict: str  # whether the letter or the patient truly meets the query
    reviewer: str
    time: str


class Checks:
    """A query that holds a marked identifier is deleted. Its verdicts stay, under its hash."""

    def __init__(self, path: Path, marks: Callable[[], Marks]) -> None:
        self._path, self._marks = path, marks

    def new(self, query: str, patients: bool, dealt: Mapping[str, int]) -> Check:
        marks, query = self._marks(), " ".join(query.split())
        if marks.hide(query) != query:
            raise UsageError("That query holds a word that is marked as an identifier.")
        return Check(marks.hash_of(f"{patients} {query}").hex(), query, patients, dealt)

    def add(self, check: Check) -> None:
        """One that is there already stays as it is."""
        with connected(self._path, WORK, exclusive=True) as db:
            row = (*check[:3], orjson.dumps(check.dealt).decode())
            db.execute("INSERT OR IGNORE INTO checks VALUES (?, ?, ?, ?)", row)

    def all(self) -> list[Check]:
        """The latest first."""
        with connected(self._path, WORK) as db:
            rows = db.execute("SELECT * FROM checks ORDER BY rowid DESC")
            return [Check(name, query, bool(by), orjson.loads(x)) for name, query, by, x in rows]

    def get(self, name: str) -> Check:
        for check in (each for each in self.all() if each.id == name):
            return check
        raise UsageError("There is no such check. Ask the query again.")

    def deal(self, name: str, stratum: str, cards: int) -> None:
        """A sample only ever grows."""
        grown = "json_set(dealt, :at, max(coalesce(json_extract(dealt, :at), 0), :cards))"
        values = {"id": name, "at": f"$.{stratum}", "cards": cards}
        with connected(self._path, WORK, exclusive=True) as db:
            db.execute(f"UPDATE checks SET dealt = {grown} WHERE id = :id", values)

    def verdicts(self, name: str) -> dict[str, Verdict]:
        """By the key of the letter or the patient."""
        with connected(self._path, WORK) as db:
            rows = db.execute("SELECT * FROM verdicts WHERE id = ?", [name])
            return {key: Verdict(*rest) for _, key, *rest in rows}

    def judge(
        self, name: str, key: str, reviewer: str, verdict: str | None, was: str | None
    ) -> None:
        """No `verdict` takes the earlier one back. `was` is the one that the page shows."""
        this, now = "verdicts WHERE id = ? AND key = ?", datetime.now(UTC)
        with connected(self._path, WORK, exclusive=True) as db:
            [stored] = db.execute(f"SELECT max(verdict) FROM {this}", (name, key)).fetchone()
            if stored == verdict:
                return
            if stored != was:
                raise Conflict("That was not saved, as it was marked differently in another tab.")
            db.execute(f"DELETE FROM {this}", (name, key))
            if verdict:
                row = (name, key, verdict, reviewer, now.isoformat(timespec="seconds"))
                db.execute("INSERT INTO verdicts VALUES (?, ?, ?, ?, ?)", row)
