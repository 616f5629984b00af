"""The terminology's names in running text, where it is safe to take them for mentions."""

import functools
import re
from typing import NamedTuple

import numpy as np

from clinterm.base.kernels import Array
from clinterm.linking.builtin import builtin_linker
from clinterm.linking.cues import chosen
from clinterm.terminology.concept import Concept
from clinterm.terminology.core import core, stored
from clinterm.terminology.heads import EXACT, ScoredSense
from clinterm.terminology.names import OBLIQUE, TAIL_NAME
from clinterm.terminology.words import NO_HABIT, lists, word
from clinterm.text.corpus import Corpus
from clinterm.text.english import dictionary_form, is_ordinary, zipf
from clinterm.text.spans import Spans

_FILLERS = (
    r"[:=]|(?<=\bresp)\.|(?<=\btemp)\.|is|was|were|are|of|at|to|now|today|back|up|down|about|around"
    "|approximately|measure[ds]|remain(?:s|ed)|ranged|from|between|in clinic|only|O[DSU]|[RL]E"
    r"|elevated|raised|high|low|normal|stable|(?:found|noted) to be|currently|in the|estimated"
    r"|levels?|\)|\((?=[<>]?[\d.,]+ ?[^\d\s.,)/-])"
)
# A number that follows a name, and is not the number of the next item in a list.
VALUE = re.compile(
    rf"(?i)[ \t]*(?:(?:{_FILLERS})[ \t]*){{0,3}}[<>-]?"
    r"(?:(?<= (?:is|as|of|at) )|(?!1?\d\.\s+\D))\d"
)
# A number just before a name: "140 degrees of flexion", "170 cm tall", "20/200 vision".
_VALUE_BEFORE = re.compile(r'(?i)(?:\d ?(?:%|°|degrees?|"|inches|cm|mmHg)(?: of)?|\d/\d+) $')
# A bare number before a name, in a run of results: "with 70 segs, 20 lymphs", "a 101 temperature".
_COUNT_BEFORE = re.compile(
    r"(?:\b(?:with|and|of|a|than|show\w+)|[,:]) \d[\d.]*(?:(?:-| to )\d+)? $"
)
_COUNTED = re.compile("percentage$|(?:phil|cyte) count$|^urine .* cells$|^temperature$|^chloride$")
# One letter is a test only among others: "BP 120/70 P 64 R 16".
_AMONG_RESULTS = re.compile(r"\b(?:BP|B/P|HR|RR|[Tt]emp|[Pp]ulse|Na)[: ]*\d")
_AFTER_A_LETTER = re.compile(r"[:= ]+(?:\d{2,3}|\d\.\d)\b(?!/)")
# A unit that names its test where nothing else does: "she is 150 pounds", "94% on room air".
_WEIGHED = re.compile(
    r"(?i)(?:\b(?:s?he|who|patient) (?:is|was)(?: currently| now| about| approximately)* "
    r"|\b(?:tall|inches|(?:fe)?male|(?:wo)?man)(?:, |,? and | \())(\d{2,3}(?:\.\d)? ?)$"
)
_SATURATED = re.compile(r"(\b(?:[5-9]\d|100) ?% (?:on )?)$")
_UNITS = {"pounds": _WEIGHED, "lbs": _WEIGHED, "kg": _WEIGHED, "room air": _SATURATED}
_NAMED = re.compile(r"(?i)weigh|\bwt\b|\b(?:de)?sat(?!i)|\box|[ps]?a?o ?2")
_A_DIFFERENCE = re.compile(r" (?:over|under|above|below|up|down|less|more|heavier|lighter)")
DOSE = re.compile(r"(?i)[ \t]*[\d.,]+ ?(?:mg|mcg|g|meq|mmol|units?|iu|ml)\b(?! ?/)")
# Words that only stand side by side are no name: PO/IV is two routes, and not PO4.
_BROKEN = re.compile(r"[.;:()\[\]\n\t]|,(?! ?(?:type|stage|grade)\b)| [-/] |  |^PO/", re.IGNORECASE)
_OF_A_PERSON = re.compile(
    r"\w+(?:ic|ive) (?:(?:fe)?male|(?:wo|gentle)?man|lady|boy|girl|history)\b"
)
_HYPHEN_BEFORE, _HYPHEN_AFTER = re.compile(r"(?<=[^\W\d]-)"), re.compile(r"-[^\W\d]")
_NO_NOUNS = ("ic", "al", "ed", "ive", "ous", "ar", "ing", "ly", "ant", "ent", "logy")
_NEAR = 8  # tokens, within which a cue must stand
_VALUE_REACH = 16  # characters
_CLAUSE = 60  # characters
_SHORTEST_ACRONYM = 3
_EVERYDAY = 3.3  # a Zipf frequency: a commoner word is often used in passing


