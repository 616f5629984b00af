"""The text of a binary Word file."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from clinterm.formats import limits
from clinterm.formats.letters.paragraphs import joined_parts, table_row
from clinterm.formats.limits import ENCRYPTED, Unreadable


def doc_text(data: bytes) -> str:
    """Word 6 to 2003. An encrypted .docx comes in the same kind of container."""
    import office_oxide

    if "EncryptedPackage".encode("utf-16-le") in data:
        raise Unreadable(ENCRYPTED)
    try:
        document = office_oxide.Document.from_bytes(data, "doc")
    except office_oxide.OfficeOxideError as error:
        raise Unreadable(ENCRYPTED if "encrypted" in str(error) else limits.DAMAGED) from None
    # Its plain text runs a table's rows together, and its tree leaves out the empty paragraphs.
    sections, lines = document.to_ir()["sections"], document.plain_text().split("\n")
    spaced = {line for line, following in pairwise(lines) if not following.strip()}
    parts = (
        [
            line
            for paragraph in _paragraphs(part if kind == "elements" else part["content"])
            for line in ([paragraph, ""] if paragraph in spaced else [paragraph])
        ]
        for kind in ("header", "elements", "footer")
        for section in sections
        for name, part in section.items()
        if name.endswith(kind) and part
    )
    return joined_parts(parts, pictures=b"\x89PNG" in data or b"JFIF" in data)


def _paragraphs(blocks: list[dict[str, Any]]) -> Iterator[str]:
    for block in blocks:
        content = block.get("content", [])
        if block.get("type") in ("paragraph", "heading"):
            yield "".join(x.get("text", "\n" * (x["type"] == "line_break")) for x in content)
        elif "cells" in block:
            yield from table_row(list(_paragraphs([cell])) for cell in block["cells"])
        elif block.get("marker") != "comment":
            inner = [*content, *block.get("rows", ()), *block.get("items", ())]
            yield from _paragraphs([*inner, block["nested"]] if block.get("nested") else inner)
