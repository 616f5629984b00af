"""Fit the side model: `python -m training.sides`.

It learns from the training split of the letters that are labelled for facts, and from the frames in
side_frames.txt.
"""

import random

import numpy as np

from clinterm.cleaning.steps import clean_documents
from clinterm.context.assertion import label_kinds
from clinterm.context.cues import cues_with
from clinterm.context.side_words import LATERALITIES
from clinterm.context.sides import BITS, MODEL, features, side_pairs, sides_within
from clinterm.context.units import Units
from clinterm.text.corpus import Corpus
from training import frames
from training.choices import Choices, choices, fit, save
from training.corpus.check import Letter
from training.status import as_document, fillers, training_letters

FILLINGS = 40  # examples made from each frame
PENALTY = 2.0
FRAME_WEIGHT = 0.3


def examples(letters: list[Letter], weight: float) -> Choices:
    corpus = Corpus(clean_documents([*map(as_document, letters)]))
    spans, units = corpus.annotations(), Units(corpus, cues_with())
    gold = [LATERALITIES.index(x.laterality) for each in corpus.documents for x in each.spans]
    located = units.locate(*corpus.token_ranges(spans))
    rows = np.flatnonzero(sides_within(corpus, units, located) == 0)
    pairs = side_pairs(corpus, units, located, rows)
    found = features(corpus, units, located, label_kinds(spans), pairs)
    return choices(found, BITS, pairs.mentions, pairs.sides, np.array(gold), weight)


def main() -> None:
    letters = training_letters()
    framed = frames.filled("side_frames.txt", fillers(letters), FILLINGS, random.Random(0))
    save(MODEL, fit([examples(letters, 1), examples([*framed], FRAME_WEIGHT)], PENALTY))


if __name__ == "__main__":
    main()
