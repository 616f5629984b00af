"""The rankers. Each gives the candidates scores, with NaN for those that it does not extract."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from clinterm.base.kernels import Array
from clinterm.mining.association import MEASURES
from clinterm.mining.columns import Spill
from clinterm.mining.counting import Flag
from clinterm.mining.cvalue import c_value, nc_value
from clinterm.mining.occurrences import TermCounts
from clinterm.mining.tally import CHANCES, SEEN, Tally
from clinterm.mining.textrank import textrank

Ranker = Callable[["TermStatistics"], Array]
_TECHNICAL = 3.0  # a Zipf frequency, below which a word is not everyday English
_CONFIDENT = 6  # the power of its probability with which a term's use counts in its favour


@dataclass(frozen=True)
class TermStatistics:
    """The terms to rank, a row each. The first `len(rows)` are candidates of the tally."""

    tally: Tally
    term_counts: TermCounts
    rows: Array
    phrases: Array  # whether the term is ever a whole match of the linguistic filter
    sentences: Spill[tuple[Array, Array]]  # the phrases of each sentence
    supported: Array  # whether PrefixSpan extracts the term
    found: dict[str, Array]  # scores that came with the candidates, by name

    def evidence(self, column: int) -> Array:
        return self.tally.evidence.values[self.rows, column].astype(float)

    def outside_headings(self) -> Array:
        """The share of each term's uses that are no heading, never quite 0."""
        return 1 - self.evidence(Flag.HEADING) / (self.evidence(SEEN) + 1)


def _where(extracted: Array, scores: Array) -> Array:
    return np.where(extracted, scores, np.nan)


def _prefixspan(statistics: TermStatistics) -> Array:
    return _where(statistics.supported, statistics.term_counts.documents)


def _cvalue(statistics: TermStatistics) -> Array:
    chosen, scores = np.flatnonzero(statistics.phrases), np.full(len(statistics.phrases), np.nan)
    keys, frequency = (
        statistics.term_counts.terms.keys[chosen],
        statistics.term_counts.frequency[chosen],
    )
    scores[chosen] = c_value(keys, *statistics.tally.spelt(statistics.rows[chosen]), frequency)
    return scores


def _ncvalue(statistics: TermStatistics) -> Array:
    return nc_value(_cvalue(statistics), statistics.term_counts.occurrences)


def _textrank(statistics: TermStatistics) -> Array:
    return _where(statistics.phrases, textrank(statistics.sentences, statistics.phrases))


def _specificity(statistics: TermStatistics) -> Array:
    """Use here, less half of its use in general English, both as logarithms."""
    return np.log10(statistics.evidence(SEEN)) - statistics.found["english"] / 2


def _wholeness(statistics: TermStatistics) -> Array:
    """How often the term is a whole phrase, discounted by how often it is not."""
    wholes = statistics.evidence(Flag.WHOLE)
    return _where(wholes > 0, wholes**2 / statistics.evidence(SEEN))


def _tagger(statistics: TermStatistics) -> Array:
    """How many mentions of the term the term tagger expects."""
    return statistics.evidence(CHANCES) * statistics.outside_headings()


def _lexicon(statistics: TermStatistics) -> Array:
    """How often the lexicon matches the term."""
    return _where(statistics.evidence(Flag.LISTED) > 0, statistics.evidence(Flag.LISTED))


def _termhood(statistics: TermStatistics) -> Array:
    """The probability of being a term. Near-certain terms are ordered by their use.

    Use counts for less if the term is everyday English, or "pain" and "skin" would head every list.
    """
    chances = statistics.found["termhood"].astype(float)
    everyday = np.maximum(statistics.found["english"] - _TECHNICAL, 0)
    uses = np.log1p(statistics.evidence(SEEN) * statistics.outside_headings() * np.exp(-everyday))
    return chances + chances**_CONFIDENT * (uses - np.log(2))


def _association(statistics: TermStatistics) -> Array:
    return statistics.found["association"]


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
