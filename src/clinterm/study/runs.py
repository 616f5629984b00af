"""Many runs of training and testing, over features that are computed once."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import orjson

from clinterm import __version__
from clinterm.base.errors import UsageError
from clinterm.base.kernels import Array
from clinterm.base.messages import log
from clinterm.execution.mapping import Execution
from clinterm.lexicon.builtin import builtin
from clinterm.sequence.examples import Examples
from clinterm.study.sources import MICRO, Sources
from clinterm.tagging.baseline import learn_dictionary
from clinterm.tagging.scoring import measures, outcomes
from clinterm.tagging.settings import Settings
from clinterm.tagging.training import choose_features, fit

FOLDS = 10
EPOCHS = 4  # fewer than `train` makes: a study compares taggers, and ships none
MOST_LABELS = 50  # a run's time grows with the square of their number
SCORES = ("tp", "fp", "fn", "precision", "recall", "f1", "error")


class Experiment(NamedTuple):
    training: Array  # masks of the documents
    test: Array
    tagger: str = "crf"  # or "dictionary"


class Journal:
    """Finished runs' counts, so that an interrupted study goes on where it stopped.

    Each is a line, under a digest of all that decides the counts.
    """

    def __init__(self, path: Path | None) -> None:
        self._path = path
        self.counts: dict[str, Array] = {}
        for line in path.read_bytes().splitlines() if path and path.exists() else ():
            with suppress(ValueError, TypeError):  # a line that was cut short is run again
                key, counts = orjson.loads(line)
                self.counts[key] = np.array(counts, np.int64)

    def add(self, key: str, counts: Array) -> None:
        self.counts[key] = counts
        if self._path:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with self._path.open("ab") as file:
                file.write(b"\n" + orjson.dumps([key, counts.tolist()]))


@dataclass(frozen=True)
class Runner:
    execution: Execution
    journal: Path | None = None
    epochs: int = EPOCHS

    def counts(self, sources: Sources, runs: Sequence[Experiment]) -> Array:
        """Right, spurious and missed spans: [run, source, fold of FOLDS, label, 3]."""
        if self.epochs < 1:
            raise UsageError("The number of passes must be 1 or more.")
        if len(sources.labels) > MOST_LABELS:
            raise UsageError(
                f"A study takes at most {MOST_LABELS} labels, not {len(sources.labels)}. "
                "Merge or drop some with `labels=`."
            )
        sources.check_for_training()
        settings = Settings(rules=(), epochs=self.epochs, seed=sources.seed)
        features, journal = choose_features(settings), Journal(self.journal)
        cells = sources.owners * FOLDS + sources.folds(FOLDS)
        study = _digest(sources, cells, settings, features.templates)
        keys = [_key(study, run) for run in runs]
        waiting = {
            key: run for key, run in zip(keys, runs, strict=True) if key not in journal.counts
        }
        if done := len(set(keys)) - len(waiting):
            log.info("Resuming: %d of %d runs are done.", done, len(set(keys)))
        if waiting:
            examples = Examples(sources.documents, features)
            examples.report()
            job = _Job(examples, settings, cells, len(sources.names))
            results = self.execution.map(job, list(waiting.values()), "Training and testing")
            for counts, key in zip(results, waiting, strict=True):
                journal.add(key, counts)
        return np.stack([journal.counts[key] for key in keys])


class _Job:
    def __init__(self, examples: Examples, settings: Settings, cells: Array, sources: int) -> None:
        self._examples, self._settings, self._cells = examples, settings, cells
        self._shape = sources, FOLDS, len(examples.labels)
        self._forget()

    def _forget(self) -> None:
        """Drop the caches, which would grow with each run, and cannot be sent to a worker."""
        self._examples.corpus.analyses.clear()
        self._examples.encoded = replace(self._examples.encoded, type_scores={})

    def __call__(self, run: Experiment) -> Array:
        examples, corpus = self._examples, self._examples.corpus
        if run.tagger == "dictionary":
            found = examples.within(learn_dictionary(examples, run.training).find(corpus), run.test)
        else:
            chains, _ = fit(examples, self._settings, run.training)
            found = examples.ensemble(chains, run.test).spans()
        self._forget()
        counts = []
        for spans in outcomes(examples.within(examples.gold, run.test), found, examples.unknown):
            cells = self._cells[corpus.document_at(spans.starts)]
            places = cells * len(examples.labels) + spans.labels_among(examples.labels)
            counts.append(np.bincount(places, minlength=np.prod(self._shape)).reshape(self._shape))
        return np.stack(counts, axis=-1)


def _digest(sources: Sources, cells: Array, *settings: object) -> bytes:
    digest = hashlib.sha256(repr((__version__, builtin().fingerprint, settings)).encode())
    digest.update(cells.tobytes())
    for document in sources.documents:
        digest.update(orjson.dumps([(span.start, span.end, span.label) for span in document.spans]))
        digest.update(document.text.encode("utf-8", "surrogatepass"))
    return digest.digest()


def _key(study: bytes, run: Experiment) -> str:
    masks = run.training.tobytes() + run.test.tobytes()
    return hashlib.sha256(study + masks + run.tagger.encode()).hexdigest()


def scores(sources: Sources, source: int, counts: Array) -> list[tuple[object, ...]]:
    """A row of a label and its SCORES, for each of the source's labels and for them all.

    `counts` is [part, label, 3]. F1 is of the pooled counts, and `error` is its standard error
    from the spread between the parts.
    """
    own = np.flatnonzero(sources.annotates[source])
    by_label = {MICRO: counts[:, own].sum(axis=1)} | {sources.labels[n]: counts[:, n] for n in own}
    rows: list[tuple[object, ...]] = []
    for label, parts in by_label.items():
        each, total = measures(*parts[parts.any(axis=1)].T)[2], parts.sum(axis=0)
        error = round(float(each.std(ddof=1)) / len(each) ** 0.5, 4) if len(each) > 1 else None
        rows.append((label, *total.tolist(), *np.round(measures(*total), 4).tolist(), error))
    return rows
