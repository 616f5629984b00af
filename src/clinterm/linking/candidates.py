"""The concepts that a mention may name, whatever document it stands in."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from clinterm.lexicon.lexicon import Lexicon
from clinterm.lexicon.normalising import exact
from clinterm.linking.nearest import Nearest
from clinterm.linking.rewriting import bare, conjuncts, loosened

# What a score keeps when the mention has to be read another way.
_AS_WRITTEN = 0.85  # its abbreviations not spelt out
_BARE = 0.9
_LOOSENED = 0.8
_SPLIT = 0.98
_LATER_SENSE = 0.97  # for a name's second concept, and again for its third
_NEAREST = 8


class Mention(NamedTuple):
    text: str
    spelt_out: str
    label: int  # among the lexicon's labels; 0 fits all


class Candidate(NamedTuple):
    score: float  # 1 only if the normal form is a name
    entries: tuple[int, ...]  # several for a coordination


class Candidates:
    """Finds, for many mentions at once, the candidates that score at least `least`."""

    def __init__(self, lexicon: Lexicon, least: float) -> None:
        self._lexicon, self._least, self._nearest = lexicon, least, Nearest(lexicon)

    def of(self, mentions: Sequence[Mention]) -> list[list[Candidate]]:
        """Each mention's candidates, the best first."""
        labels = [mention.label for mention in mentions]
        found = self._whole([mention.spelt_out for mention in mentions], labels)
        unsure = [at for at, each in enumerate(found) if not each or each[0].score < 1]

        others = [
            (at, text, factor)
            for at in unsure
            for text, factor in _other_readings(mentions[at])
            if factor >= self._least
        ]
        reread = self._whole([text for _, text, _ in others], [labels[at] for at, _, _ in others])
        for (at, _, factor), candidates in zip(others, reread, strict=True):
            found[at] += [Candidate(score * factor, entries) for score, entries in candidates]

        split = {at: parts for at in unsure if (parts := conjuncts(mentions[at].spelt_out))}
        ways = [(text, labels[at]) for at in split for part in split[at] for text in part]
        pieces = iter(self._whole([text for text, _ in ways], [label for _, label in ways]))
        for at, parts in split.items():
            best = [_best([next(pieces) for _ in part]) for part in parts]
            entries = tuple(entry for candidate in best for entry in candidate.entries)
            if all(candidate.entries for candidate in best):
                found[at].append(Candidate(min(best).score * _SPLIT, entries))

        for at in {*split, *(at for at, _, _ in others)}:
            viable = (each for each in found[at] if each.score >= self._least)
            found[at] = sorted(viable, key=lambda each: -each.score)
        return found

    def _whole(self, texts: list[str], labels: list[int]) -> list[list[Candidate]]:
        """The senses of each text that is a name, and for the rest the nearest names."""
        forms = list(map(exact, texts))
        rows = self._lexicon.exact.find_forms(texts, forms).tolist()
        found = list(map(self._senses, rows, labels))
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
        return found

    def _senses(self, row: int, label: int) -> list[Candidate]:
        """A name's entries: those whose label suits the mention's, if any does."""
        if row < 0:
            return []
        lexicon = self._lexicon
        entries: Sequence[int] = lexicon.entries_of(row)
        if len(entries) > 1:
            kindred, columns = lexicon.kindred_labels[label], lexicon.columns
            entries = [at for at in entries if kindred[columns["label"][at]]] or entries
            firsts: dict[int, int] = {}
            for at in entries:
                firsts.setdefault(columns["concept"].item(at), at)
            entries = list(firsts.values())[:_NEAREST]
        return [Candidate(_LATER_SENSE**rank, (at,)) for rank, at in enumerate(entries)]


def _other_readings(mention: Mention) -> list[tuple[str, float]]:
    readings = [(mention.text, _AS_WRITTEN)] if mention.text != mention.spelt_out else []
    # The index of words knows no letter case, so it cannot find ALL or MS within a phrase.
    if mention.spelt_out[-2:].isupper() and (core := bare(mention.spelt_out)) != mention.spelt_out:
        readings.append((core, _BARE))
    return readings


def _best(readings: list[list[Candidate]]) -> Candidate:
    """The best candidate of the fullest reading that has as good a one as any."""
    firsts = [candidates[0] for candidates in readings if candidates]
    return max(firsts, key=lambda each: each.score, default=Candidate(0.0, ()))
