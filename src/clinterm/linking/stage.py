"""The pipeline's stage `link`."""

from typing import Any

from clinterm.linking.linker import Linker
from clinterm.text.document import columns_of
from clinterm.text.stage import Batch


class LinkStage:
    """Adds each mention's concept."""

    name = "link"
    columns = columns_of(name)

    def __init__(self, linker: Linker) -> None:
        self._linker = linker

    def __call__(self, batch: Batch) -> dict[str, Any]:
        columns = self._linker.link(batch.corpus, batch.spans, batch.abbreviations)
        columns["concept"] = [
            x or text for x, text in zip(columns["name"], batch["text"], strict=True)
        ]
        columns["codes"] = [code and code.split("|") for code in columns["code"]]
        columns["ingredients"], columns["category"] = [None] * len(batch), [None] * len(batch)
        # A given span may hold an identifier, and the code of a hidden "Parkinson" would reveal it.
        for row in batch.with_identifiers.tolist():
            for column in columns.values():
                column[row] = None
        return columns
