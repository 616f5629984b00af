"""The probability of being an identifier from which a token is hidden.

Nearly every threshold is well below a half, since a missed name costs far more than a hidden
word. They are lowest for the kinds of word that medical mentions seldom hold. They depend on the
word and on its own sentence, and never on what kind of document it is in.
"""

import numpy as np

from clinterm.base.arrays import among, first_true
from clinterm.base.kernels import Array
from clinterm.privacy.marginals import AGE, DATE, ID, NAME, PHONE, PLACE, Marginals
from clinterm.privacy.passages import PROSE_WITH_CAPITALS, passages
from clinterm.privacy.words import CAPITALISED, CAPITALS, GIVEN, LOWER, NUMERIC, SYMBOL, WordTraits
from clinterm.text.corpus import Corpus
from clinterm.text.tokens import TOUCHING

_USUAL, _WARY = 0.15, 0.25
_INTRODUCED = 0.002  # her son Happy; no threshold is lower
_PERSONAL = 0.01  # Frank's inhaler; Lucky reports; H. Bloom
_IN_RUN = 0.035  # one of several capitalised words that could name a place together
_SHORT_NUMBER = 0.2  # as a phone or record number: without a label, it is far more often a value


def likely_tokens(corpus: Corpus, words: WordTraits, marginals: Marginals) -> Array:
    """The tokens whose probability reaches their threshold."""
    tokens = (marginals.chances >= _INTRODUCED).nonzero()[0]
    if not len(tokens):
        return tokens
    types, labels = corpus.types[tokens], marginals.labels[tokens]
    least = first_true(
        [(words.case == NUMERIC)[types], (words.case == SYMBOL)[types]],
        [_for_numbers(corpus, words, tokens, labels), _WARY],
        _for_words(corpus, words, tokens),
    )
    least[(labels >= PHONE) & words.are("phone label|id label|web label")[types]] = 0.9
    proper = words.lettered & (words.case != LOWER) & (words.cue == 0)
    headed = (labels == PLACE) & proper[types]
    least[headed] = np.minimum(least[headed], 0.08)  # a hospital's acronym, or a letterhead
    least = np.minimum(least, _by_position(corpus, words, marginals, tokens))
    least[_beside_names(corpus, words, marginals, tokens)] = 2 * _INTRODUCED
    found: Array = tokens[marginals.chances[tokens] >= least]
    return found


def _by_position(corpus: Corpus, words: WordTraits, marginals: Marginals, tokens: Array) -> Array:
    """Lower thresholds for the places where initials, nicknames and firms' names stand."""
    types, labels = corpus.types[tokens], marginals.labels[tokens]
    sentences = corpus.sentence_of[tokens]
    first, last = corpus.sentences[sentences], corpus.sentences[sentences + 1] - 1
    before, after = np.maximum(tokens - 1, first), np.minimum(tokens + 1, last)
    possible = words.lettered & (words.cue == 0) & ~words.inner_capital
    possible &= ~words.medical | (words.listed > 0) | (words.sizes == 2)
    named = (labels == NAME) & possible[types]
    initials = named & ((words.sizes < 4) & ((words.case == CAPITALS) | ~words.ordinary))[types]
    titled = (words.case == CAPITALISED) & ~words.joining & ~words.inner_capital
    nickname = named & (titled & (words.sizes < 6))[types]
    introducing = np.maximum(tokens - 1, 0)
    introducing -= (corpus.chars[corpus.starts[introducing]] == ord(".")) & (introducing > 0)
    titles = words.are("title")[corpus.types[introducing]]
    titles &= ~passages(corpus, words).opens[tokens] & (introducing < tokens)
    comma = corpus.chars[corpus.ends[tokens]] == ord(",")

    def in_run(others: Array) -> Array:
        likely = (marginals.chances[others] >= _IN_RUN / 2) & (marginals.labels[others] == PLACE)
        found: Array = likely & titled[corpus.types[others]] & (others != tokens)
        return found

    kinds = (
        (initials & words.are("word by")[corpus.types[before]], _PERSONAL),  # checked by LE
        (nickname & (tokens == first) & comma, 2 * _PERSONAL),  # Pops, as she is called
        ((labels == PLACE) & titled[types] & (in_run(before) | in_run(after)), _IN_RUN),
        ((labels == NAME) & titles & (words.cue == 0)[types], _PERSONAL),  # MR. HALE
        (initials & (words.sizes == 2)[types] & (tokens == first) & (tokens == last), 0.02),
        ((initials | nickname) & (tokens == last) & ~words.medical[types], 0.05),  # a signature
        (initials & ((words.case == CAPITALS) & ~words.medical)[types], 0.05),
        (initials & (words.case == CAPITALS)[types], np.where(tokens >= last - 1, 0.05, 0.15)),
        ((labels == NAME) & (titled & (words.usage == 0) & (words.sizes < 6))[types], 0.05),
    )
    return first_true([x for x, _ in kinds], [x for _, x in kinds], 1.0)


