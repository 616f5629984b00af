"""The Linker: a code, preferred name and score for each mention, or none if nothing is close."""

import functools
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from clinterm.base.errors import UsageError
from clinterm.base.table import Table
from clinterm.lexicon.lexicon import Lexicon
from clinterm.linking.candidates import Candidate, Candidates, Mention
from clinterm.linking.long_forms import defined_long_forms, initials, may_be_abbreviated, spelt_out
from clinterm.text.corpus import Corpus
from clinterm.text.document import Abbreviation
from clinterm.text.spans import Spans

THRESHOLD = 0.85
_NAMED_ELSEWHERE = 1.25  # the edge of a concept that the same document names exactly
_ALL_BUT_EXACT = 0.95
_BY_INITIALS = 0.6  # the score of a guess at what an unknown abbreviation stands for
_BY_SUBJECT = 0.3  # and of a guess that it stands for what the document is about
_LONGEST = 300  # characters of a mention that are read
_REMEMBERED = 1 << 17  # distinct mentions
_FACTS = ("term", "label", "type", "page")

Columns = dict[str, list[Any]]


class _Link(NamedTuple):
    code: str | None
    name: str | None
    link_score: float | None


_UNLINKED = [_Link(None, None, None)]


class Linker:
    """Links each distinct mention once. A threshold of 0 gives the nearest code, however far."""

    def __init__(self, lexicon: Lexicon, threshold: float | None = None) -> None:
        self.lexicon, self.threshold = lexicon, THRESHOLD if threshold is None else threshold
        if not 0 <= self.threshold <= 1:
            raise UsageError("The link threshold must be between 0 and 1.")
        self._candidates = Candidates(lexicon, self.threshold)
        self._concept = functools.lru_cache(_REMEMBERED)(self._concept_of)
        self._known: dict[Mention, list[_Link]] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Linker, (self.lexicon, self.threshold)

    def link(
        self,
        corpus: Corpus,
        spans: Spans,
        abbreviations: Sequence[Sequence[Abbreviation]] | None = None,
    ) -> Columns:
        """The columns code, name and link_score, row for row with the spans."""
        texts = corpus.slices(spans.starts, spans.ends.clip(max=spans.starts + _LONGEST))
        owners = corpus.document_at(spans.starts).tolist()
        labels = spans.labels_among(self.lexicon.labels).clip(0).tolist()
        defined = defined_long_forms(corpus)
        usual = [
            {each.short: each.long for each in found if each.source != "text"}
            for found in abbreviations or ()
        ]
        mentions = list(zip(texts, texts, texts, labels, strict=True))
        for at in may_be_abbreviated(corpus, spans, chain(*defined, *usual)).tolist():
            meant = spelt_out(texts[at], defined[owners[at]])
            full = spelt_out(meant, usual[owners[at]]) if usual else meant
            mentions[at] = texts[at], meant, full, labels[at]
        links = _in_context(self._choices(mentions), owners)
        if self.threshold <= _BY_INITIALS:
            _guess_by_initials(links, [full for _, _, full, _ in mentions], owners)
        if self.threshold <= _BY_SUBJECT:
            _guess_by_subject(links, mentions, owners)
        if self.threshold == 0:
            links = [link if link.code else self._last_resort for link in links]
        return _columns(links)

    def link_terms(self, terms: Iterable[str]) -> Columns:
        """The same columns for terms that stand alone."""
        choices = self._choices([_alone(term) for term in terms])
        return _columns([links[0] for links in choices])

    def candidates(self, text: str, count: int = 10) -> Table:
        """The concepts nearest to a text, whatever the threshold, with the names that matched."""
        rows: dict[str | None, tuple[Any, ...]] = {}
        for candidate in Candidates(self.lexicon, 0).of([_alone(text)])[0]:
            entries = [self.lexicon.entry(at) for at in candidate.entries]
            code, name = (
                _joined(getattr(each, key) for each in entries) for key in ("code", "name")
            )
            facts = (_joined(getattr(each, key) for each in entries) for key in _FACTS)
            rows.setdefault(code or name, (round(candidate.score, 3), code, name, *facts))
        return Table.from_rows(("score", "code", "name", *_FACTS), list(rows.values())[:count])

    @functools.cached_property
    def _last_resort(self) -> _Link:
        """All codes are equally far from a mention that is like no name: give the commonest."""
        columns = self.lexicon.columns
        coded = np.flatnonzero(columns["concept"])
        if not len(coded):
            return _UNLINKED[0]
        return _Link(*self._concept((int(coded[columns["frequency"][coded].argmax()]),)), 0.0)

    def _choices(self, mentions: list[Mention]) -> list[list[_Link]]:
        """For each mention, its best link and those that a document's evidence could prefer."""
        if len(self._known) > _REMEMBERED:
            self._known.clear()
        new = [each for each in dict.fromkeys(mentions) if each not in self._known]
        found = self._candidates.of(new)
        self._known.update(zip(new, map(self._rivals, found), strict=True))
        return list(map(self._known.__getitem__, mentions))

    def _rivals(self, candidates: list[Candidate]) -> list[_Link]:
        """The best link to each concept that comes close to the best of all."""
        if not candidates:
            return _UNLINKED
        best = candidates[0].score
        # A name that has all of a mention's words has no rival but another sense of it.
        least = best if _ALL_BUT_EXACT < best < 1 else best / _NAMED_ELSEWHERE
        links: dict[str | None, _Link] = {}
        for score, entries in candidates:
            if score < least or score < self.threshold:
                break
            code, name = self._concept(entries)
            if code not in links:
                links[code] = _Link(code, name, round(score, 3) if code else None)
        return list(links.values()) or _UNLINKED

    def _concept_of(self, entries: tuple[int, ...]) -> tuple[str | None, str | None]:
        if len(entries) == 1:
            code, name = self.lexicon.concept_of(entries[0])
            return (code, name) if code else (None, None)
        codes, names = zip(*map(self.lexicon.concept_of, entries), strict=True)
        return (_joined(codes), _joined(names)) if all(codes) else (None, None)


