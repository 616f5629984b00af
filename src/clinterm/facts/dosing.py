"""A drug's directions as numbers: how much, and how many times a day."""

import functools
import re
from fractions import Fraction

from clinterm.text.phrases import grouped
from clinterm.text.quantities import DIGITS, SPELT, number_of, parse
from clinterm.text.unit_names import TIMES, any_of

_DAYS = {"min": 1 / 1440, "h": 1 / 24, "d": 1, "wk": 7, "mo": 30, "a": 365}
_PERIODS = {spelling: _DAYS[unit] for spelling, unit in TIMES.items() if unit in _DAYS}
_PERIODS |= {"°": 1 / 24, "fortnight": 14}
_ADVERBS = {"hourly": 1 / 24, "hrly": 1 / 24, "daily": 1, "nightly": 1, "weekly": 7, "wkly": 7}
_ADVERBS |= {"minutely": 1 / 1440, "monthly": 30, "yearly": 365}
_TIMES = {"once": 1, "twice": 2, "thrice": 3}

_ONE = rf"(?:\d{{1,3}}(?: \([a-z-]+\))?|{SPELT}(?: \(\d+\))?)"  # record systems write "2 (two)"
_COUNT = rf"{_ONE}(?:(?: ?[-/] ?| to | or ){_ONE})?"
_PERIOD = rf"{any_of(_PERIODS)}(?![a-z\d])"
_ADVERB = rf"{any_of(_ADVERBS)}\b"
_FREQUENCIES = (
    # 3 times a day, x2/week, twice daily
    rf"(?:(?P<times>{_COUNT})[- ]?(?:times?\b|x)|x ?(?P<after_x>\d)"
    r"|(?P<word>(?:once or )?(?:once|twice|thrice)))"
    rf"(?:(?: ?/ ?|(?<=x) |[- ](?:a|an|per|each|every|in a)[- ])(?P<per>{_PERIOD})"
    rf"|[- ]?(?P<adverb>{_ADVERB}))",
    # every 6 hours, q.4-6h.
    rf"(?:once )?(?:every|each|q\.?) ?(?P<count>{_COUNT})[-. ]?(?P<period>{_PERIOD}|{_ADVERB})"
    r"(?:(?<=[.\d][hd])\.)?",
    # 8-hourly, 3 monthly; but "take one weekly" has a count
    rf"(?!one )(?P<spacing>{_COUNT})[- ]?(?P<spaced>(?!daily|nightly){_ADVERB})",
    rf"in {_COUNT} (?:divided )?doses",
    rf"{_COUNT} (?:days|nights)(?: a | per | ?/ ?)(?:week|wk)\b",
    rf"{_COUNT} h(?:ou)?rs(?:(?: a | per |/)day\b|(?= p\.?r\.?n| as needed))",
    r"(?:4|6|8|12)(?:-\d)?°(?! ?[cf]\b)|q\.? ?\d\d?(?:-\d\d?)?\b(?:\.(?= p\.?r\.?n))?",
    r"every (?:third|fourth) (?:day|night|week)",
    # The British ON, every night, where it follows a dose and cannot be the word "on".
    r"(?:(?<=[\dg%|] )|(?<=ml |po |ts |ms |ab |bs |et |ii |op |ps |fs ))"
    r"on(?= ?(?:[,.;|()\n-]|prn\b|[brl]e\b)| {2}| for \d| x ?\d)",
)


@functools.cache
def frequency_grammar() -> re.Pattern[str]:
    return re.compile(f"(?:up to )?(?:{'|'.join(_FREQUENCIES)})")


@functools.cache
def _phrases() -> tuple[re.Pattern[str], dict[str, float | None]]:
    """The fixed phrases, each with its times a day; None if they leave that open."""
    times: dict[str, float | None] = {}
    for phrase, group in grouped("details.txt"):
        if group.startswith("frequency "):
            times[phrase.removesuffix(".")] = float(Fraction(group.split()[1]))
        elif group == "as needed":
            times[phrase.removesuffix(".")] = None
    return re.compile(rf"\b{any_of(times)}\b"), times


@functools.lru_cache(1 << 12)
def per_day(frequency: str) -> float | None:
    """How many times a day, if that is plain: not for "as needed" or "every 4 to 6 hours"."""
    grammar, (phrases, fixed) = frequency_grammar(), _phrases()
    text = re.sub(r"^on\b", "nocte", " ".join(frequency.split()))
    parts = [*map(_counted, grammar.finditer(text))]
    parts += [fixed[each] for each in phrases.findall(grammar.sub(";", text))]
    known = [part for part in parts if part is not None]
    if not known or len(known) < len(parts) or text.startswith("up to"):
        return None
    # "in the morning and at bedtime" adds up, but "weekly in the morning" does not.
    added = " and " in text and len(known) > 1
    return round(sum(known) if added else next((x for x in known if x != 1), 1.0), 4)


def _counted(found: re.Match[str]) -> float | None:
    count = (
        found["times"] or found["after_x"] or found["word"] or found["count"] or found["spacing"]
    )
    period = found["per"] or found["adverb"] or found["period"] or found["spaced"]
    if not count or not re.fullmatch(rf"{_ONE}|once|twice|thrice", count):
        return None
    number, days = (
        _TIMES.get(count) or number_of(count.split(" (")[0]),
        (_PERIODS | _ADVERBS)[period],
    )
    if not number:
        return None
    return 1 / (number * days) if found["count"] or found["spacing"] else number / days


@functools.lru_cache(1 << 12)
def amount(dose: str) -> tuple[float | None, str | None]:
    """A dose's number and UCUM unit. A range or a combination's two strengths has no one number."""
    quantity = parse(re.sub("^an? (?:small |large )?", "1 ", dose))
    if quantity is None:
        return None, None
    if liquid := re.fullmatch(rf"({DIGITS} ?[a-zµ]+)(?: ?/ ?| per )({DIGITS}) ?mls?", dose):
        (number, unit), volume = amount(liquid[1]), number_of(liquid[2])
        return (round(number / volume, 6), f"{unit}/mL") if number and volume else (None, None)
    return quantity.numbers[0] if quantity.form == "number" else None, quantity.unit
