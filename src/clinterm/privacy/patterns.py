"""Identifiers whose form leaves no doubt. They are hidden whatever the model thinks.

A pattern is tried only at the tokens that could start it: scanning the text would take too long.
"""

import functools
import re
from collections.abc import Iterator
from datetime import date
from itertools import repeat

import numpy as np

from clinterm.base.arrays import among
from clinterm.base.kernels import Array
from clinterm.privacy.dates import OLDEST
from clinterm.privacy.excerpt import joined_numbers
from clinterm.privacy.marginals import LABELS
from clinterm.privacy.words import CAPITALISED, CAPITALS, NUMERIC, WordTraits
from clinterm.text.corpus import Corpus
from clinterm.text.spans import Spans
from clinterm.text.tokens import TOUCHING

_ENDS = r"(?![^\W_]|\.\d)"
_NO_UNIT = r"(?![ ]?(?i:%|(?:mc?g|ml|mm|cm|kg|mmhg|iu|units?|copies|cells|times|tab\w*)\b))"
_DAY, _YEAR = r"(?:[12]\d|3[01]|0?[1-9])", r"(?:1[89]|20)\d\d"
_NTH, _MM = rf"{_DAY}(?i:st|nd|rd|th)?", r"(?:1[0-2]|0?[1-9])"
_ANY_MONTH = (
    r"(?i:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|(?:sept?|oct|nov|dec)(?:ember|ober)?)"
)
# Without a year, "may" and "dec" are words, and OCT is a scan.
_MONTH = (
    r"(?:(?i:january|february|april|june|july|august|september|october|november|december)"
    r"|March|May|Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec)\b"
)
_ROMAN = r"(?i:i{1,3}|i?[vx]|vi{1,3}|xii?)"
_GREAT_AGE = r"(?:9\d|1[01]\d)"
_UNITS = "(?:one|two|three|four|five|six|seven|eight|nine)"
_YEARS_OLD = r"(?=[- ]{0,3}(?i:(?:years?|yrs?|y)[- ./]{0,3}(?:old|of[ ]age|o[mf]?\b)))"
_SEX = r"(?i:[mf]|(?:fe)?male|(?:wo|gentle)?man|lady|gent)"
# What shows that 98 F is a temperature, and 100 m a distance.
_NO_AGE = re.compile(
    r"(?i)(?:\b(?:temp\w*|t|tmax|tm|tc|fevers?|a?febrile|\w*pyrexi\w+|spik\w+|walk\w*|\d?mwt)\b"
    r"(?![^\n]*\b(?:an?|this|age)\b)[^\n.;]{0,25}"
    r"|\b(?:to|of|over|above|below|under|than|at|was|about|around|approx\w*|after|for|by)\s"
    r"|[<>~]\s?|\d\s?[-–]\s?)\Z"
)

