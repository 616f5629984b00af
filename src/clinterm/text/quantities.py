"""The grammar of quantities: numbers, ranges, ratios, acuities and refractions, with their units.

The grammar is tried only at tokens that could start a quantity, and each distinct wording is
parsed once.
"""

import functools
import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from clinterm.base.kernels import Array
from clinterm.text.corpus import Corpus, per_corpus
from clinterm.text.spans import Spans
from clinterm.text.unit_names import TIMES, UNIT, any_of, ucum

_SMALL = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
NUMBER_WORDS: dict[str, float] = {
    word: at
    for at, word in enumerate(f"{_SMALL} fifteen sixteen seventeen eighteen nineteen".split())
} | {word: 20 + 10 * at for at, word in enumerate(_TENS)}
_FRACTIONS = {"½": 0.5, "¼": 0.25, "¾": 0.75, "half": 0.5, "quarter": 0.25}
_COMPARATORS = {
    written: comparator
    for comparator, listed in {
        "<": "<|less than|lower than|under|below",
        ">": ">|more than|greater than|higher than|over|above",
        "<=": "≤|<=|=<|</=|⩽",
        ">=": "≥|>=|=>|>/=|⩾",
    }.items()
    for written in listed.split("|")
}

DIGITS = (
    r"(?:\d{1,3}(?:,\d{3}){1,3}(?![\d,]\d)(?:\.\d+)?|\d{1,3} 000\b"
    r"|\d{1,9}(?:[.·]\d{1,6})?|\.\d{1,6})"
)
SPELT = rf"(?:{any_of(_TENS)}[- ]{any_of(_SMALL.split()[1:10])}|{any_of(NUMBER_WORDS)})\b"
_HALF = r"(?:[- ][13]/[24]\b(?!/)| ?[½¼¾]|[- ]and[- ](?:a|one)[- ]half\b)"
_NUMBER = (
    rf"(?>(?:{DIGITS}|(?!one[- ](?:half|quarter)){SPELT}(?: hundred\b)?){_HALF}?"
    r"|[½¼¾]|(?:one[- ])?(?:half|quarter)\b(?: of)?(?:[- ]an?\b)?)"
)
_SIGN = r"(?:(?<![\w)%/+-])[-+])"
_LENS = r"[-+]? ?\d{1,2}\.(?:00|25|50|75)"
_FEET = any_of(
    "10 12.5 13 15 16 20 25 30 32 40 50 60 63 70 80 100 125 150 160 200 250 300 320 400 800".split()
)
_METRES = r"(?:4\.8|7\.5|9\.5|120|12|15|18|19|24|30|36|38|48|60|75|76|95|96|[34569])"
_MASS = r"(?:mg|mcg|µg|(?:micro)?grams?|g|units?|meq|%)"
_NOT_FROM = "".join(f"(?<!from .{{{size}}})" for size in range(1, 8))  # from 19 to 13 is a change
_NO_ARROW = r"(?!(?<=[\d=-])>|(?<=\d )> )"  # 128 > 131 and 128->131 are changes
_TIMES_A_POWER = r"10 ?[\^*e]?(?:12|[369³⁶⁹])"

