"""A corpus as the assertion model reads it: a row of units, each of a known kind.

A unit is a listed phrase, any other token, or the edge between two sentences. Edges are units so
that looking left or right never leaves the sentence unnoticed.
"""

import functools
from typing import NamedTuple

import numpy as np

from clinterm.base.arrays import among, among_sorted, expand_ranges, padded_with
from clinterm.base.kernels import Array
from clinterm.context.cues import KIND, Cues
from clinterm.text.corpus import Corpus, per_corpus
from clinterm.text.headings import in_heading
from clinterm.text.phrases import word_hashes
from clinterm.text.tokens import NEWLINE, PARAGRAPH, TOUCHING


@functools.lru_cache(1 << 16)
def _kind(word: str) -> int:
    if word[0].isalpha():
        endings = [end for end in ("ed", "ing", "ly") if word.endswith(end) and len(word) > 4]
        return KIND[f"-{endings[0]}" if endings else "word"]
    return KIND["number" if word[0].isdigit() else "possessive" if word == "'s" else "symbol"]


@functools.cache
def kind_mask(kinds: tuple[str, ...]) -> Array:
    """For each kind of word, whether it is one of these."""
    return np.array([kind in kinds for kind in KIND])


def last_at_or_before(marked: Array) -> Array:
    """For each position, the nearest marked one that is not later, or 0."""
    return np.maximum.accumulate(np.arange(len(marked), dtype=np.int32) * marked)


def first_at_or_after(marked: Array) -> Array:
    """For each position, the nearest marked one that is not earlier, or the last."""
    return len(marked) - 1 - last_at_or_before(marked[::-1])[::-1]


class MentionUnits(NamedTuple):
    """Where mentions lie among the `Units`."""

    tokens: Array  # each mention's first token
    firsts: Array  # its first unit
    stops: Array  # the unit after its last


class Units:
    """For each unit: `tokens` (its first), `stops`, `phrases`, `kinds`, `hashes` and `gaps`.

    `edges` lists the units that are edges; the first and the last unit are.
    """

    def __init__(self, corpus: Corpus, cues: Cues) -> None:
        kinds = corpus.per_type(_kind, np.uint8, lower=True)
        hashes = word_hashes(corpus).astype(np.uint32) * (kinds != KIND["number"])
        # One more token stands for every edge.
        kinds = padded_with(kinds.take(corpus.types), KIND["edge"])
        hashes = padded_with(hashes.take(corpus.types), 0)
        gaps = padded_with(corpus.gaps, PARAGRAPH)
        firsts, stops, numbers = cues.phrases.outermost(corpus)
        phrases, ends = np.zeros(len(gaps), np.int32), np.arange(1, len(gaps) + 1, dtype=np.int32)
        phrases[firsts], ends[firsts] = numbers, stops
        kinds[firsts], hashes[firsts] = cues.kinds[numbers], cues.hashes[numbers]
        dashes = np.flatnonzero(kinds == KIND["dash"])
        joining = (gaps[dashes] == TOUCHING) & (gaps[dashes + 1] == TOUCHING)
        kinds[dashes[joining]] = KIND["hyphen"]

        opens = np.ones(len(gaps), bool)
        opens[expand_ranges(firsts + 1, stops)[1]] = False
        opens[firsts] = True
        tokens = np.flatnonzero(opens[:-1])
        sentences = _joined_to_answers(corpus, cues.is_answer[phrases[corpus.sentences]])
        places = tokens.searchsorted(sentences)
        self.edges = places + np.arange(len(places))
        sources = np.empty(len(tokens) + len(places), np.int64)
        is_token = np.ones(len(sources), bool)
        is_token[self.edges] = False
        sources[is_token], sources[self.edges] = tokens, len(corpus)
        self.tokens = sources.copy()
        self.tokens[self.edges] = sentences
        self.phrases, self.kinds, self.hashes, self.stops = (
            column.take(sources) for column in (phrases, kinds, hashes, ends)
        )
        self.gaps = gaps[self.tokens]
        self.lead_ins = self._lead_ins(corpus, cues)

    def locate(self, firsts: Array, stops: Array) -> MentionUnits:
        """Mentions at these ranges of tokens. Their units are those that start within them."""
        low = self.tokens.searchsorted(firsts)
        low += (self.kinds[low] == KIND["edge"]) & (self.tokens[low] == firsts)
        return MentionUnits(firsts, low, np.maximum(self.tokens.searchsorted(stops), low))

    def sentences_of(self, positions: Array) -> Array:
        """Each unit's sentence. An edge belongs to the sentence that it closes."""
        return self.edges.searchsorted(positions) - 1

    def holds(self, firsts: Array, stops: Array, wanted: Array) -> Array:
        """Whether each range of units holds a kind of word that a `kind_mask` picks."""
        owners, positions = expand_ranges(firsts, stops)
        return np.bincount(owners[wanted[self.kinds[positions]]], minlength=len(firsts)) > 0

    def _lead_ins(self, corpus: Corpus, cues: Cues) -> Array:
        """For each sentence that is an item of a list, the one that leads in ("Denies:"), or -1."""
        firsts, lasts = self.edges[:-1] + 1, self.edges[1:] - 1
        tokens, gaps = self.tokens[firsts], self.gaps[firsts]
        bulleted = among(self.kinds[firsts], (KIND["dash"], KIND["number"], KIND["symbol"]))
        has_cue = cues.bounds[self.phrases[lasts] + 1] > cues.bounds[self.phrases[lasts]]
        dangles = has_cue | among(self.kinds[lasts], (KIND["such as"], KIND["for"], KIND["of"]))
        leads = self.kinds[lasts] == KIND["colon"]
        leads[:-1] |= (dangles & ~bulleted)[:-1] & bulleted[1:]
        if not leads.any():
            return np.full(len(leads), -1)
        follows = np.roll(leads, 1)
        lead = last_at_or_before(follows)  # the first item of each list
        breaks = (gaps == PARAGRAPH) & ~follows & ~(bulleted & bulleted[lead])
        breaks |= (gaps >= NEWLINE) & bulleted[lead] & ~bulleted
        breaks |= among_sorted(tokens, corpus.document_tokens) | in_heading(corpus)[tokens]
        return np.where(lead > last_at_or_before(breaks), lead - 1, -1)


@per_corpus
def units_of(corpus: Corpus, cues: Cues) -> Units:
    """The corpus's units, made once for all the stages that read them."""
    return Units(corpus, cues)


def _joined_to_answers(corpus: Corpus, answers: Array) -> Array:
    """The sentences' bounds, with a bare "No" or "Yes" joined to the question that it answers."""
    bounds = corpus.sentences
    if not answers[1:-1].any():
        return bounds
    marks = corpus.chars[corpus.starts[bounds[1:-1] - 1]]
    dotted = (marks == ord(".")) & (corpus.chars[corpus.starts[bounds[1:-1] - 1] - 1] == ord("."))
    asks = (marks == ord("?")) | (marks == ord(":")) | dotted  # "Rash ....... No"
    lengths = np.diff(bounds)[1:]
    bare = (lengths == 1) | (lengths == 2) & ~corpus.is_word[corpus.types[bounds[2:] - 1]]
    second = corpus.chars[corpus.starts[np.minimum(bounds[1:-1] + 1, len(corpus) - 1)]]
    bare |= (marks == ord("?")) & (second >= ord("A")) & (second <= ord("Z"))  # "Fits? No Faints?"
    joined = asks & bare & answers[1:-1] & ~among_sorted(bounds[1:-1], corpus.document_tokens)
    return np.delete(bounds, np.flatnonzero(joined) + 1)
