"""The tokenizer.

A token is a run of letters and digits (`HbA1c`, `14mmHg`, `7.2`), a clitic (`'s`), a run of
asterisks (a masked word), or any other single character. Hyphens and slashes are tokens, so that a
mention can start or end at one; each token's gap says whether it touches the one before.
"""

import functools
import unicodedata

import numpy as np

from clinterm.base.kernels import Array, inline, kernel, mix

# What stands before a token.
TOUCHING, SPACE, TAB, NEWLINE, PARAGRAPH = range(5)

_SYMBOL, _LETTER, _DIGIT, _BLANK, _LINE_END = range(5)
_STAR, _DOT, _TAB_CHAR, _CR, _LF = map(ord, "*.\t\r\n")
APOSTROPHES = "'’‘´`"  # all are typed for one
_APOSTROPHES = tuple(map(ord, APOSTROPHES))
_JOINERS = "\xad\u200c\u200d\u2060"  # invisible, and found inside words


@functools.cache
def _class_of(point: int) -> int:
    char = chr(point)
    if char in "\n\r\v\f\x85\u2028\u2029":
        return _LINE_END
    category = unicodedata.category(char)
    if category[0] in "LM" or char in _JOINERS:
        return _LETTER
    if category == "Nd":
        return _DIGIT
    return _BLANK if category[0] == "Z" or category in ("Cc", "Cf") else _SYMBOL


_LATIN = np.array([_class_of(point) for point in range(256)], np.uint8)


def _classes(chars: Array) -> Array:
    """A table of character classes, filled in for the characters that occur."""
    table = np.zeros(0x110000, np.uint8)
    table[:256] = _LATIN
    for point in set(chars[chars > 255].tolist()):
        table[point] = _class_of(point)
    return table


@inline
def _is_clitic(chars: Array, start: int, end: int) -> bool:
    """Whether the letters after an apostrophe are s, t, d, m, ll, re or ve."""
    first, last = chars[start] | 32, chars[end - 1] | 32
    if end - start == 1:
        return first == 115 or first == 116 or first == 100 or first == 109
    return end - start == 2 and (
        (first == 108 and last == 108) or (last == 101 and (first == 114 or first == 118))
    )


@inline
def _word_end(chars: Array, classes: Array, at: int, limit: int) -> int:
    while at < limit:
        kind = classes[chars[at]]
        if kind != _LETTER and kind != _DIGIT:  # noqa: SIM102
            if not (
                chars[at] == _DOT
                and at + 1 < limit
                and classes[chars[at - 1]] == _DIGIT
                and classes[chars[at + 1]] == _DIGIT
            ):
                break
        at += 1
    return at


@kernel
def _scan(
    chars: Array,
    classes: Array,
    bounds: Array,
    starts: Array,
    ends: Array,
    gaps: Array,
    hashes: Array,
    documents: Array,
) -> int:
    count = 0
    for document in range(len(bounds) - 1):
        at, limit = bounds[document], bounds[document + 1]
        gap = PARAGRAPH
        while at < limit:
            char = chars[at]
            kind = classes[char]
            end = at + 1
            if kind == _BLANK:
                gap = max(gap, TAB if char == _TAB_CHAR else SPACE)
            elif kind == _LINE_END:
                if char == _CR and end < limit and chars[end] == _LF:
                    end += 1
                gap = PARAGRAPH if gap >= NEWLINE else NEWLINE
            else:
                if kind != _SYMBOL:
                    end = _word_end(chars, classes, end, limit)
                elif char == _STAR:
                    while end < limit and chars[end] == _STAR:
                        end += 1
                elif char in _APOSTROPHES and gap == TOUCHING:
                    clitic_end = end
                    while clitic_end < limit and classes[chars[clitic_end]] == _LETTER:
                        clitic_end += 1
                    if clitic_end > end and _is_clitic(chars, end, clitic_end):
                        end = clitic_end
                state = np.uint64(end - at) << np.uint64(32)
                for position in range(at, end):
                    state = mix(state, chars[position])
                starts[count], ends[count], gaps[count], hashes[count] = at, end, gap, state
                count += 1
                gap = TOUCHING
            at = end
        documents[document + 1] = count
    return count


def tokenize(chars: Array, bounds: Array) -> tuple[Array, Array, Array, Array, Array]:
    """Each token's start, end, gap and spelling hash, and each document's bounds in tokens."""
    room = len(chars)  # pages that no token reaches are never touched, and cost nothing
    columns = [np.empty(room, dtype) for dtype in (np.int32, np.int32, np.uint8, np.uint64)]
    documents = np.zeros(len(bounds), np.int32)
    starts, ends, gaps, hashes = columns
    count = _scan(chars, _classes(chars), bounds, starts, ends, gaps, hashes, documents)
    return starts[:count], ends[:count], gaps[:count], hashes[:count], documents
