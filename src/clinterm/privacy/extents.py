"""Where an identifier starts and ends. Half of one is still a leak."""

import re

import numpy as np

from clinterm.base.kernels import Array
from clinterm.privacy.weighing import AGE, ID, LABELS, NAME, NONE, PHONE, PLACE, Weighed
from clinterm.privacy.words import CAPITALISED, CAPITALS, NUMERIC, SYMBOL, Words
from clinterm.text.corpus import Corpus
from clinterm.text.spans import Spans
from clinterm.text.tokens import NEWLINE, PARAGRAPH, SPACE, TOUCHING

_BESIDE = 0.02  # the chance that a token needs next to an identifier
_GROWTH = 4  # steps that an identifier may grow by, on each side
_BINDERS = frozenset("-‐‑'’_&")
_CLITICS = frozenset(("'s", "’s"))
_RUN_ON_AGE = re.compile(r"(\d+)(?!st|nd|rd|th)[A-Za-z]+")  # 92yo


def widen(corpus: Corpus, words: Words, weighed: Weighed, labels: Array) -> None:
    """Label a doubtful token beside an identifier, and the rest of Bolton-Ng, O'Brien or AB-123."""
    binders = corpus.per_type(_BINDERS.__contains__, bool)
    gaps, last = np.append(corpus.gaps, np.uint8(PARAGRAPH)), len(corpus) - 1
    for step in (1, -1):
        edge = np.flatnonzero(labels >= 0)
        for _ in range(_GROWTH):
            edge = edge[gaps[edge + (step > 0)] <= SPACE]
            edge = edge[labels[edge + step] == NONE]
            label, near = labels[edge], edge + step
            far = np.clip(near + step, 0, last)
            doubtful = weighed.chances[near] >= _BESIDE
            doubtful &= (weighed.labels[near] == label) | (label == PLACE)
            doubtful &= ~words.are("title|credential")[corpus.types[near]] | (label != NAME)
            case = words.case[corpus.types[far]]
            fitting = np.select(
                [label <= PLACE, label == ID, label == PHONE],
                [(case == CAPITALISED) | (case == CAPITALS), case >= CAPITALS, case == NUMERIC],
                False,
            )
            bound = binders[corpus.types[near]] & fitting & (labels[far] == NONE)
            bound &= (gaps[near] == TOUCHING) & (gaps[near + 1] == TOUCHING)
            edge = np.concatenate([near[doubtful | bound], far[bound]])
            labels[edge] = np.concatenate([label[doubtful | bound], label[bound]])
            weighed.opens[edge + (step < 0)] = False


def spans_from(corpus: Corpus, words: Words, labels: Array, opens: Array) -> Spans:
    """Runs of tokens of one label, less the punctuation at their edges."""
    tokens = np.flatnonzero(labels >= 0)
    label, gaps, types = labels[tokens], corpus.gaps[tokens], corpus.types[tokens]
    fresh = (np.diff(tokens, prepend=-2) > 1) | (gaps == PARAGRAPH) | (label != labels[tokens - 1])
    worded = words.case[corpus.types[tokens - 1]] != SYMBOL
    fresh |= opens[tokens] & ((label > PLACE) | (gaps == NEWLINE) | ~worded)
    clitic = corpus.per_type(_CLITICS.__contains__, bool, lower=True)[types]
    solid = (words.case[types] != SYMBOL) | (clitic & ~fresh & (label != NAME))  # St Luke's
    runs, tokens = np.cumsum(fresh)[solid], tokens[solid]
    firsts, lasts = tokens[np.diff(runs, prepend=0) > 0], tokens[np.diff(runs, append=-1) != 0]
    spans = corpus.spans_of(firsts, lasts + 1, labels[firsts], LABELS)
    for at in np.flatnonzero((spans.labels == AGE) | (spans.labels == PHONE)).tolist():
        start, end = spans.starts[at], spans.ends[at]
        before, text = corpus.text[start - 1], corpus.text[start:end]
        if spans.labels[at] == AGE and (age := _RUN_ON_AGE.fullmatch(text)):
            spans.ends[at] = start + age.end(1)
        elif before == "+" or (before == "(" and ")" in text):
            spans.starts[at] -= 1
    return spans
