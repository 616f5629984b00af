"""All that the server holds, kept in step with the store, which `run` may refill at any time."""

import threading
from pathlib import Path

from clinterm.review.asking import Asking
from clinterm.review.hiding import Sweeper, marks_for
from clinterm.review.letters import Correcting
from clinterm.review.terms import Voting
from clinterm.store.folder import Store
from clinterm.store.work import Origin


class Session:
    def __init__(self, results: str | Path) -> None:
        self.store = Store(results)
        self.store.stamp()  # refuse a folder that `run` did not write, before creating anything
        self.work = self.store.work()
        self.voting, self.letters = Voting(self.store), Correcting(self.store)
        self.sweeper = Sweeper(self.store)
        self.asking = Asking(self.store, self.sweeper)
        self.learning = threading.Lock()  # one long job at a time
        self._loading, self._loaded = threading.Lock(), self.store.stamp()
        self.letters.load()
        self.voting.terms()

    def refresh(self) -> None:
        with self._loading:
            if (stamp := self.store.stamp()) != self._loaded:
                self.sweeper.start()  # an identifier may have been marked while `run` was at work
                self.letters.load()
                self._loaded = stamp

    def hide(self, reviewer: str, key: str, start: int, end: int) -> None:
        """Mark that part of a letter as an identifier. The page hides it at once; files follow."""
        marks = marks_for(self.work.marks(), self.letters.shown(key)["text"], start, end)
        self.work.mark(marks, Origin(reviewer, key, start, end))
        self.sweeper.start()
