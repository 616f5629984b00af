"""The tables in which users add cues and abbreviations."""

from collections.abc import Iterator
from pathlib import Path

from clinterm.base.errors import ClintermError
from clinterm.formats.tables import read_table

LONGEST_PHRASE = 200  # characters; matching costs the square of a phrase's length


def required_rows(path: Path, phrase: str, meaning: str) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row with its line number, from a table that must have these two columns."""
    rows = read_table(path, expected=(phrase, meaning))
    if not {phrase, meaning} <= set(rows.names):
        raise ClintermError(f"{path} needs a header row with the columns {phrase} and {meaning}.")
    for line, row in rows:
        if not 0 < len(row[phrase]) <= LONGEST_PHRASE:
            raise ClintermError(
                f"{path}, line {line}: the column {phrase} needs 1 to {LONGEST_PHRASE} characters."
            )
        yield line, row
