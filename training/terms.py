"""Rebuild the term tagger, the two termhood models, and the ensemble's weights.

The tagger learns from other documents than the rest does, which so sees it as it is on new text.
"""

from collections.abc import Iterable
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np

from clinterm.base import archive
from clinterm.base.files import DATA
from clinterm.base.kernels import Array
from clinterm.lexicon.builtin import builtin
from clinterm.mining.evidence import Evidence, term_evidence, word_evidence
from clinterm.mining.genetic import Universe, evolve
from clinterm.mining.miner import Miner
from clinterm.mining.tally import Tally
from clinterm.mining.termhood import KIND, VERSION, Termhood, file_of, worth_weighing
from clinterm.mining.words import phrase_keys
from clinterm.sequence.examples import Examples
from clinterm.sequence.features import Features
from clinterm.tagging.attributes import TaggerAttributes
from clinterm.tagging.classes import builtin_classes
from clinterm.tagging.model import Model
from clinterm.tagging.settings import Settings
from clinterm.tagging.training import compact, fit
from clinterm.text.corpus import Corpus
from clinterm.text.document import UNKNOWN, Document
from training import term_corpora as corpora
from training.recipe import data_folder

# Few cost a lookup for each token, and none reads the lexicon: the termhood model does that.
TEMPLATES = (
    *(f"{name}@0" for name in ["cased", "folded", "letters", "prefix2", "prefix4", "prefix5"]),
    *(f"suffix{size}@0" for size in (1, 2, 4, 5)),
    *(
        f"{name}@{at}"
        for name in ["prefix3", "suffix3", "outline", "frequency"]
        for at in (-1, 0, 1)
    ),
    *(f"class2:builtin@{at}" for at in (-1, 0, 1)),
    *(
        f"{name}@{at}"
        for name in ["word", "shape", "class0:builtin", "class1:builtin"]
        for at in range(-2, 3)
    ),
    "speech@0",
    "speech@-1 speech@0 speech@1",
    "word@-1 word@0",
)
HIDDEN, EPOCHS, RATE, DECAY = 16, 15, 0.005, 1e-3
EVERYDAY = 4.5  # a Zipf frequency
ABSTRACTS = 190  # in each corpus that is mined: about 50,000 words


def train_tagger(documents: list[Document]) -> Model:
    settings = Settings(rules=(), epochs=9, margin=0.0)  # a margin would skew its probabilities
    examples = Examples(
        documents, Features(TEMPLATES, TaggerAttributes(classes={"builtin": builtin_classes()}))
    )
    chains, _ = fit(examples, settings, np.ones(len(documents), bool))
    model = compact(examples, chains, (), negligible=0.05)
    model.summary = {"algorithm": "crf", "tokens": len(examples.corpus)}
    return model


def tallied(miner: Miner, documents: list[Document]) -> Tally:
    corpus, tally = Corpus(documents), miner.tally()
    tally.add(miner.count(corpus, np.zeros(len(corpus), bool), corpus.text))
    return tally


def among(keys: Array, phrases: Iterable[str]) -> Array:
    return np.isin(keys, phrase_keys(sorted(phrases)))


def targets(keys: Array, evidence: Evidence, documents: list[Document]) -> tuple[Array, Array]:
    """How far each candidate is a term, and whether the annotation says.

    Mentions are not quite a list of terms. A phrase that was annotated in pieces counts for half.
    So does an uncommon name of the lexicon that occurs only inside longer mentions, and nearly in
    full if it names a problem, test or treatment. A verb, such as "treated", counts for half.
    """
    mentioned = among(keys, corpora.term_list(documents))
    pieced = among(keys, corpora.term_list(map(corpora.with_neighbours_joined, documents)))
    uncommon = evidence["english_least"] < EVERYDAY
    listed, concept = (uncommon & (evidence[name] > 0) for name in ("listed", "concept"))
    nominal = evidence["ends_noun"] + evidence["ends_adjective"] > 0
    target = np.max([mentioned, 0.5 * (pieced | listed), 0.9 * concept], axis=0) / (2 - nominal)
    return target, (target > 0) | ~among(keys, corpora.term_list(documents, UNKNOWN))


