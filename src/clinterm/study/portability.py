"""BioTagger-GM's experiment: train on each combination of sources, and test on each source."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from clinterm.base.kernels import Array
from clinterm.base.table import Table
from clinterm.study.runs import FOLDS, SCORES, Experiment, Runner, scores
from clinterm.study.sources import Sources

JOIN = "+"  # between the names of a combination's sources
_MOST_COMBINED = 4  # sources


class Trial(NamedTuple):
    """A tagger and its sources. Each fold holds out a part of them all, and tests them all."""

    tagger: str
    members: tuple[int, ...]
    folds: list[Experiment]
    others: list[Experiment]  # one, on all the other sources, if there are any


def design(count: int) -> list[tuple[int, ...]]:
    """Every combination of a few sources. Of more: each alone, all but each, and all."""
    sizes = range(1, count + 1) if count <= _MOST_COMBINED else (1, count - 1, count)
    return [members for size in sizes for members in combinations(range(count), size)]


def trials(sources: Sources, equal_sizes: bool = False) -> list[Trial]:
    count, folds = len(sources.names), sources.folds(FOLDS)
    least = np.bincount(sources.owners, sources.words).min() * (FOLDS - 1) / FOLDS

    def trial(tagger: str, members: tuple[int, ...]) -> Trial:
        own = sources.of(members)

        def run(fold: int, test: Array) -> Experiment:
            training = own & ~test
            return Experiment(
                sources.thinned(training, least, fold) if equal_sizes else training, test, tagger
            )

        within = [run(fold, own & (folds == fold)) for fold in np.unique(folds[own]).tolist()]
        return Trial(tagger, members, within, [] if own.all() else [run(FOLDS, ~own)])

    # The largest come first: they show soonest whether more workers would pay.
    taggers = [trial("crf", members) for members in reversed(design(count))]
    return taggers + [trial("dictionary", (source,)) for source in range(count)]


def portability(sources: Sources, runner: Runner, equal_sizes: bool = False) -> Table:
    """A row for each tagger, training combination, test source and label."""
    planned = trials(sources, equal_sizes)
    counts = iter(runner.counts(sources, [run for t in planned for run in t.folds + t.others]))
    totals = {(t.tagger, t.members): sum(next(counts) for _ in t.folds + t.others) for t in planned}
    rows = []
    for trial in sorted(planned, key=lambda t: (t.tagger, len(t.members), t.members)):
        training = JOIN.join(sources.names[member] for member in trial.members)
        for source, test in enumerate(sources.names):
            within = source in trial.members
            runs = trial.folds if within else trial.others
            words = round(np.mean([sources.words[run.training].sum() for run in runs]))
            setting = trial.tagger, training, len(trial.members), words, test, within
            found = scores(sources, source, np.asarray(totals[trial.tagger, trial.members])[source])
            rows += [(*setting, *row) for row in found]
    setting_names = "tagger", "training", "sources", "training_words", "test", "cross_validated"
    return Table.from_rows((*setting_names, "label", *SCORES), rows)
