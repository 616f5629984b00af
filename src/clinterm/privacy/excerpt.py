"""The stretches of a corpus that could hold an identifier. The model reads nothing else."""

import numpy as np

from clinterm.base.arrays import padded_with, steps
from clinterm.base.index import distinct
from clinterm.base.kernels import Array
from clinterm.privacy.passages import passages
from clinterm.privacy.words import CAPITALISED, CAPITALS, GIVEN, LOWER, NUMERIC, WordTraits
from clinterm.text.corpus import Corpus
from clinterm.text.sentences import LONGEST
from clinterm.text.tokens import TOUCHING

_BEFORE, _AFTER = 3, 2  # tokens kept on each side of a suspect one
_SPREAD = np.uint64(0x9E3779B97F4A7C15)  # makes a hash of a small number
_LEADING_CUES = "title|relative|month|holiday|ninety|facility|name label|phone label|dwelling"


def _suspects(corpus: Corpus, words: WordTraits) -> Array:
    """For each token, whether it, or one beside it, could be part of an identifier."""
    unlisted = words.listed == 0
    harmless = unlisted & (words.grammatical | (words.in_dictionary & (words.usage > 0)))
    harmless &= ~words.are("street|home|locality|role|id label")
    harmless &= (words.case != CAPITALS) | (words.sizes != 2) | (words.cue > 0)  # initials
    named = np.where(words.ordinary, words.listed & GIVEN, words.listed) > 0
    suspect = (named & ~words.grammatical) | words.strange | words.are(_LEADING_CUES)
    suspect |= (words.case >= CAPITALISED) & ~harmless & ~words.plain_number
    inside = np.ones(len(corpus), bool)
    inside[corpus.sentences[:-1]] = False
    proper = ((words.case == CAPITALISED) & ~words.grammatical)[corpus.types] & inside
    unmarked = (words.lettered & ~words.grammatical)[corpus.types] & passages(
        corpus, words
    ).caseless
    firsts = corpus.sentences[:-1]  # any word may be a nickname: Lucky says, Buddy's
    after = corpus.types[np.minimum(firsts + 1, len(corpus) - 1)]
    subject = (words.are("doing|month|word will") | words.possessive)[after]
    subject |= corpus.chars[corpus.ends[firsts]] == ord(",")
    subject &= ((words.case == CAPITALISED) & ~words.grammatical & (words.sizes < 8))[
        corpus.types[firsts]
    ]
    proper[firsts[subject]] = True
    short = np.flatnonzero((words.lettered & (words.sizes < 3))[corpus.types])  # initials
    dotted = (words.sizes[corpus.types[short]] == 1) & (
        corpus.chars[corpus.ends[short]] == ord(".")
    )
    dotted &= words.case[corpus.types[short]] != LOWER
    typist = (corpus.chars[corpus.starts[short - 1]] == ord("/")) & (short > 0)
    typist |= (words.cue == 0)[corpus.types[short]]
    typist &= corpus.sentences[corpus.sentence_of[short] + 1] == short + 1
    unmarked[short[dotted | typist]] = True
    return suspect[corpus.types] | proper | unmarked | joined_numbers(corpus, words)


def joined_numbers(corpus: Corpus, words: WordTraits) -> Array:
    """For each token, whether it is a number that a sign joins to the next word: 3/12, 4-Jul."""
    joined = (words.case == NUMERIC)[corpus.types]
    joined[-2:] = False
    joined[:-2] &= (corpus.gaps[1:-1] == TOUCHING) & (corpus.gaps[2:] == TOUCHING)
    return joined


class Excerpt(Corpus):
    """The `tokens` of `whole` that stand near a suspect word.

    Its sentences are the unbroken stretches of a passage. A word in caseless text is a type of its
    own: `spellings` has each type's position in `whole.words`, and `caseless` says which it is.
    """

    def __init__(self, whole: Corpus, words: WordTraits) -> None:
        marked, layout = _suspects(whole, words), passages(whole, words)
        near, ahead, behind = marked.copy(), marked, marked
        joined = ~layout.opens[1:-1]
        for step in range(_BEFORE):
            ahead = padded_with(ahead[1:] & joined, False)
            near |= ahead
            if step < _AFTER:
                behind = np.append(False, behind[:-1] & joined)
                near |= behind
        self.whole, self.tokens = whole, np.flatnonzero(near)
        self.documents, self.text, self.offsets = whole.documents, whole.text, whole.offsets
        self.starts, self.ends, self.gaps, types, caseless = (
            column[self.tokens]
            for column in (whole.starts, whole.ends, whole.gaps, whole.types, layout.caseless)
        )
        self.types, examples = distinct((2 * types + caseless + 1).astype(np.uint64) * _SPREAD)
        self.spellings, self.caseless = types[examples], caseless[examples]
        self.words = list(map(whole.words.__getitem__, self.spellings.tolist()))
        self.analyses = {}
        self.document_tokens = self.tokens.searchsorted(whole.document_tokens).astype(np.int32)
        opens = padded_with((steps(self.tokens, -2) > 1) | layout.opens[self.tokens], True)
        places = np.arange(len(opens))
        into_stretch = places - np.maximum.accumulate(places * opens)
        self.sentences = np.flatnonzero(into_stretch % LONGEST == 0).astype(np.int32)
