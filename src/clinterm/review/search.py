"""Searching terms or letters for words, whatever their case, accents, number or spelling."""

import re
from collections.abc import Sequence
from itertools import chain

from clinterm.store.marks import WORD, plain
from clinterm.text.english import american
from clinterm.text.lemmas import lemma

_INSIDE = 4  # a typed word this long is also found inside others, as "itis" is


def _forms(word: str) -> tuple[str, str]:
    return american(plain(word)), american(lemma(plain(word)))


class WordSearch:
    """A text matches if it holds each word of the query, or another form of that word."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.texts = texts
        self._lower = [text.lower() for text in texts]
        chunks = set(chain.from_iterable(map(str.split, self._lower)))
        self._forms = {word: _forms(word) for word in set(WORD.findall(" ".join(chunks)))}

    def find(self, query: str) -> list[int]:
        """The positions of the texts that match."""
        found = list(range(len(self.texts)))
        for pattern in map(re.compile, self.patterns(query)):
            found = [at for at in found if pattern.search(self._lower[at])]
        return found

    def patterns(self, query: str) -> list[str]:
        """For each word of the query, a regular expression for its forms in lower case."""
        return [self._pattern(word) for word in WORD.findall(query.lower())]

    def _pattern(self, typed: str) -> str:
        spelt, base = _forms(typed)
        others = {
            word
            for word, forms in self._forms.items()
            if not word.startswith(typed) and (forms[0].startswith(spelt) or forms[1] == base)
        }
        # Each look behind comes last, as a pattern that begins with plain letters is faster.
        first = typed if len(typed) >= _INSIDE else rf"{typed}(?<!\w{typed})"
        return "|".join([first, *(rf"{word}(?<!\w{word})\b" for word in sorted(others))])
