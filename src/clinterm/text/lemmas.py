"""Base forms of words. Inflections are undone; nothing is stemmed, and comparatives stay."""

import functools
import re

from clinterm.base.files import listed
from clinterm.text.corpus import Corpus, per_corpus
from clinterm.text.english import dictionary_form, zipf

_SINGULAR = ("ss", "us", "is")
# For words that no dictionary has: an ending, and what takes its place. The first that fits wins.
_ENDINGS = [
    (re.compile(ending), base)
    for ending, base in (
        ("itides$", "itis"),
        ("(?<=om)ata$", "a"),
        ("ae$", "a"),
        ("(?<=cocc|cill|mbol)i$", "us"),
        ("(?<=[^aeiou])ies$", "y"),
        ("(?:(?<=ss|us|sh|ch|zz)|(?<=x))es$", ""),
        ("s$", ""),
    )
]
_GREEK_PLURAL = re.compile("(?:[eoy]|ia|sta|ecta|op)ses$")


@functools.cache
def _exceptions() -> dict[str, str]:
    rows = (line.split("\t") for line in listed("lemmas.tsv"))
    return {word: word if base == "=" else base for base, words in rows for word in words.split()}


@functools.lru_cache(1 << 16)
def lemma(word: str) -> str:
    """The base form of a lower-case word."""
    if listed_form := _exceptions().get(word):
        return listed_form
    if word.endswith(("er", "est")) or not word.isalpha():  # lower, blocker, digest
        return word
    if word.endswith("ses") and _is_greek_plural(word):
        return word[:-2] + "is"
    if known := dictionary_form(word):
        if known[-1] == "e" and word.endswith(("ed", "ing")) and _is_archaic(known):
            return known[:-1]
        return known if len(word) > 3 or word[-1] != "s" else word  # ALS is not the plural of AL
    if len(word) > 3 and word.endswith(("s", "ae", "i", "ata")) and not word.endswith(_SINGULAR):
        for ending, base in _ENDINGS:
            if found := ending.search(word):
                return word[: found.start()] + base
    return word


def _is_archaic(verb: str) -> bool:
    """The dictionary takes "mixed" and "guarding" to "mixe" and "guarde"."""
    return zipf(verb) < 2.5 and zipf(verb[:-1]) > zipf(verb) + 1.5


def _is_greek_plural(word: str) -> bool:
    """Whether the singular ends in -sis (stenoses), and not in -se (doses, kinases)."""
    greek, english = zipf(word[:-2] + "is"), zipf(word[:-1])
    return greek > english if greek or english else _GREEK_PLURAL.search(word) is not None


@per_corpus
def lemmas(corpus: Corpus) -> list[str]:
    """The base form of each of the corpus's word types."""
    return list(map(lemma, corpus.lower))
