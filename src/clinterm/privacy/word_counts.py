"""How a batch uses each of its words, which is what the second guard judges them by."""

import functools
import zlib
from dataclasses import dataclass
from itertools import compress

import numpy as np

from clinterm.base.arrays import expand_ranges
from clinterm.base.kernels import Array, kernel
from clinterm.lexicon.builtin import builtin
from clinterm.lexicon.lexicon import Lexicon
from clinterm.privacy.marginals import identifier_model
from clinterm.privacy.passages import passages
from clinterm.privacy.propagation import eponyms
from clinterm.privacy.words import CAPITALISED, CAPITALS, FAMILIAR, GIVEN, LOWER, WordTraits
from clinterm.text.corpus import Corpus

ENOUGH = 3  # documents
# Uses of a word: in identifiers; outside them; as a name; as a missed first name; and as no name.
KINDS_OF_USE = 5
_FIRST_NAME = GIVEN | FAMILIAR
_DISEASES = "disease syndrome esophagus palsy lymphoma thyroiditis phenomenon".split()


@dataclass(frozen=True)
class WordCounts:
    """What one batch says about its word types, in lower case."""

    words: list[str]
    sources: Array  # [word, ENOUGH]: hashes of documents or patients that use it openly, or 0
    uses: Array  # [word, kind of use]
    medical: list[str]  # those that the lexicon knows, which a batch looks up all at once
    pairs: set[tuple[str, str]]  # neighbours in a medical term, one of which could be a name


@kernel
def note_sources(rows: Array, sources: Array, held: Array) -> None:
    """Put each source in a free place of its row, unless it is there already."""
    for item in range(len(rows)):
        for place in range(ENOUGH):
            if held[rows[item], place] == 0 or held[rows[item], place] == sources[item]:
                held[rows[item], place] = sources[item]
                break


def count_words(
    corpus: Corpus, hidden: Array, lexicon: Lexicon, patient_column: str | None = None
) -> WordCounts:
    """`hidden` is a mask of the tokens. Copies of a text, and one patient's letters, count once."""
    types, size = corpus.types, len(corpus.words)
    sources = np.zeros((size, ENOUGH), np.uint32)
    owners = _owners(corpus, hidden, patient_column)
    note_sources(types[~hidden], owners[corpus.document_of[~hidden]], sources)

    words = identifier_model().words(corpus)
    everyday = (words.case == LOWER) & words.in_dictionary
    suspects, given = _may_be_names(corpus, words)
    doubted = words.listed > 0
    doubted[types[hidden]] = True
    termed, pairs = _in_terms(corpus, words, doubted & words.lettered & ~words.joining, hidden)
    bare = ~(termed | hidden)[suspects]
    names = suspects[bare]
    plain = ~hidden & ~termed
    plain[names] = False
    names = np.append(names, np.flatnonzero(hidden & (words.listed > 0)[types]))
    joining = everyday & (words.listed == 0)  # the "of" in a date is not used as a name
    kinds = (hidden & ~joining[types], ~hidden, names, suspects[bare & given], plain)
    uses = np.stack([np.bincount(types[each], minlength=size) for each in kinds], axis=1)
    known = list(compress(corpus.lower, lexicon.knows(corpus).tolist()))
    return WordCounts(corpus.lower, sources, uses, known, pairs)


