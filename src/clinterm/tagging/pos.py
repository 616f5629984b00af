"""Parts of speech, as coarse as a noun-phrase filter can use."""

import functools
from enum import IntEnum

import numpy as np

from clinterm.base import archive
from clinterm.base.kernels import Array
from clinterm.sequence.features import Features
from clinterm.sequence.model import KIND, VERSION, SequenceModel, read_weights
from clinterm.tagging import fingerprints
from clinterm.tagging.word_attributes import WordAttributes, read_classes
from clinterm.text.corpus import Corpus, per_corpus

Tag = IntEnum("Tag", "NOUN ADJ VERB PARTICIPLE ADV NUM DET ADP CONJ PRON PUNCT OTHER", start=0)
TAGS = tuple(Tag.__members__)


@functools.cache
def pos_model() -> SequenceModel:
    """It reads only a word's own attributes, so that other models can use its tags as features."""
    meta, arrays = archive.load(fingerprints.POS_FILE, KIND, VERSION)
    fingerprints.check(fingerprints.POS_FILE, fingerprints.recorded(meta), [fingerprints.ENGLISH])
    features = Features(tuple(meta["templates"]), WordAttributes(read_classes(meta, arrays)))
    return SequenceModel(features, *read_weights(meta, arrays))


@per_corpus
def parts_of_speech(corpus: Corpus) -> Array:
    """Each token's `Tag`."""
    return pos_model().best_tags(corpus).astype(np.uint8)
