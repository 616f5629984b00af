"""Where an identifier starts and ends. Half of one is still a leak."""

import re

import numpy as np

from clinterm.base.arrays import padded_with, steps
from clinterm.base.kernels import Array, inline, kernel
from clinterm.privacy.marginals import (
    AGE,
    DATE,
    ID,
    LABELS,
    NAME,
    NONE,
    PHONE,
    PLACE,
    WEB,
    Marginals,
)
from clinterm.privacy.passages import passages
from clinterm.privacy.words import CAPITALISED, CAPITALS, LOWER, NUMERIC, SYMBOL, WordTraits
from clinterm.text.corpus import Corpus
from clinterm.text.spans import Spans
from clinterm.text.tokens import NEWLINE, PARAGRAPH, SPACE, TOUCHING

_BESIDE = 0.02  # a token next to an identifier joins it if its probability is at least this
_BARELY = 0.0005  # the same, for a word of a kind that often belongs there
_GROWTH = 4  # steps that an identifier may grow by, on each side
_BINDERS = tuple(map(ord, "-‐‑'’_&"))
_FULL_STOP, _COMMA, _SLASH, _HASH, _C, _O = map(ord, ".,/#co")
_RUN_ON_AGE = re.compile(r"(?i)(\d+)(?!st|nd|rd|th)[a-z]+")  # 92yo

_BRIDGES = {
    NAME: re.compile(
        r"(?i)(?: (?:an|de[lnr]?|d[aiou]|l[ae]|v[ao]n|bin|binti|ibn|[ae]l|ap|mac|ni))+ "
    ),
    DATE: re.compile(r"(?i)\s(?:of|the)\s"),
    PLACE: re.compile(
        r"(?i)(?:,? (?:o[fn]|at|for|upon|the|co\.?|[nsew]\.?|\d{1,5}|(?-i:[A-Z][a-z]+)))+,? "
    ),
}

# Small words that complete a date, a place or a name: late May, Easter weekend, the Acme plant.
_OPENING = re.compile(r"(?i)(?:early|mid|late)[- ]")
_ENDING = re.compile(
    r"""(?ix)\ (?:
        (?<!\d\ )(?P<date>half[-\s]term | (?:long\ |bank\ holiday\ )?weekend | bank\ holiday
          | (?:nineteen\ )?(?:twen|thir|for|fif|six|seven|eigh|nine)ty-[a-z]+)
      | (?P<place>(?:plant|store|depot|factory|branch|warehouse|shipyard|estate)(?:\ \#?\d{2,4})?)
      | (?P<name>III)
    )\b"""
)
_COMPLETING = frozenset(
    """early mid late half long bank weekend nineteen twenty thirty
    forty fifty sixty seventy eighty ninety plant store depot factory branch warehouse shipyard
    estate iii""".split()
)

_Tokens = tuple[Array, Array, Array, Array, Array]  # chars, starts, ends, gaps, types


def widen(corpus: Corpus, words: WordTraits, marginals: Marginals, labels: Array) -> None:
    """Label what stands beside an identifier on its line, and is likely enough to belong to it."""
    hidden = (labels >= 0).nonzero()[0]
    if not len(hidden):
        return
    signs = hidden[words.case[corpus.types[hidden]] == SYMBOL]
    labels[signs[labels[signs - 1] == NONE]] = NONE  # no identifier opens with a sign
    gaps = padded_with(corpus.gaps, PARAGRAPH)
    # Each type has a second row of traits, for caseless text, where any word may be a proper noun.
    types = corpus.types + np.int32(len(words.case)) * passages(corpus, words).caseless
    proper = np.where(words.sizes == 1, CAPITALS, CAPITALISED).astype(np.uint8)
    cases = np.append(words.case, np.where(words.lettered & ~words.joining, proper, words.case))
    needed = np.concatenate([_beside(words), _beside_in_caseless_text(words)], axis=2)
    needed[0, PHONE:, np.tile(words.are("phone label|id label|web label"), 2)] = 0.9
    tokens = corpus.chars, corpus.starts, corpus.ends, gaps, types
    traits = cases, np.tile(words.are("weekday"), 2), needed
    for step in (1, -1):
        edges = ((labels >= 0) & (labels != WEB)).nonzero()[0]  # a pattern found all of it
        _grow(edges, step, tokens, *traits, marginals.chances, marginals.opens, labels)
    _bridge(corpus, marginals.opens, labels)
    _complete(corpus, marginals.opens, labels)


