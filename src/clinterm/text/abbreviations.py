"""Abbreviations that a text defines: "atrial fibrillation (AF)" or "AF (atrial fibrillation)".

The short form's letters are aligned with the words beside it. Where Schwartz and Hearst (2003) take
the first alignment, this scores them all, and refuses those that chance could explain.
"""

import functools
import re

import numpy as np

from clinterm.text.corpus import Corpus, per_corpus
from clinterm.text.spans import Spans

_REACH = 160  # characters that a long form may take
_BRACKETED = re.compile(
    r"[(\[]\s*((?:[^()\[\];]|\([^()]{1,30}\)|\[[^\[\]]{1,30}\]){1,160}?)\s*(?:[)\];]|[,:]\s)"
)
_RENAMED = re.compile(r"[(\[]([^();]{4,160}?)[,;]\s+([^\s();,]{2,10})[)\]]")  # "(long form, LF)"
_SHORT = re.compile(r"(?=.*[^\W\d_])[\w\[%][\w\-/&.,:+'()\[\]]{0,21}(?:\s[\w\-./]{1,6}){0,2}")
_NOT_SHORT = re.compile(
    r"I{2,3}|i{1,3}|e\.g\.?|i\.e\.?|[a-ein]|[a-z ]{6,}"  # numerals and words
    r"|[\d.]+(?:\s?[a-z]+|[ /].*)|(?i:fig|figs|figure|table)\b.*"  # amounts and references
)
_NOT_LONG = re.compile(r"^[(\[][^)\]]*[)\]][ ,]|\s\([^()]*\)$|\s(?:and|or|of|with|the|in|to)$")
_ASIDE = re.compile(r"(?<= )\([A-Za-z][\w-]{1,9}\)(?=[ /-])")  # another short form, in the long one
_SUBSCRIPTED = re.compile(r"\[?(\w[\w+]{0,3})[(\]]([A-Za-z])\)?")
_LAST_WORD = re.compile(r"(?<![\w\-/])[^\W_][\w\-/&]{1,9}$")
_WORD = re.compile(r"[^\W\d_]+|\d+")
_CLAUSE_END = re.compile(r".*(?:[;:=]\s|\s[(\[](?![^()\[\]]*[)\]]))", re.DOTALL)
# What a chemical's name may start with and its short form leave out: "2,6-", "alpha-", "(+)-".
_PREFIX = re.compile(
    r"(?i)(?<!\S)(?!\d+[.)]$|[-•*]$)(?:[\W\d]|\b(?:[a-zα-ω]|alpha|beta|gamma|delta|non|cis|trans)\b|(?<=\d)[a-z]\b)+$"
)
_SMALL = frozenset("a an and as at by de for from in of on or the to with s".split())
_VERBS = frozenset("is are was were has have had that which we but than be been".split())
_UNSPELT = "x0123456789"  # even a short abbreviation may add these: "OVX", "E2"
_SYMBOLS = {  # what a word may give in place of its own letters
    **dict(zip("one two three four five six seven eight nine".split(), "123456789", strict=True)),
    **{"first": "1", "second": "2", "third": "3", "i": "1", "ii": "2", "iii": "3", "iv": "4"},
    **{"sodium": "na", "potassium": "k", "silver": "ag", "iron": "fe", "lead": "pb", "gold": "au"},
    **{"mercury": "hg", "copper": "cu", "cross": "x", "extended": "x", "extensively": "x"},
}

# What an alignment pays for a letter that is not an initial, and for a word that gives no letter.
_NEXT_LETTER, _INNER_LETTER, _LATE_LETTER, _MISSING_LETTER = 0.3, 0.5, 1.0, 2.0
_SKIPPED_PIECE, _SKIPPED_WORD, _SKIPPED_VERB, _IMPOSSIBLE = 0.25, 1.2, 3.2, 99.0


def _cost(letters: str, words: list[tuple[str, float]]) -> float:
    """The cheapest way to spell the letters from the words, which come with the cost of a skip."""
    costs = {0: 0.0}  # by how many letters are spelt
    for position, (word, skip) in enumerate(words):
        after = {done: cost + skip for done, cost in costs.items() if position}
        for done, cost in costs.items():
            at = -1
            for letter in letters[done:]:
                found = word.find(letter, at + 1)
                if found > 0:
                    cost += _LATE_LETTER if at < 0 else _INNER_LETTER
                    cost -= (_INNER_LETTER - _NEXT_LETTER) * (found == at + 1)
                elif found < 0:
                    if at < 0 or not (len(letters) > 3 or letter in _UNSPELT):
                        break
                    cost += _MISSING_LETTER
                at, done = max(at, found), done + 1
                after[done] = min(cost, after.get(done, _IMPOSSIBLE))
        costs = after
    return costs.get(len(letters), _IMPOSSIBLE)


def _spelling(word: str, short: str) -> str:
    symbol = _SYMBOLS.get(word.lower(), "")
    uses_symbol = symbol.capitalize() in short
    return (symbol * uses_symbol + word).lower()


