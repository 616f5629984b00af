"""The job of `run`: a worker's part for each batch, and the parent's part for them all."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from clinterm.base.messages import log
from clinterm.base.table import Table
from clinterm.execution.mapping import Crew
from clinterm.formats.dates import parse_dates
from clinterm.formats.outputs import write_table
from clinterm.formats.results import DOCUMENTS
from clinterm.lexicon.loading import BUILTIN
from clinterm.linking.linker import Linker
from clinterm.linking.own_phrases import Sought
from clinterm.mining.ranking import Ranking
from clinterm.pipeline.batch_cache import BatchCache, contents_of
from clinterm.pipeline.files import Files, Share, share_of
from clinterm.pipeline.letterheads import DATE, PATIENT, Letterheads
from clinterm.pipeline.mining import Mined, Mining
from clinterm.pipeline.options import RunOptions, TagOptions, only, several
from clinterm.pipeline.places import Places
from clinterm.pipeline.process import Prepared
from clinterm.pipeline.publishing import publish
from clinterm.pipeline.tagging import Pipeline
from clinterm.query import layout
from clinterm.query.withholding import Withholding
from clinterm.query.writing import write_documents
from clinterm.report import summary
from clinterm.report.concepts import LONGEST, Censors
from clinterm.report.register import UNREADABLE, Register, Registration, entries
from clinterm.store.folder import Filling
from clinterm.store.letters import Packed, pack
from clinterm.store.marks import Marks
from clinterm.terminology.core import core


class BatchResult(NamedTuple):
    """All that a worker sends back for one batch."""

    mined: Mined
    share: Share
    entries: list[Registration]
    packed: Packed


_FILE_OPTIONS = ("names", "models", "cues", "abbreviations", "stages")
_NOT_FOR_BATCHES = ("workers", "scheduler", "votes", "weights", "min_count")


class RunJob:
    """The workers' part."""

    def __init__(
        self, options: RunOptions, marks: Marks, heads: Letterheads, placed: Sought | None = None
    ) -> None:
        """`placed` are the terms that reviewers have added to the terminology."""
        mined = options  # they are linked, but neither the ranking nor the guard knows them
        if placed:
            log.info("Terms that reviewers have added to the terminology: %s.", f"{len(placed):,}")
            options = options.copy()
            options["lexicons"] = [placed, *(several(options.get("lexicons")) or [BUILTIN])]
        self._pipeline, self.marks = Pipeline(**only(options, TagOptions)), marks
        self.linker, self._seed = Linker(several(options.get("lexicons"))), options.get("seed", 0)
        self.mining = Mining(mined, for_report=True, linker=self.linker)
        self.left_out = [x for x in ("context", "link", "facts") if x not in self._pipeline.stages]
        self.withholding = Withholding(options.get("min_count", 0))
        self.heads, self.date_order = heads, options.get("date_order")
        self.patient_column = PATIENT if heads.patient_from else options.get("patient_column")
        self.date_column = DATE if heads.date_from else options.get("date_column")
        self.settings = self._settings(options, placed)

    def _settings(self, options: RunOptions, placed: Sought | None) -> Any:
        """All that a batch's result depends on, or None if it is not to be kept."""
        given: dict[str, Any] = {n: x for n, x in options.items() if n not in _NOT_FOR_BATCHES}
        files = contents_of({name: several(given.pop(name, None)) for name in _FILE_OPTIONS})
        if files is None or options.get("keep_identifiers"):
            return None
        own = self.linker.own
        given["lexicons"] = self.mining.lexicon.fingerprint, own and own.lexicon.fingerprint
        given["placed"], given["builtin"] = placed and placed.columns, self.linker.has_builtin
        given["method"] = self.mining.miner.method
        given["marks"] = (self.marks.marks and (self.marks.salt, sorted(self.marks.marks))) or None
        given["salt"] = self.heads.patient_from and self.heads.salt
        return sorted((given | files).items())

    def __call__(self, prepared: Prepared) -> BatchResult:
        self.heads.fill(prepared.corpus.documents)
        corpus, mined = prepared.corpus, self.mining(prepared)
        cleaned = self.marks.hidden_in(self._pipeline.annotate_cleaned(prepared))
        tagged = prepared.as_given(cleaned)  # for tables and the store; people read `cleaned`
        return BatchResult(
            mined,
            share_of(cleaned, tagged, corpus, self.linker.terminology, self._seed),
            entries(cleaned, mined.counts.documents),
            pack(tagged, prepared.originals),
        )


