"""What the status model knows of a mention: the cues, verbs, words and headings around it."""

from typing import NamedTuple

import numpy as np

from clinterm.base.arrays import expand_ranges, padded_with
from clinterm.base.kernels import Array, bounds_of
from clinterm.context.cues import KIND, KINDS
from clinterm.context.templates import hashed, joined, templates_of
from clinterm.context.units import Units, first_at_or_after, kind_mask, last_at_or_before
from clinterm.status.cues import StatusCues, status_cues
from clinterm.text.corpus import Corpus, per_corpus
from clinterm.text.headings import SECTIONS, heading_ranges, sections
from clinterm.text.phrases import word_hashes

BITS = 17  # features are hashed to this many
_WINDOW = 7  # tokens on each side whose words are features
_NEARBY = 30  # tokens over which other sentences are looked at
_DISTANCES = np.array([0, 1, 2, 2, 3, 3, 3, 3, *[4] * 8, 5], np.uint8)
_TENSES = {
    word: tense
    for tense, words in enumerate(
        (
            "is are am does 'm 're",
            "was were did",
            "has have 've",
            "had",
            "will shall 'll should must please",
            "would may might could can",
        ),
        1,
    )
    for word in words.split()
}
_WAS, _HAD = _TENSES["was"], _TENSES["had"]
# What may stand between a cue and a mention, from the weakest barrier to the strongest.
_BARRIERS = (
    ("comma", "slash", "and", "or"),
    ("with", "of", "in", "to", "such as", "colon", "dash"),
    ("for", "opening", "closing"),
    ("that", "which", "who", "when", "since", "because", "but", "semicolon", "patient", "subject"),
)

# `kind` is a drug, a test, a habit and so on; `case` is that with the assertion.
_CUES = (
    "before, before before_path, before before_distance, before tense, before before2, "
    "before after, before section, after, after after_path, after after_distance, "
    "after next_tense, after after2, after section, within, before2, after2, opening, "
    "before_phrase, before_phrase before_path, after_phrase, after_phrase after_path, "
    "before left, before tense section, before before_left, after after_right"
)
_TEMPLATES = templates_of(
    {
        "assertion": (f", cue, cue left, heading, label_word, lead_cue, {_CUES}"),
        "kind": (
            "first_word, left_word, within, has_relative, quit, quit tense, before before_path, "
            "after after_path"
        ),
        "case": (
            ", dosed, dosed before, dosed section, cue, section, heading, label_word, "
            "label_words, lead_cue, earlier_cue, earlier_cue before after, later_cue, later_cue "
            "after, tense, tense next_tense, tense section, next_tense section, tense left, "
            "narrative, narrative section, narrative before, narrative tense, genre, genre "
            "section, genre before, left, right, left right, left section, first_word, last_word,"
            " left_word, left_words, right_word, right_words, outer_word, outer_word tense, "
            "opening_word, concept, concept section, last_word before, last_word tense, quit, "
            f"quit last_word, quit before, quit after, within before, within after, {_CUES}"
        ),
    }
)


class MentionTraits(NamedTuple):
    """What earlier stages say of some mentions. Each field has a number for each."""

    firsts: Array  # tokens
    stops: Array
    kinds: Array
    assertions: Array
    cues: Array  # a hash of the assertion's cue
    concepts: Array  # a hash of the concept


class WeightRows(NamedTuple):
    """The rows of weights for each mention."""

    fixed: Array  # one for each template and mention
    owners: Array  # the mention that has each of `varying`
    varying: Array


class _Layout(NamedTuple):
    """What is worked out once for a corpus."""

    words: Array  # a hash of each token's word; all numbers are alike
    verbs: Array  # the tokens that show a tense
    tenses: Array  # of each, then 0
    past_counts: Array  # how many verbs before each are in the past
    colons: Array  # tokens
    relatives: Array  # the tokens of words for other people
    genres: Array  # for each document, bits: it tells of an operation; of a stay in hospital
    before: Array  # for each unit, the nearest at or before it that is outside noun phrases
    after: Array
    barriers: Array  # [barrier, unit]: how many stand before the unit


