"""The text layer of a PDF."""

from contextlib import closing

from clinterm.formats import limits
from clinterm.formats.limits import ENCRYPTED, IMAGE_ONLY, Unreadable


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
