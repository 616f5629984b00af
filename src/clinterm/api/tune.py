"""`tune`: the rankers' weights, learnt from votes by the genetic algorithm."""

from pathlib import Path
from typing import Unpack

from clinterm.base.errors import ClintermError, UsageError
from clinterm.base.messages import log
from clinterm.formats.outputs import refuse_overwriting
from clinterm.mining import tuning
from clinterm.mining.genetic import RUNS
from clinterm.mining.methods import ENSEMBLES
from clinterm.pipeline.mining import Mining
from clinterm.pipeline.options import Inputs, MineOptions, Pathlike, files_read, verb
from clinterm.pipeline.process import process


@verb
def tune(
    inputs: Inputs,
    output: Pathlike | None = None,
    *,
    report: Pathlike | None = None,
    unigrams: bool = True,
    runs: int = RUNS,
    **options: Unpack[MineOptions],
) -> tuning.Tuning:
    """Learn weights from `votes`. Write them to `output`, and the paper's tables to `report`.

    Args:
        inputs: Paths, texts, `Document`s or a data frame. A string that names a file is a path.
        output: The JSON file for the weights.
        report: An HTML file for the report.
        unigrams: Whether terms of one word count.
        runs: How many times the genetic algorithm runs.
    """
    seed = options.get("seed", 0)
    if options.get("method", ENSEMBLES[0]) not in ENSEMBLES or runs < 1 or seed < 0:
        raise UsageError(
            "Tuning needs the method ensemble or paper, a run, and a seed of 0 or more."
        )
    if output and report and Path(output).resolve() == Path(report).resolve():
        raise UsageError("The weights and the report need different names.")
    for path in (output, report):
        refuse_overwriting(path, files_read(inputs, *options.values()))
    job = Mining(options)
    tuning.check_enough([1 if vote.yes else -1 for vote in job.votes], "the files")
    ranking = job.collect(process(inputs, job, "Mining", options), "all" if report else "passed")

    def fit(with_unigrams: bool) -> tuning.Tuning:
        confirm = job.miner.is_medical and job.miner.method == "paper"
        return tuning.tune(ranking, job.votes, seed, runs, with_unigrams, confirm)

    learnt = fit(unigrams)
    if report is not None:
        from clinterm.report.page import write_page
        from clinterm.report.tuning import tuning_report

        other: tuning.Tuning | str
        try:
            other = fit(not unigrams)
        except ClintermError as error:
            other = str(error)
        unguarded = bool(options.get("keep_identifiers") or options.get("all"))
        page = tuning_report(ranking, learnt, {unigrams: learnt, not unigrams: other}, unguarded)
        write_page(report, page, private=unguarded)
    if output is not None:
        learnt.save(output)
    log.info(
        "F on held-out votes: %.3f before, %.3f with these weights.", learnt.before, learnt.after
    )
    if learnt.after < learnt.before:
        log.warning("These weights do no better than the built-in ones. Try mining with `votes=`.")
    return learnt
