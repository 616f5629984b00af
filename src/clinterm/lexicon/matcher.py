"""The matcher: finds a vocabulary's names in a corpus. It holds hashes, and no readable word."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from clinterm.base.archive import Arrays
from clinterm.base.kernels import (
    Array,
    hash_range,
    hash_ranges,
    hash_strings,
    inline,
    kernel,
    mix,
    pack_strings,
)
from clinterm.lexicon.keys import Keys, are_below, is_vector, row_of
from clinterm.lexicon.normalising import NORMALISATIONS, capitals
from clinterm.lexicon.profiles import PROFILE_WIDTH, profile_words
from clinterm.text.corpus import Corpus, per_corpus

LONGEST_NAME = 30  # words; this bounds the work at each token
CHUNK = 100_000  # names that are held as strings at a time
_SPACE = ord(" ")


class Matches(NamedTuple):
    """Token ranges in order of start, then end, with each one's type and its name's row."""

    firsts: Array
    stops: Array
    types: Array
    entries: Array


@inline
def _bit_of(bits: Array, state: Any) -> Any:
    return ((state >> np.uint64(32)) * np.uint64(8 * len(bits))) >> np.uint64(32)


@kernel
def _mark_prefixes(chars: Array, bounds: Array, bits: Array) -> None:
    for name in range(len(bounds) - 1):
        state = hash_range(chars, 0, 0, 0)
        for at in range(bounds[name], bounds[name + 1] - 1):
            state = mix(state, chars[at])
            if chars[at] == _SPACE:
                bit = np.int64(_bit_of(bits, state))
                bits[bit >> 3] |= 1 << (bit & 7)


@kernel
def _match(
    types: Array,
    sentences: Array,
    chars: Array,
    bounds: Array,
    hashes: Array,
    alone: Array,
    in_capitals: Array,
    buckets: Array,
    prints: Array,
    prefixes: Array,
    found: Array,
) -> int:
    """Fill `found` as far as it goes, and count the matches. `alone` is each type's own row."""
    count = 0
    for sentence in range(len(sentences) - 1):
        head, end = sentences[sentence], sentences[sentence + 1]
        for first in range(head, end):
            state, row, words = hashes[types[first]], alone[types[first]], 0
            for last in range(first, end):
                word = types[last]
                if bounds[word] == bounds[word + 1]:
                    if last == first:
                        break
                    continue
                if last > first:
                    for at in range(bounds[word], bounds[word + 1]):
                        state = mix(state, chars[at])
                    row = row_of(buckets, prints, state)
                elif in_capitals[word] >= 0:
                    # Beside another word in capitals, this is a heading: "ALL WOUNDS HEALED".
                    shouted = first > head and in_capitals[types[first - 1]] != -1
                    if not (shouted or (first + 1 < end and in_capitals[types[first + 1]] != -1)):
                        row = in_capitals[word]
                if row >= 0:
                    if count < found.shape[1]:
                        found[0, count], found[1, count], found[2, count] = first, last + 1, row
                    count += 1
                bit = np.int64(_bit_of(prefixes, state))
                words += 1
                if words == LONGEST_NAME or not prefixes[bit >> 3] >> (bit & 7) & 1:
                    break
    return count


