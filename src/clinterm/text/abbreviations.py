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
_BRACKETED = re.compile(r"[(\[]\s*((?:[^()\[\];]|\([^()]{1,20}\)){1,160}?)\s*(?:[)\];]|[,:]\s)")
_SHORT = re.compile(r"(?=.*[^\W\d_])[^\W_][\w\-/&.+'()]{0,13}(?:\s[\w\-.]{1,6}){0,2}")
_LAST_WORD = re.compile(r"(?<![\w\-/])[^\W_][\w\-/&]{1,9}(?=\s*$)")
_WORD = re.compile(r"[^\W\d_]+|\d+")
_CLAUSE_END = re.compile(r".*(?:[;:=]\s|\s[(\[](?![^()\[\]]*[)\]]))", re.DOTALL)
_SMALL = frozenset("a an and as at by de for from in of on or the to with s".split())  # noqa: SIM905
_VERBS = frozenset("is are was were has have had that which we but than be been".split())  # noqa: SIM905
_NOT_SHORT = re.compile(r"[IVX]{1,2}|III|i{1,3}|iv|vi{0,3}|e\.g\.?|i\.e\.?|[a-z]|\d+\s?[a-z]+")

# What an alignment pays for a letter inside a word, and for a word that gives no letter.
_NEXT_LETTER, _INNER_LETTER, _SKIPPED_SMALL, _SKIPPED_WORD, _IMPOSSIBLE = 0.3, 0.6, 0.2, 1.2, 99.0


def _cost(letters: str, words: list[str]) -> float:
    """The cheapest way to spell the letters from the words, starting with the first's initial."""
    costs = {0: 0.0}  # by how many letters are spelt
    for position, word in enumerate(words):
        skip = _SKIPPED_SMALL if word in _SMALL else _SKIPPED_WORD + 2 * (word in _VERBS)
        after = {done: cost + skip for done, cost in costs.items() if position}
        for done, cost in costs.items():
            at = -1
            for letter in letters[done:]:
                found = word.find(letter, at + 1)
                if found < 0 or (found and not done):
                    break
                if found:
                    cost += (
                        _SKIPPED_WORD
                        if at < 0
                        else _NEXT_LETTER
                        if found == at + 1
                        else _INNER_LETTER
                    )
                at, done = found, done + 1
                after[done] = min(cost, after.get(done, _IMPOSSIBLE))
        costs = after
    return costs.get(len(letters), _IMPOSSIBLE)


@functools.lru_cache(1 << 12)
def _long_form_start(short: str, before: str) -> int | None:
    """Where in `before` the long form starts, if `before` ends with one."""
    letters = "".join(_WORD.findall(short.lower()))
    found = list(_WORD.finditer(before))[-(len(letters) + 5) :]
    words = [word[0].lower() for word in found]
    options = [
        (_cost(letters, words[first:]), -first)
        for first, word in enumerate(words)
        if word[0] == letters[0]
    ]
    cost, first = min(options, default=(_IMPOSSIBLE, 0))
    if cost > 1.5 + 0.5 * len(letters):
        return None
    start = found[-first].start()
    long = before[start:]
    return start if len(long) > len(short) + 1 and short not in long.split() else None


def _is_short(text: str) -> bool:
    return bool(_SHORT.fullmatch(text)) and not _NOT_SHORT.fullmatch(text)


def _definition(text: str, first: int, bracket: int, limit: int) -> tuple[int, ...] | None:
    """The offsets of the short and the long form at a bracket, in the sentence that holds it."""
    if not (inside := _BRACKETED.match(text, bracket, limit)):
        return None
    first = max(first, bracket - _REACH)
    if clause := _CLAUSE_END.match(text, first, bracket):
        first = clause.end()
    before = text[first:bracket].rstrip()
    if _is_short(inside[1]) and (start := _long_form_start(inside[1], before)) is not None:
        return *inside.span(1), first + start, first + len(before)
    short = _LAST_WORD.search(before, max(len(before) - 10, 0))
    if short and not short[0][1:].islower() and _is_short(short[0]):  # noqa: SIM102
        if _long_form_start(short[0], inside[1]) == 0:
            return first + short.start(), first + short.end(), *inside.span(1)
    return None


@per_corpus
def definitions(corpus: Corpus) -> tuple[Spans, Spans]:
    """The short forms that the text defines, in order, and their long forms, row for row."""
    opens = np.array([word in "([" for word in corpus.words], bool)
    brackets = np.flatnonzero(opens[corpus.types])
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