def _may_be_names(corpus: Corpus, words: WordTraits) -> tuple[Array, Array]:
    """The uses of known names that do not read as ordinary words, and which are first names."""
    listed = (words.listed > 0) & ~words.grammatical & words.lettered
    tokens = np.flatnonzero(listed[corpus.types])
    types, after = corpus.types[tokens], corpus.types[np.minimum(tokens + 1, len(corpus) - 1)]
    # Medical text writes "mark" and "ANA" as words of its own, but not "john".
    chiefly = (words.usage != LOWER) & (words.usage != CAPITALS) & (words.cue == 0)
    chiefly = (chiefly & ((words.listed & FAMILIAR > 0) | ~words.in_dictionary))[types]
    given = ((words.listed & _FIRST_NAME == _FIRST_NAME) & (words.cue == 0))[types]
    capitalised = words.case[types] == CAPITALISED
    opening = corpus.sentences[corpus.sentence_of[tokens]] == tokens
    marked = (
        capitalised | (words.case[types] == CAPITALS) | passages(corpus, words).caseless[tokens]
    )
    owning = words.possessive[after] & (words.cue == 0)[types]
    acting = given & words.are("doing|word is|word was|word has|word had")[after]
    named = (capitalised & (~opening | acting)) | (marked & (chiefly | owning))
    return tokens[named], (given & (chiefly | owning))[named]


def _in_terms(
    corpus: Corpus, words: WordTraits, doubted: Array, hidden: Array
) -> tuple[Array, set[tuple[str, str]]]:
    """The open uses of doubted words that are in a medical term, and each with its neighbour there.

    A lexicon may list "Barrett" or "Graves" alone, which shows nothing. The term must have another
    word, as "Barrett's oesophagus" has, or be a possessive that owns nothing: "known Barrett's".
    """
    types, last = corpus.types, len(corpus) - 1
    matches = builtin().exact.match(corpus)
    which, inner = expand_ranges(matches.firsts, matches.stops)
    worded = corpus.is_word[types[inner]]
    which, inner = which[worded], inner[worded]
    linked = np.flatnonzero(which[1:] == which[:-1])
    lefts, rights = inner[linked], inner[linked + 1]

    tokens = np.flatnonzero(doubted[types] & ~hidden)
    owning = words.possessive[types[np.minimum(tokens + 1, last)]]
    nexts = np.minimum(tokens + 1 + owning, last)
    nexts = np.minimum(nexts + (corpus.chars[corpus.starts[nexts]] == ord("'")), last)  # Graves'
    headed = eponyms(corpus, words, tokens) & (words.medical | (words.usage > 0))[types[tokens]]
    alone = owning & ~(words.lettered & ~words.joining)[types[nexts]]
    alone &= ~words.are("word at|word to")[types[tokens - 1]]  # staying at Wilson's
    alone[alone] = [_names_a_disease(corpus.lower[each]) for each in types[tokens[alone]].tolist()]
    lefts = np.concatenate([lefts, tokens[headed], tokens[alone]])
    rights = np.concatenate([rights, nexts[headed], tokens[alone] + 1])
    kept = (doubted[types[lefts]] | doubted[types[rights]]) & ~hidden[lefts] & ~hidden[rights]
    lefts, rights = lefts[kept], rights[kept]
    termed = np.zeros(len(corpus), bool)
    termed[lefts] = termed[rights] = True
    pairs = set(zip(types[lefts].tolist(), types[rights].tolist(), strict=True))
    return termed, {(corpus.lower[left], corpus.lower[right]) for left, right in pairs}


@functools.lru_cache(1 << 12)
def _names_a_disease(surname: str) -> bool:
    rows = builtin().exact.find([f"{surname}'s {head}" for head in _DISEASES])
    return bool(max(rows) >= 0)


def _owners(corpus: Corpus, hidden: Array, patient_column: str | None) -> Array:
    """A hash of each document's patient or, failing that, of its words outside identifiers."""
    spelt = corpus.per_type(_checksum, np.uint32, lower=True) * corpus.is_word
    sums = np.append(np.uint32(0), np.cumsum(spelt[corpus.types] * ~hidden, dtype=np.uint32))
    owners = np.diff(sums[corpus.document_tokens])
    for at, document in enumerate(corpus.documents):
        if patient := document.columns.get(patient_column or "", "").strip():
            owners[at] = _checksum(patient)
    return np.maximum(owners, 1)


def _checksum(text: str) -> int:
    return zlib.crc32(text.encode("utf-8", "surrogatepass"))