@per_corpus
def _layout(corpus: Corpus, units: Units) -> _Layout:
    tenses = np.array([_TENSES.get(word, 0) for word in corpus.lower], np.uint8)[corpus.types]
    verbs = np.flatnonzero(tenses)
    tenses = tenses[verbs]
    headings = heading_ranges(corpus)[0]
    genres = np.zeros(len(corpus.documents), np.uint8)
    for bit, section in ((1, "procedure"), (2, "course")) if len(headings) else ():
        found = headings[sections(corpus)[headings] == SECTIONS.index(section)]
        genres[corpus.document_of[found]] |= bit
    outside = (units.kinds == KIND["edge"]) | (units.kinds >= KIND["comma"])
    barriers = np.zeros((len(_BARRIERS), len(outside) + 1), np.int32)
    for row, kinds in zip(barriers, _BARRIERS, strict=True):
        kind_mask(kinds).take(units.kinds).cumsum(out=row[1:])
    words = word_hashes(corpus).astype(np.uint32)
    words[np.array(["0" <= word[0] <= "9" for word in corpus.words], bool)] = 1
    return _Layout(
        words.take(corpus.types),
        verbs,
        padded_with(tenses, 0),
        bounds_of((tenses == _WAS) | (tenses == _HAD)),
        units.tokens[units.kinds == KIND["colon"]],
        units.tokens[units.kinds == KIND["family"]],
        genres,
        last_at_or_before(outside),
        first_at_or_after(outside),
        barriers,
    )


def _last_in(places: Array, firsts: Array, stops: Array) -> Array:
    """The row of the last of some rising places that lies in each range, or -1."""
    rows = places.searchsorted(stops) - 1
    return np.where(rows >= places.searchsorted(firsts), rows, -1)


class _Surroundings:
    """The columns that describe some mentions. Positions are tokens, unless called units."""

    def __init__(self, corpus: Corpus, units: Units, mentions: MentionTraits) -> None:
        self._corpus, self._units, self._layout = corpus, units, _layout(corpus, units)
        self._firsts, self._stops = mentions.firsts, mentions.stops
        _, self._first_units, self._stop_units = units.locate(mentions.firsts, mentions.stops)
        self._sentences = units.sentences_of(self._first_units)
        self._bounds = units.tokens[units.edges]
        self.opens = self._bounds[self._sentences]
        self.closes = np.maximum(self._bounds[self._sentences + 1], self._stops)
        self._documents = corpus.document_of[self._firsts]
        self._top, self._bottom = (corpus.document_tokens[self._documents + x] for x in (0, 1))
        self._headings = _last_in(heading_ranges(corpus)[0], self._top, self._firsts + 1)
        self._since = np.maximum(
            padded_with(heading_ranges(corpus)[0], 0)[self._headings], self._top
        )

    def words_at(self, tokens: Array) -> Array:
        return self._layout.words.take(tokens, mode="clip")

    def _in_sentence(self, tokens: Array) -> Array:
        return self.words_at(tokens) * ((tokens >= self.opens) & (tokens < self.closes))

    def _path(self, firsts: Array, stops: Array) -> Array:
        """A bit for each kind of barrier among these tokens."""
        low, high = map(self._units.tokens.searchsorted, (firsts, stops))
        barriers = self._layout.barriers
        return (1 << np.arange(len(barriers))) @ (barriers[:, high] > barriers[:, low])

    def cues(self, cues: StatusCues) -> dict[str, Array]:
        firsts, stops, opens, closes = self._firsts, self._stops, self.opens, self.closes
        before, after = cues.last_in(opens, firsts), cues.first_in(stops, closes)
        since = np.where(before < 0, opens, np.minimum(cues.stops[before], firsts))
        until = np.where(after < 0, closes, cues.firsts[after])
        leads = self._units.lead_ins[self._sentences]
        low = np.maximum(opens - _NEARBY, self._since)
        high = np.minimum(closes + _NEARBY, self._bottom)
        return {
            "before": cues.groups[before],
            "before2": cues.groups[cues.last_in(opens, firsts, skip=1)],
            "before_phrase": cues.phrases[before],
            "before_path": self._path(since, firsts),
            "before_distance": _DISTANCES.take(firsts - since, mode="clip"),
            "before_left": self._in_sentence(cues.firsts[before] - 1),
            "after": cues.groups[after],
            "after2": cues.groups[cues.first_in(stops, closes, skip=1)],
            "after_phrase": cues.phrases[after],
            "after_path": self._path(stops, until),
            "after_distance": _DISTANCES.take(until - stops, mode="clip"),
            "after_right": self._in_sentence(cues.stops[after]) * (after >= 0),
            "within": cues.groups[cues.first_in(firsts, stops)],
            "opening": cues.groups[cues.first_in(opens, firsts)],
            "lead_cue": cues.groups[cues.last_in(self._bounds[leads], self._bounds[leads + 1])],
            "earlier_cue": cues.groups[cues.last_in(low, opens)],
            "later_cue": cues.groups[cues.first_in(closes, np.minimum(closes + 6, high))],
            "quit": cues.any_in(low, firsts, "quit") + 2 * cues.any_in(firsts, high, "quit"),
        }

    def verbs(self) -> dict[str, Array]:
        layout = self._layout
        following = layout.verbs.searchsorted(self._stops)
        following[following >= layout.verbs.searchsorted(self.closes)] = -1
        low = layout.verbs.searchsorted(np.maximum(self._firsts - 2 * _NEARBY, self._since))
        high = layout.verbs.searchsorted(np.minimum(self._stops + _NEARBY, self._bottom))
        past = layout.past_counts[high] - layout.past_counts[low]
        return {
            "tense": layout.tenses[_last_in(layout.verbs, self.opens, self._firsts)],
            "next_tense": layout.tenses[following],
            "narrative": (past + 0.5) * 4 // (high - low + 1),  # the share in the past tense
        }

    def headings(self) -> dict[str, Array]:
        section = sections(self._corpus)[self._firsts]
        firsts, stops = (padded_with(x, 0)[self._headings] for x in heading_ranges(self._corpus))
        # A heading that is not listed still ends in a colon.
        colons = self._layout.colons
        rows = _last_in(colons, np.maximum(self.opens - 3 * _NEARBY, self._since), self._firsts)
        colons = padded_with(colons, 0)[rows]
        label, first = (self.words_at(colons - x) * (colons - x >= self._top) for x in (1, 2))
        heading = self.words_at(firsts) * 3 + self.words_at(stops - 1)
        return {
            "section": section,
            "heading": heading * (section > 0) * (self._headings >= 0),
            "label_word": label,
            "label_words": label * 3 + first,
            "genre": self._layout.genres[self._documents],
        }

    def _has_relative(self) -> Array:
        places = self._layout.relatives
        return places.searchsorted(self.closes) > places.searchsorted(self.opens)

    def words(self) -> dict[str, Array]:
        units, firsts, stops = self._units, self._firsts, self._stops
        left = self._layout.before[self._first_units - 1]
        left_word, right_word = self._in_sentence(firsts - 1), self._in_sentence(stops)
        return {
            "left": units.kinds[left],
            "right": units.kinds[self._layout.after[self._stop_units]],
            "has_relative": self._has_relative(),
            "dosed": (right_word == 1) + 2 * (units.kinds[self._first_units] == KIND["possessive"]),
            "outer_word": units.hashes[left],
            "opening_word": self.words_at(self.opens) * (self.opens < firsts),
            "first_word": self.words_at(firsts),
            "last_word": self.words_at(stops - 1),
            "left_word": left_word,
            "left_words": left_word * 3 + self._in_sentence(firsts - 2),
            "right_word": right_word,
            "right_words": right_word * 3 + self._in_sentence(stops + 1),
        }


