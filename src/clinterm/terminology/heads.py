"""Backing off from a phrase to the narrowest name that it is a kind of.

"Dense left subcapsular cataract" holds the names "subcapsular cataract" and "cataract". Every set
of a phrase's words is looked up, and a name counts if it holds the phrase's head, and if none of
the words that it leaves out changes its meaning.
"""

from collections.abc import Iterator
from itertools import zip_longest
from typing import NamedTuple

from clinterm.terminology.concept import Terminology
from clinterm.terminology.names import DERIVED, INFLECTED, TAIL_NAME, Names, Sense
from clinterm.terminology.words import (
    ANY_LIGHT,
    BLOCKS_LAST,
    BLOCKS_NEXT,
    CLAUSE,
    CONJUNCTION,
    GLUED,
    LIGHT,
    MODIFIER,
    PLACE,
    SPECIMEN,
    STRUCTURE,
    Word,
    key_of,
    lists,
)

# Scores: the phrase is the name; its words in another order; it with modifiers; or a kind of it.
EXACT, REWORDED, MODIFIED, BROADER = 1.0, 0.98, 0.95, 0.9
_MOST_WORDS = 9  # that are tried in every combination
_SIDES = {"left": "right", "right": "left"}


class Reading(NamedTuple):
    score: float
    sense: Sense


class _Candidate(NamedTuple):
    merit: tuple[int, ...]
    kept: int  # the mask of its words
    key: int
    readings: list[Reading]


class _Phrase:
    """A phrase's words that have keys. Sets of them are bit masks."""

    def __init__(self, words: list[Word], label: str) -> None:
        light = LIGHT.get(label, ANY_LIGHT)
        self.words: list[Word] = []
        self.parts, self.clauses = [0], [0]  # a part ends at any preposition or mark
        self._joints: list[Word] = []  # the word after each part
        self.modifiers = self.light = self.roles = 0
        for each in words:
            if each.roles & (PLACE | CLAUSE | CONJUNCTION):
                self.parts.append(0)
                self._joints.append(each)
                if not each.roles & PLACE:
                    self.clauses.append(0)
            if each.key:
                bit = 1 << len(self.words)
                self.words.append(each)
                self.parts[-1] |= bit
                self.clauses[-1] |= bit
                self.roles |= each.roles
                if each.roles & MODIFIER:
                    self.modifiers |= bit
                elif each.roles & light:
                    self.light |= bit
        self.all = (1 << len(self.words)) - 1
        self.content = self.all & ~self.modifiers & ~self.light

    def heads(self) -> Iterator[tuple[int, int]]:
        """The part that may hold the head, and the head: its last word that says anything.

        The next part is tried after "a low dose of", "auditory or" and "irregular,".
        """
        telling = self.content or self.light or self.all
        for part, joint in zip_longest(self.parts, self._joints):
            if part & telling:
                yield part, 1 << (part & telling).bit_length() - 1
                is_measure = joint and joint.spelt == "of" and part & self.light > part & telling
                if not (is_measure or (joint and (joint.roles & CONJUNCTION or joint.text == ","))):
                    return

    def at(self, mask: int) -> list[Word]:
        return [each for at, each in enumerate(self.words) if mask >> at & 1]

    def having(self, role: int) -> int:
        if not self.roles & role:
            return 0
        return sum([1 << at for at, each in enumerate(self.words) if each.roles & role])


