"""`study`: portability between sources, the learning curve, and what the sources are like."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Unpack

from clinterm.base.errors import UsageError
from clinterm.base.messages import log
from clinterm.base.table import Table
from clinterm.cleaning.steps import clean_documents
from clinterm.formats.inputs import read
from clinterm.formats.outputs import refuse_overwriting, write_table
from clinterm.formats.results import Results
from clinterm.lexicon.builtin import builtin
from clinterm.pipeline.options import (
    Inputs,
    JobOptions,
    Options,
    Pathlike,
    execution,
    files_read,
    reading,
    several,
    verb,
)
from clinterm.pipeline.process import Prepared, policy_of, prepare
from clinterm.report import studies as pages
from clinterm.study import findings
from clinterm.study.curve import curve
from clinterm.study.portability import JOIN, portability
from clinterm.study.profile import Profile
from clinterm.study.runs import EPOCHS, Runner
from clinterm.study.sources import Sources

Named = Mapping[str, Inputs] | Sequence[Pathlike] | Pathlike  # a path may be NAME=PATH
JOURNAL = ".study-runs"
_CORPUS_TABLES = ("sources", "labels", "phrases", "overlap", "clues")


@dataclass(frozen=True)
class Study:
    tables: dict[str, Table]  # by the names of their files
    findings: list[str]


@verb
def study_portability(
    sources: Named,
    output: Pathlike | None = None,
    *,
    equal_sizes: bool = False,
    most_words: int | None = None,
    epochs: int = EPOCHS,
    **options: Unpack[JobOptions],
) -> Study:
    """Train on each combination of the sources, and test on each source.

    Args:
        sources: Annotated paths, each of which may be "NAME=PATH", or a dict from names to inputs.
        output: The folder for the tables and the report.
        equal_sizes: Cut the training sets to one size.
        most_words: Use at most this many words of each source.
        epochs: Passes over the data in each training run.
    """
    folder = _Folder(output, "portability", ["portability"], sources)
    runner = Runner(execution(options), folder.journal, epochs)
    read_sources = _read(sources, most_words, options)
    table = portability(read_sources, runner, equal_sizes)
    study = Study({"portability": table}, findings.of_portability(table))
    return folder.save(
        study, lambda: pages.portability_report(table, study.findings, read_sources, equal_sizes)
    )


@verb
def study_curve(
    sources: Named,
    output: Pathlike | None = None,
    *,
    most_words: int | None = None,
    epochs: int = EPOCHS,
    **options: Unpack[JobOptions],
) -> Study:
    """Train on growing shares of all the sources, and test on the rest of each.

    Args:
        sources: Annotated paths, each of which may be "NAME=PATH", or a dict from names to inputs.
        output: The folder for the tables and the report.
        most_words: Use at most this many words of each source.
        epochs: Passes over the data in each training run.
    """
    folder = _Folder(output, "curve", ["curve"], sources)
    runner = Runner(execution(options), folder.journal, epochs)
    read_sources = _read(sources, most_words, options)
    table = curve(read_sources, runner)
    study = Study({"curve": table}, findings.of_curve(table))
    return folder.save(study, lambda: pages.curve_report(table, study.findings, read_sources))


@verb
def study_corpus(
    sources: Named,
    output: Pathlike | None = None,
    *,
    most_words: int | None = None,
    **options: Unpack[Options],
) -> Study:
    """The sources' sizes, phrases, overlap and context clues.

    Args:
        sources: Annotated paths, each of which may be "NAME=PATH", or a dict from names to inputs.
        output: The folder for the tables and the report.
        most_words: Use at most this many words of each source.
    """
    folder = _Folder(output, "corpus", _CORPUS_TABLES, sources)
    read_sources = _read(sources, most_words, options)
    prepared = prepare(read_sources.documents, policy_of(options))
    it = Profile(read_sources, prepared.corpus, prepared.text, _censor(prepared))
    made = it.sizes(), it.labels(), it.phrases(), it.overlap(), it.clues()
    tables = dict(zip(_CORPUS_TABLES, made, strict=True))
    study = Study(tables, findings.of_corpus(tables["labels"], tables["overlap"]))
    private = options.get("keep_identifiers", False)
    return folder.save(
        study, lambda: pages.corpus_report(tables, study.findings, read_sources), private
    )


def _censor(prepared: Prepared) -> Callable[[str], str]:
    guard = prepared.policy.guard(builtin())
    guard.add(prepared.policy.count_words(prepared.corpus, prepared.hidden, builtin()))
    return guard.censor


def _read(sources: Named, most_words: int | None, options: JobOptions) -> Sources:
    named = {
        name: clean_documents(read(inputs, reading(options)))
        for name, inputs in _named(sources).items()
    }
    return Sources(named, options.get("seed", 0), most_words, options.get("patient_column"))


def _named(sources: Named) -> dict[str, Inputs]:
    """Each source's inputs. JOIN parts the names in a combination, so no name may hold it."""
    given = sources if isinstance(sources, Mapping) else _by_name(several(sources))
    named = {str(name).replace(JOIN, "&"): inputs for name, inputs in given.items()}
    if len(named) < len(given):
        raise UsageError(f"Give the sources names without {JOIN}.")
    return named


def _by_name(given: list[Pathlike]) -> dict[str, list[Path]]:
    """Paths given under one NAME are one source. Any other is named after its file or folder."""
    if not all(isinstance(each, str | PathLike) for each in given):
        raise UsageError("Give the sources as paths, or as a dict from each name to its inputs.")
    pairs = []
    for each in map(str, given):
        name, _, rest = each.partition("=")
        is_named = name and rest and not Path(each).exists()
        pairs.append((name, Path(rest)) if is_named else ("", Path(each)))
    stems = [name or _stem(path) for name, path in pairs]
    named: dict[str, list[Path]] = {}
    for (name, path), stem in zip(pairs, stems, strict=True):
        if not name and stems.count(stem) > 1:
            stem = f"{path.resolve().parent.name} {path.resolve().name}"
            if stem in named:
                raise UsageError(f"Two sources would be called {stem}. Name them: NAME=PATH.")
        named.setdefault(stem, []).append(path)
    return named


def _stem(path: Path) -> str:
    whole = path.resolve()
    return whole.name if path.is_dir() else Path(whole.name.removesuffix(".gz")).stem


class _Folder:
    """Where a study goes, if anywhere. It is checked before the work, which may be long."""

    def __init__(
        self, output: Pathlike | None, page: str, tables: Sequence[str], sources: Named
    ) -> None:
        self._page = f"{page}.html"
        self._names = [self._page, *(f"{name}.csv" for name in tables)]
        self._results = None if output is None else Results(Path(output))
        self.journal = None if output is None else Path(output) / JOURNAL
        if self._results:
            paths = [path for inputs in _named(sources).values() for path in files_read(inputs)]
            for path in [self._results.folder, *(self._results.folder / n for n in self._names)]:
                refuse_overwriting(path, paths)
            self._results.check(self._names)

    def save(self, study: Study, page: Callable[[], str], private: bool = False) -> Study:
        if self._results:
            with self._results.replacing(self._names, () if private else self._names) as drafts:
                drafts[self._page].write_bytes(page().encode())
                for name, table in study.tables.items():
                    write_table(table, drafts[f"{name}.csv"], "csv", private)
            log.info(
                "%s\nThe report: %s", "\n".join(study.findings), self._results.folder / self._page
            )
        return study
