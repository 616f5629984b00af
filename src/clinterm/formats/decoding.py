"""Bytes to text."""

import codecs
import io
from collections.abc import Iterator
from typing import IO

from clinterm.formats.limits import DOCUMENT_CHARACTERS, Unreadable

_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
_BLOCK = 1 << 20


def _encoding(data: bytes) -> str:
    import chardet

    encoding = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)[
        "encoding"
    ]
    if encoding is None:
        raise Unreadable("it is not text, or is damaged")
    return encoding


def decode(data: bytes) -> str:
    """The text of UTF-8, UTF-16 or Windows-1252 bytes, with its line ends as stored."""
    return data.decode(_encoding(data), "replace")


def decode_blocks(stream: IO[bytes]) -> Iterator[str]:
    """`decode` for a file of any size, a megabyte at a time."""
    encoding = "ascii"
    while block := stream.read(_BLOCK) + stream.readline(_BLOCK):
        if encoding == "ascii":  # the first accent may be a million rows down
            encoding = _encoding(block)
            decoder = codecs.getincrementaldecoder(encoding)("replace")
        yield decoder.decode(block)


def decode_lines(stream: IO[bytes]) -> Iterator[str]:
    """A file's lines, with their ends."""
    unfinished = ""
    for block in decode_blocks(stream):
        *lines, unfinished = io.StringIO(unfinished + block, newline="").readlines() or [""]
        yield from lines
        if len(unfinished) > DOCUMENT_CHARACTERS:
            raise Unreadable(f"a line is over the limit of {DOCUMENT_CHARACTERS:,} characters")
    if unfinished:
        yield unfinished
