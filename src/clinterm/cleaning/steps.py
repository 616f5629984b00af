"""The steps of cleaning, in order. Each first looks cheaply for a sign that it is needed."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from clinterm.cleaning.characters import escaped_line_ends, odd_characters
from clinterm.cleaning.cleaned import Cleaned, moved
from clinterm.cleaning.flattened import flattened_lines
from clinterm.cleaning.html import html_markup
from clinterm.cleaning.pages import page_breaks
from clinterm.cleaning.rtf import rtf_markup
from clinterm.cleaning.wraps import double_spacing, hard_wraps, hyphenation
from clinterm.text.corpus import Corpus
from clinterm.text.document import Document
from clinterm.text.spans import Spans

_LAYOUT_STEPS = (
    odd_characters,
    flattened_lines,
    double_spacing,
    page_breaks,
    hard_wraps,
    hyphenation,
)
# HTML is read twice, as it is often escaped once more on its way into a cell.
_STEPS = (rtf_markup, escaped_line_ends, html_markup, html_markup, *_LAYOUT_STEPS)


def clean(text: str) -> Cleaned | None:
    """The text as its author saw it, or None if it is so already."""
    cleaned = None
    has_markup = "<" in text or "&" in text or "\\" in text or "_" in text
    for step in _STEPS if has_markup else _LAYOUT_STEPS:
        if edits := [*step(text)]:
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


def found_when_clean(find: Callable[[Corpus], Spans], corpus: Corpus) -> Spans:
    """What a tagger finds in the corpus once it is cleaned, at the corpus's own offsets."""
    cleanings = [clean(document.text) for document in corpus.documents]
    if not any(cleanings):
        return find(corpus)
    seen = Corpus(map(clean_document, corpus.documents, cleanings))
    spans = find(seen)
    starts, ends = spans.starts.copy(), spans.ends.copy()
    for row, owner in enumerate(seen.document_at(starts).tolist()):
        start, end = starts[row] - seen.offsets[owner], ends[row] - seen.offsets[owner]
        if cleaned := cleanings[owner]:
            start, end = cleaned.back(start, end)
        starts[row], ends[row] = start + corpus.offsets[owner], end + corpus.offsets[owner]
    return replace(spans, starts=starts, ends=ends)
