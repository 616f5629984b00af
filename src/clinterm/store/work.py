"""What reviewers have done: votes, corrected letters and marked identifiers. `run` keeps it."""

import sqlite3
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from clinterm.base.errors import ClintermError
from clinterm.mining.votes import Vote
from clinterm.store.corrections import Correction
from clinterm.store.database import connected
from clinterm.store.marks import Mark, Marks
from clinterm.store.tables import WITH_PLACES, WITH_TERMS, WORK
from clinterm.terminology.core import core
from clinterm.text.document import Document

YES, NO, SKIP = "yes", "no", "skip"
CHANGED_ELSEWHERE = (
    "That was not saved, as this letter was changed in another tab. It is shown as it is now."
)


class Conflict(ClintermError):
    """The page is out of date: someone else has changed what it shows."""


class Ballot(NamedTuple):
    term: str
    reviewer: str
    vote: str  # YES, NO or SKIP
    label: str | None = None
    concept: str | None = None  # of which the term is another name
    parent: str | None = None  # or else beneath which it is a new concept


class Status(NamedTuple):
    reviewer: str
    finished: bool


class Origin(NamedTuple):
    """Who marked an identifier, and where. Format 1 did not record it."""

    reviewer: str | None = None
    key: str | None = None  # the letter's
    start: int | None = None
    end: int | None = None


class Identifier(NamedTuple):
    edition: int
    time: str | None
    origin: Origin


