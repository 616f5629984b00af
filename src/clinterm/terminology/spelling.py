"""Mending a misspelt word, toward a common word of the terminology and never toward a rare one."""

import functools
from collections.abc import Iterable

import marisa_trie

from clinterm.lexicon.roots import prefix_of
from clinterm.text.english import dictionary_form, zipf

_SHORTEST = 6  # letters: shorter words are too close to each other
_LONGEST = 30
_IN_USE = 2.2  # a word with this Zipf frequency was meant
_COMMONER = 0.5  # than a misspelling that is itself seen in print
_ALIKE = [set(group) for group in ("aeiouy", "scz", "ck", "mn", "td", "bp", "fv", "gj")]
_ENDINGS = ("ectomy", "ostomy", "otomy", "itis", "osis", "oma", "phagia", "phasia", "plasia")


def deletions(word: str) -> set[str]:
    """Two words that are one slip apart have one of these in common."""
    return {word, *(word[:at] + word[at + 1 :] for at in range(1, len(word)))}


def indexed(words: Iterable[str]) -> tuple[list[str], marisa_trie.Trie]:
    """What a `Speller` is made of."""
    chosen = sorted(word for word in words if len(word) >= _SHORTEST - 1 and word.isalpha())
    return chosen, marisa_trie.Trie(f"{x} {word}" for word in chosen for x in deletions(word))


class Speller:
    def __init__(self, words: Iterable[str], index: marisa_trie.Trie) -> None:
        self._words, self._index = set(words), index
        self.mended = functools.lru_cache(1 << 16)(self._mended)

    def knows(self, word: str) -> bool:
        """Whether a name of the core has this word, or its singular."""
        return word in self._words or word[:-1] in self._words

    def _mended(self, word: str) -> str | None:
        """The word that was meant by a lower-case word, if the core has no such word."""
        if not (_SHORTEST <= len(word) <= _LONGEST and word.isascii() and word.isalpha()):
            return None
        if (frequency := zipf(word)) >= _IN_USE or dictionary_form(word) or self.knows(word):
            return None
        near = {
            x.partition(" ")[2] for each in deletions(word) for x in self._index.keys(each + " ")
        }
        best = max(sorted(other for other in near if _is_slip(word, other)), key=zipf, default=None)
        return best if best and (not frequency or zipf(best) >= frequency + _COMMONER) else None


def _is_slip(word: str, other: str) -> bool:
    """Whether a letter is added, lost or moved, or stands for one that sounds like it."""
    if prefix_of(word) != prefix_of(other):  # "hypo" never becomes "hyper"
        return False
    if word.endswith(_ENDINGS) and _ending(word) != _ending(other):
        return False
    if len(word) != len(other) or sorted(word) == sorted(other):
        return True
    changed = [{a, b} for a, b in zip(word, other, strict=True) if a != b]
    if len(changed) > 1:  # one letter is lost and another is added
        return len(word) > 9
    return len(word) > 9 or any(changed[0] <= group for group in _ALIKE)


def _ending(word: str) -> str | None:
    return next(filter(word.endswith, _ENDINGS), None)
