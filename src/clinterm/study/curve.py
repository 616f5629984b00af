"""The learning curve: BioTagger-GM's repeated cross-validation, and smaller sizes below it."""

import numpy as np

from clinterm.base.table import Table
from clinterm.study.runs import SCORES, Experiment, Runner, scores
from clinterm.study.sources import Sources

PAPER = ((5, 2), (4, 3), (3, 4), (2, 5), (1, 10))  # repeats and folds
SMALLER = (20, 10, 5, 3)  # folds, of which one trains and the others test
_SMALL_RUNS = 5


def sizes(sources: Sources) -> dict[float, list[Experiment]]:
    """The runs for each share of the documents. All sources train together, as in the paper."""
    planned = {}
    for count in SMALLER:
        cuts = (divmod(number, count) for number in range(_SMALL_RUNS))
        parts = [sources.folds(count, repeat) == fold for repeat, fold in cuts]
        planned[1 / count] = [Experiment(part, ~part) for part in parts]
    for repeats, count in PAPER:
        cuts_of = [sources.folds(count, repeat) for repeat in range(repeats)]
        parts = [folds == fold for folds in cuts_of for fold in range(count)]
        planned[1 - 1 / count] = [Experiment(~part, part) for part in parts]
    # With more folds than documents, a share would not be what it says.
    return {
        share: runs
        for share, runs in planned.items()
        if min(share, 1 - share) * sources.distinct > 0.99
    }


def curve(sources: Sources, runner: Runner) -> Table:
    """A row for each size, test source and label."""
    planned = sizes(sources)
    counts = iter(runner.counts(sources, [run for runs in planned.values() for run in runs]))
    rows = []
    for share, runs in planned.items():
        by_run = np.stack([next(counts).sum(axis=1) for _ in runs])
        documents = round(np.mean([run.training.sum() for run in runs]))
        words = round(np.mean([sources.words[run.training].sum() for run in runs]))
        for source, test in enumerate(sources.names):
            setting = round(share, 3), len(runs), documents, words, test
            rows += [(*setting, *row) for row in scores(sources, source, by_run[:, source])]
    names = "share", "runs", "training_documents", "training_words", "test", "label"
    return Table.from_rows((*names, *SCORES), rows)
