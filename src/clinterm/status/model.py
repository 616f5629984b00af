"""The status model: a linear choice among the readings that a mention's assertion allows.

A reading is an assertion with a status. Only a habit's assertion is chosen anew, as habits have a
grammar of their own: "quit smoking" and "told to quit smoking" deny nothing.
"""

import functools
import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from clinterm.base import archive
from clinterm.base.files import DATA
from clinterm.base.kernels import Array, kernel
from clinterm.context.assertion import OTHER, PROBLEM, label_kinds
from clinterm.context.cues import stable_hash
from clinterm.context.units import Units
from clinterm.status.features import MentionTraits, features
from clinterm.text.corpus import Corpus
from clinterm.text.document import ASSERTIONS, STATUSES
from clinterm.text.spans import Spans

MODEL = (DATA / "status.model", "status model", 1)
READINGS = (
    *(("present", status) for status in ("current", "past", "done", "planned")),
    *(("absent", status) for status in (None, "past", "allergy")),
    *(("family", status) for status in (None, "current", "past", "done")),
    ("possible", None),
    ("hypothetical", None),
)
# A reading's score is its assertion's plus its status's: [assertion or status, reading].
PARTS = np.array([[x in each for each in READINGS] for x in (*ASSERTIONS, *STATUSES, None)], float)

# The kinds of mention begin with those of `label_kinds`. Each has the statuses that it cannot have.
_NEVER = {
    "problem": ("done", "planned"),
    "test": ("past", "allergy"),
    "treatment": (),
    "other": (),
    "drug": ("done",),
    "procedure": (),
    "device": (),
    "habit": ("done", "planned", "allergy"),
}
KINDS = tuple(_NEVER)
HABIT = KINDS.index("habit")
_HABIT_WORD = re.compile(
    "(?:non|ex)?(?:smok|drink)|tobacco|cig|nicotine|pack|ppd|vap[ei]|snuff|alcohol|etoh|ethanol|drank|"
    "beer|wine|liquor|teetotal|drug|illicit|substance|ivd|cannabis|marijuana|cocaine|heroin|meth"
)
_STEP = 30_000  # mentions at a time, which bounds the memory that their features take


def _is_allowed(kind: str, given: str, assertion: str, status: str | None) -> bool:
    if kind == "habit":  # an ex-smoker is `present` and `past`, however it is put
        return status not in _NEVER[kind] and (assertion, status) != ("absent", "past")
    return status not in _NEVER[kind] and assertion == given


# [kind, the assertion given, reading]
ALLOWED = np.array([[[_is_allowed(k, a, *x) for x in READINGS] for a in ASSERTIONS] for k in KINDS])


@functools.cache
def _weights() -> Array:
    return archive.load(*MODEL)[1]["weights"].astype(np.float32)


def _position(name: str | None, names: tuple[str, ...]) -> int:
    return names.index(name) if name in names else 0


def _per_value(values: list[Any], describe: Any) -> Array:
    found = {value: describe(value) for value in set(values)}
    return np.fromiter(map(found.__getitem__, values), np.uint32, len(values))


def mentions_of(corpus: Corpus, spans: Spans, columns: Mapping[str, Any]) -> MentionTraits:
    """`columns` holds those of the stage `context` and, if it ran, those of `link`."""
    firsts, stops = corpus.token_ranges(spans)
    blank = [None] * len(spans)
    kinds = label_kinds(spans)
    categories = _per_value(columns.get("category", blank), lambda name: _position(name, KINDS))
    # Tobacco, alcohol and drugs are habits here. Exposures and circumstances read like problems.
    is_word = np.array([bool(found) for found in map(_HABIT_WORD.match, corpus.lower)], bool)
    words = np.flatnonzero(is_word[corpus.types])
    is_habit = (categories == HABIT) if "category" in columns else np.isin(kinds, (PROBLEM, OTHER))
    is_habit &= words.searchsorted(stops) > words.searchsorted(firsts)
    kinds = np.where((categories > 0) & (categories != HABIT), categories, kinds)
    cues, concepts = (
        _per_value(columns.get(name, blank), lambda text: stable_hash((text or "").lower()))
        for name in ("cue", "concept")
    )
    assertions = _per_value(columns["assertion"], lambda name: _position(name, ASSERTIONS))
    return MentionTraits(
        firsts, stops, np.where(is_habit, HABIT, kinds), assertions, cues, concepts
    )


@kernel
def _scores(weights: Array, fixed: Array, owners: Array, varying: Array) -> Array:
    scores = np.zeros((fixed.shape[1], weights.shape[1]), np.float32)
    for rows in fixed:
        for mention in range(len(rows)):
            for part in range(weights.shape[1]):
                scores[mention, part] += weights[rows[mention], part]
    for item in range(len(owners)):
        for part in range(weights.shape[1]):
            scores[owners[item], part] += weights[varying[item], part]
    return scores


def readings(corpus: Corpus, units: Units, mentions: MentionTraits) -> Array:
    """Each mention's position in `READINGS`. Every mention must hold a token."""
    chosen = np.zeros(len(mentions.firsts), np.intp)
    for start in range(0, len(chosen), _STEP):
        some = MentionTraits(*(column[start : start + _STEP] for column in mentions))
        scores = _scores(_weights(), *features(corpus, units, some)) @ PARTS
        allowed = ALLOWED[some.kinds, some.assertions]
        chosen[start : start + _STEP] = np.where(allowed, scores, -np.inf).argmax(axis=1)
    return chosen