class Known(NamedTuple):
    """What a wording may be, wherever it stands."""

    label: str | None  # if all its senses have one label, and one of them needs no cue
    clear: list[tuple[ScoredSense, Concept]]  # its senses, if they have one label and are not vague
    habits: list[ScoredSense]
    measured: list[ScoredSense]  # its senses as a test that gives a number
    is_drug: bool  # in any sense


_UNKNOWN = Known(None, [], [], [], False)


class KnownName(NamedTuple):
    first: int  # token
    stop: int
    label: str


@functools.lru_cache(1 << 16)
def known(text: str) -> Known:
    senses = {} if _BROKEN.search(text) else builtin_linker().senses(text)
    readings = [x for found in senses.values() for x in found]
    readings = [x for x in readings if x.score == EXACT and x.sense.rank < TAIL_NAME]
    if not readings:
        return _UNKNOWN
    concepts = [core().get(each.sense.concept) for each in readings]
    pairs = [(x, concept) for x, concept in zip(readings, concepts, strict=True) if concept]
    habits = [x for x, concept in pairs if concept.category == "habit" and _is_habit(concept.name)]
    measured = [x for x, concept in pairs if concept.unit and _may_be_test(text, x)]
    is_drug = any(concept.kind for _, concept in pairs)
    if len(senses) != 1 or not pairs or readings[-1].sense.concept in lists().vague:
        return Known(None, [], habits, measured, is_drug)
    label = None if readings[-1].sense.cues else pairs[0][1].label
    return Known(label, pairs, habits, measured, is_drug)


@functools.lru_cache(1 << 16)
def _safe(text: str) -> list[ScoredSense]:
    """The senses that make a name a mention, if their cues are near."""
    return [
        reading
        for reading, concept in known(text).clear
        if _is_safe(text, reading, concept)
        and not lists().sought.isdisjoint(core().ancestors(concept.name))
    ]


def _may_be_test(text: str, reading: ScoredSense) -> bool:
    """Before a number, "Mg" may be a test, and "mg" and "MG" are not."""
    is_short_form = text == reading.sense.text or (text.isupper() and text != "MG")
    return len(text) > 2 or is_short_form


def _is_habit(name: str) -> bool:
    return any(core().is_a(name, each) for each in ("smoking", "alcohol use", "vaping"))


def _is_safe(text: str, reading: ScoredSense, concept: Concept) -> bool:
    """Everyday words, surnames and most of the shortest acronyms are left to the tagger."""
    name, lower, is_drug = reading.sense.text, text.lower(), bool(concept.ingredients)
    if " " in name:
        return " a " not in lower and (
            is_drug or not all(zipf(each) > 4.3 for each in reading.sense.spelt.split())
        )
    if not name[1:].islower():
        is_telling = len(name) >= _SHORTEST_ACRONYM or (
            concept.label == "problem" and name.isalpha()
        )
        return is_telling and len(name) > 1 and text.removesuffix("s") == name.removesuffix("s")
    if concept.unit:  # "lymph"
        return False
    if is_drug:
        return len(name) > 3 and not (name.istitle() and dictionary_form(lower) and zipf(lower) > 2)
    is_everyday = is_ordinary(lower) and zipf(lower) > _EVERYDAY
    return len(name) > 5 and name.islower() and not is_everyday and not lower.endswith(_NO_NOUNS)


def longest_names(corpus: Corpus) -> tuple[Array, Array]:
    """The token ranges of the names that lie within no other."""
    firsts, stops, *_ = stored().matcher.match(corpus)
    if not len(firsts):
        return firsts, stops
    last = np.append(firsts[1:] != firsts[:-1], True)
    firsts, stops = firsts[last], stops[last]
    kept = stops > np.append(0, np.maximum.accumulate(stops)[:-1])
    return firsts[kept], stops[kept]


