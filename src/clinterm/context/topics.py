"""What documents are about, where that settles their shorthand: "LE" is an eye only among eyes."""

import functools

import numpy as np

from clinterm.base.kernels import Array
from clinterm.text.corpus import Corpus, per_corpus
from clinterm.text.phrases import grouped

# The share of a document's tokens that a topic's words must pass. Every full examination names the
# eyes, so a word or two is not enough for them.
_SHARES = {"eye": 0.012, "eyes in latin": 0, "left eye": 0, "heart": 0, "pregnancy": 0}


@functools.cache
def _bits() -> dict[str, int]:
    bits: dict[str, int] = {}
    for word, topic in grouped("topics.txt"):
        bits[word] = bits.get(word, 0) | 1 << list(_SHARES).index(topic)
    return bits


@per_corpus
def topics(corpus: Corpus) -> dict[str, Array]:
    """For each topic, whether each document is about it."""
    bits_of, lengths = _bits().get, np.diff(corpus.document_tokens)
    bits = np.array([bits_of(word, 0) for word in corpus.lower], np.uint8).take(corpus.types)
    tokens = np.flatnonzero(bits > 0)
    bits, documents = bits[tokens], corpus.document_of[tokens]
    return {
        topic: np.bincount(documents, bits >> bit & 1, len(lengths)) > share * lengths
        for bit, (topic, share) in enumerate(_SHARES.items())
    }


def opens_subject(corpus: Corpus, tokens: Array) -> Array:
    """Whether each token is the "RE:" of a subject line. Beside an "LE", it is a right eye."""
    is_re = np.array([word == "re" for word in corpus.lower], bool)[corpus.types[tokens]]
    has_colon = corpus.chars[corpus.ends[tokens]] == ord(":")
    return is_re & has_colon & ~topics(corpus)["left eye"][corpus.document_of[tokens]]
