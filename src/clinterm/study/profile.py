"""What the sources are like: their sizes, their phrases, and the words around their mentions."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np

from clinterm.base.index import Index
from clinterm.base.kernels import Array, hash_ranges, hash_strings
from clinterm.base.table import Table
from clinterm.lexicon.normalising import baseline
from clinterm.study.sources import MICRO, Sources
from clinterm.text.corpus import Corpus
from clinterm.text.document import UNKNOWN
from clinterm.text.english import zipf
from clinterm.text.spans import Spans

_CLUES = 10  # for each label and side
_GRAMMATICAL = 6.2  # the Zipf frequency of words such as "of" and "or", which are no clue alone
_LEAST_USES = 3  # of a clue
_LEAST_LIFT = 2  # how many times likelier than chance a clue makes a mention


@dataclass(frozen=True)
class Profile:
    """`corpus` holds the sources' documents. Words are shown from `masked`, through `censor`."""

    sources: Sources
    corpus: Corpus
    masked: str
    censor: Callable[[str], str]

    @cached_property
    def _mentions(self) -> Spans:
        spans = self.corpus.annotations()
        return spans[spans.labels_among([UNKNOWN]) < 0]

    @cached_property
    def _phrases(self) -> list[str]:
        """Each mention as the dictionary baseline compares it."""
        return list(map(baseline, self.corpus.slices(self._mentions.starts, self._mentions.ends)))

    @cached_property
    def _words(self) -> Array:
        """For each token, a hash of its word in lower case."""
        return hash_strings(self.corpus.lower)[self.corpus.types]

    def _rows(self, label: str, source: int | None = None) -> list[int]:
        spans = self._mentions
        chosen = (spans.labels_among([label]) == 0) | (label == MICRO)
        if source is not None:
            chosen &= self.sources.owners[self.corpus.document_at(spans.starts)] == source
        return np.flatnonzero(chosen).tolist()

    def _counted(self, label: str, source: int | None = None) -> Counter[str]:
        return Counter(self._phrases[row] for row in self._rows(label, source))

    def _shown(self, start: int, end: int) -> str:
        return self.censor(" ".join(self.masked[start:end].split())).lower()

    def sizes(self) -> Table:
        """The paper's Table 3, without its concepts."""
        sources, corpus = self.sources, self.corpus
        texts = (each.text.splitlines() for each in sources.documents)
        by_document = {
            "documents": None,
            "lines": [sum(bool(line.strip()) for line in lines) for lines in texts],
            "sentences": np.diff(np.searchsorted(corpus.sentences, corpus.document_tokens)),
            "words": sources.words,
            "tokens": np.diff(corpus.document_tokens),
        }
        totals = {n: np.bincount(sources.owners, x).astype(int) for n, x in by_document.items()}
        return Table({"source": list(sources.names), **totals})

    def labels(self) -> Table:
        """Mentions and distinct phrases, by label, in each source and (with no source) in all."""
        rows = []
        for source, name in [*enumerate(self.sources.names), (None, None)]:
            for label in (MICRO, *self.sources.labels):
                counts = list(self._counted(label, source).values())
                once = round(counts.count(1) / len(counts), 4) if counts else None
                rows.append((name, label, sum(counts), len(counts), once))
        return Table.from_rows(("source", "label", "mentions", "phrases", "seen_once"), rows)

    def phrases(self) -> Table:
        """The paper's Figure 3: each label's phrases by frequency, over all the sources."""
        rows, spans = [], self._mentions
        for label in self.sources.labels:
            counts, so_far = self._counted(label), 0
            examples = {self._phrases[row]: row for row in reversed(self._rows(label))}
            total = counts.total()
            for rank, (phrase, count) in enumerate(counts.most_common(), 1):
                so_far += count
                shown = self._shown(spans.starts[examples[phrase]], spans.ends[examples[phrase]])
                rows.append((label, rank, shown, count, round(so_far / total, 4)))
        return Table.from_rows(("label", "rank", "phrase", "frequency", "cumulative_share"), rows)

    def overlap(self) -> Table:
        """The share of a source's mentions, and of its running words, that another source has."""
        corpus, names = self.corpus, self.sources.names
        owners, worded = self.sources.owners[corpus.document_of], corpus.is_word[corpus.types]
        words = [Counter(self._words[worded & (owners == n)].tolist()) for n in range(len(names))]
        phrases = [self._counted(MICRO, source) for source in range(len(names))]
        rows = [
            (names[a], names[b], _covered(phrases[a], phrases[b]), _covered(words[a], words[b]))
            for a, b in product(range(len(names)), repeat=2)
            if a != b
        ]
        return Table.from_rows(("source", "covered_by", "mentions", "words"), rows)

    def clues(self) -> Table:
        """The words and pairs of words, just outside a mention, that say most about its label."""
        grams = [self._grams(length) for length in (1, 2)]
        rows = []
        for label, side in product(self.sources.labels, ("left", "right")):
            firsts, stops = self.corpus.token_ranges(self._mentions[self._rows(label)])
            edges = np.unique((firsts if side == "left" else stops - 1)[firsts < stops])
            found = [
                clue
                for length, numbers in enumerate(grams, 1)
                for clue in self._clues(numbers, length, edges, -length if side == "left" else 1)
            ]
            rows += [(label, side, *clue[1:]) for clue in sorted(found, reverse=True)[:_CLUES]]
        return Table.from_rows(("label", "side", "clue", "frequency", "share"), rows)

    def _grams(self, length: int) -> Array:
        """For each token, the number of the run of words that starts there, or -1."""
        corpus = self.corpus
        alphabetic = corpus.per_type(str.isalpha, bool)[corpus.types]
        firsts = np.flatnonzero(alphabetic[: len(corpus) - length + 1]).astype(np.int32)
        lasts = firsts + length - 1
        firsts = firsts[
            alphabetic[lasts] & (corpus.sentence_of[firsts] == corpus.sentence_of[lasts])
        ]
        telling = (corpus.per_type(zipf, float, lower=True) < _GRAMMATICAL)[corpus.types]
        firsts = firsts[telling[firsts] | telling[firsts + length - 1]]
        numbers = np.full(len(corpus), -1)
        numbers[firsts] = Index().add(hash_ranges(self._words, firsts, firsts + length))
        return numbers

    def _clues(
        self, numbers: Array, length: int, edges: Array, offset: int
    ) -> Iterator[tuple[float, str, int, float]]:
        """The best runs at that offset from the edges: weight of evidence, text, uses and share."""
        corpus = self.corpus
        edges = edges[(edges + offset >= 0) & (edges + offset < len(corpus))]
        beside = (edges + offset)[corpus.sentence_of[edges + offset] == corpus.sentence_of[edges]]
        beside = beside[numbers[beside] >= 0]
        grams, examples, uses = np.unique(numbers[beside], return_index=True, return_counts=True)
        shares = uses / np.bincount(numbers[numbers >= 0])[grams]
        lifts = shares * len(corpus) / max(len(edges), 1)
        weights = uses * shares * np.log(lifts) * (uses >= _LEAST_USES) * (lifts >= _LEAST_LIFT)
        for at in np.argsort(-weights, kind="stable")[: 2 * _CLUES].tolist():
            first = beside[examples[at]]
            shown = self._shown(corpus.starts[first], corpus.ends[first + length - 1])
            if weights[at] > 0 and "*" not in shown:
                yield weights[at], shown, int(uses[at]), round(float(shares[at]), 4)


def _covered(counts: Counter[Any], others: Counter[Any]) -> float:
    return round(sum(counts[each] for each in counts.keys() & others) / max(counts.total(), 1), 4)
