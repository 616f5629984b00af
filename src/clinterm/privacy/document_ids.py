"""Whether a document's id may hold an identifier, as one made from a file's name often does."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from clinterm.privacy.marginals import identifier_model
from clinterm.privacy.words import FAMILIAR, LOWER
from clinterm.text.corpus import Corpus

_TELLING = re.compile(
    r"[/\\@]|\.[A-Za-z]{3,4}$"  # a path, an address or a file's name
    r"|(?<!\d)(?:(?:19|20)\d\d([-_. ])\d\d\1\d\d|\d\d?([-_. ])\d\d?\2(?:19|20)\d\d)(?!\d)"
    r"|(?<!\d)\d{3}([- ])\d{2,3}\3\d{4}(?!\d)|(?i:mrn|nhs|ssn|dob)"
)
_HASH = re.compile(r"(?i)[\da-f-]{8,}")
_SERIES = re.compile(r"[a-z]+[-_]?\d+")  # the name of a collection, and a number in it
_WORD = re.compile(r"[^\W\d_][^\W\d_A-Z]{2,}|[A-Z]{3,}(?![a-z])")  # MaryJones is two
_NUMBER = re.compile(r"\d{5,}")


def identifying_ids(
    ids: Sequence[str], hidden: Sequence[set[str]], patients: Iterable[str]
) -> list[bool]:
    """`hidden` has the words of each document's identifiers, in lower case."""
    spelt = [[] if _HASH.fullmatch(each) else _WORD.findall(each) for each in ids]
    names, strange = _names_among({word.lower() for words in spelt for word in words})
    found = []
    for each, words, own, patient in zip(ids, spelt, hidden, patients, strict=True):
        lower = {word.lower() for word in words}
        parts = {each.lower(), *lower, *_NUMBER.findall(each)}
        found.append(
            bool(_TELLING.search(each))
            or any(len(part) > 3 or part in lower for part in parts & own)
            or bool(patient and (each == patient or (len(patient) > 4 and patient in each)))
            or not lower.isdisjoint(names)
            or not (lower.isdisjoint(strange) or _SERIES.fullmatch(each))
        )
    return found


def _names_among(spellings: set[str]) -> tuple[set[str], set[str]]:
    """The words that are known as names, and those that are not known at all."""
    if not spellings:
        return set(), set()
    corpus = Corpus([" ".join(spellings)])
    words = identifier_model().words(corpus)
    everyday = (words.usage == LOWER) | words.grammatical
    named = (words.listed > 0) & ~everyday & ((words.listed & FAMILIAR > 0) | ~words.in_dictionary)
    strange = words.strange & (words.sizes > 3)
    first, second = ({corpus.words[at] for at in np.flatnonzero(x)} for x in (named, strange))
    return first, second
