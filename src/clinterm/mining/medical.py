"""What counts as medical, word by word: no open vocabulary lists most terms whole."""

import numpy as np

from clinterm.base.kernels import Array
from clinterm.lexicon.lexicon import Lexicon
from clinterm.mining.words import stop_words
from clinterm.text.corpus import Corpus
from clinterm.text.english import zipf
from clinterm.text.lemmas import lemmas

_LINKS = frozenset({"of", "the", "'s"})  # as in "shortness of breath"
_SIDES = frozenset({"left", "right"})  # medical only within a name, such as "left ventricle"
_EVERYDAY = 3.8  # a Zipf frequency: "acuity" is below it, and "outcome" above


def are_medical(terms: list[str], lexicon: Lexicon) -> Array:
    """The paper's filter: a term is a name in the lexicon, or that knows all its content words.

    A large lexicon's names hold many everyday words, so one of them must also be more than that.
    """
    corpus = Corpus(terms)
    vague = corpus.per_type((stop_words() | _SIDES).__contains__, bool, lower=True)
    known = lexicon.knows(corpus) & ~vague
    rare = np.array(list(map(zipf, lemmas(corpus)))) < _EVERYDAY
    specific = known & (rare | (lexicon.exact.word_profile(corpus)[:, 3] > 0))
    neutral = corpus.per_type(lambda word: word in _LINKS or word.isdigit(), bool, lower=True)
    has_known, has_specific, has_unknown = (
        np.bincount(corpus.document_of, each[corpus.types], len(terms)) > 0
        for each in (known, specific, corpus.is_word & ~known & ~neutral)
    )
    named = (lexicon.exact.find(terms) >= 0) & (has_known | (np.diff(corpus.document_tokens) > 1))
    return named | (has_specific & ~has_unknown)
