"""The Linker: a code, a preferred name and a score for each mention, or none if nothing is close."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from clinterm.base.errors import UsageError
from clinterm.base.table import Table
from clinterm.lexicon.lexicon import Lexicon
from clinterm.linking.candidates import Candidate, Candidates, Mention
from clinterm.linking.rewriting import spelt_out
from clinterm.text.abbreviations import definitions
from clinterm.text.corpus import Corpus
from clinterm.text.document import Abbreviation
from clinterm.text.spans import Spans

THRESHOLD = 0.85
_NAMED_ELSEWHERE = 1.15  # the edge of a concept that the same document names exactly
_LONGEST = 300  # characters of a mention that are read
_REMEMBERED = 1 << 18  # distinct mentions
_FACTS = ("term", "label", "type", "page")

Columns = dict[str, list[Any]]


class _Link(NamedTuple):
    code: str | None
    name: str | None
    link_score: float | None


_NO_LINK = _Link(None, None, None)


class Linker:
    """Links each distinct mention once. A threshold of 0 gives the nearest code, however far."""

    def __init__(self, lexicon: Lexicon, threshold: float | None = None) -> None:
        self.lexicon, self.threshold = lexicon, THRESHOLD if threshold is None else threshold
        if not 0 <= self.threshold <= 1:
            raise UsageError("The link threshold must be between 0 and 1.")
        self._candidates = Candidates(lexicon, self.threshold)
        self._known: dict[tuple[str, str, int], list[_Link]] = {}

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
        long_forms = _long_forms(corpus, abbreviations)
        mentions = [
            (text, _in_full(text, long_forms[owner]), label)
            for text, owner, label in zip(texts, owners, labels, strict=True)
        ]
        return _columns(_in_context(self._choices(mentions), owners))

    def link_terms(self, terms: Iterable[str]) -> Columns:
        """The same columns for terms that stand alone."""
        choices = self._choices([(term[:_LONGEST], term[:_LONGEST], 0) for term in terms])
        return _columns([links[0] for links in choices])

    def candidates(self, text: str, count: int = 10) -> Table:
        """The concepts nearest to a text, whatever the threshold, each with the name that matched."""
        mention = Mention(text[:_LONGEST], text[:_LONGEST], 0)
        rows: dict[str | None, tuple[Any, ...]] = {}
        for candidate in Candidates(self.lexicon, 0).of([mention])[0]:
            entries = [self.lexicon.entry(at) for at in candidate.entries]
            code, name = (
                _joined(getattr(each, key) for each in entries) for key in ("code", "name")
            )
            facts = (_joined(getattr(each, key) for each in entries) for key in _FACTS)
            rows.setdefault(code or name, (round(candidate.score, 3), code, name, *facts))
        return Table.from_rows(("score", "code", "name", *_FACTS), list(rows.values())[:count])

    def _choices(self, mentions: list[tuple[str, str, int]]) -> list[list[_Link]]:
        """For each mention, its best link and those that a document's evidence could prefer."""
        if len(self._known) > _REMEMBERED:
            self._known.clear()
        new = [each for each in dict.fromkeys(mentions) if each not in self._known]
        found = self._candidates.of([Mention._make(each) for each in new])
        self._known.update(zip(new, map(self._rivals, found), strict=True))
        return list(map(self._known.__getitem__, mentions))

    def _rivals(self, candidates: list[Candidate]) -> list[_Link]:
        if not candidates:
            return [_NO_LINK]
        least = max(candidates[0].score / _NAMED_ELSEWHERE, self.threshold)
        return [self._described(each) for each in candidates if each.score >= least]

    def _described(self, candidate: Candidate) -> _Link:
        concepts = [self.lexicon.concept_of(at) for at in candidate.entries]
        if not all(code for code, _ in concepts):
            return _NO_LINK
        code, name = (
            concepts[0] if len(concepts) == 1 else map(_joined, zip(*concepts, strict=True))
        )
        return _Link(code, name, round(candidate.score, 3))


def _joined(values: Iterable[str]) -> str | None:
    return "|".join(dict.fromkeys("|".join(values).split("|"))).strip("|") or None


def _long_forms(
    corpus: Corpus, abbreviations: Sequence[Sequence[Abbreviation]] | None
) -> list[dict[str, str]]:
    if abbreviations is not None:
        return [{each.short: each.long for each in found} for found in abbreviations]
    short, long = definitions(corpus)
    forms: list[dict[str, str]] = [{} for _ in corpus.documents]
    owners = corpus.document_at(short.starts).tolist()
    texts = (corpus.slices(spans.starts, spans.ends) for spans in (short, long))
    for owner, short_form, long_form in zip(owners, *texts, strict=True):
        forms[owner].setdefault(short_form, long_form)
    return forms


def _in_full(text: str, long_forms: Mapping[str, str]) -> str:
    if text.islower() and long_forms.keys().isdisjoint(text.split()):
        return text
    return spelt_out(text, long_forms) if long_forms else text


def _in_context(choices: list[list[_Link]], owners: list[int]) -> list[_Link]:
    """Between near rivals, prefer a concept that the document names beyond doubt."""
    links = [rivals[0] for rivals in choices]
    named = defaultdict(set)
    for rivals, owner in zip(choices, owners, strict=True):
        if len(rivals) == 1 and rivals[0].link_score == 1:
            named[owner].add(rivals[0].code)
    for at, rivals in enumerate(choices):
        if len(rivals) > 1 and rivals[0].code:
            links[at] = next((each for each in rivals if each.code in named[owners[at]]), rivals[0])
    return links


def _columns(links: list[_Link]) -> Columns:
    return {name: [link[at] for link in links] for at, name in enumerate(_Link._fields)}
