"""The one way through: read a batch, build its Corpus, hide its identifiers, then do the jobs."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Generic, TypeVar

from clinterm.api.options import Inputs, Options, execution, reading
from clinterm.base.kernels import Array
from clinterm.formats.inputs import Batch, batches
from clinterm.privacy.deidentifier import Deidentifier
from clinterm.privacy.masking import masked
from clinterm.text.corpus import Corpus
from clinterm.text.document import Document
from clinterm.text.spans import Spans

T = TypeVar("T")


@dataclass(frozen=True)
class Prepared:
    """A batch, ready for any job. Only `text` and `documents` may be shown: they are masked."""

    corpus: Corpus
    identifiers: Spans  # in order, none overlapping; empty if identifiers are kept

    @cached_property
    def hidden(self) -> Array:
        """For each token, whether it is part of an identifier."""
        return self.corpus.covered(self.identifiers)

    @cached_property
    def text(self) -> str:
        """`corpus.text` with identifiers masked, at the same offsets."""
        return masked(self.corpus, self.identifiers) if len(self.identifiers) else self.corpus.text

    @cached_property
    def documents(self) -> list[Document]:
        bounds = pairwise(self.corpus.offsets.tolist())
        return [
            replace(document, text=self.text[start : end - 1], spans=[], abbreviations=[])
            for document, (start, end) in zip(self.corpus.documents, bounds, strict=True)
        ]


def prepare(documents: list[Document], deidentifier: Deidentifier | None) -> Prepared:
    corpus = Corpus(documents)
    return Prepared(corpus, deidentifier.find(corpus) if deidentifier else Spans.of([], [], [], ()))


def deidentifier_for(options: Options) -> Deidentifier | None:
    return None if options.get("keep_identifiers") else Deidentifier(options.get("names"))


@dataclass(frozen=True)
class _Step(Generic[T]):
    job: Callable[[Prepared], T]
    deidentifier: Deidentifier | None

    def __call__(self, batch: Batch) -> T:
        return self.job(prepare(batch.read(), self.deidentifier))


def process(
    inputs: Inputs, job: Callable[[Prepared], T], task: str, options: Options
) -> Iterator[T]:
    """The job's result for each batch, in order. The job must pickle, to reach the workers."""
    step = _Step(job, deidentifier_for(options))
    return execution(options).map(step, batches(inputs, reading(options)), task=task)
