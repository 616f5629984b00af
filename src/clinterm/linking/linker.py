"""The Linker: each mention's concept, or none if nothing is close enough."""

import functools
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any, NamedTuple

from clinterm.base.errors import UsageError
from clinterm.lexicon.loading import Given
from clinterm.linking.builtin import builtin_linker
from clinterm.linking.candidates import Candidate, CandidateFinder
from clinterm.linking.cues import chosen
from clinterm.linking.findings import builtin_findings, lead_in, may_describe, with_organ
from clinterm.linking.lexicons import LexiconLinker
from clinterm.linking.long_forms import defined_long_forms, may_be_abbreviated, spelt_out
from clinterm.terminology.concept import Concept
from clinterm.terminology.core import as_lexicon
from clinterm.terminology.heads import BROADER, ScoredSense
from clinterm.terminology.lexicons import LexiconConcepts
from clinterm.terminology.loading import terminology_for
from clinterm.text.corpus import Corpus
from clinterm.text.document import Abbreviation
from clinterm.text.spans import Spans

THRESHOLD = 0.85
_LONGEST = 300  # characters of a mention that are read
_ONLY_ALIKE = 0.8  # the best score of a built-in name that is only like the mention

# A mention as written; with the abbreviations that its document defines spelt out; with the
# well-known ones spelt out too; and its label.
_Wording = tuple[str, str, str, str]


class Link(NamedTuple):
    concept: Concept
    score: float


