"""The steps of cleaning, in order. Each first looks cheaply for a sign that it is needed."""

from collections.abc import Iterable
from dataclasses import replace

from clinterm.cleaning.cleaned import Cleaned, moved
from clinterm.cleaning.flattened import flattened_lines
from clinterm.text.document import Document

_STEPS = (flattened_lines,)


def clean(text: str) -> Cleaned | None:
    """The text as its author saw it, or None if it is so already."""
    cleaned = None
    for step in _STEPS:
        if edits := list(step(text)):
            cleaned = (cleaned or Cleaned.unchanged(text)).edited(edits)
            text = cleaned.text
    return cleaned


def clean_document(document: Document, cleaned: Cleaned | None) -> Document:
    if cleaned is None:
        return document
    spans = [moved(span, cleaned.forward, cleaned.text) for span in document.spans]
    return replace(document, text=cleaned.text, spans=spans)


def clean_documents(documents: Iterable[Document]) -> list[Document]:
    """The documents as the pipeline's stages see them, with their spans moved to match."""
    return [clean_document(document, clean(document.text)) for document in documents]
