"""Mining from end to end: `count` each batch, add the counts to a `Tally`, and `rank` that."""

import math
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from clinterm.base.errors import UsageError
from clinterm.base.index import Index
from clinterm.base.kernels import Array
from clinterm.lexicon.builtin import builtin as builtin_lexicon
from clinterm.lexicon.frozen.compiled import feature_lexicon
from clinterm.lexicon.lexicon import Lexicon
from clinterm.mining import standing
from clinterm.mining.association import MEASURES, collocations
from clinterm.mining.columns import Spill, distinct_pairs
from clinterm.mining.counting import Counts, Flag, count
from clinterm.mining.evidence import word_evidence
from clinterm.mining.filters import compiled
from clinterm.mining.genetic import THRESHOLD
from clinterm.mining.medical import are_medical
from clinterm.mining.methods import (
    GENERAL_RANKERS,
    LONGEST_ALLOWED,
    MEDICAL_RANKERS,
    METHODS,
    PAPER_WEIGHTS,
)
from clinterm.mining.occurrences import EXAMPLES, Occurrences, TermCounts
from clinterm.mining.prefixspan import MIN_SUPPORT, frequent_phrases, least_support
from clinterm.mining.rankers import RANKERS, TermStatistics
from clinterm.mining.ranking import Ranking, normalised_ranks, weighted_sum
from clinterm.mining.tally import Tally
from clinterm.mining.termhood import Termhood, builtin_termhood
from clinterm.mining.weights import checked_weights
from clinterm.tagging.model import Model
from clinterm.tagging.storage import builtin
from clinterm.text.corpus import Corpus

SOFT_FILTER = 0.05  # the least probability of being a term that keeps a candidate in the ranking
GENEROSITY = 1.2  # terms accepted, for each that is expected

Keep = Literal["accepted", "passed", "all"]


class _Candidates(NamedTuple):
    """The terms to rank, the tally's first. Where scores tie, the earlier is the better."""

    keys: Array
    rows: Array  # in the tally
    passed: Array  # the soft filter
    found: dict[str, Array]
    traits: Array


