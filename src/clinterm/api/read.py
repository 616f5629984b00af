"""`clinterm.read`."""

from typing import Unpack

from clinterm.api.options import Inputs, Options, reading
from clinterm.formats import inputs as sources
from clinterm.text.document import Document


def read(inputs: Inputs, **options: Unpack[Options]) -> list[Document]:
    """The documents of any inputs, with their spans if they are annotated.

    Nothing is hidden. A document that cannot be read has an empty text, and its `error` says why.
    """
    return sources.read(inputs, reading(options))
