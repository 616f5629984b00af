"""Whether a single word is medical, though no lexicon may list it."""

import re

from clinterm.lexicon.lexicon import Lexicon
from clinterm.text.english import dictionary_form

_PREFIXED = re.compile(
    "(?:anti|bi|de|dys|extra|hyper|hypo|inter|intra|micro|multi|non|over|peri|post|pre|pro|re|sub"
    "|supra|trans|under|un|up)([a-z]{7,40})"
)
# Endings that surnames lack, so that "cartwright" and "chamberlain" are not taken for jargon.
_LEARNED = re.compile("[a-z]{6,}(?:tion|sion|ism|ity|ular|ical|[tmn]ic|sis|ous|ive|ase|ogy|ized)s?")


def is_jargon(word: str, lexicon: Lexicon) -> bool:
    return lexicon.knows_word(word) or is_derived(word, lexicon)


def is_derived(word: str, lexicon: Lexicon) -> bool:
    """Whether a lower-case word is a learned one, or is jargon with a prefix."""
    if _LEARNED.fullmatch(word) and dictionary_form(word):
        return True
    found = _PREFIXED.fullmatch(word)
    return found is not None and is_jargon(found[1], lexicon)
