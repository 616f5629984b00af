"""The pipeline's first step: a batch's mentions, from the taggers or from the input's own spans."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from clinterm.base.errors import UsageError
from clinterm.base.kernels import Array
from clinterm.base.messages import log
from clinterm.formats.tagged import Tagged
from clinterm.linking.corrections import corrected
from clinterm.linking.known_names import are_answered
from clinterm.linking.own_phrases import OwnPhrases, Sought
from clinterm.pipeline.models import load_model
from clinterm.pipeline.options import TagOptions, several
from clinterm.pipeline.process import Prepared
from clinterm.tagging.attributes import BUILTIN
from clinterm.tagging.model import Tagger
from clinterm.tagging.scoring import touching
from clinterm.text.corpus import Corpus
from clinterm.text.document import CONCEPTS, Span, columns_of
from clinterm.text.headings import SECTIONS, in_heading, sections
from clinterm.text.spans import Spans
from clinterm.text.stage import Batch, TextTagger

_NOT_ABOUT_THE_PATIENT = [SECTIONS.index(name) for name in ("letterhead", "signature")]
_NEVER_QUOTING = (
    *("document", "start", "end", "fragments", "label", "assertion", "section", "status"),
    *("category", "laterality", "code", "codes"),
)

_Key = tuple[int, int, str]  # a span's start and end in the corpus, and its label


class Detector:
    """With `by_section`, headings, letterheads and signatures hold no mentions."""

    def __init__(self, options: TagOptions, by_section: bool) -> None:
        models = several(options.get("models"))
        self._keep_spans, self._by_section = options.get("keep_spans", False), by_section
        if models and self._keep_spans:
            raise UsageError("`keep_spans=True` takes the input's spans: it needs no `models=`.")
        self._own = [x for x in models if hasattr(x, "tag") and not isinstance(x, Tagger)]
        stored = [x for x in models or ["builtin"] if x not in self._own]
        self._models = [(load_model(x), x == BUILTIN) for x in stored if not self._keep_spans]
        lexicons = several(options.get("lexicons"))
        self._phrases = OwnPhrases(lexicons) if options.get("always_find") else None
        if not self._phrases and (sought := [x for x in lexicons if isinstance(x, Sought)]):
            self._phrases = OwnPhrases([*sought, BUILTIN], within_names=False)
        self._own_columns = [x for tagger in self._own for x in getattr(tagger, "columns", ())]
        self.columns = (*columns_of("tagger"), *self._own_columns)

    def __call__(self, prepared: Prepared) -> Batch:
        spans, columns = _as_given(prepared) if self._keep_spans else self._find(prepared)
        unclear = np.flatnonzero(touching(spans, prepared.identifiers))
        return Batch(prepared.documents, columns, prepared.corpus, spans, prepared.text, unclear)

    def _find(self, prepared: Prepared) -> tuple[Spans, dict[str, Any]]:
        corpus = prepared.corpus
        given: dict[_Key, Span] = {}
        found = [
            corrected(corpus, model.find(corpus)) if is_builtin else model.find(corpus)
            for model, is_builtin in self._models
        ]
        found += [_found_by(tagger, prepared, given) for tagger in self._own]
        spans = found[0] if len(found) == 1 else _merged(found)
        if self._by_section:
            firsts = corpus.token_ranges(spans)[0]
            aside = np.isin(sections(corpus)[firsts], _NOT_ABOUT_THE_PATIENT)
            heading = np.flatnonzero(in_heading(corpus)[firsts] & ~aside)
            aside[heading] = ~are_answered(corpus, spans[heading])
            spans = spans[~aside | (spans.labels_among(CONCEPTS) < 0)]
        if self._phrases:
            spans = self._phrases.added_to(corpus, spans)
        cut, kept = _clear_of_identifiers(prepared, spans)
        columns = _places(corpus, cut[kept])
        if self._own_columns:
            whole = spans[kept]
            keys = zip(whole.starts.tolist(), whole.ends.tolist(), columns["label"], strict=True)
            sources = list(map(given.get, keys))
            for name, _ in self._own_columns:
                columns[name] = [getattr(each, name, None) for each in sources]
        return cut[kept], columns


def _places(corpus: Corpus, spans: Spans) -> dict[str, Any]:
    owners = corpus.document_at(spans.starts)
    return {
        "document": owners,
        "start": spans.starts - corpus.offsets[owners],
        "end": spans.ends - corpus.offsets[owners],
        "label": spans.label_names(),
        "confidence": spans.confidences,
    }


def _found_by(tagger: TextTagger, prepared: Prepared, given: dict[_Key, Span]) -> Spans:
    """A user's tagger reads the masked texts. Its spans are also added to `given`."""
    found: dict[_Key, Span] = {}
    for document, offset in zip(prepared.documents, prepared.corpus.offsets.tolist(), strict=False):
        for span in tagger.tag(document.text):
            if not 0 <= span.start < span.end <= len(document.text):
                raise UsageError(f"The tagger gave a span outside document {document.id}.")
            if not document.text[span.start : span.end].isspace():
                found[offset + span.start, offset + span.end, span.label] = span
    given |= found
    names = sorted({label for _, _, label in found})
    return Spans.of(
        [start for start, _, _ in found],
        [end for _, end, _ in found],
        [names.index(label) for _, _, label in found],
        names,
        [1 if each.confidence is None else each.confidence for each in found.values()],
    ).in_order()


