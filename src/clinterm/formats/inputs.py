"""From whatever the user gives to batches of documents."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from hashlib import blake2b
from pathlib import Path
from typing import Any, Protocol

from clinterm.base.errors import ClintermError, UsageError
from clinterm.base.messages import log, name_unreadable
from clinterm.formats import discovery, limits
from clinterm.formats.annotations.spans import SpanCounts
from clinterm.formats.catalogue import BY_SUFFIX, LETTER, load
from clinterm.formats.decoding import encodable
from clinterm.formats.discovery import Listing
from clinterm.formats.files import File, suffix_of
from clinterm.formats.limits import Unreadable
from clinterm.formats.reading import Reading
from clinterm.formats.recognition import is_zip, recognise
from clinterm.formats.rows import as_text
from clinterm.text.document import Document

__all__ = [
    "Batches",
    "InputBatch",
    "Inputs",
    "Reading",
    "as_collection",
    "batches",
    "paths_among",
    "read",
    "text_batches",
]


class Frame(Protocol):
    """A pandas, Polars or Arrow table, or a `Table`."""

    @property
    def columns(self) -> Any: ...


# A string is a path if it names a file, and otherwise a text. A mapping is a row of a table.
Input = str | os.PathLike[str] | Document | Frame
Inputs = Input | Iterable[Input | Mapping[str, Any]]
Item = Document | File  # a File is a letter, left for the worker to read

BATCH_CHARACTERS = 2_000_000
_NUMBER = re.compile(r"[1-9][0-9]{0,17}")
_PER_DOCUMENT = 50  # so that a batch of empty documents is bounded too
_LARGE_TEXT = 1 << 16  # a larger .txt may be a whole corpus, which is cut into batches


@dataclass
class InputBatch:
    items: list[Item]
    reading: Reading

    @property
    def largest(self) -> str:
        """The id of the document that is the likeliest to exhaust memory."""
        item = max(self.items, key=_estimate)
        return item.name if isinstance(item, File) else item.id

    def read(self, *, report: bool = True) -> list[Document]:
        """The documents, in order. Unreadable ones have `error` set, and are named if `report`."""
        documents, kept = [], self.reading.kept
        for item in self.items:
            for document in _documents(item, self.reading) if isinstance(item, File) else [item]:
                try:
                    limits.check_length(len(document.text))
                except Unreadable as error:
                    document = Document(document.id, "", columns=document.columns, error=str(error))
                if document.error and report:
                    name_unreadable(document.id, document.error)
                if len(document.columns) < len(kept):  # a letter, beside a table's rows
                    document = replace(document, columns=dict.fromkeys(kept, "") | document.columns)
                documents.append(self.reading.relabel(_encodable(document)))
        return documents


def _encodable(document: Document) -> Document:
    """Python's strings, and file names in an old encoding, can hold half characters."""
    given = [document.id, document.text, document.error or "", *document.columns.values()]
    name, text, error, *cells = mended = [*map(encodable, given)]
    if mended == given:
        return document
    columns = dict(zip(document.columns, cells, strict=True))
    return replace(document, id=name, text=text, error=error or None, columns=columns)


