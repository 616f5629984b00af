"""A review store of format 1 is migrated when it is opened, and nothing in it is lost."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from clinterm.base.errors import ClintermError
from clinterm.review.session import Session
from clinterm.store import work
from clinterm.store.tables import WORK


@pytest.fixture
def results(tmp_path):
    shutil.copytree(Path(__file__).parent / "format-1" / "review", tmp_path / "review")
    return tmp_path


def rows_in(results):
    with closing(sqlite3.connect(results / "review" / "work.sqlite")) as db:
        tables = db.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        return {name: db.execute(f"SELECT * FROM {name}").fetchall() for (name,) in tables}


def test_every_row_survives_and_the_work_can_go_on(results):
    before = rows_in(results)
    session = Session(results)
    after = rows_in(results)
    for table, rows in before.items():
        assert rows and set(rows) <= {row[: len(rows[0])] for row in after[table]}

    assert session.voting.terms().shown("glaucoma", "Ann")["vote"] == "yes"
    assert session.letters.identifiers() == [{"edition": 1, "time": None, "reviewer": None}]
    [held] = session.letters.finished()
    saved = session.letters.save(held.key, "Bo", held.revision, held.text, held.spans, False)
    assert len(saved["spans"]) == len(held.spans) > 0
    session.work.unmark(1)
    assert session.work.marks().hide("a quillon") == "a quillon"


def test_a_migration_that_fails_changes_nothing(results, monkeypatch):
    before = rows_in(results)
    monkeypatch.setattr(work, "WORK", WORK._replace(steps=[*WORK.steps, "DROP TABLE missing"]))
    with pytest.raises(ClintermError, match="cannot be used"):
        Session(results)
    assert rows_in(results) == before
