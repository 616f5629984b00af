"""The HPO term that a clinician describes in words of their own: "the bridge appears flattened".

A description is tried as it stands, then without its modifiers and details, and each time with
like words put for its own, and with the part of the body that its heading gives.
"""

import functools
import re
from collections.abc import Iterator, Sequence
from itertools import combinations
from pathlib import Path

import marisa_trie
import numpy as np
import orjson

from clinterm.base import archive
from clinterm.base.cache import cached, checksums
from clinterm.base.files import DATA
from clinterm.linking import descriptions
from clinterm.linking.descriptions import (
    Stems,
    described,
    entries,
    lists,
    pairs,
    spelling_of,
    stems_of,
    written_words,
)
from clinterm.terminology.concept import Terminology
from clinterm.terminology.core import cache_key, stored
from clinterm.terminology.heads import BROADER, MODIFIED, Heads, ScoredSense
from clinterm.terminology.names import OBLIQUE, Sense
from clinterm.terminology.stored import Stored
from clinterm.terminology.words import CLAUSE, PLACE, Word, words_of
from clinterm.text.english import is_ordinary

_KIND, _FORMAT = "findings", 1
_MOST_STEMS = 9
_HEADED = re.compile(r"([A-Za-z]+): +")
_OFTEN_PARTIAL = re.compile("dactyl|deformity|birthmark")  # names that may be part of a longer one
_REACH = 300  # characters, from a heading to a finding
_LONGEST_HEADING = 14  # characters
_ASIDES = frozenset(["no", "not", "norm"])

_stems_of_name = functools.lru_cache(1 << 14)(stems_of)


def may_describe(text: str, named: ScoredSense | None) -> bool:
    """A whole name needs no second look, unless it is one word, to which a heading may add."""
    return not named or ((named.score <= MODIFIED or " " not in text) and _has_quality(text))


@functools.lru_cache(1 << 16)
def _has_quality(text: str) -> bool:
    return not written_words()[1].isdisjoint(_split(text)) or bool(_OFTEN_PARTIAL.search(text))


def _split(text: str) -> list[str]:
    return text.lower().replace("-", " ").replace(",", " ").split()


@functools.cache
def _nouns() -> set[str]:
    """With no heading, a description has one of these: a subject, or a listed wording's end."""
    last = {_split(x)[-1] for _, wordings in pairs("wording") for x in wordings.split("; ")}
    others = {*entries("bearer"), *last} - written_words()[1]
    return written_words()[0] | {each + ending for each in others for ending in ("", "s", "es")}


def lead_in(text: str, start: int) -> tuple[str, str]:
    """The organ that heads a mention's line, if any does, and its sentence's words before it."""
    colon = text.rfind(":", max(start - _REACH, 0), start)
    if colon > 0 and text.find("\n", colon + 2, start) < 0:
        for heading in text[max(colon - _LONGEST_HEADING, 0) : colon].lower().split()[-1:]:
            if heading in lists().headings:
                return heading, text[colon + 1 : start].replace(";", ".").rpartition(".")[2]
    return "", ""


def with_organ(text: str, heading: str) -> str:
    """The wording with its heading, unless it names a part of the body itself."""
    return f"{text} {heading}" if lists().subjects.isdisjoint(stems_of(text)) else text


def _parts(heading: str, before: str) -> list[Stems]:
    """What a quality is said of: the philtrum, after "Mouth: the philtrum is long and"."""
    parts = lists().headings.get(heading, [])
    for piece in reversed(before.split(",")):
        stems = described(words_of(piece))
        if subject := _unqualified(stems) - _ASIDES:
            # After "Neck: the thyroid is", a quality is not the neck's.
            return [subject, *(subject | x for x in parts), *parts * (subject <= lists().subjects)]
    return parts


def _unqualified(stems: dict[str, bool]) -> Stems:
    plain = frozenset([stem for stem, is_modifier in stems.items() if not is_modifier])
    return plain.difference(*(each for each in lists().qualities if each <= plain))


