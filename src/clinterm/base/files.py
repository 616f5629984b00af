"""Files that appear whole or not at all, the package's data, and the user's cache."""

import atexit
import os
import platform
import re
import secrets
import shutil
import tempfile
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from platformdirs import user_cache_path

from clinterm.base.messages import log

DATA = Path(__file__).parent.parent / "data"
_ABANDONED = 24 * 3600  # seconds after which a draft is taken to have no writer
_WRITER = re.compile(r"\.(?P<machine>[0-9a-f]{8})-(?P<process>\d{1,9})-[0-9a-f]{8}\.partial")


def cache_folder() -> Path:
    """The user's cache or, if that cannot be written, a folder that lasts as long as the job."""
    folder = Path(os.environ.get("CLINTERM_CACHE") or user_cache_path("clinterm", appauthor=False))
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    if folder.is_dir() and os.access(folder, os.W_OK):
        return folder
    log.warning(
        "%s cannot be written, so every start has to compile. Set CLINTERM_CACHE to a folder that "
        "can be.",
        folder,
    )
    os.environ["CLINTERM_CACHE"] = temporary = tempfile.mkdtemp()  # the workers inherit it
    atexit.register(shutil.rmtree, temporary, ignore_errors=True)
    return Path(temporary)


def listed(name: str) -> list[str]:
    """The lines of one of the package's lists, less blank lines and `#` comments."""
    lines = (DATA / name).read_text("utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def draft_for(path: Path) -> Path:
    """A hidden name beside `path`. Drafts that a kill left may hold letters, and are removed."""
    path.parent.mkdir(parents=True, exist_ok=True)
    stem = f".{path.name[:50]}."  # a name may already be as long as the system allows
    machine = f"{zlib.crc32(platform.node().encode()):08x}"
    for old in path.parent.glob(".*.partial*"):
        writer = _WRITER.search(old.name)
        if writer and int(writer["process"]) == os.getpid() and writer["machine"] == machine:
            continue
        with suppress(OSError):
            if _has_ended(writer, old, machine) if writer else old.name.startswith(stem):
                shutil.rmtree(old) if old.is_dir() else old.unlink()
    return path.with_name(f"{stem}{machine}-{os.getpid()}-{secrets.token_hex(4)}.partial")


def _has_ended(writer: re.Match[str], draft: Path, machine: str) -> bool:
    """Only a process on this machine can be asked after. For others, the draft's age must tell."""
    import psutil

    if writer["machine"] == machine and not psutil.pid_exists(int(writer["process"])):
        return True
    return time.time() - draft.stat().st_mtime > _ABANDONED


@contextmanager
def atomic(path: Path, *, private: bool = False) -> Iterator[Path]:
    """Give a temporary path to write, and move it to `path` only if the block succeeds.

    A private file can be read by its owner alone, from its first byte.
    """
    path = path.resolve() if path.is_symlink() else path  # the link stays, as /dev/stdout must
    partial = draft_for(path)
    partial.touch(0o600 if private else 0o666, exist_ok=False)
    try:
        yield partial
        with partial.open("r+b") as written:
            os.fsync(written.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
