"""Find the identifiers of a corpus."""

import re
from dataclasses import dataclass
from pathlib import Path

from clinterm.text.corpus import Corpus
from clinterm.text.spans import Spans

LABELS = ("name", "place", "date", "age", "phone", "web", "id")
_PATTERN = re.compile(
    r"\b(?:Mrs?|Ms|Miss|Dr)\.? (?P<name>[A-Z][\w'-]+(?: [A-Z][\w'-]+)?)"
    r"|(?P<date>\b\d\d?[/.]\d\d?[/.]\d{2,4}\b)|(?P<id>\b\d{6,}\b)"
)


@dataclass(frozen=True)
class Deidentifier:
    names: str | Path | None = None

    def find(self, corpus: Corpus) -> Spans:
        """Spans in order, none overlapping."""
        found = [
            (*m.span(m.lastgroup), LABELS.index(m.lastgroup))
            for m in _PATTERN.finditer(corpus.text)
        ]
        return Spans.of(*([row[at] for row in found] for at in range(3)), LABELS)
