"""The stretches of text that may be a value, a dose, a route, a frequency or a duration."""

import functools
import re
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from clinterm.base.kernels import Array
from clinterm.facts.dosing import frequency_grammar
from clinterm.text.corpus import Corpus, per_corpus
from clinterm.text.phrases import Phrases, grouped
from clinterm.text.quantities import FORMS, NUMBER_WORDS, Found, find_at, folded, parse, quantities
from clinterm.text.spans import Spans
from clinterm.text.tokens import NEWLINE
from clinterm.text.unit_names import COUNTS, HABITS


class Kind(IntEnum):
    NUMBER = 0  # with no unit
    AMOUNT = 1  # with a unit that a dose may have
    COUNT = 2  # of tablets, puffs or drops
    MEASURE = 3  # with any other unit, or in a form that no dose has
    TIME = 4
    FREQUENCY = 5
    ROUTE = 6
    RESULT = 7  # a word, such as "negative"
    ACUITY = 8  # a word, such as "hand movements"
    OTHER = 9  # a date, a time of day, an age or an ordinal


_KINDS = {"frequency": Kind.FREQUENCY, "as needed": Kind.FREQUENCY, "duration": Kind.TIME}
_KINDS |= {"route": Kind.ROUTE, "result": Kind.RESULT, "acuity": Kind.ACUITY, "one": Kind.COUNT}
# The groups of details.txt that are no details. Stored weights depend on their order.
WORDS = (
    *("word", "mask", "comma", "and", "semicolon", "colon", "dash", "opening", "closing", "slash"),
    *("arrow", "is", "of", "at", "to", "from", "in", "with", "for", "on", "compared", "change"),
    *("shows", "about", "now", "level", "dose", "article", "it", "subject", "take", "form"),
    *("supply", "target", "met", "reference", "if", "correction", "respectively"),
    *("delta", "right", "left", "both", "symbol"),
)
WORD = {name: at for at, name in enumerate(WORDS)}
_DOSE_UNIT = re.compile(
    r"(?:[mun]?g|m?L|U|\[IU\]|10\*6\.U|meq|mmol|%|c?Gy)"
    r"(?:/(?:kg|m2|h|d|wk|min|mL|\{dose\}|\(24\.h\)))*"
)
_OPENS_FREQUENCY = re.compile(r"(?:every|each|q|once|twice|thrice|x|up|on)$|[qx]\d|\d")
_DISTANCE = re.compile(
    r"(?: ?@| at)? ?(?:[\d./]+|one|two|three) ?(?:'|(?:ft|feet|foot|c?m|met(?:er|re)s?)\b)"
)
_AFTER_A_DOSE = ("g ", "po ", "units ", "tablet ", "ml ")
_LONGEST = 100  # characters in a frequency
_REACH = 30  # tokens after a drug or a habit, within which a frequency is looked for


class Details(NamedTuple):
    """In order, none overlapping. `wordings` are positions in `distinct`, as `folded` text."""

    starts: Array
    ends: Array
    firsts: Array  # tokens
    stops: Array
    kinds: Array
    wordings: Array
    distinct: list[str]


@functools.cache
def _phrases() -> tuple[Phrases, Array, Array, list[str]]:
    """The phrases and, by number, their kind of detail (or -1), kind of word, and wording."""
    pairs = grouped("details.txt")
    pairs += [(phrase[:-1], group) for phrase, group in pairs if re.search(r"\.\w+\.$", phrase)]
    phrases, groups = zip(*pairs, strict=True)
    kinds = [_KINDS.get(group.rstrip("0123456789/ "), -1) for group in groups]
    words = [WORD.get("right" if phrase == "od" else group, 0) for phrase, group in pairs]
    return Phrases(phrases), np.array([-1, *kinds]), np.array([0, *words], np.int8), ["", *phrases]


@per_corpus
def _found_phrases(corpus: Corpus) -> tuple[Array, Array, Array]:
    return _phrases()[0].outermost(corpus)


def _kind_of_type(word: str) -> int:
    return WORD["mask"] if word[0] == "*" else 0 if word[0].isalnum() else WORD["symbol"]


@per_corpus
def word_kinds(corpus: Corpus) -> Array:
    """For each token, its position in `WORDS`; -1 for the later tokens of a phrase."""
    firsts, stops, numbers = _found_phrases(corpus)
    kinds = corpus.per_type(_kind_of_type, np.int8)[corpus.types]
    for step in range(1, int((stops - firsts).max(initial=0))):
        kinds[firsts[stops - firsts > step] + step] = -1
    kinds[firsts] = _phrases()[2][numbers]
    return kinds