def _complete(corpus: Corpus, opens: Array, labels: Array) -> None:
    """Label the ordinary words that open or end a date or a place."""
    tokens = np.flatnonzero(
        corpus.per_type(_COMPLETING.__contains__, bool, lower=True)[corpus.types]
    )
    tokens = tokens[labels[tokens] == NONE]
    for at in tokens[(labels[tokens - 1] >= 0) & (tokens > 0)].tolist():
        found = _ENDING.match(corpus.text, corpus.ends[at - 1])
        # The model may take a holiday that it does not know for a place.
        if found and (found.lastgroup == LABELS[labels[at - 1]] or found["date"] == "weekend"):
            stop = corpus.starts.searchsorted(found.end())
            if corpus.document_of[stop - 1] == corpus.document_of[at]:
                labels[at:stop], opens[at:stop] = labels[at - 1], False
    dated = [labels[np.minimum(tokens + step, len(corpus) - 1)] == DATE for step in (1, 2)]
    for at in tokens[dated[0] | dated[1]].tolist():
        if found := _OPENING.match(corpus.text, corpus.starts[at]):
            first = corpus.starts.searchsorted(found.end())
            if labels[first] == DATE and corpus.words[corpus.types[first]].isalpha():
                labels[at:first], opens[at : first + 1] = DATE, False


def _bridge(corpus: Corpus, opens: Array, labels: Array) -> None:
    """Label the small words between two parts of a name or a place: Ali bin Omar, 40 W 5 Street."""
    hidden = np.flatnonzero((labels >= 0) & (labels <= DATE))
    lefts, rights = hidden[:-1], hidden[1:]
    near = (rights - lefts > 1) & (rights - lefts < 6) & (labels[lefts] == labels[rights])
    for left, right in zip(lefts[near].tolist(), rights[near].tolist(), strict=True):
        between = corpus.text[corpus.ends[left] : corpus.starts[right]]
        if _BRIDGES[labels[left]].fullmatch(between) and (labels[left + 1 : right] == NONE).all():
            labels[left + 1 : right], opens[left + 1 : right + 1] = labels[left], False


@kernel
def _grow(
    edges: Array,
    step: int,
    tokens: _Tokens,
    cases: Array,
    weekdays: Array,
    needed: Array,
    chances: Array,
    opens: Array,
    labels: Array,
) -> None:
    """Extend the label of each token in `edges` to the right (`step` 1) or the left (-1)."""
    gaps, types, after = tokens[3], tokens[4], int(step > 0)
    for edge in edges:
        label = labels[edge]
        for _ in range(_GROWTH):
            near, far = edge + step, edge + 2 * step
            if gaps[edge + after] > SPACE or labels[near] != NONE:
                break
            bound = gaps[near + after] == TOUCHING and labels[far] == NONE
            if bound and _binds(tokens, cases, weekdays, label, near, far):
                edge = far
            elif chances[near] >= needed[after, label, types[near]]:
                edge = near
            elif labels[far] == NONE and _listed_with(tokens, cases, chances, label, near, far):
                edge = far
            else:
                break
            labels[near] = labels[edge] = label
            opens[near + 1 - after] = opens[edge + 1 - after] = False


@inline
def _listed_with(
    tokens: _Tokens, cases: Array, chances: Array, label: int, at: int, other: int
) -> bool:
    """Whether `at` is a comma before or after another part: Hale, Gene; Platform 2, Ely."""
    chars, starts, _, gaps, types = tokens
    if label > PLACE or chars[starts[at]] != _COMMA or gaps[at + 1] != SPACE:
        return False
    if label == NAME:
        return other > at and cases[types[other]] == CAPITALISED and chances[other] >= 2 * _BESIDE
    return other < at and cases[types[other]] in (CAPITALISED, NUMERIC) and chances[other] >= 0.01


@inline
def _binds(tokens: _Tokens, cases: Array, weekdays: Array, label: int, at: int, other: int) -> bool:
    """Whether the sign `at` ties in the word beyond it: O'Brien, AB-123, G. Hale."""
    chars, starts, ends, gaps, types = tokens
    sign, case, before = chars[starts[at]], cases[types[other]], other < at
    if before and label <= PLACE and sign == _FULL_STOP:
        word = chars[starts[other] : ends[other]]
        if len(word) == 2 and word[0] | 32 == _C and word[1] | 32 == _O:  # Co. Clare
            return True
        is_letter = label == NAME and case == CAPITALS and len(word) == 1
        return is_letter and (gaps[other] >= SPACE or chars[starts[other] - 1] == _FULL_STOP)
    if before and label == DATE and sign == _COMMA:
        return weekdays[types[other]]
    if label <= PLACE:
        fits = case in (CAPITALISED, CAPITALS)
    else:
        fits = (label == ID and case >= CAPITALS) or (label == PHONE and case == NUMERIC)
    is_binder = sign in _BINDERS or (sign in (_SLASH, _HASH, _FULL_STOP) and label == ID)
    # It stands alone, unlike the apostrophe of 's, and touches the identifier as well as the word.
    return fits and is_binder and ends[at] - starts[at] == 1 and gaps[at + before] == TOUCHING


