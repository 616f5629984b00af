"""The one way through: read a batch, build its Corpus, hide its identifiers, then do the job."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Generic, TypeVar

from clinterm.base.kernels import Array
from clinterm.formats.inputs import InputBatch, batches
from clinterm.pipeline.options import Inputs, Options, execution, reading
from clinterm.privacy.policy import Policy
from clinterm.text.corpus import Corpus
from clinterm.text.document import Document
from clinterm.text.spans import Spans

T = TypeVar("T")


@dataclass(frozen=True)
class Prepared:
    """A batch, ready for any job. Only `text` and `documents` may be shown: they are masked."""

    corpus: Corpus
    identifiers: Spans  # in order, none overlapping; empty if identifiers are kept
    policy: Policy

    @cached_property
    def hidden(self) -> Array:
        """For each token, whether it is part of an identifier."""
        return self.corpus.covered(self.identifiers)

    @cached_property
    def text(self) -> str:
        """`corpus.text` with identifiers masked, at the same offsets."""
        return self.policy.mask(self.corpus, self.identifiers)

    @cached_property
    def documents(self) -> list[Document]:
        bounds = pairwise(self.corpus.offsets.tolist())
        return [
            replace(document, text=self.text[start : end - 1], spans=[], abbreviations=[])
            for document, (start, end) in zip(self.corpus.documents, bounds, strict=True)
        ]


def prepare(documents: list[Document], policy: Policy) -> Prepared:
    corpus = Corpus(documents)
    return Prepared(corpus, policy.identifiers(corpus), policy)


def policy_of(options: Options) -> Policy:
    kept = options.get("keep_identifiers", False)
    return Policy(kept, options.get("names"), options.get("patient_column"))


@dataclass(frozen=True)
class Step(Generic[T]):
    """A worker's whole part: from a batch of inputs to the job's result."""

    job: Callable[[Prepared], T]
    policy: Policy

    def __call__(self, batch: InputBatch) -> T:
        return self.job(prepare(batch.read(), self.policy))


def process(
    inputs: Inputs, job: Callable[[Prepared], T], task: str, options: Options
) -> Iterator[T]:
    """The job's result for each batch, in order. The job must pickle, to reach the workers."""
    step = Step(job, policy_of(options))
    return execution(options).map(step, batches(inputs, reading(options)), task=task)