class Work:
    """Each method is one transaction. Nothing that holds a marked identifier is ever let in."""

    def __init__(self, path: Path) -> None:
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        if not path.exists():
            path.touch(0o600)
        self._path = path

    def _reading(self) -> AbstractContextManager[sqlite3.Connection]:
        return connected(self._path, WORK)

    def _writing(self) -> AbstractContextManager[sqlite3.Connection]:
        return connected(self._path, WORK, exclusive=True)

    def setting(self, name: str) -> Any:
        with self._reading() as db:
            return _setting(db, name)

    def set(self, name: str, value: Any) -> None:
        with self._writing() as db:
            _set(db, name, value)

    def editions(self) -> tuple[Any, ...]:
        """Of the marks, the order of the terms and the ballots. Each rises with every change."""
        with self._reading() as db:
            return tuple(_setting(db, name) for name in ("edition", "orders", "polls"))

    # Votes

    def ballots(self) -> list[Ballot]:
        """The oldest first."""
        with self._reading() as db:
            return _ballots(db, "ballots")

    def votes(self) -> list[Vote]:
        return _as_votes(self.ballots())

    def cast(self, ballots: Sequence[Ballot], withdrawn: Iterable[Ballot] = ()) -> None:
        with self._writing() as db:
            _cast(db, ballots, withdrawn)

    def cast_sheet(self, changes: Sequence[tuple[Ballot, Ballot | None]]) -> None:
        """Each ballot comes with the one that it replaces, if any, which `undo_sheet` restores."""
        with self._writing() as db:
            earlier, sheet = dict(changes), _next(db, "sheets")
            rows = [
                (*each, *(old[2:] if (old := earlier[each]) else (None,) * 4), sheet)
                for each in _cast(db, list(earlier), filter(None, earlier.values()))
            ]
            db.executemany(f"INSERT INTO sheet_ballots VALUES (?{', ?' * 10})", rows)

    def sheets(self) -> dict[int, list[Ballot]]:
        """The ballots that each sheet brought, by the sheet's number."""
        found: dict[int, list[Ballot]] = {}
        with self._reading() as db:
            for row in db.execute("SELECT * FROM sheet_ballots ORDER BY rowid"):
                found.setdefault(row[-1], []).append(_ballot(row))
        return found

    def undo_sheet(self, sheet: int) -> None:
        """Ballots that were changed after the sheet was read stay as they are."""
        with self._writing() as db:
            standing = set(_ballots(db, "ballots"))
            rows = db.execute("SELECT * FROM sheet_ballots WHERE sheet = ?", [sheet])
            undone = {_ballot(row): row[6:10] for row in rows if _ballot(row) in standing}
            _cast(db, [Ballot(*each[:2], *old) for each, old in undone.items() if old[0]], undone)
            db.execute("DELETE FROM sheet_ballots WHERE sheet = ?", [sheet])

    def ranked_votes(self) -> list[Vote]:
        """The votes by which the terms were last re-ranked."""
        with self._reading() as db:
            return _as_votes(_ballots(db, "ranked_ballots"))

    def rank_by_votes(self) -> None:
        with self._writing() as db:
            db.execute("DELETE FROM ranked_ballots")
            db.execute("INSERT INTO ranked_ballots SELECT * FROM ballots ORDER BY rowid")
            _next(db, "orders")

    def rank_by_weights(self, weights: Mapping[str, float]) -> None:
        with self._writing() as db:
            _set(db, "weights", weights)
            _next(db, "orders")

    # Corrections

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
        """Save it, unless the letter has been saved or further masked since it was read."""
        with self._writing() as db:
            revision = sum(each.revision for each in _corrections(db, "key = ?", correction.key))
            text = _marks(db).hide_letter(correction.text)
            if (correction.revision, correction.text) != (revision + 1, text):
                raise Conflict(CHANGED_ELSEWHERE)
            db.execute("REPLACE INTO corrections VALUES (?, ?, ?, ?, ?, ?, ?, ?)", correction.row())

    # Marked identifiers

    def marks(self) -> Marks:
        with self._reading() as db:
            return _marks(db)

    def mark(self, new: Iterable[Mark], origin: Origin | None = None) -> None:
        """Add the marks of one identifier, and cover the votes and corrections that hold it."""
        with self._writing() as db:
            edition, now = _next(db, "edition"), datetime.now(UTC).isoformat(timespec="seconds")
            reviewer, *place = origin or Origin()
            row = (edition, reviewer, now, *place)
            db.execute("INSERT INTO identifiers VALUES (?, ?, ?, ?, ?, ?)", row)
            db.executemany("INSERT INTO marks VALUES (?, ?, ?, ?, ?)", [(edition, *m) for m in new])
            _cover_ballots(db, _marks(db))
            _remask(db, {})

    def identifiers(self) -> list[Identifier]:
        """The latest first."""
        with self._reading() as db:
            rows = db.execute("SELECT * FROM identifiers ORDER BY edition DESC")
            return [Identifier(n, time, Origin(who, *place)) for n, who, time, *place in rows]

    def unmark(self, edition: int) -> None:
        """The store does not hold the words, so only the next run can bring them back."""
        with self._writing() as db:
            for table in ("marks", "identifiers"):
                db.execute(f"DELETE FROM {table} WHERE edition = ?", [edition])

    def follow(self, letters: Mapping[str, Document], terms: Iterable[str]) -> None:
        """Mask the corrections as these letters are, by key, and uncover votes on these terms."""
        with self._writing() as db:
            _remask(db, letters)
            _uncover_ballots(db, _marks(db).hash_of, terms)


def _setting(db: sqlite3.Connection, name: str) -> Any:
    row = db.execute("SELECT value FROM settings WHERE name = ?", [name]).fetchone()
    return row and orjson.loads(row[0])


def _set(db: sqlite3.Connection, name: str, value: Any) -> None:
    db.execute("REPLACE INTO settings VALUES (?, ?)", (name, orjson.dumps(value)))


def _next(db: sqlite3.Connection, counter: str) -> int:
    _set(db, counter, number := (_setting(db, counter) or 0) + 1)
    return number


def _marks(db: sqlite3.Connection) -> Marks:
    marks = [Mark(*row[1:]) for row in db.execute("SELECT * FROM marks")]
    return Marks(_setting(db, "salt").encode(), marks, _setting(db, "edition") or 0)


def _ballots(db: sqlite3.Connection, table: str) -> list[Ballot]:
    return list(map(_ballot, db.execute(f"SELECT * FROM {table} ORDER BY rowid")))


