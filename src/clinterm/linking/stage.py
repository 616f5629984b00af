"""The pipeline's stage `link`."""

import functools
from typing import Any

import numpy as np

from clinterm.linking.linker import Linker
from clinterm.terminology.words import core_words
from clinterm.text.document import columns_of
from clinterm.text.stage import Batch


class LinkStage:
    """Adds each mention's concept. One that has none is counted under its own words."""

    name = "link"
    columns = columns_of(name)

    def __init__(self, linker: Linker) -> None:
        self.linker, self.terminology = linker, linker.terminology

    def __call__(self, batch: Batch) -> dict[str, Any]:
        links = self.linker.link(batch.corpus, batch.spans, batch.abbreviations)
        # A given span may hold an identifier, and the code of a hidden "Parkinson" would reveal it.
        for row in batch.with_identifiers.tolist():
            links[row] = None
        concepts = [link and link.concept for link in links]
        names = [each.name if each else "" for each in concepts]
        unlinked = [row for row, link in enumerate(links) if link is None]
        spans = batch.spans[np.array(unlinked, int)]
        edges = spans.starts.tolist(), spans.ends.tolist()
        for row, start, end, label in zip(unlinked, *edges, spans.label_names(), strict=True):
            names[row] = self._own_name(batch.masked[start:end], label)
        return {
            "code": [each and each.code for each in concepts],
            "name": [each.name if each and each.code else None for each in concepts],
            "link_score": [link and _rounded(link.score, 3) for link in links],
            "concept": names,
            "category": [each and each.category for each in concepts],
            "codes": [[*each.codes] if each and each.codes else None for each in concepts],
            "ingredients": [
                [*each.ingredients] if each and each.ingredients else None for each in concepts
            ],
        }

    def _own_name(self, text: str, label: str) -> str:
        # Its own words must not be counted as a concept that it was found not to be.
        words = _core_words(text)
        is_taken = self.linker.has_builtin and self.terminology.get(words)
        return f"{words} ({label})" if is_taken else words


_rounded = functools.lru_cache(1 << 8, typed=True)(round)  # which is slow, and scores are few
_core_words = functools.lru_cache(1 << 16)(core_words)
