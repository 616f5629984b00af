"""The terminology's names, by key, and the senses that some words of a mention can have."""

import functools
import operator
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from clinterm.base.index import Index, find_slot
from clinterm.base.kernels import Array, kernel
from clinterm.terminology.words import Word, key_of, word, words_of
from clinterm.text.english import is_ordinary

NAME, SYNONYM, OBLIQUE, TAIL_NAME, TAIL_SYNONYM = range(5)  # ranks
# How closely words agree with a name that has their key.
AS_WRITTEN, AS_SPELT, INFLECTED, REORDERED, DERIVED = range(5)

_CUED = re.compile(r"(.*?) *\[([^\[\]]*)\]")
_MOST_WORDS = 9  # that are tried in every combination
_MASK_BITS = 62
_FORMS = operator.attrgetter("text", "spelt", "base")
_VERBAL = ("ing", "ings", "ed")
_ADJECTIVE = re.compile("(?:ic|ous|ed|al|ive)$")


class Sense(NamedTuple):
    """One name of one concept."""

    concept: str
    label: str
    rank: int
    cues: Sequence[str]  # if there are any, one of these words must be near
    text: str  # the name's words as `Word` has them, each list joined by spaces
    spelt: str
    base: str
    terms: Sequence[str] = ()  # HPO's codes for this name, where they are not the concept's


def sense_of(name: str, concept: str, label: str, rank: int) -> tuple[int, Sense]:
    """A name's key and sense. Cue words may follow it in square brackets."""
    cues: Iterable[str] = ()
    if name[-1] == "]" and (cued := _CUED.fullmatch(name)):
        name, cues = cued[1], (each.base for each in words_of(cued[2]))
    words = [each for each in words_of(name) if each.key]
    if name.startswith("A "):  # "A scan": no name begins with an article
        words.insert(0, word("A"))
    return key_of(words), Sense(concept, label, rank, sorted(set(cues)), *forms_of(words))


def forms_of(words: Sequence[Word]) -> tuple[str, str, str]:
    if len(words) == 1:
        return _FORMS(words[0])
    texts, spelt, bases = zip(*map(_FORMS, words), strict=True) if words else [()] * 3
    return " ".join(texts), " ".join(spelt), " ".join(bases)


class Names:
    """`rows` numbers the keys, and `senses_at` gives a row's senses."""

    def __init__(
        self,
        rows: dict[int, int],
        senses_at: Callable[[int], Iterable[Sequence[Any]]],
        word_keys: set[int],
    ) -> None:
        self.rows, self.word_keys = rows, word_keys
        self.senses = functools.cache(lambda key: list(map(Sense._make, senses_at(rows[key]))))

    @classmethod
    def of(cls, senses: Iterable[tuple[int, Sense]]) -> "Names":
        by_key = defaultdict(list)
        for key, sense in senses:
            if key:
                by_key[key].append(sense)
        groups = list(by_key.values())
        texts = {text for group in groups for sense in group for text in sense.text.split()}
        rows = {key: row for row, key in enumerate(by_key)}
        return cls(rows, groups.__getitem__, {word(text).key for text in texts})

    def among(self, words: Sequence[Word]) -> list[list[int]]:
        """Each name that some of the words make up.

        It has a bit mask of its words, its key, and a mask of those that stand for a wider word.
        """
        usable: list[int] = []
        for at, each in enumerate(words[:_MASK_BITS]):
            if each.wider or each.key in self.word_keys:
                usable += 1 << at, each.key, each.wider
        if not usable:
            return []
        found: list[list[int]] = _named_sets(np.array(usable, np.int64), *self._table).tolist()
        return found

    @functools.cached_property
    def _table(self) -> tuple[Array, Array]:
        index = Index(np.fromiter(self.rows, np.uint64, len(self.rows)))
        return index.slots, index.keys

    def matching(self, key: int, words: Sequence[Word]) -> list[tuple[int, Sense]]:
        """The senses that these words can have, each with its closeness, the closest first."""
        text, spelt, base = forms_of(words)
        found = []
        for sense in self.senses(key):
            if (closeness := _closeness(sense, text, spelt, base)) >= 0:
                found.append((closeness, sense))
        if len(found) > 1:
            start = spelt[:4]  # "inguinal hernias" is closer to its singular than to "groin hernia"
            found.sort(key=lambda x: (x[0], not x[1].cues, x[1].spelt[:4] != start, x[1].rank))
        return found


@kernel
def _named_sets(words: Array, slots: Array, names: Array) -> Array:
    """The sets of words whose keys add up to a name's. A word is a bit, a key and a wider key."""
    sets = np.empty((3 ** min(len(words) // 3, _MOST_WORDS), 3), np.int64)
    sets[0, 0] = sets[0, 1] = sets[0, 2] = 0
    size = 1
    for at in range(0, min(len(words), 3 * _MOST_WORDS), 3):
        bit, before = words[at], size
        for is_wider in range(2 if words[at + 2] and before < 1 << _MOST_WORDS else 1):
            for row in range(before):
                sets[size, 0] = sets[row, 0] | bit
                sets[size, 1] = sets[row, 1] + words[at + 1 + is_wider]
                sets[size, 2] = sets[row, 2] | bit * is_wider
                size += 1
    count = 0
    for row in range(1, size):
        if slots[find_slot(slots, names, np.uint64(sets[row, 1]))] >= 0:
            for column in range(3):
                sets[count, column] = sets[row, column]
            count += 1
    return sets[:count]


def _closeness(sense: Sense, text: str, spelt: str, base: str) -> int:
    """-1 if the words have the name's key by accident."""
    if text == sense.text:
        return AS_WRITTEN
    if " " not in sense.text and not sense.text[1:].islower() and sense.text.isalpha():
        # An acronym has no inflection but a small s, and ALL is not "all".
        if text == f"{sense.text}s":
            return INFLECTED
        if spelt != sense.spelt or (is_ordinary(spelt) and not text.isupper() and len(text) > 2):
            return -1
    if spelt == sense.spelt:
        return AS_SPELT
    if base == sense.base:
        if " " not in base and sense.spelt.endswith(_VERBAL) and not spelt.endswith(_VERBAL):
            return -1  # a tear is not tearing
        return -1 if len(text) < 5 and text.isupper() and not is_ordinary(spelt) else INFLECTED
    if " " not in base:
        if sense.text.istitle() and sense.rank < OBLIQUE:
            return -1  # a brand has no adjective: "focal" is not Focalin
        return DERIVED if _ADJECTIVE.search(spelt) and not _ADJECTIVE.search(sense.spelt) else -1
    ours, theirs = base.split(), sense.base.split()
    if sorted(ours) == sorted(theirs):
        return REORDERED
    # An eponym has no derived forms: "severe disease" is not Sever disease.
    pairs = zip(sense.text.split(), theirs, strict=False)
    return (
        -1
        if any(each.istitle() and own not in ours for each, own in pairs if sense.rank < OBLIQUE)
        else DERIVED
    )
