"""Numbers that only look like identifiers: quantities, clinical codes and series of readings."""

import re
from collections.abc import Iterator

import numpy as np

from clinterm.base.kernels import Array
from clinterm.privacy.marginals import DATE, ID, LABELS, NONE, PLACE
from clinterm.privacy.words import NUMERIC, WordTraits, cues
from clinterm.text.corpus import Corpus
from clinterm.text.quantities import measured
from clinterm.text.tokens import SPACE

_BEYOND_DOUBT = 0.9  # no unit clears a token whose probability is this high
_REACH = 6  # tokens on each side, in which the rest of a quantity is sought
_CODE_LABELS = "|".join(word for word, group in cues().items() if group == "code label")
_MONTHS = "|".join(word for word, group in cues().items() if group == "month")
_INSULINS = (
    r"insulin(?=\ dose)|novomix|novorapid|novolog|novolin|humalog|humulin|actrapid|mixtard"
    "|insuman|apidra|fiasp|lyumjev|admelog|trurapi|lispro|aspart|glulisine|ryzodeg"
)
_CODE = r"[A-Z]{0,2}\d[\d.-]*[A-Z]?"

# What each of these matches is a value, however sure the model is.
_SHAPES = re.compile(
    r"""(?ix)
      [A-TV-Z]\d[\dA-Z]\.\d[\dA-Z]{0,3}\b(?![-/.]\w)  # ICD-10
    | (?<=\b[cgmp]\.)\w*\d[\w+*>-]* | (?<=\b[NX][CGMPR]_)\d+(?:\.\d+)?  # genetic
    | (?<![/\d])[1-9]\d?(?:/[1-9]\d?){2,3}  # doses through the day
        (?=\ (?:(?:with|before|pre|at)[-\ ]meal|t\.?[di]\.?[sd]|q\.?[di]\.?[sd]|i?u\b|s/?c\b))
    | [1-5](?:st|nd|rd|th)(?:(?:[-/]|,?\ (?:and\ |to\ |&\ )?)[2-5](?:nd|rd|th))*
        (?=\ (?:toe|finger|digit|metacarpal|metatarsal|rib|molar)s?\b)
    | (?<=\bO[DSU]:\ )20/1[025](?![-/.]?\d)  # an acuity
    | (?:[01]?\d|2[0-3]):[0-5]\d(?:\ ?[ap]m)?\b(?!:\w{3})
    | [-+]?\d\d?\.(?:00|25|50|75)\ ?/\ ?[-+]\d\d?\.(?:00|25|50|75)(?:\ ?x\ ?\d{1,3})?
    """
)
_AFTER_LABEL = re.compile(
    rf"""(?ix)
      (?:{_CODE_LABELS})(?:[-\ ](?:9|10|11|4|cm|pcs|ct|id|codes?))*[\ :\#(]{{1,4}}
        (?!\d\d?[-./\ ](?:\d\d?[-./]\d\d|{_MONTHS}))  # a date, as in "minor ops 4-Dec-24"
        (?P<codes>{_CODE}(?:(?:[,;/+]\ ?|\ and\ |\ ){_CODE})*)\b
    | (?:apgars?|iops?|pressures|tmax|readings|pulses|ratio|sugars|bms|b[sg]ls)(?:\ scores?)?
        (?::|\ (?:of|were|was|are))?\ {{1,3}}
        (?P<readings>[1-9]\d?(?:[-/][1-9]\d?){{1,4}})
        (?![-/.]?\d|\ ?[:(]|,?\ (?:was\ |[a-z]{{2}}\ )?\d)  # or it is their date
    """
)


