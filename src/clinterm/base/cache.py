"""Files that are compiled on first use and kept in the user's cache."""

import hashlib
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import TypeVar

from clinterm import __version__
from clinterm.base.errors import ClintermError
from clinterm.base.files import cache_folder

T = TypeVar("T")

_KEPT = 12  # files of each kind; older ones are built again if they are wanted


def package_file(package: str, pattern: str) -> Path:
    """A data file inside an installed package, found without running any of the package's code."""
    spec = find_spec(package)
    found = sorted(Path(spec.origin).parent.glob(pattern)) if spec and spec.origin else []
    if not found:
        raise ClintermError(f"The package {package} has no {pattern}. Install clinterm again.")
    return found[-1]


def stamp(path: Path) -> tuple[str, int, int]:
    """What changes when a package is upgraded. Asking for its version takes far longer."""
    status = path.stat()
    return path.name, status.st_size, status.st_mtime_ns


def checksums(paths: Iterable[Path]) -> list[int]:
    """What changes when the package's own lists are edited."""
    return [zlib.crc32(path.read_bytes()) for path in paths]


def cached(kind: str, key: object, write: Callable[[Path], None], read: Callable[[Path], T]) -> T:
    """Read the file for this key, writing it first if it is missing or damaged.

    `write` must be atomic. Two first runs may then both write it, and either result will do.
    """
    folder = cache_folder() / "compiled"
    folder.mkdir(0o700, exist_ok=True)  # a lexicon may hold mentions from patients' letters
    digest = hashlib.sha256(repr((__version__, key)).encode()).hexdigest()
    path = folder / f"{kind}-{digest[:24]}"
    with suppress(ClintermError):
        return read(path)
    with suppress(OSError):
        for old in sorted(folder.glob(f"{kind}-*"), key=lambda each: stamp(each)[2])[:-_KEPT]:
            old.unlink()
    try:
        write(path)
    except PermissionError:  # Windows cannot replace the file that the other run has open
        if not path.exists():
            raise
    return read(path)
