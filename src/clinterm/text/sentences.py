"""Sentence boundaries for clinical text: full stops, lists, headings, form lines and hard wraps."""

import functools

import numpy as np

from clinterm.base.arrays import padded_with
from clinterm.base.kernels import Array, inline, kernel
from clinterm.text.tokens import NEWLINE, PARAGRAPH, TOUCHING

LONGEST = 500  # tokens; text with no punctuation is cut here, which bounds every lattice
_NARROWEST, _WIDEST = 35, 135  # columns between which people hard-wrap

(
    _CAPITAL,
    _LOWER,
    _NUMBER,
    _INITIAL,
    _STOP,
    _ASKS,
    _COLON,
    _COMMA,
    _CLOSER,
    _BULLET,
    _TITLE,
    _SHORTHAND,
    _OPENER,
    _UNFINISHED,
    _LETTERED,
) = (1 << bit for bit in range(15))

_WORDS = {
    _STOP: ". ! …",
    _ASKS: "?",
    _COLON: ":",
    _COMMA: ", ;",
    _CLOSER: ") ] \" ' ” ’",
    _BULLET: "- – — * • · ● ○ ▪ ■ ◦ ‣ > # \uf0b7 \uf0a7",
    # A full stop after these never ends a sentence.
    _TITLE: "dr drs mr mrs ms mx prof st mt sr fr rev vs cf viz eg ie approx fig figs incl",
    # A full stop after these ends a sentence only before a capital.
    _SHORTHAND: "etc al mg mcg ml cc cm mm kg lb lbs oz hr hrs min mins sec wk wks mo yr yrs pt "
    "tab tabs cap caps inj no nos ref tel ext dept bd tds qds od prn po bid tid qid sp spp subsp "
    "jan feb mar apr jun jul aug sep sept oct nov dec jr inc ltd co ave rd temp resp abd neg pos "
    "subcu subcut var ver sx hx dx rx tx",
    # With a capital, these all but always start a sentence.
    _OPENER: "the he she it we they i you this these that there his her their my our no not on in "
    "at for if when after however patient please an as all but with "
    "denies review plan once since upon "
    "then because although also both during following",
    # A line that ends with one of these runs on.
    _UNFINISHED: "the an of and or with without to in on at for from by as that which is are was "
    "were has have had be been his her their any but than nor my your who & (",
    # A letter after one of these is a unit or a kind, and not an initial: "mmol/L", "hepatitis B".
    _LETTERED: "/ ° hepatitis hep vitamin vit influenza type group class stage grade",
}


_KINDS = {flag: frozenset(words.split()) for flag, words in _WORDS.items()}
_LISTED = {
    word: sum(flag for flag, words in _KINDS.items() if word in words)
    for word in frozenset.union(*_KINDS.values())
}


@functools.lru_cache(1 << 16)
def word_flags(word: str) -> int:
    first = word[0]
    flags = _LISTED.get(word.lower(), 0)
    if first.isupper():
        flags |= _CAPITAL
        if word in ("MS", "MR", "ST", "CF", "MT", "SR"):  # diseases and findings, not titles
            flags ^= _TITLE | _SHORTHAND
    else:
        flags &= ~_OPENER
        flags |= _LOWER if first.islower() else _NUMBER if first.isdigit() else 0
    return flags | (_INITIAL if len(word) == 1 and first.isalpha() else 0)


@inline
def _follows_full_stop(flags: Array, gaps: Array, first: int, token: int) -> bool:
    """Whether the punctuation before the token ends the sentence that began at `first`."""
    stop, here = token - 1, flags[token]
    while stop > first and flags[stop] & _CLOSER and gaps[stop] == TOUCHING:
        stop -= 1
    if stop == first or not flags[stop] & (_STOP | _ASKS):
        return False
    word = flags[stop - 1]
    if gaps[token] == TOUCHING:  # "no pain.She walks"
        return here & _OPENER != 0 and word & _LOWER != 0 and not word & (_INITIAL | _TITLE)
    if flags[stop] & _ASKS:  # "? fracture" is a query, not a question
        return here & _OPENER != 0 or (gaps[stop] == TOUCHING and here & _CAPITAL != 0)
    if stop - 1 == first and word & (_NUMBER | _INITIAL) and gaps[token] < NEWLINE:
        return False  # a list's number
    if here & _INITIAL and here & _LOWER and token + 2 < len(flags):  # noqa: SIM102
        if flags[token + 1] & _STOP and gaps[token + 2] == TOUCHING:  # "q.4h. p.r.n."
            return False
    if word & _TITLE:
        return here & _OPENER != 0 and not here & _INITIAL
    is_lettered = stop - 1 > first and flags[stop - 2] & _LETTERED
    if word & _INITIAL and word & _CAPITAL and not is_lettered:  # "C. difficile", "J. Smith"
        return (here & _OPENER != 0 and not here & _INITIAL) or (
            gaps[token] == NEWLINE and not here & _LOWER
        )
    if word & (_INITIAL | _SHORTHAND):
        return here & _CAPITAL != 0 or (gaps[token] == NEWLINE and not here & _LOWER)
    return not (here & (_STOP | _CLOSER))


