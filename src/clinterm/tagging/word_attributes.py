"""The attributes that a word has wherever it stands: its spelling, frequency and classes."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from clinterm.base.archive import Arrays, section
from clinterm.base.kernels import Array
from clinterm.tagging.classes import WordClasses
from clinterm.tagging.spelling import SPELLINGS, spelling
from clinterm.text.corpus import Corpus, per_corpus
from clinterm.text.english import zipf

_GRAINS = {"class0": 0, "class1": 1, "class2": 2}


@dataclass(frozen=True, eq=False)
class WordAttributes:
    """`classes` holds tables of word classes, by the names in templates such as `class0:given`."""

    classes: dict[str, WordClasses] = field(default_factory=dict)

    def knows(self, name: str) -> bool:
        kind, _, source = name.partition(":")
        return source in self.classes if kind in _GRAINS else name in ("frequency", *SPELLINGS)

    def by_type(self, name: str) -> bool:
        return True

    def values(self, corpus: Corpus, name: str) -> Array:
        if name in SPELLINGS:
            return spelling(corpus)[name]
        if name == "frequency":
            return _frequency(corpus)
        kind, _, source = name.partition(":")
        return self.classes[source].of(corpus, _GRAINS[kind])


def read_classes(meta: dict[str, Any], arrays: Arrays) -> dict[str, WordClasses]:
    """The tables of word classes that a stored model holds."""
    return {name: WordClasses(**section(f"classes/{name}", arrays)) for name in meta["classes"]}


@per_corpus
def _frequency(corpus: Corpus) -> Array:
    """How common the word is in general English, in nine steps."""
    return np.minimum(corpus.per_type(zipf, np.float32, lower=True) * 1.5, 8).astype(np.uint8) + 1
