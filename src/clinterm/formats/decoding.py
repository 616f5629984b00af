"""Bytes to text: UTF-8, UTF-16 or Windows-1252, with line ends as they are stored."""

import codecs
import io
import re
from collections.abc import Iterator
from typing import IO

from clinterm.formats.limits import DAMAGED, DOCUMENT_CHARACTERS, Unreadable

_BLOCK = 1 << 20
_CONTROL = re.compile("[\x00-\x08\x0e-\x19]")


def encodable(text: str) -> str:
    """The text, at the same offsets, without the half characters that no output can hold."""
    return (
        text
        if text.isascii()
        else text.encode("utf-32", "surrogatepass").decode("utf-32", "replace")
    )


def _guess(data: bytes) -> tuple[str, str]:
    """The text and its encoding. chardet takes seven times as long over a letter."""
    import ftfy

    try:
        return ftfy.guess_bytes(data)
    except UnicodeDecodeError as error:
        raise Unreadable(DAMAGED) from error


def _as_text(decoded: str) -> str:
    opening = decoded[:500].rstrip("\0")
    if len(_CONTROL.findall(opening)) > 2 + len(opening) // 25:
        raise Unreadable("it is not text, or is UTF-16 with no byte-order mark; save it as UTF-8")
    return decoded.removeprefix("\ufeff")


def decode(data: bytes) -> str:
    return _as_text(_guess(data)[0])


def decode_blocks(stream: IO[bytes]) -> Iterator[str]:
    """`decode` for a file of any size, a megabyte at a time."""
    decoder, first = None, True
    # Whole lines: a character that was cut in two would make UTF-8 look like Windows-1252.
    while block := stream.read(_BLOCK) + stream.readline(DOCUMENT_CHARACTERS):
        if decoder is None and not block.isascii():  # the first accent may be a million rows down
            whole = block + b"\0" * (len(block) % 2)  # UTF-16's line feed has two bytes
            decoder = codecs.getincrementaldecoder(_guess(whole)[1])("replace")
        text = decoder.decode(block) if decoder else block.decode("ascii")
        yield _as_text(text) if first else text
        first = False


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
