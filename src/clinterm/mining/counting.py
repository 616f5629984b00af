"""The work on one batch, which runs in a worker: its words, its candidates and their flags."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np

from clinterm.base.kernels import Array, hash_ranges, hash_strings
from clinterm.lexicon.entries import label_of
from clinterm.lexicon.matcher import Matcher
from clinterm.mining.filters import matching
from clinterm.mining.words import Prose, read_words
from clinterm.tagging.model import Model
from clinterm.tagging.pos import Tag, parts_of_speech
from clinterm.text.abbreviations import definitions
from clinterm.text.corpus import Corpus
from clinterm.text.headings import SECTIONS, in_heading, sections
from clinterm.text.tokens import TOUCHING

_MARGINS = [SECTIONS.index("letterhead"), SECTIONS.index("signature")]
_TITLES = frozenset({"Mr", "Mrs", "Ms", "Mx", "Miss", "Dr", "Prof"})  # MR, MS and DR are diseases
_LONG, _EDGE = 10, 6  # words in a long sentence; lines at a document's head or foot


class Flag(IntEnum):
    """What may hold of one occurrence of a candidate. Each is a bit's number."""

    WHOLE = 0  # it is inside no longer match of the filter
    NOUN_BEFORE = 1
    MODIFIER_BEFORE = 2
    NUMBER_BEFORE = 3
    NOUN_AFTER = 4
    MODIFIER_AFTER = 5
    HYPHENATED = 6  # it starts or ends inside a compound
    STARTS_NOUN = 7
    STARTS_PARTICIPLE = 8
    ENDS_NOUN = 9
    ENDS_ADJECTIVE = 10
    ENDS_PARTICIPLE = 11
    ACRONYM = 12  # a word has a capital after its first letter
    CAPITALISED = 13  # where no sentence starts
    HEADING = 14
    SHORT_FORM = 15  # of an abbreviation that is defined here
    LONG_FORM = 16
    LISTED = 17  # it is a name in a lexicon
    CONCEPT = 18  # of a problem, a test or a treatment
    GIVEN = 19  # in the user's own lexicon alone


@dataclass(frozen=True)
class Counts:
    """What a worker sends back. It holds no hidden word, and its text is masked."""

    prose: Prose
    documents: Array  # a hash of each document's text
    sentences: Array  # a hash of each sentence's words
    formulaic: Array  # whether each sentence would be boilerplate, if it were often repeated
    firsts: Array  # each occurrence of a candidate, as a range of words
    stops: Array
    flags: Array
    chances: Array  # the term tagger's probability of each, or 0
    long_forms: list[tuple[int, str]]  # the key of each defined abbreviation, and its meaning


def count(
    corpus: Corpus,
    hidden: Array,
    text: str,
    pattern: str,
    longest: int,
    lexicons: Sequence[Matcher] = (),
    tagger: Model | None = None,
) -> Counts:
    """Find a batch's candidates. `hidden` marks identifiers' tokens, and `text` masks them.

    The first lexicon is the feature lexicon, and any other is the user's.
    """
    barred = hidden | np.isin(sections(corpus), _MARGINS)
    barred |= corpus.per_type(_TITLES.__contains__, bool)[corpus.types]
    prose, token_firsts, token_stops = read_words(corpus, parts_of_speech(corpus), barred, text)

    def word_ranges(firsts: Array, stops: Array) -> tuple[Array, Array, Array]:
        """Token ranges as word ranges, and which of them could be terms."""
        first, last = np.searchsorted(token_firsts, firsts), np.searchsorted(token_stops, stops)
        fit = (first <= last) & (last < len(prose)) & (last - first < longest)
        first, last = first[fit], last[fit]
        breaks = np.cumsum(~prose.joined)
        exact = (token_firsts[first] == firsts[fit]) & (token_stops[last] == stops[fit])
        exact &= (breaks[first] == breaks[last]) & prose.has_content_ends(first, last + 1)
        fit[fit] = exact
        return first[exact], last[exact] + 1, fit

    firsts, stops, whole = matching(prose, pattern, longest)
    short, long = definitions(corpus)
    *shorts, defined = word_ranges(*corpus.token_ranges(short))
    named: list[tuple[Any, Sequence[Array]]] = [
        (1 << Flag.SHORT_FORM, shorts),
        (1 << Flag.LONG_FORM, word_ranges(*corpus.token_ranges(long))),
    ]
    for lexicon in lexicons:
        found = lexicon.match(corpus)
        *ranges, fit = word_ranges(found.firsts, found.stops)
        concepts = [any(map(label_of, each.split("+"))) for each in lexicon.types]
        bits = 1 << Flag.LISTED | np.array(concepts, int)[found.types] << Flag.CONCEPT
        if lexicon is not lexicons[0]:  # the user's may hold the built-in one
            builtin = lexicons[0].match(corpus)
            places = [each.firsts.astype(np.int64) << 32 | each.stops for each in (found, builtin)]
            bits |= ~np.isin(*places) * (1 << Flag.GIVEN)
        named.append((bits[fit], ranges))
    # A name or a definition is a candidate of the wide filter whatever its parts of speech.
    grid = np.zeros((len(prose), longest), np.uint32)
    present = np.uint32(1 << len(Flag))
    grid[firsts, stops - firsts - 1] = present | whole
    for bits, (first, stop, *_) in named:
        grid[first, stop - first - 1] |= np.uint32(bits) | present * (pattern == "wide")
    cells = np.flatnonzero(grid >= present).astype(np.int32)
    firsts, stops = cells // longest, cells // longest + cells % longest + 1
    flags = grid.ravel()[cells] | _flags(corpus, prose, token_firsts, firsts, stops)

    chances = np.zeros(len(firsts), np.float32)
    if tagger:
        chances = tagger.span_probabilities(corpus, token_firsts[firsts], token_stops[stops - 1])
    meanings = zip(
        prose.keys(*shorts).tolist(), long.starts[defined], long.ends[defined], strict=True
    )
    return Counts(
        prose,
        _document_hashes(corpus),
        prose.keys(prose.sentences[:-1], prose.sentences[1:]),
        _formulaic(corpus, prose),
        firsts,
        stops,
        flags,
        chances,
        [
            (key, " ".join(text[start:end].split()))
            for key, start, end in meanings
            if text[start:end] == corpus.text[start:end]
        ],
    )


