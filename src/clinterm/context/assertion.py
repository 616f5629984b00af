"""A mention's assertion: the cue lists propose, and a linear model says which cue governs, if any.

So every assertion but `present` has a cue to show for it.
"""

import functools
import re
from typing import NamedTuple

import numpy as np

from clinterm.base import archive
from clinterm.base.arrays import steps
from clinterm.base.files import DATA
from clinterm.base.kernels import Array
from clinterm.context.cues import KIND, Cues
from clinterm.context.features import features, scores_of
from clinterm.context.pairs import HEADING, CuePairs, cue_pairs
from clinterm.context.units import MentionUnits, Units, kind_mask
from clinterm.text.corpus import Corpus
from clinterm.text.document import ASSERTIONS
from clinterm.text.headings import heading_ranges, sections
from clinterm.text.spans import Spans

MODEL = (DATA / "assertion.model", "assertion model", 1)
PROBLEM, TEST, TREATMENT, OTHER = range(4)
_LABELS = {  # other tools' labels, by the words in them
    PROBLEM: re.compile("problem|disease|disorder|symptom|sign|condition|finding|diagnos[ie]s"),
    TEST: re.compile("test|diagnostic|measure|investigation|lab(?!el)|exam"),
    TREATMENT: re.compile("treat|drug|medic(?:ation|ine)|therap|procedure|device|chemical"),
}
_TURNING = ("but", "semicolon", "affirms", "because", "since", "which", "who")
_STEP = 30_000  # mentions at a time, which bounds the memory that their features take
_CERTAIN = 300.0  # beyond any score of the model's


class Assertions(NamedTuple):
    """For each mention, a position in `ASSERTIONS`, and its cue's offsets (0 if it has none)."""

    values: Array
    cue_starts: Array
    cue_ends: Array


@functools.cache
def _weights() -> Array:
    return archive.load(*MODEL)[1]["weights"].astype(np.float32)


@functools.lru_cache(1 << 8)
def _kind_of(label: str) -> int:
    return next((kind for kind, words in _LABELS.items() if words.search(label.lower())), OTHER)


def label_kinds(spans: Spans) -> Array:
    """Whether each span's label names a problem, a test, a treatment or something else."""
    return np.array([*map(_kind_of, spans.names)], np.uint8)[spans.labels]


def assertions(
    corpus: Corpus, units: Units, cues: Cues, located: MentionUnits, labels: Array
) -> Assertions:
    """The assertions of mentions whose labels are of these `label_kinds`."""
    slices = [slice(start, start + _STEP) for start in range(0, len(labels), _STEP)]
    parts = [
        _decided(corpus, units, cues, MentionUnits(*(each[step] for each in located)), labels[step])
        for step in slices
    ]
    return Assertions(*map(np.concatenate, zip(*parts, strict=True)))


def _decided(
    corpus: Corpus, units: Units, cues: Cues, located: MentionUnits, labels: Array
) -> Assertions:
    pairs = cue_pairs(corpus, units, cues, located)
    if not len(pairs.cues):
        return Assertions(np.zeros(len(labels), np.intp), *np.zeros((2, len(labels)), np.int32))
    found = features(units, cues, pairs, labels, sections(corpus)[located.tokens])
    scores = _with_users_cues(scores_of(found, _weights()), units, cues, pairs)

    # Cues to one assertion add up, as they do in training; `present` has the odds 1.
    values = cues.assertions[pairs.groups]
    odds = np.zeros((len(labels), len(ASSERTIONS)))
    odds[:, 0] = 1
    np.add.at(odds, (pairs.mentions, values), np.exp(scores))
    chosen = odds.argmax(axis=1)
    agreeing = np.flatnonzero((values == chosen[pairs.mentions]) & np.isfinite(scores))
    ranked = agreeing[np.lexsort((-scores[agreeing], pairs.mentions[agreeing]))]
    best = ranked[steps(pairs.mentions[ranked], -1) > 0]
    mentions = pairs.mentions[best]

    firsts, stops = units.tokens[pairs.cues[best]], units.stops[pairs.cues[best]]
    headed = pairs.origins[best] == HEADING
    heading_firsts, heading_stops = heading_ranges(corpus)
    stops[headed] = heading_stops[heading_firsts.searchsorted(firsts[headed])]
    starts, ends = np.zeros((2, len(labels)), np.int32)
    starts[mentions], ends[mentions] = corpus.starts[firsts], corpus.ends[stops - 1]
    return Assertions(chosen, starts, ends)


def _with_users_cues(scores: Array, units: Units, cues: Cues, pairs: CuePairs) -> Array:
    """A user's cue governs up to a word that turns the sentence; a user's stop ends any cue."""
    paths = pairs.path_firsts, pairs.path_stops
    users = cues.is_users[pairs.groups]
    if users.any():
        nearest_first = _CERTAIN - (pairs.path_stops - pairs.path_firsts)
        turned = units.holds(*paths, kind_mask(_TURNING))
        scores = np.where(users, np.where(turned, -np.inf, nearest_first), scores)
    if KIND["stop"] in cues.kinds:
        scores = np.where(units.holds(*paths, kind_mask(("stop",))), -np.inf, scores)
    return scores
