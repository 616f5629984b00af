"""`run`: terms, mentions and the report, from one pass over the documents."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import cache, reduce
from pathlib import Path
from typing import NamedTuple, Unpack

from clinterm.api import mine
from clinterm.api.annotator import Annotator
from clinterm.api.options import Inputs, MineOptions, Pathlike, TagOptions, files_read, several
from clinterm.api.pipeline import Prepared, process
from clinterm.base.messages import log
from clinterm.base.table import Table
from clinterm.formats import outputs
from clinterm.formats.inputs import as_collection
from clinterm.formats.outputs import Output, refuse_overwriting, write_table
from clinterm.formats.results import Results
from clinterm.formats.tables import read_table
from clinterm.mining.columns import Spill
from clinterm.mining.medical import is_jargon
from clinterm.mining.ranking import Order, Ranking
from clinterm.privacy.guard import Guard, WordCounts, count_words
from clinterm.report import letters, summary
from clinterm.report.concepts import Censor, ConceptTally
from clinterm.report.occurrences import Sightings, sightings
from clinterm.report.page import write_page
from clinterm.report.register import DUPLICATE, READ, UNREADABLE, Entry, Register, entries
from clinterm.store.folder import Filling, Store
from clinterm.store.letters import Packed, pack
from clinterm.store.marks import Marks

TERMS, REPORT = "terms.csv", "report.html"  # made for sharing
MENTIONS, DOCUMENTS, LETTERS = "mentions.csv", "documents.csv", "letters.html"
FILES = (TERMS, REPORT, MENTIONS, DOCUMENTS, LETTERS)


class RunOptions(MineOptions, TagOptions, total=False):
    """All that `mine` and `tag` accept."""


@dataclass(frozen=True)
class Run:
    """What `run` did. `documents` and `mentions` leave out the duplicates."""

    folder: Path
    documents: int
    duplicates: int
    unreadable: int
    mentions: int
    terms: int

    @property
    def report(self) -> Path:
        return self.folder / REPORT


class _Piece(NamedTuple):
    """All that a worker sends back for one batch."""

    mined: mine.Piece
    words: WordCounts | None  # for the report's guard, which `all` does not lift
    mentions: outputs.Piece
    entries: list[Entry]
    sightings: Sightings
    letters: letters.Drawn
    packed: Packed


class _Job:
    """The workers' part."""

    def __init__(self, options: RunOptions, marks: Marks) -> None:
        self.mining, self._annotator, self._marks = mine.Mining(options), Annotator(options), marks
        self.guarded = not options.get("keep_identifiers")
        self.patient_column, self._seed = options.get("patient_column"), options.get("seed", 0)

    def __call__(self, prepared: Prepared) -> _Piece:
        corpus, mined = prepared.corpus, self.mining(prepared)
        tagged = self._marks.hidden_in(self._annotator(prepared))
        words = mined.words
        if self.guarded and words is None:
            words = count_words(corpus, prepared.hidden, self.patient_column)
        return _Piece(
            mined,
            words,
            Output(MENTIONS).encode(tagged),
            entries(tagged, mined.counts.documents),
            sightings(tagged, corpus),
            letters.draw(tagged, self._seed),
            pack(tagged, corpus.documents),
        )


class _Harvest:
    """The parent's part. The mentions wait on disk, so memory does not hold the text."""

    def __init__(self, job: _Job) -> None:
        self._job, self._concepts = job, ConceptTally()
        self._medical: set[str] = set()
        self._guard = Guard(lambda x: x in self._medical or is_jargon(x, job.mining.lexicon))
        self.register = Register(job.patient_column)
        self.mentions: Spill[outputs.Piece] = Spill()
        self.letters: letters.Drawn = {}

    def passing_on(self, pieces: Iterable[_Piece], store: Filling) -> Iterator[mine.Piece]:
        """Keep each batch's results as the miner takes its share."""
        for piece in pieces:
            self._concepts.add(piece.sightings, self.register.add(piece.entries))
            self.mentions.append(piece.mentions)
            self.letters = letters.lowest(self.letters, piece.letters)
            self._medical.update(piece.mined.medical)
            if piece.words is not None:
                self._guard.add(piece.words)
            store.add(piece.packed)
            yield piece.mined

    def summary(self, ranking: Ranking, order: Order) -> summary.Summary:
        censor = self._censor() if self._job.guarded else str
        terms = summary.term_columns(ranking, order.rows[order.accepted[order.rows]])
        return {
            "guarded": self._job.guarded,
            "corpus": self.register.totals(),
            "concepts": self._concepts.concepts(self.register, censor),
            "terms": summary.censored_terms(terms, censor) if self._job.mining.rejected else terms,
        }

    def _censor(self) -> Censor:
        shows = cache(self._guard.shows)
        return lambda text: text if all(map(shows, text.split())) else self._guard.censor(text)

    def close(self) -> None:
        self.mentions.close()


