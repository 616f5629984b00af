"""Backing off from a phrase to the narrowest name that it is a kind of.

"Dense left subcapsular cataract" holds the names "subcapsular cataract" and "cataract". Every set
of a phrase's words is looked up, and a name counts if it holds the phrase's head, and if none of
the words that it leaves out changes its meaning.
"""

from collections.abc import Iterator
from typing import NamedTuple

from clinterm.terminology.concept import Terminology
from clinterm.terminology.names import DERIVED, INFLECTED, TAIL_NAME, Names, Sense
from clinterm.terminology.words import (
    ANY_LIGHT,
    BLOCKER,
    CLAUSE,
    CONJUNCTION,
    GLUED,
    LIGHT,
    MODIFIER,
    PLACE,
    SPECIMEN,
    STRUCTURE,
    Word,
    lists,
)

# Scores: the phrase is the name; its words in another order; it with modifiers; or a kind of it.
EXACT, REWORDED, MODIFIED, BROADER = 1.0, 0.98, 0.95, 0.9
_MOST_WORDS = 9  # that are tried in every combination
# Backing off to one of these would lose all that the phrase says.
_VAGUE = frozenset(
    "disease|clinical problem|symptom or sign|clinical test|treatment|procedure|medication|device"
    "|organism|abnormal test result|laboratory test".split("|")
)


class Reading(NamedTuple):
    score: float
    sense: Sense


class _Phrase:
    """A phrase's words that have keys. Sets of them are bit masks."""

    def __init__(self, words: list[Word], label: str) -> None:
        light = LIGHT.get(label, ANY_LIGHT)
        self.words: list[Word] = []
        self.parts, self.clauses = [0], [0]  # a part ends at any preposition or mark
        self.modifiers = self.light = self.roles = 0
        for each in words:
            if each.roles & (PLACE | CLAUSE | CONJUNCTION):
                self.parts.append(0)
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

    def at(self, mask: int) -> list[Word]:
        return [each for at, each in enumerate(self.words) if mask >> at & 1]

    def having(self, role: int) -> int:
        if not self.roles & role:
            return 0
        return sum(1 << at for at, each in enumerate(self.words) if each.roles & role)


class Heads:
    def __init__(self, names: Names, terminology: Terminology) -> None:
        self._names, self._terminology = names, terminology

    def whole(self, words: list[Word], label: str = "") -> list[Reading]:
        """The senses of a phrase that is a name, under this label if it is one of ours."""
        words = [each for each in words if each.key]
        key = sum([each.key for each in words])
        return self._senses(key, words, label, EXACT) if key in self._names.rows else []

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
        # The head is the last word that says anything, in the first part that has one.
        telling = phrase.content or phrase.light or phrase.all
        part = next((each for each in phrase.parts if each & telling), 0)
        if not part:
            return
        head = 1 << (part & telling).bit_length() - 1
        clause = next(each for each in phrase.clauses if each & head)
        light_head = part & phrase.light & -head  # "injection", in "knee injection"
        ranked = []
        for kept, key, widened in self._held(phrase):
            if not kept & part or not _may_leave_out(phrase, kept, clause):
                continue
            left_out = phrase.content & ~kept
            score = BROADER if left_out or widened else MODIFIED
            readings = self._senses(key, self._widened(phrase, kept, widened), label, score)
            if readings := [x for x in readings if self._allows(x.sense, phrase, kept, clause)]:
                is_core = readings[-1].sense.rank < TAIL_NAME
                merit = (kept & phrase.content).bit_count(), not widened, kept.bit_count(), is_core
                ranked.append((bool(kept & head), *merit, kept, readings))
        ranked.sort(key=lambda each: each[:-1], reverse=True)
        headed = [each[-2:] for each in ranked if each[0]]
        others = [each[-2:] for each in ranked if not each[0] and each[-2] & phrase.content]
        # A word before the head may say more than it does: "Lantus insulin", "morphine pump".
        for kept, readings in others:
            if not kept & ~part and not (headed and kept & headed[0][0]):
                above = headed[0][1][-1].sense.concept if headed else None
                yield from (x for x in readings if self._says_more(x.sense.concept, above))
        for _, readings in headed:
            yield from readings
        for has_head, *_, kept, readings in ranked:
            if not has_head and kept & light_head:
                yield from readings

    def _held(self, phrase: _Phrase) -> Iterator[tuple[int, int, int]]:
        """Each name among the words: its mask, its key, and the mask of a word that was widened."""
        rows, known = self._names.rows, self._names.word_keys
        usable = [at for at, each in enumerate(phrase.words) if each.key in known][:_MOST_WORDS]
        keys, masks = [0], [0]
        for at in usable:
            key, bit = phrase.words[at].key, 1 << at
            keys += [each + key for each in keys]
            masks += [each | bit for each in masks]
        for key, mask in zip(keys, masks, strict=True):
            if key in rows and mask != phrase.all:
                yield mask, key, 0
        for at in usable:
            if wider := phrase.words[at].wider:
                change, bit = wider - phrase.words[at].key, 1 << at
                for key, mask in zip(keys, masks, strict=True):
                    if mask & bit and mask != bit and key + change in rows:
                        yield mask, key + change, bit

    @staticmethod
    def _widened(phrase: _Phrase, kept: int, widened: int) -> list[Word]:
        words = phrase.at(kept)
        if widened:
            at = (kept & widened - 1).bit_count()
            words[at] = words[at]._replace(base=lists().wider[words[at].base])
        return words

    def _allows(self, sense: Sense, phrase: _Phrase, kept: int, clause: int) -> bool:
        """Whether this concept still holds, with words of the head's clause left out."""
        if not kept & ~phrase.modifiers and phrase.all != phrase.modifiers:
            return False
        if not phrase.content & ~kept:
            return True
        if sense.concept in _VAGUE:
            return False
        left_out = phrase.content & clause & ~kept
        if sense.label == "test" and left_out & phrase.having(SPECIMEN):
            concept = self._terminology.get(sense.concept)
            if concept and concept.unit:
                return False
        harmless = lists().fragile.get(sense.concept)
        if harmless is None or (kept & phrase.content).bit_count() > sense.concept.count(" ") + 1:
            return True
        return all(each.spelt in harmless for each in phrase.at(left_out))

    def _says_more(self, name: str, head: str | None) -> bool:
        concept = self._terminology.get(name)
        if concept and concept.ingredients:
            other = self._terminology.get(head or "")
            if not (other and other.ingredients):
                return True
        return head is not None and name != head and self._terminology.is_a(name, head)


def _may_leave_out(phrase: _Phrase, kept: int, clause: int) -> bool:
    left_out = phrase.all & ~kept
    if left_out & clause & phrase.having(BLOCKER):
        return False
    if (glued := phrase.having(GLUED)) and glued & left_out & (kept & glued) << 1:
        return False
    for other in phrase.clauses:
        if other != clause and other & kept and other & left_out & phrase.content:
            return False
    if structures := left_out & phrase.having(STRUCTURE):
        for part in phrase.parts:
            held = part & kept & phrase.content
            if held and part & structures > held & -held:
                return False
    return True