# The forms, in the order in which they are tried. Those before `acuity` are no measurements.
_FORMS = {
    # 3.4.21, 2021-04-03, 4/2021. With slashes and a short year, a date is a ratio or a series.
    "date": r"\d{1,2}(?P<mark>[-.])\d{1,2}(?P=mark)(?:19|20)?\d\d\b|\d{4}-\d\d-\d\d"
    r"|(?:\d{1,2}/)?(?:1[0-2]|0?[1-9]|\d\d(?<=/\d\d))/(?:19|20)\d\d\b(?! ?[mui])",
    # 14:30, 2 pm, 0830; but 1:40 is a titre.
    "time": r"(?:[01]?\d|2[0-3]):[0-5]\d(?<!1:[1-46]\d)(?::\d\d)?(?!,?\d)(?: ?[ap]\.?m\b)?"
    r"|\d{1,2}(?:[:.]\d\d)? ?(?:[ap]\.?m\b|o'clock)|0\d{3}\b|[12][01]:\d\d\b",
    "age": rf"{_NUMBER}[- ]?(?:{any_of(TIMES)}[- ](?:old|of age|ago)|y/?o|y\.o)\b",
    "ordinal": r"\d{0,3}(?:1st|2nd|3rd|\dth)\b(?! \d+ ?lb)",
    # 20/40, 6/9-2, 20/30-1 +1
    "acuity": rf"(?:20/{_FEET}|6/{_METRES}|[1-5]/(?:60|200))(?![./]?\d| ?(?:mc?g|mm|ml|unit))"
    r"(?:(?: ?[-+] ?[1-4](?![\d/]|\.\d)){1,3}|[-+]{1,2}(?!\w))?",
    # -2.25/-0.75 x 180
    "refraction": rf"(?:{_LENS}|plano|pl)(?: ?ds)? ?/? ?{_LENS}(?: ?dc)?"
    r" ?(?:[x×@]|axis) ?\d{1,3}",
    # 5'10", 11 st 4 lb, 7 lb 4 oz
    "mixed": r"\d ?(?:'|’|′|ft\.?|feet|foot),? {0,2}(?:and )?(?:1[01]|\d|\d\d(?= in))(?!\d)"
    rf"(?:\.\d+|{_HALF})?(?: ?(?:\"|”|″|''|inch(?:es)?\b|in\b(?! (?:the|a|an|her|his|height)\b)))?"
    r"|\d\d? ?st(?:one)? ?(?:1[0-3]|\d)(?![\d/]|\.\d)(?: ?(?:lbs?|pounds?)\b)?"
    r"|\d{1,3} ?(?:lbs?\.?|pounds?|#),? ?(?:and )?\d\d?(?:\.\d+)? ?(?:ozs?|ounces?)\b",
    # 250 mg/5 mL, 5 mg/325 mg
    "strength": rf"(?!{DIGITS}%-){DIGITS} ?{_MASS}(?: ?[-/] ?{DIGITS} ?{_MASS}){{0,3}}"
    rf"(?:(?: ?/ ?| per ){DIGITS} ?(?:mls?|h|hrs?|hours)|(?:[-/]| / ){DIGITS} ?{_MASS})(?<!/24h)",
    # 2 x 3 cm
    "size": rf"{DIGITS}(?: ?[cm]m)?"
    rf"(?: ?(?:[x×]|by) ?(?!{_TIMES_A_POWER}){DIGITS}(?: ?[cm]m(?= ?[x×]))?){{1,3}}"
    r"(?:(?= ?[cm]m\b)|(?<=\.\d)(?! ?[a-z]))",
    # 3+4=7
    "sum": r"\d\d? ?\+ ?\d(?: ?= ?\d\d?)?(?![\d+/])",
    "titre": rf"1 ?: ?{DIGITS}",
    "series": rf"{DIGITS}(?:/{DIGITS}){{2,9}}",
    # 120/80, 120-130/70-80, 7 out of 10; but 1-1/2 is a number.
    "ratio": rf"(?!\d+-[13]/[24]\b){DIGITS}(?:-{DIGITS}|[-+](?=/))?"
    rf"(?: ?/ ?| over | out of )(?!24 ?h){DIGITS}(?:-{DIGITS}(?!/))?",
    "range": rf"{_NUMBER}(?:%? ?[-~] ?|{_NOT_FROM}%? to | or ){_NUMBER}(?!/\d)",
    "grade": r"[1-4]\+(?!\.?\d| ?(?:pack|year))",
    "number": rf"{_SIGN}?{_NUMBER}",
}
FORMS = tuple(_FORMS)
_BARE = FORMS[: FORMS.index("size")]  # forms that take no unit


class Quantity(NamedTuple):
    form: str
    numbers: tuple[float, ...]  # a mixed quantity, such as 5'10", has one, in its smaller unit
    unit: str | None  # in UCUM
    comparator: str | None


class Found(NamedTuple):
    """Matches of a pattern in a corpus, in order. `wordings` are positions in `distinct`."""

    starts: Array
    ends: Array
    wordings: Array
    distinct: list[str]


@functools.cache
def _grammar() -> re.Pattern[str]:
    def either(names: tuple[str, ...]) -> str:
        return "|".join(f"(?P<{name}>{_FORMS[name]})" for name in names)

    return re.compile(
        rf"(?:{_NO_ARROW}(?P<comparator>{any_of(_COMPARATORS)}) ?)?(?:{either(_BARE)}"
        rf"|(?:{either(FORMS[len(_BARE) :])})"
        rf"(?:(?<=0)'?s\b|(?:\+? ?|-| more | further )(?P<unit>{UNIT}))?)"
        r"(?:(?<=\W)|(?![^\W_]|\.\d))"
    )


@per_corpus
def folded(corpus: Corpus) -> str:
    """The text as the grammars read it: lower case, and one kind of space, dash, degree and µ."""
    if corpus.text.isascii():
        return corpus.text.lower()
    table = np.arange(max(int(corpus.chars.max(initial=0)), ord("∼")) + 1, dtype=np.uint32)
    table[ord("A") : ord("Z") + 1] += 32
    for alike in (" \xa0\u2009\u202f\u2002\u2005\u200a", "-‐‑‒–−", "°º˚", "µμ", "~∼"):
        table[[*map(ord, alike)]] = ord(alike[0])
    return table[corpus.chars].tobytes().decode("utf-32-le", "surrogatepass")


def find_at(
    corpus: Corpus, starts: Array, match: Callable[[str, int], re.Match[str] | None]
) -> Found:
    """The matches that start at these offsets, less any that starts within an earlier one."""
    text, end = folded(corpus), 0
    numbers: dict[str, int] = {}
    rows: list[int] = []
    for start in starts.tolist():
        if start >= end and (found := match(text, start)):
            end = found.end()
            rows += (start, end, numbers.setdefault(found[0], len(numbers)))
    starts, ends, wordings = np.array(rows, np.int32).reshape(-1, 3).T.copy()
    return Found(starts, ends, wordings, list(numbers))


