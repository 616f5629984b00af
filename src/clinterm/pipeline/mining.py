"""The job of mining: count each batch in a worker, then rank, guard and code the terms."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import compress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from clinterm.base.messages import log
from clinterm.base.table import Table
from clinterm.context.describe import Context
from clinterm.lexicon.lexicon import Lexicon
from clinterm.lexicon.loading import load as load_lexicon
from clinterm.linking.linker import Linker
from clinterm.mining.counting import Counts
from clinterm.mining.medical import are_medical
from clinterm.mining.miner import Keep, Miner
from clinterm.mining.prefixspan import MIN_SUPPORT
from clinterm.mining.ranking import Ranking
from clinterm.mining.votes import read_votes
from clinterm.mining.weights import read_weights
from clinterm.mining.words import phrase_keys
from clinterm.pipeline.options import MineOptions, several
from clinterm.pipeline.places import Places
from clinterm.pipeline.process import Prepared, policy_of
from clinterm.privacy.guard import Guard
from clinterm.privacy.word_counts import WordCounts
from clinterm.tagging.attributes import BUILTIN
from clinterm.text.corpus import Corpus


class Mined(NamedTuple):
    counts: Counts
    words: WordCounts | None  # for the guard


class Mining:
    """The job. Call it on each batch, in any process; then `collect` the pieces in order.

    It opens what it needs at once, so that a wrong path fails before any document is read.
    """

    def __init__(
        self, options: MineOptions, for_report: bool = False, linker: Linker | None = None
    ) -> None:
        self.lexicon = load_lexicon(several(options.get("lexicons")) or [BUILTIN])
        self._linker = linker or Linker(several(options.get("lexicons")))
        self.votes = read_votes(several(options.get("votes")))
        given: Any = options.get("weights")
        tuned_for, weights = (
            read_weights(Path(given)) if isinstance(given, str | Path) else (None, given)
        )
        self.miner = Miner(
            options.get("method") or tuned_for or "ensemble",
            self.lexicon if options.get("filter", True) else None,
            options.get("pattern"),
            options.get("longest"),
            options.get("min_support", MIN_SUPPORT),
            weights,
        )
        self.rejected = options.get("all", False)
        self._policy = policy_of(options)
        self._counts_words = for_report or not self.rejected  # `all` leaves a report guarded
        self._context = Context(abbreviations=several(options.get("abbreviations")))

    def __call__(self, prepared: Prepared) -> Mined:
        corpus, hidden = prepared.corpus, prepared.hidden
        counts = self.miner.count(corpus, hidden, prepared.text)
        if not self._counts_words:
            return Mined(counts, None)
        return Mined(counts, self._policy.count_words(corpus, hidden, self.lexicon))

    def guard(self) -> Guard:
        return self._policy.guard(self.lexicon)

    def collect(
        self,
        pieces: Iterable[Mined],
        keep: Keep = "passed",
        guard: Guard | None = None,
        places: Places | None = None,
    ) -> Ranking:
        """The ranking, fit to share. By default it has the candidates below the cut too.

        A `guard` that is given learns the pieces' words, and can then judge other texts.
        """
        keep = "all" if self.rejected else "passed" if self.votes and keep == "accepted" else keep
        guard = guard or self.guard()
        with closing(self.miner.tally()) as tally:
            for counts, words in pieces:
                tally.add(counts)
                guard.add(words)
            ranking = self.miner.rank(tally, keep, phrase_keys([vote.term for vote in self.votes]))
        places = places or Places(self._linker)
        if self.miner.is_medical:
            places.begin(ranking)
        if guard.is_on and self._counts_words:
            guard.add_medical(_medical_abbreviations(ranking, self.lexicon))
        if guard.is_on and not self.rejected:
            ranking = ranking.censored(guard.censor)
        if unknown := np.count_nonzero(ranking.rows_of([vote.term for vote in self.votes]) < 0):
            log.warning(
                "%d of %d votes are on no term that can be listed.", unknown, len(self.votes)
            )
        if not self.miner.is_medical:
            return ranking
        return places.given_to(replace(ranking, long_forms=self._long_forms(ranking)))

    def table(self, ranking: Ranking) -> Table:
        """The table of terms.csv."""
        return ranking.table(ranking.order(self.votes), self.rejected)

    def _long_forms(self, ranking: Ranking) -> list[str | None]:
        """An abbreviation that no document defines gets the inventory's sense in its example."""
        long_forms, terms = list(ranking.long_forms), ranking.terms
        rows = [
            row for row, term in enumerate(terms) if _may_be_short(term) and not long_forms[row]
        ]
        found = self._context.abbreviations(Corpus(ranking.examples[row][0] for row in rows))
        for row, each in zip(rows, found, strict=True):
            senses = (
                a.long for a in each if a.source != "text" and a.short in ranking.variants[row]
            )
            long_forms[row] = next(senses, None)
        return long_forms


def _may_be_short(term: str) -> bool:
    return len(term) < 4 or (len(term) < 10 and not term[1:].islower())


def _medical_abbreviations(ranking: Ranking, lexicon: Lexicon) -> Iterator[str]:
    """The short forms that the documents spell out in medical words."""
    meanings = {row: each for row, each in enumerate(ranking.long_forms) if each}
    for row in compress(meanings, are_medical(list(meanings.values()), lexicon)):
        yield from (form.lower() for form in ranking.variants[row] if not form.istitle())
