"""The concepts that a mention may name, whatever document it stands in."""

import bisect
import functools
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from clinterm.lexicon.lexicon import Lexicon
from clinterm.lexicon.normalising import exact
from clinterm.linking.nearest import Nearest
from clinterm.linking.rewriting import bare, conjuncts, loosened

# What a score keeps when the mention has to be read another way.
_SHORT_FORM = (0.4, 0.97)  # if its concept has none of the definition's words, and if it has all
_JOINED = 0.99
_BARE = 0.9
_LOOSENED = 0.8
_RUN_TOGETHER = 0.8
_SPLIT = 0.98
_SPLIT_POWER = 1.3  # of its worst part's score: a split must not win on far names
_LATER_SENSE = 0.97  # for a name's other concepts, if they are as common as its first
_AGREED = 0.8  # the part of a name's recorded uses that one concept must have to be beyond doubt
_DISPUTED = 0.8  # the score of a name that is in doubt: below the default threshold
_MISFIT = 0.25  # a factor for a short form, or another reading, whose label does not suit
_NEAREST = 8

_form = functools.lru_cache(1 << 16)(exact)  # of a word: mentions differ more than their words do


# A mention as written; with the abbreviations that its document defines spelt out; with the
# well-known ones spelt out too; and its label's number among the lexicon's, where 0 fits all.
Mention = tuple[str, str, str, int]


class Candidate(NamedTuple):
    score: float  # 1 only if the normal form is an undisputed name
    entries: tuple[int, ...]  # several for a coordination


_More = Iterator[tuple[int, Candidate]]  # further candidates, by their mention's position


