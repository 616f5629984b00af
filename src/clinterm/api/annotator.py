"""The tagging job for one batch: find mentions, keep identifiers out of them, describe and link."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from clinterm.api.models import load_model
from clinterm.api.options import TagOptions, several
from clinterm.api.pipeline import Prepared
from clinterm.base.errors import UsageError
from clinterm.base.messages import log
from clinterm.base.table import Table
from clinterm.context.describe import Context
from clinterm.formats.tagged import Tagged
from clinterm.lexicon.loading import load as load_lexicon
from clinterm.linking.linker import Linker
from clinterm.tagging.attributes import BUILTIN
from clinterm.tagging.scoring import touching
from clinterm.text.corpus import Corpus
from clinterm.text.document import CONCEPTS, Abbreviation, Document
from clinterm.text.headings import SECTIONS, in_heading, sections
from clinterm.text.spans import Spans

_NOT_ABOUT_THE_PATIENT = [SECTIONS.index(name) for name in ("letterhead", "signature")]


class Annotator:
    """Opens what it needs at once, so that a wrong path fails before any document is read."""

    def __init__(self, options: TagOptions) -> None:
        models = several(options.get("models"))
        self.keep_spans = options.get("keep_spans", False)
        if models and self.keep_spans:
            raise UsageError("--keep-spans takes the input's spans, so it has no use for --model.")
        self.models = [] if self.keep_spans else [load_model(each) for each in models or [BUILTIN]]
        self.context = self.linker = None
        if options.get("context", True):
            self.context = Context(*(several(options.get(n)) for n in ("cues", "abbreviations")))
        if options.get("link", True):
            lexicon = load_lexicon(several(options.get("lexicons")) or [BUILTIN])
            self.linker = Linker(lexicon, options.get("link_threshold"))

    def __call__(self, prepared: Prepared) -> Tagged:
        corpus, documents = prepared.corpus, prepared.documents
        columns: dict[str, Any]
        if self.keep_spans:
            spans, columns = corpus.annotations(), _as_given(corpus.documents)
            if len(corpus) and not len(spans):
                log.warning("--keep-spans: %d documents have no spans.", len(documents))
        else:
            spans = _clear_of_identifiers(prepared, self._find(corpus))
            owners = corpus.document_at(spans.starts)
            columns = {
                "document": owners,
                "start": spans.starts - corpus.offsets[owners],
                "end": spans.ends - corpus.offsets[owners],
                "label": spans.label_names(),
                "confidence": spans.confidences,
            }
        abbreviations = None
        if self.context:
            columns |= self.context.describe(corpus, spans)
            abbreviations = list(
                map(_shown, corpus.documents, documents, self.context.abbreviations(corpus))
            )
            documents = [
                replace(document, abbreviations=found)
                for document, found in zip(documents, abbreviations, strict=True)
            ]
        if self.linker:
            columns |= self.linker.link(corpus, spans, abbreviations)
        # The code of a hidden "Parkinson" would give the name away.
        for row in np.flatnonzero(touching(spans, prepared.identifiers)).tolist():
            for name in columns.keys() & {"code", "name", "link_score"}:
                columns[name][row] = None
        return Tagged(documents, Table(columns))

    def _find(self, corpus: Corpus) -> Spans:
        found = [model.tag(corpus) for model in self.models]
        spans = found[0] if len(found) == 1 else _merged(found)
        if self.context:
            firsts = corpus.token_ranges(spans)[0]
            aside = np.isin(sections(corpus)[firsts], _NOT_ABOUT_THE_PATIENT)
            aside |= in_heading(corpus)[firsts]
            spans = spans[~aside | (spans.labels_among(CONCEPTS) < 0)]
        return spans


def _merged(found: Sequence[Spans]) -> Spans:
    """All the models' spans. Where two of one label overlap, the more confident stays."""
    spans = Spans.concatenate(found)
    by_label = [spans[spans.labels == label] for label in range(len(spans.names))]
    return Spans.concatenate([s.without_overlaps(s.confidences) for s in by_label]).in_order()


def _as_given(documents: list[Document]) -> dict[str, Any]:
    columns = Tagged.from_documents(documents).mentions.columns
    return {name: column for name, column in columns.items() if name != "extra"}


def _clear_of_identifiers(prepared: Prepared, spans: Spans) -> Spans:
    """Cut each mention back to its longest run of words that are no identifier, if it has any."""
    corpus, kept = prepared.corpus, np.ones(len(spans), bool)
    touched = np.flatnonzero(touching(spans, prepared.identifiers))
    starts, ends = spans.starts.copy(), spans.ends.copy()
    for row, first, stop in zip(touched, *corpus.token_ranges(spans[touched]), strict=True):
        hidden, words = prepared.hidden[first:stop], corpus.is_word[corpus.types[first:stop]]
        runs = np.cumsum(hidden)
        longest = np.bincount(runs, words & ~hidden).argmax()
        tokens = first + np.flatnonzero(words & ~hidden & (runs == longest))
        kept[row] = len(tokens) > 0
        if kept[row]:
            starts[row], ends[row] = corpus.starts[tokens[0]], corpus.ends[tokens[-1]]
    return replace(spans, starts=starts, ends=ends)[kept]


def _shown(original: Document, masked: Document, found: list[Abbreviation]) -> list[Abbreviation]:
    """Less those that the masks removed: "St Olave's Hospital (SOH)" names a place."""
    if not found or original.text == masked.text:
        return found
    text = " ".join(masked.text.split())
    return [a for a in found if a.short in text and (a.source != "text" or a.long in text)]
