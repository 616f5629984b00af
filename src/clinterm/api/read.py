"""`clinterm.read`."""

from typing import Unpack

from clinterm.formats import inputs as sources
from clinterm.formats.interchange.columns import default_columns
from clinterm.pipeline.options import Inputs, ReadOptions, reading, verb
from clinterm.text.document import Document


@verb
def read(inputs: Inputs, **options: Unpack[ReadOptions]) -> list[Document]:
    """The documents of any inputs, with their spans if they are annotated.

    Nothing is hidden. A document that cannot be read has an empty text, and its `error` says why.

    Args:
        inputs: Paths, texts, `Document`s or a data frame. A string that names a file is a path.
    """
    default_columns(inputs, options)
    return sources.read(inputs, reading(options))
