"""Find the identifiers of a corpus: by the model, by pattern, and by their repeats."""

from pathlib import Path

import numpy as np

from clinterm.base.errors import ClintermError
from clinterm.base.kernels import Array
from clinterm.privacy.extents import spans_from, widen
from clinterm.privacy.false_positives import clear_false_positives
from clinterm.privacy.marginals import ID, LABELS, NONE, PHONE, WEB, Marginals, identifier_model
from clinterm.privacy.patterns import pattern_matches
from clinterm.privacy.propagation import propagate
from clinterm.privacy.thresholds import likely_tokens
from clinterm.privacy.values import clear_values
from clinterm.text.corpus import Corpus
from clinterm.text.spans import Spans


class Deidentifier:
    """`names` is a file of names that are known to occur: a list, or a table of their parts."""

    def __init__(self, names: str | Path | None = None) -> None:
        self.known = _read_names(Path(names)) if names else frozenset[str]()

    def find(self, corpus: Corpus) -> Spans:
        """Spans in order, none overlapping, under `LABELS`."""
        if not len(corpus):
            return Spans.of([], [], [], LABELS)
        model = identifier_model()
        words, marginals = model.words(corpus), model.marginals(corpus)
        labels, likely = (
            np.full(len(corpus), NONE, np.int8),
            likely_tokens(corpus, words, marginals),
        )
        labels[likely] = marginals.labels[likely]
        if patterns := pattern_matches(corpus, words):
            _impose(corpus, patterns.without_overlaps(), marginals, labels)
        clear_false_positives(corpus, words, marginals.chances, labels)
        clear_values(corpus, words, marginals.chances, labels)
        propagate(corpus, words, marginals.chances, labels, self.known)
        widen(corpus, words, marginals, labels)
        return spans_from(corpus, words, labels, marginals.opens)


def _impose(corpus: Corpus, patterns: Spans, marginals: Marginals, labels: Array) -> None:
    """Label what the patterns matched, whatever the model found there."""
    firsts, stops = corpus.token_ranges(patterns)
    # An NHS number has a phone number's form, and the model has seen what stands before it.
    kinds = np.where((patterns.labels == PHONE) & (labels[firsts] == ID), ID, patterns.labels)
    for first, stop, kind in zip(firsts.tolist(), stops.tolist(), kinds.tolist(), strict=True):
        labels[first:stop], marginals.chances[first:stop] = kind, 1
        marginals.opens[first + 1 : stop] = False
    marginals.opens[firsts[kinds == WEB]] = True


def _read_names(path: Path) -> frozenset[str]:
    """Every word of the file. A header's words, such as "surname", count as any ordinary word."""
    from clinterm.formats.decoding import decode
    from clinterm.formats.tables import read_table

    if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".parquet", ".gz"):
        rows = read_table(path)
        text = "\n".join([*rows.header, *(cell for _, row in rows for cell in row.values())])
    else:
        text = decode(path.read_bytes())
    names = frozenset(word for word in Corpus([text]).lower if word[0].isalpha() and len(word) > 1)
    if not names:
        raise ClintermError(f"{path} holds no names. Give one a line.")
    return names
