"""The Corpus: a batch of documents as columns, with no Python object for each token."""

import functools
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Concatenate, ParamSpec, TypeVar

import numpy as np

from clinterm.base.index import distinct
from clinterm.base.kernels import Array, bounds_of, code_points
from clinterm.text.document import Document, Span
from clinterm.text.sentences import split_sentences
from clinterm.text.spans import Spans
from clinterm.text.tokens import APOSTROPHES, tokenize

P = ParamSpec("P")
T = TypeVar("T")

_MISSING = object()
_PLAIN = str.maketrans(APOSTROPHES + "‐‑", "'" * len(APOSTROPHES) + "--", "\xad\u200d\u2060")


class Corpus:
    """Documents joined into one text, and its tokens.

    - `text`, `chars`: every document followed by one line feed; the same as code points.
    - `offsets`: where each document starts in `text`, then the text's length.
    - `starts`, `ends`, `gaps`, `types`: for each token, its offsets, what stands before it (see
      `tokens`), and its spelling as a position in `words`.
    - `sentences`, `document_tokens`: the token at which each starts, then the number of tokens.
    """

    def __init__(self, documents: Iterable[Document | str]) -> None:
        self.documents = [
            Document(str(number), each) if isinstance(each, str) else each
            for number, each in enumerate(documents, 1)
        ]
        self.text = "\n".join([*(document.text for document in self.documents), ""])
        self.chars = code_points(self.text)
        self.offsets = bounds_of([len(document.text) + 1 for document in self.documents])
        self.starts, self.ends, self.gaps, hashes, self.document_tokens = tokenize(
            self.chars, self.offsets
        )
        self.types, example = distinct(hashes)
        self.words = self.slices(self.starts[example], self.ends[example])
        self.sentences = split_sentences(self.words, self.types, self.gaps, self.starts, self.ends)
        self.analyses: dict[Any, Any] = {}

    def __len__(self) -> int:
        return len(self.types)

    @functools.cached_property
    def lower(self) -> list[str]:
        """`words` in lower case, with plain apostrophes and hyphens."""
        return [
            word.lower()
            if word.isascii() and word[0] != "`"
            else word.lower().translate(_PLAIN) or word
            for word in self.words
        ]

    @functools.cached_property
    def is_word(self) -> Array:
        """For each type, whether it is made of letters or digits."""
        return np.array([word[0].isalnum() for word in self.words], bool)

    @functools.cached_property
    def sentence_of(self) -> Array:
        """Each token's sentence."""
        return _owners(self.sentences)

    @functools.cached_property
    def document_of(self) -> Array:
        """Each token's document."""
        return _owners(self.document_tokens)

    def per_type(self, describe: Callable[[str], Any], dtype: Any, *, lower: bool = False) -> Array:
        """Describe each type once. Index the result with `types` to get a value for each token."""
        words = self.lower if lower else self.words
        return np.fromiter(map(describe, words), dtype, len(words))

    def slices(self, starts: Array, ends: Array) -> list[str]:
        text = self.text
        return [text[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]

    def document_at(self, offsets: Array) -> Array:
        return self.offsets.searchsorted(offsets, "right") - 1

    def token_ranges(self, spans: Spans) -> tuple[Array, Array]:
        """The first token that each span touches, and the token after its last."""
        firsts = self.ends.searchsorted(spans.starts, "right")
        stops = self.starts.searchsorted(spans.ends, "left")
        return firsts.astype(np.int32), stops.astype(np.int32)

    def spans_of(
        self,
        firsts: Array,
        stops: Array,
        labels: Any,
        names: Sequence[str],
        confidences: Any = None,
    ) -> Spans:
        """The inverse of `token_ranges`."""
        return Spans.of(self.starts[firsts], self.ends[stops - 1], labels, names, confidences)

    def covered(self, spans: Spans) -> Array:
        """For each token, whether a span touches it."""
        firsts, stops = self.token_ranges(spans)
        size = len(self) + 1
        depth = np.bincount(firsts, minlength=size) - np.bincount(stops, minlength=size)
        return depth[:-1].cumsum() > 0

    def annotations(self) -> Spans:
        """The spans that the documents came with, in the documents' own order."""
        rows = [
            (offset + span.start, offset + span.end, span.label)
            for document, offset in zip(self.documents, self.offsets.tolist(), strict=False)
            for span in document.spans
        ]
        names = sorted({label for _, _, label in rows})
        labels = [names.index(label) for _, _, label in rows]
        return Spans.of([row[0] for row in rows], [row[1] for row in rows], labels, names)

    def annotated(self, spans: Spans) -> list[Document]:
        """The documents' ids and texts, with these spans in place of their own."""
        documents = [Document(each.id, each.text, columns=each.columns) for each in self.documents]
        owners = self.document_at(spans.starts)
        starts, ends = (edge - self.offsets[owners] for edge in (spans.starts, spans.ends))
        columns = (owners, starts, ends, spans.confidences.astype(float).round(3))
        for label, owner, start, end, confidence in zip(
            spans.label_names(), *(column.tolist() for column in columns), strict=True
        ):
            documents[owner].spans.append(Span(start, end, label, confidence=confidence))
        return documents


def _owners(bounds: Array) -> Array:
    return np.arange(len(bounds) - 1, dtype=np.int32).repeat(bounds[1:] - bounds[:-1])


def per_corpus(
    analyse: Callable[Concatenate[Corpus, P], T],
) -> Callable[Concatenate[Corpus, P], T]:
    """Run an analysis once for each corpus, however many jobs ask. Arguments must be hashable."""

    @functools.wraps(analyse)
    def shared(corpus: Corpus, /, *args: P.args, **kwargs: P.kwargs) -> T:
        key = (analyse, args, *kwargs.items())
        result: T = corpus.analyses.get(key, _MISSING)
        if result is _MISSING:
            result = corpus.analyses[key] = analyse(corpus, *args, **kwargs)
        return result

    return shared
