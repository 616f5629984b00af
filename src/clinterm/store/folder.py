"""The review store: the folder `review` in `run`'s output. Only its owner can read it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from clinterm.base.errors import ClintermError
from clinterm.base.files import atomic
from clinterm.formats.tagged import Tagged
from clinterm.mining.ranking import Ranking
from clinterm.mining.votes import Vote
from clinterm.store.checks import Checks
from clinterm.store.database import Schema, connected
from clinterm.store.letters import SCHEMA, Letters, LetterWriter, pack_under
from clinterm.store.marks import Marks
from clinterm.store.work import Ballot, Work
from clinterm.text.document import Document


class Filling(LetterWriter):
    """Takes each batch with `add`, and at the end the ranking."""

    ranking: Ranking | None = None
    remarks: Any = None

    def finish(self, ranking: Ranking, remarks: Any = None) -> None:
        """`remarks` is JSON, and is kept as it is: it must hold no words of the letters."""
        self.ranking, self.remarks = ranking, remarks


class Store:
    """`run` replaces the letters and the ranking whole, and leaves the reviewers' work."""

    def __init__(self, results: str | Path) -> None:
        self.results, self.folder = Path(results), Path(results) / "review"
        self._letters, self._ranking = self.folder / "letters.sqlite", self.folder / "terms.ranking"
        self._work = self.folder / "work.sqlite"
        self.model, self.weights = self.folder / "tagger.model", self.folder / "weights.json"
        self.letters = Letters(self._letters)

    def work(self) -> Work:
        return Work(self._work)

    def checks(self) -> Checks:
        return Checks(self._work, self.work().marks)

    def marks(self) -> Marks:
        return self.work().marks() if self._work.exists() else Marks()

    def votes(self) -> list[Vote]:
        return self.work().votes() if self._work.exists() else []

    def ballots(self) -> list[Ballot]:
        return self.work().ballots() if self._work.exists() else []

    def batches(self) -> Iterator[Tagged]:
        return (tagged for _, tagged in self.letters.batches())

    def ranking(self) -> Ranking:
        # Copy the arrays: on Windows, a file that is mapped into memory cannot be replaced.
        ranking = Ranking.load(self._ranking)
        held: dict[str, Any] = {n: x for n, x in vars(ranking).items() if isinstance(x, np.ndarray)}
        return replace(ranking, **{name: array.copy() for name, array in held.items()})

    def remarks(self) -> Any:
        return self.letters.facts().remarks

    def stamp(self) -> tuple[int, int]:
        """It changes whenever the store is filled."""
        if not self._letters.is_file():
            raise ClintermError(
                f"{self.results} holds nothing to review. "
                f"Fill it with: clinterm run LETTERS -o {self.results}"
            )
        status = self._letters.stat()
        return status.st_ino, status.st_mtime_ns

    @contextmanager
    def filling(self, marks: Marks) -> Iterator[Filling]:
        """`marks` are those that were hidden in all that is added."""
        self.folder.mkdir(0o700, parents=True, exist_ok=True)
        with atomic(self._letters, private=True) as partial, connected(partial, SCHEMA) as db:
            filling = Filling(db)
            yield filling
            assert filling.ranking is not None, "`finish` was not called"
            filling.close(marks.edition, filling.remarks)
            with atomic(self._ranking, private=True) as ranking:
                filling.ranking.save(ranking)
                ranking.chmod(0o600)
        if self._work.exists():  # a run may hide more or less than the one before
            letters = self.letters.find(self.work().statuses(), self.marks())
            self.work().follow(letters, chain.from_iterable(filling.ranking.variants))

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Wait for any other server on this folder. SQLite's lock ends with its process."""
        (lock := self.folder / "lock").touch(0o600)
        with connected(lock, Schema((), "Delete it."), exclusive=True):
            yield

    def is_unmasked(self) -> bool:
        """Whether the run that last filled it kept the identifiers."""
        with suppress(ClintermError):
            self.stamp()
            return bool((self.remarks() or {}).get("keep_identifiers"))
        return False

    def mask_corrections(self, masked: Callable[[list[str]], list[str]]) -> None:
        """Each has its own copy of its letter, which no run masks once that has left the input."""
        if self._work.exists():
            held = filter(None, map(self.work().correction, self.work().statuses()))
            texts = {each.key: each.text for each in held}
            letters = map(Document, texts, masked(list(texts.values())))
            self.work().follow({each.id: each for each in letters}, ())

    def is_swept(self) -> bool:
        return self.letters.facts().edition == self.marks().edition

    def sweep(self) -> None:
        """Hide every marked identifier in the letters and the ranking."""
        stamp, marks = self.stamp(), self.marks()
        with self.filling(marks) as filling:
            for packed, tagged in self.letters.batches():
                hidden = marks.hidden_in(tagged)
                filling.add(packed if hidden is tagged else pack_under(packed.keys, hidden))
            filling.finish(marks.hidden_in_ranking(self.ranking()), self.remarks())
            if self.stamp() != stamp:
                raise ClintermError("`run` has just replaced the letters. Reload the page.")