@dataclass(frozen=True, eq=False)
class Matcher:
    """Names, each under one of `types`. A name of several types has a compound one, "a+b"."""

    normalisation: str
    types: tuple[str, ...]
    names: Keys
    name_types: Array
    prefixes: Array  # a Bloom filter of the names' first words, first two words, and so on
    words: Keys
    profiles: Array

    @classmethod
    def build(
        cls, terms: Sequence[str], types: Sequence[str], normalisation: str = "features"
    ) -> "Matcher":
        simple = sorted(set(types))
        numbers = {name: number for number, name in enumerate(simple)}
        kinds = np.fromiter(map(numbers.__getitem__, types), np.int32, len(types))
        forms = name_forms(terms, normalisation)
        return cls.from_forms(forms, kinds, simple, normalisation)

    @classmethod
    def from_forms(
        cls, forms: Sequence[str], kinds: Array, simple: Sequence[str], normalisation: str
    ) -> "Matcher":
        """From names in normal form, and each one's type as a position in `simple`."""
        prefixes = np.zeros(2 * len(forms) + 8, np.uint8)
        hashes: list[Array] = [np.empty(0, np.uint64)]
        words: list[Array] = [np.empty(0, np.uint64)]
        lengths: list[Array] = [np.empty(0, np.int32)]
        for start in range(0, len(forms), CHUNK):
            chars, bounds = pack_strings(forms[start : start + CHUNK])
            _mark_prefixes(chars, bounds, prefixes)
            cuts = np.append(0, np.flatnonzero(chars == _SPACE) + 1)
            hashes.append(hash_ranges(chars, bounds[:-1], bounds[1:]))
            lengths.append(np.diff(np.searchsorted(cuts, bounds)).astype(np.int32))
            words.append(hash_ranges(chars, cuts[:-1], cuts[1:]))
        keys, sizes = np.concatenate(hashes), np.concatenate(lengths)
        names = Keys.of(keys[sizes > 0])
        rows = names.find(keys)
        types, name_types = _compound(rows[sizes > 0], kinds[sizes > 0], simple, names.size)
        vocabulary, profiles = profile_words(np.concatenate(words), sizes, rows, kinds)
        return cls(normalisation, types, names, name_types, prefixes, vocabulary, profiles)

    def find(self, terms: Sequence[str]) -> Array:
        """The row of each whole term, or -1."""
        return self.find_forms(terms, list(map(NORMALISATIONS[self.normalisation], terms)))

    def find_forms(self, terms: Sequence[str], forms: Sequence[str]) -> Array:
        """As `find`, for a caller that has normalised the terms."""
        rows = self.names.find(hash_strings(forms))
        upper = [at for at, term in enumerate(terms) if term.isupper()]
        cased = self.names.find(hash_strings([capitals(terms[at]) for at in upper]))
        rows[upper] = np.where(cased >= 0, cased, rows[upper])
        return rows

    def match(self, corpus: Corpus) -> Matches:
        """Every occurrence of a name within a sentence, overlapping ones too."""
        return _matches(corpus, self)

    def word_profile(self, corpus: Corpus) -> Array:
        """For each word type, small codes for its place in the names: see `profiles`."""
        return self.profiles_of(_forms(corpus, self.normalisation).longest_words)

    def profiles_of(self, words: Array) -> Array:
        """The profiles of words in normal form, given as hashes."""
        rows = self.words.find(words)
        codes, known = np.zeros((len(rows), PROFILE_WIDTH), np.uint64), (rows >= 0).nonzero()[0]
        codes[known] = self.profiles.take(rows[known], axis=0)
        return codes

    def to_arrays(self) -> tuple[dict[str, Any], Arrays]:
        return {"normalisation": self.normalisation, "types": list(self.types)}, {
            "name_buckets": self.names.buckets,
            "name_prints": self.names.prints,
            "name_types": self.name_types,
            "prefixes": self.prefixes,
            "word_buckets": self.words.buckets,
            "word_prints": self.words.prints,
            "profiles": self.profiles,
        }

    @classmethod
    def from_arrays(cls, meta: dict[str, Any], arrays: Arrays) -> "Matcher":
        """Raises ValueError, KeyError or TypeError if they are not a matcher's."""
        matcher = cls(
            meta["normalisation"],
            tuple(map(str, meta["types"])),
            Keys(arrays["name_buckets"], arrays["name_prints"]),
            arrays["name_types"],
            arrays["prefixes"],
            Keys(arrays["word_buckets"], arrays["word_prints"]),
            arrays["profiles"],
        )
        if not (
            matcher.normalisation in NORMALISATIONS
            and matcher.names.is_sound()
            and matcher.words.is_sound()
            and matcher.name_types.shape == (matcher.names.size,)
            and matcher.name_types.dtype.kind == "u"
            and are_below(matcher.name_types, len(matcher.types))
            and is_vector(matcher.prefixes, np.uint8)
            and len(matcher.prefixes)
            and matcher.profiles.shape == (matcher.words.size, PROFILE_WIDTH)
        ):
            raise ValueError("not a matcher")
        return matcher


