"""The words that terms are made of, and the key under which a term's variants fold.

A word is a token, or tokens that hyphens hold together. A phrase's key is a polynomial hash of its
folded letters with nothing between the words, so "x-ray", "X ray" and "xrays" share a key, and any
phrase's key follows from its words' hashes without a string being made.
"""

import functools
from dataclasses import dataclass, replace

import numpy as np

from clinterm.base.files import listed
from clinterm.base.index import Index, find_slot
from clinterm.base.kernels import Array, inline, kernel, mix, pack_strings
from clinterm.mining.columns import first_seen
from clinterm.tagging.pos import Tag
from clinterm.text.corpus import Corpus
from clinterm.text.english import american
from clinterm.text.lemmas import lemma
from clinterm.text.tokens import NEWLINE, SPACE, TOUCHING

IS_FUNCTION = np.isin(
    np.arange(len(Tag)), [Tag.DET, Tag.ADP, Tag.CONJ, Tag.PRON, Tag.PUNCT, Tag.OTHER]
)
_BASE = np.uint64(0x2545F4914F6CDD1D)
_LONGEST_WORD = 100  # characters; more is a code, a sequence or a broken file
_PLURALS = ("s", "ae", "i", "a", "men", "eet", "eeth", "ice", "ildren")
_HYPHEN, _POSSESSIVE, _PLUS, _DOT, _INITIAL, _LOWER, _NUMERAL, _STOP_WORD = (
    1 << bit for bit in range(8)
)
_MARKS = {"-": _HYPHEN, "'s": _POSSESSIVE, "+": _PLUS, ".": _DOT}


@functools.cache
def stop_words() -> frozenset[str]:
    return frozenset(word for line in listed("stop_words.txt") for word in line.split())


@functools.lru_cache(1 << 16)
def _described(spelling: str, lower: str) -> tuple[str, int]:
    """A token's letters with case, number and spelling folded, and what kind of token it is."""
    if mark := _MARKS.get(lower):
        return "+" * (mark == _PLUS), mark
    kind = _STOP_WORD * (lower in stop_words()) | _LOWER * spelling.islower()
    kind |= _INITIAL * (len(spelling) == 1 and spelling.isupper()) | _NUMERAL * lower[0].isdigit()
    if len(spelling) > 2 and spelling[-1] == "s" and spelling[-2].isupper():  # ECGs
        return lower[:-1], kind
    if spelling.isupper() and len(spelling) < 4:  # CTS is not the plural of CT
        return lower, kind
    return american(lemma(lower) if lower.endswith(_PLURALS) else lower), kind


@kernel
def _concatenate(table: Array, types: Array, firsts: Array, stops: Array) -> Array:
    """Each range's hash and power of the base, from those of its parts."""
    joined = np.empty((len(firsts), 2), np.uint64)
    for item in range(len(firsts)):
        code, power = np.uint64(0), np.uint64(1)
        for at in range(firsts[item], stops[item]):
            code = code * table[types[at], 1] + table[types[at], 0]
            power *= table[types[at], 1]
        joined[item, 0], joined[item, 1] = code, power
    return joined


def _concatenated(table: Array, types: Array, firsts: Array, stops: Array) -> Array:
    return _concatenate(table, *(np.asarray(each, np.int32) for each in (types, firsts, stops)))


@inline
def key_of(code: np.uint64) -> np.uint64:
    """Scramble polynomial hashes, whose low bits are too regular for a hash table."""
    return mix(code, 0)


@kernel
def _keys(hashes: Array) -> Array:
    keys = np.empty(len(hashes), np.uint64)
    for item in range(len(hashes)):
        keys[item] = key_of(hashes[item, 0])
    return keys


