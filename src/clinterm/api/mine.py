"""`mine`: the terms that the documents use, best first."""

from typing import Unpack

from clinterm.base.messages import log
from clinterm.base.table import Table
from clinterm.formats.catalogue import TERMS
from clinterm.formats.inputs import as_collection
from clinterm.formats.outputs import refuse_overwriting, table_format, write_table
from clinterm.pipeline.mining import Mining
from clinterm.pipeline.options import Inputs, MineOptions, Pathlike, files_read, verb
from clinterm.pipeline.process import process
from clinterm.terminology.core import core
from clinterm.terminology.hierarchy import with_hierarchy


@verb
def mine(
    inputs: Inputs,
    output: Pathlike | None = None,
    *,
    format: str | None = None,
    **options: Unpack[MineOptions],
) -> Table:
    """Rank the inputs' terms, and write the table to `output` if that is given.

    Args:
        inputs: Paths, texts, `Document`s or a data frame. A string that names a file is a path.
        output: The table to write.
        format: The output's format, if its extension does not tell it.
    """
    inputs = as_collection(inputs)
    if output is not None:
        table_format(output, format)
        refuse_overwriting(output, files_read(inputs, *options.values()))
    job = Mining(options)
    terms = job.table(job.collect(process(inputs, job, "Mining", options), "accepted"))
    if output is not None:
        unguarded = bool(options.get("keep_identifiers") or options.get("all"))
        has_hierarchy = table_format(output, format).kind == TERMS
        written = with_hierarchy(terms, core()) if has_hierarchy else terms
        write_table(written, output, format, private=unguarded)
        log.info("Terms written to %s: %s.", output, f"{len(terms):,}")
    return terms
