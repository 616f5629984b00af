"""The first pass, in the parent: the candidates of all batches, and the evidence for each.

Memory holds a row for each distinct candidate, word and sentence. The text waits in a file.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np

from clinterm.base.index import Index
from clinterm.base.kernels import Array, kernel
from clinterm.mining.columns import GrowingArray, Spill, distinct_pairs, first_seen
from clinterm.mining.counting import Counts, Flag
from clinterm.mining.words import Prose, WordColumns

# The columns of `evidence` after the flags' counts.
SEEN, CHANCES, BEST_CHANCE = range(len(Flag), len(Flag) + 3)
# A formulaic sentence is boilerplate if this many documents hold it, and this share of them.
_REPEATS, _SHARE = 5, 0.05


@kernel
def _gather(rows: Array, flags: Array, chances: Array, evidence: Array) -> None:
    for item in range(len(rows)):
        row = rows[item]
        for flag in range(evidence.shape[1] - 2):  # every occurrence has the bit after the flags
            evidence[row, flag] += flags[item] >> flag & 1
        evidence[row, -2] += chances[item]
        evidence[row, -1] = max(evidence[row, -1], chances[item])


class Tally:
    """Takes each batch's `Counts`, in order. A sentence gives evidence once, however it recurs."""

    def __init__(self, longest: int) -> None:
        self.longest = longest
        self.candidates = Index()
        self.evidence = GrowingArray(np.float32, BEST_CHANCE + 1)
        self.members = GrowingArray(np.int32, longest)  # each candidate's words, then -1
        self.vocabulary = Index()
        self.spellings: list[str] = []  # each word as it was first written
        self.long_forms: defaultdict[int, Counter[str]] = defaultdict(Counter)
        self.words = 0
        self._hashes = GrowingArray(np.uint64, 2)
        self._documents = Index()
        self._sentences = Index()
        self._holders = GrowingArray(np.int32)  # how many documents hold each formulaic sentence
        self._batches: Spill[tuple[Prose, Array, Array]] = Spill()

    @property
    def documents(self) -> int:
        """How many distinct documents have a word."""
        return self._documents.size

    def add(self, counts: Counts) -> None:
        prose, sizes = counts.prose, np.diff(counts.prose.sentences)
        worded = np.unique(prose.sentence_documents[sizes > 0])
        original = np.zeros(len(counts.documents), bool)
        original[worded[_news(self._documents, counts.documents[worded])[1]]] = True
        kept = original[prose.sentence_documents]
        if not kept.any():
            return
        self.words += int(sizes[kept].sum())
        sentences, new = _news(self._sentences, counts.sentences)
        formulaic = kept & counts.formulaic
        _, held = distinct_pairs(prose.sentence_documents[formulaic], sentences[formulaic])
        np.add.at(self._holders.grown(self._sentences.size), held, np.int32(1))
        repeated = np.ones(len(sentences), bool)
        repeated[new] = False
        self._batches.append((prose.without(~kept), sentences, formulaic & repeated))
        self._add_candidates(counts, np.repeat(~repeated, sizes)[counts.firsts])
        for key, meaning in counts.long_forms:
            self.long_forms[key][meaning] += 1

    def _add_candidates(self, counts: Counts, chosen: Array) -> None:
        prose, firsts, stops = counts.prose, counts.firsts[chosen], counts.stops[chosen]
        numbers, new = _news(self.vocabulary, prose.type_keys())
        self._hashes.extend(prose.table[new])
        written = first_seen(prose.types, 0)[new]
        places = zip(prose.starts[written].tolist(), prose.ends[written].tolist(), strict=True)
        self.spellings += [prose.text[start:end] for start, end in places]

        rows, new = _news(self.candidates, prose.keys(firsts, stops))
        inside = firsts[new, None] + np.arange(self.longest, dtype=np.int32)
        members = numbers[prose.types.take(inside, mode="clip")]
        self.members.extend(np.where(inside < stops[new, None], members, -1))
        evidence = self.evidence.grown(self.candidates.size)
        _gather(rows, counts.flags[chosen], counts.chances[chosen], evidence)

    def batches(self) -> Iterator[Prose]:
        """The text again, less copies of documents, and with boilerplate only where it is first."""
        boilerplate = self._holders.values >= max(_REPEATS, _SHARE * self.documents)
        for prose, sentences, repeated in self._batches:
            muted = repeated & boilerplate[sentences]
            yield prose.without(muted) if muted.any() else prose

    def spelt(self, rows: Array) -> tuple[WordColumns, Array]:
        """Some candidates as a text of their own, and each word's candidate's place in `rows`."""
        owners, places = np.nonzero(self.members.values[rows] >= 0)
        types = self.members.values[rows[owners], places]
        nouns = np.zeros(len(types), np.uint8)
        return WordColumns(self._hashes.values, types, nouns, np.append(places > 0, False)), owners

    def close(self) -> None:
        self._batches.close()


def _news(index: Index, keys: Array) -> tuple[Array, Array]:
    """Add keys to an index: their rows, and where each new one is first."""
    known = index.size
    rows = index.add(keys)
    return rows, first_seen(rows, known)
