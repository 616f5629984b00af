"""SQLite files that only their owner can read, and that say which format they hold."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from clinterm.base.errors import ClintermError

FORMAT = 1
_PATIENCE = 60  # seconds to wait for another writer


@contextmanager
def connected(
    path: Path, schema: str = "", *, exclusive: bool = False
) -> Iterator[sqlite3.Connection]:
    """One transaction, which is on the disk when the block ends. An empty file gets the schema.

    There is no write-ahead log and what is deleted is zeroed, so hidden text lingers nowhere.
    """
    existing = f"{path.resolve().as_uri()}?mode=rw"
    try:
        with closing(sqlite3.connect(existing, _PATIENCE, uri=True)) as db:
            db.executescript("PRAGMA secure_delete = ON; PRAGMA synchronous = EXTRA")
            (found,) = db.execute("PRAGMA user_version").fetchone()
            if not found and schema:
                db.executescript(f"BEGIN IMMEDIATE; {schema}; PRAGMA user_version = {FORMAT}; END")
            elif found != FORMAT:
                raise ClintermError(
                    f"{path} is a review store of format {found}, and this clinterm reads "
                    f"format {FORMAT}. Use the clinterm that wrote it."
                )
            with db:
                db.execute("BEGIN IMMEDIATE" if exclusive else "BEGIN")
                yield db
    except sqlite3.DatabaseError as error:
        raise ClintermError(f"The review store {path} cannot be used: {error}.") from error
