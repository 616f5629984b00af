"""Parquet, a row group for each part."""

from collections.abc import Iterable
from contextlib import ExitStack
from typing import IO

from clinterm.base.table import Table
from clinterm.formats.catalogue import Writer
from clinterm.formats.exports.parts import alike


def _save(parts: Iterable[Table], file: IO[bytes]) -> None:
    import pyarrow
    from pyarrow.parquet import ParquetWriter

    with ExitStack() as stack:
        writer = None
        for part in alike(parts):
            table = part.to_arrow()
            if writer is None:
                schema = pyarrow.schema(
                    (x.name, "string" if x.type == "null" else x.type) for x in table.schema
                )
                writer = stack.enter_context(ParquetWriter(file, schema, compression="zstd"))
            writer.write_table(table.cast(writer.schema))


WRITER = Writer(_save, table=lambda table: table)
