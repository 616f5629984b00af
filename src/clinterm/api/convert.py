"""`clinterm.convert`."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Unpack

from clinterm.base.errors import UsageError
from clinterm.base.messages import log
from clinterm.base.table import Table
from clinterm.formats.annotations.spans import SpanCounts
from clinterm.formats.catalogue import LETTER, TABLE, TERMS
from clinterm.formats.inputs import InputBatch, batches, paths_among
from clinterm.formats.outputs import Output, Piece, format_of, refuse_overwriting, write_table
from clinterm.formats.tables import read_table
from clinterm.formats.tagged import Tagged
from clinterm.pipeline.options import Inputs, JobOptions, Pathlike, execution, reading, verb


@verb
def convert(
    inputs: Inputs,
    output: Pathlike,
    *,
    format: str | None = None,
    concepts: Pathlike | None = None,
    **options: Unpack[JobOptions],
) -> None:
    """Write documents and their annotations in another format, or a terms.csv as TBX or SKOS.

    Nothing is hidden. What the new format has no place for is counted in a warning. A table gets a
    row for each span or, if the inputs start without spans, for each document.

    Args:
        inputs: Paths, texts, `Document`s or a data frame. A string that names a file is a path.
        output: A file or a folder.
        format: The output's format, if its extension does not tell it.
        concepts: OMOP's CONCEPT.csv, which gives an OMOP export its concept ids.
    """
    refuse_overwriting(output, inputs)
    target = format_of(output, format, "jsonl" if str(output) == "-" else None)
    if target.kind == TERMS:
        write_table(map(_terms, paths_among(inputs)), output, target.name)
        return
    source = batches(inputs, replace(reading(options), lossless=True))
    documents = target.kind == LETTER or (
        target.kind == TABLE
        and not any(each.spans for batch in islice(source, 1) for each in batch.read(report=False))
    )
    writer = Output(output, target.name, private=True, documents=documents, concepts=concepts)
    totals = SpanCounts()

    def pieces() -> Iterator[Piece]:
        for piece, counts in execution(options).map(partial(_encode, writer), source, "Converting"):
            totals.update(counts)
            yield piece

    writer.write(pieces())
    totals.report()
    log.info("Documents written to %s: %s.", output, f"{totals['documents']:,}")


def _encode(writer: Output, batch: InputBatch) -> tuple[Piece, SpanCounts]:
    documents = batch.read()
    totals = SpanCounts.of(documents)
    piece, lost = writer.encode(Tagged.from_documents(documents))
    lost["spans"] += totals["spans"] * writer.documents
    return (piece, lost), totals


def _terms(path: Pathlike) -> Table:
    rows = read_table(path, ["term"])
    if "term" not in rows.names:
        raise UsageError(f"TBX and SKOS hold terms, and {path} has no column 'term'.")
    return Table.from_rows(dict.fromkeys(rows.names), (row.values() for _, row in rows))
