"""Hiding an identifier that was missed, in the store and in every file that `run` wrote."""

from itertools import groupby
from pathlib import Path

from clinterm.base.errors import UsageError
from clinterm.lexicon.builtin import builtin
from clinterm.review.refreshing import refresh
from clinterm.store.folder import Store
from clinterm.store.marks import WORD, Mark, Marks
from clinterm.text.english import is_ordinary, zipf

_SHORTEST, _LONGEST = 3, 300  # characters
_EVERYWHERE = 5.5  # the Zipf frequency above which a capital is more likely to start a sentence


def marks_for(marks: Marks, text: str, start: int, end: int) -> list[Mark]:
    """The selected words as a phrase, and alone each that is likely a name or a number."""
    if end - start > _LONGEST:
        raise UsageError("That is too long for one identifier. Mark each name or number by itself.")
    words = [word for word in WORD.finditer(text) if word.end() > start and word.start() < end]
    # What is already masked splits the phrase: its words are not known.
    runs = groupby(words, lambda word: text.count("*", start, word.start()))
    phrases = [[word[0] for word in run] for _, run in runs]
    phrases = [each for each in phrases if len("".join(each)) >= _SHORTEST]
    if not phrases:
        raise UsageError("That is too short to hide everywhere. Select it with the word beside it.")
    phrases += [[word[0]] for word in words if _identifies(word[0])]
    return [marks.mark(each, len(each) == 1 and _is_also_a_word(each[0])) for each in phrases]


def _is_also_a_word(word: str) -> bool:
    return word[0].isupper() and is_ordinary(word.lower())


def _identifies(word: str) -> bool:
    if word.isdigit():
        return len(word) > 4  # not a year or a dose
    if len(word) < _SHORTEST or builtin().knows_word(word.lower()):
        return False
    if is_ordinary(word.lower()):  # "Finch", but not "Mrs" or "With"
        return word[0].isupper() and len(word) > 3 and zipf(word.lower()) < _EVERYWHERE
    return True


def hide_everywhere(store: Store) -> list[Path]:
    """Bring the store and the files up to the marks. Gives the edited files that were left alone.

    It can be stopped at any point: the next call finishes the job.
    """
    work = store.work()
    if not store.is_swept():
        work.set("rewrite", True)
        store.sweep()
    if not work.setting("rewrite"):
        return []
    edited = refresh(store.results)
    work.set("rewrite", bool(edited))
    return edited
