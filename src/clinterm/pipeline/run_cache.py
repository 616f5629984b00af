"""What `run` keeps of each batch. Its share of the files is apart, so a review can use that too."""

from pathlib import Path
from typing import Any

from clinterm.base.table import Table
from clinterm.formats.exports.delimited import _Part
from clinterm.formats.exports.parquet import JsonColumn, Part
from clinterm.formats.tagged import Tagged
from clinterm.linking.linker import Linker
from clinterm.mining.counting import Counts
from clinterm.mining.words import Prose
from clinterm.pipeline.batch_cache import BatchCache
from clinterm.pipeline.files import Share
from clinterm.pipeline.mining import Mined
from clinterm.pipeline.records import Records
from clinterm.pipeline.running import BatchResult
from clinterm.privacy.word_counts import WordCounts
from clinterm.query.rows import Rows, Unnumbered, Wording
from clinterm.report.register import Registration
from clinterm.store.letters import Packed
from clinterm.text.document import Abbreviation, Document

_RECORDS = Records(
    (
        *(BatchResult, Mined, Counts, Prose, WordCounts),
        *(Registration, Document, Abbreviation, Packed),
        *(Share, Tagged, Table, Rows, Unnumbered, Wording, Part, JsonColumn, _Part),
    )
)


class RunCache(BatchCache):
    def __init__(self, results: Path, settings: Any, linker: Linker, seed: int) -> None:
        super().__init__(results, settings, _RECORDS)
        own = linker.own and linker.own.lexicon.fingerprint
        self._of_shares = repr((own, linker.has_builtin, seed)).encode()

    def share_key(self, packed: Packed) -> bytes:
        """A share follows from the batch's letters in the review store, and holds no other word."""
        return self.key_apart(self._of_shares + packed.content)

    def read_batch(self, key: bytes) -> Any:
        if (kept := self.read(key)) and (share := self.read(self.share_key(kept[0].packed))):
            return kept[0]._replace(share=share), kept[1]
        return None

    def write_batch(self, key: bytes, result: Any, warnings: list[Any]) -> None:
        self.write(self.share_key(result.packed), result.share)
        self.write(key, (result._replace(share=None), warnings))
