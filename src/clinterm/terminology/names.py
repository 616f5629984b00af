"""The terminology's names, by key, and the senses that some words of a mention can have."""

import functools
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from clinterm.terminology.words import Word, key_of, word, words_of
from clinterm.text.english import is_ordinary

NAME, SYNONYM, OBLIQUE, TAIL_NAME, TAIL_SYNONYM = range(5)  # ranks
# How closely words agree with a name that has their key.
AS_WRITTEN, AS_SPELT, INFLECTED, REORDERED, DERIVED = range(5)

_CUED = re.compile(r"(.*?) *\[([^\[\]]*)\]")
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
        return words[0][2:5]
    _, _, texts, spelt, bases, _ = zip(*words, strict=True) if words else [()] * 6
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
