"""Linguistic filters: the sequences of parts of speech that may be terms."""

import functools
import re

import numpy as np

from clinterm.base.errors import UsageError
from clinterm.base.kernels import Array
from clinterm.mining.words import WordColumns
from clinterm.tagging.pos import TAGS

_MODIFIER = "<NOUN|ADJ|PARTICIPLE>"
FILTERS = {
    "closed": "<NOUN>+",
    "semi-closed": "<ADJ>*<NOUN>+",
    "open": "<ADJ|NOUN>*(<NOUN><ADP>)?<ADJ|NOUN>*<NOUN>",
    "wide": f"{_MODIFIER}+ | <VERB|ADV> | {_MODIFIER}?<NOUN><NUM>({_MODIFIER}{{0,2}}<NOUN>)?",
}
# The Penn tags that each of ours stands for, so that a pattern may be written in either.
_PENN = {
    "NOUN": "NN NNS NNP NNPS PROPN",
    "ADJ": "JJ JJR JJS",
    "VERB": "VB VBD VBP VBZ",
    "PARTICIPLE": "VBG VBN",
    "ADV": "RB RBR RBS",
    "NUM": "CD",
    "DET": "DT",
    "ADP": "IN TO",
    "CONJ": "CC",
    "PRON": "PRP",
}
_BITS = 4  # for each tag of a sequence that is packed into one number


def _letters(found: re.Match[str]) -> str:
    """A class of one letter for each tag that the expression between angle brackets names."""
    named = [
        chr(ord("a") + number)
        for number, tag in enumerate(TAGS)
        if any(re.fullmatch(found[1], name) for name in [tag, *_PENN.get(tag, "").split()])
    ]
    if not named:
        raise UsageError(f"{found[0]} is no part of speech. Use {', '.join(TAGS)}, or Penn tags.")
    return f"[{''.join(named)}]"


@functools.lru_cache(16)
def compiled(pattern: str) -> re.Pattern[str]:
    """A named filter, or a regular expression over tags such as `<JJ>*<NN.*>+`."""
    written = "".join(FILTERS.get(pattern, pattern).split())
    try:
        if "<" not in written or re.search(r"[^\d(){},|?*+]", re.sub("<.*?>", "", written)):
            raise re.error("tags stand between < and >")
        return re.compile(re.sub("<(.*?)>", _letters, written))
    except re.error as error:
        raise UsageError(
            f"The pattern is none of {', '.join(FILTERS)}, nor like <ADJ>*<NOUN>+: {error.msg}."
        ) from error


@functools.lru_cache(1 << 16)
def _matches(pattern: str, packed: int, length: int) -> bool:
    tags = (packed >> _BITS * place & (1 << _BITS) - 1 for place in range(length))
    return compiled(pattern).fullmatch("".join(chr(ord("a") + tag) for tag in tags)) is not None


def matching(words: WordColumns, pattern: str, longest: int) -> tuple[Array, Array, Array]:
    """The ranges of words that pass the filter, and whether each is whole: inside no other."""
    written = compiled(pattern).pattern
    usable = np.array([chr(ord("a") + tag) in written for tag in range(len(TAGS))])[words.tags]
    runs_on = words.joined & np.append(usable, False)
    firsts = np.flatnonzero(usable & ~words.is_function).astype(np.int32)
    packed = np.zeros(len(firsts), np.int64)
    passes = np.zeros((len(words), longest + 1), bool)
    reach = np.zeros(len(words), np.int32)
    # One length more than a term may have shows which phrases are parts of something longer.
    for length in range(1, longest + 2):
        packed |= words.tags[firsts + length - 1].astype(np.int64) << _BITS * (length - 1)
        sequences = np.unique(packed)
        good = [each for each in sequences.tolist() if _matches(pattern, each, length)]
        passed = firsts[np.isin(packed, good)]
        passes[passed, length - 1], reach[passed] = True, passed + length
        longer = runs_on[firsts + length]
        firsts, packed = firsts[longer], packed[longer]
    firsts, lengths = np.divmod(np.flatnonzero(passes[:, :longest]), longest)
    stops = firsts + lengths + 1
    covered = np.append(0, np.maximum.accumulate(reach))
    return firsts, stops, (stops == reach[firsts]) & (stops > covered[firsts])
