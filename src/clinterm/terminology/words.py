"""The words of a name or a mention, and the part that each plays. The lists are in wording.txt.

Each word has a key, which its plural, its British spelling and its adjective share. A phrase's key
is the sum of its words' keys, so "pain in the knees" and "knee pain" have the same one.
"""

import functools
import operator
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from hashlib import blake2b
from typing import NamedTuple

from clinterm.lexicon.normalising import exact, pieces
from clinterm.lexicon.roots import without_ending
from clinterm.text.english import american
from clinterm.text.lemmas import lemma
from clinterm.text.phrases import grouped

# A word's roles are bits.
MODIFIER, BLOCKS_NEXT, BLOCKS_LAST, STRUCTURE, SPECIMEN, NO_HABIT = (1 << bit for bit in range(6))
PLACE, CLAUSE, CONJUNCTION, PREFIX, IGNORED = (1 << bit for bit in range(6, 11))
GLUED = 1 << 11  # it is part of a run of letters and digits, such as "CD4"
LIGHT = {"problem": 1 << 12, "test": 1 << 13, "treatment": 1 << 14}
ANY_LIGHT = sum(LIGHT.values())
_ROLES = {
    "modifier": MODIFIER,
    "blocks what follows": BLOCKS_NEXT,
    "blocks what precedes": BLOCKS_LAST,
    "no habit": NO_HABIT,
    "structure": STRUCTURE,
    "specimen": SPECIMEN,
    "place": PLACE,
    "clause": CLAUSE,
    "conjunction": CONJUNCTION,
    "prefix": PREFIX,
    "ignored": IGNORED,
    "light": ANY_LIGHT,
    **{f"light {label}": bit for label, bit in LIGHT.items()},
}
_SETS = ("distinct", "vague", "weak", "substance", "sought")
_KEYLESS = IGNORED | PLACE | CLAUSE | CONJUNCTION

_MERE_JOINTS = frozenset("of in on to at with for from by due and or".split())

_PHRASES = {
    **dict.fromkeys(["secondary to", "due to", "related to", "caused by", "because of"], "due"),
    **dict.fromkeys(["consistent with", "associated with", "compatible with", "w/"], "with"),
    **dict.fromkeys(["status post", "status-post", "s/p", "suggestive of", "prior to"], "due"),
    **{f"{a}{gap}{b}": a + b for a, b in [("x", "ray"), ("follow", "up")] for gap in " -"},
    **{f"long{gap}{b}": f"long{b}" for b in ("standing", "term") for gap in " -"},
    **{"on pump": "onpump", "on-pump": "onpump", "type and": "typeand", "type &": "typeand"},
    "insulin requiring": "insulin dependent",
    **{"as well as": "and", "h/o": "history of", "w/o": "without", "b/l": "bilateral"},
    **{"a fib": "afib", "post op": "postop", "post traumatic": "posttraumatic", "as needed": "prn"},
}
_PHRASE = re.compile(rf"(?i)\b(?:{'|'.join(sorted(_PHRASES, reverse=True))})(?=s?\b|\s)")
_TELLTALES = {max(phrase.split(), key=len) for phrase in _PHRASES}
_IN_PHRASE, _LETTER_A = 1 << 15, 1 << 16  # of tokens that need a second look
_PARTS = re.compile(r"([,;:()\[\]/+&]|(?<=\w\w)\.(?=[^\W\d_]{3})|--|[–—])")
_HYPHENATED = re.compile(r"(?i)\b(post|[a-z](?=-\d))-")  # "post-CABG", "B-12"
_DOTTED = re.compile(r"(?:[A-Za-z]\.){2,}[A-Za-z]?")  # "b.i.d."
_ORDINAL = re.compile(r"(?i)\b(\d+)(?:st|nd|rd|th)\b")


@dataclass(slots=True, eq=False)  # `word` makes one for each spelling, so identity is a quick key
class Word:
    key: int  # 0 if it is no part of any name
    roles: int
    text: str  # as written
    spelt: str  # in lower case and American spelling
    base: str  # without inflection, and the same for words that stand for each other
    wider: int  # the key of a word that covers it, or 0


KEY = operator.attrgetter("key")
_ARTICLE = Word(0, IGNORED, "a", "a", "a", 0)
_MARKS = {
    mark: Word(0, CONJUNCTION if mark in "/+&" else CLAUSE, mark, mark, mark, 0)
    for mark in [*",;:()[]/+&.–—", "--"]
}


class _Lists(NamedTuple):
    roles: dict[str, int]
    same: dict[str, str]
    wider: dict[str, str]
    distinct: set[str]
    vague: set[str]
    weak: set[str]
    substance: set[str]
    sought: set[str]
    fragile: dict[str, frozenset[str]]  # the words that may be left out beside each
    oblique: list[tuple[str, str]]  # a concept, and words that speak of it


@functools.cache
def lists() -> _Lists:
    found = _Lists(defaultdict(int), {}, {}, set(), set(), set(), set(), set(), {}, [])
    for entry, group in grouped("wording.txt"):
        if group in _ROLES:
            found.roles[entry] |= _ROLES[group]
        elif group in _SETS:
            getattr(found, group).add(entry)
        elif group == "oblique":
            name, _, wordings = entry.partition(" : ")
            found.oblique.extend((name, each) for each in wordings.split("; "))
        elif group == "fragile":
            name, _, harmless = entry.partition(" : ")
            found.fragile[name] = frozenset(harmless.split())
        else:
            first, *others = entry.split(" = ")
            if group == "same":
                found.same.update(dict.fromkeys([first, *others], first))
            else:
                found.wider.update(dict.fromkeys(others, first))
    return found


