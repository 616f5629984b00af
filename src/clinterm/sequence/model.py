"""A trained sequence model, and its weights as they are stored."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from clinterm.base.archive import Arrays, section, under
from clinterm.base.index import Index
from clinterm.base.kernels import Array
from clinterm.sequence.chain import Chain, from_levels
from clinterm.sequence.features import Encoded, Features
from clinterm.sequence.scheme import Scheme
from clinterm.text.corpus import Corpus

KIND, VERSION = "model", 1  # of the stored file


@dataclass(eq=False, repr=False)
class SequenceModel:
    """Features, and chains over them. Where there are several chains, the first gives answers."""

    features: Features
    index: Index  # from a feature's key to its row in every chain
    chains: list[Chain]

    def encode(self, corpus: Corpus) -> Encoded:
        return self.features.encode(corpus, self.index.find)

    def best_tags(self, corpus: Corpus) -> Array:
        """Each token's tag on the best path, as a position in the scheme's `tags`."""
        return self.chains[0].tags(self.encode(corpus))

    def marginals(self, corpus: Corpus) -> Array:
        """[token, tag]: the probability of each of the scheme's `tags`, summed over all paths."""
        return self.chains[0].marginals(self.encode(corpus))

    def span_probabilities(self, corpus: Corpus, firsts: Array, stops: Array) -> Array:
        """For each token range, the probability that exactly it is a span, of any label."""
        chain, encoded = self.chains[0], self.encode(corpus)
        labels = range(len(chain.scheme.labels))
        each = [
            chain.probabilities(encoded, firsts, stops, np.full_like(firsts, n)) for n in labels
        ]
        return np.sum(each, axis=0)

    def to_arrays(self) -> tuple[dict[str, Any], Arrays]:
        """The templates and weights, for an archive. The attributes are the client's to store."""
        chains, arrays = [], {"keys": self.index.keys}
        for number, chain in enumerate(self.chains):
            levels, step = chain.levels()
            chains.append(
                [[chain.scheme.kind, chain.scheme.labels], chain.order, chain.local, step]
            )
            arrays |= under(f"chain/{number}", {"levels": levels, "moves": chain.transitions})
        return {"templates": self.features.templates, "chains": chains}, arrays


def read_weights(meta: dict[str, Any], arrays: Arrays) -> tuple[Index, list[Chain]]:
    """The inverse of `to_arrays`. Raises ValueError for values that a kernel could not trust."""
    index = Index(arrays["keys"])
    chains = [
        _chain(settings, section(f"chain/{number}", arrays), index.size)
        for number, settings in enumerate(meta["chains"])
    ]
    if not (chains and index.size):
        raise ValueError("no chains or no features")
    return index, chains


def _chain(settings: Any, arrays: Arrays, features: int) -> Chain:
    scheme, order, local, step = settings
    levels, moves = arrays["levels"], arrays["moves"]
    tagset = Scheme(scheme[0], tuple(scheme[1]))
    if (
        order not in (1, 2)
        or levels.dtype != np.int8
        or levels.shape != (features, len(tagset.tags))
        or moves.shape != tagset.states(order).successors.shape
        or not (tagset.labels and 0 < step < 100 and np.abs(moves).max() < 80)
    ):
        raise ValueError("a chain's shapes or values")
    return Chain(tagset, order, bool(local), from_levels(levels, step), moves.astype(np.float32))
