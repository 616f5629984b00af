"""The words of side in a corpus, and how its lines are laid out in cells."""

import re
from typing import NamedTuple

import numpy as np

from clinterm.base.arrays import padded_with
from clinterm.base.kernels import Array
from clinterm.context.modifiers import GROUPS, modifiers
from clinterm.context.topics import opens_subject, topics
from clinterm.text.corpus import Corpus, per_corpus
from clinterm.text.tokens import NEWLINE, TAB

LATERALITIES = (None, "left", "right", "both")  # as bits, so that left and right make both
BOTH = LATERALITIES.index("both")
_SIDES = np.array(
    [LATERALITIES.index(x) if x in LATERALITIES else 0 for x, *_ in map(str.split, GROUPS)]
)
_LETTERS = np.array([group.endswith("letter") for group in GROUPS])
_EYES = np.array([group.endswith("eye") for group in GROUPS])
_LONE_LETTER = re.compile(r"\(|(?<![\w/.-])\w(?:[\s:,>|]|\.\s(?![A-Z])|\d)")  # not "mmol/L"
_LITRES = re.compile(r"\d ?L [a-z]")  # "2 L nasal oxygen", unlike "R 14 L 18"
_JOINS = re.compile(r"(?i) ?(?:[>&+<]|and|(?:greater|more|worse) than) ?(?:the )?")  # "OD > OS"
_PARTS_COLUMNS = re.compile(r"(?i)(?: (?:eye|ear|side|leg|arm|hand))?[ \t|]+")  # "Right   Left"


class SideWords(NamedTuple):
    """Each field has a last row of zeros, which stands for no word."""

    firsts: Array  # tokens
    stops: Array
    sides: Array  # positions in `LATERALITIES`
    styles: Array  # the word's group, and whether it is in capitals
    heads_columns: Array  # this word and the next do, as in "Right   Left"


_NO_WORDS = SideWords(*(np.zeros(1, dtype) for dtype in (int, int, int, int, bool)))


@per_corpus
def side_words(corpus: Corpus) -> SideWords:
    firsts, stops, groups = modifiers(corpus)
    kept = _SIDES[groups] > 0
    if not kept.any():
        return _NO_WORDS
    documents = corpus.document_of[firsts]
    kept &= ~_EYES[groups] | topics(corpus)["eye"][documents] & ~opens_subject(corpus, firsts)
    for row in np.flatnonzero(_LETTERS[groups]).tolist():
        start = corpus.starts[firsts[row]]
        is_litres = _LITRES.search(corpus.text, max(start - 2, 0), start + 3)
        kept[row] = bool(_LONE_LETTER.match(corpus.text, start)) and not is_litres
    firsts, stops, groups, documents = (x[kept] for x in (firsts, stops, groups, documents))
    sides, ends = _SIDES[groups], corpus.ends[stops - 1]
    in_capitals = corpus.chars[ends - 1] < ord("a")
    # In lower case, "be" is a verb; and "od" is daily, unless "os" or "le" is written so too.
    is_small = _EYES[groups] & ~in_capitals
    has_left = np.bincount(documents, is_small & (sides == 1), len(corpus.documents)) > 0
    kept, heads_columns = (
        ~is_small | has_left[documents] & (sides != BOTH),
        np.zeros(len(firsts), bool),
    )
    pairs = (sides[:-1] ^ sides[1:] == BOTH) & (firsts[1:] - stops[:-1] <= 3)
    for row in np.flatnonzero(pairs).tolist():
        between = corpus.text[ends[row] : corpus.starts[firsts[row + 1]]]
        heads_columns[row] = bool(_PARTS_COLUMNS.fullmatch(between))
        if _JOINS.fullmatch(between):
            sides[row], stops[row], kept[row + 1] = BOTH, stops[row + 1], False
    heads_columns[:-1] &= kept[1:]
    columns = firsts, stops, sides, groups * 2 + in_capitals, heads_columns
    return SideWords(*(padded_with(column[kept], 0) for column in columns))


class Lines:
    """Where tokens lie in their lines. Cells are parted by tabs, bars or runs of spaces."""

    def __init__(self, corpus: Corpus) -> None:
        self._starts = corpus.starts
        self.bounds = padded_with(np.flatnonzero(corpus.gaps >= NEWLINE), len(corpus))
        parted = (corpus.starts[1:] - corpus.ends[:-1] > 1) | (corpus.gaps[1:] == TAB)
        parted |= corpus.chars[corpus.starts[:-1]] == ord("|")
        self._cells = np.flatnonzero(parted) + 1

    def of(self, tokens: Array) -> Array:
        return self.bounds.searchsorted(tokens, "right") - 1

    def indents(self, tokens: Array) -> Array:
        """How many characters each token lies past its line's first token."""
        return self._starts[tokens] - self._starts[self.bounds[self.of(tokens)]]

    def cells_between(self, firsts: Array, stops: Array) -> Array:
        """How many cells open after the first token, up to and with the token at `stops`."""
        return self._cells.searchsorted(stops, "right") - self._cells.searchsorted(firsts, "right")

    def cells_after(self, tokens: Array) -> Array:
        return self.cells_between(tokens, self.bounds[self.of(tokens) + 1] - 1)


lines_of = per_corpus(Lines)
