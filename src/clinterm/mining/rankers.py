"""The rankers. Each gives the candidates scores, with NaN for those that it does not extract."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from clinterm.base.kernels import Array
from clinterm.mining.association import MEASURES
from clinterm.mining.census import Census
from clinterm.mining.columns import Spill
from clinterm.mining.counting import Mark
from clinterm.mining.cvalue import c_value, nc_value
from clinterm.mining.tally import CHANCES, SEEN, Tally
from clinterm.mining.textrank import textrank

Ranker = Callable[["Survey"], Array]
_TECHNICAL = 3.0  # a Zipf frequency, below which a word is not everyday English
_CONFIDENT = 6  # the power of its probability with which a term's use counts in its favour


@dataclass(frozen=True)
class Survey:
    """The terms to rank, a row each. The first `len(rows)` are candidates of the tally."""

    tally: Tally
    census: Census
    rows: Array
    phrases: Array  # whether the term is ever a whole match of the linguistic filter
    sentences: Spill[tuple[Array, Array]]  # the phrases of each sentence
    supported: Array  # whether PrefixSpan extracts the term
    found: dict[str, Array]  # scores that came with the candidates, by name

    def evidence(self, column: int) -> Array:
        return self.tally.evidence.values[self.rows, column].astype(float)

    def outside_headings(self) -> Array:
        """The share of each term's uses that are no heading, never quite 0."""
        return 1 - self.evidence(Mark.HEADING) / (self.evidence(SEEN) + 1)


def _where(extracted: Array, scores: Array) -> Array:
    return np.where(extracted, scores, np.nan)


def _prefixspan(survey: Survey) -> Array:
    return _where(survey.supported, survey.census.documents)


def _cvalue(survey: Survey) -> Array:
    chosen, scores = np.flatnonzero(survey.phrases), np.full(len(survey.phrases), np.nan)
    keys, frequency = survey.census.terms.keys[chosen], survey.census.frequency[chosen]
    scores[chosen] = c_value(keys, *survey.tally.spelt(survey.rows[chosen]), frequency)
    return scores


def _ncvalue(survey: Survey) -> Array:
    return nc_value(_cvalue(survey), survey.census.occurrences)


def _textrank(survey: Survey) -> Array:
    return _where(survey.phrases, textrank(survey.sentences, survey.phrases))


def _specificity(survey: Survey) -> Array:
    """Use here, less half of its use in general English, both as logarithms."""
    return np.log10(survey.evidence(SEEN)) - survey.found["english"] / 2


def _wholeness(survey: Survey) -> Array:
    """How often the term is a whole phrase, discounted by how often it is not."""
    wholes = survey.evidence(Mark.WHOLE)
    return _where(wholes > 0, wholes**2 / survey.evidence(SEEN))


def _tagger(survey: Survey) -> Array:
    """How many mentions of the term the term tagger expects."""
    return survey.evidence(CHANCES) * survey.outside_headings()


def _lexicon(survey: Survey) -> Array:
    """How often the lexicon matches the term."""
    return _where(survey.evidence(Mark.LISTED) > 0, survey.evidence(Mark.LISTED))


def _termhood(survey: Survey) -> Array:
    """The probability of being a term. Those that surely are go in order of use.

    Use counts for less if the term is everyday English, or "pain" and "skin" would head every list.
    """
    chances = survey.found["termhood"].astype(float)
    everyday = np.maximum(survey.found["english"] - _TECHNICAL, 0)
    uses = np.log1p(survey.evidence(SEEN) * survey.outside_headings() * np.exp(-everyday))
    return chances + chances**_CONFIDENT * (uses - np.log(2))


def _association(survey: Survey) -> Array:
    return survey.found["association"]


RANKERS: dict[str, Ranker] = {
    "prefixspan": _prefixspan,
    "cvalue": _cvalue,
    "ncvalue": _ncvalue,
    "textrank": _textrank,
    "specificity": _specificity,
    "wholeness": _wholeness,
    "tagger": _tagger,
    "lexicon": _lexicon,
    "termhood": _termhood,
    **dict.fromkeys(MEASURES, _association),
}
