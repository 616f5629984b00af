"""`run`: terms, mentions and the report, from one pass over the documents."""

from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

from clinterm.base.messages import log
from clinterm.execution.mapping import Crew
from clinterm.formats.inputs import as_collection, batches
from clinterm.formats.interchange.columns import default_columns
from clinterm.formats.outputs import refuse_overwriting, write_table
from clinterm.formats.results import CONCEPTS, FILES, REPORT, TERMS, Results
from clinterm.pipeline.letterheads import Letterheads
from clinterm.pipeline.options import (
    Inputs,
    Pathlike,
    RunOptions,
    files_read,
    reading,
    several,
    verb,
)
from clinterm.pipeline.process import Step, masked, policy_of
from clinterm.pipeline.run_cache import RunCache
from clinterm.pipeline.running import Collector, RunJob
from clinterm.query import layout
from clinterm.query.folder import salt_of
from clinterm.report.register import DUPLICATE, READ, UNREADABLE
from clinterm.store.accepted import placed
from clinterm.store.folder import Store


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


@verb
def run(inputs: Inputs, output: Pathlike, **options: Unpack[RunOptions]) -> Run:
    """Do the whole job, and write its files, and all that `find` and `review` need, to `output`.

    Args:
        inputs: Paths, texts, `Document`s or a data frame. A string that names a file is a path.
        output: The folder for the results.
    """
    inputs, folder = as_collection(inputs), Path(output)
    results, tables, store = Results(folder), Results(folder / layout.TABLES), Store(folder)
    read = files_read(inputs, *options.values())
    for path in (folder, *(folder / name for name in FILES)):
        refuse_overwriting(path, read)
    results.check(FILES)
    tables.check([*layout.FILES, layout.LEXICON])
    marks = store.marks()
    options["votes"] = [*several(options.get("votes")), *store.votes()]
    default_columns(inputs, options)
    job = RunJob(options, marks, Letterheads.of(options, salt_of(folder)), placed(store))
    cache = RunCache(folder, job.settings, job.linker, options.get("seed", 0))
    step = Step(job, policy_of(options))
    crew = Crew(options.get("workers"), options.get("scheduler"))
    pieces = cache.map(step, batches(inputs, reading(options)), crew)
    shared = [REPORT, CONCEPTS] if job.mining.rejected else [REPORT, CONCEPTS, TERMS]
    if options.get("keep_identifiers"):
        shared = []

    with (
        store.filling(marks) as filling,
        results.replacing(FILES, shared) as drafts,
        tables.replacing([*layout.FILES, *[layout.LEXICON] * bool(job.linker.own)], ()) as new,
        closing(Collector(job, cache)) as collector,
    ):
        with closing(crew):
            ranking = collector.collect(pieces, filling, new, crew)
        columns = {"patient_column": job.patient_column, "date_column": job.date_column}
        columns["date_order"] = job.date_order
        remarks = {x: value for x, value in columns.items() if value}  # for later exports
        settings = {"seed": options.get("seed", 0), "min_count": job.withholding.least}
        filling.finish(ranking, settings | remarks | {"keep_identifiers": not step.policy.hides})
        terms = job.withholding.terms(job.mining.table(ranking))
        write_table(terms, drafts[TERMS], "csv", private=TERMS not in shared)
        collector.write(drafts | new)
        collector.publish(folder, drafts | new, terms)
        if step.policy.hides and store.is_unmasked():
            store.mask_corrections(lambda texts: masked(texts, step.policy))
    cache.tidy()
    if not job.linker.own:
        (tables.folder / layout.LEXICON).unlink(missing_ok=True)

    totals = collector.register.totals()
    counts = {
        "documents": totals[READ],
        "duplicates": totals[DUPLICATE],
        "unreadable": totals[UNREADABLE],
        "mentions": totals["mentions"],
        "terms": len(terms),
    }
    listed = ", ".join(f"{name}: {count:,}" for name, count in counts.items() if count)
    if patients := totals.get("patients"):
        listed += f", patients: {patients:,}"
    log.info("Done (%s). Open %s", listed or "no documents", folder / REPORT)
    return Run(folder, **counts)