class Batches:
    """The inputs, cut the same way each time. Nothing is read until it is iterated."""

    def __init__(self, inputs: Inputs, reading: Reading) -> None:
        self.reading = reading
        sources = [_source(each, number) for number, each in enumerate(_listed(inputs), 1)]
        named_files = [each for each in sources if isinstance(each, File)]
        parts = {part.path for file in named_files for part in file.companions.values()}
        self._sources = [x for x in sources if not (isinstance(x, File) and x.path in parts)]
        if len(self._sources) == 1 and isinstance(self._sources[0], File):
            self._sources[0].alone = True
        self.characters = sum(map(_estimate, self._sources))  # a rough guess

    def __length_hint__(self) -> int:
        return self.characters // BATCH_CHARACTERS + 1

    def __iter__(self) -> Iterator[InputBatch]:
        return self._cut(lambda item, size: False)

    def steady(self) -> Iterator[InputBatch]:
        """Half as large on average, and cut by names: a new letter changes only its own batch."""
        quarter = BATCH_CHARACTERS / 4

        def ends_batch(item: Item, size: int) -> bool:
            name = item.name if isinstance(item, File) else item.id
            lot = blake2b(name.encode("utf-8", "surrogatepass"), digest_size=4).digest()
            return size > quarter and int.from_bytes(lot) / 2**32 < _estimate(item) / quarter

        return self._cut(ends_batch)

    def _cut(self, ends_batch: Callable[[Item, int], bool]) -> Iterator[InputBatch]:
        items: list[Item] = []
        size, item = 0, None
        for item in self._items() if self.reading.lossless else self._with_unique_ids():
            items.append(item)
            size += _estimate(item)
            if size >= BATCH_CHARACTERS or ends_batch(item, size):
                yield InputBatch(items, self.reading)
                items, size = [], 0
        if items:
            yield InputBatch(items, self.reading)
        if item is None and self._sources:
            log.warning("The input holds no documents.")

    def _items(self) -> Iterator[Item]:
        for number, source in enumerate(self._sources, 1):
            if isinstance(source, Document):
                yield source
            elif isinstance(source, Listing | File):
                for file in [source] if isinstance(source, File) else source:
                    yield from _items_of(file, self.reading, 0)
            else:
                from clinterm.formats.notes import read_frame

                name = File(f"table{number}", "The table", 0, alone=len(self._sources) == 1)
                yield from read_frame(source, name, self.reading)

    def _with_unique_ids(self) -> Iterator[Item]:
        """Mentions are joined to their source by id, so a repeat of `a` becomes `a#2`."""
        seen: set[str] = set()
        repeats: Counter[str] = Counter()
        counted = 0  # ids that run 1, 2, 3... need not be held, nor one folder's paths
        for item in self._items():
            name = unique = item.name if isinstance(item, File) else item.id
            if name == str(counted + 1) and name not in seen:
                counted += 1
            elif len(self._sources) > 1 or not isinstance(item, File):
                while unique in seen or (_NUMBER.fullmatch(unique) and int(unique) <= counted):
                    repeats[name] += 1
                    unique = f"{name}#{repeats[name] + 1}"
                seen.add(unique)
            if unique != name:
                item = (
                    replace(item, name=unique)
                    if isinstance(item, File)
                    else replace(item, id=unique)
                )
            yield item
        if repeats:
            log.warning("Repeated ids: %d. Each repeat has #2, #3... added.", repeats.total())


def batches(inputs: Inputs, reading: Reading | None = None) -> Batches:
    return Batches(inputs, reading or Reading())


def text_batches(texts: Iterable[str | Document], reading: Reading) -> Iterator[InputBatch]:
    """Batches of texts, of which none is a path. They start small, so that results start soon."""
    items: list[Item] = []
    size, limit = 0, 1
    for number, text in enumerate(texts, 1):
        if not isinstance(text, str | Document):
            raise UsageError(f"Give a string or a Document, not {type(text).__name__}.")
        items.append(_source(text, number))
        size += _estimate(items[-1])
        if size >= limit:
            yield InputBatch(items, reading)
            items, size, limit = [], 0, min(4 * size, BATCH_CHARACTERS)
    if items:
        yield InputBatch(items, reading)


def read(inputs: Inputs, reading: Reading | None = None) -> list[Document]:
    """All the documents at once. Tells how many of their spans overlap or are otherwise odd."""
    documents = [document for batch in batches(inputs, reading) for document in batch.read()]
    SpanCounts.of(documents).report()
    return documents


def paths_among(inputs: Inputs) -> list[Path]:
    """The inputs that name files or folders. An iterator is left unread."""
    listed = [] if isinstance(inputs, Iterator) else _listed(inputs)
    return [each for each in listed if isinstance(each, Path)]


def as_collection(inputs: Inputs) -> Inputs:
    """For jobs over many documents, where a lone word is a mistyped folder and not a note."""
    return Path(inputs) if isinstance(inputs, str) and len(inputs.split()) == 1 else inputs


def _listed(inputs: Any) -> list[Any]:
    """The inputs one by one, each path as a Path."""
    if hasattr(inputs, "columns"):
        return [inputs]
    if hasattr(inputs, "to_pylist"):  # a column holds notes, even one that reads like a path
        return inputs.to_pylist()
    if hasattr(inputs, "dtype"):
        return [Path(each) if isinstance(each, os.PathLike) else each for each in inputs]
    if isinstance(inputs, str | os.PathLike | Document):
        inputs = [inputs]
    if isinstance(inputs, bytes | Mapping) or not isinstance(inputs, Iterable):
        raise UsageError(f"Give paths, strings or a data frame, not {type(inputs).__name__}.")
    listed = list(inputs)
    if listed and all(isinstance(each, dict) for each in listed):
        return [listed]
    # Among texts, "see scan.pdf" is one more; among paths it is a file that is missing.
    only_paths = all(_names_a_file(each) or _like_a_path(each) for each in listed)
    return [Path(each) if only_paths or _names_a_file(each) else each for each in listed]


