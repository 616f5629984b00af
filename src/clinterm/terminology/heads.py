"""Backing off from a phrase to the narrowest name that it is a kind of.

"Dense left subcapsular cataract" holds the names "subcapsular cataract" and "cataract". Every set
of a phrase's words is looked up, and a name counts if it holds the phrase's head, and if none of
the words that it leaves out changes its meaning.
"""

import functools
from collections.abc import Iterator
from itertools import compress, zip_longest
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
    KEY,
    LIGHT,
    MODIFIER,
    PLACE,
    SPECIMEN,
    STRUCTURE,
    Word,
    key_of,
    lists,
    widened,
)

# Scores: the phrase is the name; its words in another order; it with modifiers; or a kind of it.
EXACT, REWORDED, MODIFIED, BROADER = 1.0, 0.98, 0.95, 0.9
_JOINT = PLACE | CLAUSE | CONJUNCTION
_SIDES = {"left": "right", "right": "left"}


class ScoredSense(NamedTuple):
    score: float
    sense: Sense


# A name among a phrase's words: its merit, the mask of its words, its key, and its readings.
_Candidate = tuple[tuple[int, ...], int, int, list[ScoredSense]]


class _Phrase:
    """A phrase's words that have keys. Sets of them are bit masks."""

    def __init__(self, words: list[Word], keyed: tuple[Word, ...], label: str) -> None:
        is_light = LIGHT.get(label, ANY_LIGHT)
        self.words = keyed
        parts, clauses = [0], [0]  # a part ends at any preposition or mark
        self._joints: list[Word] = []  # the word after each part
        bit, modifiers, light, roles = 1, 0, 0, 0
        for each in words:
            if each.roles & _JOINT:
                parts.append(0)
                self._joints.append(each)
                if not each.roles & PLACE:
                    clauses.append(0)
            if each.key:
                parts[-1] |= bit
                clauses[-1] |= bit
                roles |= each.roles
                if each.roles & MODIFIER:
                    modifiers |= bit
                elif each.roles & is_light:
                    light |= bit
                bit <<= 1
        self.parts, self.clauses, self.roles = parts, clauses, roles
        self.all, self.modifiers, self.light = bit - 1, modifiers, light
        self.content = self.all & ~modifiers & ~light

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

    def at(self, mask: int) -> tuple[Word, ...]:
        return tuple(compress(self.words, _bits(mask)))

    def having(self, role: int) -> int:
        if not self.roles & role:
            return 0
        return sum([1 << at for at, each in enumerate(self.words) if each.roles & role])


@functools.lru_cache(1 << 12)
def _bits(mask: int) -> list[int]:
    return [mask >> at & 1 for at in range(mask.bit_length())]


class Heads:
    def __init__(self, names: Names, terminology: Terminology) -> None:
        self._names, self._terminology = names, terminology
        self._senses = functools.lru_cache(1 << 16)(self._senses_of)

    def whole(self, words: list[Word], label: str = "") -> list[ScoredSense]:
        """The senses of a phrase that is a name, under this label if it is one of ours."""
        if (key := key_of(words)) not in self._names.rows:
            return []
        return self._senses(key, tuple(filter(KEY, words)), label, EXACT)

    def whole_by_label(self, words: list[Word]) -> dict[str, list[ScoredSense]]:
        """The senses of a phrase that is a name, under each label that it has."""
        if (key := key_of(words)) not in self._names.rows:
            return {}
        keyed = tuple(filter(KEY, words))
        labels = {sense.label: None for sense in self._names.senses(key)}
        return {x: found for x in labels if (found := self._senses(key, keyed, x, EXACT))}

    def readings(self, words: list[Word], label: str = "") -> list[ScoredSense]:
        """What a phrase may mean, the best first. All but the last need one of their cues."""
        found = self.whole(words, label)
        if found and not found[-1].sense.cues:
            return found
        keyed = tuple(filter(KEY, words))
        if len(keyed) < 2 or not (among := self._names.among(keyed)):
            return found
        for reading in self._backed_off(_Phrase(words, keyed, label), among, label):
            found = [*found, reading]
            if not reading.sense.cues:
                break
        return found

    def _senses_of(
        self, key: int, words: tuple[Word, ...], label: str, score: float
    ) -> list[ScoredSense]:
        found = []
        matching = self._names.matching(key, words)
        for closeness, sense in matching:
            if closeness == DERIVED and len(words) == 1 and matching[0][0] < DERIVED:
                break  # the word is a name in its own right
            if sense.label == label or label not in LIGHT:
                found.append(
                    ScoredSense(min(score, REWORDED if closeness > INFLECTED else 1), sense)
                )
                if not sense.cues:
                    break
        return found

    def _backed_off(
        self, phrase: _Phrase, among: list[list[int]], label: str
    ) -> Iterator[ScoredSense]:
        held = [
            (kept, key, wide)
            for kept, key, wide in among
            if kept & ~phrase.modifiers and (kept & kept - 1 if wide else kept != phrase.all)
        ]
        for part, head in phrase.heads() if held else ():
            for clause in phrase.clauses:
                if clause & head:
                    break
            headed: list[_Candidate] = []
            others: list[_Candidate] = []
            settled = 0  # the words of a name that holds the head: no part of it can be better
            for kept, key, wide in reversed(held):
                if (
                    kept & part
                    and (kept & ~settled or not settled or kept == settled)
                    and _may_leave_out(phrase, kept, clause)
                    and (candidate := self._candidate(phrase, kept, key, wide, clause, label))
                ):
                    (headed if kept & head else others).append(candidate)
                    merit, _, _, readings = candidate
                    if kept & head and not settled and merit[0] and not readings[-1].sense.cues:
                        settled = kept
            headed.sort(reverse=True)
            others.sort(reverse=True)
            # A word before the head may say more than it does: "Lantus insulin", "morphine pump".
            taken, above = (headed[0][1], headed[0][3][-1].sense.concept) if headed else (0, None)
            for _, kept, _, readings in others:
                if kept & phrase.content and not kept & (taken | ~part):
                    yield from (x for x in readings if self._says_more(x.sense.concept, above))
            for *_, readings in headed:
                yield from readings
            # Failing all, a light head: "injection", in "knee injection".
            for _, kept, _, readings in others:
                if kept & part & phrase.light & -head:
                    yield from readings

    def _candidate(
        self, phrase: _Phrase, kept: int, key: int, wide: int, clause: int, label: str
    ) -> _Candidate | None:
        words = phrase.at(kept)
        if wide:
            narrow = phrase.at(wide)
            words = tuple([widened(each) if each in narrow else each for each in words])
        score = BROADER if wide or phrase.content & ~kept else MODIFIED
        readings = []
        for each in self._senses(key, words, label, score):
            if self._allows(each.sense, phrase, kept, clause):
                readings.append(each)
        if not readings:
            return None
        sense = readings[-1].sense
        is_strong = score > BROADER or sense.concept not in lists().weak
        size = (kept & phrase.content).bit_count()
        is_unbroken = kept in map(kept.__and__, phrase.parts)  # "chest pain at rest"
        merit = (is_strong, size, not wide, len(words), sense.rank < TAIL_NAME, is_unbroken)
        return merit, kept, key, readings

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
        fragile = lists().fragile
        harmless = fragile.get(sense.spelt, fragile.get(sense.concept))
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