def _flags(corpus: Corpus, prose: Prose, tokens: Array, firsts: Array, stops: Array) -> Array:
    """The flags that come from the words at each candidate's ends, and from their neighbours."""
    tags, joined = prose.tags, prose.joined
    before = np.where(joined[:-1], np.roll(tags, 1), np.uint8(Tag.PUNCT))
    after = np.where(joined[1:], np.roll(tags, -1), np.uint8(Tag.PUNCT))
    attached = joined & np.append(corpus.gaps[tokens] == TOUCHING, False)
    capitals = corpus.per_type(_capitals, np.uint8)[corpus.types]
    opens_sentence = corpus.sentences[corpus.sentence_of[tokens]] == tokens
    at_start = {
        Flag.NOUN_BEFORE: before == Tag.NOUN,
        Flag.MODIFIER_BEFORE: (before == Tag.ADJ) | (before == Tag.PARTICIPLE),
        Flag.NUMBER_BEFORE: before == Tag.NUM,
        Flag.HYPHENATED: attached[:-1],
        Flag.STARTS_NOUN: tags == Tag.NOUN,
        Flag.STARTS_PARTICIPLE: tags == Tag.PARTICIPLE,
        Flag.ACRONYM: capitals[tokens] == 2,
        Flag.CAPITALISED: (capitals[tokens] == 1) & ~opens_sentence,
        Flag.HEADING: in_heading(corpus)[tokens],
    }
    at_end = {
        Flag.NOUN_AFTER: after == Tag.NOUN,
        Flag.MODIFIER_AFTER: (after == Tag.ADJ) | (after == Tag.PARTICIPLE),
        Flag.HYPHENATED: attached[1:],
        Flag.ENDS_NOUN: tags == Tag.NOUN,
        Flag.ENDS_ADJECTIVE: tags == Tag.ADJ,
        Flag.ENDS_PARTICIPLE: tags == Tag.PARTICIPLE,
        Flag.ACRONYM: capitals[tokens] == 2,
    }
    opening, closing = (
        np.bitwise_or.reduce([holds * np.uint32(1 << flag) for flag, holds in side.items()])
        for side in (at_start, at_end)
    )
    return opening[firsts] | closing[stops - 1]


def _capitals(word: str) -> int:
    """0 for lower case, 1 for Title case or a shouted word, 2 for an acronym or a gene's name."""
    if word.islower() or word.isdigit():
        return 0
    return 1 if word[1:].islower() or (len(word) > 6 and word.isalpha() and word.isupper()) else 2


def _document_hashes(corpus: Corpus) -> Array:
    """Hashes of tokens, so that a copy with other line ends or in another format matches."""
    tokens = hash_strings(corpus.words).astype(np.uint32)[corpus.types]
    tokens.flags.writeable = False  # as code points are, for which the kernel is compiled
    bounds = corpus.document_tokens.astype(np.int64)
    return hash_ranges(tokens, bounds[:-1], bounds[1:])


def _formulaic(corpus: Corpus, prose: Prose) -> Array:
    """Long sentences, and bare lines at a document's head or foot.

    "Diagnosis: glaucoma" and "No pain." are neither: they repeat because patients are alike.
    """
    heads, stops = corpus.sentences[:-1], corpus.sentences[1:]
    owners, numbers = prose.sentence_documents, np.arange(len(heads))
    at_edge = (numbers - np.searchsorted(owners, owners) < _EDGE) | (
        np.searchsorted(owners, owners, "right") - numbers <= _EDGE
    )
    first_chars = corpus.chars[corpus.starts]
    colons = np.diff(np.append(0, np.cumsum(first_chars == ord(":")))[corpus.sentences])
    bare = (colons == 0) & (first_chars[stops - 1] != ord(".")) & (sections(corpus)[heads] == 0)
    return (np.diff(prose.sentences) >= _LONG) | (at_edge & bare)
