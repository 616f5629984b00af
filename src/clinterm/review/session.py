"""All that the server holds, kept in step with the store, which `run` may refill at any time."""

import threading
from pathlib import Path

from clinterm.review.hiding import hide_everywhere, marks_for
from clinterm.review.letters import Letters
from clinterm.review.terms import Terms
from clinterm.store.folder import Store


class Session:
    def __init__(self, results: str | Path) -> None:
        self.store = Store(results)
        self.store.stamp()  # refuse a folder that `run` did not write, before creating anything
        self.work = self.store.work()
        self.terms, self.letters = Terms(self.work), Letters(self.store)
        self.busy = threading.Lock()  # one long job at a time
        self.edited: list[Path] = []  # files in which marked identifiers could not be hidden
        self._loaded: object = None
        self.refresh()

    def refresh(self) -> None:
        if self._loaded != self.store.stamp():
            with self.busy:
                if self._loaded != self.store.stamp():  # another request may have done it by now
                    self._load(letters=True)

    def hide(self, key: str, start: int, end: int) -> None:
        """Mark that part of a letter as an identifier."""
        with self.busy:
            text = self.letters.shown(key)["text"]
            self.work.mark(marks_for(self.work.marks(), text, start, end))
            self._load(letters=self._loaded != self.store.stamp())

    def _load(self, *, letters: bool) -> None:
        self.edited = hide_everywhere(self.store)
        stamp = self.store.stamp()
        self.terms.load(self.store.ranking())
        if letters:
            self.letters.load()
        self._loaded = stamp
