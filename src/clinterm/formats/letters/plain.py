"""Documents as plain text, under neutral names: a file's own name may be the patient's."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import IO

from clinterm.formats.catalogue import Writer
from clinterm.formats.folders import Entry
from clinterm.formats.tagged import Tagged

_BETWEEN = "\n\f\n"  # in one file, each document starts a page


def neutral_name(number: int) -> str:
    """The stem of the file for the nth document that was read, counting from 1."""
    return f"document-{number:06}"


def _encode(tagged: Tagged, lost: Counter[str]) -> list[str]:
    return [document.text for document in tagged.documents if not document.error]


def _save(pieces: Iterable[list[str]], file: IO[bytes]) -> None:
    for number, text in enumerate(chain.from_iterable(pieces)):
        file.write((_BETWEEN + text if number else text).encode())


def _files(pieces: Iterable[list[str]]) -> Iterator[Entry]:
    for number, text in enumerate(chain.from_iterable(pieces), 1):
        yield neutral_name(number), {"{}.txt": text}


WRITER = Writer(_save, _encode, files=_files)