def run(inputs: Inputs, output: Pathlike, **options: Unpack[RunOptions]) -> Run:
    """Do the whole job, and write its five files and the review store to the folder `output`."""
    inputs, folder = as_collection(inputs), Path(output)
    results, store = Results(folder), Store(folder)
    read = files_read(inputs, *options.values())
    for path in (folder, *(folder / name for name in FILES)):
        refuse_overwriting(path, read)
    results.check(FILES)
    marks = store.marks()
    options["votes"] = [*several(options.get("votes")), *store.votes()]
    job = _Job(options, marks)
    pieces = process(inputs, job, "Reading", options)
    shared = () if not job.guarded else (REPORT,) if job.mining.rejected else (REPORT, TERMS)

    with (
        store.filling(marks) as filling,
        results.replacing(FILES, shared) as drafts,
        closing(_Harvest(job)) as harvest,
    ):
        ranking = marks.hidden_in_ranking(job.mining.collect(harvest.passing_on(pieces, filling)))
        filling.finish(ranking, {"seed": options.get("seed", 0)})
        order = ranking.order(job.mining.votes)
        terms = ranking.table(order, job.mining.rejected)
        write_table(terms, drafts[TERMS], "csv", private=TERMS not in shared)
        write_table(harvest.register.table(), drafts[DOCUMENTS], "csv", private=True)
        Output(drafts[MENTIONS], "csv", private=True).write(harvest.mentions)
        write_page(drafts[LETTERS], letters.letters_page(harvest.letters), private=True)
        report = summary.report_page(harvest.summary(ranking, order))
        write_page(drafts[REPORT], report, private=REPORT not in shared)

    totals = harvest.register.totals()
    counts = {
        "documents": totals[READ],
        "duplicates": totals[DUPLICATE],
        "unreadable": totals[UNREADABLE],
        "mentions": totals["mentions"],
        "terms": len(terms),
    }
    listed = ", ".join(f"{name}: {count:,}" for name, count in counts.items() if count)
    log.info("Done (%s). Open %s", listed or "no documents", folder / REPORT)
    return Run(folder, **counts)


def rewrite(folder: Path) -> list[Path]:
    """Hide in `run`'s files the identifiers that reviewers have marked, once the store is swept.

    Returns the files that someone has edited, which are left as they are.
    """
    results, store = Results(folder), Store(folder)
    edited, hide = results.foreign(FILES), store.marks().hide
    paths = [folder / name for name in (TERMS, REPORT, MENTIONS, LETTERS)]
    modes = {p.name: p.stat().st_mode for p in paths if p.exists() and p not in edited}
    with results.replacing(modes, shared=()) as drafts:
        if TERMS in drafts:
            rows = read_table(folder / TERMS)
            terms = Table.from_rows(rows.names, (row.values() for _, row in rows))
            terms = Table(summary.censored_terms(terms.columns, hide))
            write_table(terms, drafts[TERMS], "csv", private=True)
        if REPORT in drafts:
            held = summary.summary_in((folder / REPORT).read_text("utf-8"))
            report = summary.report_page(summary.censored_summary(held, hide))
            write_page(drafts[REPORT], report, private=True)
        if MENTIONS in drafts:
            mentions = Output(drafts[MENTIONS], "csv", private=True)
            mentions.write(map(mentions.encode, store.batches()))
        if LETTERS in drafts:
            drawn = (letters.draw(tagged, store.remarks()["seed"]) for tagged in store.batches())
            page = letters.letters_page(reduce(letters.lowest, drawn, letters.Drawn()))
            write_page(drafts[LETTERS], page, private=True)
        for name, draft in drafts.items():
            draft.chmod(modes[name])
    return edited
