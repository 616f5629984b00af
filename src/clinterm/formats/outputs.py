"""Where results go, and in which format. An output appears whole or not at all."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from itertools import takewhile
from pathlib import Path
from typing import IO, Any, cast

from clinterm.base.errors import UsageError
from clinterm.base.files import atomic
from clinterm.base.messages import log
from clinterm.base.table import Table
from clinterm.formats.catalogue import (
    BY_SUFFIX,
    EXPORT,
    FORMATS,
    TABLE,
    TERMS,
    WRITTEN,
    Format,
    Writer,
    load,
    named,
)
from clinterm.formats.discovery import named_file
from clinterm.formats.exports.settings import ExportSettings
from clinterm.formats.files import suffix_of
from clinterm.formats.folders import write_folder
from clinterm.formats.inputs import Inputs, paths_among
from clinterm.formats.keys import is_key
from clinterm.formats.results import Results, holds_results
from clinterm.formats.tagged import Tagged

Pathlike = str | Path
Piece = tuple[Any, Counter[str]]  # a batch as its writer encodes it, and what that left out

_UNASSERTED = "mentions with no assertion"


class Output:
    """A file, a folder or `-` for standard output, to which batches of results are written.

    With `documents`, the texts are the result: a table gets a row for each document and not for
    each mention, and the default is plain text. `export` holds the settings of OMOP and FHIR.
    """

    def __init__(
        self,
        path: Pathlike,
        format: str | None = None,
        private: bool = False,
        *,
        documents: bool = False,
        export: ExportSettings | None = None,
    ) -> None:
        self.path, self.private, self.documents = Path(path), private, documents
        self.export = export or ExportSettings()
        default = "text" if documents else "jsonl" if str(path) == "-" else None
        self.format = format_of(path, format, default)
        if self.format.kind == TERMS:
            raise UsageError(f"{self.format.name} holds terms: it is for `clinterm mine`.")
        if self.format.name == "text" and not documents:
            raise UsageError(
                "Plain text holds no mentions. Write .csv or .jsonl, or give `format=`."
            )

    def _writer(self) -> Writer:
        writer = load(self.format.writer)
        if self.format.name == "omop":  # a layout, for any kind of table
            return writer(load(table_format(self.path, default="csv").writer), self.export)
        return writer(self.export) if self.format.kind == EXPORT else writer

    def encode(self, tagged: Tagged) -> Piece:
        writer, lost = self._writer(), Counter[str]()
        if self.format.kind == EXPORT and len(tagged.mentions):
            given = tagged.mentions.columns.get("assertion", ())
            lost[_UNASSERTED] = len(tagged.mentions) - sum(map(bool, given))
        if writer.documents:
            return writer.documents(tagged, lost), lost
        assert writer.table
        columns = tagged.mentions.columns
        lost["gaps in discontinuous spans"] += sum(map(bool, columns.get("fragments", ())))
        lost.update(f"{x} fields" for each in columns.get("extra", ()) for x in each or ())
        return writer.table(tagged.documents_table() if self.documents else tagged.table()), lost

    def write(self, pieces: Iterable[Piece]) -> None:
        writer, lost = self._writer(), Counter[str]()

        def encoded() -> Iterator[Any]:
            empty = True
            for piece, left_out in pieces:
                empty = False
                lost.update(left_out)
                yield piece
            if empty:  # a table still has its header
                yield self.encode(Tagged.from_documents([]))[0]

        single = _is_stream(self.path) or suffix_of(self.path.name) == ".txt"
        if writer.save and (single or not writer.files):
            with _opened(self.path, self.private) as file:
                writer.save(encoded(), file)
        elif writer.files and not _is_stream(self.path):
            write_folder(self.path, writer.files(encoded()), self.private)
        else:
            raise UsageError(
                f"{self.format.name} is a folder of files: give a folder as `output=`."
            )
        if unasserted := lost.pop(_UNASSERTED, 0):
            log.warning(
                "Mentions with no assertion, which are exported as facts even if the text denies "
                "them: %s. To have their context read, use `clinterm tag` with `keep_spans=True`.",
                f"{unasserted:,}",
            )
        if +lost:
            listed = ", ".join(f"{what} ({count:,})" for what, count in sorted((+lost).items()))
            log.warning(
                "%s has no place for: %s. JSONL holds everything.", self.format.name, listed
            )


def format_of(path: Pathlike, format: str | None, default: str | None = None) -> Format:
    """The format that is named, or else the extension's, or else the default."""
    suffix = suffix_of(Path(path).name)
    if format:
        chosen = named(format, WRITTEN)
        return FORMATS["bioc-json"] if (chosen.name, suffix) == ("bioc", ".json") else chosen
    for each in WRITTEN.values():
        if suffix in each.suffixes.split()[: 1 if each.name == "xlsx" else None]:
            return each
    if default and suffix not in BY_SUFFIX and suffix != ".zip":
        return FORMATS[default]
    raise UsageError(
        f"{path}: end its name in .csv, .jsonl, .parquet or .xlsx, "
        f"or give `format=`, one of: {', '.join(WRITTEN)}."
    )


