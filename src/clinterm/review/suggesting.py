"""What the models suggest in masked text: its mentions, and the assertion of a new one."""

import re
from collections.abc import Sequence
from dataclasses import replace

from clinterm.context.describe import Context
from clinterm.pipeline.process import prepare
from clinterm.pipeline.tagging import Pipeline
from clinterm.privacy.policy import Policy
from clinterm.tagging.model import Tagger
from clinterm.text.corpus import Corpus
from clinterm.text.document import Document, Span
from clinterm.text.spans import Spans


def annotated(documents: Sequence[Document], tagger: Tagger | str) -> list[Document]:
    """As `run` would tag them with that model, but for the codes."""
    prepared = prepare([replace(each, spans=[]) for each in documents], Policy(True))
    masks = [each.span() for each in re.finditer(r"\*+", prepared.corpus.text)]
    starts, ends = [start for start, _ in masks], [end for _, end in masks]
    hidden = Spans.of(starts, ends, [0] * len(masks), ["name"])
    pipeline = Pipeline(models=[tagger], link=False)
    return pipeline.annotate(replace(prepared, identifiers=hidden)).to_documents()


def asserted(text: str, spans: list[Span]) -> list[Span]:
    """The spans, each with an assertion: its own if it has one, or else the likeliest."""
    if all(span.assertion for span in spans):
        return spans
    corpus = Corpus([Document("", text, spans)])
    likeliest = Context().describe(corpus, corpus.annotations())["assertion"]
    return [
        replace(span, assertion=span.assertion or guess)
        for span, guess in zip(spans, likeliest, strict=True)
    ]
