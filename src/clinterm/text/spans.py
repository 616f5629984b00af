"""Spans in columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from clinterm.base.kernels import Array


@dataclass(frozen=True)
class Spans:
    """Labelled stretches of a `Corpus`. Offsets index `corpus.text`; `labels` index `names`."""

    starts: Array
    ends: Array
    labels: Array
    names: tuple[str, ...]
    confidences: Array

    @classmethod
    def of(
        cls, starts: Any, ends: Any, labels: Any, names: Sequence[str], confidences: Any = None
    ) -> "Spans":
        """From any sequences, with the dtypes that kernels expect. Confidence defaults to 1."""
        starts, ends, labels = (np.asarray(each, np.int32) for each in (starts, ends, labels))
        certain = np.ones(len(starts)) if confidences is None else confidences
        return cls(starts, ends, labels, tuple(names), np.asarray(certain, np.float32))

    @classmethod
    def concatenate(cls, parts: Sequence["Spans"]) -> "Spans":
        names = list(dict.fromkeys(name for part in parts for name in part.names))
        return cls.of(
            np.concatenate([part.starts for part in parts]),
            np.concatenate([part.ends for part in parts]),
            np.concatenate([part.labels_among(names) for part in parts]),
            names,
            np.concatenate([part.confidences for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, chosen: Any) -> "Spans":
        """The spans that a mask, a slice or an array of positions picks."""
        return Spans(
            self.starts[chosen],
            self.ends[chosen],
            self.labels[chosen],
            self.names,
            self.confidences[chosen],
        )

    def label_names(self) -> list[str]:
        return [self.names[label] for label in self.labels.tolist()]

    def labels_among(self, names: Sequence[str]) -> Array:
        """Each span's label as a position in `names`, or -1."""
        positions = [names.index(name) if name in names else -1 for name in self.names]
        return np.array(positions, np.int32)[self.labels]

    def in_order(self) -> "Spans":
        return self[np.lexsort((-self.ends, self.starts))]

    def without_overlaps(self, priority: Array | None = None) -> "Spans":
        """The one rule for overlaps: higher priority wins, then the longer, then the earlier."""
        by_start = np.argsort(self.starts, kind="stable")
        starts, ends = self.starts[by_start], self.ends[by_start]
        clashes = np.zeros(len(self), bool)
        clashes[1:] = starts[1:] < np.maximum.accumulate(ends)[:-1]
        clashes[:-1] |= starts[1:] < ends[:-1]
        contested = clashes.nonzero()[0]
        if not len(contested):
            return self[by_start]
        keys = [(starts - ends)[contested]]
        if priority is not None:
            keys.append(-priority[by_start][contested].astype(np.float64))
        taken, kept = bytearray(int(ends.max(initial=0))), ~clashes
        order = contested[np.lexsort(keys)]
        for at, start, end in zip(*(x.tolist() for x in (order, starts[order], ends[order]))):  # noqa: B905
            if taken.find(1, start, end) < 0:
                taken[start:end] = b"\1" * (end - start)
                kept[at] = True
        return self[by_start[kept]]