class Heads:
    def __init__(self, names: Names, terminology: Terminology) -> None:
        self._names, self._terminology = names, terminology

    def whole(self, words: list[Word], label: str = "") -> list[Reading]:
        """The senses of a phrase that is a name, under this label if it is one of ours."""
        words = [each for each in words if each.key]
        key = key_of(words)
        return self._senses(key, words, label, EXACT) if key in self._names.rows else []

    def whole_by_label(self, words: list[Word]) -> dict[str, list[Reading]]:
        """The senses of a phrase that is a name, under each label that it has."""
        words = [each for each in words if each.key]
        if (key := key_of(words)) not in self._names.rows:
            return {}
        labels = dict.fromkeys(sense.label for sense in self._names.senses(key))
        return {x: found for x in labels if (found := self._senses(key, words, x, EXACT))}

    def readings(self, words: list[Word], label: str = "") -> list[Reading]:
        """What a phrase may mean, the best first. All but the last need one of their cues."""
        found = self.whole(words, label)
        if found and not found[-1].sense.cues:
            return found
        for reading in self._backed_off(_Phrase(words, label), label):
            found.append(reading)
            if not reading.sense.cues:
                break
        return found

    def _senses(self, key: int, words: list[Word], label: str, score: float) -> list[Reading]:
        found = []
        matching = self._names.matching(key, words)
        for closeness, sense in matching:
            if closeness == DERIVED and len(words) == 1 and matching[0][0] < DERIVED:
                break  # the word is a name in its own right
            if sense.label == label or label not in LIGHT:
                found.append(Reading(min(score, REWORDED if closeness > INFLECTED else 1), sense))
                if not sense.cues:
                    break
        return found

    def _backed_off(self, phrase: _Phrase, label: str) -> Iterator[Reading]:
        held = self._held(phrase)
        for part, head in phrase.heads() if held else ():
            clause = next(each for each in phrase.clauses if each & head)
            found: list[_Candidate] = []
            settled = 0  # the words of a name that holds the head: no part of it can be better
            for kept, key, widened in reversed(held):
                if (
                    kept & part
                    and (kept & ~settled or not settled or kept == settled)
                    and _may_leave_out(phrase, kept, clause)
                    and (candidate := self._candidate(phrase, kept, key, widened, clause, label))
                ):
                    found.append(candidate)
                    is_plain = candidate.merit[0] and not candidate.readings[-1].sense.cues
                    if kept & head and is_plain and not settled:
                        settled = kept
            found.sort(reverse=True)
            headed = [each for each in found if each.kept & head]
            # A word before the head may say more than it does: "Lantus insulin", "morphine pump".
            taken = headed[0].kept if headed else 0
            above = headed[0].readings[-1].sense.concept if headed else None
            for each in found:
                if each.kept & phrase.content and not each.kept & (head | taken | ~part):
                    yield from (x for x in each.readings if self._says_more(x.sense.concept, above))
            for each in headed:
                yield from each.readings
            for each in found:  # failing all, a light head: "injection", in "knee injection"
                if not each.kept & head and each.kept & part & phrase.light & -head:
                    yield from each.readings

    def _held(self, phrase: _Phrase) -> list[tuple[int, int, int]]:
        """Each name among the words: its mask, its key, and the mask of the widened words."""
        rows, known = self._names.rows, self._names.word_keys
        usable = [(1 << at, x) for at, x in enumerate(phrase.words) if x.key in known or x.wider]
        sets = [(0, 0, 0)]
        for bit, each in usable[:_MOST_WORDS]:
            own, wider = each.key, each.wider
            more = [(mask | bit, key + own, widened) for mask, key, widened in sets]
            if wider and len(sets) < 1 << _MOST_WORDS:
                more += [(mask | bit, key + wider, widened | bit) for mask, key, widened in sets]
            sets += more
        return [
            (mask, key, widened)
            for mask, key, widened in sets
            if key in rows and (mask & mask - 1 if widened else mask != phrase.all)
        ]

    def _candidate(
        self, phrase: _Phrase, kept: int, key: int, widened: int, clause: int, label: str
    ) -> _Candidate | None:
        if not kept & ~phrase.modifiers:
            return None
        words = phrase.at(kept)
        if widened:
            wide = phrase.at(widened)
            words = [x._replace(base=lists().wider[x.base]) if x in wide else x for x in words]
        score = BROADER if widened or phrase.content & ~kept else MODIFIED
        senses = self._senses(key, words, label, score)
        readings = [each for each in senses if self._allows(each.sense, phrase, kept, clause)]
        if not readings:
            return None
        sense = readings[-1].sense
        is_strong, is_core = sense.concept not in lists().weak, sense.rank < TAIL_NAME
        size = (kept & phrase.content).bit_count()
        is_unbroken = any(not kept & ~part for part in phrase.parts)  # "chest pain at rest"
        is_strong |= score > BROADER
        merit = (is_strong, size, not widened, kept.bit_count(), is_core, is_unbroken)
        return _Candidate(merit, kept, key, readings)

    def _allows(self, sense: Sense, phrase: _Phrase, kept: int, clause: int) -> bool:
        """Whether this concept still holds, with some words of the head's clause left out."""
        left_out = clause & ~kept
        if sense.concept.startswith(("left ", "right ")):
            other_side = _SIDES[sense.concept.partition(" ")[0]]
            if any(each.spelt == other_side for each in phrase.at(left_out)):
                return False
        if sense.label == "test" and left_out & phrase.having(SPECIMEN):
            concept = self._terminology.get(sense.concept)
            if concept and concept.unit:
                return False
        if not phrase.content & ~kept:
            return True
        if sense.concept in lists().vague:
            return False
        if len(sense.text) < 3 and sense.text.isupper() and phrase.at(kept)[0].text.istitle():
            return False  # "Ag" is not AG
        harmless = lists().fragile.get(sense.spelt, lists().fragile.get(sense.concept))
        if harmless is None or (kept & phrase.content).bit_count() > sense.concept.count(" ") + 1:
            return True
        return all(each.spelt in harmless for each in phrase.at(left_out & phrase.content))

    def _says_more(self, name: str, head: str | None) -> bool:
        concept = self._terminology.get(name)
        if concept and concept.ingredients and not (head and concept.kind == "class"):
            other = self._terminology.get(head or "")
            if not (other and other.ingredients):
                return True
        return head is not None and name != head and self._terminology.is_a(name, head)


def _may_leave_out(phrase: _Phrase, kept: int, clause: int) -> bool:
    left_out = phrase.all & ~kept
    if phrase.roles & (BLOCKS_NEXT | BLOCKS_LAST | GLUED):
        before = (1 << kept.bit_length()) - 1
        glued = phrase.having(GLUED)
        if (
            left_out & clause & before & phrase.having(BLOCKS_NEXT)
            or left_out & clause & kept << 1 & phrase.having(BLOCKS_LAST) & ~phrase.light
            or left_out & glued & (kept & glued) << 1
        ):
            return False
    for other in phrase.clauses if clause != phrase.all else ():
        if other != clause and other & kept and other & left_out & phrase.content:
            return False
    if structures := left_out & phrase.having(STRUCTURE):
        for part in phrase.parts:
            held = part & kept & phrase.content
            if held and part & structures > held & -held:
                return False
    return True
