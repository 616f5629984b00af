"""The cue lists: the package's own, and users' additions."""

import functools
import zlib
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from clinterm.base.errors import ClintermError
from clinterm.base.kernels import Array, bounds_of
from clinterm.context.user_lists import required_rows
from clinterm.text.document import ASSERTIONS
from clinterm.text.phrases import Phrases, grouped

SIDES = ("before", "within", "after")  # where a cue stands, seen from the mention
BEFORE, WITHIN, AFTER = range(3)
SECTION_GROUPS = {
    "allergies": "absent before: section",
    "family history": "family before: section",
}

# Kinds of word. The model's weights depend on this order.
KINDS = (
    "edge",  # of a sentence
    # These make up a noun phrase.
    *("word", "-ed", "-ing", "-ly", "number", "neutral", "any", "article", "the", "possessive"),
    *("degree", "emphasis", "hyphen"),
    # These part the items of a list.
    *("comma", "slash", "and", "or"),
    *("normal", "evidence", "with", "of", "for", "to", "in", "such as", "that", "which", "when"),
    *("because", "but", "unchanged", "affirms", "yes", "shows", "starts", "is", "has", "will"),
    *("patient", "subject", "semicolon", "colon", "dash", "opening", "closing", "full stop"),
    *("symbol", "speaks", "ails", "trouble", "since", "who", "stop", *ASSERTIONS),
)
KIND = {name: number for number, name in enumerate(KINDS)}

_ANSWERS = {"absent after: answer", "absent after: unanswered", "yes"}
_OFTEN_MISSPELT = ("denies", "denied", "without", "negative for", "allergic to", "family history")


def stable_hash(text: str) -> int:
    return zlib.crc32(text.encode("utf-8", "surrogatepass"))


class Cues:
    """Phrases, each with its kind of word and the groups of cue that it belongs to.

    - By phrase number: `kinds`, `hashes`, `is_answer`, `is_relative`, and `bounds` into `groups`.
    - By group: `assertions`, `sides`, `group_hashes`, and `is_users`.
    """

    def __init__(self, users: Iterable[tuple[str, str]] = ()) -> None:
        roles = _by_phrase(grouped("cues.txt"))
        meant = {slip: phrase for phrase in _OFTEN_MISSPELT for slip in _slips(phrase)}
        roles = {slip: roles[phrase] for slip, phrase in meant.items()} | roles
        for phrase, groups in _by_phrase(users).items():
            roles.pop(phrase, None)
            roles[phrase] = groups
        self.phrases = Phrases(list(roles))
        rows = [["word"], *roles.values()]
        cues = [[group for group in row if ":" in group] for row in rows]
        self.names = sorted({*SECTION_GROUPS.values(), *(group for row in cues for group in row)})
        number = {name: at for at, name in enumerate(self.names)}
        self.groups = np.array([number[group] for row in cues for group in row], np.intp)
        self.bounds = bounds_of([len(row) for row in cues])
        self.kinds = np.array([KIND[_kind(row)] for row in rows], np.uint8)
        self.hashes = stable_hashes(["", *(meant.get(phrase, phrase) for phrase in roles)])
        self.is_answer = np.array([bool(_ANSWERS & {*row}) for row in rows])
        self.is_relative = np.array([any(x.endswith(": relative") for x in row) for row in rows])
        parts = [name.replace(":", "").split() for name in self.names]
        self.assertions = np.array([ASSERTIONS.index(part[0]) for part in parts])
        self.sides = np.array([SIDES.index(part[1]) for part in parts])
        self.is_users = np.array([part[2] == "user" for part in parts])
        self.group_hashes = stable_hashes(self.names)


def _slips(phrase: str) -> set[str]:
    """The phrase with a letter of its longest word dropped, doubled or swapped with the next."""
    word = max(phrase.split(), key=len)
    slips = set()
    for at in range(1, len(word)):
        head, letter, tail = word[:at], word[at], word[at + 1 :]
        slips |= {head + tail, head + 2 * letter + tail, head + tail[:1] + letter + tail[1:]}
    return {phrase.replace(word, slip) for slip in slips - {word, "denise"}}


def _by_phrase(pairs: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    roles: dict[str, list[str]] = {}
    for phrase, group in pairs:
        roles.setdefault(phrase, []).append(group)
    return roles


def _kind(groups: list[str]) -> str:
    """A phrase's listed kind, or else the assertion that it is first a cue to."""
    return groups[-1] if groups[-1] in KIND else groups[0].split()[0]


def stable_hashes(texts: Iterable[str]) -> Array:
    return np.array([stable_hash(text) for text in texts], np.uint32)


@functools.lru_cache(4)
def cues_with(users: tuple[tuple[str, str], ...] = ()) -> Cues:
    return Cues(users)


def read_cues(path: Path) -> list[tuple[str, str]]:
    """Each (phrase, group) of a user's table of `cue`, `assertion` and, if wanted, `position`."""
    pairs = []
    for line, row in required_rows(path, "cue", "assertion"):
        assertion, side = row["assertion"].lower(), row.get("position", "").lower() or "before"
        if assertion not in (*ASSERTIONS, "stop"):
            raise ClintermError(
                f"{path}, line {line}: the assertion must be {', '.join(ASSERTIONS)} or stop."
            )
        if side not in SIDES:
            raise ClintermError(
                f"{path}, line {line}: the position must be before, within or after."
            )
        group = assertion if assertion == "stop" else f"{assertion} {side}: user"
        pairs.append((" ".join(row["cue"].lower().split()), group))
    return pairs