@dataclass(frozen=True)
class Miner:
    """A method and its settings. With no lexicon, nothing that it does is specific to medicine."""

    method: str = "ensemble"
    lexicon: Lexicon | None = None
    pattern: str | None = None
    longest: int | None = None
    min_support: float = MIN_SUPPORT
    tuned: Mapping[str, float] | None = None  # weights in place of the method's own
    # In place of the built-in ones, while those are being trained.
    tagger: Model | None = field(default=None, repr=False)
    termhood: Termhood | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise UsageError(
                f"There is no method {self.method!r}. Choose from: {', '.join(METHODS)}."
            )
        if self.longest is not None and not 1 <= self.longest <= LONGEST_ALLOWED:
            raise UsageError(f"The longest term may have 1 to {LONGEST_ALLOWED} words.")
        compiled(self._pattern)
        least_support(self.min_support, 1)
        if self.tuned is not None:
            checked_weights(self.tuned, self.rankers)

    @property
    def is_medical(self) -> bool:
        return self.lexicon is not None

    @property
    def rankers(self) -> list[str]:
        if self._is_default:
            return list(MEDICAL_RANKERS if self.is_medical else GENERAL_RANKERS)
        return list(PAPER_WEIGHTS) if self.method == "paper" else [self.method]

    @property
    def weights(self) -> dict[str, float]:
        if self.tuned is not None:
            return dict(zip(self.rankers, checked_weights(self.tuned, self.rankers), strict=True))
        if self._is_default:
            return self._termhood.weights
        return PAPER_WEIGHTS if self.method == "paper" else {self.method: 1.0}

    @property
    def _is_default(self) -> bool:
        return self.method == "ensemble"

    @property
    def _pattern(self) -> str:
        return self.pattern or ("wide" if self._is_default else "semi-closed")

    @property
    def _longest(self) -> int:
        return self.longest or (6 if self._is_default else 4)

    @property
    def _termhood(self) -> Termhood:
        return self.termhood or builtin_termhood(self.is_medical)

    def count(self, corpus: Corpus, hidden: Array, text: str) -> Counts:
        """One batch's counts. `hidden` marks the tokens of identifiers, and `text` masks them."""
        if self._is_default and self.lexicon is not None:
            # Termhood was trained with the feature lexicon. Only a user's own names are added.
            matchers = [feature_lexicon().exact]
            if self.lexicon.fingerprint != builtin_lexicon().fingerprint:
                matchers.append(self.lexicon.exact)
            tagger = self.tagger or builtin("terms")
            return count(corpus, hidden, text, self._pattern, self._longest, matchers, tagger)
        return count(corpus, hidden, text, self._pattern, self._longest)

    def tally(self) -> Tally:
        return Tally(self._longest)

    def rank(self, tally: Tally, keep: Keep = "passed", asked: Array | None = None) -> Ranking:
        """Keep the terms that are `accepted`, those that `passed` the filter, or `all`.

        The keys that are `asked` for are kept too, even if the filter drops them.
        """
        least = least_support(self.min_support, tally.documents)
        asked = np.empty(0, np.uint64) if asked is None else asked
        candidates = (
            self._weighed(tally, keep, asked) if self._is_default else self._grown(tally, least)
        )
        term_counts = TermCounts(tally.batches, candidates.keys, self._longest)
        scores = self._score(tally, term_counts, candidates, least)
        # PrefixSpan also grows phrases that the census passes over, such as "of the".
        listed = (term_counts.frequency > 0) & (self._is_default | ~np.isnan(scores).all(axis=1))
        passed = candidates.passed & listed
        if self.lexicon is not None and not self._is_default:
            terms = [forms[0] for forms in term_counts.written(np.flatnonzero(passed), 0)[0]]
            passed[passed] = are_medical(terms, self.lexicon)
        hopeful = passed.copy()
        if self.is_medical and self._is_default:
            passed &= ~standing.are_no_terms(tally, candidates.keys, term_counts, passed)
        ranks = np.stack([normalised_ranks(np.where(passed, each, np.nan)) for each in scores.T], 1)
        overall = weighted_sum(ranks, self.rankers, self.weights)
        rows = np.flatnonzero(listed & (passed | (keep == "all") | np.isin(candidates.keys, asked)))
        if self._is_default:
            expected = candidates.found["termhood"][hopeful].sum()
            accepted = min(math.ceil(GENEROSITY * expected), passed.sum())
        else:
            accepted = np.count_nonzero(normalised_ranks(overall[passed]) > THRESHOLD)
            rows = rows[np.lexsort((candidates.keys[rows], -term_counts.frequency[rows]))]
        if keep == "accepted":
            rows = rows[np.sort(np.argsort(-overall[rows], kind="stable")[:accepted])]
        variants, examples = term_counts.written(rows, 1 if keep == "accepted" else EXAMPLES)
        meanings = map(tally.long_forms.get, candidates.keys[rows].tolist())
        return Ranking(
            self.method,
            self.rankers,
            self.weights,
            int(accepted),
            terms=[forms[0] for forms in variants],
            variants=variants,
            examples=examples,
            long_forms=[each.most_common(1)[0][0] if each else None for each in meanings],
            codes=[None] * len(rows),
            concepts=[None] * len(rows),
            parents=[None] * len(rows),
            keys=candidates.keys[rows],
            frequency=term_counts.frequency[rows],
            documents=term_counts.documents[rows],
            passed=passed[rows],
            alone=standing.are_alone(tally, candidates.keys[rows]),
            scores=scores[rows].astype(np.float32),
            ranks=ranks[rows],
            traits=candidates.traits[rows],
        )

    def _weighed(self, tally: Tally, keep: Keep, asked: Array) -> _Candidates:
        """The default's candidates, by their probability of being terms."""
        words, keys = word_evidence(tally, self.is_medical), tally.candidates.keys
        chances, traits = self._termhood.judge(tally, words, self.is_medical)
        rows = np.flatnonzero((chances >= SOFT_FILTER) | (keep == "all") | np.isin(keys, asked))
        rows = rows[np.argsort(-chances[rows], kind="stable")]
        passed = chances[rows] >= SOFT_FILTER
        # A phrase's Zipf frequency is guessed from its rarest word, less one for each other word.
        members = tally.members.values[rows]
        rarest = np.append(words["english"], np.inf)[members].min(axis=1)
        english = rarest - np.count_nonzero(members[:, 1:] >= 0, axis=1)
        found = {"termhood": chances[rows], "english": english}
        return _Candidates(keys[rows], rows, passed, found, traits[rows])

    def _grown(self, tally: Tally, least: int) -> _Candidates:
        """The candidates of the paper's methods: whole phrases, and what is grown from the text."""
        by_filter = not {"cvalue", "ncvalue", "textrank"}.isdisjoint(self.rankers)
        rows = np.flatnonzero(tally.evidence.values[:, Flag.WHOLE] * by_filter)
        terms, found = Index(tally.candidates.keys[rows]), {}
        if "prefixspan" in self.rankers:
            terms.add(frequent_phrases(tally.batches, least, self._longest))
        if self.method in MEASURES:
            keys, found["association"] = collocations(
                tally.batches, MEASURES[self.method], self._longest
            )
            terms.add(keys)
        no_traits = np.empty((terms.size, 0), np.float16)
        return _Candidates(terms.keys, rows, np.ones(terms.size, bool), found, no_traits)

    def _score(
        self, tally: Tally, term_counts: TermCounts, candidates: _Candidates, least: int
    ) -> Array:
        """Count the terms' occurrences, and give each ranker's scores as a column."""
        phrases = np.zeros(len(candidates.keys), bool)
        phrases[: len(candidates.rows)] = tally.evidence.values[candidates.rows, Flag.WHOLE] > 0
        phrases &= candidates.passed
        with closing(Spill[tuple[Array, Array]]()) as sentences:
            for found in term_counts.occurrences():
                term_counts.add(found)
                sentences.append(_phrases_by_sentence(found, phrases))
            supported = term_counts.documents >= least
            statistics = TermStatistics(
                tally, term_counts, candidates.rows, phrases, sentences, supported, candidates.found
            )
            return np.stack([RANKERS[name](statistics) for name in self.rankers], 1)


def _phrases_by_sentence(found: Occurrences, phrases: Array) -> tuple[Array, Array]:
    """The distinct phrases of each sentence, less those that stand inside another, and bounds."""
    firsts, stops, rows = (each[phrases[found.rows]] for each in found[1:])
    longest = np.diff(firsts, append=-1) != 0  # of those that start at a word, the last found
    firsts, stops, rows = firsts[longest], stops[longest], rows[longest]
    outer = stops > np.maximum.accumulate(np.append(0, stops))[:-1]
    sentences, rows = distinct_pairs(found.prose.sentence_of[firsts[outer]], rows[outer])
    bounds = np.append(np.flatnonzero(np.diff(sentences, prepend=-1)), len(rows))
    return bounds.astype(np.int32), rows.astype(np.int32)