def _merged(found: Sequence[Spans]) -> Spans:
    """All the models' spans. Where two of one label overlap, the more confident stays."""
    spans = Spans.concatenate(found)
    by_label = [spans[spans.labels == label] for label in range(len(spans.names))]
    return Spans.concatenate([s.without_overlaps(s.confidences) for s in by_label]).in_order()


def _as_given(prepared: Prepared) -> tuple[Spans, dict[str, Any]]:
    corpus = prepared.corpus
    spans, columns = corpus.annotations(), Tagged.from_documents(corpus.documents).mentions.columns
    if len(corpus) and not len(spans):
        log.warning("`keep_spans=True`: %d documents have no spans.", len(corpus.documents))
    columns = {name: column for name, column in columns.items() if name != "extra"}
    return spans, columns | _unquoted(prepared, columns) if len(prepared.identifiers) else columns


def _unquoted(prepared: Prepared, columns: dict[str, Any]) -> dict[str, list[Any]]:
    """The given fields that may quote a document, without whatever quotes an identifier."""
    texts = [
        (x.text, y.text) for x, y in zip(prepared.corpus.documents, prepared.documents, strict=True)
    ]
    hidden = [_words(given) - _words(masked) for given, masked in texts]

    def clear(cell: Any, owner: int) -> Any:
        if isinstance(cell, list):
            return [each for each in cell if clear(each, owner)]
        quoted = cell.get("text") if isinstance(cell, dict) else cell
        return None if isinstance(quoted, str) and _words(quoted) & hidden[owner] else cell

    return {
        name: list(map(clear, column, columns["document"]))
        for name, column in columns.items()
        if isinstance(column, list) and name not in _NEVER_QUOTING
    }


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()))


def _clear_of_identifiers(prepared: Prepared, spans: Spans) -> tuple[Spans, Array]:
    """Each mention cut back to its longest run of unhidden words, and whether it has any."""
    corpus, kept = prepared.corpus, np.ones(len(spans), bool)
    touched = np.flatnonzero(touching(spans, prepared.identifiers))
    starts, ends = spans.starts.copy(), spans.ends.copy()
    for row, first, stop in zip(touched, *corpus.token_ranges(spans[touched]), strict=True):
        hidden, words = prepared.hidden[first:stop], corpus.is_word[corpus.types[first:stop]]
        runs, sizes = np.cumsum(hidden), corpus.ends[first:stop] - corpus.starts[first:stop]
        longest = np.bincount(runs, sizes * (words & ~hidden)).argmax()  # so "a" loses to "ulcer"
        tokens = first + np.flatnonzero(words & ~hidden & (runs == longest))
        kept[row] = len(tokens) > 0
        if kept[row]:
            starts[row], ends[row] = corpus.starts[tokens[0]], corpus.ends[tokens[-1]]
    return replace(spans, starts=starts, ends=ends), kept
