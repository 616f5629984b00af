"""Annotated documents, made ready for any number of training runs."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from clinterm.base.errors import ClintermError
from clinterm.base.index import Index
from clinterm.base.kernels import Array
from clinterm.base.messages import log
from clinterm.sequence.chain import Chain
from clinterm.sequence.ensemble import Ensemble
from clinterm.sequence.features import Features
from clinterm.sequence.scheme import UNTAGGED, Scheme
from clinterm.text.corpus import Corpus
from clinterm.text.document import UNKNOWN, Document
from clinterm.text.spans import Spans


class Annotated:
    """A corpus with its `gold` spans, and the spans of text whose label is `unknown`."""

    def __init__(self, documents: Sequence[Document]) -> None:
        self.corpus = corpus = Corpus(documents)
        spans = corpus.annotations()
        masked = spans.labels_among([UNKNOWN]) == 0
        self.unknown, gold = spans[masked], spans[~masked]
        self.labels = tuple(name for name in spans.names if name != UNKNOWN)
        if not self.labels:
            raise ClintermError("The documents have no annotated spans to learn from.")
        self.gold = replace(gold, labels=gold.labels_among(self.labels), names=self.labels)
        firsts, stops = corpus.token_ranges(self.gold)
        worded = firsts < stops
        firsts, stops, gold = firsts[worded], stops[worded], self.gold[worded]
        self._whole = corpus.spans_of(firsts, stops, gold.labels, self.labels)
        self.empty = int((~worded).sum())
        self.cutting = int(
            ((self._whole.starts < gold.starts) | (self._whole.ends > gold.ends)).sum()
        )
        self.overlapping = len(gold) - len(self._whole.without_overlaps())
        # No sentence may end inside a span. Nothing has analysed the corpus yet.
        inner = corpus.covered(replace(self._whole, starts=corpus.ends[firsts]))
        corpus.sentences = corpus.sentences[~np.append(inner, False)[corpus.sentences]]

    def report(self) -> None:
        for count, fate in (
            (self.cutting, "cut a token, and are learnt as whole tokens"),
            (self.overlapping, "overlap another, of which the longer is learnt"),
            (self.empty, "hold no token, and are not learnt"),
        ):
            if count:
                log.warning("%d of %d spans %s.", count, len(self.gold), fate)

    def tags(self, scheme: Scheme) -> Array:
        """Each token's tag, for the scheme's labels."""
        spans = self._whole[self._whole.labels_among(scheme.labels) >= 0].without_overlaps()
        firsts, stops = self.corpus.token_ranges(spans)
        tags = scheme.encode(len(self.corpus), firsts, stops, spans.labels_among(scheme.labels))
        tags[self.corpus.covered(self.unknown) & ~self.corpus.covered(spans)] = UNTAGGED
        return tags

    def sentences_of(self, documents: Array) -> Array:
        """From a mask of documents, a mask of sentences."""
        return documents[self.corpus.document_of[self.corpus.sentences[:-1]]]

    def within(self, spans: Spans, documents: Array) -> Spans:
        return spans[documents[self.corpus.document_at(spans.starts)]]


class Examples(Annotated):
    """Annotated documents and their features, which start with any `known` keys."""

    def __init__(
        self, documents: Sequence[Document], features: Features, known: Array | None = None
    ) -> None:
        super().__init__(documents)
        self.features = features
        known = np.empty(0, np.uint64) if known is None else known
        seen = Index(np.append(np.uint64(0), known))
        encoded = features.encode(self.corpus, seen.add)
        # Drop the features that span several tokens and occur once: they teach little.
        kept = np.bincount(encoded.token_rows.ravel(), minlength=seen.size) > 1
        kept[encoded.type_rows] = kept[1 : len(known) + 1] = True
        kept[0] = False
        rows = np.where(kept, np.cumsum(kept) - 1, -1).astype(np.int32)
        self.keys = seen.keys[kept]
        self.encoded = replace(
            encoded, type_rows=rows[encoded.type_rows], token_rows=rows[encoded.token_rows]
        )

    def ensemble(self, chains: Sequence[Chain], documents: Array) -> Ensemble:
        """Chains that were fitted on these examples, applied to a mask of the documents."""
        return Ensemble(self.corpus, self.encoded.take(self.sentences_of(documents)), chains)
