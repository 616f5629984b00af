"""The stretches of a corpus that could hold an identifier. The model reads nothing else."""

import numpy as np

from clinterm.base.arrays import padded_with, steps
from clinterm.base.kernels import Array
from clinterm.privacy.words import CAPITALISED, GIVEN, NUMERIC, WordTraits
from clinterm.text.corpus import Corpus
from clinterm.text.sentences import LONGEST
from clinterm.text.tokens import TOUCHING

_BEFORE, _AFTER = 3, 2  # tokens kept on each side of a suspect one
_LEADING_CUES = "title|relative|month|holiday|ninety|facility|name label|phone label|dwelling"


def _suspects(corpus: Corpus, words: WordTraits) -> Array:
    """For each token, whether it, or one beside it, could be part of an identifier."""
    unlisted = words.listed == 0
    harmless = unlisted & (words.grammatical | (words.in_dictionary & (words.usage > 0)))
    harmless &= ~words.are("street|home|locality|role|id label")
    named = np.where(words.ordinary, words.listed & GIVEN, words.listed) > 0
    suspect = (named & ~words.grammatical) | words.strange | words.are(_LEADING_CUES)
    suspect |= (words.case >= CAPITALISED) & ~harmless & ~words.plain_number
    inside = np.ones(len(corpus), bool)
    inside[corpus.sentences[:-1]] = False
    proper = ((words.case == CAPITALISED) & ~words.grammatical)[corpus.types] & inside
    return suspect[corpus.types] | proper | joined_numbers(corpus, words)


def joined_numbers(corpus: Corpus, words: WordTraits) -> Array:
    """For each token, whether it is a number that a sign joins to the next word: 3/12, 4-Jul."""
    joined = (words.case == NUMERIC)[corpus.types]
    joined[-2:] = False
    joined[:-2] &= (corpus.gaps[1:-1] == TOUCHING) & (corpus.gaps[2:] == TOUCHING)
    return joined


class Excerpt(Corpus):
    """The `tokens` of `whole` that stand near a suspect word, with the same word types.

    Its sentences are the unbroken stretches, so the model sees from "Yours sincerely" to the name
    two lines below, and past a full stop that only ends an initial.
    """

    def __init__(self, whole: Corpus, words: WordTraits) -> None:
        marked, owners = _suspects(whole, words), whole.document_of
        near = marked.copy()
        for step in range(1, _BEFORE + 1):
            together = owners[step:] == owners[:-step]
            near[:-step] |= marked[step:] & together
            if step <= _AFTER:
                near[step:] |= marked[:-step] & together
        self.whole, self.tokens = whole, np.flatnonzero(near)
        self.documents, self.text, self.offsets = whole.documents, whole.text, whole.offsets
        self.words, self.analyses = whole.words, {}
        self.starts, self.ends, self.gaps, self.types = (
            column[self.tokens] for column in (whole.starts, whole.ends, whole.gaps, whole.types)
        )
        self.document_tokens = self.tokens.searchsorted(whole.document_tokens).astype(np.int32)
        opens = padded_with(steps(self.tokens, -2) > 1, True)
        opens[self.document_tokens] = True
        places = np.arange(len(opens))
        into_stretch = places - np.maximum.accumulate(places * opens)
        self.sentences = np.flatnonzero(into_stretch % LONGEST == 0).astype(np.int32)
