"""`clinterm.convert`."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Unpack

from clinterm.base.errors import ClintermError, UsageError
from clinterm.base.messages import log
from clinterm.base.table import Table
from clinterm.formats.annotations.spans import SpanCounts
from clinterm.formats.catalogue import LETTER, TABLE, TERMS, Format
from clinterm.formats.inputs import InputBatch, batches, paths_among
from clinterm.formats.interchange.columns import default_columns
from clinterm.formats.outputs import (
    Output,
    Piece,
    format_of,
    refuse_overwriting,
    write_table,
    write_workbook,
)
from clinterm.formats.results import FILES, MENTIONS, Results, holds_results
from clinterm.formats.tables import read_table
from clinterm.formats.tagged import Tagged
from clinterm.pipeline.options import (
    ConvertOptions,
    Inputs,
    Pathlike,
    execution,
    export_settings,
    reading,
    verb,
)
from clinterm.query.layout import TABLES

if TYPE_CHECKING:
    from clinterm.store.folder import Store


@verb
def convert(
    inputs: Inputs,
    output: Pathlike,
    *,
    format: str | None = None,
    **options: Unpack[ConvertOptions],
) -> None:
    """Write documents and their annotations in another format, or a terms.csv as TBX or SKOS.

    Nothing is hidden. What the new format has no place for is counted in a warning. A table gets a
    row for each span or, if the inputs start without spans, for each document. A folder that `run`
    wrote, or its mentions.csv, gives the mentions that were found. The folder as .xlsx is a
    workbook with sheets of concepts, problems, medications and values.

    Args:
        inputs: Paths, texts, `Document`s or a data frame. A string that names a file is a path.
        output: A file or a folder.
        format: The output's format, if its extension does not tell it.
    """
    store = _store_of(inputs)
    own = [store.folder, *(store.results / x for x in (*FILES, TABLES))] if store else None
    refuse_overwriting(output, own or inputs)
    target = format_of(output, format, "jsonl" if str(output) == "-" else None)
    if target.kind == TERMS:
        write_table(map(_terms, paths_among(inputs)), output, target.name)
        return
    if store and target.name == "xlsx" and paths_among(inputs)[0].is_dir():
        from clinterm.pipeline.workbook import sheets

        write_workbook(sheets(store), output)
        return
    if store:
        _convert_results(store, output, target, options)
        return
    default_columns(inputs, options)
    source = batches(inputs, replace(reading(options), lossless=True))
    documents = target.kind == LETTER or (
        target.kind == TABLE
        and not any(each.spans for batch in islice(source, 1) for each in batch.read(report=False))
    )
    writer = Output(
        output, target.name, private=True, documents=documents, export=export_settings(options)
    )
    totals = SpanCounts()

    def pieces() -> Iterator[Piece]:
        for piece, counts in execution(options).map(partial(_encode, writer), source, "Converting"):
            totals.update(counts)
            yield piece

    writer.write(pieces())
    totals.report()
    log.info("Documents written to %s: %s.", output, f"{totals['documents']:,}")


def _store_of(inputs: Inputs) -> "Store | None":
    """The store behind a folder of results, which has the texts that mentions.csv lacks."""
    paths = paths_among(inputs)
    folders = [path.parent if path.name == MENTIONS else path for path in paths]
    if not any(holds_results(each) and (each / MENTIONS).exists() for each in folders):
        return None
    if len(paths) > 1:
        raise UsageError("Convert a folder of results by itself, with no other input.")
    from clinterm.store.folder import Store

    if paths[0].name == MENTIONS and Results(folders[0]).foreign([MENTIONS]):
        raise ClintermError(
            f"{paths[0]} has been edited, and the edits would be lost. To convert the mentions as "
            f"they were found, give the folder {folders[0]}."
        )
    store = Store(folders[0])
    store.stamp()  # it names the remedy if the store is missing
    return store


def _convert_results(
    store: "Store", output: Pathlike, target: Format, options: ConvertOptions
) -> None:
    settings = export_settings(store.remarks() | options)
    writer = Output(output, target.name, True, documents=target.kind == LETTER, export=settings)
    tagged = store.batches()
    if (how := reading(options)).renaming:
        tagged = (Tagged.from_documents(map(how.relabel, x.to_documents())) for x in tagged)
    writer.write(map(writer.encode, tagged))
    log.info("The mentions in %s are written to %s.", store.results, output)


def _encode(writer: Output, batch: InputBatch) -> tuple[Piece, SpanCounts]:
    documents = batch.read()
    totals = SpanCounts.of(documents)
    piece, lost = writer.encode(Tagged.from_documents(documents))
    lost["spans"] += totals["spans"] * writer.documents
    return (piece, lost), totals


def _terms(path: Pathlike) -> Table:
    from clinterm.terminology.core import core
    from clinterm.terminology.hierarchy import with_hierarchy

    rows = read_table(path, ["term"])
    if "term" not in rows.names:
        raise UsageError(f"TBX and SKOS hold terms, and {path} has no column 'term'.")
    terms = Table.from_rows(dict.fromkeys(rows.names), (row.values() for _, row in rows))
    return with_hierarchy(terms, core())
