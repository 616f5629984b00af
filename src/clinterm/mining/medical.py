"""The paper's medical filter, word by word: no open vocabulary lists most terms whole."""

import numpy as np

from clinterm.base.kernels import Array
from clinterm.lexicon.lexicon import Lexicon
from clinterm.mining.words import stop_words
from clinterm.text.corpus import Corpus

_LINKS = frozenset({"of", "the", "'s"})  # as in "shortness of breath"
_SIDES = frozenset({"left", "right"})  # medical only within a name, such as "left ventricle"


def are_medical(terms: list[str], lexicon: Lexicon) -> Array:
    """Whether the lexicon has each term as a name, or else knows all its content words."""
    corpus = Corpus(terms)
    vague = corpus.per_type((stop_words() | _SIDES).__contains__, bool, lower=True)
    known = lexicon.knows(corpus) & ~vague
    neutral = corpus.per_type(lambda word: word in _LINKS or word.isdigit(), bool, lower=True)
    unknown = corpus.is_word & ~known & ~neutral
    some, against = (
        np.bincount(corpus.document_of, each[corpus.types], len(terms)) > 0
        for each in (known, unknown)
    )
    return some & (~against | (lexicon.exact.find(terms) >= 0))