@inline
def _opens_item(flags: Array, gaps: Array, token: int, stop: int) -> bool:
    """Whether the line from `token` to `stop` is a list item or a form line."""
    here = flags[token]
    if here & _BULLET:
        return True
    if (
        here & (_NUMBER | _INITIAL)
        and token + 2 < stop
        and flags[token + 1] & (_STOP | _CLOSER)
        and gaps[token + 1] == TOUCHING
        and (here & _NUMBER or gaps[token + 2] != TOUCHING)
        and not (here & _CAPITAL and flags[token + 2] & _LOWER)
    ):
        return True
    for ahead in range(token + 1, min(token + 7, stop)):
        if flags[ahead] & _STOP:
            break
        if flags[ahead] & _COLON:
            clock = flags[ahead - 1] & _NUMBER and gaps[min(ahead + 1, stop - 1)] == TOUCHING
            return not clock and (here & _CAPITAL != 0 or ahead <= token + 2)
    return False


@kernel
def _split(flags: Array, gaps: Array, starts: Array, ends: Array, lines: Array, out: Array) -> int:
    count, first = 0, 0
    for line in range(len(lines) - 1):
        head, stop = lines[line], lines[line + 1]
        for token in range(head, stop):
            if gaps[token] == PARAGRAPH or token - first >= LONGEST:
                boundary = True
            else:
                boundary = _follows_full_stop(flags, gaps, first, token)
            if token == head and not boundary:
                before, here = flags[token - 1], flags[token]
                length = ends[token - 1] - starts[lines[line - 1]]
                width = max(length, ends[stop - 1] - starts[head])
                if line > 1 and gaps[lines[line - 1]] == NEWLINE:
                    width = max(width, ends[lines[line - 1] - 1] - starts[lines[line - 2]])
                word_end = token + 1
                while word_end < stop and gaps[word_end] == TOUCHING:
                    word_end += 1
                # The next word would not have fitted, give or take a proportional font.
                needed = length + ends[word_end - 1] - starts[token]
                full = length >= _NARROWEST and width <= _WIDEST and needed >= 0.85 * width
                prose = False  # a full stop comes on this line or the next
                for ahead in range(head, lines[min(line + 2, len(lines) - 1)]):
                    if gaps[ahead] == PARAGRAPH:
                        break
                    prose = prose or flags[ahead] & _STOP != 0
                unfinished = before & _UNFINISHED != 0 and (full or before & _LOWER != 0)
                if _opens_item(flags, gaps, token, stop):
                    boundary = not (unfinished and full)
                elif before & _COLON:
                    boundary = not (full and here & _LOWER)
                elif unfinished or (before & _STOP and not here & _OPENER):
                    boundary = False
                elif before & _COMMA:
                    boundary = not (here & _LOWER or full)
                elif here & _LOWER:
                    boundary = not (prose and (full or not flags[first] & _LOWER)) and not (
                        full and length >= 55
                    )
                else:
                    boundary = not (full and prose and length >= 50) or (
                        here & _OPENER != 0 and before & _LOWER != 0 and not here & _INITIAL
                    )
            if boundary:
                out[count] = first = token
                count += 1
    out[count] = len(flags)
    return count + 1


def split_sentences(
    words: list[str], types: Array, gaps: Array, starts: Array, ends: Array
) -> Array:
    """The token at which each sentence starts, then the number of tokens."""
    flags = np.fromiter(map(word_flags, words), np.uint16, len(words))[types]
    lines = padded_with((gaps >= NEWLINE).nonzero()[0], len(types))
    out = np.empty(len(types) + 1, np.int32)
    return out[: _split(flags, gaps, starts, ends, lines, out)].copy()