def _for_numbers(corpus: Corpus, words: WordTraits, tokens: Array, labels: Array) -> Array:
    types, before = corpus.types[tokens], np.maximum(tokens - 1, 0)
    short = (words.plain_number | words.under_ten_thousand)[types]
    dashed = corpus.chars[corpus.ends[tokens]] == ord("-")
    dashed |= corpus.chars[corpus.starts[tokens] - 1] == ord("-")
    bound = (corpus.gaps[tokens] == TOUCHING) & (corpus.gaps[before] == TOUCHING)
    bound &= words.lettered[corpus.types[before - 1]] & (words.sizes > 3)[types]
    decimal = words.decimal[types] & ~words.are("dating|word on")[corpus.types[before]]
    kinds = (
        (decimal & (labels == DATE), 0.6),  # 14.5 is a result, unless it follows "on" or "since"
        ((labels == PLACE) & words.district[types], 0.01),
        (((labels == ID) & bound) | words.serial[types], 0.02),  # EX-30420
        (short & (labels == DATE) & dashed, _USUAL),  # 12-15 is seldom a date
        (short & (labels != DATE) & (labels != AGE), _SHORT_NUMBER),
    )
    return first_true([x for x, _ in kinds], [x for _, x in kinds], 0.04)


def _beside_names(corpus: Corpus, words: WordTraits, marginals: Marginals, tokens: Array) -> Array:
    """Whether each token could be a name, and is paired with one: Elif and Can, Ng/Rahman."""
    types, paired = corpus.types[tokens], np.zeros(len(tokens), bool)
    for step in (1, -1):
        link, other = (np.clip(tokens + each, 0, len(corpus) - 1) for each in (step, 2 * step))
        joins = words.are("word and")[corpus.types[link]]
        joins |= among(corpus.chars[corpus.starts[link]], (ord("/"), ord("&"), ord("+")))
        joins &= corpus.sentence_of[other] == corpus.sentence_of[tokens]
        paired |= joins & (marginals.chances[other] > 0.2) & (marginals.labels[other] == NAME)
    possible = (words.listed > 0) | (
        ~words.in_dictionary & (words.sizes > 4) & ~words.inner_capital & words.lettered
    )
    possible &= (words.cue == 0) | (words.case == CAPITALISED)
    found: Array = paired & possible[types]
    return found & (marginals.labels[tokens] == NAME)


def _for_words(corpus: Corpus, words: WordTraits, tokens: Array) -> Array:
    types, layout = corpus.types[tokens], passages(corpus, words)
    sentences = corpus.sentence_of[tokens]
    listed, content = words.listed > 0, words.lettered & ~words.grammatical
    proper = (words.case == CAPITALISED) & content
    # An abbreviation is not written as a name is, so Su and Vy are not clinical.
    clinical = words.medical & ~listed & ((words.sizes > 3) | (words.usage == CAPITALISED))

    def by_kind(*kinds: tuple[Array, float]) -> Array:
        """The threshold of the first kind that each token's word is of."""
        found: Array = first_true([x for x, _ in kinds], [x for _, x in kinds], _USUAL)[types]
        return found

    without_capitals = by_kind(
        (words.strange | (content & listed & ~words.medical & (words.usage != LOWER)), 0.02),
        (content & ~words.medical, 0.04),
        (content & listed, 0.06),
        (content & (words.ordinary | (words.sizes > 2)), 0.1),
    )
    anywhere = (
        (proper & listed & ~words.medical, 0.01),
        (words.strange & proper, 0.02),
        (words.strange & (words.case == CAPITALS), 0.08),
        (proper & listed & (words.usage != LOWER), 0.06),
        (proper & listed, 0.12),
        (proper & ~clinical & ~words.ordinary & (words.cue == 0), 0.06),
        ((words.case == LOWER) & ~listed, 0.35),
        ((words.case == CAPITALS) & words.medical, 0.35),  # initials have context on their side
    )
    in_prose = by_kind(
        (proper & listed & ~words.medical, 0.005),
        (proper & words.strange & ~words.inner_capital & (words.sizes > 3), 0.005),
        (proper & ~words.medical & (words.cue == 0), 0.012),
        (proper & (~clinical | words.ordinary), 0.035),
        (proper, 0.12),
        ((words.case == CAPITALISED) & listed, 0.035),  # An, Do
        *anywhere,
    )
    elsewhere = by_kind(*anywhere, (proper | (words.case == CAPITALS), _WARY))
    within = corpus.sentences[sentences] != tokens
    within &= layout.styles[sentences] == PROSE_WITH_CAPITALS
    least = first_true([layout.caseless[tokens], within], [without_capitals, in_prose], elsewhere)

    before = np.maximum(tokens - 1, 0)
    before -= (corpus.chars[corpus.starts[before]] == ord(",")) & (before > 0)
    related = words.are("relative")[corpus.types[before]] & within
    related |= words.are("role")[corpus.types[before]] & within & (before < tokens - 1)
    related &= (proper & ~words.are("title|relative|role|credential"))[types]
    least[related] = np.where(clinical[types[related]], 5 * _INTRODUCED, _INTRODUCED)
    after = corpus.types[np.minimum(tokens + 1, corpus.sentences[sentences + 1] - 1)]
    acting = words.are("doing")[after] & (proper & ~clinical)[types]
    initialled = (corpus.chars[corpus.ends[before] - 1] == ord(".")) & ~layout.opens[tokens]
    initialled &= (words.sizes == 1)[corpus.types[before - 1]] & (proper & listed)[types]
    least[(acting & (words.cue == 0)[types]) | initialled] = _PERSONAL
    given = content & (words.listed & GIVEN > 0) & (words.usage == 0)
    least[words.possessive[after] & given[types]] = _PERSONAL
    return least
