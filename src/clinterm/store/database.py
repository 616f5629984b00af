"""SQLite files that only their owner can read, and that say which format they hold."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from clinterm.base.errors import ClintermError

_PATIENCE = 60  # seconds to wait for another writer


class Schema(NamedTuple):
    """`steps[n]` is the SQL that takes a file from format n to the next. An empty file has 0."""

    steps: Sequence[str]
    remedy: str  # what to do if the file is damaged


@contextmanager
def connected(
    path: Path, schema: Schema, *, exclusive: bool = False
) -> Iterator[sqlite3.Connection]:
    """One transaction, which is on the disk when the block ends. An older file is migrated first.

    There is no write-ahead log and what is deleted is zeroed, so hidden text lingers nowhere.
    """
    existing = f"{path.resolve().as_uri()}?mode=rw"
    try:
        with closing(sqlite3.connect(existing, timeout=_PATIENCE, uri=True)) as db:
            db.executescript("PRAGMA secure_delete = ON; PRAGMA synchronous = EXTRA")
            if _format(db) != len(schema.steps):
                _migrate(db, path, schema.steps)
            with db:
                db.execute("BEGIN IMMEDIATE" if exclusive else "BEGIN")
                yield db
    except sqlite3.OperationalError as error:  # locked, read-only, or the disk is full
        raise ClintermError(f"The review store {path} cannot be used: {error}.") from error
    except sqlite3.DatabaseError as error:
        raise ClintermError(f"The review store {path} is damaged. {schema.remedy}") from error


def _format(db: sqlite3.Connection) -> int:
    return db.execute("PRAGMA user_version").fetchone()[0]


def _migrate(db: sqlite3.Connection, path: Path, steps: Sequence[str]) -> None:
    with db:
        db.execute("BEGIN IMMEDIATE")
        found = _format(db)  # another process may have migrated it by now
        if not 0 <= found <= len(steps):
            raise ClintermError(
                f"{path} is a review store of format {found}, and this clinterm reads "
                f"formats up to {len(steps)}. Use the clinterm that wrote it."
            )
        for step in steps[found:]:
            for statement in step.split(";"):  # `executescript` would end the transaction
                db.execute(statement)
        db.execute(f"PRAGMA user_version = {len(steps)}")