class Linker:
    """Links each distinct wording once. A threshold of 0 gives the nearest concept, however far."""

    def __init__(self, lexicons: Sequence[Given] = (), threshold: float | None = None) -> None:
        self.threshold = THRESHOLD if threshold is None else threshold
        if not 0 <= self.threshold <= 1:
            raise UsageError("The link threshold must be between 0 and 1.")
        self.terminology = terminology_for(lexicons)
        first, *others = self.terminology.sources
        self.own = first if isinstance(first, LexiconConcepts) else None
        self.has_builtin = self.own is None or bool(others)
        self._builtin = builtin_linker() if self.has_builtin else None
        self._findings = builtin_findings() if self.has_builtin else None
        self._concept = functools.lru_cache(1 << 16)(self.terminology.get)
        self._link = functools.lru_cache(1 << 16, typed=True)(self._new_link)

    def __reduce__(self) -> tuple[Any, ...]:
        given = [self.own.lexicon, *["builtin"] * self.has_builtin] if self.own else []
        return Linker, (given, self.threshold)

    def link(
        self,
        corpus: Corpus,
        spans: Spans,
        abbreviations: Sequence[Sequence[Abbreviation]] | None = None,
    ) -> list[Link | None]:
        """A link for each span."""
        owners = corpus.document_at(spans.starts).tolist()
        wordings = _wordings(corpus, spans, owners, abbreviations or ())
        readings = self._readings(wordings)
        best = [each[0] if each else None for each in readings]
        if cued := [at for at, each in enumerate(best) if each and each.sense.cues]:
            firsts, stops = (each.tolist() for each in corpus.token_ranges(spans))
            for at in cued:
                best[at] = chosen(readings[at], corpus, firsts[at], stops[at])
        self._describe(best, wordings, corpus.text, spans.starts.tolist())
        return self._with_lexicons(best, wordings, owners)

    def link_terms(self, terms: Iterable[str], label: str = "") -> list[Link | None]:
        """A link for each of some terms that stand alone, with no words around them."""
        wordings = [(text, text, text, label) for text in (term[:_LONGEST] for term in terms)]
        readings = self._readings(wordings)
        best = [each[-1] if each and not each[-1].sense.cues else None for each in readings]
        self._describe(best, wordings, "", [0] * len(wordings))
        return self._with_lexicons(best, wordings, range(len(wordings)))

    def concepts_named(self, phrase: str) -> list[Concept]:
        """Every concept that a phrase names as a whole, in any spelling or order of its words.

        It never backs off: "foo cancer" does not name cancer. Senses that need no cue come first.
        """
        found: list[Concept | None] = []
        if self.own:
            entries = self.own.lexicon.entries_of(self.own.lexicon.exact.find([phrase]).item())
            found += (self.own.of_entries((each,)) for each in entries)
        if self._builtin:
            senses = [each.sense for each in self._builtin.named(phrase[:_LONGEST])]
            senses.sort(key=lambda each: (each.concept.lower() != phrase.lower(), bool(each.cues)))
            found += (self._concept(each.concept) for each in senses)
        return list({(each.name, each.code): each for each in found if each}.values())

    def nearest(self, text: str, count: int = 5) -> list[Link]:
        """The concepts that are most like a text, whatever the threshold, the best first."""
        text = text[:_LONGEST]
        links = [Link(each, 1.0) for each in self.concepts_named(text)]
        links += filter(None, self.link_terms([text]))
        for lexicon, link_of in self._searched(everything=True):
            links += map(link_of, CandidateFinder(lexicon, 0).of([(text, text, text, 0)])[0])
        best: dict[tuple[str, str | None], Link] = {}
        for link in sorted(links, key=lambda each: -each.score):
            best.setdefault((link.concept.name, link.concept.code), link)
        return list(best.values())[:count]

    def suggested_parents(self, term: str, count: int = 3) -> list[Concept]:
        """Concepts beneath which a new term may belong, the likeliest first. They are guesses."""
        from clinterm.linking.parents import core_parents

        term = term[:_LONGEST]
        names = [link.concept.name for link in self.link_terms([term]) if link]
        if self._builtin:
            model = core_parents()  # it knows the core, but not the long tail or a user's concepts
            names = [name for name in names if name not in model.names]
            names += model.suggested(term, self._builtin.broader(term))[:count]
        else:
            names += [x.concept.name for x in self.nearest(term, count)]
        return list(filter(None, map(self._concept, dict.fromkeys(names))))[:count]

    def _readings(self, wordings: list[_Wording]) -> list[list[ScoredSense]]:
        if self._builtin is None:
            return [[]] * len(wordings)
        read = self._builtin.readings
        return [
            read(full, label)
            if full == defined
            else _better(read(defined, label), read(full, label))
            for _, defined, full, label in wordings
        ]

    def _describe(
        self, best: list[ScoredSense | None], wordings: list[_Wording], text: str, starts: list[int]
    ) -> None:
        """Read the problems that are no whole name as descriptions of findings."""
        if not self._findings:
            return
        seeks_nearest = self.threshold < _ONLY_ALIKE and not self.own
        for at, (_, _, full, label) in enumerate(wordings):
            if label in ("problem", "") and may_describe(full, best[at]):
                heading, before = lead_in(text, starts[at])
                best[at] = self._findings.reading(full, best[at], heading, before)
                if seeks_nearest and heading and not best[at]:
                    full = with_organ(full, heading)
                    wordings[at] = full, full, full, label

    def _with_lexicons(
        self, best: list[ScoredSense | None], wordings: list[_Wording], owners: Sequence[int]
    ) -> list[Link | None]:
        """The built-in readings as links, except where a lexicon has as good a one."""
        links = [self._link(x.sense.concept, x.score, *x.sense.terms) if x else None for x in best]
        for lexicon, link_of, linker in self._linkers:
            numbers = {label: number for number, label in enumerate(lexicon.labels)}
            mentions = [(a, b, c, numbers.get(label, 0)) for a, b, c, label in wordings]
            for at, candidate in enumerate(linker.link(mentions, owners)):
                if candidate and (link := link_of(candidate)).score >= self.threshold:
                    rival = links[at]
                    links[at] = rival if rival and rival.score > link.score else link
        return links

    def _new_link(self, name: str, score: float, *terms: str) -> Link | None:
        concept = self._concept(name) if score >= self.threshold else None
        if concept and terms:
            concept = replace(concept, codes=tuple(dict.fromkeys([*concept.codes, *terms])))
        return Link(concept, score) if concept else None

    @functools.cached_property
    def _linkers(self) -> list[Any]:
        searched = self._searched(everything=self.threshold < _ONLY_ALIKE)
        return [(x, link_of, LexiconLinker(x, self.threshold)) for x, link_of in searched]

    def _searched(self, everything: bool) -> list[Any]:
        """The lexicons in which near names are sought, each with what makes a link of one."""
        searched: list[Any] = []
        if self._builtin and everything:
            searched.append((as_lexicon(), self._alike))
        if own := self.own:
            searched.append((own.lexicon, lambda x: Link(own.of_entries(x.entries), x.score)))
        return searched

    def _alike(self, candidate: Candidate) -> Link:
        concept = self._concept(as_lexicon().concept_of(candidate.entries[0])[1])
        assert concept is not None
        return Link(concept, candidate.score * _ONLY_ALIKE)


def _better(found: list[ScoredSense], spelt: list[ScoredSense]) -> list[ScoredSense]:
    """Of a wording's readings as it is, and with its well-known abbreviations spelt out."""
    is_as_good = spelt and (not found or spelt[0].score >= found[0].score - (1 - BROADER) / 4)
    return spelt if is_as_good else found


def _wordings(
    corpus: Corpus, spans: Spans, owners: list[int], abbreviations: Sequence[Sequence[Abbreviation]]
) -> list[_Wording]:
    texts = corpus.slices(spans.starts, spans.ends.clip(max=spans.starts + _LONGEST))
    labels = spans.label_names()
    wordings = list(zip(texts, texts, texts, labels, strict=True))
    defined = defined_long_forms(corpus)
    usual = [{x.short: x.long for x in found if x.source != "text"} for found in abbreviations]
    if shorts := set(chain(*defined, *usual)):
        for at in may_be_abbreviated(corpus, spans, shorts).tolist():
            meant = spelt_out(texts[at], defined[owners[at]])
            full = spelt_out(meant, usual[owners[at]]) if usual else meant
            wordings[at] = texts[at], meant, full, labels[at]
    return wordings