def features(corpus: Corpus, units: Units, mentions: MentionTraits) -> WeightRows:
    around, cues = _Surroundings(corpus, units, mentions), status_cues(corpus)
    plain = around.cues(cues) | around.verbs() | around.headings() | around.words()
    plain |= {
        "assertion": mentions.assertions,
        "kind": mentions.kinds,
        "case": mentions.kinds * len(KINDS) + mentions.assertions,
        "cue": mentions.cues,
        "concept": mentions.concepts,
    }
    columns, fixed = joined(plain, _TEMPLATES)
    firsts, stops = mentions.firsts, mentions.stops
    owners, varying = [], []
    for name, low, high in (
        ("before", np.maximum(firsts - _WINDOW, around.opens), firsts),
        ("within", firsts, np.minimum(stops, firsts + _WINDOW)),
        ("after", stops, np.minimum(stops + _WINDOW, around.closes)),
    ):
        whose, tokens = expand_ranges(low, high)
        owners.append(whose)
        varying.append(columns["case"][whose] + hashed(**{name: around.words_at(tokens)})[0])
    for name, low, high in (
        ("cues_before", np.maximum(firsts - _NEARBY, around.opens), firsts),
        ("cues_after", stops, np.minimum(stops + _NEARBY, around.closes)),
    ):
        whose, rows = expand_ranges(*map(cues.firsts[:-1].searchsorted, (low, high)))
        owners.append(whose)
        varying.append(columns["case"][whose] + hashed(**{name: cues.groups[rows]})[0])
    shift = np.uint32(32 - BITS)
    return WeightRows(fixed >> shift, np.concatenate(owners), np.concatenate(varying) >> shift)
