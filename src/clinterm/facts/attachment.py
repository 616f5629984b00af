"""Which mention each detail belongs to, if any: a linear model scores every candidate."""

import functools
import re
import zlib

import numpy as np

from clinterm.base import archive
from clinterm.base.arrays import steps
from clinterm.base.files import DATA
from clinterm.base.kernels import Array, kernel, mix
from clinterm.facts.details import Details, Kind
from clinterm.facts.mentions import MentionRoles, Role
from clinterm.facts.pairs import (
    CLASSES,
    DETAIL,
    MENTION,
    fits_of,
    items_of,
    lists_of,
    pairs_of,
)
from clinterm.facts.readings import Fit
from clinterm.text.corpus import Corpus
from clinterm.text.phrases import word_hashes
from clinterm.text.quantities import parse

MODEL = (DATA / "facts.model", "facts model", 1)
BITS = 18  # features are hashed to this many

# Each template joins some attributes of a pair into one feature.
_TEMPLATES = """
    role+ahead+kind role+shape role+ahead+fit fit+shape role+wording role+unit
    family+ahead+kind+distance ahead+family+words good+words+breaks good+distance
    family+ahead+rivals good+rivals+breaks good+better+ahead family+kind+siblings
    good+siblings+rivals
    family+kind+breaks family+lines fit+breaks fit+lines
    family+ahead+path family+ahead+kind+path good+ahead+path
    family+ahead+before family+ahead+after family+kind+before family+kind+after
    good+before good+after
    family+before+before2 family+after+after2 family+shape+before family+shape+after
    family+word_before family+word_after family+touching
    family+ahead+opener family+ahead+closer family+ahead+kind+opener family+ahead+next_break
    family+aligned good+aligned family+aligned+breaks
    family+ahead+contested ahead+contested+path good+ahead+contested
""".split()
_SMALL = np.array([0, 1, 2, 3, 4, 4, 5, 5, 5, 6, 6, 6, 6, 7])  # distances, in bins
_FAMILIES = np.array([0, 0, 1, 2, 2, 3, 3])  # by role: tests, habits and drugs
_VALUES = tuple(DETAIL + kind for kind in (Kind.NUMBER, Kind.AMOUNT, Kind.MEASURE, Kind.RESULT))


class Candidates:
    """The pairs of a corpus, and their attributes."""

    def __init__(self, corpus: Corpus, mentions: MentionRoles, details: Details) -> None:
        self.corpus, self.mentions, self.details = corpus, mentions, details
        self.items = items = items_of(corpus, mentions, details)
        self.tests = lists_of(items, (MENTION + Role.TEST,), items.of_mentions)
        self.pairs = pairs_of(items, details, self.tests)
        self.fits = fits_of(details, mentions, self.pairs.details, self.pairs.mentions)

    def attributes(self) -> dict[str, Array]:
        corpus, items, pairs, details = self.corpus, self.items, self.pairs, self.details
        rows, roles = pairs.details, self.mentions.roles[pairs.mentions]
        at, owner = items.of_details[rows], items.of_mentions[pairs.mentions]
        used = np.bincount(details.wordings[rows]).nonzero()[0]
        shapes = np.array([_shape(details.distinct[x]) for x in used.tolist()], np.int64)
        shapes = shapes.reshape(-1, 3)[used.searchsorted(details.wordings[rows])]
        firsts, stops = details.firsts[rows], details.stops[rows]
        words, good = word_hashes(corpus).view(np.int64), self.fits >= Fit.DOUBTFUL

        def near(item: Array, step: int) -> Array:
            """The class of an item nearby, or the break that comes first."""
            breaks = items.breaks.take(item + step + (step < 0), mode="clip")
            return np.where(
                breaks > 1, CLASSES + breaks, items.classes.take(item + step, mode="clip")
            )

        # How many nearer mentions on the same side fit the value too.
        opens = steps(rows * 2 + pairs.ahead, -1) != 0
        groups, counted = opens.nonzero()[0], good.cumsum() - good
        better = counted - np.maximum.accumulate(counted * opens)
        # How near the nearest mention on the other side is, and whether it fits.
        nearest = np.full((len(details.kinds), 2), 9)
        closeness = np.minimum(pairs.distances[groups], 3) * 2 + good[groups]
        nearest[rows[groups], pairs.ahead[groups]] = np.where(pairs.lines[groups], 8, closeness)
        gaps = (corpus.gaps.take(firsts) > 0) * 2 + (corpus.gaps.take(stops, mode="clip") > 0)
        return {
            "role": roles,
            "family": _FAMILIES[roles],
            "kind": details.kinds[rows],
            "ahead": pairs.ahead,
            "fit": self.fits + 10 * _FAMILIES[roles],
            "good": _FAMILIES[roles] * 3 + good * 2 + (self.fits == Fit.UNKNOWN),
            "better": np.minimum(better, 2),
            "contested": nearest[rows, 1 - pairs.ahead],
            "shape": shapes[:, 0] * 16 + details.kinds[rows],
            "unit": shapes[:, 1],
            "wording": shapes[:, 2],
            "distance": _SMALL.take(pairs.distances, mode="clip"),
            "words": _SMALL.take(pairs.words, mode="clip"),
            "rivals": np.minimum(pairs.rivals, 3),
            "siblings": np.minimum(pairs.siblings, 3),
            "breaks": np.where(pairs.breaks > 1, pairs.breaks, 0),
            "lines": np.minimum(pairs.lines, 4),
            "path": pairs.path,
            "before": near(at, -1),
            "before2": near(at, -2),
            "after": near(at, 1),
            "after2": near(at, 2),
            "opener": near(owner, -1),
            "closer": near(owner, 1),
            "next_break": items.breaks.take(at + 1, mode="clip") > 1,
            "word_before": words[corpus.types[firsts - 1]],
            "word_after": words[corpus.types.take(stops, mode="clip")],
            "touching": gaps,
            "aligned": self._aligned(),
        }

    def _aligned(self) -> Array:
        """Whether a list of values answers a list of tests, and the two have the same place."""
        pairs = self.pairs
        values = lists_of(self.items, _VALUES, self.items.of_details[pairs.details])
        places, lengths = (each[pairs.mentions] for each in self.tests)
        alike = 1 + (places == values.places)
        return np.where(
            lengths < 2, 0, np.where(lengths == values.lengths, alike, 3 + (places + 1 == lengths))
        )

    def features(self) -> tuple[Array, Array]:
        """Every feature of every pair, and where each pair's begin and end."""
        attributes = self.attributes()
        names = list(attributes)
        table = np.empty((len(self.fits), len(names)), np.int64)
        for at, column in enumerate(attributes.values()):
            table[:, at] = column
        context = attributes["good"] * 2 + self.pairs.ahead
        return _hashed(
            table, _templates(tuple(names)), self.pairs.classes, context, attributes["kind"] + 0
        )