class Findings:
    """`index` has a sense of a concept for the spelling of each of its names' stems."""

    def __init__(self, index: marisa_trie.BytesTrie, terminology: Terminology) -> None:
        self.index, self._terminology = index, terminology
        self._described = functools.lru_cache(1 << 16)(self._describe)
        self.concept_of = functools.lru_cache(1 << 14)(self._concept_of)

    @classmethod
    def of(cls, source: Stored) -> "Findings":
        names, terminology = source.names, Terminology(source)
        senses = [
            sense
            for key in names.rows
            for sense in names.senses(key)
            if sense.label == "problem" and not sense.cues and sense.rank != OBLIQUE
        ]
        best: dict[str, Sense] = {}
        for term, wordings in pairs("wording"):
            for reading in Heads(names, terminology).whole(words_of(term), "problem")[-1:]:
                best |= {spelling_of(stems_of(x)): reading.sense for x in wordings.split("; ")}
        for sense in sorted(senses, key=lambda each: each.rank):
            is_short_form = " " not in sense.text and not sense.text[1:].islower()
            if not is_short_form and _terms(sense, terminology):
                stems = stems_of(sense.text)
                # Alone, a stem is too little: "tearing" is no tear, and "flushed" no flush.
                is_plain = " " in sense.spelt or sense.spelt.endswith("ing")
                if len(stems) > 1 or not (is_plain or is_ordinary(sense.spelt)):
                    best.setdefault(spelling_of(stems), sense)
        rows = ((key, orjson.dumps(tuple(sense))) for key, sense in best.items() if key)
        return cls(marisa_trie.BytesTrie(rows), terminology)

    def reading(
        self, text: str, named: ScoredSense | None, heading: str = "", before: str = ""
    ) -> ScoredSense | None:
        """What a problem describes, if that says more than the reading that its names gave."""
        if named and (named.sense.label != "problem" or (named.score > MODIFIED and not heading)):
            return named
        rival = (named.sense.concept, named.sense.text) if named else ("", "")
        return self._described(text, *rival, heading, before) or named

    def _concept_of(self, clause: str, heading: str, before: str) -> str | None:
        """The finding that a clause describes with all its words, but for sides and details."""
        _, stems, parts = _read(clause, heading, before)
        if len(stems) > _MOST_STEMS or not lists().healthy.isdisjoint(_unmodified(stems)):
            return None
        sense = self._fullest(stems, parts, "", "")
        return sense.concept if sense else None

    def _describe(
        self, text: str, concept: str, name: str, heading: str, before: str
    ) -> ScoredSense | None:
        if not heading and ":" not in text and _nouns().isdisjoint(_split(text)):
            return None
        words, stems, parts = _read(text, heading, before)
        has_subject = parts or not lists().subjects.isdisjoint(stems)
        if len(stems) > _MOST_STEMS or " or " in text:
            return None
        if not has_subject:
            worded = (x for x in _unmodified(stems) if x in lists().worded)
            sense = next((self._sense_at(spelling_of(each)) for each in worded), None)
        elif not (sense := self._fullest(stems, parts, concept, name)) and not concept:
            sense = self._within(words, stems, parts)
        if not sense or (self._terminology.is_a(concept, sense.concept) and not sense.terms):
            return None
        return ScoredSense(BROADER, sense)

    def _fullest(
        self, stems: dict[str, bool], parts: Sequence[Stems], concept: str, name: str
    ) -> Sense | None:
        """The name that holds most of the stems, and more than the `name` of `concept` does."""
        covered, whole = _stems_of_name(name), _unmodified(stems)
        for kept in (*whole, *(x for each in whole for x in _without_details(each))):
            # "Dry" is a name, but beneath "Skin:" it is dry skin.
            if kept <= covered and not (parts and kept in lists().qualities):
                break
            own = parts if kept in whole or len(kept) > 1 else ()
            sense = self._named(kept, own) or self._several(kept, [*stems], own, concept)
            if sense and (
                kept in whole or not concept or self._terminology.is_a(sense.concept, concept)
            ):
                return sense
        return None

    def _sense_at(self, spelling: str) -> Sense:
        return Sense._make(orjson.loads(self.index[spelling][0]))

    def _named(self, stems: Stems, parts: Sequence[Stems]) -> Sense | None:
        if not stems or (len(stems) > 1 and stems in lists().healthy):
            return None
        wholes = [stems, *(stems | part for part in parts)]
        for changes in _changes(stems):
            for whole in wholes:
                if (spelling := spelling_of(whole ^ changes)) in self.index:
                    return self._sense_at(spelling)
        return None

    def _several(
        self, stems: Stems, order: list[str], parts: Sequence[Stems], concept: str
    ) -> Sense | None:
        """A "long, smooth philtrum" is counted as the first, and has the terms of both."""
        qualities = [each for each in lists().qualities if each <= stems]
        qualities = [x for x in qualities if not any(x < other for other in qualities)]
        if len(qualities) < 2:
            return None
        qualities.sort(key=lambda each: min(map(order.index, each)))
        part = stems.difference(*qualities)
        senses = [
            x for each in qualities if (part or parts) and (x := self._named(part | each, parts))
        ]
        if not senses:
            return None
        first = next((x for x in senses if x.concept == concept), senses[0])
        terms = [term for each in senses for term in _terms(each, self._terminology)]
        return first._replace(terms=terms)

    def _within(
        self, words: list[Word], stems: dict[str, bool], parts: Sequence[Stems]
    ) -> Sense | None:
        """A finding that is followed by its place, or that is one word beside what bears it."""
        for at, each in enumerate(words):
            if each.roles & (PLACE | CLAUSE) and each.spelt not in ("of", "to", "for"):
                first = described(words[:at])
                if len(first) > 1 and not lists().subjects.isdisjoint(first):
                    return self._fullest(first, parts, "", "")
                break
        alone = _unmodified(stems)[-1] - lists().bearers
        if len(alone) == 1 and (spelling := spelling_of(alone)) in self.index:
            return self._sense_at(spelling)
        return None