def missed(corpus: Corpus, firsts: Array, stops: Array) -> list[KnownName]:
    """Those of some names, which no mention touches, that are mentions."""
    texts = corpus.slices(corpus.starts[firsts], corpus.ends[stops - 1])
    found, habits = [], set()
    for first, stop, text in zip(firsts.tolist(), stops.tolist(), texts, strict=True):
        name = known(text)
        if name.habits:
            if reading := habit_at(corpus, first, stop, name):
                # "Twenty pack-years" is no second mention, after "smoker".
                said = corpus.sentence_of.item(first), reading.sense.concept
                if reading.sense.rank != OBLIQUE or said not in habits:
                    found.append(KnownName(first, stop, "problem"))
                habits.add(said)
        elif text in _UNITS:
            found += _named_by_unit(corpus, first, stop, _UNITS[text])
        elif name.measured and name.is_drug and DOSE.match(corpus.text, corpus.ends.item(stop - 1)):
            found.append(KnownName(first, stop, "treatment"))
        elif name.measured and _has_value(corpus, first, stop, name):
            found.append(KnownName(first, stop, "test"))
        elif name.label == "problem" and _OF_A_PERSON.match(corpus.text, corpus.starts.item(first)):
            found.append(KnownName(first, stop, "problem"))
        elif (
            (safe := _safe(text))
            and _stands_alone(corpus, first, stop, text)
            and (reading := chosen(safe, corpus, first, stop, _NEAR))
        ):
            found.append(KnownName(first, stop, reading.sense.label))
    return found


def habit_at(corpus: Corpus, first: int, stop: int, name: Known) -> ScoredSense | None:
    sentence = corpus.sentence_of.item(first)
    start, end = corpus.sentences[sentence : sentence + 2].tolist()
    near = corpus.types[max(start, first - _NEAR) : min(end, stop + _NEAR)].tolist()
    if any(word(corpus.words[each]).roles & NO_HABIT for each in near):
        return None
    return chosen(name.habits, corpus, first, stop, _NEAR)


def _has_value(corpus: Corpus, first: int, stop: int, name: Known) -> bool:
    start, end = corpus.starts.item(first), corpus.ends.item(stop - 1)
    text, before = corpus.text, max(start - _VALUE_REACH, 0)
    if end - start == 1:
        has_value = _AFTER_A_LETTER.match(text, end) and _AMONG_RESULTS.search(
            text, max(start - _CLAUSE // 2, 0), end + _CLAUSE // 2
        )
    else:
        has_value = VALUE.match(text, end) or _VALUE_BEFORE.search(text, before, start)
    is_counted = _COUNT_BEFORE.search(text, before, start) and not text.startswith(" node", end)
    if not has_value and not is_counted:
        return False
    reading = chosen(name.measured, corpus, first, stop)
    return bool(reading and (has_value or _COUNTED.search(reading.sense.concept)))


def _named_by_unit(corpus: Corpus, first: int, stop: int, lead: re.Pattern[str]) -> list[KnownName]:
    """A value whose test is not named is its own mention."""
    text, start = corpus.text, corpus.starts.item(first)
    before = max(start - _CLAUSE, corpus.starts.item(corpus.sentences[corpus.sentence_of[first]]))
    value = lead.search(text, before, start)
    if not value or _NAMED.search(text, before, start):
        return []
    if _A_DIFFERENCE.match(text, corpus.ends.item(stop - 1)):
        return []
    return [KnownName(int(corpus.starts.searchsorted(value.start(1))), stop, "test")]


def _stands_alone(corpus: Corpus, first: int, stop: int, text: str) -> bool:
    """It is no part of a compound, and no everyday word among others in capitals."""
    start, end = corpus.starts.item(first), corpus.ends.item(stop - 1)
    if _HYPHEN_BEFORE.match(corpus.text, start) or _HYPHEN_AFTER.match(corpus.text, end):
        return False
    if not (text.isupper() and (len(text) < _SHORTEST_ACRONYM or is_ordinary(text.lower()))):
        return True
    beside = (corpus.words[x] for x in corpus.types[max(first - 1, 0) : stop + 1].tolist())
    return sum(each.isupper() and len(each) > 1 for each in beside) == stop - first


def are_answered(corpus: Corpus, spans: Spans) -> Array:
    """Whether each heading is a form's question: "Tobacco: none", "Weight: 80 kg"."""
    names = map(known, corpus.slices(spans.starts, spans.ends))
    return np.array(
        [
            bool(name.habits or (name.measured and VALUE.match(corpus.text, end)))
            for name, end in zip(names, spans.ends.tolist(), strict=True)
        ],
        bool,
    )
