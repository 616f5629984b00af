"""A file to read, whether it is on disk, in a zip or piped in, and gzipped or not."""

import io
import shutil
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, cast

from clinterm.formats.decoding import decode, decode_lines
from clinterm.formats.limits import DAMAGED, FILE_BYTES, Unreadable, check_expansion, check_size

_GZIP = b"\x1f\x8b"
_HEAD = 4096


def suffix_of(name: str) -> str:
    """A name's extension in lower case, looking past `.gz`."""
    _, dot, suffix = name.rpartition("/")[2].lower().removesuffix(".gz").rpartition(".")
    return dot and dot + suffix


@dataclass(slots=True)
class File:
    name: str  # its path below the input folder
    path: str  # where it is, for messages and, if it has no `source`, to open
    size: int
    # Its content, if that has been read, or how to open it if not by its path.
    source: bytes | Callable[[], AbstractContextManager[IO[bytes]]] | None = None
    found: bool = False  # in a folder or zip, and not named by the user
    alone: bool = False  # the job's only input
    companions: dict[str, "File"] = field(default_factory=dict)  # read with it, by suffix

    @property
    def suffix(self) -> str:
        return suffix_of(self.name)

    def row_id(self, number: int) -> str:
        return str(number) if self.alone else f"{self.name}:{number}"

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        try:
            with self._open_stored() as stored:
                gzipped = stored.read(2) == _GZIP
                stored.seek(0)
                yield self._gunzipped(stored) if gzipped else stored
        except (EOFError, zlib.error) as error:
            raise Unreadable(DAMAGED) from error
        except OSError as error:
            raise Unreadable((error.strerror or DAMAGED).lower()) from error

    @contextmanager
    def on_disk(self) -> Iterator[Path]:
        """For a reader that needs a path: its own, or that of a private copy, unpacked."""
        if self.source is None and not self.name.lower().endswith(".gz"):
            yield Path(self.path).absolute()
            return
        with TemporaryDirectory() as folder:
            with self.open() as stream, (copy := Path(folder) / "copy").open("wb") as file:
                shutil.copyfileobj(stream, file)
            yield copy

    def _open_stored(self) -> AbstractContextManager[IO[bytes]]:
        if self.source is None:
            return open(self.path, "rb")  # noqa: PTH123 (a Path costs as much as a small read)
        return io.BytesIO(self.source) if isinstance(self.source, bytes) else self.source()

    def _gunzipped(self, stored: IO[bytes]) -> IO[bytes]:
        import gzip

        stored.seek(max(0, self.size - 4))
        declared = int.from_bytes(stored.read(4), "little")
        if declared < 1100 * self.size:  # deflate can do no more: the rest are cut-off files
            check_expansion(self.size, declared)
        stored.seek(0)
        return cast(IO[bytes], gzip.GzipFile("", "rb", fileobj=stored))

    def head(self) -> bytes:
        if isinstance(self.source, bytes):
            return self.source[:_HEAD]
        with self.open() as stream:
            return stream.read(_HEAD)

    def read(self) -> bytes:
        if isinstance(self.source, bytes):
            return self.source
        check_size(self.size)
        with self.open() as stream:
            data = stream.read(self.size + 1)
            if len(data) > self.size:
                data += stream.read(FILE_BYTES)
        check_size(len(data))
        return data

    def text(self) -> str:
        return decode(self.read())

    def lines(self) -> Iterator[str]:
        with self.open() as stream:
            yield from decode_lines(stream)

    def numbered_lines(self) -> Iterator[tuple[int, str]]:
        """Each line's number and its text, without the line end."""
        return enumerate((line.rstrip("\r\n") for line in self.lines()), 1)

    def in_memory(self) -> "File":
        if isinstance(self.source, bytes):
            return self
        data = self.read()
        return File(self.name, self.path, len(data), data, self.found, self.alone, self.companions)