@dataclass(frozen=True)
class WordColumns:
    """Words in columns. `joined` has one more row, which is false."""

    table: Array  # for each type, its hash and the base to the power of its length
    types: Array
    tags: Array
    joined: Array  # whether a term may run on from the word before

    def __len__(self) -> int:
        return len(self.types)

    @property
    def is_function(self) -> Array:
        return IS_FUNCTION[self.tags]

    def type_keys(self) -> Array:
        return _keys(self.table)

    def keys(self, firsts: Array, stops: Array) -> Array:
        return _keys(_concatenated(self.table, self.types, firsts, stops))

    def has_content_ends(self, firsts: Array, stops: Array) -> Array:
        return ~IS_FUNCTION[self.tags[firsts]] & ~IS_FUNCTION[self.tags[stops - 1]]

    def find(self, terms: Index, longest: int) -> tuple[Array, Array, Array]:
        """Every occurrence of the terms: its first word, the word after its last, and its row."""
        found = np.empty((3, longest * len(self)), np.int32)
        arrays = (self.table, self.types, self.is_function, self.joined)
        firsts, stops, rows = found[:, : _find(*arrays, terms.slots, terms.keys, longest, found)]
        return firsts, stops, rows


@kernel
def _find(
    table: Array,
    types: Array,
    is_function: Array,
    joined: Array,
    slots: Array,
    keys: Array,
    longest: int,
    found: Array,
) -> int:
    count = 0
    for first in range(len(types)):
        if is_function[first]:  # nor is "a typical" an occurrence of "atypical"
            continue
        code = np.uint64(0)
        for last in range(first, first + longest):
            code = code * table[types[last], 1] + table[types[last], 0]
            row = -1 if is_function[last] else slots[find_slot(slots, keys, key_of(code))]
            if row >= 0:
                found[0, count], found[1, count], found[2, count] = first, last + 1, row
                count += 1
            if not joined[last + 1]:
                break
    return count


@dataclass(frozen=True)
class Prose(WordColumns):
    """A batch's words, and where they stand in its text."""

    text: str
    starts: Array
    ends: Array
    sentences: Array  # the word at which each starts, then the number of words
    sentence_documents: Array

    @property
    def sentence_of(self) -> Array:
        return np.repeat(np.arange(len(self.sentences) - 1), np.diff(self.sentences))

    @property
    def document_of(self) -> Array:
        return np.repeat(self.sentence_documents, np.diff(self.sentences))

    def without(self, sentences: Array) -> "Prose":
        """With the marked sentences made into punctuation, which no term holds."""
        muted = np.repeat(sentences, np.diff(self.sentences))
        tags = np.where(muted, np.uint8(Tag.PUNCT), self.tags)
        return replace(self, tags=tags, joined=self.joined & ~np.append(muted, False))


def _glued(corpus: Corpus, kinds: Array, tags: Array, solid: Array) -> tuple[Array, Array]:
    """Whether each token belongs to the word before it, and whether it is a hyphen that parts two.

    "drug-induced" is two words, so that the drug is found too.
    """
    kinds, tags, solid = (np.pad(each, 1) for each in (kinds, tags, solid))
    gaps = np.pad(corpus.gaps, 1, constant_values=NEWLINE)
    before, here, after = slice(None, -2), slice(1, -1), slice(2, None)
    suffixed = solid[before] & (gaps[here] == TOUCHING)
    sizes = np.pad(corpus.ends - corpus.starts, 1)
    hyphen = suffixed & (kinds[here] == _HYPHEN) & solid[after] & (gaps[after] == TOUCHING)
    parts = hyphen & (tags[before] == Tag.NOUN) & (sizes[before] > 1) & (sizes[after] > 3)
    parts &= (tags[after] == Tag.PARTICIPLE) | (tags[after] == Tag.ADJ)
    species = suffixed & (kinds[here] == _DOT) & (kinds[before] & _INITIAL > 0)  # C. difficile
    species &= (kinds[after] & _LOWER > 0) & (gaps[after] <= SPACE) & (sizes[after] > 3)
    species &= ~IS_FUNCTION[tags[after]]
    links = (hyphen & ~parts) | species
    charge = (kinds[here] == _PLUS) & (gaps[after] != TOUCHING) & (kinds[before] & _NUMERAL == 0)
    glued = links | (suffixed & (charge | (kinds[here] == _POSSESSIVE)))
    glued[1:] |= links[:-1]
    return glued, parts


