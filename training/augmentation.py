"""More training letters from the same ones."""

import re
from collections.abc import Callable

from clinterm.text.document import Document, Span

_LEADING = re.compile(r"(?i)(?:(?:an?|the|his|her|any|some|this|your|their|mild|severe)\s+)*")


def rewritten(
    document: Document, inside: Callable[[Span, str], str], outside: Callable[[str], str] = str
) -> Document:
    """The document with each span's text, and the text between spans, passed through a function."""
    text, spans, done = "", [], 0
    for span in document.spans:
        text += outside(document.text[done : span.start])
        phrase = inside(span, document.text[span.start : span.end])
        spans.append(Span(len(text), len(text) + len(phrase), span.label))
        text, done = text + phrase, span.end
    return Document(document.id, text + outside(document.text[done:]), spans)


def core(phrase: str) -> str:
    """A mention without its determiners."""
    return " ".join(phrase[_LEADING.match(phrase).end() :].split()) or phrase


def spaced(document: Document) -> Document:
    """With spaces around punctuation, as corpora in CoNLL and i2b2 form have it."""

    def space(text: str) -> str:
        return re.sub(r" *([^\w\s]) *", r" \1 ", text)

    return rewritten(document, lambda _, phrase: space(phrase).strip(), space)
