"""Correcting letters: which comes next, what is suggested in it, and what the reviewer saves.

The store holds each text as it was given. The page shows it cleaned, and has offsets into that.
"""

import re
import threading
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import islice, pairwise
from typing import Any

from clinterm.base.errors import ClintermError, UsageError
from clinterm.cleaning.cleaned import moved
from clinterm.cleaning.steps import clean, clean_documents
from clinterm.review import suggesting
from clinterm.review.search import WordSearch
from clinterm.store.corrections import Correction
from clinterm.store.folder import Store
from clinterm.store.work import CHANGED_ELSEWHERE, Conflict
from clinterm.study.selection import Selector, word_usage
from clinterm.tagging import storage
from clinterm.tagging.model import Tagger
from clinterm.text.document import ASSERTIONS, CONCEPTS, Document, Span

_CHOSEN = 500  # letters put in order of worth; any others follow as they were read
_LISTED = 8  # of the letters to come
_FOUND = 50  # letters listed by a search
_CONTEXT = 45  # characters on each side of what an excerpt shows
_ALIKE = 0.75  # the share of a letter's word pairs that a later version of it still has

Json = dict[str, Any]


class Correcting:
    """The page knows a letter by its key and its number, and never by its file's name."""

    def __init__(self, store: Store) -> None:
        self._store, self._work, self._lock = store, store.work(), threading.Lock()
        self._open: dict[str, str] = {}  # the letter that each reviewer has on the screen
        self._tagger: tuple[Any, Tagger | None] = None, None
        self._search: tuple[Any, WordSearch] = None, WordSearch([])
        self.numbers: dict[str, int] = {}
        self._order: list[str] = []

    def load(self) -> None:
        found = self._store.letters.facts().labels
        own = found and not set(found) & set(CONCEPTS)  # the run used a model with other labels
        self.labels = found if own else list(dict.fromkeys([*CONCEPTS, *found]))
        numbers, begun = self._store.letters.numbers(), self._work.statuses()
        if numbers == self.numbers:
            return
        keys = {number - 1: key for key, number in numbers.items()}
        done = [position for position, key in keys.items() if key in begun]
        chosen = Selector(map(word_usage, self._store.batches())).choose(_CHOSEN, done=done)
        best = [keys[position] for position in chosen if position in keys]
        self.numbers, self._order = numbers, list(dict.fromkeys([*best, *numbers]))

    def tagger(self) -> Tagger | None:
        """The retrained one, if one has been adopted here or by another server."""
        if (adopted := self._work.setting("retrained")) != self._tagger[0]:
            self._tagger = adopted, None
            with suppress(ClintermError):  # deleted, or of an older format
                self._tagger = adopted, storage.load(self._store.model) if adopted else None
        return self._tagger[1]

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

    def key_of(self, number: int) -> str:
        for key in (key for key, each in self.numbers.items() if each == number):
            return key
        raise UsageError(
            f"There is no letter {number} to correct. A letter's number is its row in "
            "documents.csv, and copies and empty letters are left out."
        )

    def shown(self, key: str) -> Json:
        held = self._held(key)
        [letter] = clean_documents([Document("", held.text, held.spans)])
        return {
            "key": key,
            "number": self.numbers.get(key),
            "reviewer": held.reviewer,
            "finished": held.finished,
            "revision": held.revision,
            "text": letter.text,
            "spans": [
                {"start": s.start, "end": s.end, "label": s.label, "assertion": s.assertion}
                for s in _apart(letter.spans)
            ],
        }

    def listing(self) -> Json:
        """The letters that have been begun, the latest first, and the next few of the others."""
        statuses = self._work.statuses()
        begun = [
            {"key": key, "number": self.numbers.get(key), **status._asdict()}
            for key, status in reversed(statuses.items())
        ]
        free = islice((key for key in self._order if key not in statuses), _LISTED)
        return {
            "begun": begun,
            "coming": [{"key": key, "number": self.numbers[key]} for key in free],
            "letters": len(self.numbers),
            "last": max(self.numbers.values(), default=0),
            "finished": sum(each.finished for key, each in statuses.items() if key in self.numbers),
        }

    def search(self, query: str) -> Json:
        """The first letters that hold all the words, each with an excerpt."""
        marks, numbered = self._work.marks(), list(self.numbers.items())
        if (edition := (self._store.stamp(), marks.edition)) != self._search[0]:
            given = [each.text for tagged in self._store.batches() for each in tagged.documents]
            texts = marks.hidden_in_letters([given[number - 1] for _, number in numbered])
            self._search = edition, WordSearch(list(map(_readable, texts)))
        search = self._search[1]
        patterns, rows = search.patterns(query), []
        found = search.find(query) if patterns else []
        for at in found[:_FOUND]:
            (key, number), text = numbered[at], search.texts[at]
            hit = re.search(rf"(?:{patterns[0]})\w*", text, re.IGNORECASE)
            excerpt = _excerpt(text, *(hit.span() if hit else (0, 0)))
            rows.append({"key": key, "number": number, "excerpt": excerpt})
        return {"rows": rows, "found": len(found)}

    def identifiers(self) -> list[Json]:
        """Those that are marked, each with who did so and the masked words around it."""
        marked = self._work.identifiers()
        keys = {each.origin.key for each in marked if each.origin.key}
        letters, rows = self._store.letters.find(keys, self._work.marks()), list[Json]()
        for edition, time, (reviewer, key, start, end) in marked:
            rows.append({"edition": edition, "time": time, "reviewer": reviewer})
            if key in letters:
                excerpt = _excerpt(_readable(letters[key].text), start or 0, end or 0)
                rows[-1] |= {"key": key, "number": self.numbers.get(key), "excerpt": excerpt}
        return rows

    def save(
        self, key: str, reviewer: str, revision: int, text: str, spans: list[Span], done: bool
    ) -> Json:
        """`revision` and `text` are those that the reviewer saw."""
        held = self._held(key)
        if (revision, text) != (held.revision, _readable(held.text)):
            raise Conflict(CHANGED_ELSEWHERE)
        spans = sorted(spans, key=lambda span: span.start)
        edges = [0, *(edge for span in spans for edge in (span.start, span.end)), len(text)]
        if any(a > b for a, b in pairwise(edges)) or not all(
            text[s.start : s.end].strip() and s.label and s.assertion in (None, *ASSERTIONS)
            for s in spans
        ):
            raise UsageError("Mentions lie in the text, do not overlap, and have a label.")
        spans = suggesting.asserted(text, spans)
        if cleaned := clean(held.text):
            spans = [moved(span, cleaned.back, held.text) for span in spans]
        saved = replace(held, reviewer=reviewer, finished=done, revision=revision + 1, spans=spans)
        self._work.correct(saved)
        return self.shown(key)

    def finished(self) -> list[Correction]:
        """A letter that has changed counts once: in its earlier form until the new is finished."""
        finished = {each.key: each for each in self._work.finished()}
        kept = [each for key, each in finished.items() if key in self.numbers]
        gone = [key for key in self._work.statuses() if key in finished and key not in self.numbers]
        later = [_word_pairs(each.text) for each in kept] if gone else []
        for key in reversed(gone):
            pairs = _word_pairs(finished[key].text)
            if not any(len(pairs & each) > _ALIKE * len(pairs) for each in later):
                kept.append(finished[key])
                later.append(pairs)
        return kept

    def as_document(self, correction: Correction) -> Document:
        """Named by its number. One that has left the input has none."""
        name = f"letter-{self.numbers.get(correction.key, correction.key)}"
        return Document(name, correction.text, correction.spans)

    def _held(self, key: str) -> Correction:
        """The letter's correction, or else one of revision 0 with the suggested mentions."""
        if correction := self._work.correction(key):
            return correction
        if not (letter := self._store.letters.find([key], self._work.marks()).get(key)):
            raise Conflict("That letter is no longer among the inputs.")
        if tagger := self.tagger():
            [letter] = suggesting.annotated([letter], tagger)
        spans = _apart(letter.spans)
        return Correction(key, "", False, 0, letter.text, spans, suggested=spans)


def _readable(text: str) -> str:
    return cleaned.text if (cleaned := clean(text)) else text


def _excerpt(text: str, start: int, end: int) -> list[str]:
    """What comes before the stretch, the stretch, and what comes after."""
    return [text[max(start - _CONTEXT, 0) : start], text[start:end], text[end : end + _CONTEXT]]


def _word_pairs(text: str) -> set[tuple[str, str]]:
    return set(pairwise(text.lower().split()))


def _apart(spans: Iterable[Span]) -> list[Span]:
    """Several models' mentions may overlap. The one that starts first stays, then the longer."""
    kept: list[Span] = []
    for span in sorted(spans, key=lambda span: (span.start, -span.end)):
        if span.start < span.end and (not kept or kept[-1].end <= span.start):
            kept.append(span)
    return kept
