"""Hiding an identifier that was missed, in the store and in every file that `run` wrote."""

from concurrent.futures import Future, ThreadPoolExecutor, wait
from itertools import groupby
from pathlib import Path
from typing import Any

from clinterm.base.errors import ClintermError, UsageError
from clinterm.lexicon.builtin import builtin
from clinterm.pipeline.rewriting import rewrite
from clinterm.store.folder import Store
from clinterm.store.marks import WORD, Mark, Marks
from clinterm.text.english import is_ordinary, zipf

_SHORTEST, _LONGEST = 3, 300  # characters
_EVERYWHERE = 5.5  # the Zipf frequency above which a capital is more likely to start a sentence
_NOT_NAMES = ("Mr", "Ms", "Mx", "Dr", "Sr", "Jr", "St", "Rd")


def marks_for(marks: Marks, text: str, start: int, end: int) -> list[Mark]:
    """The selected words as a phrase, and alone each that is likely a name or a number."""
    if end - start > _LONGEST:
        raise UsageError("That is too long for one identifier. Mark each name or number by itself.")
    words = [word for word in WORD.finditer(text) if word.end() > start and word.start() < end]
    # What is already masked splits the phrase: its words are not known.
    runs = groupby(words, lambda word: text.count("*", start, word.start()))
    phrases = [[word[0] for word in run] for _, run in runs]
    phrases = [each for each in phrases if _is_long_enough("".join(each))]
    if not phrases:
        raise UsageError("That is too short to hide everywhere. Select it with the word beside it.")
    phrases += [[word[0]] for word in words if _identifies(word[0])]
    return [marks.mark(each, len(each) == 1 and _is_also_a_word(each[0])) for each in phrases]


def _is_long_enough(characters: str) -> bool:
    """Two letters may be a name, as "Ng" is. Two digits are too often a dose."""
    return len(characters) >= (2 if characters.isalpha() else _SHORTEST)


def _is_also_a_word(word: str) -> bool:
    """Then it is hidden only with its capital: "Rose" and "Ng", but not "rose" or "ng/mL"."""
    return word[0].isupper() and (len(word) < _SHORTEST or is_ordinary(word.lower()))


def _identifies(word: str) -> bool:
    if word.isdigit():
        return len(word) > 4  # not a year or a dose
    if len(word) == 2:
        return word.istitle() and word not in _NOT_NAMES and zipf(word.lower()) < _EVERYWHERE
    if len(word) < _SHORTEST or builtin().knows_word(word.lower()):
        return False
    if is_ordinary(word.lower()):  # "Finch", but not "Mrs" or "With"
        return word[0].isupper() and len(word) > 3 and zipf(word.lower()) < _EVERYWHERE
    return True


class Sweeper:
    """Brings the store and the files up to the marks, while the reviewer carries on.

    It can be stopped at any point: the next start of the server finishes the job.
    """

    def __init__(self, store: Store) -> None:
        self._store, self._thread = store, ThreadPoolExecutor(1)
        self.edited = self._sweep()  # files in which the identifiers could not be hidden
        self._job: Future[None] = self._thread.submit(lambda: None)

    def start(self) -> None:
        self._job = self._thread.submit(lambda: setattr(self, "edited", self._sweep()))

    def state(self, patience: float | None = 0) -> dict[str, Any]:
        """After waiting up to so many seconds for it to end."""
        done, _ = wait([self._job], patience)
        fault = None
        try:
            for job in done:
                job.result()
        except (ClintermError, OSError) as error:
            fault = str(error)
        return {"busy": not done, "fault": fault, "edited": [path.name for path in self.edited]}

    def _sweep(self) -> list[Path]:
        store, work = self._store, self._store.work()
        if store.is_swept() and not work.setting("rewrite"):
            return []
        with store.locked():
            if not store.is_swept():
                work.set("rewrite", True)
                store.sweep()
            edited = rewrite(store) if work.setting("rewrite") else []
            work.set("rewrite", bool(edited))
        return edited
