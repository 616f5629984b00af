"""`Pipeline`: the taggers find mentions, and then each stage adds its columns to them."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, Unpack

import numpy as np

from clinterm.base.errors import UsageError
from clinterm.base.table import Table
from clinterm.execution.mapping import Execution
from clinterm.formats.inputs import text_batches
from clinterm.formats.tagged import Tagged
from clinterm.pipeline.detection import Detector
from clinterm.pipeline.options import TagOptions, reading, several, verb
from clinterm.pipeline.process import Prepared, Step, policy_of
from clinterm.text.document import BUILT_IN, Column, Document, Span
from clinterm.text.stage import Batch, Stage

_TYPES = (str, int, float, bool, list[str])


# Each stage is imported only if it is wanted.
def _context(options: TagOptions) -> Stage:
    from clinterm.context.describe import Context
    from clinterm.context.stage import ContextStage

    return ContextStage(Context(*(several(options.get(n)) for n in ("cues", "abbreviations"))))


def _status(options: TagOptions) -> Stage:
    from clinterm.context.describe import Context
    from clinterm.status.stage import StatusStage

    replaced = [*several(options.get("exclude")), *(x.name for x in several(options.get("stages")))]
    return StatusStage(Context(several(options.get("cues"))), "context" not in replaced)


def _link(options: TagOptions) -> Stage:
    from clinterm.linking.linker import Linker
    from clinterm.linking.stage import LinkStage

    return LinkStage(Linker(several(options.get("lexicons")), options.get("link_threshold")))


def _facts(options: TagOptions) -> Stage:
    from clinterm.facts.stage import FactsStage

    return FactsStage()


# The built-in stages, in order, and the option that leaves each out if it is False.
_STAGES = {"context": _context, "link": _link, "status": _status, "facts": _facts}
_SWITCHES = {"context": "context", "link": "link", "status": "context", "facts": "context"}


class Pipeline:
    """Finds and describes mentions. Build it once, then call it on any number of texts.

    To a pipeline a string is always text, never a path.

    >>> nlp = Pipeline()
    >>> nlp("No diplopia.").spans[0].assertion
    'absent'
    """

    @verb
    def __init__(self, **options: Unpack[TagOptions]) -> None:
        """Open the models and lexicons now, so that a wrong path fails before any text is read.

        Args:
        """
        own = {stage.name: stage for stage in several(options.get("stages"))}
        names = list(_STAGES | own)
        excluded = several(options.get("exclude"))
        for name in set(excluded) - set(names):
            raise UsageError(f"There is no stage {name!r}. There are: {', '.join(names)}.")
        self.stages: dict[str, Stage] = {
            name: own[name] if name in own else _STAGES[name](options)
            for name in names
            if name not in excluded and options.get(_SWITCHES.get(name, ""), True)
        }
        self._detector = Detector(options, "context" in self.stages)
        self.columns = _checked([self._detector, *self.stages.values()])
        self._policy, self._reading = policy_of(options), reading(options)
        self._execution = Execution(options.get("workers", 1), options.get("scheduler"))

    def __repr__(self) -> str:
        return f"<Pipeline: {', '.join(['tagger', *self.stages])}>"

    def __call__(self, text: str | Document) -> Document:
        """The text as a `Document`, with its mentions as `spans`.

        Args:
            text: A note. Its identifiers are masked in the result, unless they are kept.
        """
        (batch,) = text_batches([text], self._reading)
        return Step(self.annotate, self._policy)(batch).to_documents()[0]

    def pipe(self, texts: Iterable[str | Document]) -> Iterator[Document]:
        """A `Document` for each text, lazily and in order. It is faster than a call for each.

        Args:
            texts: Any number of notes. They are read only a little ahead of the results.
        """
        if isinstance(texts, str):
            raise UsageError("pipe() takes many texts. For one, call the pipeline itself.")
        step, given = Step(self.annotate, self._policy), text_batches(texts, self._reading)
        batches = self._execution.map(step, given, task="Tagging")
        return (document for tagged in batches for document in tagged.to_documents())

    def annotate(self, prepared: Prepared) -> Tagged:
        """The job for one batch, which the verbs run on their workers."""
        return prepared.as_given(self.annotate_cleaned(prepared))

    def annotate_cleaned(self, prepared: Prepared) -> Tagged:
        """As `annotate`, but on the cleaned texts, from which snippets for people are cut."""
        batch = self._detector(prepared)
        for stage in self.stages.values():
            batch.columns |= _added_by(stage, batch)
        documents = batch.documents
        if batch.abbreviations is not None:
            pairs = zip(documents, batch.abbreviations, strict=True)
            documents = [replace(document, abbreviations=found) for document, found in pairs]
        return Tagged(documents, Table(batch.columns, dict(self.columns)))


def _checked(stages: Iterable[Any]) -> tuple[Column, ...]:
    """All the stages' columns. A later stage may overwrite a column, but not change its type."""
    types: dict[str, Any] = {}
    for name, kind in (column for stage in stages for column in stage.columns):
        if name in BUILT_IN or name in types:
            if kind != (BUILT_IN | types)[name]:
                raise UsageError(f"The column {name!r} has another type already.")
        elif not name.isidentifier() or name in ("document", "text") or hasattr(Span, name):
            raise UsageError(f"A column cannot be called {name!r}.")
        elif kind not in _TYPES:
            raise UsageError(f"The column {name!r} must be str, int, float, bool or list[str].")
        types[name] = kind
    return tuple(map(Column._make, types.items()))


def _added_by(stage: Stage, batch: Batch) -> Mapping[str, Any]:
    columns, declared = stage(batch), [column.name for column in stage.columns]
    if set(columns) != set(declared):
        raise UsageError(f"The stage {stage.name!r} declares {declared}, but gave {[*columns]}.")
    for name, values in columns.items():
        if len(values) != len(batch):
            raise UsageError(
                f"The stage {stage.name!r} gave {len(values)} values of {name!r} "
                f"for {len(batch)} mentions."
            )
    return {n: x if isinstance(x, list | np.ndarray) else list(x) for n, x in columns.items()}
