"""Choosing between the senses of an ambiguous name, by the words around it."""

import re
from collections.abc import Sequence

from clinterm.terminology.heads import Reading
from clinterm.terminology.words import word
from clinterm.text.corpus import Corpus

_EYES = "od"  # a cue that the senses about eyes have
_ONE_FOR_EACH_EYE = re.compile(r"[ \t:]*\d[\d.]*[ \t]+\d[\d.]*\b(?!/)")  # "Pressure 31 27"
NEAR = 40  # tokens on either side


def chosen(
    readings: Sequence[Reading], corpus: Corpus, first: int, stop: int, near: int = NEAR
) -> Reading | None:
    """The reading whose cue word is nearest to these tokens, or else the one that needs none."""
    document = corpus.document_of.item(min(first, len(corpus) - 1))
    start, end = corpus.document_tokens[document : document + 2].tolist()
    start, end = max(start, first - near), min(end, stop + near)
    cues = {cue: reading for reading in reversed(readings) for cue in reading.sense.cues}
    words = corpus.words
    found = [
        (max(first - at, at + 1 - stop, 0), base)
        for at, each in enumerate(corpus.types[start:end].tolist(), start)
        if (base := word(words[each]).base) in cues
    ]
    if found:
        return cues[min(found)[1]]
    if _EYES in cues and cues[_EYES].sense.label == "test":
        end = corpus.ends.item(stop - 1)
        if _ONE_FOR_EACH_EYE.match(corpus.text, end):
            return cues[_EYES]
    return None if readings[-1].sense.cues else readings[-1]
