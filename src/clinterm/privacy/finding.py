"""Find the identifiers of a corpus: by the model, by pattern, and by carrying what those found."""

import re
from pathlib import Path

import numpy as np

from clinterm.base.errors import ClintermError
from clinterm.base.kernels import Array
from clinterm.privacy.carrying import NONE, carry
from clinterm.privacy.patterns import certain
from clinterm.privacy.weighing import (
    AGE,
    DATE,
    ID,
    LABELS,
    NAME,
    PHONE,
    PLACE,
    identifier_model,
)
from clinterm.privacy.words import CAPITALISED, CAPITALS, NUMERIC, SYMBOL, Words
from clinterm.text.corpus import Corpus
from clinterm.text.spans import Spans
from clinterm.text.tokens import PARAGRAPH, SPACE, TOUCHING

# A missed name costs far more than a hidden word, so these are well below a half.
_LIKELY = 0.15
_LIKELY_BESIDE = 0.03  # next to an identifier of its own kind, on the same line
_BINDERS = [ord(each) for each in "-‐‑'’_"]


class Deidentifier:
    """`names` is a file of names that are known to occur: a list, or a table of their parts."""

    def __init__(self, names: str | Path | None = None) -> None:
        self.known = _read_names(Path(names)) if names else frozenset[str]()

    def find(self, corpus: Corpus) -> Spans:
        """Spans in order, none overlapping, under `LABELS`."""
        if not len(corpus):
            return Spans.of([], [], [], LABELS)
        model = identifier_model()
        words = model.words(corpus)
        chances, likeliest, opens = model.weigh(corpus)
        labels = np.where(chances >= _LIKELY, likeliest, np.int8(NONE))

        patterns = certain(corpus, words).without_overlaps()
        firsts, stops = corpus.token_ranges(patterns)
        for first, stop, label in zip(*(x.tolist() for x in (firsts, stops, patterns.labels))):  # noqa: B905
            if label == PHONE and labels[first] == ID:  # an NHS number has a phone number's form
                label = ID
            labels[first:stop], chances[first:stop], opens[first + 1 : stop] = label, 1, False
            opens[first] |= label not in (NAME, PLACE, DATE, PHONE, ID)

        carry(corpus, words, chances, labels, self.known)
        _widen(corpus, words, chances, likeliest, labels, opens)
        return _spans(corpus, words, labels, opens)


def _widen(
    corpus: Corpus, words: Words, chances: Array, likeliest: Array, labels: Array, opens: Array
) -> None:
    """Leave no half of an identifier: Bolton-Ng, O'Brien, AB-1234, a surname after a given name."""
    last = len(corpus) - 1
    for step in (1, -1):
        edge = np.flatnonzero(labels >= 0)
        for _ in range(4):  # words that an identifier may grow by
            near, far = (np.clip(edge + reach * step, 0, last) for reach in (1, 2))
            label = labels[edge]
            gap, far_gap = (corpus.gaps[np.maximum(x, x - step).clip(0, last)] for x in (near, far))
            free = (labels[near] == NONE) & (near != edge)
            beside = (gap <= SPACE) & (likeliest[near] == label) & (chances[near] >= _LIKELY_BESIDE)
            case = words.case[corpus.types[far]]
            proper = ((case == CAPITALISED) | (case == CAPITALS)) & (label <= PLACE)
            bound = (
                (gap == TOUCHING)
                & (far_gap == TOUCHING)
                & np.isin(corpus.chars[corpus.starts[near]], _BINDERS)
                & (corpus.ends[near] - corpus.starts[near] == 1)
                & (labels[far] == NONE)
                & (
                    proper
                    | ((case >= CAPITALS) & (label == ID))
                    | (case == NUMERIC) & (label == PHONE)
                )
            )
            grown = np.concatenate([near[free & (beside | bound)], far[free & bound]])
            labels[grown] = np.concatenate([label[free & (beside | bound)], label[free & bound]])
            opens[grown if step > 0 else grown + 1] = False
            edge = grown


def _spans(corpus: Corpus, words: Words, labels: Array, opens: Array) -> Spans:
    """Runs of one label, less the punctuation at their edges."""
    tokens = np.flatnonzero(labels >= 0)
    fresh = (np.diff(tokens, prepend=-2) > 1) | (corpus.gaps[tokens] == PARAGRAPH)
    fresh |= opens[tokens] | (labels[tokens] != labels[tokens - 1])
    solid = words.case[corpus.types[tokens]] != SYMBOL
    lengths = corpus.ends[tokens] - corpus.starts[tokens]
    clitic = (lengths == 2) & (corpus.chars[corpus.ends[tokens] - 1] != ord("*"))
    solid |= clitic & (labels[tokens] != NAME)  # St Luke's, New Year's
    runs, tokens = np.cumsum(fresh)[solid], tokens[solid]
    firsts, lasts = tokens[np.diff(runs, prepend=0) > 0], tokens[np.diff(runs, append=-1) != 0]
    spans = corpus.spans_of(firsts, lasts + 1, labels[firsts], LABELS)
    for at in np.flatnonzero((spans.labels == AGE) | (spans.labels == PHONE)).tolist():
        start, end = spans.starts[at], spans.ends[at]
        text = corpus.text[start:end]
        if spans.labels[at] == AGE and (age := re.fullmatch(r"(\d+)[A-Za-z]+", text)):  # 92yo
            spans.ends[at] = start + age.end(1)
        elif corpus.text[start - 1] == "+" or (corpus.text[start - 1] == "(" and ")" in text):
            spans.starts[at] -= 1
    return spans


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