# After an insulin's name, 12/10/12 is a day's doses, unless the insulin was started or stopped.
_DOSES = re.compile(
    rf"""(?ix)
      (?<!ed\ )(?<!ed\ on\ )(?<!ed\ to\ )\b(?:{_INSULINS})
      (?P<doses>(?:[-\ ]?(?:mix|[mnrs]|3|25|30|50|70/30|doses?)){{0,3}}:?
        \ [1-9]\d?(?P<mark>[-/])[1-9]\d?(?:(?P=mark)[1-9]\d?){{1,2}})(?![-/.]?\d)
    """
)


_TESTS = (
    r"glucose|sugars?|pulse|rate|pressures?|systolics?|diastolics?|temp(?:erature)?|fevers?|weight"
    r"|sat(?:uration)?s?|oximetry|sodium|chloride|platelets?|count|cholesterol|triglycerides"
    r"|ferritin|creatinine|ha?emoglobin|phos(?:phatase)?|lipase|amylase|score"
    r"|mcv|ast|alt|alp|ggt|ldl|hdl|bun|e?gfr|crp|esr|hb|hr|bp|spo2"
)
# What stands before a result that could be an age, and before a fraction that could be a date.
_BEFORE_VALUE = {
    "age": re.compile(
        rf"""(?ix)(?:
            \b(?:{_TESTS})(?:\ (?:max|levels?|today|now|still|only))?
            (?::|\ (?:is|was|are|were|of|reached|remains?|rose|fell|ran|running|in\ the))
            (?:\ (?:elevated|raised|low|high|mid|normal|stable|up|down|about|around|now|in\ the)
                (?:\ (?:at|to))?|\ to){{0,3}}
          | (?-i:\bP):
        )\ {{1,3}}\Z"""
    ),
    "date": re.compile(
        r"""(?ix)\b(?:
            (?:[bot]\.?d|[bqt]\.?[di]\.?[ds]|daily|nocte|mane|prn|\d\ ?(?:mc?g|ml))\.?\ for
                (?P<duration>)
          | score\ (?:of|was|is) | pain\ (?:is|was)\ (?:rated|reported)(?:\ a[st])? | h\ ?[&/]\ ?h:?
        )\ \Z"""
    ),
}
_VALUE = {
    "age": re.compile(
        r"(?i)\d{2,3}s?\b(?![- /,]{0,2}(?:y(?:ea)?rs?|y[./]?o|old|[mf]|(?:fe)?male)\b)"
    ),
    "date": re.compile(r"\d\d?/\d\d?(?![-/.]?\w)"),
}
_LOW_VISION = frozenset(("CF", "HM", "LP", "PL", "NLP", "NPL"))
_EYES = frozenset(("RE", "LE", "BE", "OD", "OS", "OU"))
_OF_AN_ACUITY = _LOW_VISION | _EYES
_ACUITY = re.compile(r"(?i)\b(?:[a-z]{0,2}va|vision|acuit(?:y|ies))\b|\b(?:6|20)/\d")
_DURATION = re.compile(r"\d\d?/(?:7|12|52)(?![-/.]?\w)")


