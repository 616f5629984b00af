"""What a stage of the pipeline is, and what it is given."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from clinterm.base.kernels import Array
from clinterm.text.corpus import Corpus
from clinterm.text.document import Abbreviation, Column, Document, Span
from clinterm.text.spans import Spans


@dataclass
class Batch:
    """Some documents and their mentions, as a stage is given them.

    `len(batch)` is the number of mentions. `batch[name]` is a column with a value for each:
    `text`, `label`, `start`, `end`, `document` (a position in `documents`), or any column of an
    earlier stage. `documents` and `text` have their identifiers masked; `corpus` does not.
    """

    documents: list[Document]
    columns: dict[str, Any]
    corpus: Corpus
    spans: Spans  # the mentions, with offsets into `corpus.text`
    masked: str  # `corpus.text` with identifiers masked: whatever a stage quotes comes from here
    with_identifiers: Array  # the rows of mentions that hold one; only given spans can
    abbreviations: list[list[Abbreviation]] | None = None  # for each document, once looked for

    def __len__(self) -> int:
        return len(self.spans)

    def __getitem__(self, name: str) -> Any:
        if name == "text":
            edges = zip(self.spans.starts.tolist(), self.spans.ends.tolist(), strict=True)
            return [self.masked[start:end] for start, end in edges]
        return self.columns[name]


class Stage(Protocol):
    """A step that adds columns to the mentions. It must pickle, to reach the workers."""

    @property
    def name(self) -> str: ...

    @property
    def columns(self) -> Sequence[Column]: ...

    def __call__(self, batch: Batch) -> Mapping[str, Any]:
        """For each of `columns`, a list or an array with a value for each mention."""


class TextTagger(Protocol):
    """Anything that finds spans in a text, such as a transformer.

    If it has `columns`, as a stage does, those fields of its spans are kept too.
    """

    def tag(self, text: str) -> Iterable[Span]: ...
