"""Growing the terminology: which terms it lacks, and the concepts among which to place one."""

import functools
import heapq
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from clinterm.base.errors import ClintermError, UsageError
from clinterm.base.kernels import Array
from clinterm.base.table import Table
from clinterm.linking.linker import Linker
from clinterm.mining.ranking import Order, Ranking
from clinterm.query.folder import Folder
from clinterm.store.marks import Marks
from clinterm.terminology.concept import Concept
from clinterm.terminology.core import core, stored
from clinterm.terminology.heads import MODIFIED
from clinterm.terminology.words import MODIFIER, words_of
from clinterm.text.english import zipf

_FIRST = 500  # terms that the terminology lacks, before the queue turns to teaching the ranker
_TAGGED = 0.4  # the share of a term's uses that are mentions, if it is a problem, test or treatment
_RARE = 2.5  # the Zipf frequency below which a word is no part of ordinary English
_FOUND = 8  # concepts listed by a search

Json = dict[str, Any]


class Placing:
    """The terminology as the folder's last run had it. `new` are the concepts accepted since."""

    def __init__(self, results: Path, marks: Marks) -> None:
        self.linker, self._marks = Linker(), marks
        self.suggestions = functools.lru_cache(1000)(self._suggestions)
        self._wordings = Table.from_rows(("text", "mentions", "is_name"), ())
        with suppress(ClintermError), Folder(results) as folder:  # an old folder has no tables
            self.linker = folder.linker
            self._wordings = folder.table("SELECT text, mentions, is_name FROM wordings")

    def lacking(self, ranking: Ranking, order: Order) -> Array:
        """The rows of terms that are likely concepts, but are no concept's name, commonest first.

        Such a term stands alone in the letters. It is tagged, or has an unknown rare word.
        """
        texts = [_without_article(text) for text in self._wordings["text"]]
        rows = ranking.rows_of(texts) + 1 if texts else np.zeros(0, int)
        mentions = np.array(self._wordings["mentions"], float)
        tagged, named = (
            np.bincount(rows, each, len(ranking) + 1)[1:]
            for each in (mentions, mentions * np.array(self._wordings["is_name"], bool))
        )
        unnamed = np.array([not each for each in ranking.concepts], bool) & (2 * named <= tagged)
        open_ = np.flatnonzero(order.accepted & ranking.alone & unnamed)
        commonest = open_[np.lexsort((-order.scores[open_], -ranking.documents[open_]))].tolist()
        found = (
            row
            for row in commonest
            if tagged[row] >= _TAGGED * ranking.frequency[row] or _is_unknown(ranking.terms[row])
            if not self._is_counted(ranking.terms[row])
        )
        return np.fromiter(islice(found, _FIRST), np.int64)

    def _suggestions(self, term: str) -> list[Json]:
        return self._clear(_shown(x) for x in self.linker.suggested_parents(term) if x.name != term)

    def search(self, typed: str, new: Iterable[Concept]) -> list[Json]:
        """Concepts that the words name, and then those with a name in which each starts a word."""
        starts = [f" {word}" for word in typed.lower().split()]
        if not starts:
            return []
        names = [(f" {x.name.lower()}", x) for x in new] + _core_names() * self.linker.has_builtin
        holding = (each for each in names if all(start in each[0] for start in starts))
        found = [_shown(each) for each in self.linker.concepts_named(typed)]
        for name, concept in heapq.nsmallest(4 * _FOUND, holding, lambda each: len(each[0])):
            found.append(_shown(concept) | {"matched": name.strip()})
        if self.linker.own or not found:
            found += [_shown(each.concept) for each in self.linker.nearest(typed, 3)]
        return self._clear(found)[:_FOUND]

    def label_beneath(self, name: str, term: str, new: Iterable[Concept]) -> str | None:
        """The label that a term takes from the concept by which it is placed."""
        if name == term:
            raise UsageError("A term cannot be placed by itself. Choose another concept.")
        if found := next((x for x in new if x.name == name), self.linker.terminology.get(name)):
            return found.label or None
        raise UsageError("There is no concept of that name. Choose one from the list.")

    def _clear(self, concepts: Iterable[Json]) -> list[Json]:
        """Each once, less any that holds a word that was marked as an identifier since the run."""
        first: dict[str, Json] = {}
        for each in concepts:
            if all(self._marks.hide(name) == name for name in (each["name"], *each["parents"])):
                first.setdefault(each["name"], each)
        return list(first.values())

    def _is_counted(self, term: str) -> bool:
        """A name with a side, a size or a degree is counted rightly as it is."""
        [link] = self.linker.link_terms([term])
        words = [each for each in words_of(term) if each.key]
        return bool(link and link.score >= MODIFIED) or all(x.roles & MODIFIER for x in words)


def _shown(concept: Concept) -> Json:
    return {"name": concept.name, "label": concept.label, "parents": concept.parents}


def _without_article(text: str) -> str:
    first, _, rest = text.partition(" ")
    return rest if rest and not any(each.key for each in words_of(first)) else text


def _is_unknown(term: str) -> bool:
    known = stored().names.word_keys
    words = (each for each in words_of(term) if each.key and each.spelt.isalpha())
    return any(x.key not in known and not x.roles and zipf(x.spelt) < _RARE for x in words)


@functools.cache
def _core_names() -> list[tuple[str, Concept]]:
    return [
        (" " + name.partition(" [")[0].lower(), concept)
        for concept in core()
        for name in (concept.name, *concept.synonyms, *concept.brands)
    ]
