"""Medical words that the model took for identifiers, and that their context clears."""

import numpy as np

from clinterm.base.kernels import Array
from clinterm.lexicon.frozen.compiled import feature_lexicon
from clinterm.privacy.marginals import NONE, PLACE
from clinterm.privacy.propagation import eponyms
from clinterm.privacy.values import surroundings
from clinterm.privacy.words import CAPITALS, LOWER, WordTraits
from clinterm.tagging.repeats import repeats
from clinterm.text.abbreviations import definitions
from clinterm.text.corpus import Corpus

_BEYOND_DOUBT = 0.97  # no context clears a token whose probability is this high
_UNLIKELY = 0.2  # below this probability, a word such as "brace" after a name clears it
_REACH = 3  # tokens on each side, in which the rest of a medical name is sought


def clear_false_positives(corpus: Corpus, words: WordTraits, chances: Array, labels: Array) -> None:
    """Take the label off the Douglas of "pouch of Douglas", and off a defined abbreviation."""
    doubtful = (labels >= 0) & (chances < _BEYOND_DOUBT)
    if doubtful.any():
        tokens = np.flatnonzero(doubtful & (labels <= PLACE))
        uses = _abbreviations(corpus, words, labels)
        medical = _in_medical_names(corpus, tokens, labels) | _end_units(corpus, words, tokens)
        medical |= eponyms(corpus, words, tokens) & (chances[tokens] < _UNLIKELY)
        medical |= _follow_status_post(corpus, tokens)
        spared = np.append(tokens[medical], uses[doubtful[uses]])
        labels[spared], chances[spared] = NONE, 0


def _in_medical_names(corpus: Corpus, tokens: Array, labels: Array) -> Array:
    """Whether each token is in a lexicon's name that has an unlabelled word too."""
    near, places = surroundings(corpus, tokens, _REACH)
    matches = feature_lexicon().exact.match(near)
    which, first, last = (
        near.document_of[matches.firsts],
        places[matches.firsts],
        places[matches.stops - 1],
    )
    lettered = corpus.is_word[corpus.types[last]] & (corpus.ends[last] - corpus.starts[last] > 2)
    wider = (labels[first] == NONE) | ((labels[last] == NONE) & lettered)
    inside = (first <= tokens[which]) & (tokens[which] <= last)
    return np.bincount(which[wider & inside], minlength=len(tokens)) > 0


def _follow_status_post(corpus: Corpus, tokens: Array) -> Array:
    """What follows "status post" is an operation, whoever it is named after."""
    starts = corpus.starts[tokens]
    before = corpus.slices(np.maximum(starts - 12, 0), starts)
    return np.array([each.lower().endswith(("status post ", "s/p ")) for each in before], bool)


def _end_units(corpus: Corpus, words: WordTraits, tokens: Array) -> Array:
    """Whether each token ends a unit such as IU/ml, which looks like a typist's initials."""
    units, slashed = words.are("unit"), corpus.chars[corpus.starts[tokens] - 1] == ord("/")
    return slashed & units[corpus.types[tokens]] & units[corpus.types[np.maximum(tokens - 2, 0)]]


def _abbreviations(corpus: Corpus, words: WordTraits, labels: Array) -> Array:
    """Each use of capitals that the document spells out in unlabelled, lower-case words."""
    short, long = definitions(corpus)
    firsts, stops = corpus.token_ranges(short)
    opening, last = corpus.token_ranges(long)
    case = words.case[corpus.types]
    plain = (labels[opening] == NONE) & (labels[last - 1] == NONE) & (case[last - 1] == LOWER)
    plain &= (case[firsts] == CAPITALS) & (stops - firsts == 1)
    return repeats(corpus, firsts[plain], stops[plain])[0]