def words_of(text: str) -> list[Word]:
    tokens = text.split()
    words: list[Word] = []
    roles = 0
    for token in tokens:
        found, theirs = _token(token)
        words += found
        roles |= theirs
    if roles & _IN_PHRASE and (joined := _PHRASE.sub(_as_one_word, text)) != text:
        return words_of(joined)
    for at in range(len(words) - 2, -1, -1) if roles & (PREFIX | _LETTER_A) else ():
        each = words[at]
        if each.roles & PREFIX and words[at + 1].key:
            words[at : at + 2] = [word(each.text + words[at + 1].text)]
        elif each.spelt == "a" and _is_article(words, at, tokens):
            words[at] = _ARTICLE
    return words


def _as_one_word(phrase: re.Match[str]) -> str:
    return _PHRASES.get(phrase[0].lower(), phrase[0])


def _is_article(words: list[Word], at: int, tokens: list[str]) -> bool:
    """It is none in "vitamin A", "A-scan" and "hepatitis a vaccine"."""
    return words[at].text in tokens and (at == 0 or not words[at - 1].key)


def key_of(words: Iterable[Word]) -> int:
    return sum(map(KEY, words))


@functools.lru_cache(1 << 16)
def _token(token: str) -> tuple[tuple[Word, ...], int]:
    """The words of a stretch between spaces, and all their roles."""
    words, lower = _words_in(token), token.lower()
    roles = _LETTER_A * (lower == "a")
    for each in words:
        roles |= each.roles
    return words, roles | _IN_PHRASE * (lower in _TELLTALES or not lower.isalpha())


def _words_in(token: str) -> tuple[Word, ...]:
    if token.isascii() and token.isalpha():
        return (word(token),)
    token = _DOTTED.sub(lambda found: found[0].replace(".", ""), token)
    words: list[Word] = []
    for part in _PARTS.split(_HYPHENATED.sub(r"\1", _ORDINAL.sub(r"\1", token))):
        if part in _MARKS:
            words.append(_MARKS[part])
            continue
        for run in part.split("-"):
            found = list(filter(None, pieces(run)))
            if len(found) > 1 and len(found[0]) == 1 and found[0] not in "xX0123456789":
                found[:2] = [found[0] + found[1]]  # "B12" holds no "B"
            glued = GLUED * (len(found) > 1 and found[0].isalpha() and len(found[0]) < 5)
            words += [replace(x, roles=x.roles | glued) if glued else x for x in map(word, found)]
    return tuple(words)


@functools.lru_cache(1 << 16)
def word(text: str) -> Word:
    known = lists()
    spelt = american(text.lower())
    base = spelt if spelt in known.distinct else exact(text).replace(" ", "")
    roles = known.roles.get(spelt) or (known.roles.get(base, 0) if spelt[-1] == "s" else 0)
    if base[:1].isdigit():
        roles |= MODIFIER
    if spelt == "without":
        roles |= CLAUSE
    elif roles & _KEYLESS and not roles & IGNORED and spelt not in _MERE_JOINTS:
        roles |= MODIFIER  # it parts a phrase, but may be part of a name: "near syncope"
    elif roles & _KEYLESS:
        if len(text) != 2 or not text.isupper() or spelt in ("of", "in", "on", "to"):
            return Word(0, roles, text, spelt, base, 0)
        roles = 0  # AS and OR
    base = known.same.get(spelt) or known.same.get(base, base)
    wider = known.wider.get(base)
    return Word(_key(base), roles, text, spelt, base, _key(wider) if wider else 0)


@functools.lru_cache(1 << 12)
def widened(narrow: Word) -> Word:
    """The word, read as the one that covers it."""
    return replace(narrow, base=lists().wider[narrow.base])


@functools.lru_cache(1 << 16)
def _key(base: str) -> int:
    """48 bits, so that no sum of them overflows an array of int64."""
    root = base if base in lists().distinct else without_ending(base)
    return int.from_bytes(blake2b(root.encode("utf-8", "replace"), digest_size=6).digest())


def core_words(text: str) -> str:
    """A phrase without the articles, sides and grades around it, its last word singular."""
    tokens = text.split()
    telling = [at for at, token in enumerate(tokens) if _is_telling(token)]
    tokens = tokens[telling[0] : telling[-1] + 1] if telling else tokens
    words = list(map(_plain, tokens))
    if words and words[-1].endswith("s") and words[-1].islower():
        words[-1] = lemma(words[-1])
    return " ".join(words) or "?"


@functools.lru_cache(1 << 16)
def _is_telling(token: str) -> bool:
    return any(each.key and not each.roles & MODIFIER for each in _token(token)[0])


@functools.lru_cache(1 << 16)
def _plain(token: str) -> str:
    """In lower case and American spelling, unless it is an acronym."""
    is_acronym = token[1:] != token[1:].lower() and len(token) < 6
    return token if is_acronym else american(token.lower())
