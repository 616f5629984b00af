"""`tag`: mentions, with their assertion, section and code."""

from functools import cached_property, partial
from typing import Unpack

from clinterm.base.table import Table
from clinterm.formats.exports.settings import ExportSettings
from clinterm.formats.outputs import Output, Piece, refuse_overwriting
from clinterm.formats.tagged import Tagged
from clinterm.pipeline.options import (
    Inputs,
    Pathlike,
    TagFileOptions,
    TagOptions,
    export_settings,
    files_read,
    only,
    verb,
)
from clinterm.pipeline.process import Prepared, process
from clinterm.pipeline.tagging import Pipeline
from clinterm.text.document import Document


class Mentions(Table):
    """The table of mentions.csv, which also knows its documents."""

    def __init__(self, batches: list[Tagged], export: ExportSettings | None = None) -> None:
        self._export = export
        self._batches = batches or [Tagged.from_documents([])]
        whole = Table.concatenate(batch.table() for batch in self._batches)
        super().__init__(whole.columns, whole.types)

    @cached_property
    def documents(self) -> list[Document]:
        """Each input with its mentions as `spans`, and with identifiers masked unless kept."""
        return [document for batch in self._batches for document in batch.to_documents()]

    def save(self, path: Pathlike, format: str | None = None) -> None:
        """Write the mentions to a file.

        Args:
            path: The file, or for brat and i2b2 the folder.
            format: Its format, if the extension does not tell it.
        """
        output = Output(path, format, private=True, export=self._export)
        output.write(map(output.encode, self._batches))


@verb
def tag(inputs: Inputs, **options: Unpack[TagOptions]) -> Mentions:
    """Find the mentions in the inputs.

    Args:
        inputs: Paths, texts, `Document`s or a data frame. A string that names a file is a path.
    """
    batches = process(inputs, Pipeline(**options).annotate, "Tagging", options)
    return Mentions(list(batches), export_settings(options))


def _encode(pipeline: Pipeline, output: Output, prepared: Prepared) -> Piece:
    return output.encode(pipeline.annotate(prepared))


@verb
def tag_to_file(
    inputs: Inputs,
    output: Pathlike,
    *,
    format: str | None = None,
    **options: Unpack[TagFileOptions],
) -> None:
    """As `tag`, streaming to a file in flat memory.

    Args:
        inputs: Paths, texts, `Document`s or a data frame. A string that names a file is a path.
        output: A file or a folder.
        format: The output's format, if its extension does not tell it.
    """
    target = Output(output, format, private=True, export=export_settings(options))
    refuse_overwriting(output, files_read(inputs, *options.values()))
    target.write(
        process(
            inputs,
            partial(_encode, Pipeline(**only(options, TagOptions)), target),
            "Tagging",
            options,
        )
    )
