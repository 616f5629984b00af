"""Rebuild the part-of-speech model from the training sets of CRAFT, GENIA and GUM."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np

from clinterm.base.files import DATA
from clinterm.sequence.examples import Examples
from clinterm.sequence.features import Features
from clinterm.sequence.learning import Hyperparameters, Learner
from clinterm.sequence.model import SequenceModel
from clinterm.sequence.scheme import Scheme
from clinterm.tagging.attributes import TaggerAttributes
from clinterm.tagging.classes import builtin_classes
from clinterm.tagging.model import Model
from clinterm.tagging.pos import TAGS
from clinterm.tagging.training import compact
from clinterm.text.corpus import Corpus
from training import treebanks
from training.recipe import data_folder

# Every job runs this model, so it has few templates that cost a lookup for each token.
TEMPLATES = (
    *(f"{name}@0" for name in ["cased", "outline", "prefix1", "prefix2", "prefix3", "frequency"]),
    *(f"suffix{size}@0" for size in (1, 4, 5)),
    *(f"{name}@{at}" for name in ["shape", "suffix2", "suffix3"] for at in (-1, 0, 1)),
    *(f"class{grain}:builtin@{at}" for grain in (1, 2) for at in (-1, 0, 1)),
    *(f"{name}@{at}" for name in ("word", "class0:builtin") for at in range(-2, 3)),
    "word@-1 word@0",
    "word@0 word@1",
    "word@0 class0:builtin@1",
)


def train(data: Path) -> Model:
    # GUM is the only general English here, and letters are closer to it than to papers.
    sentences = [*treebanks.craft(data, "train"), *list(treebanks.genia(data, "train"))[::2]]
    documents = [*map(treebanks.document, sentences + 4 * list(treebanks.gum(data, "train")))]
    documents += [replace(d, text=d.text.upper()) for d in documents[::25] if d.text.isascii()]
    features = Features(TEMPLATES, TaggerAttributes(classes={"builtin": builtin_classes()}))
    examples, scheme = Examples(documents, features), Scheme("plain", TAGS)
    learner = Learner("crf", 1, scheme, len(examples.keys), Hyperparameters(rate=0.1, dropout=0.3))
    everything = np.ones(len(examples.corpus.sentences) - 1, bool)
    for epochs in (2, 4):
        learner.learn(examples.encoded, examples.tags(scheme), everything, range(epochs))
    model = compact(examples, [learner.chain()], (), negligible=0.15)
    model.summary = {"algorithm": "crf", "tokens": len(examples.corpus)}
    return model


def accuracy(model: SequenceModel, sentences: Iterable[treebanks.Sentence]) -> float:
    """Over the treebank's own words. A word of several tokens has the tag of its first."""
    corpus = Corpus(map(treebanks.document, sentences))
    gold = corpus.annotations()
    tags = model.best_tags(corpus)
    return float((tags[corpus.token_ranges(gold)[0]] == gold.labels_among(TAGS)).mean())


if __name__ == "__main__":
    folder = data_folder(__doc__)
    trained = train(folder)
    trained.save(DATA / "pos.model")
    for treebank in (treebanks.craft, treebanks.gum, treebanks.ewt):
        print(f"{treebank.__name__} development: {accuracy(trained, treebank(folder, 'dev')):.4f}")
