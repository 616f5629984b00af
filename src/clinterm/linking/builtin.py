"""Linking to the built-in terminology: the senses that a wording may have, in any document."""

import functools
import re
from collections.abc import Iterator
from itertools import pairwise

from clinterm.linking.coordination import first_of_two, without_colour
from clinterm.terminology.concept import Terminology
from clinterm.terminology.core import stored
from clinterm.terminology.heads import BROADER, EXACT, MODIFIED, REWORDED, Heads, ScoredSense
from clinterm.terminology.names import OBLIQUE
from clinterm.terminology.paraphrases import keeps_enough, paraphrased
from clinterm.terminology.stored import Stored
from clinterm.terminology.words import CONJUNCTION, LIGHT, MODIFIER, Word, word, words_of
from clinterm.text.english import is_ordinary

# What does not change a wording's meaning: articles, and a sentence's capital.
_NEEDLESS = re.compile(
    r"(?:(?:[Tt]he|[Hh]er|[Aa]ny?|[Ss]ome|a(?! fib)) (?=\w))*(?P<capital>[A-Z](?=[a-z]{4}))?"
)
_RESPELT = _PARAPHRASED = 0.9
_SHORTEST_PART = 3  # letters, of each of two words that may be one: "gall stones"
_SHORTEST_ANYWHERE = 4  # letters, of a name that is believed against the mention's label


class BuiltinLinker:
    def __init__(self, source: Stored) -> None:
        self._source, self.terminology = source, Terminology(source)
        self._heads = Heads(source.names, self.terminology)
        self.readings = functools.lru_cache(1 << 17)(self._readings)

    def _readings(self, text: str, label: str) -> list[ScoredSense]:
        """The best first. All but the last need one of their cue words to be near."""
        if (opening := _NEEDLESS.match(text)) and opening.end():
            return self.readings((opening["capital"] or "").lower() + text[opening.end() :], label)
        words = words_of(text)
        found = self._heads.readings(words, label)
        if found and found[0].score > BROADER:
            return found
        if label == "problem":
            if first := self.first_of_two(text)[0]:
                return first
            if (plain := without_colour(text)) != text:
                return [ScoredSense(BROADER, each.sense) for each in self.readings(plain, label)]
        for score, other in self._rewritten(words):
            again = self._heads.readings(other, label)
            # The new words must be of use: "methyl prednisolone" is not prednisolone.
            new = {each.base for each in other} - {each.base for each in words}
            if again and (not found or new.intersection(again[0].sense.base.split())):
                found, words = [ScoredSense(min(x.score, score), x.sense) for x in again], other
        if label not in ("test", "treatment") and not (found and found[0].score > BROADER):
            found = self._paraphrase(words, found) or found
        # A problem's words often name its remedy too: "breast enlargement".
        if found and (found[0].score > BROADER or label == "problem"):
            return found
        return self._under_another_label(words, label) or found

    def first_of_two(self, text: str) -> tuple[list[ScoredSense], int]:
        return first_of_two(text, self._heads)

    def senses(self, text: str) -> dict[str, list[ScoredSense]]:
        """By label, the senses of a text that is a name as it stands."""
        return self._heads.whole_by_label(words_of(text))

    def named(self, text: str) -> list[ScoredSense]:
        """Every sense of a text that is a name as a whole, under any label."""
        words = words_of(text)
        for each in (words, *(other for _, other in self._rewritten(words))):
            if found := [x for label in LIGHT for x in self._heads.whole(each, label)]:
                return [reading for reading in found if reading.sense.rank != OBLIQUE]
        return []

    def broader(self, term: str) -> list[str]:
        """The concepts that a term backs off to."""
        return [each.sense.concept for each in self.readings(term, "") if not each.sense.cues]

    def _rewritten(self, words: list[Word]) -> Iterator[tuple[float, list[Word]]]:
        """The words with two of them run together, or with their misspellings mended."""
        known, speller = self._source.names.word_keys, self._source.speller
        for at, (left, right) in enumerate(pairwise(words)):
            first, second = left.spelt, right.spelt
            is_long = len(first) >= _SHORTEST_PART and len(second) >= _SHORTEST_PART
            if is_long and not left.roles and speller.knows(first + second):
                yield REWORDED, [*words[:at], word(first + second), *words[at + 2 :]]
        # A word that some name has is never mended, but "bronchitus" only shares a name's key.
        mended = {
            each.spelt: word(meant)
            for each in words
            if not each.roles
            and (meant := speller.mended(each.spelt))
            and (each.key not in known or word(meant).key == each.key)
        }
        if mended:
            yield _RESPELT, [mended.get(each.spelt, each) for each in words]

    def _paraphrase(self, words: list[Word], broader: list[ScoredSense]) -> list[ScoredSense]:
        """The problem that a phrase names in other words, if it is a kind of the name within it."""
        names = self._source.names
        keys = paraphrased(words, self._source.exchanges)
        if not keys or any(each.roles & CONJUNCTION for each in words):
            return []
        above = broader[-1].sense.concept if broader else None
        for key in filter(names.rows.__contains__, keys):
            for sense in names.senses(key):
                is_plain = sense.label == "problem" and not sense.cues and sense.rank != OBLIQUE
                if (
                    is_plain
                    and keeps_enough(words, sense)
                    and (not above or self.terminology.is_a(sense.concept, above))
                ):
                    return [ScoredSense(_PARAPHRASED, sense)]
        return []

    def _under_another_label(self, words: list[Word], label: str) -> list[ScoredSense]:
        """A tagger may mistake the label of a name that has only one sense."""
        telling = [each for each in words if each.key and not each.roles & MODIFIER]
        if len(telling) == 1:
            alone = telling[0].spelt
            if len(alone) < _SHORTEST_ANYWHERE or is_ordinary(alone):
                return []
        if not (senses := self._heads.whole_by_label(telling)):
            return []
        found = [each for other in senses if other != label for each in senses[other]]
        if len(found) != 1 or found[0].sense.cues or found[0].score < EXACT or label not in LIGHT:
            return []
        if self.terminology.is_a(
            found[0].sense.concept, "habit or exposure"
        ):  # cocaine, as an anaesthetic
            return []
        return [ScoredSense(min(found[0].score, MODIFIED), found[0].sense)]


@functools.cache
def builtin_linker() -> BuiltinLinker:
    return BuiltinLinker(stored())