@functools.lru_cache(1 << 16)
def _kind_of_quantity(wording: str) -> Kind:
    quantity = parse(wording)
    if quantity is None or FORMS.index(quantity.form) < FORMS.index("acuity"):
        return Kind.OTHER
    form, unit = quantity.form, quantity.unit
    if form in ("refraction", "mixed", "size", "grade", "sum"):
        return Kind.MEASURE
    if unit is None:
        return Kind.AMOUNT if form == "strength" else Kind.NUMBER
    if unit in ("min", "h", "d", "wk", "mo", "a", "{dose}", "{cycle}"):
        return Kind.TIME
    if unit in COUNTS.values() or unit in HABITS.values():
        return Kind.COUNT
    return Kind.AMOUNT if _DOSE_UNIT.fullmatch(unit) else Kind.MEASURE


def find_details(corpus: Corpus, dosed: Array) -> Details:
    """Every detail. `dosed` are the first tokens of drugs and habits, in order."""
    firsts, stops, numbers = _found_phrases(corpus)
    _, kinds, _, phrases = _phrases()
    firsts, stops, numbers = (each[kinds[numbers] >= 0] for each in (firsts, stops, numbers))
    amounts, often = quantities(corpus), _counted_frequencies(corpus, dosed)
    used = np.flatnonzero(np.bincount(numbers))
    numbers = used.searchsorted(numbers)
    distinct = [*often.distinct, *amounts.distinct, *map(phrases.__getitem__, used.tolist())]
    kind_of = [*[Kind.FREQUENCY] * len(often.distinct), *map(_kind_of_quantity, amounts.distinct)]
    wordings = [often.wordings, amounts.wordings + len(often.distinct), numbers + len(kind_of)]
    found = Spans.of(
        np.concatenate([often.starts, amounts.starts, corpus.starts[firsts]]),
        np.concatenate([often.ends, amounts.ends, corpus.ends[stops - 1]]),
        np.concatenate(wordings),
        (),
    ).without_overlaps()
    kind = np.concatenate([np.array(kind_of, np.int8), kinds[used].astype(np.int8)])[found.labels]
    firsts, stops = corpus.token_ranges(found)
    return _joined(
        corpus, Details(found.starts, found.ends, firsts, stops, kind, found.labels, distinct)
    )


def _counted_frequencies(corpus: Corpus, dosed: Array) -> Found:
    def opens(word: str) -> bool:
        return word in NUMBER_WORDS or word == "in" or bool(_OPENS_FREQUENCY.match(word))

    tokens = np.flatnonzero(corpus.per_type(opens, bool, lower=True)[corpus.types])
    near = dosed.searchsorted(tokens + 6) > dosed.searchsorted(tokens - _REACH)
    return find_at(corpus, corpus.starts[tokens[near]], frequency_grammar().match)


def _joined(corpus: Corpus, details: Details) -> Details:
    """Join the details that are one, such as "twice a day with meals, as needed"."""
    starts, ends, firsts, stops, kinds, wordings, distinct = details
    close = firsts[1:] - stops[:-1] < 2
    if not close.any():
        return details
    text, kept = folded(corpus), np.ones(len(starts), bool)
    pairs = (kinds[1:] == Kind.FREQUENCY) & (kinds[:-1] == Kind.FREQUENCY)
    pairs &= close & (corpus.gaps[firsts[1:]] <= NEWLINE)
    pairs &= (corpus.gaps[firsts[1:]] < NEWLINE) | (corpus.chars[starts[1:]] > ord("Z"))
    for at in np.flatnonzero(pairs)[::-1].tolist():
        one, other = distinct[wordings[at]], distinct[wordings[at + 1]]
        if other == "od" or (one == "od" and not text.endswith(_AFTER_A_DOSE, 0, starts[at])):
            kept[at + (other == "od")] = False  # beside a frequency, OD is the right eye
        elif (
            text[ends[at] : starts[at + 1]].strip() in ("", ",", "and")
            and "once" not in (one, other)
            and ends[at + 1] - starts[at] < _LONGEST
        ):
            ends[at], stops[at], kept[at + 1] = ends[at + 1], stops[at + 1], False
            wordings[at] = len(distinct)
            distinct.append(text[starts[at] : ends[at]])
    # "Counting fingers at 1 metre" is one acuity.
    pairs = (
        (kinds[:-1] == Kind.ACUITY) & (kinds[1:] <= Kind.MEASURE) & (firsts[1:] - stops[:-1] < 2)
    )
    for at in np.flatnonzero(pairs).tolist():
        if distance := _DISTANCE.match(text, ends[at]):
            ends[at], kept[at + 1] = distance.end(), False
            stops[at] = corpus.starts.searchsorted(distance.end())
    edges = starts[kept], ends[kept], firsts[kept], stops[kept]
    return Details(*edges, kinds[kept], wordings[kept], distinct)