@functools.cache
def _templates(names: tuple[str, ...]) -> Array:
    rows = [[names.index(name) for name in each.split("+")] for each in _TEMPLATES]
    return np.array([row + [-1] * (4 - len(row)) for row in rows])


@functools.lru_cache(1 << 16)
def _shape(wording: str) -> tuple[int, int, int]:
    """Hashes of a detail's form, of its unit, and of its words with the numbers left out."""
    shape, unit = "", ""
    if quantity := parse(wording):
        number, unit = quantity.numbers[0] if quantity.numbers else 0, quantity.unit or ""
        size = (
            "year"
            if re.fullmatch(r"(?:19|20)\d\d", wording)
            else "."
            if number % 1
            else (number > 3) + (number > 12)
        )
        if quantity.form == "ratio" and quantity.numbers[-1] in (7, 12, 52):
            size = "weeks"  # British shorthand: 3/7 is three days, and 2/52 two weeks
        shape = f"{quantity.form} {size} {wording[0].isalpha()} {bool(quantity.comparator)}"
    texts = (shape, unit, re.sub(r"\d+", "0", wording))
    return tuple(zlib.crc32(text.encode("utf-8", "replace")) for text in texts)  # type: ignore[return-value]


@kernel
def _hashed(
    table: Array, templates: Array, classes: Array, context: Array, kinds: Array
) -> tuple[Array, Array]:
    features = np.empty(len(table) * (len(templates) + 2 * CLASSES), np.int32)
    bounds, size, shift = np.zeros(len(table) + 1, np.int64), 0, np.uint64(64 - BITS)
    for pair in range(len(table)):
        for template in range(len(templates)):
            state = mix(1, template)
            for place in range(templates.shape[1]):
                if templates[template, place] >= 0:
                    state = mix(state, table[pair, templates[template, place]])
            features[size], size = state >> shift, size + 1
        for each in range(CLASSES):
            if classes[pair] >> each & 1:
                features[size] = (
                    mix(mix(2, each), context[pair] // 6 * 2 + context[pair] % 2) >> shift
                )
                features[size + 1] = mix(mix(mix(3, each), context[pair]), kinds[pair]) >> shift
                size += 2
        bounds[pair + 1] = size
    return features[:size], bounds


@functools.cache
def _weights() -> Array:
    return archive.load(*MODEL)[1]["weights"].astype(np.float32)


def attach(candidates: Candidates, barred: Array) -> tuple[Array, Array]:
    """Each detail's mention, or -1, and the odds that it has one. No barred pair is chosen."""
    pairs, size = candidates.pairs, len(candidates.details.kinds)
    owners = np.full(size, -1)
    if not len(pairs.details):
        return owners, np.zeros(size)
    features, bounds = candidates.features()
    scores = np.add.reduceat(_weights().take(features), bounds[:-1], dtype=np.float64)
    scores[barred] = -np.inf
    odds = np.bincount(pairs.details, np.exp(scores), size)
    ranked = np.lexsort((-scores, pairs.details))
    best = ranked[steps(pairs.details[ranked], -1) > 0]
    owners[pairs.details[best]] = pairs.mentions[best]
    return np.where(odds > 1, owners, -1), odds
