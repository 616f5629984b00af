"""How mentions are compared: the core of a phrase, and the form in which its words agree."""

import re
from functools import cache, lru_cache

from clinterm.lexicon.normalising import exact
from clinterm.text.phrases import grouped

# report.js finds the same words.
_WORD = re.compile(r"['’]s\b|([^\W_]+|\*+)")


@cache
def _around_core(linked: bool) -> re.Pattern[str]:
    def either(*groups: str) -> str:
        phrases = [phrase for phrase, group in grouped("qualifiers.txt") if group in groups]
        return "|".join(map(re.escape, sorted(phrases, key=len, reverse=True)))

    leading = either("article") if linked else either("article", "before")
    before = rf"^(?:(?!(?:{either('whole')})\b)(?:{leading}),? )+"
    return re.compile(before if linked else rf"{before}|,? (?:{either('after')})$", re.IGNORECASE)


@lru_cache(1 << 17)
def core(mention: str, linked: bool = False) -> str:
    """The mention on one line, without the words that only say whose, which side or how bad.

    One that is linked loses only its article: its code may depend on the rest.
    """
    return _around_core(linked).sub("", " ".join(mention.split()))


def words(text: str) -> list[str]:
    return [word for word in _WORD.findall(text.lower()) if word]


@lru_cache(1 << 17)
def stem(word: str) -> str:
    """What "oedema" and "edema", or "naevi" and "nevus", have in common."""
    return exact(word).strip() or word


@lru_cache(1 << 17)
def form(text: str) -> str:
    return " ".join(map(stem, words(text)))