def _alone(text: str) -> Mention:
    read = text[:_LONGEST]
    return read, read, read, 0


def _joined(values: Iterable[str]) -> str | None:
    return "|".join(dict.fromkeys("|".join(values).split("|"))).strip("|") or None


def _in_context(choices: list[list[_Link]], owners: list[int]) -> list[_Link]:
    """Between near rivals, prefer a concept that the document names beyond doubt."""
    links = [rivals[0] for rivals in choices]
    contested = [at for at, rivals in enumerate(choices) if len(rivals) > 1 and rivals[0].code]
    named = {
        (owner, rivals[0].code)
        for rivals, owner in zip(choices, owners, strict=True)
        if rivals[0].link_score == 1 and len(rivals) == 1
    }
    for at in contested:
        links[at] = next((x for x in choices[at] if (owners[at], x.code) in named), links[at])
    return links


def _guess_by_initials(links: list[_Link], texts: list[str], owners: list[int]) -> None:
    """An abbreviation that nothing explains may stand for another of its document's mentions."""
    meanings: dict[tuple[int, str], _Link] = {}
    for link, text, owner in zip(links, texts, owners, strict=True):
        if link.code and " " in text:
            for short in initials(text):
                meanings.setdefault((owner, short), link)
    for at, (link, text, owner) in enumerate(zip(links, texts, owners, strict=True)):
        if (link.link_score or 0) < _BY_INITIALS and (meant := meanings.get((owner, text))):
            links[at] = meant._replace(link_score=_BY_INITIALS)


def _guess_by_subject(links: list[_Link], mentions: list[Mention], owners: list[int]) -> None:
    """Failing that, it may stand for the concept that its document names most under its label."""
    named: defaultdict[tuple[int, int], Counter[_Link]] = defaultdict(Counter)
    for link, (*_, label), owner in zip(links, mentions, owners, strict=True):
        if link.link_score == 1:
            named[owner, label][link] += 1
    for at, ((*_, full, label), owner) in enumerate(zip(mentions, owners, strict=True)):
        if full.isupper() and (links[at].link_score or 0) < _BY_SUBJECT:
            for subject, _ in named[owner, label].most_common(1):
                links[at] = subject._replace(link_score=_BY_SUBJECT)


def _columns(links: list[_Link]) -> Columns:
    return {name: [link[at] for link in links] for at, name in enumerate(_Link._fields)}