def _ballot(row: Sequence[Any]) -> Ballot:
    """It has no place while the concept that it names is hidden."""
    return Ballot._make(None if isinstance(cell, bytes) else cell for cell in row[:6])


def _as_votes(ballots: Iterable[Ballot]) -> list[Vote]:
    return [Vote(b.term, b.reviewer, b.vote == YES) for b in ballots if b.vote != SKIP]


def _cast(
    db: sqlite3.Connection, ballots: Sequence[Ballot], withdrawn: Iterable[Ballot]
) -> list[Ballot]:
    """Gives those that were let in."""
    hide = _marks(db).hider(each.term for each in ballots)
    db.executemany(
        "DELETE FROM ballots WHERE term = ? AND reviewer = ?", [b[:2] for b in withdrawn]
    )
    clear = [each for each in ballots if hide(each.term) == each.term]
    db.executemany("REPLACE INTO ballots VALUES (?, ?, ?, ?, ?, ?)", clear)
    _next(db, "polls")
    return clear


def _cover_ballots(db: sqlite3.Connection, marks: Marks) -> None:
    def is_hidden(name: Any) -> bool:
        """A built-in name is no patient's."""
        return isinstance(name, str) and marks.hide(name) != name and not core().get(name)

    terms = {term for table in WITH_TERMS for (term,) in db.execute(f"SELECT term FROM {table}")}
    hide = marks.hider(terms)
    hidden = {term for term in terms if hide(term) != term}
    held = db.execute("SELECT * FROM ballots ORDER BY rowid")
    rows = [(marks.hash_of(term), *rest) for term, *rest in held if term in hidden]
    db.executemany("REPLACE INTO covered_ballots VALUES (?, ?, ?, ?, ?, ?)", rows)
    _rename_places(db, lambda name: marks.hash_of(name) if is_hidden(name) else name)
    for table in WITH_TERMS:
        db.executemany(f"DELETE FROM {table} WHERE term = ?", [[term] for term in hidden])
    _next(db, "polls")


def _uncover_ballots(
    db: sqlite3.Connection, hash_of: Callable[[str], bytes], terms: Iterable[str]
) -> None:
    covered = db.execute("SELECT * FROM covered_ballots").fetchall()
    listed = {hash_of(term): term for term in terms} if covered else {}
    back = [Ballot(listed[hashed], *rest) for hashed, *rest in covered if hashed in listed]
    rows = [(hash_of(each.term), each.reviewer) for each in _cast(db, back, ())]
    db.executemany("DELETE FROM covered_ballots WHERE hash = ? AND reviewer = ?", rows)
    names = listed | {hash_of(each.term): each.term for each in _ballots(db, "ballots")}
    _rename_places(db, lambda name: names.get(name, name))


def _rename_places(db: sqlite3.Connection, renamed: Callable[[Any], Any]) -> None:
    for table, column in WITH_PLACES:
        names = db.execute(f"SELECT DISTINCT {column} FROM {table} WHERE {column} NOT NULL")
        changes = [(new, name) for (name,) in names if (new := renamed(name)) != name]
        db.executemany(f"UPDATE {table} SET {column} = ? WHERE {column} = ?", changes)


def _corrections(db: sqlite3.Connection, condition: str = "1", *values: str) -> list[Correction]:
    rows = db.execute(f"SELECT * FROM corrections WHERE {condition} ORDER BY key", values)
    return list(map(Correction.from_row, rows))


def _remask(db: sqlite3.Connection, letters: Mapping[str, Document]) -> None:
    """Give each correction its letter's text, or else its own, with the marks hidden in it."""
    corrections = _corrections(db)
    sources = [letters.get(each.key) or Document("", each.text) for each in corrections]
    texts = _marks(db).hidden_in_letters([source.text for source in sources])
    for each, source, text in zip(corrections, sources, texts, strict=True):
        if (changed := each.with_text(text, source.spans)) is not each:
            query = "UPDATE corrections SET text = ?, spans = ?, covered = ? WHERE key = ?"
            db.execute(query, (*changed.row()[4:7], each.key))
