"""The probability of being an identifier from which a token is hidden.

Every threshold is well below a half, since a missed name costs far more than a hidden word. They
are lowest for the kinds of word that medical mentions seldom hold. They depend on the word and on
its own sentence, and never on what kind of document it is in.
"""

import numpy as np

from clinterm.base.arrays import first_true
from clinterm.base.kernels import Array
from clinterm.privacy.marginals import AGE, DATE, PHONE, PLACE, Marginals
from clinterm.privacy.passages import PROSE_WITH_CAPITALS, passages
from clinterm.privacy.words import CAPITALISED, CAPITALS, GIVEN, LOWER, NUMERIC, SYMBOL, WordTraits
from clinterm.text.corpus import Corpus

_USUAL, _WARY = 0.15, 0.25
_INTRODUCED = 0.002  # her son Happy
_OWNING = 0.01  # Frank's inhaler
_SHORT_NUMBER = 0.2  # as a phone or record number: without a label, it is far more often a value


def likely_tokens(corpus: Corpus, words: WordTraits, marginals: Marginals) -> Array:
    """The tokens whose probability reaches their threshold."""
    tokens = marginals.chances.nonzero()[0]
    types, labels = corpus.types[tokens], marginals.labels[tokens]
    least = _for_words(corpus, words, tokens)
    short = (words.plain_number | words.under_ten_thousand)[types]
    by_label = first_true([(labels == DATE) | (labels == AGE)], [0.06], _SHORT_NUMBER)
    numeric = (words.case == NUMERIC)[types]
    least[numeric] = first_true([short, words.serial[types]], [by_label, 0.02], 0.06)[numeric]
    ranged = short & (labels == DATE) & (corpus.chars[corpus.ends[tokens]] == ord("-"))
    ranged |= short & (labels == DATE) & (corpus.chars[corpus.starts[tokens] - 1] == ord("-"))
    least[ranged] = _USUAL  # 12-15 is seldom a date
    least[(words.case == SYMBOL)[types]] = _WARY
    least[(labels >= PHONE) & words.are("phone label|id label|web label")[types]] = 0.9
    acronyms = (labels == PLACE) & ((words.case == CAPITALS) & (words.cue == 0))[types]
    least[acronyms] = np.minimum(least[acronyms], 0.08)  # a hospital's
    found: Array = tokens[marginals.chances[tokens] >= least]
    return found


def _for_words(corpus: Corpus, words: WordTraits, tokens: Array) -> Array:
    types, layout = corpus.types[tokens], passages(corpus, words)
    sentences = corpus.sentence_of[tokens]
    listed, content = words.listed > 0, words.lettered & ~words.grammatical
    proper = (words.case == CAPITALISED) & content
    clinical = words.medical & ~listed

    def by_kind(*kinds: tuple[Array, float]) -> Array:
        """The threshold of the first kind that each token's word is of."""
        found: Array = first_true([x for x, _ in kinds], [x for _, x in kinds], _USUAL)[types]
        return found

    without_capitals = by_kind(
        (words.strange | (content & listed & ~words.medical & (words.usage != LOWER)), 0.02),
        (content & ~words.medical, 0.04),
        (content & listed, 0.06),
        (content & words.ordinary, 0.1),
    )
    anywhere = (
        (proper & listed & ~words.medical, 0.02),
        (words.strange & proper, 0.02),
        (words.strange & (words.case == CAPITALS), 0.08),
        (proper & listed, 0.1),
        ((words.case == LOWER) & ~listed, 0.35),
        ((words.case == CAPITALS) & words.medical, 0.35),  # initials have context on their side
    )
    in_prose = by_kind(
        (proper & listed & ~words.medical, 0.01),
        (proper & ~words.medical & (words.cue == 0), 0.02),
        (proper & (~clinical | words.ordinary), 0.035),
        (proper, 0.12),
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
    after = corpus.types[np.minimum(tokens + 1, len(corpus) - 1)]
    given = content & (words.listed & GIVEN > 0) & (words.usage == 0)
    least[words.possessive[after] & given[types]] = _OWNING
    return least
