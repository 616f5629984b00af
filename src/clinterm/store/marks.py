"""Identifiers that reviewers have marked. They are kept as salted hashes, and found by those."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from hashlib import blake2b
from itertools import chain, islice
from typing import NamedTuple

from clinterm.cleaning.steps import clean
from clinterm.formats.tagged import Tagged
from clinterm.mining.ranking import Ranking
from clinterm.privacy.masking import mask
from clinterm.store.censoring import censored, wordings

WORD = re.compile(r"(?:[^\W\d_]|[\u0300-\u036f\xad])+|\d+")
# The parts of words that ran together, as in "MrHalloran".
_PART = re.compile(r"[A-Z]?(?:[^\W\d_A-Z]|[\u0300-\u036f\xad])+|[A-Z]+(?![a-z])|\d+")
_MOST_REMEMBERED = 500_000


def plain(text: str) -> str:
    """In lower case, and without accents or soft hyphens."""
    return re.sub("[\u0300-\u036f\xad]", "", unicodedata.normalize("NFKD", text).casefold())


class Mark(NamedTuple):
    first: bytes  # the hash of its first word
    length: int  # in words
    whole: bytes
    capital: bool  # "Rose" is a name and "rose" is not


@dataclass
class Marks:
    """A mark matches its words in any case, with or without accents, whatever separates them."""

    salt: bytes = b""
    marks: Sequence[Mark] = ()
    edition: int = 0  # rises with each identifier that is marked
    _innocent: set[str] = field(default_factory=set, repr=False)

    def mark(self, words: Sequence[str], capital: bool = False) -> Mark:
        return Mark(self._hash(words[:1]), len(words), self._hash(words), capital)

    def hash_of(self, term: str) -> bytes:
        return self._hash(term.split())

    def hide(self, text: str) -> str:
        """The text, as long as it was, with a mask over each marked identifier."""
        return text if self._innocent.issuperset(text.split()) else self.hider([text])(text)

    def hider(self, texts: Iterable[str]) -> Callable[[str], str]:
        """`hide` for those texts alone. It is much faster on many, as each word is hashed once."""
        suspects = self._first_words(texts) if self.marks else None
        if not suspects:
            return str
        starts = re.compile("|".join(map(re.escape, suspects)))

        def hide(text: str) -> str:
            found = [e for hit in starts.finditer(text) for e in self._at(text, hit.start())]
            chars = list(text) if found else []
            for start, end in found:
                chars[start:end] = mask(text[start:end])
            return "".join(chars) or text

        return hide

    def hide_letter(self, text: str) -> str:
        return self.hidden_in_letters([text])[0]

    def hidden_in_letters(self, texts: list[str]) -> list[str]:
        """For texts as they were given, in which markup or a line end may split a word."""
        if not self.marks:
            return texts
        cleanings = list(map(clean, texts))
        hide = self.hider([*texts, *(each.text for each in cleanings if each)])
        return [
            hide(cleaned.masked(hide(cleaned.text)) if cleaned and hide is not str else text)
            for text, cleaned in zip(texts, cleanings, strict=True)
        ]

    def hidden_in(self, tagged: Tagged) -> Tagged:
        """With the texts and the columns masked, and without the mentions that this touches.

        If it holds no marked identifier, the same object is returned.
        """
        if not self.marks:
            return tagged
        texts = self.hidden_in_letters([each.text for each in tagged.documents])
        in_any_case = replace(self, marks=[each._replace(capital=False) for each in self.marks])
        return censored(tagged, texts, self.hider(wordings(tagged)), in_any_case.hide)

    def hidden_in_ranking(self, ranking: Ranking) -> Ranking:
        long_forms = filter(None, ranking.long_forms)
        hide = self.hider(
            chain(long_forms, chain.from_iterable(ranking.variants + ranking.examples))
        )
        return ranking if hide is str else ranking.censored(hide)

    def _hash(self, words: Sequence[str]) -> bytes:
        return blake2b(plain(" ".join(words)).encode(), digest_size=12, key=self.salt).digest()

    def _first_words(self, texts: Iterable[str]) -> set[str]:
        """The words, as the texts write them, with which a mark begins."""
        firsts, found = {mark.first for mark in self.marks}, set()
        if len(self._innocent) > _MOST_REMEMBERED:
            self._innocent.clear()
        for chunk in set(chain.from_iterable(map(str.split, texts))) - self._innocent:
            words = {*WORD.findall(chunk), *_PART.findall(chunk)}
            if guilty := {word for word in words if self._hash([word]) in firsts}:
                found |= guilty
            else:
                self._innocent.add(chunk)
        return found

    def _at(self, text: str, start: int) -> Iterator[tuple[int, int]]:
        """The extent of each mark that begins there."""
        for pattern in (WORD, _PART):
            if start and (before := pattern.match(text, start - 1)) and before.end() > start:
                continue
            word = pattern.match(text, start)
            first = word and self._hash([word[0]])
            for mark in self.marks:
                if mark.first == first and not (mark.capital and text[start].islower()):
                    words = list(islice(pattern.finditer(text, start), mark.length))
                    if self._hash([each[0] for each in words]) == mark.whole:
                        yield start, words[-1].end()