def read_words(corpus: Corpus, tags: Array, barred: Array, text: str) -> tuple[Prose, Array, Array]:
    """The corpus's words, less those with a barred token, and each word's range of tokens."""
    described = list(map(_described, corpus.words, corpus.lower))
    kinds = np.array([kind for _, kind in described], np.uint8)[corpus.types]
    solid = corpus.is_word[corpus.types] | barred
    glued, parts = _glued(corpus, kinds, np.where(barred, np.uint8(Tag.OTHER), tags), solid)
    edges = np.append(np.flatnonzero(~glued), len(corpus)).astype(np.int32)
    barred_before = np.append(0, np.cumsum(barred))[edges]
    sizes = corpus.ends[edges[1:] - 1] - corpus.starts[edges[:-1]]
    kept = solid[edges[:-1]] & (np.diff(barred_before) == 0) & (sizes <= _LONGEST_WORD)
    firsts, stops = edges[:-1][kept], edges[1:][kept]

    chars, bounds = pack_strings([*(letters for letters, _ in described), "-"])
    letters = np.c_[chars, np.full(len(chars), _BASE)]
    table = _concatenated(letters, np.arange(len(chars)), bounds[:-1], bounds[1:])
    types = corpus.types.copy()
    ends_in_digit = corpus.chars[corpus.ends[:-2] - 1] - np.uint32(ord("0")) < 10
    in_range = ends_in_digit & (kinds[1:-1] == _HYPHEN) & (kinds[2:] & _NUMERAL > 0)
    types[1:-1][in_range] = len(described)  # T1-2 is not T12
    hashes = _concatenated(table, types, firsts, stops)
    index = Index()
    word_types = index.add(_keys(hashes))

    sentence_of = corpus.sentence_of[firsts]
    gaps, following = corpus.gaps[firsts[1:]], firsts[1:]
    adjacent = (following == stops[:-1]) & ((gaps == SPACE) | (gaps == NEWLINE))
    joined = np.zeros(len(firsts) + 1, bool)
    joined[1:-1] = adjacent | ((following == stops[:-1] + 1) & parts[following - 1])
    joined[1:-1] &= sentence_of[1:] == sentence_of[:-1]
    prose = Prose(
        hashes[first_seen(word_types, 0)],
        word_types,
        _word_tags(tags, kinds, firsts, stops),
        joined,
        text,
        corpus.starts[firsts],
        corpus.ends[stops - 1],
        np.searchsorted(firsts, corpus.sentences).astype(np.int32),
        corpus.document_of[corpus.sentences[:-1]],
    )
    return prose, firsts, stops


def _word_tags(tags: Array, kinds: Array, firsts: Array, stops: Array) -> Array:
    """A word has its last token's tag, where that can be a compound's."""
    last, single = tags[stops - 1], stops - firsts == 1
    numeric = (kinds[firsts] & _NUMERAL > 0) & (single | (kinds[stops - 1] & _NUMERAL > 0))
    modifies = (last == Tag.ADJ) | (last == Tag.PARTICIPLE)
    compound = np.where(modifies, np.uint8(Tag.ADJ), np.uint8(Tag.NOUN))
    alone = np.where(kinds[firsts] & _STOP_WORD > 0, np.uint8(Tag.OTHER), last)
    stem = (stops - firsts == 2) & (kinds[stops - 1] == _POSSESSIVE) & IS_FUNCTION[tags[firsts]]
    word_tags = np.where(single, alone, np.where(stem, tags[firsts], compound))  # "it's"
    return np.where(numeric, np.uint8(Tag.NUM), word_tags)


def phrase_words(phrases: list[str]) -> Prose:
    """The words of phrases that stand alone, such as terms. Each phrase is one document."""
    corpus = Corpus(phrases)
    nouns = np.full(len(corpus), Tag.NOUN, np.uint8)
    return read_words(corpus, nouns, np.zeros(len(corpus), bool), corpus.text)[0]


def phrase_keys(phrases: list[str]) -> Array:
    words = phrase_words(phrases)
    bounds = np.searchsorted(words.document_of, np.arange(len(phrases) + 1))
    return words.keys(bounds[:-1], bounds[1:])
