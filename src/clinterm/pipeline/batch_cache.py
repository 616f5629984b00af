"""Each batch's results, kept in `run`'s folder so that the next run does only what is new.

An entry is named by a hash of its batch's content and of the settings. Its strings include the
words of identifiers, which the guard counts, and words that reviewers have hidden. So they are
sealed with a second such hash, which is kept nowhere: only the batch's own letters unseal them.
"""

import hashlib
import logging
import re
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import date
from functools import partial
from operator import length_hint
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from clinterm import __version__
from clinterm.base import archive
from clinterm.base.cache import stamp
from clinterm.base.errors import ClintermError
from clinterm.base.messages import log
from clinterm.execution.mapping import Done, Execution
from clinterm.formats.files import File
from clinterm.formats.inputs import Batches, InputBatch, Item
from clinterm.formats.limits import Unreadable
from clinterm.pipeline.records import Records

T = TypeVar("T")

FOLDER, _SUFFIX = "cache", ".kept"
_KIND, _FORMAT = "part of a run", 1
_BAD_LUCK = re.compile(r" memory| seconds$")  # a letter that failed so may be read the next time


class BatchCache(ABC):
    """`settings` is all, besides a batch, that its results depend on. None turns the cache off."""

    def __init__(self, results: Path, settings: Any, records: Records) -> None:
        self._results, self._records, self._is_on = results, records, settings is not None
        self._program = hashlib.sha256(repr(_program()).encode()).digest()
        described = self._program, settings, log.isEnabledFor(logging.WARNING)
        self._settings = hashlib.sha256(repr(described).encode()).digest()
        self._used: set[Path] = set()

    def map(
        self, step: Callable[[InputBatch], T], batches: Batches, execution: Execution
    ) -> Iterator[T]:
        """Each batch's result, in order. A kept result's warnings are given again."""
        lookups: deque[tuple[bytes, bool]] = deque()

        def looked_up() -> Iterator[InputBatch | Done]:
            for batch in batches.steady():
                batch, key = self._keyed(batch)
                kept = self.read_batch(key)
                lookups.append((key, kept is not None))
                yield batch if kept is None else Done(kept)

        reused, expected = 0, 2 * length_hint(batches) - 1
        outcomes = execution.map(partial(_with_warnings, step), looked_up(), "Reading", expected)
        for result, warnings in outcomes:
            key, is_kept = lookups.popleft()
            reused += is_kept
            if is_kept:
                for text, unreadable in warnings:
                    log.warning("%s", text, extra={"unreadable": True} if unreadable else None)
            elif not any(_BAD_LUCK.search(text) for text, _ in warnings):
                self.write_batch(key, result, warnings)
            yield result
        if reused:
            log.info("Batches whose results were kept from the last run: %s.", f"{reused:,}")

    @abstractmethod
    def read_batch(self, key: bytes) -> Any:
        """The result and the warnings that `write_batch` was given, or None."""

    @abstractmethod
    def write_batch(self, key: bytes, result: Any, warnings: list[Any]) -> None: ...

    def key_apart(self, content: bytes) -> bytes:
        """For an entry that follows from this content, whatever the settings."""
        return self._program + hashlib.sha256(content).digest()

    def key_of(self, name: str) -> bytes:
        """For an entry that belongs to no batch. It can be read without the letters."""
        return self._settings + name.encode()

    def read(self, key: bytes) -> Any:
        """None if the entry is missing or damaged."""
        if self._is_on:
            with suppress(ClintermError, OSError, ValueError, KeyError, TypeError):
                _, arrays = archive.load(path := self._path(key), _KIND, _FORMAT)
                held = self._records.decode(_sealed(arrays["strings"], key).tobytes(), arrays)
                self._used.add(path)
                return held
        return None

    def write(self, key: bytes, value: Any) -> None:
        if self._is_on:
            (path := self._path(key)).parent.mkdir(0o700, exist_ok=True)
            text, arrays = self._records.encode(value)
            arrays["strings"] = _sealed(np.frombuffer(text, np.uint8), key)
            archive.save(path, _KIND, _FORMAT, {}, arrays, private=True)
            self._used.add(path)

    def tidy(self) -> None:
        """Remove the entries that this run has had no use for."""
        for path in entries_in(self._results) - self._used:
            path.unlink(missing_ok=True)

    def _path(self, key: bytes) -> Path:
        return self._results / FOLDER / (hashlib.sha256(key).hexdigest()[:32] + _SUFFIX)

    def _keyed(self, batch: InputBatch) -> tuple[InputBatch, bytes]:
        """The batch takes its files' bytes along, so a file that changes now is not mistaken."""
        digest, items = hashlib.sha256(self._settings), []
        for item in batch.items:
            item, about, content = _read(item)
            digest.update(repr((about, len(content))).encode())
            digest.update(content)
            items.append(item)
        return replace(batch, items=items), digest.digest()


def _with_warnings(step: Callable[[InputBatch], T], batch: InputBatch) -> tuple[T, list[Any]]:
    warnings = []

    def note(record: logging.LogRecord) -> bool:
        if record.levelno >= logging.WARNING:
            warnings.append((record.getMessage(), hasattr(record, "unreadable")))
        return True

    log.filters.insert(0, note)  # a worker's own filter stops each record
    try:
        return step(batch), warnings
    finally:
        log.removeFilter(note)


def entries_in(results: Path) -> set[Path]:
    return set((results / FOLDER).glob(f"*{_SUFFIX}"))


def contents_of(options: Mapping[str, Iterable[Any]]) -> dict[str, list[str]] | None:
    """A hash of each file that the options name, or None if one of them is an object in memory."""
    if not all(isinstance(each, str | Path) for given in options.values() for each in given):
        return None
    return {
        name: [
            hashlib.sha256(Path(x).read_bytes()).hexdigest() if Path(x).is_file() else str(x)
            for x in given
        ]
        for name, given in options.items()
    }


def _read(item: Item) -> tuple[Item, Any, bytes]:
    if not isinstance(item, File):
        about = item.id, item.spans, item.abbreviations, item.columns, item.error
        return item, about, item.text.encode("utf-8", "surrogatepass")
    try:
        item = item.in_memory()
    except Unreadable as error:  # the worker will meet it too, and report it
        return item, (item.name, str(error)), b""
    return item, item.name, item.read()


def _program() -> Any:
    """What changes with clinterm or its libraries; and the year, which tells who is over 89."""
    package, libraries = Path(archive.__file__).parents[1], Path(np.__file__).parents[1]
    files = (x for x in package.rglob("*.*") if "__pycache__" not in x.parts)
    versions = sorted(each.name for each in libraries.glob("*.dist-info"))
    return __version__, sorted(map(stamp, files)), versions, date.today().year


def _sealed(text: Any, key: bytes) -> Any:
    """Sealing twice unseals."""
    return text ^ np.frombuffer(hashlib.shake_128(key).digest(len(text)), np.uint8)