def _read(text: str, heading: str, before: str) -> tuple[list[Word], dict[str, bool], list[Stems]]:
    """A mention's words and stems, and the parts of the body that it may be about."""
    if own := _HEADED.match(text):
        text, heading, before = text[own.end() :], own[1].lower(), ""
    stems = described(words := words_of(text))
    return words, stems, _parts(heading, "" if _unqualified(stems) else before) if heading else []


def _terms(sense: Sense, terminology: Terminology) -> list[str]:
    concept = terminology.get(sense.concept)
    codes = (*sense.terms, *(concept.codes if concept else ()))
    return [code for code in codes if code.startswith("HP:")]


def _unmodified(stems: dict[str, bool]) -> list[Stems]:
    """All the stems; those but sides and grades; and those but any modifier."""
    plain = frozenset([stem for stem, is_modifier in stems.items() if not is_modifier])
    if len(plain) == len(stems):
        return [plain]
    sized = plain.union([x for x in stems if x.isdigit() or {x} in lists().qualities])
    return list(dict.fromkeys([frozenset(stems), sized, plain]))


def _without_details(stems: Stems) -> list[Stems]:
    details = sorted(stems & lists().details)
    fewer = [*(stems - {each} for each in details), stems.difference(details)]
    return list(dict.fromkeys(fewer)) if details else []


def _changes(stems: Stems) -> Iterator[Stems]:
    """Nothing; each stem with one that is like it; and then two such pairs."""
    yield frozenset()
    alike = lists().alike
    single = [
        frozenset((stem, other))
        for stem in sorted(stems & alike.keys())
        for other in alike[stem]
        if other not in stems
    ]
    yield from single
    yield from (a | b for a, b in combinations(single, 2) if a.isdisjoint(b))


@functools.cache
def builtin_findings() -> Findings:
    own = [DATA / "examination.txt", Path(__file__), Path(descriptions.__file__)]
    return cached(_KIND, (cache_key(), checksums(own)), _compile, _open)


def _compile(path: Path) -> None:
    index = np.frombuffer(Findings.of(stored()).index.tobytes(), np.uint8)
    archive.save(path, _KIND, _FORMAT, {}, {"index": index})


def _open(path: Path) -> Findings:
    index = archive.load(path, _KIND, _FORMAT)[1]["index"]
    return Findings(marisa_trie.BytesTrie().frombytes(index.tobytes()), Terminology(stored()))
