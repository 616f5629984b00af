"""The concepts that a mention may name, whatever document it stands in."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from clinterm.lexicon.lexicon import Lexicon
from clinterm.lexicon.normalising import exact
from clinterm.linking.nearest import Nearest
from clinterm.linking.rewriting import bare, conjuncts, loosened

# What a score keeps when the mention has to be read another way.
_UNEXPANDED = 0.99
_AGAINST_DEFINITION = 0.6
_JOINED = 0.99
_BARE = 0.9
_LOOSENED = 0.8
_SPLIT = 0.98
_LATER_SENSE = 0.97  # for a name's second concept, and again for its third
_NEAREST = 8


# A mention as written; with the abbreviations that its document defines spelt out; with the
# well-known ones spelt out too; and its label's number among the lexicon's, where 0 fits all.
Mention = tuple[str, str, str, int]


class Candidate(NamedTuple):
    score: float  # 1 only if the normal form is a name
    entries: tuple[int, ...]  # several for a coordination


class Candidates:
    """Finds, for many mentions at once, the candidates that score at least `least`."""

    def __init__(self, lexicon: Lexicon, least: float) -> None:
        self._lexicon, self._least, self._nearest = lexicon, least, Nearest(lexicon, least)

    def of(self, mentions: Sequence[Mention]) -> list[list[Candidate]]:
        """Each mention's candidates, the best first."""
        texts, labels = [each[2] for each in mentions], [each[3] for each in mentions]
        found = self._whole(texts, labels)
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

        split = {at: parts for at in unsure if (parts := conjuncts(texts[at]))}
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
        found = [
            self._senses(row, label) if row >= 0 else []
            for row, label in zip(rows, labels, strict=True)
        ]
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


def _other_readings(mention: Mention) -> Iterator[tuple[str, float]]:
    text, defined, full, _ = mention
    if defined != full:
        yield defined, _UNEXPANDED
    if text != defined:
        yield text, _AGAINST_DEFINITION
    # The index of words knows no letter case, so it cannot find ALL or MS within a phrase.
    if defined[-2:].isupper() and (core := bare(defined)) != defined:
        yield core, _BARE
    if full.endswith(("'s", "’s")):  # "Crohn's"
        yield f"{full} disease", _BARE
    if "-" in full:  # "thrombo-embolism"
        yield full.replace("-", ""), _JOINED


def _best(readings: list[list[Candidate]]) -> Candidate:
    """The best candidate of the fullest reading that has as good a one as any."""
    firsts = [candidates[0] for candidates in readings if candidates]
    return max(firsts, key=lambda each: each.score, default=Candidate(0.0, ()))
