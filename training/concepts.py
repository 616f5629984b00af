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

SETTINGS = Settings(rules=("abbreviations",), margin=0.0, epochs=15)
VOCABULARIES = ("mesh.tsv", "maxo-base.obo", "symp.obo")

# A mention made of these words alone ("her symptoms", "the procedure") names nothing to count.
VAGUE = frozenset(
    """a an the his her their your my our its this that these those any some other such same above
    further additional multiple several more similar significant appropriate specific new current
    medical diagnostic physical symptom symptoms problem problems complaint complaints issue issues
    condition conditions findings changes treatment treatments therapy care medication medications
    medicine medicines meds pills tablets drug drugs procedure procedures study studies test tests
    testing labs workup exam examination evaluation""".split()
)


def documents(*splits: str) -> list[Document]:
    """The letters of those splits, with the mentions that the built-in tagger is meant to find."""
    return [
        Document(
            name,
            text,
            [
                Span(*mark[:3])
                for mark in marks
                if mark.assertion and not set(text[mark.start : mark.end].lower().split()) <= VAGUE
            ],
        )
        for name, text, marks in (letter for letter in letters() if letter.split in splits)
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
    return train(examples + typed, settings, choose_features(settings, {"open": open_names(data)}))


if __name__ == "__main__":
    fit(data_folder(__doc__), documents("training", "development")).save(DATA / "concepts.model")
