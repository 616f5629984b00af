"""A spaCy component: `nlp.add_pipe("clinterm")`. It needs the `spacy` extra."""

from collections.abc import Iterable, Iterator
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.util import filter_spans, minibatch

from clinterm.api.annotator import Annotator
from clinterm.api.options import TagOptions
from clinterm.api.pipeline import prepare
from clinterm.text.document import Document

EXTENSIONS = ("assertion", "section", "name", "confidence", "laterality", "historical")


class Component:
    """Puts mentions in `doc.spans[name]`, and in `doc.ents` ahead of any entities there.

    A Doc keeps its text, so nothing is hidden. A mention that cuts a spaCy token is widened.
    """

    def __init__(self, name: str, options: TagOptions) -> None:
        self.name, self._annotator = name, Annotator(options)

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 1000) -> Iterator[Doc]:
        for batch in minibatch(docs, batch_size):
            tagged = self._annotator(prepare([Document("", doc.text) for doc in batch], None))
            yield from map(self._filled, batch, tagged.to_documents())

    def _filled(self, doc: Doc, document: Document) -> Doc:
        spans = []
        for mention in document.spans:
            edges, code = (mention.start, mention.end), mention.code or ""
            span = doc.char_span(*edges, mention.label, code, alignment_mode="expand")
            assert span is not None
            for name in EXTENSIONS:
                span._.set(name, getattr(mention, name))
            spans.append(span)
        doc.spans[self.name] = spans
        ours = filter_spans(spans)
        taken = {token.i for span in ours for token in span}
        doc.set_ents(
            ours + [ent for ent in doc.ents if taken.isdisjoint(range(ent.start, ent.end))]
        )
        return doc


for _name in EXTENSIONS:
    if not Span.has_extension(_name):
        Span.set_extension(_name, default=None)


@Language.factory("clinterm", default_config={"options": {}}, assigns=["doc.ents", "doc.spans"])
def make_component(nlp: Language, name: str, options: Any) -> Component:
    """`options` are those of `clinterm.tag`."""
    return Component(name, options)
