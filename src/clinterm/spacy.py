"""A spaCy component: `nlp.add_pipe("clinterm")`. It needs the `spacy` extra."""

from collections.abc import Iterable, Iterator
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.util import filter_spans, minibatch

from clinterm.pipeline.options import TagOptions
from clinterm.pipeline.tagging import Pipeline
from clinterm.text.document import BUILT_IN, Document


class Component:
    """Puts mentions in `doc.spans[name]`, and in `doc.ents` ahead of any entities there.

    A Doc keeps its text, so nothing is hidden. A mention that cuts a spaCy token is widened.
    """

    def __init__(self, name: str, options: TagOptions) -> None:
        kept: TagOptions = {**options, "keep_identifiers": True}
        self.name, self._pipeline = name, Pipeline(**kept)
        self._register()

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._register()  # a new process has no extensions yet

    def _register(self) -> None:
        for name in BUILT_IN | dict(self._pipeline.columns):
            if not Span.has_extension(name):
                Span.set_extension(name, default=None)

    def __call__(self, doc: Doc) -> Doc:
        return self._filled(doc, self._pipeline(doc.text))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 1000) -> Iterator[Doc]:
        for batch in minibatch(docs, batch_size):
            yield from map(self._filled, batch, self._pipeline.pipe(doc.text for doc in batch))

    def _filled(self, doc: Doc, document: Document) -> Doc:
        spans = []
        for mention in document.spans:
            edges, code = (mention.start, mention.end), mention.code or ""
            span = doc.char_span(*edges, mention.label, code, alignment_mode="expand")
            assert span is not None
            for name, value in mention.filled().items():
                span._.set(name, value)
            spans.append(span)
        doc.spans[self.name] = spans
        ours = filter_spans(spans)
        taken = {token.i for span in ours for token in span}
        doc.set_ents(
            ours + [ent for ent in doc.ents if taken.isdisjoint(range(ent.start, ent.end))]
        )
        return doc


@Language.factory("clinterm", default_config={"options": {}}, assigns=["doc.ents", "doc.spans"])
def make_component(nlp: Language, name: str, options: Any) -> Component:
    """`options` are those of `clinterm.Pipeline`.

    spaCy's configuration holds only JSON, so `stages` names a function of `registry.misc`.
    """
    return Component(name, options)
