"""The two kinds of tagger: chains over features, and the dictionary baseline."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from clinterm.base.index import Index
from clinterm.base.kernels import Array
from clinterm.lexicon.matcher import Matcher
from clinterm.tagging.chain import Chain
from clinterm.tagging.features import Encoded, Features
from clinterm.tagging.rules import corrected
from clinterm.tagging.voting import Ensemble
from clinterm.text.corpus import Corpus, per_corpus
from clinterm.text.spans import Spans


class Tagger:
    """Finds labelled spans. It holds hashes of words, and never the words."""

    labels: tuple[str, ...]
    summary: dict[str, Any]  # how it was trained, and on how much

    def tag(self, corpus: Corpus) -> Spans:
        """Spans in order, none overlapping, each with a confidence."""
        raise NotImplementedError

    def save(self, path: str | Path) -> None:
        from clinterm.tagging.storage import save

        save(self, Path(path))

    def __repr__(self) -> str:
        return f"<{self.summary['algorithm']} tagger of {', '.join(self.labels)}>"


@dataclass(eq=False, repr=False)
class Model(Tagger):
    features: Features
    index: Index  # from a feature's key to its row in every chain
    chains: list[Chain]
    rules: tuple[str, ...] = ()
    summary: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.labels = tuple(dict.fromkeys(n for chain in self.chains for n in chain.scheme.labels))

    def encode(self, corpus: Corpus) -> Encoded:
        return self.features.encode(corpus, self.index.find)

    def tag(self, corpus: Corpus) -> Spans:
        return _tagged(corpus, self)

    def span_probabilities(self, corpus: Corpus, firsts: Array, stops: Array) -> Array:
        """For each token range, the first chain's probability that it is exactly a span."""
        chain, encoded = self.chains[0], self.encode(corpus)
        labels = range(len(chain.scheme.labels))
        each = [
            chain.probabilities(encoded, firsts, stops, np.full_like(firsts, n)) for n in labels
        ]
        return np.sum(each, axis=0)


@per_corpus
def _tagged(corpus: Corpus, model: Model) -> Spans:
    jury = Ensemble(corpus, model.encode(corpus), model.chains)
    return corrected(jury, jury.spans(), model.rules)


@dataclass(eq=False, repr=False)
class Dictionary(Tagger):
    """The paper's baseline: it finds the training phrases again, the longest first."""

    matcher: Matcher  # its types are the labels
    precisions: Array  # for each phrase, the share of its matches in training that were right
    summary: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.labels = self.matcher.types

    def tag(self, corpus: Corpus) -> Spans:
        found = self.matcher.match(corpus)
        confidences = self.precisions[found.entries]
        spans = corpus.spans_of(found.firsts, found.stops, found.types, self.labels, confidences)
        return spans.without_overlaps()
