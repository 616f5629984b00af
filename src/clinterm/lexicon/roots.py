"""The words of a name as linking sees them, and the roots that related words share."""

import functools
import re
from collections import defaultdict

from clinterm.lexicon.normalising import exact
from clinterm.text.phrases import grouped

# Endings that turn a noun into its adjective, or back. -itis, -oma and -pathy change the meaning.
_ENDING = re.compile(
    r"(?<=....)(?:o(?:sis|tic)|(?<=[eyai])(?:sis|tic)|(?<=m)a(?:tous|tic)|(?<=it)i[sc]|icity"
    r"|ically|ical|ation|ated?|ative|ism|ion|ive|ous|ity|ness|ence|ency|ent|ance|ancy|ant|ing|ed|i[acn]"
    r"|ia[cl]|al|ar|um|us|[aeioy])$"
)

_DIGIT = re.compile(" [0-9]")
_DESIGNATION = re.compile(r" (?=[0-9])(?<=\b[b-z] )")  # within C3 and B12


@functools.cache
def listed_words() -> dict[str, frozenset[str]]:
    """The groups of linking.txt, in normal form."""
    groups = defaultdict(set)
    for words, group in grouped("linking.txt"):
        groups[group].add(" ".join(exact(words).split()))
    return {group: frozenset(words) for group, words in groups.items()}


@functools.cache
def stand_ins(group: str) -> dict[str, str]:
    """For a group of words joined by `=`, the first word of each set, by any of its words."""
    sets = (words.split() for words in sorted(listed_words()[group]))
    return {word: words[0] for words in sets for word in words}


@functools.cache
def _prefixes() -> re.Pattern[str]:
    return re.compile(f"({'|'.join(sorted(listed_words()['prefix']))}|un|a(?=[^aeiou])|dys|)")


def words_of(form: str) -> list[str]:
    """The words of a normal form, with "non" and its like joined to the word that they govern."""
    words = (_DESIGNATION.sub("", form) if _DIGIT.search(form) else form).split()
    if len(words) > 1 and words[0] == "a":  # an article here, and in "vitamin A" a name
        del words[0]
    prefixes = listed_words()["prefix"]
    if not prefixes.isdisjoint(words):
        return "".join(word if word in prefixes else f"{word} " for word in words).split()
    return words


def root(word: str) -> str:
    """What "ischemia" and "ischemic", or "kidney" and "renal", have in common."""
    return without_ending(stand_ins("same").get(word, word))


def without_ending(word: str) -> str:
    return _ENDING.sub("", word, 1)


def prefix_of(word: str) -> str:
    return _prefixes().split(word, 1)[1]
