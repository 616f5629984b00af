"""Reviewers' votes on terms, and what the majority says."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from clinterm.base.errors import ClintermError
from clinterm.base.kernels import Array
from clinterm.formats.tables import read_table

# As people type them, and as spreadsheets save ticked boxes.
ANSWERS = dict.fromkeys(("yes", "y", "true", "1"), True) | dict.fromkeys(
    ("no", "n", "false", "0"), False
)


class Vote(NamedTuple):
    term: str
    reviewer: str
    yes: bool


def read_votes(sources: Iterable[Any]) -> list[Vote]:
    """From tables of `term`, `vote` and perhaps `reviewer`. A `Vote` among them is passed on."""
    votes = []
    for source in sources:
        votes += [source] if isinstance(source, Vote) else _read(source)
    return votes


def _read(table: Any) -> list[Vote]:
    rows = read_table(table, expected=("term", "vote"))
    for name in sorted({"term", "vote"} - set(rows.names)):
        raise ClintermError(f"{rows.path} has no column named {name}. Votes need term and vote.")
    votes = []
    for line, cells in rows:
        if (answer := cells["vote"].lower()) in ("", "skip"):
            continue
        if answer not in ANSWERS or not cells["term"]:
            raise ClintermError(f"{rows.path}, line {line}: a vote needs a term, and yes or no.")
        votes.append(Vote(cells["term"], cells.get("reviewer") or "", ANSWERS[answer]))
    return votes


def majority(votes: Sequence[Vote], rows: Array, size: int) -> Array:
    """For each of `size` terms: 1 for yes, -1 for no, 0 if unvoted or tied.

    `rows` has each vote's term, or -1. A named reviewer has one vote for a term, the last.
    """
    ballots = {
        (row, vote.reviewer.casefold() or number): vote.yes
        for number, (vote, row) in enumerate(zip(votes, rows.tolist(), strict=True))
        if row >= 0
    }
    margins = np.zeros(size, np.int64)
    for (row, _), yes in ballots.items():
        margins[row] += 1 if yes else -1
    return np.sign(margins).astype(np.int8)