# Each group is named for its label, and a number. Only the group is hidden.
_AT_NUMBER = rf"""(?<!\d[/.:])(?:
    (?P<web1>\d{{2,3}}(?:\.\d{{1,3}}){{3}}
        |[\da-f]{{4}}(?::[\da-f]{{0,4}}){{3,7}}){_ENDS}
  | (?i:dob|dos|on|dated?|from|since|born)?(?P<date1>
        (?:{_DAY}/{_MM}|{_MM}/{_DAY})/(?:{_YEAR}|\d\d)(?!/\d)
      | (?:{_DAY}(?P<mark>[-–.]){_MM}(?P=mark)|{_MM}[-–.]{_DAY}[-–.])(?:{_YEAR}|\d\d(?!-\d))
      | {_DAY}\ /\ {_DAY}\ /\ (?:{_YEAR}|\d\d) | {_DAY}[./]{_ROMAN}[./](?:{_YEAR}|\d\d)
      | {_YEAR}[-–/.]{_MM}[-–/.]{_DAY}(?:T\d\d(?::\d\d){{1,2}}Z?)?
      | {_NTH}(?:[-/.]|\s)?{_ANY_MONTH}(?:[-/]|[.,]?\s)?{_YEAR}
      | {_DAY}[-/]?{_ANY_MONTH}[-/]?\d\d
      | {_NTH}(?:(?:\ ?[-–&]\ ?|\ (?:to|and)\ ){_NTH})?\s(?:(?:week\ )?of\s)?{_MONTH}(?!\ \d\d?,)
    ){_ENDS}{_NO_UNIT}
  | (?P<age1>{_GREAT_AGE}){_YEARS_OLD}
  | (?P<age2>{_GREAT_AGE})(?:[ ]?(?i:yo|y/o|y\.o\.?|yrs?|y))?(?:[ ]?[-/][ ]?|,?[ ])?{_SEX}
        (?![^\W_]|[/.]\w|-\w)
  | (?P<phone1>
        (?<=\+)\d(?:[-. ]?(?:\(0\)\ ?)?\d){{8,13}}
      | (?:1[-. ])?\d{{3}}(?:\)\ ?|[-.–\s])\d{{3}}[-.–\s]\d{{4}}
      | 0[1-9]\d{{0,3}}\)?[- ]?\d(?:[- ]?\d){{5,7}}(?<=\d{{3}})
    ){_ENDS}
  | (?P<id1>
        \d{{3}}-\d\d-\d{{4}} | \d{{4}}\ \d{{5}}\ \d | \d{{7,}}(?<!0000)
      | (?i:[A-Z]{{2}}\d{{6}}[A-D])
    ){_ENDS}{_NO_UNIT}
  | (?P<place1>(?i:  # British, Canadian and Irish postcodes
        [A-Z]{{1,2}}\d[A-Z\d]?\ {{1,2}}\d(?!ST|ND|RD|TH|HR|YR|LB)[ABD-HJLNP-UW-Z]{{2}}
      | [A-Z]\d[A-Z]\ \d[A-Z]\d
      | (?:[AC-FHKNPRTV-Y]\d\d|D6W)\ (?=\d*[A-Z])(?=[A-Z]*\d)(?!\d+[A-Z]+\b)[\dAC-FHKNPRTV-Y]{{4}}
    )){_ENDS}
)"""
_AT_CUE = rf"""
    (?:Mrs?|Ms|Miss|Mx|Dr|Prof)(?:\.?[ ]?|\.?\r?\n(?![^\n]{{0,30}}:))
        (?!(?:The|She|This|There|Patient|Dr|Mrs?|Prof|Office|And)\b|(?<=\.\s)(?:He|I|We|No)\b)
        (?P<name1>[A-ZÀ-Þ][^\W\d_]*)
  | (?P<date1>{_MONTH}\.?\s(?:{_NTH}(?:,?\s{_YEAR})?|{_YEAR}|['’]\d\d)){_ENDS}(?![/:]\d)
        {_NO_UNIT}
  | (?i:born(?:\ in)?|dob|yob|birth(?:\ year)?)[ :\t]{{1,4}}(?P<date2>19\d\d)(?![-/.]?\w)
  | (?i:age[sd]?(?:\ ?[/&]\ ?(?:sex|gender))?)[ :=\t]{{1,4}}(?:of\ |{_SEX}[ /,]{{1,3}})?
        (?P<age1>{_GREAT_AGE})(?!\d|\.\d|.?(?:%|[dwm](?:ay|ee|k|on)))
  | (?P<place1>(?i:flat|apt\.?|apartment|suite)\ \#?\d{{1,4}}[A-Za-z]?)(?=[,;\n]|\.\s)
  | (?P<name2>An|Do)(?=['’]s\b
        |\ (?:is|was|has|had|and\ (?:her|his|I)|came|attended|says|lives|will)\b)
  | (?P<age2>(?i:ninety(?:[- ]{_UNITS})?|hundred(?:[- ]and[- ]{_UNITS})?))
        {_YEARS_OLD}
"""
_AT_CAPITALS = r"""
    (?<![-\w])(?P<name1>(?i:[A-Z](?:-[A-Z]){3,30}))(?![-\w])  # spelt out
  | (?<![-\w/])(?i:[MF])/(?P<age1>9\d|10\d)(?![\w/]|\.\d)
  | (?:(?<=\n)|(?<=(?i:ref:\s)))  # an author and a typist
        (?P<name2>[A-Z]{2,3}/(?!ml|dl|kg|hr|min|day)[a-z]{2,3})(?=\r?\n|\Z|/[A-Z]{0,3}\d)
"""
_AT_LABEL = rf"""(?!(?i:ref))  # a reference range is no identifier
    [A-Za-z]+\b(?:[ .:\#\t]{{1,3}}(?i:no|num|number|id|is)\b){{0,2}}[ .:\#\t]{{0,4}}
    (?!{_YEAR}\b)(?P<id1>(?i:
        \d{{3,4}}(?:\ \d{{3,5}}){{1,3}}[A-Z]?(?![-/])  # in groups
      | (?=(?:[-A-Z/]{{0,8}}\d){{4}}|[A-Z](?:[-A-Z]{{0,8}}\d){{3}})[-A-Z\d/]{{3,30}}[A-Z\d]
    )){_ENDS}{_NO_UNIT}
"""
_IN_WORD = r"""(?<![^\W_])(?P<web1>
    [^\W_][-\w.+'%]{0,63}@[^\W_][-\w]{0,62}(?:\.[-\w]{1,63}){0,8}\.[^\W\d_]{2,24}
  | (?i:https?://|ftp://|www\.)[^\s<>"]{0,2000}[^\s<>".,;:!?')\]]
  | (?:[^\W_][-\w]{0,62}\.){1,6}(?:com|org|net|edu|gov|(?:nhs|co|ac)\.[a-z]{2})\b(?:\.[a-z]{2}\b)?
    (?![-\w.]{0,63}@)(?:/[^\s<>"]{0,2000}[^\s<>".,;:!?')\]])?
)"""
_WEB_SIGNS = frozenset("@ www http https ftp com org net edu gov uk nz".split())


