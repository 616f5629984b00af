"""Rebuild the built-in tagger of problems, tests and treatments."""

from dataclasses import replace

from clinterm.base.files import DATA
from clinterm.cleaning.steps import clean_documents
from clinterm.lexicon.matcher import Matcher
from clinterm.tagging.model import Tagger
from clinterm.tagging.settings import Settings
from clinterm.tagging.training import choose_features, train
from clinterm.terminology.core import core
from clinterm.text.document import Document, Span
from training.augmentation import spaced
from training.corpus.check import letters

SETTINGS = Settings(
    rules=("abbreviations", "vagueness"), dropout=0.6, margin=0.0, epochs=15, negligible=0.05
)


def documents(*splits: str) -> list[Document]:
    """The letters of those splits, with their problems, tests and treatments."""
    return clean_documents(
        [
            Document(each.id, each.text, [Span(*mark[:3]) for mark in each.marks if mark.assertion])
            for each in letters()
            if each.split in splits
        ]
    )


def core_names() -> Matcher:
    """The terminology's names, as features. The model keeps its own copy of them, as hashes."""
    names = [
        (name.partition(" [")[0], "drug" if concept.kind else concept.label)
        for concept in core()
        for name in (concept.name, *concept.synonyms, *concept.brands)
    ]
    return Matcher.build(*zip(*names, strict=True))


def fit(examples: list[Document], settings: Settings = SETTINGS) -> Tagger:
    typed = [spaced(each) for each in examples[::3]]
    typed += [replace(d, text=d.text.lower()) for d in examples[1::12] if d.text.isascii()]
    typed += [replace(d, text=d.text.upper()) for d in examples[2::12] if d.text.isascii()]
    # Diseases that are spelt as everyday words (ALL) are too rare to be learnt in one sighting.
    typed += 5 * [each for each in examples if each.id.startswith("brief-")]
    return train(examples + typed, settings, choose_features(settings, {"core": core_names()}))


if __name__ == "__main__":
    fit(documents("training", "development")).save(DATA / "concepts.model")
