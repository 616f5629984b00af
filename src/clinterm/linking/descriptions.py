"""A finding's description as a set of plain words, by the lists in examination.txt.

"The 5th digits are incurved" and "curved fifth digit" are the same set.
"""

import functools
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from clinterm.lexicon.roots import without_ending
from clinterm.terminology.words import MODIFIER, Word, word, words_of
from clinterm.terminology.words import lists as wording_lists
from clinterm.text.phrases import grouped

Stems = frozenset[str]

_ADVERB = re.compile("(?<=...[^ay])ly$")
_DOUBLED = re.compile(r"(?<=([bdgmnpt]))\1$")  # "cupping"


class WordLists(NamedTuple):
    alike: dict[str, list[str]]
    qualities: list[Stems]
    details: Stems
    organs: dict[str, str]  # of each part
    bearers: Stems
    headings: dict[str, list[Stems]]
    subjects: Stems
    worded: set[Stems]
    healthy: set[Stems]


@functools.cache
def entries(group: str) -> list[str]:
    return [entry for entry, its in _entries() if its == group]


@functools.cache
def _entries() -> list[tuple[str, str]]:
    return grouped("examination.txt")


def pairs(group: str) -> Iterator[tuple[str, str]]:
    return ((x[0], x[2]) for x in (entry.partition(" : ") for entry in entries(group)))


@functools.lru_cache(1 << 16)
def _stem(base: str) -> str:
    if word(base).roles & MODIFIER:  # "markedly" has nothing to do with a mark
        return base
    base = _ADVERB.sub("", base)
    if base in wording_lists().distinct or base in entries("distinct"):
        return base
    return _DOUBLED.sub("", without_ending(base))


def _stems(text: str) -> tuple[str, ...]:
    return tuple(_stem(each.base) for each in words_of(text) if each.key)


@functools.cache
def _rewrites() -> dict[str, list[tuple[tuple[str, ...], tuple[str, ...]]]]:
    """By its first stem, each wording and what is put for it, the longest first."""
    put = {_stems(each): tuple[str, ...]() for each in entries("filler")}
    for entry in entries("same"):
        first, *others = map(_stems, entry.split(" = "))
        put |= {each: first for each in others if each != first}
    found = defaultdict(list)
    for old in sorted(put, key=len, reverse=True):
        found[old[0]].append((old, put[old]))
    return dict(found)


@functools.cache
def _modifiers() -> Stems:
    return frozenset(stem for each in entries("modifier") for stem in _stems(each))


def described(words: Iterable[Word]) -> dict[str, bool]:
    """The stems of a phrase, in order, each with whether it is a mere modifier."""
    keyed = [each for each in words if each.key]
    stems, rewrites = tuple([_stem(each.base) for each in keyed]), _rewrites()
    found: dict[str, bool] = {}
    at = 0
    while at < len(stems):
        for old, new in rewrites.get(stems[at], ()):
            if stems[at : at + len(old)] == old:
                found.update(dict.fromkeys(new, False))
                at += len(old)
                break
        else:
            found[stems[at]] = bool(keyed[at].roles & MODIFIER) or stems[at] in _modifiers()
            at += 1
    return found


def stems_of(text: str) -> Stems:
    return frozenset(described(words_of(text)))


def spelling_of(stems: Stems) -> str:
    """The one way to write a set, without an organ of which it names a part."""
    organs = lists().organs
    return " ".join(sorted(stems.difference([organs[x] for x in stems if x in organs])))


@functools.cache
def lists() -> WordLists:
    def each_of(words: Iterable[str]) -> list[str]:
        return [stem for each in words for stem in described(words_of(each))]

    alike = {each_of([own])[0]: each_of(others.split()) for own, others in pairs("alike")}
    qualities = list(map(stems_of, entries("quality")))
    organs = {
        part: each_of([organ])[0]
        for organ, parts in pairs("part")
        for part in each_of(parts.split())
    }
    headings = {
        heading: list(map(stems_of, parts.split("; ")))
        for names, parts in pairs("heading")
        for heading in names.split()
    }
    details, bearers = (frozenset(each_of(entries(x))) for x in ("detail", "bearer"))
    subjects = frozenset([*each_of(entries("subject")), *organs, *organs.values()])
    worded = {stems_of(x) for _, wordings in pairs("wording") for x in wordings.split("; ")}
    healthy = set(map(stems_of, entries("healthy")))
    return WordLists(
        alike, qualities, details, organs, bearers, headings, subjects, worded, healthy
    )


@functools.cache
def written_words() -> tuple[set[str], set[str]]:
    """The subjects and the qualities as they may be written, to sift text without stemming it."""

    def forms(*lines: str) -> set[str]:
        words = re.findall(r"[a-z]{3,}", " ".join(lines).lower())
        endings = ("", "s", "es", "e", "d", "ed", "ing", "ly")
        return {each + ending for each in words for ending in endings}

    subjects = forms(*entries("subject"), *entries("part"))
    qualities = forms(*entries("quality"), *entries("change"))
    for first, others in (each.split(" = ", 1) for each in entries("same")):
        # What stands for a subject is one, and all else that is listed says something of one.
        alone = forms(*(each for each in others.split(" = ") if " " not in each))
        if first.split()[-1] in subjects:
            subjects |= alone
        else:
            qualities |= alone | forms(first)
    qualities |= forms(*(own for own, others in pairs("alike") if others.split()[0] in qualities))
    return subjects, qualities - subjects
