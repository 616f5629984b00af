"""From a path to its files: folders and zips in sorted order, less what is not a document."""

import os
import posixpath
import re
import stat
import sys
from array import array
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import IO

from clinterm.base.errors import ClintermError
from clinterm.formats.files import File, suffix_of
from clinterm.formats.results import holds_results

_PASSED_OVER = re.compile(
    r"(\.|~\$).*|__MACOSX|\$RECYCLE\.BIN|System Volume Information|Icon\r|ALTGENE\.eval"
    r"|(LICEN[CS]E|README|NOTICE)(\.\w+)?|(?i:thumbs\.db|desktop\.ini|.*\.(conf|lnk|tmp))",
    re.DOTALL,
)

# Where an annotation file's other parts may be, from its own folder. {} is its stem.
_TEXT = ["{}.txt", "{}.TXT", "../txt/{}.txt"]
_COMPANIONS = {
    ".ann": _TEXT,
    ".con": [*_TEXT, "{}.ast", "../ast/{}.ast"],
    ".ast": _TEXT,
    ".in": ["GENE.eval"],
}


def companions(name: str, exists: Callable[[str], bool]) -> list[str]:
    folder, stem = posixpath.split(name.rpartition(".")[0])
    places = (place.format(stem) for place in _COMPANIONS.get(suffix_of(name), ()))
    return list(filter(exists, (posixpath.normpath(posixpath.join(folder, x)) for x in places)))


class Listing:
    """A folder's or a zip's files. Only names and sizes are held, as there may be millions."""

    def __init__(
        self,
        entries: Iterator[tuple[str, int]],
        file: Callable[[str, int], File],
        folder: Path | None = None,
    ) -> None:
        self.folder = folder
        self.names: list[str] = []
        self.sizes = array("q")
        self._file = file
        for name, size in entries:
            self.names.append(name)
            self.sizes.append(size)

    def __iter__(self) -> Iterator[File]:
        annotations = [name for name in self.names if suffix_of(name) in _COMPANIONS]
        sizes = dict(zip(self.names, self.sizes, strict=True)) if annotations else {}

        def exists(name: str) -> bool:
            # i2b2's concept/ may be given without the txt/ beside it.
            if self.folder and name.startswith("../") and (self.folder / name).is_file():
                sizes[name] = (self.folder / name).stat().st_size
            return name in sizes

        parts = {name: companions(name, exists) for name in annotations}
        claimed = {part for each in parts.values() for part in each}
        for name, size in zip(self.names, self.sizes, strict=True):
            if name not in claimed:
                file = self._file(name, size)
                for part in reversed(parts.get(name, ())):
                    file.companions[suffix_of(part)] = self._file(part, sizes[part])
                yield file


def folder_listing(folder: Path) -> Listing:
    root = os.path.abspath(folder) + os.sep  # noqa: PTH100 (links stay as the user named them)
    entries = _walk(root, "", {folder.resolve()})
    return Listing(
        entries, lambda name, size: File(_legible(name), root + name, size, found=True), folder
    )


def _walk(root: str, below: str, seen: set[Path]) -> Iterator[tuple[str, int]]:
    for name in sorted(os.listdir(root + below)):  # noqa: PTH208
        if _PASSED_OVER.fullmatch(name):
            continue
        name = below + name
        try:
            status = os.stat(root + name)  # noqa: PTH116
            if stat.S_ISREG(status.st_mode):
                yield name, status.st_size
            elif stat.S_ISDIR(status.st_mode):
                folder = Path(root + name).resolve()
                if folder not in seen and not holds_results(folder):
                    seen.add(folder)
                    yield from _walk(root, name + "/", seen)
        except OSError:
            yield name, 0  # reading it fails in the same way, and names the cause


def _legible(name: str) -> str:
    """A file name that is not valid Unicode, made fit to be written as an id."""
    return name if name.isascii() else name.encode(errors="backslashreplace").decode()


@contextmanager
def zip_listing(file: File) -> Iterator[Listing]:
    from clinterm.formats.zips import open_member, open_zip

    prefix = f"{file.name}/" if file.found else ""
    with file.open() as stream, open_zip(stream, file.size) as archive:
        members = [each for each in archive.infolist() if not each.filename.endswith("/")]
        wanted = {}
        for member in members:
            name = posixpath.normpath(member.filename.replace("\\", "/")).lstrip("/")
            if not any(map(_PASSED_OVER.fullmatch, name.removeprefix("../").split("/"))):
                wanted[name] = member

        def member_file(name: str, size: int) -> File:
            source = partial(open_member, archive, wanted[name])
            return File(prefix + name, f"{file.path}/{name}", size, source, found=True)

        names = sorted(wanted, key=lambda name: name.split("/"))
        yield Listing(((name, wanted[name].file_size) for name in names), member_file)


def named_file(path: Path) -> File:
    """A file that the user named, or `-`."""
    if str(path) == "-":
        return _piped(sys.stdin.buffer, "stdin")
    if not path.exists():
        raise ClintermError(f"{path}: there is no such file or folder.")
    if not path.is_file():
        with path.open("rb") as pipe:
            return _piped(pipe, path.name)
    place = Path(os.path.abspath(path))  # noqa: PTH100
    file = File(_legible(path.name), str(place), path.stat().st_size)
    for part in reversed(companions(path.name, lambda name: (place.parent / name).is_file())):
        file.companions[suffix_of(part)] = named_file(place.parent / part)
    return file


def _piped(pipe: IO[bytes], name: str) -> File:
    """A pipe cannot be read twice, so a large one is held in a private, nameless file."""
    import shutil
    import tempfile
    import weakref

    spool = tempfile.SpooledTemporaryFile(1 << 24)  # noqa: SIM115 (closed with `rewound`)
    shutil.copyfileobj(pipe, spool)

    def rewound() -> AbstractContextManager[IO[bytes]]:
        spool.seek(0)
        return nullcontext(spool)

    weakref.finalize(rewound, spool.close)
    return File(name, name, spool.tell(), rewound)
