"""The index by which linking finds names that are only like a mention. It is part of a lexicon."""

from array import array
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from clinterm.base.archive import Arrays
from clinterm.base.kernels import Array, bounds_of, hash_strings, pack_strings
from clinterm.lexicon.bags import Bags
from clinterm.lexicon.keys import Keys
from clinterm.lexicon.roots import listed_words, root, words_of
from clinterm.lexicon.strings import Strings

LIGHT = 0.25  # the importance of "disease" and "syndrome", beside 1 for other words
_TRIGRAMS = 1 << 15
_SHORTEST_RESPELT = 5
_SCATTER = np.uint64(0x9E3779B97F4A7C15)


class NameIndex(NamedTuple):
    """`names` has a bag of words for each entry; `spellings`, a bag of trigrams for each word."""

    words: Keys
    roots: Keys
    written: Strings  # the words, by row
    names: Bags
    spellings: Bags
    usages: Keys  # each concept with each root that any of its names has

    @classmethod
    def of(cls, forms: Iterable[str], concepts: Array, labels: Array, priors: Array) -> "NameIndex":
        """From each entry's normal form, concept, label and prior."""
        numbers: dict[str, int] = {}
        members, sizes = array("i"), array("i")
        for form in forms:
            words = words_of(form)
            members.extend([numbers.setdefault(word, len(numbers)) for word in words])
            sizes.append(len(words))
        vocabulary, rows = _keyed(list(numbers))
        written = [""] * vocabulary.size
        for word, row in zip(numbers, rows.tolist(), strict=True):
            written[row] = word
        roots, root_of = _keyed(list(map(root, written)))
        importance = np.ones(roots.size)
        for group, value in (("light", LIGHT), ("ignored", 0)):
            listed = roots.find(hash_strings(list(map(root, listed_words()[group]))))
            importance[listed[listed >= 0]] = value
        spelt = rows[np.frombuffer(members, np.int32)]
        counts = np.frombuffer(sizes, np.int32)
        names = Bags.of(counts, spelt, root_of, importance, labels, priors, posted=2)
        usages = Keys.of(usage(np.repeat(concepts, counts), root_of[spelt]))
        return cls(vocabulary, roots, Strings.of(written), names, _spellings(written), usages)

    def to_arrays(self) -> dict[str, Arrays]:
        return {f"index_{name}": part._asdict() for name, part in self._asdict().items()}

    @classmethod
    def from_arrays(cls, parts: dict[str, Arrays], entries: int, labels: int) -> "NameIndex":
        kinds = cls.__annotations__.items()
        index = cls(*(kind(**parts[f"index_{name}"]) for name, kind in kinds))
        if not (
            all(part.is_sound() for part in (index.words, index.roots, index.written, index.usages))
            and index.names.is_sound(labels)
            and index.spellings.is_sound(1)
            and len(index.names.kinds) == entries
            and len(index.names.weights) == index.roots.size
            and len(index.spellings.weights) == _TRIGRAMS
            and len(index.names.token_of) == len(index.spellings.kinds) == index.words.size
            and index.written.size == index.words.size
        ):
            raise ValueError("not an index")
        return index


def usage(concepts: Array, roots: Array) -> Array:
    """A hash of each pair."""
    pairs = (concepts.astype(np.uint64) << 32 | roots.astype(np.uint32)) * _SCATTER
    return (pairs ^ pairs >> 32) * _SCATTER


def _keyed(words: Sequence[str]) -> tuple[Keys, Array]:
    hashes = hash_strings(words)
    keys = Keys.of(hashes)
    return keys, keys.find(hashes)


def trigrams(words: Sequence[str]) -> tuple[Array, Array]:
    """The bounds of each word's trigrams, and their numbers. Short words have none."""
    padded = [f" {word} " if len(word) >= _SHORTEST_RESPELT else "" for word in words]
    chars, bounds = pack_strings(padded)
    numbers = (chars[:-2] * 1021 + chars[1:-1] * 31 + chars[2:]) % _TRIGRAMS
    within = chars[1:-1] != ord(" ")
    counts = np.maximum(np.diff(bounds) - 2, 0)
    return bounds_of(counts).astype(np.int32), numbers[within].astype(np.int32)


def _spellings(words: list[str]) -> Bags:
    bounds, numbers = trigrams(words)
    each = np.arange(_TRIGRAMS, dtype=np.int32)
    kinds, priors = np.zeros(len(words)), np.ones(len(words))
    return Bags.of(np.diff(bounds), numbers, each, np.ones(_TRIGRAMS), kinds, priors, posted=5)
