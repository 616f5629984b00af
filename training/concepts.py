"""Rebuild the built-in tagger of problems, tests and treatments."""

from dataclasses import replace
from pathlib import Path

from clinterm.base.files import DATA
from clinterm.lexicon.loading import load
from clinterm.lexicon.matcher import Matcher
from clinterm.tagging.model import Tagger
from clinterm.tagging.settings import Settings
from clinterm.tagging.training import choose_features, train
from clinterm.text.document import CONCEPTS, UNKNOWN, Document, Span
from training.augmentation import spaced
from training.corpus.check import letters
from training.recipe import data_folder
from training.sources import source

SETTINGS = Settings(
    rules=("abbreviations", "vagueness"), dropout=0.6, margin=0.0, epochs=15, negligible=0.05
)
VOCABULARIES = ("mesh.tsv", "maxo-base.obo", "symp.obo")


def documents(*splits: str) -> list[Document]:
    """The letters of those splits, with their problems, tests and treatments."""
    return [
        Document(each.id, each.text, [Span(*mark[:3]) for mark in each.marks if mark.assertion])
        for each in letters()
        if each.split in splits
    ]


def open_names(data: Path) -> Matcher:
    """What the open corpora and vocabularies call things, as one lexicon.

    Their spans follow other guidelines than the letters', so they serve as features, not examples.
    """
    anatomy = ("Biological_structure,T023,T024,T029,T030=anatomy", "T004,T005,T007=organism")
    names = [
        (" ".join(document.text[span.start : span.end].split()), span.label)
        for corpus in ("maccrobat", "chia", "medmentions")
        for document in source(data, corpus, anatomy)
        for span in document.spans
        if span.label != UNKNOWN and not span.fragments
    ]
    for vocabulary in VOCABULARIES:
        entries = load([data / "vocabularies" / vocabulary])
        names += [(entry.term, entry.label) for entry in entries if entry.label in CONCEPTS]
    return Matcher.build(*zip(*names, strict=True))


def fit(data: Path, examples: list[Document], settings: Settings = SETTINGS) -> Tagger:
    typed = [spaced(each) for each in examples[::3]]
    typed += [replace(d, text=d.text.lower()) for d in examples[1::12] if d.text.isascii()]
    typed += [replace(d, text=d.text.upper()) for d in examples[2::12] if d.text.isascii()]
    # Diseases that are spelt as everyday words (ALL) are too rare to be learnt in one sighting.
    typed += 5 * [each for each in examples if each.id.startswith("brief-")]
    return train(examples + typed, settings, choose_features(settings, {"open": open_names(data)}))


if __name__ == "__main__":
    fit(data_folder(__doc__), documents("training", "development")).save(DATA / "concepts.model")
