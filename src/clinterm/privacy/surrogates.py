"""Invented identifiers that stand in for real ones.

Each is drawn by a keyed hash of the secret, the patient and the original, so it is the same in
every batch and worker with no table kept, and tells nothing without the secret.
"""

import functools
import hashlib
import re
import string
from collections.abc import Sequence
from datetime import timedelta
from typing import NamedTuple, TypeVar

from clinterm.privacy.dates import Calendar, in_case_of
from clinterm.privacy.words import cues

T = TypeVar("T")

_WEEKS = range(5, 48)  # whole weeks keep the weekday, and these always change the month
_PIECE = re.compile(r"(?<=[^\W\d_])['’][sS]\b|((?:[^\W_]|[\u0300-\u036f\xad])+)")
_TITLE = re.compile(r"(?:Mrs?|Ms|Miss|Dr|Prof)(?=[A-Z][a-z])")
_GENERIC = ("street", "dwelling", "facility", "home")
_JOINING = frozenset("the of and in at for po medical health care nursing county".split())
_ENDINGS = "ton ford field wood bury ville dale port".split()


class _Names(NamedTuple):
    female: tuple[str, ...]
    male: tuple[str, ...]
    surnames: tuple[str, ...]
    kind_of: dict[str, int]  # which of the three a known name is


@functools.cache
def _names() -> _Names:
    from faker.providers.person import en, en_GB, en_IE, en_IN, en_NZ, en_US

    kinds = ("first_names_female", "first_names_male", "last_names")
    # Later lists overrule earlier ones, so the commonest use of a name decides.
    kind_of = {
        name.lower(): kind
        for locale in (en_IN, en_IE, en_NZ, en, en_GB, en_US)
        for kind in (2, 0, 1)
        for name in getattr(locale.Provider, kinds[kind])
    }
    female, male, surnames = (
        tuple(x for x in getattr(en_US.Provider, attribute) if kind_of[x.lower()] == kind)
        for kind, attribute in enumerate(kinds)
    )
    return _Names(female, male, surnames, kind_of)


class Surrogates:
    """The surrogates of one `owner`: a patient, or a document that stands alone."""

    def __init__(self, secret: bytes, owner: str) -> None:
        self._key = hashlib.blake2b(_encoded(owner), key=secret).digest()
        self.shift = -timedelta(weeks=self._pick("shift", _WEEKS))

    def replace(self, identifiers: list[tuple[str, str]], order: str | None) -> list[str | None]:
        """For each label and identifier of a text, its surrogate, or None if it can have none.

        `order` is that of the day and the month.
        """
        dates = [written for label, written in identifiers if label == "date"]
        makers = {
            "name": lambda written: _PIECE.sub(self._name, written),
            "place": self._place,
            "date": Calendar(dates, self.shift, order).shifted,
            "age": lambda _: "90+",
            "phone": self._scrambled,
            "web": self._address,
            "id": self._scrambled,
        }
        made = ((makers[label](written), written) for label, written in identifiers)
        return [None if surrogate == written else surrogate for surrogate, written in made]

    def _pick(self, original: str, choices: Sequence[T]) -> T:
        digest = hashlib.blake2b(_encoded(original), key=self._key, digest_size=8).digest()
        return choices[int.from_bytes(digest) % len(choices)]

    def _other(self, word: str, choices: Sequence[str]) -> str:
        """A choice that is not the word itself."""
        at = self._pick(word, range(len(choices)))
        return choices[at - (choices[at].lower() == word)]

    def _name(self, piece: re.Match[str]) -> str:
        if not piece[1]:
            return piece[0]
        title = _TITLE.match(piece[1])
        written = piece[1][title.end() if title else 0 :]
        word, names = written.lower(), _names()
        if len(word) < 3 and word not in names.kind_of:  # initials
            made = "".join(self._other(letter, string.ascii_uppercase) for letter in word)
            made = made.title() if written.istitle() else made
        else:
            made = self._other(word, names[:3][names.kind_of.get(word, 2)])
        return (title[0] if title else "") + in_case_of(written, made)

    def _place(self, written: str) -> str:
        """Words such as Road and Hospital stay, so that it reads as the same sort of place."""

        def part(piece: re.Match[str]) -> str:
            word = piece[0].lower()
            if not piece[1] or word in _JOINING or (piece.start() and cues().get(word) in _GENERIC):
                return piece[0]
            if len(word) < 3 or not word.isalpha():
                return self._scrambled(piece[0])
            town = self._other(word, _names().surnames) + self._pick(f"end {word}", _ENDINGS)
            return in_case_of(piece[0], town)

        return _PIECE.sub(part, written)

    def _scrambled(self, written: str) -> str:
        """Other letters and digits in the same layout, the same however the original is spaced."""
        original = "".join(filter(str.isalnum, written)).lower()
        drawn = iter(hashlib.shake_256(self._key + _encoded(original)).digest(len(written)))

        def other(char: str) -> str:
            if char.isdigit():
                return str(1 + next(drawn) % 9)
            return in_case_of(char, string.ascii_uppercase[next(drawn) % 26])

        return "".join(other(char) if char.isalnum() else char for char in written)

    def _address(self, written: str) -> str:
        """In the domains and numbers that are reserved for examples."""
        if not any(map(str.isalpha, written)):
            return f"192.0.2.{self._pick(written, range(1, 255))}"
        name = self._other(written.lower(), _names().surnames).lower()
        return f"{name}@example.org" if "@" in written else f"{name}.example.org"


def _encoded(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")