def _beside(words: WordTraits) -> Array:
    """[before or after, label, type]: the probability from which a word joins an identifier."""
    needed = np.full((2, len(LABELS), len(words.case)), _BESIDE, np.float32)
    needed[..., (words.case == LOWER) & (words.cue == 0)] = 4 * _BESIDE
    titled = (words.case == CAPITALISED) & ~words.grammatical
    needed[:, NAME, titled & (words.cue == 0) & ~words.medical] = _BARELY
    needed[0, NAME, titled & words.ordinary & (words.listed == 0)] = 2 * _BESIDE
    needed[:, NAME, words.are("title|credential|relative|role") | words.grammatical] = 0.5
    needed[:, NAME, (words.case == CAPITALISED) & words.grammatical] = _BESIDE  # Minh Do
    needed[:, PLACE, titled & ~words.are("title|role|weekday|id label|phone label")] = _BARELY
    needed[1, PLACE, titled & (words.cue == 0) & ~words.medical] = 0
    needed[1, PLACE, titled & words.are("facility|institutional|street|home|locality")] = 0
    needed[1, PLACE, words.are("street")] = _BARELY
    needed[0, PLACE, (words.case == NUMERIC) | words.are("word the")] = _BARELY
    needed[0, ID, (words.case == CAPITALS) & (words.cue == 0)] = _BARELY
    needed[:, DATE, words.are("weekday")] = 0
    needed[0, DATE, words.are("word the")] = _BARELY
    needed[1, PLACE, words.district] = 0
    needed[
        :,
        PLACE,
        ((words.case == CAPITALISED) & ~words.joining & words.grammatical)
        | ((words.case == CAPITALS) & (words.cue == 0)),
    ] = 0.002
    return needed


def _beside_in_caseless_text(words: WordTraits) -> Array:
    needed = np.full((2, len(LABELS), len(words.case)), _BESIDE, np.float32)
    content = words.lettered & ~words.joining
    plain = content & ((words.cue == 0) | words.grammatical)
    needed[:, NAME, plain & ((words.listed > 0) | words.strange)] = 4 * _BARELY
    needed[:, NAME, words.are("title|credential|relative|role|doing") | words.joining] = 0.3
    needed[:, PLACE, plain] = 4 * _BARELY
    needed[:, PLACE, words.strange | words.are("compass|institutional|locality")] = _BARELY
    needed[1, PLACE, words.are("facility|institutional|street|home|locality")] = _BARELY
    needed[1, PLACE, words.are("facility") | words.district] = 0
    needed[0, PLACE, (words.case == NUMERIC) | words.are("word the")] = _BARELY
    needed[0, ID, plain & (words.sizes < 4)] = _BARELY
    needed[:, DATE, words.are("weekday")] = 0
    needed[0, DATE, words.are("word the")] = _BARELY
    return needed


def spans_from(corpus: Corpus, words: WordTraits, labels: Array, opens: Array) -> Spans:
    """Runs of tokens of one label, less the punctuation at their edges."""
    tokens = np.flatnonzero(labels >= 0)
    if not len(tokens):
        return Spans.of([], [], [], LABELS)
    label, gaps, types = labels[tokens], corpus.gaps[tokens], corpus.types[tokens]
    fresh = (steps(tokens, -2) > 1) | (gaps == PARAGRAPH) | (label != labels[tokens - 1])
    worded = words.case[corpus.types[tokens - 1]] != SYMBOL
    fresh |= opens[tokens] & ((label > PLACE) | (gaps == NEWLINE) | ~worded)
    clitic = words.possessive[types]
    solid = (words.case[types] != SYMBOL) | (clitic & ~fresh & (label != NAME))  # St Luke's
    solid &= ~(fresh & (label == AGE) & (words.lettered & ~words.are("ninety"))[types])  # Frail 91
    runs, tokens = np.cumsum(fresh)[solid], tokens[solid]
    firsts, lasts = tokens[steps(runs, 0) > 0], tokens[runs != padded_with(runs, -1)[1:]]
    spans = corpus.spans_of(firsts, lasts + 1, labels[firsts], LABELS)
    for at in np.flatnonzero((spans.labels == AGE) | (spans.labels == PHONE)).tolist():
        start, end = spans.starts[at], spans.ends[at]
        before, text = corpus.text[start - 1], corpus.text[start:end]
        if spans.labels[at] == AGE and (age := _RUN_ON_AGE.fullmatch(text)):
            spans.ends[at] = start + age.end(1)
        elif before == "+" or (before == "(" and ")" in text):
            spans.starts[at] -= 1
    return spans