def train_network(inputs: Array, wanted: Array) -> tuple[Array, Array]:
    """Adam on standardised inputs. The standardising is then folded into the first layer."""
    random = np.random.default_rng(0)
    centre, spread = inputs.mean(0), inputs.std(0) + 1e-3
    inputs = np.c_[(inputs - centre) / spread, np.ones(len(inputs))]
    layers = [random.normal(0, 0.05, (inputs.shape[1], HIDDEN)), random.normal(0, 0.1, HIDDEN + 1)]
    means, squares = ([np.zeros_like(layer) for layer in layers] for _ in range(2))
    for epoch in range(EPOCHS):
        for rows in np.array_split(random.permutation(len(inputs)), len(inputs) // 256):
            traits = np.c_[np.tanh(inputs[rows] @ layers[0]), np.ones(len(rows))]
            errors = (1 / (1 + np.exp(-traits @ layers[1])) - wanted[rows]) / len(rows)
            inner = (np.outer(errors, layers[1]) * (1 - traits**2))[:, :-1]
            slopes = (inputs[rows].T @ inner, traits.T @ errors)
            for layer, mean, square, slope in zip(layers, means, squares, slopes, strict=True):
                slope[:-1] += DECAY * layer[:-1]
                mean += 0.1 * (slope - mean)
                square += 0.01 * (slope**2 - square)
                layer -= RATE * (1 - epoch / EPOCHS) * mean / (np.sqrt(square) + 1e-8)
    hidden = layers[0][:-1] / spread[:, None]
    hidden = np.vstack([hidden, layers[0][-1] - centre @ hidden])
    return hidden.astype(np.float32), layers[1].astype(np.float32)


def train_termhood(miner: Miner, collections: list[list[Document]]) -> Termhood:
    medical, inputs, wanted = miner.is_medical, [], []
    for documents in collections:
        with closing(tallied(miner, documents)) as tally:
            rows = worth_weighing(tally, medical)
            evidence = term_evidence(tally, rows, word_evidence(tally, medical), medical)
        target, known = targets(tally.candidates.keys[rows], evidence, documents)
        inputs.append(np.array(list(evidence.values()), float).T[known])
        wanted.append(target[known])
    even = dict.fromkeys(miner.rankers, 1.0)
    return Termhood(list(evidence), even, *train_network(np.vstack(inputs), np.hstack(wanted)))


def learn_weights(miner: Miner, collections: list[list[Document]]) -> dict[str, float]:
    """The genetic algorithm's weights, as the paper gives them: the mean of each run's fittest."""
    ranks, valid = [], []
    for documents in collections:
        with closing(tallied(miner, documents)) as tally:
            ranking = miner.rank(tally)
        ranks.append(ranking.ranks)
        valid.append(among(ranking.keys, corpora.term_list(documents)))
    truth = np.hstack(valid)
    evolution = evolve(Universe(np.vstack(ranks), truth, 1 - truth.mean()), runs=20)
    return dict(zip(miner.rankers, evolution.mean_weights.round(4).tolist(), strict=True))


def train(data: Path) -> None:
    types = corpora.medical_types(data)
    first, second, _ = (
        [corpora.relabelled(each, types) for each in part] for part in corpora.abstracts(data)
    )
    letters = corpora.clinic_letters("training")
    for_tagger = [letter for number, letter in enumerate(letters) if number % 4]
    tagger = train_tagger(first + corpora.case_reports(data) + for_tagger)
    tagger.save(DATA / "terms.model")
    papers = [second[:ABSTRACTS], second[ABSTRACTS:]]
    for miner, collections in (
        (Miner(lexicon=builtin(), tagger=tagger), [*papers, letters[::4]]),
        (Miner(), papers),
    ):
        termhood = train_termhood(miner, collections)
        weights = learn_weights(replace(miner, termhood=termhood), papers)
        path = DATA / file_of(miner.is_medical)
        archive.save(path, KIND, VERSION, *replace(termhood, weights=weights).stored())
        print(path.name, weights)


if __name__ == "__main__":
    train(data_folder(__doc__))