class CandidateFinder:
    """Finds, for many mentions at once, their names' senses and others that score `least`."""

    def __init__(self, lexicon: Lexicon, least: float) -> None:
        self._lexicon, self._least, self._nearest = lexicon, least, Nearest(lexicon, least)
        self._counts_uses = bool(lexicon.columns["frequency"].any())

    def of(self, mentions: Sequence[Mention]) -> list[list[Candidate]]:
        """Each mention's candidates, the best first."""
        texts, labels = self._meant(mentions), [each[3] for each in mentions]
        found, unsure = self._whole(texts, labels)
        more = [
            *self._reread(unsure, mentions, labels),
            *self._abbreviated(
                [at for at in unsure if mentions[at][0] != mentions[at][1]], mentions
            ),
            *self._split(unsure, texts, labels),
        ]
        for at, candidate in more:
            if candidate.score >= self._least:
                bisect.insort(found[at], candidate, key=lambda each: -each.score)
        return found

    def _meant(self, mentions: Sequence[Mention]) -> list[str]:
        """Each mention spelt out, unless the lexicon itself gives its short form a code."""
        texts = [each[2] for each in mentions]
        expanded = [at for at, each in enumerate(mentions) if each[1] != each[2]]
        rows = self._lexicon.exact.find([mentions[at][1] for at in expanded]).tolist()
        for at, row in zip(expanded, rows, strict=True):
            if row >= 0 and self._lexicon.concept_of(self._lexicon.entries_of(row)[0])[0]:
                texts[at] = mentions[at][1]
        return texts

    def _reread(self, chosen: list[int], mentions: Sequence[Mention], labels: list[int]) -> _More:
        """The names that the mentions are when written another way."""
        others = [(at, *reading) for at in chosen for reading in self._readings(mentions[at])]
        rows = self._lexicon.exact.find([text for _, text, _ in others]).tolist()
        for (at, _, factor), row in zip(others, rows, strict=True):
            for sense in self._senses(row, labels[at]) if row >= 0 else ():
                fit = 1 if self._suits(sense, labels[at]) else _MISFIT
                yield at, Candidate(sense.score * factor * fit, sense.entries)

    def _readings(self, mention: Mention) -> Iterator[tuple[str, float]]:
        _, defined, full, _ = mention
        # The index of words knows no letter case (ALL, MS), and marks down unused concepts.
        if (self._counts_uses or defined[-2:].isupper()) and (core := bare(defined)) != defined:
            yield core, _BARE
        if full.endswith(("'s", "’s")):  # "Crohn's"
            yield f"{full} disease", _BARE
        if "-" in full:  # "thrombo-embolism"
            yield full.replace("-", ""), _JOINED
        if self._least <= _RUN_TOGETHER:  # "club foot"
            words = full.split()
            for at in range(1, len(words)):
                yield " ".join(words[:at]) + " ".join(words[at:]), _RUN_TOGETHER

    def _abbreviated(self, chosen: list[int], mentions: Sequence[Mention]) -> _More:
        """The lexicon's senses of a short form, as far as they bear out its definition."""
        rows = self._lexicon.exact.find([mentions[at][0] for at in chosen]).tolist()
        senses = [
            (at, sense.entries)
            for at, row in zip(chosen, rows, strict=True)
            if row >= 0
            for sense in self._senses(row, mentions[at][3])
        ]
        if senses:
            forms = [exact(mentions[at][1]) for at, _ in senses]
            borne_out = self._nearest.covered(forms, [entries[0] for _, entries in senses])
            scores = np.interp(borne_out, (0, 1), _SHORT_FORM).tolist()
            for (at, entries), score in zip(senses, scores, strict=True):
                yield at, Candidate(score, entries)

    def _split(self, chosen: list[int], texts: list[str], labels: list[int]) -> _More:
        split = {at: parts for at in chosen if (parts := conjuncts(texts[at]))}
        ways = [(text, labels[at]) for at in split for part in split[at] for text in part]
        pieces = iter(self._whole([text for text, _ in ways], [label for _, label in ways])[0])
        for at, parts in split.items():
            best = [_best([next(pieces) for _ in part]) for part in parts]
            if all(candidate.entries for candidate in best):
                entries = tuple(entry for candidate in best for entry in candidate.entries)
                yield at, Candidate(min(best).score ** _SPLIT_POWER * _SPLIT, entries)

    def _whole(
        self, texts: list[str], labels: list[int]
    ) -> tuple[list[list[Candidate]], list[int]]:
        """Each text's senses if it is a name, or else its nearest names; and which are no names."""
        forms = ["".join(map(_form, text.split())) for text in texts]
        rows = self._lexicon.exact.find_forms(texts, forms).tolist()
        found = [
            self._senses(row, label) if row >= 0 else []
            for row, label in zip(rows, labels, strict=True)
        ]
        for at, row in enumerate(rows):
            # A short form has many senses, so one under another label is hardly the one meant.
            if row >= 0 and texts[at].isupper() and not self._suits(found[at][0], labels[at]):
                found[at] = [Candidate(each.score * _MISFIT, each.entries) for each in found[at]]
        rest = [at for at, row in enumerate(rows) if row < 0]
        queries = [(at, forms[at], 1.0) for at in rest]
        if self._least <= _LOOSENED:
            loose = ((at, loosened(forms[at]), _LOOSENED) for at in rest)
            queries += [query for query in loose if query[1] != forms[query[0]]]
        if queries:
            owners, phrases, factors = zip(*queries, strict=True)
            entries, scores = self._nearest.search(phrases, [labels[at] for at in owners], _NEAREST)
            scores *= np.array(factors)[:, None]
            chosen = np.nonzero((scores >= self._least) & (scores > 0))
            order = np.argsort(-scores[chosen], kind="stable")
            columns = (
                each[order].tolist() for each in (chosen[0], scores[chosen], entries[chosen])
            )
            for query, score, entry in zip(*columns, strict=True):
                found[owners[query]].append(Candidate(score, (entry,)))
        return found, rest

    def _suits(self, sense: Candidate, label: int) -> bool:
        theirs = self._lexicon.columns["label"].item(sense.entries[0])
        return bool(self._lexicon.kindred_labels[label, theirs])

    def _senses(self, row: int, label: int) -> list[Candidate]:
        """A name's entries: those whose label suits the mention's, if any does."""
        entries = self._lexicon.entries_of(row)
        if len(entries) == 1:
            return [Candidate(1.0, (entries[0],))]
        kindred, columns = self._lexicon.kindred_labels[label], self._lexicon.columns
        firsts: dict[int, int] = {}
        uses: Counter[int] = Counter()
        for at in [at for at in entries if kindred[columns["label"][at]]] or entries:
            first = firsts.setdefault(columns["concept"].item(at), at)
            uses[first] += columns["frequency"].item(at)
        best, *others = list(uses)[:_NEAREST]
        shares = (min((uses[at] + 1) / (uses[best] + 1), 1) for at in others)
        uncoded = uses[firsts[0]] if 0 in firsts else 0
        score = 1.0 if uses[best] >= _AGREED * (uses.total() - uncoded) else _DISPUTED
        later = (
            Candidate(score * _LATER_SENSE * share, (at,))
            for at, share in zip(others, shares, strict=True)
        )
        return [Candidate(score, (best,)), *later]


def _best(readings: list[list[Candidate]]) -> Candidate:
    """The best candidate of the fullest reading that has as good a one as any."""
    firsts = [candidates[0] for candidates in readings if candidates]
    return max(firsts, key=lambda each: each.score, default=Candidate(0.0, ()))
