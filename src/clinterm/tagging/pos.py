"""Parts of speech, as coarse as a noun-phrase filter can use."""

from enum import IntEnum

import numpy as np

from clinterm.base.kernels import Array
from clinterm.text.corpus import Corpus, per_corpus

Tag = IntEnum("Tag", "NOUN ADJ VERB PARTICIPLE ADV NUM DET ADP CONJ PRON PUNCT OTHER", start=0)
TAGS = tuple(Tag.__members__)


@per_corpus
def parts_of_speech(corpus: Corpus) -> Array:
    """Each token's `Tag`."""
    from clinterm.tagging.storage import builtin  # models use this module for a feature

    model = builtin("speech")
    return model.chains[0].tags(model.encode(corpus)).astype(np.uint8)