def _skip_cost(word: re.Match[str]) -> float:
    text, spelt = word.string, word[0].lower()
    if spelt in _SMALL or spelt.isdigit() or text[word.start() - 1 : word.start()].strip():
        return _SKIPPED_PIECE
    return _SKIPPED_VERB if spelt in _VERBS else _SKIPPED_WORD


def _is_balanced(text: str) -> bool:
    return text.count("(") == text.count(")") and text.count("[") == text.count("]")


@functools.lru_cache(1 << 12)
def _long_form_start(short: str, before: str) -> int | None:
    """Where in `before` the long form starts, if `before` ends with one."""
    subscript = _SUBSCRIPTED.fullmatch(short)
    if subscript and (start := _long_form_start(subscript[2].upper() + subscript[1], before)):
        return start  # a subscript is read first: "tidal volume (V(T))"
    letters = "".join(_WORD.findall(short.lower()))
    plain = _ASIDE.sub(lambda aside: " " * len(aside[0]), before)
    found = list(_WORD.finditer(plain))[-(2 * len(letters) + 4 if short[1:] else 1) :]
    words = [(_spelling(word[0], short), _skip_cost(word)) for word in found]
    options = [
        (_cost(letters, words[first:]), -first)
        for first, (word, _) in enumerate(words)
        if letters[0] == word[0]
        and (word not in _SMALL or word == "in" or found[first][0].isupper())
    ]
    # A short form in lower case may be a plain word, so it must fit closely.
    limit = 1.6 if short.islower() and short.isalpha() else min(1.6 + 0.5 * len(letters), 5.5)
    initials = [word[0] for word, _ in words[-len(letters) :]]
    if short.isupper() and sorted(initials) == sorted(letters):  # "blood pressure, diastolic"
        options.append((limit, len(letters) - len(words)))
    cost, first = min(options, default=(_IMPOSSIBLE, 0))
    if cost > limit:
        return None
    start = found[-first].start()
    compound = start - len(re.split(r"\s", before[:start])[-1])
    inside_word = before[compound:start].isalnum() and before[compound].isupper()  # "C57BL/6"
    if (inside_word or _PREFIX.match(before, compound, start)) and _is_balanced(before[compound:]):
        start = compound
    long = before[start:]
    repeated = short.removesuffix("(+)").removesuffix("(-)") in long.split()
    spelt_out = len(long) > len(short) + 1 and not repeated and not _NOT_LONG.search(long)
    return start if spelt_out and _is_balanced(long) else None


def _is_short(text: str) -> bool:
    return bool(_SHORT.fullmatch(text)) and not _NOT_SHORT.fullmatch(text)


def _definition(text: str, first: int, bracket: int, limit: int) -> tuple[int, ...] | None:
    """The offsets of the short and the long form at a bracket, in the sentence that holds it."""
    if not (inside := _BRACKETED.match(text, bracket, limit)):
        return None
    first = max(first, bracket - _REACH)
    before = text[first:bracket].rstrip()
    touching = first + len(before) == bracket  # "drug(s)", "GABA(A)"
    if _is_short(inside[1]) and not (touching and len(inside[1]) < 2 + (text[bracket] == "[")):
        clause = _CLAUSE_END.match(before)
        opening = clause.end() if clause else 0
        if (start := _long_form_start(inside[1], before[opening:])) is not None:
            return *inside.span(1), first + opening + start, first + len(before)
    short = _LAST_WORD.search(before, max(len(before) - 10, 0))
    if short and _stands_for(short[0], inside[1]):
        return first + short.start(), first + short.end(), *inside.span(1)
    renamed = _RENAMED.match(text, bracket, limit)
    if renamed and _stands_for(renamed[2], renamed[1]):
        return *renamed.span(2), *renamed.span(1)
    return None


def _stands_for(short: str, long: str) -> bool:
    has_capitals = short[1:] != short[1:].lower() or (short.istitle() and len(short) <= 3)
    return has_capitals and _is_short(short) and _long_form_start(short, long) == 0


@per_corpus
def definitions(corpus: Corpus) -> tuple[Spans, Spans]:
    """The short forms that the text defines, in order, and their long forms, row for row."""
    opens = np.array([word in "([" for word in corpus.words], bool)
    brackets = np.flatnonzero(opens[corpus.types])
    if not len(brackets):
        return Spans.of([], [], [], ["short"]), Spans.of([], [], [], ["long"])
    sentences = np.searchsorted(corpus.sentences, brackets, "right")
    firsts = corpus.starts[corpus.sentences[sentences - 1]]
    limits = corpus.ends[corpus.sentences[sentences] - 1]
    places = zip(firsts.tolist(), corpus.starts[brackets].tolist(), limits.tolist(), strict=True)
    rows = [found for place in places if (found := _definition(corpus.text, *place))]
    edges = np.array(rows, np.int32).reshape(-1, 4).T.copy()
    labels = np.zeros(len(rows))
    return (
        Spans.of(edges[0], edges[1], labels, ["short"]),
        Spans.of(edges[2], edges[3], labels, ["long"]),
    )
