"""How mentions are compared: the core of a phrase, and the form in which its words agree."""

import re
from functools import cache, lru_cache

from clinterm.lexicon.normalising import exact
from clinterm.text.phrases import grouped

# report.js finds the same words.
_POSSESSIVE, _WORD = re.compile(r"['’]s\b"), re.compile(r"[^\W_]+|\*+")


@cache
def _listed(*groups: str) -> tuple[str, ...]:
    """Longest first."""
    phrases = (phrase for phrase, group in grouped("qualifiers.txt") if group in groups)
    return tuple(sorted(phrases, key=len, reverse=True))


@cache
def _leading(linked: bool) -> re.Pattern[str]:
    dropped = _listed("article") if linked else _listed("article", "before")
    either, whole = ("|".join(map(re.escape, each)) for each in (dropped, _listed("whole")))
    return re.compile(rf"(?:(?=({either}),? )(?!(?:{whole})\b)\1,? )*")


@lru_cache(1 << 16)
def core(mention: str, linked: bool = False) -> str:
    """The mention on one line, without the words that only say whose, which side or how bad.

    One that is linked loses only its article: its code may depend on the rest.
    """
    phrase = " ".join(mention.split())
    if " " not in phrase:
        return phrase
    leading = _leading(linked).match(phrase.lower())
    phrase = phrase[leading.end() if leading else 0 :]
    if not linked and (lower := phrase.lower()).endswith(_listed("after")):
        size = next((len(end) for end in _listed("after") if lower.endswith(f" {end}")), 0)
        return phrase[: len(phrase) - size].rstrip(", ")
    return phrase


def words(text: str) -> list[str]:
    return _WORD.findall(_POSSESSIVE.sub(" ", text.lower()))


@lru_cache(1 << 16)
def stem(word: str) -> str:
    """What "oedema" and "edema", or "naevi" and "nevus", have in common."""
    return exact(word).strip() or word


@lru_cache(1 << 16)
def form(text: str) -> str:
    return " ".join(map(stem, words(text)))
