"""What the identifier model reads together, and where capitals tell it nothing.

Both are settled for each sentence and never for a document, so that an unrelated sentence cannot
change what is hidden in the others.
"""

from typing import NamedTuple

import numpy as np

from clinterm.base.arrays import among, first_true
from clinterm.base.kernels import Array
from clinterm.privacy.words import CAPITALISED, CAPITALS, LOWER, SYMBOL, WordTraits
from clinterm.text.corpus import Corpus, per_corpus
from clinterm.text.tokens import PARAGRAPH

_ALL_LOWER, _ALL_CAPITALS, _SHORTHAND, _TITLED, _PROSE, PROSE_WITH_CAPITALS = range(1, 7)
_STOPS, _CLOSERS = tuple(map(ord, ".!?")), tuple(map(ord, ")]\"”’'"))
_COMMA, _COLON = map(ord, ",:")
_LABELS = "name label|addressed|addressing|relative|role|patient|id label|phone label|dating"


class Passages(NamedTuple):
    """A passage is a whole sentence, or lines without full stops, such as an address."""

    opens: Array  # for each token, whether it starts a passage; then True, for the end
    caseless: Array  # for each token, whether it would be in the same case if it were a name
    styles: Array  # for each sentence, how it uses capitals
    leads: Array  # for each sentence, the cue of a label or a valediction just above it, or 0


@per_corpus
def passages(corpus: Corpus, words: WordTraits) -> Passages:
    firsts, lengths = corpus.sentences[:-1], np.diff(corpus.sentences)
    case = words.case[corpus.types]
    lower, capitalised, capitals = (
        np.add.reduceat(case == each, firsts, dtype=np.int16)
        for each in (LOWER, CAPITALISED, CAPITALS)
    )
    styles = first_true(
        [
            capitalised + capitals == 0,
            capitalised + lower == 0,
            capitalised == 0,
            lower == 0,
            capitalised == (case[firsts] == CAPITALISED),
        ],
        [_ALL_LOWER, _ALL_CAPITALS, _SHORTHAND, _TITLED, _PROSE],
        PROSE_WITH_CAPITALS,
    ).astype(np.int8)
    style = styles.repeat(lengths)
    caseless = (style <= _ALL_CAPITALS) | ((style == _SHORTHAND) & (case != CAPITALS))

    last = corpus.sentences[1:] - 1
    last = np.maximum(last - among(corpus.chars[corpus.starts[last]], _CLOSERS), firsts)
    mark = corpus.chars[corpus.starts[last]]
    final = np.maximum(last - (case[last] == SYMBOL), firsts)  # the last word
    word, size = corpus.types[final], words.sizes[corpus.types[final]]
    shortened = (lengths < 3) | words.are("title")[word] | ((size == 1) & words.lettered[word])
    shortened |= (size == 2) & words.are("street|institutional")[word]  # ST. LUKE'S
    whole = among(mark, _STOPS) & ~shortened
    opens = np.zeros(len(corpus) + 1, bool)
    above = np.arange(-1, len(firsts) - 1)
    opens[firsts] = whole[above] | (whole & (mark[above] != _COMMA))
    opens[firsts[corpus.gaps[firsts] == PARAGRAPH]] = opens[-1] = True

    leading = words.are("signing")[word] & (lengths < 8)
    leading |= words.are(_LABELS)[word] & (mark == _COLON)
    leading[:-1] &= corpus.document_of[firsts[:-1]] == corpus.document_of[firsts[1:]]
    leading[-1:] = False
    leads = np.where(leading & ~whole, words.cue[word], 0)[above]
    return Passages(opens, caseless, styles, leads)
