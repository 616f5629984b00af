"""The job of `run`: a worker's part for each batch, and the parent's part for them all."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from clinterm.formats import outputs
from clinterm.formats.outputs import Output
from clinterm.formats.results import MENTIONS
from clinterm.mining.columns import Spill
from clinterm.mining.ranking import Order, Ranking
from clinterm.pipeline.mining import Mined, Mining
from clinterm.pipeline.options import RunOptions, TagOptions, only
from clinterm.pipeline.process import Prepared
from clinterm.pipeline.tagging import Pipeline
from clinterm.report import letters, summary
from clinterm.report.concepts import ConceptTally
from clinterm.report.occurrences import Sightings, sightings
from clinterm.report.register import Entry, Register, entries
from clinterm.store.folder import Filling
from clinterm.store.letters import Packed, pack
from clinterm.store.marks import Marks


class BatchResult(NamedTuple):
    """All that a worker sends back for one batch."""

    mined: Mined
    mentions: outputs.Piece
    entries: list[Entry]
    sightings: Sightings
    letters: letters.Drawn
    packed: Packed


class RunJob:
    """The workers' part."""

    def __init__(self, options: RunOptions, marks: Marks) -> None:
        self.mining = Mining(options, for_report=True)
        self._pipeline, self._marks = Pipeline(**only(options, TagOptions)), marks
        self.patient_column, self._seed = options.get("patient_column"), options.get("seed", 0)

    def __call__(self, prepared: Prepared) -> BatchResult:
        corpus, mined = prepared.corpus, self.mining(prepared)
        cleaned = self._marks.hidden_in(self._pipeline.annotate_cleaned(prepared))
        tagged = prepared.as_given(cleaned)  # for tables and the store; people read `cleaned`
        return BatchResult(
            mined,
            Output(MENTIONS).encode(tagged),
            entries(cleaned, mined.counts.documents),
            sightings(cleaned, corpus),
            letters.draw(cleaned, self._seed),
            pack(tagged, prepared.originals),
        )


class Collector:
    """The parent's part. The mentions wait on disk, so memory does not hold the text."""

    def __init__(self, job: RunJob) -> None:
        self._job, self._concepts = job, ConceptTally()
        self.guard = job.mining.guard()
        self.register = Register(job.patient_column)
        self.mentions: Spill[outputs.Piece] = Spill()
        self.letters: letters.Drawn = {}

    def collect(self, results: Iterable[BatchResult], store: Filling) -> Ranking:
        """Keep each batch's results, and rank the terms of them all."""
        return self._job.mining.collect(self._keeping(results, store), guard=self.guard)

    def _keeping(self, results: Iterable[BatchResult], store: Filling) -> Iterator[Mined]:
        for result in results:
            self._concepts.add(result.sightings, self.register.add(result.entries))
            self.mentions.append(result.mentions)
            self.letters = letters.lowest(self.letters, result.letters)
            store.add(result.packed)
            yield result.mined

    def summary(self, ranking: Ranking, order: Order) -> summary.Summary:
        censor = self.guard.censor
        terms = summary.term_columns(ranking, order.rows[order.accepted[order.rows]])
        return {
            "guarded": self.guard.is_on,
            "corpus": self.register.totals(),
            "concepts": self._concepts.concepts(self.register, censor),
            # With `all`, the ranking itself has not passed the guard, but the report must.
            "terms": summary.censored_terms(terms, censor) if self._job.mining.rejected else terms,
        }

    def close(self) -> None:
        self.mentions.close()
