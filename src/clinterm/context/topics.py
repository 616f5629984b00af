"""What documents are about, where that settles their shorthand: "LE" is an eye only among eyes."""

import functools

import numpy as np

from clinterm.base.kernels import Array
from clinterm.text.corpus import Corpus, per_corpus
from clinterm.text.phrases import grouped

TOPICS = ("eye", "eyes in latin", "left eye", "heart", "pregnancy")


@functools.cache
def _bits() -> dict[str, int]:
    bits: dict[str, int] = {}
    for word, topic in grouped("topics.txt"):
        bits[word] = bits.get(word, 0) | 1 << TOPICS.index(topic)
    return bits


@per_corpus
def topics(corpus: Corpus) -> dict[str, Array]:
    """For each topic, whether each document uses one of its words."""
    bits_of = _bits().get
    bits = np.array([bits_of(word, 0) for word in corpus.lower], np.uint8)[corpus.types]
    tokens, found = np.flatnonzero(bits), np.zeros(len(corpus.documents), np.uint8)
    np.bitwise_or.at(found, corpus.document_of[tokens], bits[tokens])
    return {topic: found & 1 << bit > 0 for bit, topic in enumerate(TOPICS)}


def opens_subject(corpus: Corpus, tokens: Array) -> Array:
    """Whether each token is the "RE:" of a subject line. Beside an "LE", it is a right eye."""
    is_re = np.array([word == "re" for word in corpus.lower], bool)[corpus.types[tokens]]
    has_colon = corpus.chars[corpus.ends[tokens]] == ord(":")
    return is_re & has_colon & ~topics(corpus)["left eye"][corpus.document_of[tokens]]
