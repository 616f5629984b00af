"""Files of unquoted rows, as the large vocabularies are published."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from clinterm.base.errors import ClintermError
from clinterm.formats.discovery import named_file
from clinterm.formats.limits import Unreadable

PART = re.compile(r"(?i)(.*\.RRF)\.a[a-z]((?:\.gz)?)")


def numbered_lines(path: Path) -> Iterator[tuple[int, str]]:
    try:
        yield from named_file(path).numbered_lines()
    except Unreadable as error:
        raise ClintermError(f"{path}: {error}.") from error


def malformed(path: Path, line: int, fault: str) -> ClintermError:
    return ClintermError(f"{path}: line {line} {fault}.")


def parts_of(path: Path) -> list[Path]:
    """The NLM cuts a large file into MRCONSO.RRF.aa, .ab and so on, even inside a line."""
    if found := PART.fullmatch(path.name):
        others = beside(path, f"{found[1].upper()}.*")
        return [x for x in others if (part := PART.fullmatch(x.name)) and part[2] == found[2]]
    return [path]


def _joined_lines(parts: list[Path]) -> Iterator[tuple[int, str]]:
    number, start = 0, b""
    for path in parts:
        with named_file(path).open() as stream:
            for piece in stream:
                start += piece
                if piece.endswith(b"\n"):
                    number += 1
                    yield number, start.decode("utf-8", "replace")
                    start = b""
    yield number + 1, start.decode("utf-8", "replace")


def piped_rows(path: Path, width: int) -> Iterator[list[str]]:
    """The NLM's layout: no header, and a pipe after every field."""
    parts = parts_of(path)
    for number, line in _joined_lines(parts) if len(parts) > 1 else numbered_lines(path):
        cells = line.split("|")
        if len(cells) == width + 1 and not cells[-1].strip():
            yield cells
        elif line.strip():
            raise malformed(path, number, f"should have {width} fields, each followed by |")


def tabbed_rows(path: Path, columns: Sequence[str]) -> Iterator[list[str]]:
    """The named columns of a tab-separated file in which quotation marks are ordinary text."""
    lines = (row for row in numbered_lines(path) if row[1].strip())
    number, first = next(lines, (1, ""))
    header = first.lower().split("\t")
    if missing := [name for name in columns if name.lower() not in header]:
        raise malformed(path, number, f"should be a header with the column {missing[0]}")
    places = [header.index(name.lower()) for name in columns]
    for number, line in lines:
        cells = line.split("\t")
        if len(cells) != len(header):
            raise malformed(path, number, f"has {len(cells)} fields, and the header {len(header)}")
        yield [cells[place] for place in places]


def beside(path: Path, pattern: str) -> list[Path]:
    """The files in the same folder whose upper-case name fits."""
    return sorted(each for each in path.parent.iterdir() if Path(each.name.upper()).match(pattern))