def table_format(path: Pathlike, format: str | None = None, default: str | None = None) -> Format:
    """The format in which `write_table` would write. Ask before a long job, to fail early."""
    chosen = format_of(path, format, "csv" if str(path) == "-" else default)
    if chosen.kind not in (TABLE, TERMS) and chosen.name != "jsonl":
        raise UsageError(
            f"A table cannot be written as {chosen.name}. "
            "Use .csv, .tsv, .jsonl, .parquet or .xlsx, or for terms .tbx or .ttl."
        )
    return chosen


def write_table(
    table: Table | Iterable[Table], path: Pathlike, format: str | None = None, private: bool = False
) -> None:
    """Write a table, or one that comes in parts with the same columns."""
    writer = load(table_format(path, format).writer)
    with _opened(Path(path), private) as file:
        writer.save(map(writer.table, [table] if isinstance(table, Table) else table), file)


def write_workbook(sheets: Mapping[str, Iterable[Table]], path: Pathlike) -> None:
    """Write a private Excel workbook of several tables, each of which comes in parts."""
    with _opened(Path(path), private=True) as file:
        load("exports.excel.save_sheets")(sheets, file)


def refuse_overwriting(output: Pathlike | None, inputs: Inputs) -> None:
    """Stop if the output is an input, a key or an edited result, or is in an input folder."""
    if output is None or _is_stream(Path(output)) or not Path(output).exists():
        return
    target = Path(output).resolve()
    if is_key(target):
        raise UsageError(f"{output} is a key, which is never overwritten. Write to another place.")
    for path in filter(Path.exists, paths_among(inputs)):
        parts = named_file(path).companions.values() if path.is_file() else ()
        named_by_user = [path, *(Path(part.path) for part in parts)]
        if any(map(target.samefile, named_by_user)) or _is_read_from(path, target):
            raise UsageError(f"{output} would overwrite an input. Write to another place.")
    if results := Results.holding(target):
        results.check([target.name])


def _is_read_from(folder: Path, target: Path) -> bool:
    below = list(takewhile(lambda each: not each.samefile(folder), [target, *target.parents]))
    if len(below) > len(target.parents) or any(map(holds_results, below)):
        return False
    return target.is_file() or any(target.iterdir())


def _is_stream(path: Path) -> bool:
    return str(path) == "-" or path.is_fifo() or path.is_char_device()


@contextmanager
def _opened(path: Path, private: bool) -> Iterator[IO[bytes]]:
    if str(path) == "-":
        sys.stdout.flush()
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    if path.is_dir():
        raise UsageError(f"{path} is a folder, and this format is written as one file.")
    with ExitStack() as stack:
        if _is_stream(path):
            target = path
        elif results := Results.holding(path):  # or the new file would pass for an edited one
            shared = () if private else [path.name]
            target = stack.enter_context(results.replacing([path.name], shared))[path.name]
        else:
            target = stack.enter_context(atomic(path, private=private))
        file: IO[bytes] = stack.enter_context(target.open("wb"))
        if path.suffix.lower() == ".gz":
            import gzip

            file = cast(IO[bytes], stack.enter_context(gzip.GzipFile("", "wb", 3, file, mtime=0)))
        yield file
