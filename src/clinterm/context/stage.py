"""The pipeline's stage `context`."""

from typing import Any

from clinterm.context.describe import Context
from clinterm.text.document import Abbreviation, Document, columns_of
from clinterm.text.stage import Batch


class ContextStage:
    """Adds each mention's assertion, section, side and time, and each document's abbreviations."""

    name = "context"
    columns = columns_of(name)

    def __init__(self, context: Context) -> None:
        self._context = context

    def __call__(self, batch: Batch) -> dict[str, Any]:
        found = self._context.abbreviations(batch.corpus)
        batch.abbreviations = list(map(_shown, batch.corpus.documents, batch.documents, found))
        return self._context.describe(batch.corpus, batch.spans)


def _shown(original: Document, masked: Document, found: list[Abbreviation]) -> list[Abbreviation]:
    """Less those that the masks removed: "St Olave's Hospital (SOH)" names a place."""
    if not found or original.text == masked.text:
        return found
    return [
        each
        for each in found
        if _is_in(each.short, masked.text)
        and (each.source != "text" or _is_in(each.long, masked.text))
    ]


def _is_in(words: str, text: str) -> bool:
    """Whatever white space parts them there."""
    return words in text or (" " in words and words in " ".join(text.split()))
