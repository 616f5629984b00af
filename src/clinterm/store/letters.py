"""The masked, tagged letters of the latest `run`: a row for each batch, which is cheap to fill."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from hashlib import blake2b
from itertools import groupby, islice
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import orjson

from clinterm.base.table import Table
from clinterm.formats.tagged import Tagged
from clinterm.store.database import Schema, connected
from clinterm.store.marks import Marks
from clinterm.text.document import Abbreviation, Document

_TABLES = """
CREATE TABLE batches (first INTEGER PRIMARY KEY, keys BLOB, content BLOB);
CREATE TABLE letters (number INTEGER PRIMARY KEY, key TEXT UNIQUE);
CREATE TABLE facts (edition INTEGER, labels BLOB, remarks BLOB)
"""
SCHEMA = Schema(
    [_TABLES], "Repeat `clinterm run`, which replaces it and keeps the reviewers' work."
)


class Packed(NamedTuple):
    keys: list[str | None]  # for each document; None if it has nothing to review
    labels: set[str]
    content: bytes


class Facts(NamedTuple):
    edition: int  # of the marks that are hidden in the letters
    labels: list[str]
    remarks: Any


def pack(tagged: Tagged, originals: Sequence[Document]) -> Packed:
    """A letter's key is the hash of its original text: it outlasts new names, places and masks."""
    keys = [
        blake2b(each.text.encode(), digest_size=8).hexdigest() if each.text.strip() else None
        for each in originals
    ]
    return pack_under(keys, tagged)


def pack_under(keys: list[str | None], tagged: Tagged) -> Packed:
    columns = tagged.mentions.columns
    arrays = {n: np.ascontiguousarray(c) for n, c in columns.items() if isinstance(c, np.ndarray)}
    content = (
        [(d.id, d.text, d.abbreviations, d.columns, d.error) for d in tagged.documents],
        columns | arrays,
        {name: array.dtype.str for name, array in arrays.items()},
    )
    encoded = orjson.dumps(content, np.ndarray.tolist, orjson.OPT_SERIALIZE_NUMPY)
    return Packed(keys, set(columns["label"]), encoded)


def _unpack(content: bytes) -> Tagged:
    rows, columns, dtypes = orjson.loads(content)
    documents = [
        Document(name, text, [], [Abbreviation(**each) for each in abbreviations], kept, error)
        for name, text, abbreviations, kept, error in rows
    ]
    arrays = {name: np.array(columns[name], dtype) for name, dtype in dtypes.items()}
    return Tagged(documents, Table(columns | arrays))


class LetterWriter:
    """Fills a new file. Letters are numbered from 1, as the rows of documents.csv are."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db, self._next = db, 1
        self._labels: set[str] = set()

    def add(self, packed: Packed) -> None:
        row = (self._next, orjson.dumps(packed.keys), packed.content)
        self._db.execute("REPLACE INTO batches VALUES (?, ?, ?)", row)  # the last may be empty
        numbered = [each for each in enumerate(packed.keys, self._next) if each[1]]
        self._db.executemany("INSERT OR IGNORE INTO letters VALUES (?, ?)", numbered)
        self._next += len(packed.keys)
        self._labels |= packed.labels

    def close(self, edition: int, remarks: Any) -> None:
        row = (edition, orjson.dumps(sorted(self._labels)), orjson.dumps(remarks, str))
        self._db.execute("INSERT INTO facts VALUES (?, ?, ?)", row)


class Letters:
    """Reads the file. Of several copies of a letter, only the first has a key and is reviewed."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def facts(self) -> Facts:
        with connected(self._path, SCHEMA) as db:
            if not (row := db.execute("SELECT * FROM facts").fetchone()):
                raise sqlite3.DatabaseError("the file was emptied")
        edition, labels, remarks = row
        return Facts(edition, orjson.loads(labels), orjson.loads(remarks))

    def numbers(self) -> dict[str, int]:
        """Each letter's number, by its key."""
        with connected(self._path, SCHEMA) as db:
            return dict(db.execute("SELECT key, number FROM letters ORDER BY number"))

    def batches(self) -> Iterator[tuple[Packed, Tagged]]:
        """Each batch as it is stored, and unpacked."""
        with connected(self._path, SCHEMA) as db:
            for keys, content in db.execute("SELECT keys, content FROM batches ORDER BY first"):
                tagged = _unpack(content)
                yield Packed(orjson.loads(keys), set(tagged.mentions["label"]), content), tagged

    def find(self, keys: Iterable[str], marks: Marks) -> dict[str, Document]:
        """Those of the letters that are here, with their mentions as spans and the marks hidden."""
        query = """
            SELECT (SELECT max(first) FROM batches WHERE first <= number), number, key
            FROM letters WHERE key = ?
        """
        found: dict[str, Document] = {}
        with connected(self._path, SCHEMA) as db:
            places = sorted(row for key in keys for row in db.execute(query, [key]))
            for first, held in groupby(places, itemgetter(0)):
                batch = db.execute("SELECT content FROM batches WHERE first = ?", [first])
                tagged = _unpack(batch.fetchone()[0])
                for _, number, key in held:
                    [found[key]] = marks.hidden_in(_alone(tagged, number - first)).to_documents()
        return found


def _alone(tagged: Tagged, position: int) -> Tagged:
    document, rows = next(islice(tagged.by_document(), position, None))
    mentions = {name: column[rows] for name, column in tagged.mentions.columns.items()}
    mentions["document"] = [0] * (rows.stop - rows.start)
    return Tagged([document], Table(mentions))
