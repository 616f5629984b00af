"""A client of the engine needs only templates and the `Attributes` protocol."""

import numpy as np
import pytest

from clinterm.base.index import Index
from clinterm.sequence.examples import Examples
from clinterm.sequence.features import Features
from clinterm.sequence.learning import Hyperparameters, Learner
from clinterm.sequence.model import SequenceModel
from clinterm.sequence.scheme import Scheme
from clinterm.text.corpus import Corpus
from clinterm.text.document import Document, Span


class DigitsAndPlaces:
    def by_type(self, name):
        return name == "digits"

    def values(self, corpus, name):
        if name == "digits":
            return corpus.per_type(str.isdigit, np.uint8) + 1
        return (np.arange(len(corpus)) == corpus.sentences[corpus.sentence_of]) + 1


@pytest.mark.parametrize("group_tokens", [True, False])
def test_a_model_over_a_clients_own_attributes(group_tokens):
    """A number is a dose, unless it opens its sentence."""
    documents = [Document(str(n), f"{n} take {n} now", [Span(7, 8, "dose")]) for n in range(9)]
    features = Features(("digits@0", "digits@1", "opens@0"), DigitsAndPlaces(), group_tokens)
    examples, scheme = Examples(documents, features), Scheme("bio", ("dose",))
    learner = Learner("crf", 1, scheme, len(examples.keys), Hyperparameters(0.5, 0.0))
    learner.learn(examples.encoded, examples.tags(scheme), np.ones(9, bool), range(20))
    model = SequenceModel(features, Index(examples.keys), [learner.chain()])
    corpus = Corpus(["12 give 40 daily"])
    assert model.best_tags(corpus).tolist() == [0, 0, 1, 0]
    assert model.marginals(corpus)[:, 1] == pytest.approx([0, 0, 1, 0], abs=0.1)
