"""How spans become tags, and which tags may follow which."""

import functools
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from clinterm.base.kernels import Array, kernel

UNTAGGED = -1  # the tag of a token whose label is unknown
_LETTERS = {"bioes": "BIES", "bio": "BI", "plain": "S"}


class States(NamedTuple):
    """The lattice of one order. A state is the last one or two tags; one more row is the start."""

    tags: Array  # each state's own tag
    successors: Array  # [state, tag]: the state that the tag leads to, or -1 if it is illegal
    final: Array  # whether a sentence may end in the state


@kernel
def _decode(tags: Array, labels: Array, continues: Array) -> Array:
    spans, count = np.empty((3, len(tags)), np.int32), 0
    for token in range(len(tags)):
        if labels[tags[token]] >= 0:
            if not continues[tags[token]] or not count:
                spans[0, count], spans[2, count] = token, labels[tags[token]]
                count += 1
            spans[1, count - 1] = token + 1
    return spans[:, :count]


@dataclass(frozen=True)
class Scheme:
    """`bio` and `bioes` tag spans, with O as tag 0. `plain` gives every token a label."""

    kind: str
    labels: tuple[str, ...]

    @functools.cached_property
    def tags(self) -> list[tuple[str, int]]:
        """Each tag's letter and label."""
        outside = [] if self.kind == "plain" else [("O", -1)]
        labels = range(len(self.labels))
        return outside + [(letter, label) for label in labels for letter in _LETTERS[self.kind]]

    @functools.cached_property
    def positions(self) -> Array:
        """[label]: the tags of a span's first, inner, last and only token."""
        letters = {"bioes": "BIES", "bio": "BIIB", "plain": "SSSS"}[self.kind]
        number = {tag: at for at, tag in enumerate(self.tags)}
        rows = [[number[letter, label] for letter in letters] for label in range(len(self.labels))]
        return np.array(rows, np.int32)

    def encode(self, size: int, firsts: Array, stops: Array, labels: Array) -> Array:
        """The tags of `size` tokens, from token ranges that do not overlap."""
        tags = np.zeros(size, np.int32)
        lengths = stops - firsts
        inside = np.repeat(stops - np.cumsum(lengths), lengths) + np.arange(lengths.sum())
        first, inner, last, only = self.positions[labels].T
        tags[inside] = np.repeat(inner, lengths)
        tags[stops - 1] = last
        tags[firsts] = np.where(lengths == 1, only, first)
        return tags

    def decode(self, tags: Array) -> tuple[Array, Array, Array]:
        """The token ranges and labels of a legal sequence of tags."""
        firsts, stops, labels = _decode(tags, *self._meanings)
        return firsts, stops, labels

    @functools.cached_property
    def _meanings(self) -> tuple[Array, Array]:
        """For each tag, its label (-1 for O), and whether it continues a span."""
        labels = np.array([label for _, label in self.tags], np.int32)
        return labels, np.array([letter in "IE" for letter, _ in self.tags])

    def _may_follow(self, before: int | None, after: int | None) -> bool:
        """`None` is the sentence's start or end, which act as O does."""
        letter, label = ("O", -1) if before is None else self.tags[before]
        next_letter, next_label = ("O", -1) if after is None else self.tags[after]
        if next_letter in "IE":
            return letter in "BI" and label == next_label
        return self.kind != "bioes" or letter not in "BI"

    @functools.cache  # noqa: B019 (a process meets few schemes)
    def states(self, order: int) -> States:
        tags = range(len(self.tags))
        legal = {a: [b for b in tags if self._may_follow(a, b)] for a in (*tags, None)}
        histories: list[tuple[int | None, ...]] = (
            [(tag,) for tag in tags] if order == 1 else [(a, b) for a in legal for b in legal[a]]
        )
        number = {history: at for at, history in enumerate(histories)}
        successors = np.full((len(histories) + 1, len(tags)), -1, np.int32)
        for at, history in enumerate([*histories, (None,) * order]):
            for tag in legal[history[-1]]:
                successors[at, tag] = number[(*history[1:], tag)]
        return States(
            np.array([history[-1] for history in histories], np.int32),
            successors,
            np.array([self._may_follow(history[-1], None) for history in histories]),
        )