def name_forms(terms: Sequence[str], normalisation: str) -> list[str]:
    """The forms under which names are stored. The baseline ignores case altogether."""
    normalise = NORMALISATIONS[normalisation]
    if normalisation == "baseline":
        return list(map(normalise, terms))
    return [capitals(term) or normalise(term) for term in terms]


def _compound(
    rows: Array, kinds: Array, simple: Sequence[str], size: int
) -> tuple[tuple[str, ...], Array]:
    """The simple types followed by the compound ones, and each name's position among them."""
    rows, kinds = np.divmod(np.unique(rows.astype(np.int64) * len(simple) + kinds), len(simple))
    name_types = np.zeros(size, np.uint32)
    name_types[rows] = kinds
    shared = np.bincount(rows, minlength=size)[rows] > 1
    parts: dict[int, set[str]] = {}
    for row, kind in zip(rows[shared].tolist(), kinds[shared].tolist(), strict=True):
        parts.setdefault(row, set()).update(simple[kind].split("+"))
    numbers = {name: number for number, name in enumerate(simple)}
    for row, names in parts.items():
        name_types[row] = numbers.setdefault("+".join(sorted(names)), len(numbers))
    return tuple(numbers), name_types.astype(np.min_scalar_type(len(numbers)))


class _Forms(NamedTuple):
    """Each word type's normal form, as packed strings and as hashes."""

    chars: Array
    bounds: Array
    hashes: Array
    longest_words: Array  # a type such as HbA1c has several words


@functools.cache
def _remembering(normalisation: str) -> Callable[[str], str]:
    return functools.lru_cache(1 << 16)(NORMALISATIONS[normalisation])


@per_corpus
def _forms(corpus: Corpus, normalisation: str) -> _Forms:
    forms = list(map(_remembering(normalisation), corpus.words))
    chars, bounds = pack_strings(forms)
    hashes = hash_ranges(chars, bounds[:-1], bounds[1:])
    several = [at for at, form in enumerate(forms) if " " in form[:-1]]
    longest = hashes.copy()
    longest[several] = hash_strings([max(forms[at].split(), key=len) + " " for at in several])
    return _Forms(chars, bounds, hashes, longest)


@per_corpus
def _capitals(corpus: Corpus) -> tuple[list[int], Array, Array]:
    """The types that `capitals` gives a form, its hash, and whether they are words in earnest."""
    forms = {at: capitals(word) for at, word in enumerate(corpus.words) if word.isupper()}
    chosen = [at for at, form in forms.items() if form]
    long = np.array([len(corpus.words[at]) > 2 for at in chosen], bool)
    return chosen, hash_strings([forms[at] for at in chosen]), long


@per_corpus
def _matches(corpus: Corpus, matcher: Matcher) -> Matches:
    chars, bounds, hashes, _ = _forms(corpus, matcher.normalisation)
    chosen, keys, long = _capitals(corpus)
    rows = matcher.names.find(keys)
    in_capitals = np.full(len(hashes), -1, np.int32)  # -2: an ordinary word, in capitals
    in_capitals[chosen] = np.where((rows < 0) & long, -2, rows)
    inputs = (corpus.types, corpus.sentences, chars, bounds, hashes, matcher.names.find(hashes))
    room = len(corpus)
    while True:
        found = np.empty((3, room), np.int32)
        count = _match(*inputs, in_capitals, *matcher.names, matcher.prefixes, found)
        if count <= room:
            firsts, stops, entries = (row[:count].copy() for row in found)
            return Matches(firsts, stops, matcher.name_types[entries].astype(np.int32), entries)
        room = count