class Collector:
    """The parent's part."""

    def __init__(self, job: RunJob, cache: BatchCache) -> None:
        self._job, self._cache = job, cache
        self.guard = job.mining.guard()
        self.register = Register(job.patient_column)
        self._files = Files(job.linker.terminology)

    def collect(
        self, results: Iterable[BatchResult], store: Filling, drafts: Mapping[str, Path], crew: Crew
    ) -> Ranking:
        """Keep each batch's results, and rank the terms of them all."""

        def kept() -> Iterator[Mined]:
            for result in results:
                self.register.add(result.entries)
                self._files.add(result.share)
                store.add(result.packed)
                yield result.mined
            self._files.tables.begin(drafts)  # they are written while the terms are ranked

        key, marks = self._cache.key_of("places"), self._job.marks
        places = Places(self._job.linker, crew, self._cache.read(key))
        ranking = self._job.mining.collect(kept(), guard=self.guard, places=places)
        hide = marks.hider(places.known)
        self._cache.write(key, {x: place for x, place in places.known.items() if hide(x) == x})
        return marks.hidden_in_ranking(ranking)

    def write(self, drafts: Mapping[str, Path]) -> None:
        """The patient-level files, and the tables that queries read."""
        job, documents, kept = self._job, self.register.table(), self.register.kept()
        write_table(documents, drafts[DOCUMENTS], "csv", private=True)
        patients = dates = None
        if job.patient_column:
            patients = _cells(kept, job.patient_column, documents, "patient")
        if job.date_column:
            dates = parse_dates(_cells(kept, job.date_column, documents, "date"), job.date_order)
        lexicons = [BUILTIN] * job.linker.has_builtin
        if own := job.linker.own:
            own.lexicon.save(drafts[layout.LEXICON])
            drafts[layout.LEXICON].chmod(0o600)
            lexicons.insert(0, layout.LEXICON)
        settings: dict[str, Any] = {"lexicons": lexicons, "patient_column": job.patient_column}
        settings["left_out"] = job.left_out
        if job.heads.salt:
            settings["salt"] = job.heads.salt
        write_documents(documents, kept, patients, dates, settings, drafts)
        self._files.write(drafts)
        self._files.tables.finish(self._may_share, drafts)

    def _may_share(self, concept: str) -> bool:
        """A built-in name is no patient's. Any other is a letter's words, or may be."""
        if len(concept) > LONGEST or self._job.marks.hide(concept) != concept:
            return False
        if self._job.linker.has_builtin and core().get(concept):
            return True
        return "*" not in concept and self.guard.shows(concept)

    def publish(self, folder: Path, drafts: Mapping[str, Path], terms: Table) -> None:
        """The counts and the report, from the tables that `write` wrote."""
        hide, censor = self._job.marks.hide, self.guard.censor
        held = summary.begin(self.register.totals(), terms, self.guard.is_on, self._job.withholding)
        if self._job.mining.rejected:  # the terms have then not passed the guard; the report must
            held["terms"] = summary.censored_terms(held["terms"], censor)
        publish(folder, drafts, held, Censors(lambda text: hide(censor(text)), hide))

    def close(self) -> None:
        self._files.close()


def _cells(kept: Mapping[str, list[str]], name: str, documents: Table, what: str) -> list[str]:
    """A kept column. Documents that lack its value drop out of some counts, so that is told."""
    cells = [each.strip() for each in kept.get(name, [""] * len(documents))]
    pairs = zip(cells, documents["status"], strict=True)
    if lacking := sum(not cell and status != UNREADABLE for cell, status in pairs):
        log.warning("Documents with no %s: %s. %s lists them.", what, f"{lacking:,}", DOCUMENTS)
    return cells