_OPENS = dict.fromkeys([*NUMBER_WORDS, *_FRACTIONS, "plano"], 1)
_OPENS |= dict.fromkeys([*"<>≤≥⩽⩾=+-−–.", "under", "below", "over", "above"], 2)
_OPENS |= dict.fromkeys(["less", "lower", "more", "greater", "higher"], 3)


_RUN_ON = re.compile(
    r"(?:[dn]?[sc]c|ph|x|bp|hr|rr|temp|wt|od|os)(?=\d)|[rl]e?(?=\d\d$)|[rl]e?(?=6$)|[tp](?=\d\d\.\d)"
)


def _opening(word: str) -> int:
    """1 for a number, 2 or 3 for what stands before one, or minus the letters run on to one."""
    if word.isalpha() or (len(word) == 1 and not word.isdecimal()):
        return _OPENS.get(word, 0)
    return 1 if word[0].isdecimal() else -found.end() if (found := _RUN_ON.match(word)) else 0


@per_corpus
def quantities(corpus: Corpus) -> Found:
    """Every quantity in the corpus. `parse` reads their wordings."""
    kinds = corpus.per_type(_opening, np.int8, lower=True)[corpus.types]
    tried = (kinds == 1) | (kinds < 0)
    tried[:-1] |= (kinds[:-1] == 2) & (kinds[1:] > 0)
    tried[:-2] |= (kinds[:-2] == 3) & (kinds[2:] > 0)
    tokens = np.flatnonzero(tried)
    starts = corpus.starts[tokens] - np.minimum(kinds[tokens], 0)
    # A full stop that touches a word is no decimal point.
    after_word = (corpus.ends[tokens - 1] == starts) & corpus.is_word[corpus.types[tokens - 1]]
    return find_at(
        corpus, starts[~after_word | (corpus.chars[starts] != ord("."))], _grammar().match
    )


@functools.lru_cache(1 << 16)
def parse(wording: str) -> Quantity | None:
    """A quantity in `folded` text, such as `<0.5 mg/dl`."""
    found = _grammar().fullmatch(wording)
    if not found:
        return None
    form = next(name for name in FORMS if found[name])
    written, unit = found[form], found["unit"] and ucum(found["unit"])
    if form == "mixed":
        numbers, unit = _in_smaller_unit(written)
    elif form in ("number", "range"):
        numbers = tuple(map(number_of, re.findall(_NUMBER, written)))
        numbers = (-numbers[0],) if written[0] == "-" else numbers
    else:
        numbers = tuple(map(number_of, re.findall(DIGITS, written)))
    return Quantity(form, numbers, unit, _COMPARATORS.get(found["comparator"]))


def number_of(written: str) -> float:
    """The value of `41,900`, `1-1/2`, `twenty-five` or `half a`."""
    if re.fullmatch(DIGITS, written):
        return float(re.sub("[, ]", "", written).replace("·", "."))
    total = 0.0
    for part in re.findall(r"[13]/[24]|one[- ](?:half|quarter)|[\d.,·]+|\w+", written):
        if "/" in part:
            total += int(part[0]) / int(part[2])
        elif part == "hundred":
            total *= 100
        elif re.fullmatch(DIGITS, part):
            total += number_of(part)
        else:
            total += NUMBER_WORDS.get(part) or _FRACTIONS.get(re.sub("one.", "", part), 0)
    return total


def _in_smaller_unit(written: str) -> tuple[tuple[float, ...], str]:
    large, small = map(number_of, re.findall(rf"{DIGITS}{_HALF}?", written)[:2])
    if "st" in written:
        return (14 * large + small,), "[lb_av]"
    if "oz" in written or "ounce" in written:
        return (large + small / 16,), "[lb_av]"
    return (12 * large + small,), "[in_i]"


@per_corpus
def measured(corpus: Corpus) -> Array:
    """For each token, whether it is in a quantity whose form or unit shows that it is one.

    A bare number, range, ratio or series is not enough: 7/9/10 may be a date, and so may 6/12.
    """
    found = quantities(corpus)
    sure = np.array([_is_sure(parse(each)) for each in found.distinct], bool)[found.wordings]
    return corpus.covered(Spans.of(found.starts[sure], found.ends[sure], [0] * sure.sum(), [""]))


def _is_sure(quantity: Quantity | None) -> bool:
    if quantity is None:
        return False
    if quantity.form == "acuity":
        return quantity.numbers[1] > 12 or len(quantity.numbers) > 2
    if quantity.unit:  # "93 years" may be an age, and so may "93M" and "94 F"
        return quantity.unit not in ("a", "m", "[degF]") or quantity.numbers[0] % 1 > 0
    return quantity.form in ("refraction", "strength")
