"""An identifier found once is hidden wherever else its document writes it."""

import re
from collections import defaultdict

import numpy as np

from clinterm.base.kernels import Array
from clinterm.privacy.weighing import ID, NAME, NONE, PLACE
from clinterm.privacy.words import CAPITALISED, CAPITALS, LOWER, NUMERIC, SYMBOL, Words
from clinterm.tagging.spelling import spelling
from clinterm.text.corpus import Corpus

_SURE = 0.6  # the chance from which a word is carried
_CONCEIVABLE = 0.004  # the chance that a word with another meaning needs where it is carried to
_SHORTEST_PART = 4  # letters of a name that is sought inside other words
_LONGEST_WORD = 60
_TITLED = re.compile(r"(?:Mrs?|Ms|Miss|Dr|Prof)[A-Z][a-z]{2}")


def eponyms(corpus: Corpus, words: Words, tokens: Array, heads: str) -> Array:
    """Whether each of the tokens is a medical word before one such as "disease" or "'s sign"."""
    types = np.append(corpus.types, [len(corpus.words)] * 2)
    is_head, skipped = (np.append(x, False) for x in (words.are(heads), words.case == SYMBOL))
    possessive = skipped[types[tokens + 1]]
    possessive &= np.isin(corpus.chars[corpus.ends[tokens]], [ord("'"), ord("’")])
    head = np.minimum(tokens + 1 + possessive, len(corpus) - 1)
    together = corpus.sentence_of[head] == corpus.sentence_of[tokens]
    known = (words.medical | (words.usage > 0))[corpus.types[tokens]]
    return known & together & is_head[types[tokens + 1 + possessive]]


def carry(
    corpus: Corpus, words: Words, chances: Array, labels: Array, known: frozenset[str]
) -> None:
    """Label the other uses of the words that are labelled, and the uses of `known` names."""
    types, owners = corpus.types, corpus.document_of
    lengths = corpus.per_type(len, np.int32)
    hidden = np.flatnonzero(labels >= 0)
    sure, word = hidden[chances[hidden] >= _SURE], types[hidden[chances[hidden] >= _SURE]]
    lettered = (words.case != SYMBOL) & (words.case != NUMERIC) & (lengths > 1)
    telling = np.select(
        [labels[sure] == NAME, labels[sure] == PLACE, labels[sure] == ID],
        [
            (lettered & ~words.grammatical & ~words.are("title|credential"))[word],
            (lettered & ~words.in_dictionary & (words.cue == 0))[word],
            ((words.case == NUMERIC) & (lengths > 4))[word],
        ],
        False,
    )
    sources = sure[telling]

    spelt = spelling(corpus)["word"][0]  # alike for any letter case
    listed = corpus.per_type(known.__contains__, bool, lower=True) & lettered if known else None
    sought = np.isin(spelt, spelt[types[sources]])
    uses = np.flatnonzero((sought if listed is None else sought | listed)[types] & (labels == NONE))
    found = dict(zip(_keys(corpus, spelt, sources), labels[sources].tolist(), strict=True))
    carried = np.array([found.get(key, NONE) for key in _keys(corpus, spelt, uses)], np.int8)
    if listed is not None:
        carried[listed[types[uses]]] = NAME
    fitting = (carried >= 0) & _read_as_names(corpus, words, chances, uses)
    labels[uses[fitting]] = carried[fitting]

    documents: dict[str, set[int]] = defaultdict(set)
    names = sources[labels[sources] == NAME]
    for each, owner in zip(types[names].tolist(), owners[names].tolist(), strict=True):
        documents[corpus.lower[each]].add(owner)
    labels[_run_together(corpus, words.strange & (lengths <= _LONGEST_WORD), documents, known)] = (
        NAME
    )


def _keys(corpus: Corpus, spelt: Array, tokens: Array) -> list[int]:
    keys: list[int] = (
        spelt[corpus.types[tokens]] + corpus.document_of[tokens].astype(np.uint64)
    ).tolist()
    return keys


def _read_as_names(corpus: Corpus, words: Words, chances: Array, uses: Array) -> Array:
    """Mr Parkinson may have Parkinson's disease, and Mrs Long a long history."""
    types = corpus.types[uses]
    case, chance = words.case[types], chances[uses]
    ambiguous = (words.in_dictionary | words.medical | (words.usage > 0) | (words.cue > 0))[types]
    opening = corpus.sentences[corpus.sentence_of[uses]] == uses
    marked = (case == CAPITALISED) & ~opening & ~words.medical[types] & (words.cue[types] == 0)
    least = np.where((case == LOWER) | (case == CAPITALS), 5 * _CONCEIVABLE, _CONCEIVABLE)
    as_name = ~ambiguous | marked | (chance >= least)
    return as_name & ~eponyms(corpus, words, uses, "eponym head")


def _run_together(
    corpus: Corpus, strange: Array, documents: dict[str, set[int]], known: frozenset[str]
) -> list[int]:
    """The tokens of strange words that start or end with a name: MrHalloran, jhalloran."""
    homes: dict[int, list[set[int]]] = {}
    everywhere = np.zeros(len(strange), bool)
    for each in np.flatnonzero(strange).tolist():
        word = corpus.lower[each]
        sizes = range(_SHORTEST_PART, len(word))
        parts = [part for size in sizes for part in (word[:size], word[-size:])]
        if within := [documents[part] for part in parts if part in documents]:
            homes[each] = within
        written = corpus.words[each]
        joined = not written[1:].islower() and not written.isupper()
        everywhere[each] = joined and bool(_TITLED.match(written) or known.intersection(parts))
    chosen = everywhere.copy()
    chosen[list(homes)] = True
    tokens = np.flatnonzero(chosen[corpus.types])
    rows = zip(
        *(x.tolist() for x in (tokens, corpus.types[tokens], corpus.document_of[tokens])),
        strict=True,
    )
    return [
        token
        for token, each, owner in rows
        if everywhere[each] or any(owner in owners for owners in homes[each])
    ]