def _names_a_file(given: Any) -> bool:
    if not isinstance(given, str):
        return isinstance(given, os.PathLike)
    return len(given) < 1000 and bool(given.strip(". ")) and os.path.exists(given)  # noqa: PTH110


def _like_a_path(given: Any) -> bool:
    if not isinstance(given, str) or "\n" in given or given.count(" ") > 3 or len(given) > 1000:
        return False
    known = suffix_of(given) in (*BY_SUFFIX, ".zip")
    return known or bool(re.fullmatch(r"\.\.?|(\.\.?|~|[A-Z]:|\\)[/\\].+|/\S+|\S+[/\\]", given))


def _source(given: Any, number: int) -> Any:
    if isinstance(given, Path):
        if str(given) == "-" or not given.is_dir():
            return discovery.named_file(given)
        listing = discovery.folder_listing(given)
        if not listing.names:
            raise ClintermError(f"{given} holds no documents.")
        return listing
    if isinstance(given, Document):
        if not all(0 <= span.start <= span.end <= len(given.text) for span in given.spans):
            raise UsageError(f"Document {given.id} has a span that lies outside its text.")
        columns = {name: as_text(value) for name, value in given.columns.items()}
        return replace(given, id=as_text(given.id), columns=columns)
    if isinstance(given, list) or hasattr(given, "columns"):
        return given
    if not isinstance(given, str) and as_text(given):  # a missing value is an empty note
        raise UsageError(f"Give paths, strings or a data frame, not {type(given).__name__}.")
    return Document(str(number), as_text(given))


def _estimate(source: Any) -> int:
    """About how many characters of text it holds."""
    if isinstance(source, Document):
        return len(source.text) + _PER_DOCUMENT
    if isinstance(source, File):
        return _characters(source.name, source.size)
    if isinstance(source, Listing):
        return sum(map(_characters, source.names, source.sizes))
    return 1000 * len(source)


def _characters(name: str, size: int) -> int:
    name = name.lower()
    if name.endswith((".gz", ".parquet", ".xlsx")):
        return 3 * size
    if name.endswith((".docx", ".doc", ".rtf", ".odt", ".pdf")):
        return max(1000, size // 10)
    return size + _PER_DOCUMENT


def _items_of(file: File, reading: Reading, depth: int) -> Iterator[Item]:
    try:
        if is_zip(file):
            if depth >= limits.ARCHIVE_NESTING:
                raise Unreadable(f"zips are nested past the limit of {depth}; unpack it first")
            with discovery.zip_listing(file.in_memory() if depth else file) as listing:
                for member in listing:
                    yield from _items_of(member, reading, depth + 1)
        elif _is_letter(file, reading):
            yield file.in_memory() if file.source else file
        else:
            yield from _documents(file, reading)
    except Unreadable as error:
        if file.alone:
            raise ClintermError(f"{file.path}: {error}.") from error
        yield Document(file.name, "", error=str(error))


def _is_letter(file: File, reading: Reading) -> bool:
    format = reading.format or BY_SUFFIX.get(file.suffix)
    if not format or format.kind != LETTER or file.companions:
        return False
    return format.name != "text" or not (file.alone or file.size > _LARGE_TEXT)


def _documents(file: File, reading: Reading) -> Iterator[Document]:
    """A file's documents. A fault stops the job only in a table or corpus that the user named."""
    essential = False
    try:
        if file.size <= _LARGE_TEXT:
            file = file.in_memory()  # one opening serves to recognise and to read
        format = recognise(file, reading)
        essential = not file.found and format.kind != LETTER
        yield from load(format.reader)(file, reading)
    except Unreadable as error:
        if essential:
            raise ClintermError(f"{file.path}: {error}.") from error
        yield Document(file.name, "", error=str(error))
    except MemoryError:
        if essential:
            raise ClintermError(f"{file.path}: {limits.OUT_OF_MEMORY}.") from None
        yield Document(file.name, "", error=limits.OUT_OF_MEMORY)
    except UsageError as error:
        if essential:
            raise
        yield Document(file.name, "", error=str(error).rstrip("."))