@functools.cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.VERBOSE)


def _anchored(corpus: Corpus, pattern: str, tokens: Array) -> Iterator[re.Match[str]]:
    if starts := corpus.starts[tokens].tolist():
        yield from filter(None, map(_compiled(pattern).match, repeat(corpus.text), starts))


def _addresses(corpus: Corpus) -> Iterator[re.Match[str]]:
    """E-mail and web addresses, sought in each unspaced run of tokens that has a sign of one."""
    signs = np.flatnonzero(corpus.per_type(_WEB_SIGNS.__contains__, bool, lower=True)[corpus.types])
    if len(signs):
        bounds = np.append(np.flatnonzero(corpus.gaps != TOUCHING), len(corpus))
        for run in dict.fromkeys(bounds.searchsorted(signs, "right").tolist()):
            start, end = corpus.starts[bounds[run - 1]], corpus.ends[bounds[run] - 1]
            yield from _compiled(_IN_WORD).finditer(corpus.text, start, end)


def _is_confirmed(match: re.Match[str]) -> bool:
    """A number beside a sex may be no age, and a year of birth identifies only the very old."""
    if match.lastgroup == "age2" and match[0][0].isdigit():
        return not _NO_AGE.search(match.string, max(match.start() - 40, 0), match.start())
    return match.lastgroup != "date2" or date.today().year - int(match["date2"]) > OLDEST


def pattern_matches(corpus: Corpus, words: WordTraits) -> Spans:
    """The identifiers that patterns find. They are in no order, and may overlap."""
    types = corpus.types
    numeric, plain = (words.case == NUMERIC)[types], words.plain_number[types]
    in_dates = words.are("month|word of|word to|word and")[types] | numeric
    in_dates |= corpus.chars[corpus.starts] == ord("/")
    dated = np.concatenate([in_dates[1:], in_dates[:1]])  # by the token that follows
    numbers = (numeric & (dated | ~plain)) | joined_numbers(corpus, words)
    capitals = np.flatnonzero(((words.case == CAPITALS) | (words.sizes == 1))[types])
    tied = capitals[among(corpus.chars[corpus.ends[capitals]], (ord("-"), ord("/")))]
    cued = words.are("title|month|age|ninety|dating|dwelling")
    cued |= words.are("word an|word do") & (words.case == CAPITALISED)
    matches = [
        *_anchored(corpus, _AT_CAPITALS, tied),
        *_anchored(corpus, _AT_NUMBER, numbers),
        *_anchored(corpus, _AT_CUE, cued[types]),
        *_anchored(corpus, _AT_LABEL, words.are("id label")[types]),
        *_addresses(corpus),
    ]
    matches = list(filter(_is_confirmed, matches))
    if not matches:
        return Spans.of([], [], [], LABELS)
    rows = [(*m.span(m.lastgroup or 0), LABELS.index(str(m.lastgroup)[:-1])) for m in matches]
    starts, ends, labels = np.array(rows, np.int32).reshape(-1, 3).T.copy()
    # A line feed parts the documents, and no identifier runs from one into the next.
    cues = np.array([match.start() for match in matches], np.int64)
    within = corpus.document_at(cues) == corpus.document_at(ends - 1)
    return Spans.of(starts, ends, labels, LABELS)[within]
