"""Bytes to text: UTF-8, UTF-16 or Windows-1252, with line ends as they are stored."""

import codecs
import io
import re
from collections.abc import Iterator
from functools import partial
from itertools import chain
from json import detect_encoding  # which of UTF-8, 16 and 32, with or without a byte-order mark
from typing import IO

from clinterm.formats.limits import DOCUMENT_CHARACTERS, Unreadable

_BLOCK = 1 << 20
_CONTROL = re.compile("[\x00-\x08\x0e-\x19]")


def encodable(text: str) -> str:
    """The text, at the same offsets, without the half characters that no output can hold."""
    return (
        text
        if text.isascii()
        else text.encode("utf-32", "surrogatepass").decode("utf-32", "replace")
    )


def _stray(error: UnicodeError) -> tuple[str, int]:
    """Bytes that are not UTF-8 are Windows-1252, whether one strayed in or all the file is so."""
    assert isinstance(error, UnicodeDecodeError)
    stray = error.object[error.start : error.end]
    is_cut = not error.encoding.startswith("utf-8") or (len(stray) > 1 and "end" in error.reason)
    return "\ufffd" if is_cut else stray.decode("cp1252", "replace"), error.end


codecs.register_error("windows-1252", _stray)


def _as_text(decoded: str) -> str:
    opening = decoded[:500].rstrip("\0")
    if len(_CONTROL.findall(opening)) > 2 + len(opening) // 25:
        raise Unreadable("it is not text; save it as UTF-8")
    return decoded.removeprefix("\ufeff")


def decode(data: bytes) -> str:
    return _as_text(data.decode(detect_encoding(data), "windows-1252"))


def decode_blocks(stream: IO[bytes]) -> Iterator[str]:
    """`decode` for a file of any size, a megabyte at a time."""
    first = stream.read(_BLOCK)
    blocks = chain([first], iter(partial(stream.read, _BLOCK), b""))
    for number, text in enumerate(
        codecs.iterdecode(blocks, detect_encoding(first), "windows-1252")
    ):
        yield text if number else _as_text(text)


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
