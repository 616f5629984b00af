"""Writing a folder of files, one or more for each document, whole or not at all."""

import re
import shutil
import zlib
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import unquote

from clinterm.base.errors import ClintermError
from clinterm.base.files import draft_for

Entry = tuple[str, dict[str, str]]  # a document's id, and each file's name pattern and text

_MANIFEST = ".clinterm-written"  # each file's checksum: what may be replaced next time
# What Windows or a folder's reader would not take as it stands.
_UNSAFE = re.compile(
    r'[\x00-\x1f<>:"\\|?*]|%(?=[0-9A-Fa-f]{2})|(?:^|(?<=/))[./~ ]|[. ](?=/)|/$'
    r"|(?:^|(?<=/))(?=(?i:con|prn|aux|nul|com\d|lpt\d|readme|licen[cs]e|notice)(?:[./]|$))."
)


def id_of(name: str) -> str:
    """The id of the document that was written under this file name."""
    return unquote(name.rpartition(".")[0])


def _stem(document: str) -> str:
    """An id as a relative path that stays inside the folder."""
    return _UNSAFE.sub(lambda found: f"%{ord(found[0]):02X}", document) or "%20"


def write_folder(folder: Path, entries: Iterable[Entry], private: bool) -> None:
    _refuse_foreign(folder)
    folder = folder.resolve()
    partial = draft_for(folder)
    earlier = partial.with_suffix(".earlier")
    partial.mkdir(0o700 if private else 0o777)
    try:
        with (partial / _MANIFEST).open("w", encoding="utf-8") as manifest:
            for document, files in entries:
                for name, data in _write_files(partial, _stem(document), files, private):
                    manifest.write(f"{zlib.crc32(data)} {name}\n")
        _refuse_foreign(folder)
        if folder.exists():
            folder.rename(earlier)
        partial.rename(folder)
    finally:
        if earlier.exists() and not folder.exists():
            earlier.rename(folder)
        for leftover in (partial, earlier):
            shutil.rmtree(leftover, ignore_errors=True)


def _write_files(
    folder: Path, stem: str, files: dict[str, str], private: bool
) -> list[tuple[str, bytes]]:
    unique, repeat = stem, 1
    while any((folder / pattern.format(unique)).exists() for pattern in files):
        repeat += 1
        unique = f"{stem}#{repeat}"
    written = [(pattern.format(unique), text.encode()) for pattern, text in files.items()]
    for name, data in written:
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(0o600 if private else 0o666)
        path.write_bytes(data)
    return written


def _refuse_foreign(folder: Path) -> None:
    """A folder is replaced only if all that it holds is as clinterm wrote it."""
    if folder.is_file():
        raise ClintermError(f"{folder} is a file, and this format is written as a folder.")
    manifest = folder / _MANIFEST
    ours = set(manifest.read_text("utf-8").split("\n")) if manifest.exists() else set()
    for path in folder.rglob("*"):
        name = path.relative_to(folder).as_posix()
        if not path.is_file() or path.name in (_MANIFEST, ".DS_Store"):
            continue
        if not ours or f"{zlib.crc32(path.read_bytes())} {name}" not in ours:
            raise ClintermError(
                f"{folder} holds {name}, which clinterm did not write or which was edited since. "
                "Give a new or an empty folder."
            )
