"""One letter from one file."""

from collections.abc import Iterator

from clinterm.formats.decoding import decode
from clinterm.formats.files import File
from clinterm.formats.reading import Reading
from clinterm.text.document import Document


def read(file: File, reading: Reading) -> Iterator[Document]:
    yield Document(file.name, decode(file.read()))
