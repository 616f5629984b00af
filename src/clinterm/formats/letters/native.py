"""The readers that compiled libraries give. They run in the process that `isolation` keeps."""

from collections.abc import Iterator
from contextlib import closing
from typing import Any

from clinterm.formats import limits
from clinterm.formats.letters.paragraphs import as_text, table_row
from clinterm.formats.limits import ENCRYPTED, IMAGE_ONLY, Unreadable


def doc_text(data: bytes) -> str:
    """Word 6 to 2003. An encrypted .docx comes in the same kind of container."""
    import office_oxide

    if "EncryptedPackage".encode("utf-16-le") in data:
        raise Unreadable(ENCRYPTED)
    try:
        sections = office_oxide.Document.from_bytes(data, "doc").to_ir()["sections"]
    except office_oxide.OfficeOxideError as error:
        raise Unreadable(ENCRYPTED if "encrypted" in str(error) else limits.DAMAGED) from None
    # Its plain text runs a table's rows together, so the text is taken from its tree.
    parts = (
        as_text(_doc_paragraphs(part if kind == "elements" else part["content"]))
        for kind in ("header", "elements", "footer")
        for section in sections
        for name, part in section.items()
        if name.endswith(kind) and part
    )
    text = "\n\n".join(dict.fromkeys(filter(str.strip, parts)))
    if not text and (b"\x89PNG" in data or b"JFIF" in data):
        raise Unreadable(IMAGE_ONLY)
    return text


def _doc_paragraphs(blocks: list[dict[str, Any]]) -> Iterator[str]:
    for block in blocks:
        content = block.get("content", [])
        if block.get("type") in ("paragraph", "heading"):
            yield "".join(x.get("text", "\n" * (x["type"] == "line_break")) for x in content)
        elif "cells" in block:
            yield from table_row(list(_doc_paragraphs([cell])) for cell in block["cells"])
        elif block.get("marker") != "comment":
            inner = [*content, *block.get("rows", ()), *block.get("items", ())]
            yield from _doc_paragraphs(inner + [block["nested"]] if block.get("nested") else inner)


def rtf_or_odt_text(data: bytes) -> str:
    import anydoc

    try:
        document = anydoc.to_document(data)
    except anydoc.EncryptedError:
        raise Unreadable(ENCRYPTED) from None
    except anydoc.ResourceLimitError:
        raise Unreadable("it expands or is nested past the reader's limits") from None
    notes = [block for note in document.notes for block in note.blocks]
    text = as_text(_paragraphs([*document.blocks, *notes]))
    if not text.strip() and document.assets:
        raise Unreadable(IMAGE_ONLY)
    return text


def _paragraphs(blocks: list[Any]) -> Iterator[str]:
    for block in blocks:
        if block.list:
            for item in block.list.items:
                yield from _paragraphs(item.blocks)
        elif block.table:
            for row in block.table.grid:
                yield from table_row(list(_paragraphs(x.cell.blocks)) for x in row if x.cell)
        elif block.blocks:
            yield from _paragraphs(block.blocks)
        else:
            yield block.text or _inline(block.content or [])


def _inline(content: list[Any]) -> str:
    signs = {("line_break", None): "\n", ("checkbox", True): "☒", ("checkbox", False): "☐"}
    return "".join(
        each.text or signs.get((each.kind, each.checked)) or _inline(each.content or [])
        for each in content
    )


def pdf_text(data: bytes) -> tuple[str, list[int]]:
    """The text, and the numbers of any pages that are pictures alone."""
    import pypdfium2
    from pypdfium2 import raw

    try:
        document = pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        raise Unreadable(ENCRYPTED if "password" in str(error) else limits.DAMAGED) from None
    pages, scanned = [], []
    with closing(document):
        for number, page in enumerate(document, 1):
            with closing(page):
                pages.append(page.get_textpage().get_text_range().strip())
                if not pages[-1] and any(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])):
                    scanned.append(number)
    if not any(pages):
        raise Unreadable(IMAGE_ONLY)
    # PDFium marks a hyphen at which it joined two lines. In letters it is nearly always a real one.
    text = "\n\n".join(filter(None, pages)).replace("\r\n", "\n")
    return text.replace("\ufffe", "-").replace("\x02", "-"), scanned
