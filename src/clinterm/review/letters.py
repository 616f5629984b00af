"""Correcting letters: which comes next, what is suggested in it, and what the reviewer saves."""

import threading
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice, pairwise
from typing import Any

from clinterm.base.errors import ClintermError, UsageError
from clinterm.review import suggesting
from clinterm.store.folder import Store
from clinterm.store.work import Conflict, Correction
from clinterm.study.selection import Selector, word_usage
from clinterm.tagging import storage
from clinterm.tagging.model import Tagger
from clinterm.text.document import ASSERTIONS, CONCEPTS, Document, Span

_CHOSEN = 500  # letters put in order of worth; any others follow as they were read
_LISTED = 8  # of the letters to come

Json = dict[str, Any]


class Letters:
    """The page knows a letter by its key and its number, and never by its file's name."""

    def __init__(self, store: Store) -> None:
        self._store, self._work, self._lock = store, store.work(), threading.Lock()
        self._open: dict[str, str] = {}  # the letter that each reviewer has on the screen
        self.tagger: Tagger | None = None  # a retrained one, if it did no worse than the run's
        if self._work.setting("retrained"):
            with suppress(ClintermError):  # deleted, or of an older format
                self.tagger = storage.load(store.model)

    def load(self) -> None:
        found = self._store.letters.facts().labels
        own = found and not set(found) & set(CONCEPTS)  # the run used a model with other labels
        self.labels = found if own else list(dict.fromkeys([*CONCEPTS, *found]))
        numbers, begun = self._store.letters.numbers(), self._work.statuses()
        keys = {number - 1: key for key, number in numbers.items()}
        done = [position for position, key in keys.items() if key in begun]
        chosen = Selector(map(word_usage, self._store.batches())).choose(_CHOSEN, done=done)
        best = [keys[position] for position in chosen if position in keys]
        self.numbers, self._order = numbers, list(dict.fromkeys([*best, *numbers]))

    def following(self, reviewer: str, after: str | None) -> Json | None:
        """The reviewer's own unfinished letter, or else the best that no one else has begun."""
        statuses, name = self._work.statuses(), reviewer.casefold()
        begun = [k for k, s in statuses.items() if not s.finished and s.reviewer.casefold() == name]
        waiting = [key for key in begun if key in self.numbers and not after]
        place = self._order.index(after) + 1 if after in self.numbers else 0
        with self._lock:
            others = {key for each, key in self._open.items() if each != name}
            free = (k for k in self._order[place:] + self._order[:place] if k not in statuses)
            # A letter that is open elsewhere comes last: its reviewer may have gone home.
            candidates = sorted(islice(free, len(others) + 1), key=others.__contains__)
            if not (key := next(iter(waiting + candidates), None)):
                return None
            self._open[name] = key
        return self.shown(key)

    def shown(self, key: str) -> Json:
        correction = self._work.correction(key)
        if not correction:
            letter = self._letter(key)
            if self.tagger:
                [letter] = suggesting.annotated([letter], self.tagger)
            correction = Correction(key, "", False, 0, letter.text, _apart(letter.spans))
        spans = [
            {"start": s.start, "end": s.end, "label": s.label, "assertion": s.assertion}
            for s in correction.spans
        ]
        return vars(correction) | {"number": self.numbers.get(key), "spans": spans}

    def listing(self) -> Json:
        """The letters that have been begun, the latest first, and the next few of the others."""
        statuses = self._work.statuses()
        begun = [
            {"key": key, "number": self.numbers.get(key), **status._asdict()}
            for key, status in reversed(statuses.items())
        ]
        free = islice((key for key in self._order if key not in statuses), _LISTED)
        coming = [{"key": key, "number": self.numbers[key]} for key in free]
        return {"begun": begun, "coming": coming, "letters": len(self.numbers)}

    def save(self, key: str, reviewer: str, revision: int, spans: list[Span], done: bool) -> Json:
        """`revision` is the one that the reviewer saw."""
        text = (self._work.correction(key) or self._letter(key)).text
        spans = sorted(spans, key=lambda span: span.start)
        edges = [0, *(edge for span in spans for edge in (span.start, span.end)), len(text)]
        if any(a > b for a, b in pairwise(edges)) or not all(
            text[s.start : s.end].strip() and s.label and s.assertion in (None, *ASSERTIONS)
            for s in spans
        ):
            raise UsageError("Mentions lie in the text, do not overlap, and have a label.")
        spans = suggesting.asserted(text, spans)
        self._work.correct(Correction(key, reviewer, done, revision + 1, text, spans))
        return self.shown(key)

    def corrected(self) -> dict[str, Document]:
        """The finished letters by key, named by number. One that has left the input has none."""
        return {
            each.key: Document(
                f"letter-{self.numbers.get(each.key, each.key)}", each.text, each.spans
            )
            for each in self._work.finished()
        }

    def _letter(self, key: str) -> Document:
        if not (letter := self._store.letters.find([key]).get(key)):
            raise Conflict("That letter is no longer among the inputs.")
        return letter


def _apart(spans: Iterable[Span]) -> list[Span]:
    """Several models' mentions may overlap. The one that starts first stays, then the longer."""
    kept: list[Span] = []
    for span in sorted(spans, key=lambda span: (span.start, -span.end)):
        if not kept or kept[-1].end <= span.start:
            kept.append(span)
    return kept
