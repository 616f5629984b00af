"""Files that appear whole or not at all, the package's data, and the user's cache."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_cache_path

DATA = Path(__file__).parent.parent / "data"


def cache_folder() -> Path:
    folder = Path(os.environ.get("CLINTERM_CACHE") or user_cache_path("clinterm", appauthor=False))
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def listed(name: str) -> list[str]:
    """The lines of one of the package's lists, less blank lines and `#` comments."""
    lines = (DATA / name).read_text("utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("#")]


@contextmanager
def atomic(path: Path, *, private: bool = False) -> Iterator[Path]:
    """Give a temporary path to write, and move it to `path` only if the block succeeds.

    A private file can be read by its owner alone, from its first byte.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{secrets.token_hex(4)}.partial")
    partial.touch(0o600 if private else 0o666, exist_ok=False)
    try:
        yield partial
        with partial.open("r+b") as written:
            os.fsync(written.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
