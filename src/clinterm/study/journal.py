"""The results of finished runs, so that an interrupted study goes on where it stopped."""

from contextlib import suppress
from pathlib import Path

import numpy as np
import orjson

from clinterm.base.kernels import Array


class Journal:
    """A line of counts for each run, under a digest of all that decides them."""

    def __init__(self, path: Path | None) -> None:
        self._path = path
        self.counts: dict[str, Array] = {}
        for line in path.read_bytes().splitlines() if path and path.exists() else ():
            with suppress(ValueError, TypeError):  # a line that was cut short is run again
                key, counts = orjson.loads(line)
                self.counts[key] = np.array(counts, np.int64)

    def add(self, key: str, counts: Array) -> None:
        self.counts[key] = counts
        if self._path:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with self._path.open("ab") as file:
                file.write(b"\n" + orjson.dumps([key, counts.tolist()]))
