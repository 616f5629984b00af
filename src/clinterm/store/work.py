"""What reviewers have done: votes, corrected letters and marked identifiers. `run` keeps it."""

import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from clinterm.base.errors import ClintermError
from clinterm.mining.votes import Vote
from clinterm.store.database import connected
from clinterm.store.marks import Mark, Marks
from clinterm.text.document import Span

YES, NO, SKIP = "yes", "no", "skip"

_SCHEMA = """
CREATE TABLE IF NOT EXISTS ballots (
    term TEXT, reviewer TEXT, vote TEXT, label TEXT, PRIMARY KEY (reviewer, term));
CREATE TABLE IF NOT EXISTS corrections (
    key TEXT PRIMARY KEY, reviewer TEXT, finished INTEGER, revision INTEGER, text TEXT, spans BLOB);
CREATE TABLE IF NOT EXISTS marks (
    edition INTEGER, first BLOB, length INTEGER, whole BLOB, capital INTEGER);
CREATE TABLE IF NOT EXISTS settings (name TEXT PRIMARY KEY, value);
INSERT OR IGNORE INTO settings VALUES ('salt', '"' || hex(randomblob(16)) || '"')
"""


class Conflict(ClintermError):
    """The page is out of date: someone else has changed what it shows."""


class Ballot(NamedTuple):
    term: str
    reviewer: str
    vote: str  # YES, NO or SKIP
    label: str | None = None


class Status(NamedTuple):
    reviewer: str
    finished: bool


@dataclass(frozen=True)
class Correction:
    """It has its own copy of the masked text, and so outlasts the letter's change or removal."""

    key: str
    reviewer: str
    finished: bool
    revision: int  # how many times it has been saved
    text: str
    spans: list[Span]

    def masked_as(self, text: str) -> "Correction":
        """With that text's masks as well as its own, and without the spans that they touch."""
        if text == self.text:
            return self
        both = "".join("*" if a != b else a for a, b in zip(self.text, text, strict=True))
        spans = [s for s in self.spans if both[s.start : s.end] == self.text[s.start : s.end]]
        return replace(self, text=both, spans=spans)


class Work:
    """Each method is one transaction. Nothing that holds a marked identifier is ever let in."""

    def __init__(self, path: Path) -> None:
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        if not path.exists():
            path.touch(0o600)
        self._path = path

    def _reading(self) -> AbstractContextManager[sqlite3.Connection]:
        return connected(self._path, _SCHEMA)

    def _writing(self) -> AbstractContextManager[sqlite3.Connection]:
        return connected(self._path, _SCHEMA, exclusive=True)

    def setting(self, name: str) -> Any:
        with self._reading() as db:
            return _setting(db, name)

    def set(self, name: str, value: Any) -> None:
        with self._writing() as db:
            _set(db, name, value)

    def ballots(self) -> list[Ballot]:
        """The oldest first."""
        with self._reading() as db:
            return list(map(Ballot._make, db.execute("SELECT * FROM ballots ORDER BY rowid")))

    def votes(self) -> list[Vote]:
        return [Vote(b.term, b.reviewer, b.vote == YES) for b in self.ballots() if b.vote != SKIP]

    def cast(self, ballots: Sequence[Ballot], withdrawn: Iterable[Ballot] = ()) -> list[Ballot]:
        """Gives those that were let in."""
        with self._writing() as db:
            hide = _marks(db).hider(each.term for each in ballots)
            gone = [(each.term, each.reviewer) for each in withdrawn]
            db.executemany("DELETE FROM ballots WHERE term = ? AND reviewer = ?", gone)
            clear = [each for each in ballots if hide(each.term) == each.term]
            db.executemany("REPLACE INTO ballots VALUES (?, ?, ?, ?)", clear)
        return clear

    def statuses(self) -> dict[str, Status]:
        """By the letter's key, the one saved longest ago first."""
        with self._reading() as db:
            rows = db.execute("SELECT key, reviewer, finished FROM corrections ORDER BY rowid")
            return {key: Status(reviewer, bool(finished)) for key, reviewer, finished in rows}

    def correction(self, key: str) -> Correction | None:
        with self._reading() as db:
            return next(iter(_corrections(db, "key = ?", key)), None)

    def finished(self) -> list[Correction]:
        with self._reading() as db:
            return _corrections(db, "finished")

    def correct(self, correction: Correction) -> None:
        """Save it, unless someone else has saved that revision of the letter already."""
        with self._writing() as db:
            held = _corrections(db, "key = ?", correction.key)
            if correction.revision != 1 + sum(each.revision for each in held):
                raise Conflict("This letter was changed in another tab. It is shown as it is now.")
            _save(db, correction.masked_as(_marks(db).hide(correction.text)))

    def mask_corrections(self, texts: Mapping[str, str]) -> None:
        """Add the masks of these texts, by the letter's key, to the corrections' copies."""
        with self._writing() as db:
            for each in _corrections(db):
                if (masked := each.masked_as(texts.get(each.key, each.text))) != each:
                    _save(db, masked)

    def marks(self) -> Marks:
        with self._reading() as db:
            return _marks(db)

    def mark(self, new: Iterable[Mark]) -> None:
        """Add the marks of one identifier, and take it out of the votes and corrections."""
        with self._writing() as db:
            edition = _marks(db).edition + 1
            _set(db, "edition", edition)
            db.executemany("INSERT INTO marks VALUES (?, ?, ?, ?, ?)", [(edition, *m) for m in new])
            terms = [term for (term,) in db.execute("SELECT DISTINCT term FROM ballots")]
            corrections = _corrections(db)
            hide = _marks(db).hider(terms + [each.text for each in corrections])
            db.executemany(
                "DELETE FROM ballots WHERE term = ?", [[t] for t in terms if hide(t) != t]
            )
            for each in corrections:
                if (masked := each.masked_as(hide(each.text))) != each:
                    _save(db, masked)

    def count_identifiers(self) -> int:
        with self._reading() as db:
            return db.execute("SELECT count(DISTINCT edition) FROM marks").fetchone()[0]

    def forget_latest_identifier(self) -> None:
        with self._writing() as db:
            db.execute("DELETE FROM marks WHERE edition = (SELECT max(edition) FROM marks)")


def _setting(db: sqlite3.Connection, name: str) -> Any:
    row = db.execute("SELECT value FROM settings WHERE name = ?", [name]).fetchone()
    return row and orjson.loads(row[0])


def _set(db: sqlite3.Connection, name: str, value: Any) -> None:
    db.execute("REPLACE INTO settings VALUES (?, ?)", (name, orjson.dumps(value)))


def _marks(db: sqlite3.Connection) -> Marks:
    marks = [Mark(*row[1:]) for row in db.execute("SELECT * FROM marks")]
    return Marks(_setting(db, "salt").encode(), marks, _setting(db, "edition") or 0)


def _corrections(db: sqlite3.Connection, condition: str = "1", *values: str) -> list[Correction]:
    rows = db.execute(f"SELECT * FROM corrections WHERE {condition} ORDER BY key", values)
    return [
        Correction(key, name, bool(done), revision, text, [Span(*s) for s in orjson.loads(spans)])
        for key, name, done, revision, text, spans in rows
    ]


def _save(db: sqlite3.Connection, it: Correction) -> None:
    spans = orjson.dumps([(s.start, s.end, s.label, s.assertion) for s in it.spans])
    row = (it.key, it.reviewer, it.finished, it.revision, it.text, spans)
    db.execute("REPLACE INTO corrections VALUES (?, ?, ?, ?, ?, ?)", row)
