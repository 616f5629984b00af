"""The stretches of a corpus that could hold an identifier. The model reads nothing else."""

import numpy as np

from clinterm.base.kernels import Array
from clinterm.text.corpus import Corpus
from clinterm.text.sentences import LONGEST

_BEFORE, _AFTER = 3, 2  # tokens kept on each side of a suspect one


class Excerpt(Corpus):
    """The `tokens` of `whole` that stand near a suspect word, with the same word types.

    Its sentences are the unbroken stretches, so the model sees from "Yours sincerely" to the name
    two lines below, and past a full stop that only ends an initial.
    """

    def __init__(self, whole: Corpus, suspect: Array) -> None:
        marked, owners = suspect[whole.types], whole.document_of
        near = marked.copy()
        for step in range(1, _BEFORE + 1):
            together = owners[step:] == owners[:-step]
            near[:-step] |= marked[step:] & together
            if step <= _AFTER:
                near[step:] |= marked[:-step] & together
        self.whole, self.tokens = whole, np.flatnonzero(near)
        self.documents, self.text, self.offsets = whole.documents, whole.text, whole.offsets
        self.words, self.analyses = whole.words, {}
        self.starts, self.ends, self.gaps, self.types = (
            column[self.tokens] for column in (whole.starts, whole.ends, whole.gaps, whole.types)
        )
        self.document_tokens = np.searchsorted(self.tokens, whole.document_tokens).astype(np.int32)
        opens = np.append(np.diff(self.tokens, prepend=-2) > 1, True)
        opens[self.document_tokens] = True
        places = np.arange(len(opens))
        into_stretch = places - np.maximum.accumulate(places * opens)
        self.sentences = np.flatnonzero(into_stretch % LONGEST == 0).astype(np.int32)
