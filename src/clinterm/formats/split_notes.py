"""Notes that a database has split over rows, joined again in the order of their line numbers."""

import pickle
import re
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import groupby, islice, pairwise
from operator import itemgetter

from clinterm.text.document import Document
from clinterm.text.english import zipf
from clinterm.text.lines import ends_a_sentence, is_unfinished

_SAMPLE = 200  # notes from which the way of cutting is told
_LONGEST_LINE = 200  # characters; longer rows are pieces of a size that the database allows
_LAST_WORD, _FIRST_WORD = re.compile(r"[^\W\d_]+\Z"), re.compile(r"[^\W\d_]+")

# A note whose line numbers start again, as when it was amended, is another document.
_IN_ORDER = """
    SELECT min(rowid) OVER (PARTITION BY id, version) AS note, part
    FROM (SELECT rowid, *, row_number() OVER (PARTITION BY id, line ORDER BY rowid) AS version
          FROM parts)
    ORDER BY note, line
"""


def joined(parts: Iterable[tuple[Document, float]]) -> Iterator[Document]:
    """From rows with their line numbers, in any order, to notes in the order that they begin."""
    # A database with no name is a private file that vanishes, so memory stays flat.
    with closing(sqlite3.connect("", check_same_thread=False)) as db:
        db.execute("CREATE TABLE parts (id BLOB, line REAL, part BLOB)")
        rows = ((pickle.dumps(part.id), line, pickle.dumps(part)) for part, line in parts)
        db.executemany("INSERT INTO parts VALUES (?, ?, ?)", rows)
        notes = (
            [pickle.loads(part) for _, part in group]
            for _, group in groupby(db.execute(_IN_ORDER), itemgetter(0))
        )
        while sample := list(islice(notes, _SAMPLE)):
            yield from map(_Cutting(sample).whole, sample)


class _Cutting:
    """How some notes were cut: at line ends, between words, or after a count of characters."""

    def __init__(self, notes: list[list[Document]]) -> None:
        joints = [(a.text, b.text) for note in notes for a, b in pairwise(note)]
        widths = {len(left) for left, _ in joints}
        inside_words = sum(_cuts_a_word(*each) for each in joints)
        self.has_spaces = any(a[-1:].isspace() or b[:1].isspace() for a, b in joints)
        self.by_count = 5 * inside_words > len(joints) or (len(widths) == 1 and len(joints) > 2)
        has_line_ends = any("\n" in left or "\n" in right for left, right in joints)
        self.widest = widest = max(widths, default=0)
        are_full = 2 * sum(len(left) > 0.8 * widest for left, _ in joints) > len(joints)
        self.by_line = not has_line_ends and (widest < _LONGEST_LINE or not are_full)

    def whole(self, parts: list[Document]) -> Document:
        if error := next(filter(None, (part.error for part in parts)), None):
            return replace(parts[0], text="", error=error)
        texts = [part.text for part in parts]
        text = texts[0] + "".join(self._joint(a, b) + b for a, b in pairwise(texts))
        columns = {  # some exports fill these in on one row only
            name: next(filter(None, (part.columns[name] for part in parts)), "")
            for name in parts[0].columns
        }
        return replace(parts[0], text=text, columns=columns)

    def _joint(self, left: str, right: str) -> str:
        are_untrimmed = self.has_spaces or len(left) == len(right) == self.widest
        is_counted = self.by_count and len(left) >= self.widest - 2
        if (self.by_count and are_untrimmed) or _cuts_a_word(left, right, is_counted):
            return ""
        goes_on = is_unfinished(left.rstrip()) or ends_a_sentence(right)
        if not (left and right) or (self.by_line and not self.by_count and not goes_on):
            return "\n"
        edges = left[-1:] + right[:1]
        if not re.fullmatch(r"[^\s/(-][^\s,.;:)/-]", edges) or re.fullmatch(r"\d\d", edges):
            return ""
        return " "


def _cuts_a_word(left: str, right: str, is_likely: bool = False) -> bool:
    last, first = _LAST_WORD.search(left[-40:]), _FIRST_WORD.match(right)
    if not last or not first or not (first[0].islower() or (last[0] + first[0]).isupper()):
        return False
    whole, *parts = (zipf(each.lower()) for each in (last[0] + first[0], last[0], first[0]))
    if is_likely and (whole > 2 or max(parts) < 4):
        return True
    return whole > max(0, min(parts) - 0.3) or not any(parts)
