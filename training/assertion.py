"""Fit the assertion model: `python -m training.assertion DATA`.

It learns from the letters' training split, from the frames in assertion_frames.txt, and from half
of MACCROBAT's case reports. The other half is left for benchmarks/context.py.
"""

import random
import re
import zlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from clinterm.cleaning.steps import clean_documents
from clinterm.context.assertion import MODEL, label_kinds
from clinterm.context.cues import cues_with
from clinterm.context.features import BITS, features
from clinterm.context.pairs import cue_pairs
from clinterm.context.units import Units
from clinterm.text.corpus import Corpus
from clinterm.text.document import ASSERTIONS, Document, Span
from clinterm.text.headings import sections
from training import frames
from training.choices import Choices, choices, fit, save
from training.corpus.check import CONCEPTS, Letter, letters
from training.recipe import data_folder

FILLINGS = 60  # sentences made from each frame
PENALTY = 1.0
FRAME_WEIGHT, REPORT_WEIGHT = 0.25, 1.5
_CODES = {label: code for code, label in CONCEPTS.items()}
_PHRASE_START = re.compile(r"(?i)(?:(?:an?|the|any|some|her|his|your|their)\s+)*")
_NEGATIVE = re.compile(r"(?i)\b(?:no|without|atraumatic)")
_PHRASE_TAIL = re.compile(r"\s(?:of|in|on|at|to|over|from|with)\s.*", re.DOTALL)


def is_held_out(name: str) -> bool:
    """The half of a public set that nothing is fitted or tuned on."""
    return zlib.crc32(name.encode()) % 2 == 1


def as_document(letter: Letter) -> Document:
    return Document(
        letter.id, letter.text, [Span(*mark) for mark in letter.marks if mark.assertion]
    )


def bare_heads(document: Document) -> Document:
    """The document with each span cut down to its last words, as many tools mark them."""
    spans = []
    for span in document.spans:
        if span.assertion == "present" and _NEGATIVE.search(document.text, span.start, span.end):
            continue  # the head of "cough, no sputum" is not what the span asserts
        core = _PHRASE_TAIL.sub("", document.text[span.start : span.end])
        words = [word.start() for word in re.finditer(r"\S+", core)]
        start = max(words[-min(len(words), 1 + span.start % 2)], _PHRASE_START.match(core).end())
        spans.append(Span(span.start + start, span.start + len(core), span.label, span.assertion))
    return Document(document.id, document.text, spans)


def case_reports(data: Path) -> Iterator[Document]:
    """MACCROBAT's signs and diseases: absent where they have `POLARITY NEG`, else present."""
    for path in sorted((data / "concepts" / "maccrobat").glob("*.ann")):
        notes = path.read_text("utf-8")
        events = dict(re.findall(r"(?m)^(E\d+)\t\w+:(T\d+)", notes))
        negated = {events.get(each, each) for each in re.findall(r"POLARITY (\w+) NEG", notes)}
        marks = re.findall(r"(?m)^(T\d+)\t(Sign_symptom|Disease_disorder) (\d+) (\d+)\t", notes)
        spans = [
            Span(int(start), int(end), label, "absent" if name in negated else "present")
            for name, label, start, end in marks
        ]
        yield Document(path.stem, path.with_suffix(".txt").read_bytes().decode(), spans)


def filled_frames(sources: list[Document], rng: random.Random) -> Iterator[Document]:
    fillers: dict[str, list[str]] = {code: [] for code in CONCEPTS}
    for document in sources:
        for span in document.spans:
            text = " ".join(document.text[span.start : span.end].split())
            if span.assertion == "present" and is_plain(text):
                fillers[_CODES[span.label]].append(text[_PHRASE_START.match(text).end() :])
    return map(as_document, frames.filled("assertion_frames.txt", fillers, FILLINGS, rng))


def is_plain(phrase: str) -> bool:
    """Whether a mention can fill a frame: it holds no negation, and none of the frames' markup."""
    return not (_NEGATIVE.search(phrase) or {*"<>"} & {*phrase})


def examples(documents: list[Document], weight: float, *, negation_only: bool = False) -> Choices:
    corpus, cues = Corpus(clean_documents(documents)), cues_with()
    spans = corpus.annotations()
    gold = np.array([ASSERTIONS.index(s.assertion) for each in documents for s in each.spans])
    units = Units(corpus, cues)
    located = units.locate(*corpus.token_ranges(spans))
    pairs = cue_pairs(corpus, units, cues, located)
    found = features(units, cues, pairs, label_kinds(spans), sections(corpus)[located.tokens])
    values = cues.assertions[pairs.groups]
    if negation_only:
        values = np.where(values == ASSERTIONS.index("absent"), values, 0)
    return choices(found, BITS, pairs.mentions, values, gold, weight)


def unlabelled(document: Document) -> Document:
    spans = [Span(span.start, span.end, "entity", span.assertion) for span in document.spans]
    return Document(document.id, document.text, spans)


def restyled(documents: list[Document]) -> list[Document]:
    """Each document as it is and with bare heads; every third of these loses its labels."""
    both = [*documents, *map(bare_heads, documents)]
    return [unlabelled(each) if at % 3 == 0 else each for at, each in enumerate(both, 1)]


def _our_way(report: Document) -> Document:
    """MACCROBAT has "afebrile" as a finding that is present; here it is a fever that is absent."""
    spans = [span for span in report.spans if report.text[span.start : span.end] != "afebrile"]
    return Document(report.id, report.text, spans)


def train(sources: list[Document], reports: list[Document]) -> np.ndarray:
    framed = list(filled_frames(sources, random.Random(0)))
    return fit(
        [
            examples(restyled(sources), 0.5),
            examples(restyled(framed), FRAME_WEIGHT / 2),
            examples([*map(_our_way, reports)], REPORT_WEIGHT, negation_only=True),
        ],
        PENALTY,
    )


def main(data: Path) -> None:
    sources = [as_document(letter) for letter in letters() if letter.split == "training"]
    weights = train(sources, [each for each in case_reports(data) if not is_held_out(each.id)])
    save(MODEL, weights)


if __name__ == "__main__":
    main(data_folder(__doc__))