def clear_values(corpus: Corpus, words: WordTraits, chances: Array, labels: Array) -> None:
    """Take the label off 33.2cm, H40.11, CPT 66984 and Apgars 7/9/10."""
    types = corpus.types
    _clear_acuities(corpus, chances, labels)
    tokens = np.flatnonzero((labels >= 0) & (words.case == NUMERIC)[types])
    if not len(tokens):
        return
    stretches = [
        found.span()
        for at in tokens[~words.are("id label")[types[np.maximum(tokens - 2, 0)]]].tolist()
        if (found := _SHAPES.match(corpus.text, corpus.starts[at]))
    ]
    labelling = np.flatnonzero(words.are("code label|measure")[types])
    labelling = labelling[tokens.searchsorted(labelling + 30) > tokens.searchsorted(labelling)]
    for start in corpus.starts[labelling].tolist():
        if found := _AFTER_LABEL.match(corpus.text, start):
            stretches.append(found.span(str(found.lastgroup)))
    dates = tokens[labels[tokens] == DATE]
    for at in dates[labels[dates - 1] != DATE].tolist():
        start = int(corpus.starts[at])
        floor = max(start - 24, corpus.offsets[corpus.document_of[at]])
        if (found := _DOSES.search(corpus.text, floor, start + 40)) and found.start() < start:
            stretches.append(found.span("doses"))
    stretches += _introduced(corpus, tokens, labels)
    for start, end in stretches:
        first, stop = corpus.starts.searchsorted((start, end))
        labels[first:stop], chances[first:stop] = NONE, 0
    # 6/18 is an acuity or a date, and 14 St a weight or an address.
    doubtful = tokens[chances[tokens] < np.where(labels[tokens] == DATE, 0.5, _BEYOND_DOUBT)]
    doubtful = doubtful[labels[np.minimum(doubtful + 2, len(corpus) - 1)] != PLACE]
    if len(doubtful):
        cleared = _in_quantities(corpus, doubtful)
        cleared = cleared[chances[cleared] < _BEYOND_DOUBT]
        # The end of an identifier may look like a quantity: 204 417 990K, Ward 3C.
        before = cleared - 1
        ending = (labels[before] == ID) & (chances[before] >= _BEYOND_DOUBT)
        ending |= (labels[before] == PLACE) & words.are("facility")[types[before]]
        cleared = cleared[~ending | (corpus.gaps[cleared] != SPACE)]
        labels[cleared], chances[cleared] = NONE, 0


def _clear_acuities(corpus: Corpus, chances: Array, labels: Array) -> None:
    """Counting fingers in the left eye, "CF LE", looks like a name with initials."""
    for at in np.flatnonzero(labels == LABELS.index("name")).tolist():
        if corpus.words[corpus.types.item(at)] not in _OF_AN_ACUITY:
            continue
        floor = max(corpus.starts[at] - 80, corpus.offsets[corpus.document_of[at]])
        for pair in (slice(max(at - 1, 0), at + 1), slice(at, at + 2)):
            written = {corpus.words[each] for each in corpus.types[pair]}
            is_pair = written & _LOW_VISION and written & _EYES
            if is_pair and _ACUITY.search(corpus.text, floor, corpus.starts[at]):
                labels[pair], chances[pair] = NONE, 0


def _introduced(corpus: Corpus, tokens: Array, labels: Array) -> Iterator[tuple[int, int]]:
    """Ages and short dates that the words before them make values: MCV is 91, tds for 10/7."""
    for kind, value in _VALUE.items():
        label = LABELS.index(kind)
        for at in tokens[(labels[tokens] == label) & (labels[tokens - 1] != label)].tolist():
            start = int(corpus.starts[at])
            floor = max(start - 48, corpus.offsets[corpus.document_of[at]])
            found = value.match(corpus.text, start)
            before = found and _BEFORE_VALUE[kind].search(corpus.text, floor, start)
            if found and before and (not before.lastgroup or _DURATION.match(corpus.text, start)):
                yield found.span()


def _in_quantities(corpus: Corpus, tokens: Array) -> Array:
    """The tokens of quantities near these. Parsing every number of the corpus would be slow."""
    near, places = surroundings(corpus, tokens, _REACH)
    found: Array = places[measured(near)]
    return found


def surroundings(corpus: Corpus, tokens: Array, reach: int) -> tuple[Corpus, Array]:
    """A document for each token, of its neighbours in the sentence; and their places."""
    sentences = corpus.sentence_of[tokens]
    firsts = np.maximum(tokens - reach, corpus.sentences[sentences])
    stops = np.minimum(tokens + reach + 1, corpus.sentences[sentences + 1])
    near = Corpus(corpus.slices(corpus.starts[firsts], corpus.ends[stops - 1]))
    shifts = (corpus.starts[firsts] - near.offsets[:-1])[near.document_of]
    return near, corpus.ends.searchsorted(near.starts + shifts, "right")
