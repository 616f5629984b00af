"""The text of a PDF as its pages show it, with a form feed between pages."""

import re
from contextlib import closing

from clinterm.formats import limits
from clinterm.formats.letters.layout import laid_out
from clinterm.formats.limits import ENCRYPTED, IMAGE_ONLY, Unreadable

_STAMP_WORDS = 40  # a picture of a whole page with fewer typed on it is a scan
_NO_CHARACTER = re.compile("[\0-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")
_XFA = "it is an XFA form, which only Adobe's reader shows; print it to a new PDF"
_GARBLED = "its fonts do not say which letters they draw; put it through OCR first"


def pdf_text(data: bytes) -> tuple[str, list[int]]:
    """The text, and the numbers of any pages that are scans."""
    import pypdfium2

    from clinterm.formats.letters.pdf_page import DrawnPage

    try:
        document = pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        raise Unreadable(ENCRYPTED if "password" in str(error) else limits.DAMAGED) from None
    pages, scanned = [], []
    with closing(document):
        if document.get_formtype() == pypdfium2.raw.FORMTYPE_XFA_FULL:
            raise Unreadable(_XFA)
        document.init_forms()
        for number, drawn in enumerate(document, 1):
            with closing(drawn):
                page = DrawnPage(drawn)
                text = "\n".join(filter(None, map(laid_out, page.words())))
            pages.append(text)
            stamped = page.is_picture and not page.has_ocr and len(text.split()) < _STAMP_WORDS
            if stamped or (page.has_pictures and not text):
                scanned.append(number)
    if not any(text for number, text in enumerate(pages, 1) if number not in scanned):
        raise Unreadable(IMAGE_ONLY)
    text = "\n\f".join(filter(None, pages))
    if 4 * len(_NO_CHARACTER.findall(text)) > len(text):
        raise Unreadable(_GARBLED)
    return text, scanned
