"""Where an identifier starts and ends. Half of one is still a leak."""

import re

import numpy as np

from clinterm.base.kernels import Array
from clinterm.privacy.marginals import AGE, DATE, ID, LABELS, NAME, NONE, PHONE, PLACE, Marginals
from clinterm.privacy.words import CAPITALISED, CAPITALS, LOWER, NUMERIC, SYMBOL, Words
from clinterm.text.corpus import Corpus
from clinterm.text.spans import Spans
from clinterm.text.tokens import NEWLINE, PARAGRAPH, SPACE, TOUCHING

_BESIDE = 0.02  # the chance that a token needs next to an identifier
_BARELY = 0.001  # the same, for a word of a kind that often belongs there
_GROWTH = 4  # steps that an identifier may grow by, on each side
_BINDERS = [ord(sign) for sign in "-‐‑'’_&"]
_CLITICS = frozenset(("'s", "’s"))
_RUN_ON_AGE = re.compile(r"(\d+)(?!st|nd|rd|th)[A-Za-z]+")  # 92yo


def widen(corpus: Corpus, words: Words, marginals: Marginals, labels: Array) -> None:
    """Label what stands beside an identifier on its line, and is likely enough to belong to it."""
    needed, gaps = _beside(words), np.append(corpus.gaps, np.uint8(PARAGRAPH))
    hidden = np.flatnonzero(labels >= 0)
    signs = hidden[words.case[corpus.types[hidden]] == SYMBOL]
    labels[signs[labels[signs - 1] == NONE]] = NONE  # no identifier opens with a sign
    for step in (1, -1):
        edge, after = np.flatnonzero(labels >= 0), int(step > 0)
        for _ in range(_GROWTH):
            edge = edge[gaps[edge + after] <= SPACE]
            edge = edge[labels[edge + step] == NONE]
            label, near = labels[edge], edge + step
            far = np.clip(near + step, 0, len(corpus) - 1)
            taken = marginals.chances[near] >= needed[after, label, corpus.types[near]]
            bound = (labels[far] == NONE) & (gaps[near + after] == TOUCHING)
            bound &= _binds(corpus, words, label, near, far)
            edge = np.concatenate([near[taken | bound], far[bound]])
            labels[edge] = np.concatenate([label[taken | bound], label[bound]])
            marginals.opens[edge + 1 - after] = False


def _binds(corpus: Corpus, words: Words, labels: Array, signs: Array, others: Array) -> Array:
    """Whether a sign ties the word beyond it in: O'Brien, AB-123, G. Thackeray, Tuesday, 4 June."""
    sign, types = corpus.chars[corpus.starts[signs]], corpus.types[others]
    case, before = words.case[types], others < signs
    fitting = np.select(
        [labels <= PLACE, labels == ID, labels == PHONE],
        [(case == CAPITALISED) | (case == CAPITALS), case >= CAPITALS, case == NUMERIC],
        False,
    )
    binder = np.isin(sign, _BINDERS) | ((sign == ord("/")) & (labels == ID))
    # It stands alone, unlike the apostrophe of 's, and touches the identifier as well as the word.
    binder &= corpus.ends[signs] - corpus.starts[signs] == 1
    binder &= corpus.gaps[signs + before] == TOUCHING
    letter = (case == CAPITALS) & (corpus.ends[others] - corpus.starts[others] == 1)
    spaced = corpus.gaps[others] >= SPACE
    dotted = corpus.chars[corpus.starts[others] - 1] == ord(".")  # P.R.H.
    initial = letter & (spaced | dotted) & (sign == ord(".")) & (labels == NAME)
    weekday = words.are("weekday")[types] & (sign == ord(",")) & (labels == DATE)
    return (binder & fitting) | (before & (initial | weekday))


def _beside(words: Words) -> Array:
    """[before or after, label, type]: the chance that a word needs beside such an identifier."""
    needed = np.full((2, len(LABELS), len(words.case)), _BESIDE, np.float32)
    needed[..., (words.case == LOWER) & (words.cue == 0)] = 4 * _BESIDE
    titled = (words.case == CAPITALISED) & ~words.grammatical
    needed[:, NAME, titled & (words.cue == 0) & ~words.medical] = _BARELY
    needed[0, NAME, titled & words.ordinary & (words.listed == 0)] = 4 * _BESIDE
    needed[:, NAME, words.are("title|credential|relative|role") | words.grammatical] = 0.5
    needed[:, PLACE, titled & ~words.are("title|role|weekday|id label|phone label")] = _BARELY
    needed[1, PLACE, titled & (words.cue == 0) & ~words.medical] = 0
    needed[1, PLACE, titled & words.are("facility|institutional|street|home|locality")] = 0
    needed[1, PLACE, words.are("street")] = _BARELY
    needed[0, PLACE, (words.case == NUMERIC) | words.are("word the")] = _BARELY
    needed[0, ID, (words.case == CAPITALS) & (words.cue == 0)] = _BARELY
    needed[:, DATE, words.are("weekday")] = 0
    needed[0, DATE, words.are("word the")] = _BARELY
    return needed


def spans_from(corpus: Corpus, words: Words, labels: Array, opens: Array) -> Spans:
    """Runs of tokens of one label, less the punctuation at their edges."""
    tokens = np.flatnonzero(labels >= 0)
    label, gaps, types = labels[tokens], corpus.gaps[tokens], corpus.types[tokens]
    fresh = (np.diff(tokens, prepend=-2) > 1) | (gaps == PARAGRAPH) | (label != labels[tokens - 1])
    worded = words.case[corpus.types[tokens - 1]] != SYMBOL
    fresh |= opens[tokens] & ((label > PLACE) | (gaps == NEWLINE) | ~worded)
    clitic = corpus.per_type(_CLITICS.__contains__, bool, lower=True)[types]
    solid = (words.case[types] != SYMBOL) | (clitic & ~fresh & (label != NAME))  # St Luke's
    solid &= ~(fresh & (label == AGE) & (words.lettered & ~words.are("ninety"))[types])  # Frail 91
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
