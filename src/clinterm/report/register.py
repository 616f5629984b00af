"""Every input of a run: whether it was read, what it is a copy of, and whose it is."""

from collections import Counter
from typing import NamedTuple

from clinterm.base.kernels import Array
from clinterm.base.table import Table
from clinterm.formats.tagged import Tagged, kept_columns
from clinterm.text.document import Document

READ, DUPLICATE, UNREADABLE = "read", "duplicate", "unreadable"


class Registration(NamedTuple):
    document: Document  # without its text
    fingerprint: int  # of the text before it was masked
    words: int
    mentions: int


def entries(tagged: Tagged, fingerprints: Array) -> list[Registration]:
    return [
        Registration(
            Document(document.id, "", columns=document.columns, error=document.error),
            fingerprint,
            len(document.text.split()),
            rows.stop - rows.start,
        )
        for (document, rows), fingerprint in zip(
            tagged.by_document(), fingerprints.tolist(), strict=True
        )
    ]


class Register:
    """Numbers the documents from 0, in the order that they are added."""

    def __init__(self, patient_column: str | None) -> None:
        self._patient_column = patient_column
        self._entries: list[Registration] = []
        self._originals: list[int] = []  # each document's first copy, which is mostly itself
        self._first_with: dict[int, int] = {}

    def add(self, batch: list[Registration]) -> None:
        self._originals += [
            self._first_with.setdefault(entry.fingerprint, number) if entry.words else number
            for number, entry in enumerate(batch, len(self._entries))
        ]
        self._entries += batch

    def totals(self) -> dict[str, int]:
        """The number with each status; then words, mentions and patients, with copies left out."""
        statuses = self._statuses()
        read = [e for e, status in zip(self._entries, statuses, strict=True) if status == READ]
        totals = dict.fromkeys((READ, DUPLICATE, UNREADABLE), 0) | Counter(statuses)
        totals["words"] = sum(entry.words for entry in read)
        totals["mentions"] = sum(entry.mentions for entry in read)
        if self._patient_column:
            readable = (entry for entry in self._entries if not entry.document.error)
            totals["patients"] = len(set(map(self._patient_of, readable)) - {""})
            totals["without_patient"] = sum(not self._patient_of(entry) for entry in read)
        return totals

    def table(self) -> Table:
        """The table of documents.csv."""
        documents = [entry.document for entry in self._entries]
        columns = {
            "document": [document.id for document in documents],
            "words": [entry.words for entry in self._entries],
            "mentions": [entry.mentions for entry in self._entries],
            "status": self._statuses(),
            "cause": [document.error for document in documents],
            "duplicate_of": [
                None if original == number else documents[original].id
                for number, original in enumerate(self._originals)
            ],
        }
        return Table(columns | kept_columns(documents, columns))

    def kept(self) -> dict[str, list[str]]:
        return kept_columns([entry.document for entry in self._entries], {})

    def _patient_of(self, entry: Registration) -> str:
        return entry.document.columns.get(self._patient_column or "", "").strip()

    def _statuses(self) -> list[str]:
        return [
            UNREADABLE if entry.document.error else READ if original == number else DUPLICATE
            for number, (entry, original) in enumerate(
                zip(self._entries, self._originals, strict=True)
            )
        ]
