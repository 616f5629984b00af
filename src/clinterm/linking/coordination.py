"""Phrases whose first word belongs to their last: "neck or back pain", "a pale, flat polyp"."""

import re

from clinterm.terminology.heads import BROADER, Heads, ScoredSense
from clinterm.terminology.words import words_of

_SHARED_HEAD = re.compile(
    r"(?i)(?:(?:any|some|an?|the|his|her) )?([\w-]+) (?:and/or|or|and) (?P<second>[\w-]+ ([\w -]+))"
)
_DESCRIBED = re.compile(r"(?i)(?:an? |the )?(?:pale|red|pink|yellow|blue), ([\w-]+,? [\w ,-]+)")
_THINGS = re.compile(
    r"(?i)(?:polyp|lesion|mass|lump|nodule|cyst|ulcer|rash|papule|plaque|patch|scar|tumou?r)(?:e?s)?$"
)


def first_of_two(text: str, heads: Heads) -> tuple[list[ScoredSense], int]:
    """The senses of "neck pain" for "neck or back pain", and where "back pain" starts."""
    if shared := _SHARED_HEAD.fullmatch(text):
        found = heads.whole(words_of(f"{shared[1]} {shared[3]}"), "problem")
        return [ScoredSense(BROADER, each.sense) for each in found], shared.start("second")
    return [], 0


def without_colour(text: str) -> str:
    """The colour of a lesion is no finding of its own, as the pallor of a patient is."""
    described = _DESCRIBED.fullmatch(text)
    return described[1] if described and _THINGS.search(text) else text
