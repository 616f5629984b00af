"""The key that `deid` writes. Nothing else can link its output back, so it is never replaced."""

from contextlib import suppress
from pathlib import Path

from clinterm.base.errors import ClintermError
from clinterm.formats.discovery import named_file
from clinterm.formats.limits import Unreadable

COLUMNS = ("id", "source", "patient", "source_patient", "days_shifted")
_HEAD = 1 << 12  # bytes of a text table in which its header must be


def is_key(path: Path) -> bool:
    if not path.is_file():
        return False
    if path.suffix.lower() in (".parquet", ".xlsx", ".gz"):
        from clinterm.formats.tables import open_table

        with suppress(ClintermError, Unreadable):
            return tuple(open_table(named_file(path), ()).names) == COLUMNS
        return False
    with path.open("rb") as file:
        header = file.readline(_HEAD)
    return all(name.encode() in header for name in COLUMNS)
