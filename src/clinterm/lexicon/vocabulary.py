"""Names as two matchers, and which words they show to be medical."""

import functools

import numpy as np

from clinterm.base.kernels import Array, hash_strings
from clinterm.lexicon.matcher import Matcher
from clinterm.lexicon.normalising import exact
from clinterm.text.corpus import Corpus, per_corpus
from clinterm.text.english import zipf

_EVERYDAY, _GRAMMATICAL = 5.0, 5.9  # Zipf frequencies: "pressure" is above one, "with" above both
_MANY_NAMES = 5  # a word profile's code for thirty names or more


class Vocabulary:
    """What a `Lexicon` and the feature lexicon share. The identifier model reads `knows`."""

    features: Matcher  # matches as BioTagger-GM does, taking all numbers to be alike
    exact: Matcher  # keeps numbers

    def knows(self, corpus: Corpus) -> Array:
        """For each word type, whether it is a medical content word. Eponyms are such words."""
        return _known(corpus, self)

    @functools.lru_cache(1 << 16)  # noqa: B019 (a process has few lexicons, and keeps them)
    def knows_word(self, word: str) -> bool:
        longest = max(exact(word).split(), key=len, default="")
        profiles = self.exact.profiles_of(hash_strings([f"{longest} "]))
        return bool(_are_medical([word.lower()], profiles)[0])


@per_corpus
def _known(corpus: Corpus, lexicon: Vocabulary) -> Array:
    return _are_medical(corpus.lower, lexicon.exact.word_profile(corpus))


def _are_medical(words: list[str], profiles: Array) -> Array:
    """Words of names count, but an everyday one only if it is a name alone or in many names."""
    known = profiles[:, 0] > 0
    chosen = np.flatnonzero(known)
    frequency = np.array([_frequency(words[at]) for at in chosen.tolist()], np.float32)
    central = (profiles[chosen, 0] >= _MANY_NAMES) & (frequency < _GRAMMATICAL)
    known[chosen] = (frequency < _EVERYDAY) | central | (profiles[chosen, 3] > 0) & (frequency < 9)
    return known


def _frequency(word: str) -> float:
    """As `zipf`, with numbers and single letters above every word."""
    return zipf(word) if len(word) > 1 and word[0].isalpha() else 9.0
