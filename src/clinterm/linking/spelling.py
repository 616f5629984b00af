"""For a word that no name has, the word of the lexicon that was most likely meant."""

import numpy as np

from clinterm.lexicon.bags import Queries, Scoring
from clinterm.lexicon.index import NameIndex, trigrams
from clinterm.lexicon.roots import prefix_of
from clinterm.text.english import is_ordinary, zipf

_SLIP = 0.9  # the fit of a word that is one keystroke away
_ALIKE = (
    0.6  # and the best fit of any other: "ileum" is not "ilium", nor "prednisone" "prednisolone"
)
_IN_USE = 1.5  # a word with this Zipf frequency was meant
_LEAST_LIKENESS = 0.4
_BY_TRIGRAMS = Scoring(1.0, 1.0, 1.0, _LEAST_LIKENESS**2, np.ones((1, 1), np.float32))


def corrections(index: NameIndex, words: list[str], least: float) -> dict[str, tuple[int, float]]:
    """The row of the word most like each, and how well it fits. "hypo" never becomes "hyper"."""
    if least > _ALIKE:
        words = list(filter(_may_be_slip, words))
    words = [word for word in words if not is_ordinary(word)]
    bounds, numbers = trigrams(words)
    fits, kinds = np.ones(len(numbers), np.float32), np.zeros(len(words), np.int32)
    queries = Queries(bounds, numbers, numbers, index.spellings.weights[numbers], fits, kinds)
    found, scores = index.spellings.search(queries, _BY_TRIGRAMS, 3)
    best: dict[str, tuple[int, float]] = {}
    for word, rows, likenesses in zip(words, found.tolist(), np.sqrt(scores).tolist(), strict=True):
        for row, likeness in zip(rows, likenesses, strict=True):
            if likeness < _LEAST_LIKENESS:
                break
            other = index.written.at(row)
            fit = _SLIP if _is_slip(word, other) else _ALIKE * likeness
            if prefix_of(other) == prefix_of(word) and fit > best.get(word, (0, 0))[1]:
                best[word] = row, fit
    return best


def _may_be_slip(word: str) -> bool:
    return len(word) > 6 and zipf(word) < _IN_USE


def _is_slip(word: str, other: str) -> bool:
    """Whether, in a long word, a letter is added or lost, two are swapped, or a vowel is wrong.

    A wrong consonant too often makes another word: dysphagia, dysphasia.
    """
    same = next((at for at, char in enumerate(word) if char != other[at : at + 1]), len(word))
    a, b = word[same:], other[same:]
    swapped = a[:2] == b[1::-1] and a[2:] == b[2:]
    vowel = a[1:] == b[1:] and {a[:1], b[:1]} <= set("aeiouy")
    return same >= 2 and _may_be_slip(word) and (vowel or a[1:] == b or a == b[1:] or swapped)
