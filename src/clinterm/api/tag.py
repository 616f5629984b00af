"""`tag`: mentions, with their assertion, section and code."""

from dataclasses import dataclass
from functools import cached_property
from typing import Unpack

from clinterm.api.annotator import Annotator
from clinterm.api.options import Inputs, Pathlike, TagOptions, files_read
from clinterm.api.pipeline import Prepared, process
from clinterm.base.table import Table
from clinterm.formats.outputs import Output, Piece, refuse_overwriting
from clinterm.formats.tagged import Tagged
from clinterm.text.document import Document


class Mentions(Table):
    """The table of mentions.csv, which also knows its documents."""

    def __init__(self, batches: list[Tagged]) -> None:
        self._batches = batches or [Tagged.from_documents([])]
        super().__init__(Table.concatenate(batch.table() for batch in self._batches).columns)

    @cached_property
    def documents(self) -> list[Document]:
        """Each input with its mentions as `spans`, and with identifiers masked unless kept."""
        return [document for batch in self._batches for document in batch.to_documents()]

    def save(self, path: Pathlike, format: str | None = None) -> None:
        output = Output(path, format, private=True)
        output.write(map(output.encode, self._batches))


def tag(inputs: Inputs, **options: Unpack[TagOptions]) -> Mentions:
    """Find the mentions in the inputs."""
    return Mentions(list(process(inputs, Annotator(options), "Tagging", options)))


@dataclass(frozen=True)
class _Encoding:
    annotator: Annotator
    output: Output

    def __call__(self, prepared: Prepared) -> Piece:
        return self.output.encode(self.annotator(prepared))


def tag_to_file(
    inputs: Inputs,
    output: Pathlike,
    *,
    format: str | None = None,
    concepts: Pathlike | None = None,
    **options: Unpack[TagOptions],
) -> None:
    """As `tag`, streaming to a file in flat memory. `concepts` is OMOP's CONCEPT.csv."""
    target = Output(output, format, private=True, concepts=concepts)
    refuse_overwriting(output, files_read(inputs, concepts, *options.values()))
    target.write(process(inputs, _Encoding(Annotator(options), target), "Tagging", options))
