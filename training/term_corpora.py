"""Annotated corpora as the term models see them: one label, and lists of terms."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from clinterm.formats.inputs import read
from clinterm.lexicon.frozen.compiled import feature_lexicon
from clinterm.text.corpus import Corpus
from clinterm.text.document import UNKNOWN, Document, Span
from training.corpus.check import letters

TERM = "term"
_GROUPS = ("DISO", "CHEM", "PROC", "ANAT", "PHYS", "DEVI", "GENE")
_MICROBES = ("T004", "T005", "T007")
# Findings, activities and attributes: as often "positive", "study" or "age" as a term.
_VAGUE = ("T033", "T034", "T038", "T041", "T032", "T058", "T062", "T065")
_CASE_REPORT = dict.fromkeys(
    "Diagnostic_procedure Sign_symptom Biological_structure Disease_disorder Medication "
    "Therapeutic_procedure".split(),
    TERM,
) | {"History": UNKNOWN, "Family_history": UNKNOWN, "Detailed_description": UNKNOWN}
# What the letters' spans take in, and a term does not.
_LEADING = re.compile(
    r"(?i)(?:(?:an?|the|his|her|their|your|my|this|these|that|those|some|any|both|other|further|"
    r"another|new|right|left|bilateral|mild|moderate|severe|slight|marked|significant|small|large|"
    r"early|recent|previous|prior|occasional|repeat|routine|ongoing|persistent|worsening|increased|"
    r"increasing|very|minimal|trace|good|current|regular|usual|obvious|gross|[lr])\s+)*"
)


def relabelled(document: Document, labels: Mapping[str, str]) -> Document:
    spans = [Span(s.start, s.end, labels[s.label]) for s in document.spans if s.label in labels]
    return replace(document, spans=spans)


def medical_types(data: Path) -> dict[str, str]:
    """The semantic types that make a mention a medical term, or leave it in doubt."""
    rows = (line.split("|") for line in (data / "vocabularies/SemGroups_2018.txt").open())
    chosen = [kind for group, _, kind, _ in rows if group in _GROUPS]
    return dict.fromkeys([*chosen, *_MICROBES], TERM) | dict.fromkeys(_VAGUE, UNKNOWN)


def abstracts(data: Path) -> tuple[list[Document], list[Document], list[Document]]:
    """MedMentions in three parts: for the tagger, for what is learnt on top of it, and to test."""
    folder = data / "concepts/medmentions"
    first, second = (read(folder / f"mm_ner_sts.{part}.conll") for part in ("dev", "test"))
    return first + second[:-570], second[-570:-190], second[-190:]


def case_reports(data: Path) -> list[Document]:
    return [relabelled(each, _CASE_REPORT) for each in read(data / "concepts/maccrobat")]


def clinic_letters(split: str) -> list[Document]:
    """Concepts less their leading modifiers, and the anatomy that the lexicon knows."""
    chosen = [letter for letter in letters() if letter.split == split]
    corpus, names = Corpus(Document(each.id, each.text) for each in chosen), feature_lexicon().exact
    found = names.match(corpus)
    spans = corpus.spans_of(found.firsts, found.stops, found.types, names.types)
    documents = corpus.annotated(spans[spans.labels_among(["anatomy"]) == 0].without_overlaps())
    for document, letter in zip(documents, chosen, strict=True):
        taken = [(mark.start, mark.end) for mark in letter.marks]
        document.spans = [
            Span(span.start, span.end, TERM)
            for span in document.spans
            if not any(start < span.end and span.start < end for start, end in taken)
        ]
        for start, end, _, assertion in letter.marks:
            if assertion:
                core = _LEADING.match(letter.text, start, end).end()
                document.spans.append(Span(core, end, TERM))
    return documents


def with_neighbours_joined(document: Document) -> Document:
    """With terms that only a space parts made into one."""
    spans: list[Span] = []
    for span in sorted(document.spans, key=lambda each: each.start):
        if span.label == TERM and spans and document.text[spans[-1].end : span.start] == " ":
            spans[-1] = Span(spans[-1].start, span.end, TERM)
        elif span.label == TERM:
            spans.append(span)
    return replace(document, spans=spans)


def term_list(documents: Iterable[Document], label: str = TERM) -> set[str]:
    """The distinct mentions, in lower case, as ACTER lists its terms."""
    return {
        " ".join(document.text[span.start : span.end].lower().split())
        for document in documents
        for span in document.spans
        if span.label == label
    }
