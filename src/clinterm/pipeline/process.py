"""The one way through: read a batch, clean it, build its Corpus, hide identifiers, do the job."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Generic, TypeVar

from clinterm.base.errors import ClintermError
from clinterm.base.kernels import Array
from clinterm.base.messages import name_unreadable
from clinterm.base.process import collector_paused
from clinterm.cleaning.restoring import Change, restored
from clinterm.cleaning.steps import clean, clean_document
from clinterm.formats.inputs import InputBatch, batches
from clinterm.formats.limits import OUT_OF_MEMORY
from clinterm.formats.tagged import Tagged
from clinterm.pipeline.options import Inputs, Options, execution, reading
from clinterm.privacy.policy import Policy
from clinterm.text.corpus import Corpus
from clinterm.text.document import Document
from clinterm.text.spans import Spans

T = TypeVar("T")

_LARGE = 100_000  # characters; a shorter document is not to blame if memory runs out


@dataclass(frozen=True)
class Prepared:
    """A batch, ready for any job. Only `text` and `documents` may be shown: they are masked.

    All of it is cleaned text. What a job writes for programs goes through `as_given`.
    """

    corpus: Corpus
    identifiers: Spans  # in order, none overlapping; empty if identifiers are kept
    policy: Policy
    changes: dict[int, Change] = field(default_factory=dict)  # of the documents that were cleaned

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

    @property
    def originals(self) -> list[Document]:
        """The documents as they were read: neither cleaned nor masked."""
        changes, documents = self.changes, self.corpus.documents
        return [changes[at][0] if at in changes else each for at, each in enumerate(documents)]

    def as_given(self, tagged: Tagged) -> Tagged:
        """Results on the cleaned texts, with masks and offsets moved to the texts as given."""
        return restored(tagged, self.changes, self.policy.hides) if self.changes else tagged


def prepare(documents: list[Document], policy: Policy) -> Prepared:
    cleanings = [(document, clean(document.text)) for document in documents]
    corpus = Corpus(clean_document(*each) for each in cleanings)
    changes = {at: (given, cleaned) for at, (given, cleaned) in enumerate(cleanings) if cleaned}
    return Prepared(corpus, policy.identifiers(corpus), policy, changes)


def masked(texts: list[str], policy: Policy) -> list[str]:
    """The texts as they were given, with their identifiers masked."""
    prepared = prepare([Document("", text) for text in texts], policy)
    return [
        each.text for each in prepared.as_given(Tagged.from_documents(prepared.documents)).documents
    ]


def policy_of(options: Options) -> Policy:
    kept = options.get("keep_identifiers", False)
    patient = "patient" if options.get("patient_from") else options.get("patient_column")
    return Policy(kept, options.get("names"), patient)


@dataclass(frozen=True)
class Step(Generic[T]):
    """A worker's whole part: from a batch of inputs to the job's result."""

    job: Callable[[Prepared], T]
    policy: Policy

    def __call__(self, batch: InputBatch) -> T:
        documents = batch.read()
        while True:
            # Leaving the block frees what the attempt held.
            with suppress(MemoryError), collector_paused():
                return self.job(prepare(documents, self.policy))
            at, largest = max(enumerate(documents), key=lambda each: len(each[1].text))
            if len(largest.text) < _LARGE:
                raise ClintermError(
                    "There is not enough memory. Free some, or use fewer `workers=`."
                )
            name_unreadable(largest.id, OUT_OF_MEMORY)
            documents[at] = Document(largest.id, "", columns=largest.columns, error=OUT_OF_MEMORY)


def process(
    inputs: Inputs, job: Callable[[Prepared], T], task: str, options: Options
) -> Iterator[T]:
    """The job's result for each batch, in order. The job must pickle, to reach the workers."""
    step = Step(job, policy_of(options))
    return execution(options).map(step, batches(inputs, reading(options)), task=task)
