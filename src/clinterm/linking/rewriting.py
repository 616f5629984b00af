"""Other ways to write a mention: without its modifiers, more loosely, or split at "and"."""

import functools
import re

from clinterm.lexicon.roots import listed_words, stand_ins

_CONJUNCTIONS = frozenset({"and", "or", "nor", "&", "plus"})
_CONJUNCTION = re.compile(r"(?i),? (?:and ?/ ?or|and|or|nor|&|plus) |(?<=[a-z]{3})/(?=[a-z]{3})|, ")
_COMPOUND = re.compile(r"(?<=\w{3}o)(?:pathy|toxicity|toxic) ")
_MOST_PARTS = 6


@functools.cache
def _leading() -> frozenset[str]:
    groups = listed_words()
    return groups["ignored"] | groups["determiner"] | groups["modifier"] | groups["light"]


def bare(text: str) -> str:
    """The text without the articles and modifiers that lead it: "MS" for "her stable MS"."""
    leading, words = _leading(), text.split()
    while len(words) > 1 and words[0].lower() in leading:
        del words[0]
    return " ".join(words)


def loosened(form: str) -> str:
    """A normal form in broader words: "prostate neoplasm" for "prostate carcinoma"."""
    looser = stand_ins("looser")
    return "".join(
        f"{looser.get(word, word)} " for word in _COMPOUND.sub(" disease ", form).split()
    )


def conjuncts(text: str) -> list[list[str]]:
    """For each thing that a coordination names, the ways to read it, the fullest first.

    "breast and ovarian cancer" gives "breast cancer" and "breast" for its first.
    """
    if not ("/" in text or "," in text or _CONJUNCTIONS.intersection(text.lower().split())):
        return []
    parts = [words for each in _CONJUNCTION.sub(",", text).split(",") if (words := each.split())]
    if not 1 < len(parts) <= _MOST_PARTS:
        return []
    first, last = parts[0], parts[-1]
    starts = dict.fromkeys(" ".join(first[:stop]) for stop in (-1, -2, 0))
    ends = dict.fromkeys(" ".join(last[start:]) for start in (1, 2, len(last)))
    return [
        [
            " ".join(filter(None, [start, *words, end]))
            for start in (starts if words is not first else [""])
            for end in (ends if words is not last else [""])
        ]
        for words in parts
    ]
