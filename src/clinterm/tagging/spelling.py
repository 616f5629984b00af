"""Spelling attributes: hashes of a word, and of its shapes, affixes and letter sequences."""

from typing import Any

import numpy as np

from clinterm.base.kernels import Array, hash_range, kernel, mix, pack_strings
from clinterm.text.corpus import Corpus, per_corpus

_WORD, _CASED, _FOLDED, _SHAPE, _OUTLINE = range(5)
_AFFIX, _GRAM, _GRAMS = 5, 4, 14  # the longest affix; the length and most of the letter sequences
_PREFIXES, _SUFFIXES, _SEQUENCES = 5, 5 + _AFFIX, 5 + 2 * _AFFIX
_ROWS = {
    "word": _WORD,  # in lower case
    "cased": _CASED,  # as written, if that has a capital
    "folded": _FOLDED,  # with each run of digits as 9, if it has one
    "shape": _SHAPE,  # Xx9x for HbA1c: runs of capitals, small letters and digits
    "outline": _OUTLINE,  # XxX9x: the same, letter by letter, and the length
    **{f"prefix{size + 1}": _PREFIXES + size for size in range(_AFFIX)},
    **{f"suffix{size + 1}": _SUFFIXES + size for size in range(_AFFIX)},
}
SPELLINGS = frozenset(("letters", *_ROWS))
_UPPER, _LOWER, _NINE = map(ord, "Xx9")


@kernel
def _describe(cased: Array, cased_bounds: Array, lower: Array, bounds: Array, out: Array) -> None:
    for word in range(len(bounds) - 1):
        start, end = bounds[word], bounds[word + 1]
        written, written_end = cased_bounds[word], cased_bounds[word + 1]
        shape = outline = folded = mix(0, 1)
        previous, capitals, digits = 0, False, False
        for at in range(end - start):
            char: Any = np.int64(lower[start + at])
            kind = char
            if 48 <= char <= 57:
                kind, digits = _NINE, True
            elif cased[min(written + at, written_end - 1)] != char and char != 39 and char != 45:
                kind, capitals = _UPPER, True
            elif 97 <= char <= 122 or 0xDF <= char < 0x2000:
                kind = _LOWER
            if kind != previous:
                shape = mix(shape, kind)
            if kind != previous or kind != _NINE:
                folded = mix(folded, _NINE if kind == _NINE else char)
            if at < 8:
                outline = mix(outline, kind)
            previous = kind
        out[_WORD, word] = hash_range(lower, start, end, 0)
        out[_SHAPE, word], out[_OUTLINE, word] = shape, outline
        if capitals:
            out[_CASED, word] = hash_range(cased, written, written_end, 0)
        if digits:
            out[_FOLDED, word] = folded
        for size in range(min(_AFFIX, end - start)):
            out[_PREFIXES + size, word] = hash_range(lower, start, start + size + 1, 0)
            out[_SUFFIXES + size, word] = hash_range(lower, end - size - 1, end, 0)
        for at in range(min(_GRAMS, end - start - _GRAM - 1)):  # the first and last are affixes
            out[_SEQUENCES + at, word] = hash_range(
                lower, start + at + 1, start + at + 1 + _GRAM, 0
            )


@per_corpus
def spelling(corpus: Corpus) -> dict[str, Array]:
    """Each attribute as `[values, types]`, with 0 for none."""
    out = np.zeros((_SEQUENCES + _GRAMS, len(corpus.words)), np.uint64)
    _describe(*pack_strings(corpus.words), *pack_strings(corpus.lower), out)
    return {"letters": out[_SEQUENCES:], **{name: out[at : at + 1] for name, at in _ROWS.items()}}
