"""An identifier found once is hidden wherever else its document writes it."""

import functools
import re
from collections import defaultdict

import numpy as np

from clinterm.base.arrays import among, first_true
from clinterm.base.index import Index
from clinterm.base.kernels import Array
from clinterm.privacy.marginals import ID, NAME, NONE, PLACE
from clinterm.privacy.passages import passages
from clinterm.privacy.words import CAPITALISED, GIVEN, NUMERIC, WordTraits
from clinterm.tagging.spelling import spelling
from clinterm.text.corpus import Corpus

_SURE = 0.6  # a word's label spreads to its repeats if its probability is at least this
_CONCEIVABLE = 0.002  # the probability that a repeat needs, if the word has another meaning too
_SHORTEST_PART, _LONGEST_PART = 4, 30  # letters of a name that is sought inside other words
_TITLED = re.compile(r"(?:Mrs?|Ms|Miss|Dr|Prof)[A-Z][a-z]")


def eponyms(corpus: Corpus, words: WordTraits, tokens: Array) -> Array:
    """Whether each of the tokens stands before a word such as "disease" or "'s sign".

    Some words make an eponym only of a surname: "Hartmann's operation", not "Grace's operation".
    """
    possessive = among(corpus.chars[corpus.ends[tokens]], (ord("'"), ord("’")))
    head = np.minimum(tokens + 1 + possessive, len(corpus) - 1)
    together = (corpus.sentence_of[head] == corpus.sentence_of[tokens]) & (head > tokens)
    owner = possessive & (words.listed & GIVEN > 0)[corpus.types[tokens]]
    heads = corpus.types[head]
    return together & (words.are("eponym head")[heads] | (words.are("weak head")[heads] & ~owner))


def propagate(
    corpus: Corpus, words: WordTraits, chances: Array, labels: Array, known: frozenset[str]
) -> None:
    """Label the other uses of the words that are labelled, and the uses of `known` names."""
    hidden = np.flatnonzero(labels >= 0)
    if not (len(hidden) or known or words.strange.any()):
        return
    types, spelt = corpus.types, spelling(corpus)["word"][0]  # alike for any letter case

    def in_document(tokens: Array) -> Array:
        return spelt[types[tokens]] + corpus.document_of[tokens].astype(np.uint64)

    sure = (chances[hidden] >= _SURE) | words.strange[types[hidden]]
    sources = _telling(corpus, words, labels, hidden[sure])
    listed = np.zeros(len(spelt), bool)
    if known:
        listed = corpus.per_type(known.__contains__, bool, lower=True) & ~words.are("name label")
    sought = listed | (Index(spelt[types[sources]]).find(spelt) >= 0)
    uses = np.flatnonzero(sought[types] & (labels == NONE))

    if len(uses):
        found = Index()
        rows = found.add(in_document(sources))
        label_of = np.full(found.size + 1, NONE, np.int8)  # the last is for words not found
        label_of[rows] = labels[sources]
        carried = np.where(listed[types[uses]], NAME, label_of[found.find(in_document(uses))])
        labels[uses] = np.where(_read_as_names(corpus, words, chances, uses), carried, NONE)

    joined = _run_together(corpus, words, sources[labels[sources] == NAME], known)
    labels[joined[labels[joined] == NONE]] = NAME


def _telling(corpus: Corpus, words: WordTraits, labels: Array, tokens: Array) -> Array:
    """Those of the labelled tokens that would identify by themselves."""
    types, lengths = corpus.types[tokens], corpus.ends[tokens] - corpus.starts[tokens]
    lettered = words.lettered[types] & (lengths > 1)
    kinds = {
        NAME: lettered & ~(words.grammatical | words.are("title|credential"))[types],
        PLACE: lettered & (~words.in_dictionary & (words.cue == 0))[types],
        ID: (words.case[types] == NUMERIC) & (lengths > 4),
    }
    return tokens[first_true([labels[tokens] == kind for kind in kinds], [*kinds.values()], False)]


def _read_as_names(corpus: Corpus, words: WordTraits, chances: Array, uses: Array) -> Array:
    """Whether each repeat of a name is that name, and not an eponym or an ordinary word.

    Mr Parkinson may have Parkinson's disease, and Mrs Long a long history.
    """
    types = corpus.types[uses]
    ambiguous = (words.in_dictionary | words.medical | (words.usage > 0) | (words.cue > 0))[types]
    capitalised = words.case[types] == CAPITALISED
    opening = corpus.sentences[corpus.sentence_of[uses]] == uses
    marked = capitalised & ~opening & (~words.medical & (words.cue == 0))[types]
    unmarked = np.where(passages(corpus, words).caseless[uses], 5 * _CONCEIVABLE, 0.15)
    conceivable = chances[uses] >= np.where(capitalised, _CONCEIVABLE, unmarked)
    eponym = eponyms(corpus, words, uses) & (words.medical | (words.usage > 0))[types]
    return (~ambiguous | marked | conceivable) & ~eponym


def _run_together(corpus: Corpus, words: WordTraits, names: Array, known: frozenset[str]) -> Array:
    """The tokens of strange words that start or end with a name: MrHalloran, jhalloran."""
    types, owners = corpus.types, corpus.document_of
    documents: dict[str, set[int]] = defaultdict(set)
    for each, owner in zip(types[names].tolist(), owners[names].tolist(), strict=True):
        documents[corpus.lower[each]].add(owner)
    homes: dict[int, list[set[int]]] = {}
    anywhere = np.zeros(len(corpus.words), bool)
    for each in np.flatnonzero(words.strange).tolist():
        written = corpus.words[each]
        parts = _ends_of(corpus.lower[each])
        if not documents.keys().isdisjoint(parts):
            homes[each] = [documents[part] for part in parts if part in documents]
        if not (written[1:].islower() or written.isupper()):
            anywhere[each] = bool(_TITLED.match(written)) or not known.isdisjoint(parts)
    sought = anywhere.copy()
    sought[list(homes)] = True
    tokens = np.flatnonzero(sought[types])
    uses = zip(types[tokens].tolist(), owners[tokens].tolist(), strict=True)
    named = [anywhere[each] or any(owner in home for home in homes[each]) for each, owner in uses]
    return tokens[np.array(named, bool)]


@functools.lru_cache(1 << 13)
def _ends_of(word: str) -> tuple[str, ...]:
    sizes = range(_SHORTEST_PART, min(len(word), _LONGEST_PART + 1))
    return tuple(part for size in sizes for part in (word[:size], word[-size:]))
