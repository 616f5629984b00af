"""Choosing between the senses of an ambiguous name, by the words around it."""

import functools
import re
from collections.abc import Sequence
from itertools import compress

from clinterm.terminology.heads import ScoredSense
from clinterm.terminology.words import word
from clinterm.text.corpus import Corpus

_EYES = "od"  # a cue that the senses about eyes have
_ONE_FOR_EACH_EYE = re.compile(r"[ \t:]*\d[\d.]*[ \t]+\d[\d.]*\b(?!/)")  # "Pressure 31 27"
NEAR = 40  # tokens on either side


@functools.lru_cache(1 << 16)
def _base(text: str) -> str:
    return word(text).base


def chosen(
    readings: Sequence[ScoredSense], corpus: Corpus, first: int, stop: int, near: int = NEAR
) -> ScoredSense | None:
    """The reading whose cue word is nearest to these tokens, or else the one that needs none."""
    cues = {cue: reading for reading in reversed(readings) for cue in reading.sense.cues}
    if not cues:
        return readings[-1]
    document = corpus.document_of.item(min(first, len(corpus) - 1))
    start, end = corpus.document_tokens[document : document + 2].tolist()
    start, end = max(start, first - near), min(end, stop + near)
    bases = list(map(_base, map(corpus.words.__getitem__, corpus.types[start:end].tolist())))
    found = [
        (max(first - at, at + 1 - stop, 0), base)
        for at, base in compress(enumerate(bases, start), map(cues.__contains__, bases))
    ]
    if found:
        return cues[min(found)[1]]
    if _EYES in cues and cues[_EYES].sense.label == "test":
        end = corpus.ends.item(stop - 1)
        if _ONE_FOR_EACH_EYE.match(corpus.text, end):
            return cues[_EYES]
    return None if readings[-1].sense.cues else readings[-1]
