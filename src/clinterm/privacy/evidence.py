"""The identifier model's features: what a word is like, and the phrase and setting it stands in.

A chain adds its features up, so evidence that only counts together (a capital, in mid-sentence, on
a word that no dictionary has) is joined into one value here.
"""

from dataclasses import dataclass

import numpy as np

from clinterm.base.arrays import first_true, padded_with, steps
from clinterm.base.kernels import Array, kernel, mix
from clinterm.privacy.excerpt import Excerpt
from clinterm.privacy.words import (
    CAPITALISED,
    CAPITALS,
    FAMILIAR,
    GIVEN,
    LOWER,
    PLACE,
    SURNAME,
    SYMBOL,
    WordTraits,
    describe_words,
)
from clinterm.sequence.features import Features
from clinterm.tagging.classes import WordClasses, builtin_classes
from clinterm.tagging.spelling import spelling
from clinterm.text.corpus import Corpus, per_corpus
from clinterm.text.tokens import NEWLINE, SPACE, TOUCHING

GAZETTEER = "gazetteer"
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)

# Attributes named `layout:...` have a value for each token, and the others for each word type.
_TEMPLATES = (
    *(
        f"{name}@0"
        for name in "cased outline prefix3 suffix2 suffix3 suffix4 letters class1".split()
    ),
    *(f"{name}@{at}" for name in ("profile", "form", "class0") for at in (-1, 0, 1)),
    *(f"{name}@{at}" for name in ("word", "kind") for at in range(-2, 3)),
    "kind@-3",
    "kind@-1 kind@0",
    "kind@0 kind@1",
    "form@-1 form@0 form@1",
    "layout:fraction@0",
    "layout:setting@0 kind@0",
    "layout:genre@0 kind@0",
    "layout:gaps@0 form@0",
    "layout:outline@0 form@0",
    "layout:before@0 kind@0",
    "layout:after@0 kind@0",
    "layout:last@0 form@0",
    "layout:word_before@0 layout:figures@0",
    "layout:word_after@0 layout:figures@0",
    "layout:before@0 layout:outline@0",
    "layout:earlier@0 layout:before@0 layout:figures@0",
)


@dataclass(frozen=True, eq=False)
class _IdentifierAttributes:
    gazetteer: WordClasses

    def by_type(self, name: str) -> bool:
        return not name.startswith("layout:")

    def values(self, corpus: Corpus, name: str) -> Array:
        return _attributes(corpus, self.gazetteer)[name]


def identifier_features(gazetteer: WordClasses) -> Features:
    """The identifier model's features. They encode an `excerpt_of` a corpus, not the corpus."""
    return Features(_TEMPLATES, _IdentifierAttributes(gazetteer), group_tokens=False)


def excerpt_of(corpus: Corpus, gazetteer: WordClasses) -> Excerpt:
    return Excerpt(corpus, describe_words(corpus, gazetteer))


def _joined(*columns: Array) -> Array:
    """One value, never 0, for each combination."""
    joined = columns[0].astype(np.uint64) + _MULTIPLIER
    for column in columns[1:]:
        joined = joined * _MULTIPLIER + column.astype(np.uint64)
    return joined


@per_corpus
def _attributes(excerpt: Corpus, gazetteer: WordClasses) -> dict[str, Array]:
    assert isinstance(excerpt, Excerpt)
    words, spelt = describe_words(excerpt.whole, gazetteer), spelling(excerpt.whole)
    listed = first_true([words.listed & flag > 0 for flag in (GIVEN, SURNAME, PLACE)], [1, 2, 3], 0)
    medical = words.medical | (words.usage > 0)
    uncued = _joined(words.form, listed, words.in_dictionary, medical)
    kind = np.where(words.cue > 0, _joined(words.cue, words.case), uncued)
    form = _joined(words.form)
    by_type = {
        "kind": kind,
        "form": form,
        "profile": np.array(
            [
                _joined(words.case, words.standing, words.listed, words.usage, words.medical),
                _joined(words.case, words.standing, words.listed & FAMILIAR, listed > 0),
                _joined(words.standing, medical, listed),
                _joined(words.case, words.usage, words.medical),
            ]
        ),
        **{f"class{grain}": builtin_classes().of(excerpt.whole, grain) for grain in (0, 1)},
    }
    return spelt | by_type | _by_token(excerpt, words, kind, spelt["word"][0])


def _by_token(excerpt: Excerpt, words: WordTraits, kind: Array, spelt: Array) -> dict[str, Array]:
    types, gaps = excerpt.types, excerpt.gaps
    case = words.case[types]
    binds = np.array([word in ("-", "/", "'", "’", "_") for word in excerpt.words], bool)
    coarse = np.where(words.cue > 0, words.cue, words.case + words.medical * 8 + 1)
    links = np.empty((4, len(types)), np.int32)
    outlines = np.empty(len(types), np.uint64)
    shapes = np.where(words.case == CAPITALS, CAPITALISED, words.case).astype(np.uint32)
    shapes = np.where((words.case == SYMBOL) | (words.case > CAPITALS), words.form, shapes)
    _read_phrases(case, binds[types], shapes[types], gaps, excerpt.sentences, links, outlines)
    earlier, before, last, after = padded_with(types, -1)[links]  # -1 is no word

    def of(values: Array, chosen: Array) -> Array:
        return padded_with(values, 1)[chosen]

    following = padded_with(excerpt.whole.gaps, NEWLINE + 1)[excerpt.tokens + 1]
    numeric = case > CAPITALS
    found = {
        "setting": _settings(excerpt, words),
        "genre": are_papers(excerpt.whole, words)[excerpt.document_of] + 1,
        "gaps": gaps * 8 + following + 1,
        "outline": outlines,
        "fraction": np.where(numeric, _joined(spelt[types], of(spelt, last), outlines), 0),
        "figures": np.where(numeric, outlines, case),
        "earlier": of(coarse, earlier),
        "before": of(coarse, before),
        "last": of(kind, last),
        "after": of(coarse, after),
        "word_before": of(spelt, before),
        "word_after": of(spelt, after),
    }
    return {f"layout:{name}": values for name, values in found.items()}


def _settings(excerpt: Excerpt, words: WordTraits) -> Array:
    """For each token, how its document and sentence use capitals, and if it opens the sentence."""
    whole, tokens = excerpt.whole, excerpt.tokens
    case = words.case[whole.types]
    sentence = whole.sentence_of[tokens]
    lower, capitalised, capitals = (
        np.add.reduceat(case == each, whole.sentences[:-1], dtype=np.int32)
        for each in (LOWER, CAPITALISED, CAPITALS)
    )
    owners = whole.document_of[whole.sentences[:-1]]
    small, titled, shouted = (
        np.bincount(owners, x)[owners] for x in (lower, capitalised, capitals)
    )
    style = first_true(
        [shouted > small + titled, titled * 40 < small, lower + capitalised == 0, lower == 0],
        [1, 2, 3, 4],
        5,
    )
    return style[sentence] * 2 + (whole.sentences[sentence] == tokens)


@per_corpus
def are_papers(corpus: Corpus, words: WordTraits) -> Array:
    """For each document, whether it reads as a research paper.

    A paper has no titles or personal pronouns, and has long sentences or a laboratory's words.
    """

    def counted(tokens: Array) -> Array:
        return steps(tokens.searchsorted(corpus.document_tokens), 0)[1:]

    pronouns = "word he|word she|word her|word his|word you|word your|word my"
    personal, patient, laboratory = (
        counted(np.flatnonzero((words.are(groups) & (words.case != CAPITALS))[corpus.types]))
        for groups in (f"title|{pronouns}", "patient|person|relative|dating", "laboratory")
    )
    sentences, size = counted(corpus.sentences[:-1]), steps(corpus.document_tokens, 0)[1:]
    wordy = (sentences >= 4) & (size >= np.maximum(18 * sentences, 120))
    return (personal == 0) & (wordy | ((patient == 0) & (laboratory * 80 > size)))


@kernel
def _read_phrases(
    case: Array,
    binds: Array,
    shapes: Array,
    gaps: Array,
    stretches: Array,
    links: Array,
    outlines: Array,
) -> None:
    """A phrase is a run of capitalised words on a line, or words that hyphens and slashes bind.

    Each token gets its phrase's outline, and in `links` the two words before the phrase, its last
    word, and the word after it, or -1.
    """
    for stretch in range(len(stretches) - 1):
        first, limit = stretches[stretch], stretches[stretch + 1]
        earlier = before = -1
        while first < limit:
            stop, outline = first + 1, mix(1, shapes[first])
            while stop < limit and case[first] != SYMBOL:
                if binds[stop] and gaps[stop] == TOUCHING and stop + 1 < limit:
                    if gaps[stop + 1] != TOUCHING or case[stop + 1] == SYMBOL:
                        break
                    outline = mix(mix(outline, shapes[stop]), shapes[stop + 1])
                    stop += 2
                elif gaps[stop] == SPACE and shapes[stop] == shapes[stop - 1] == CAPITALISED:
                    outline = mix(outline, min(stop - first, 3))
                    stop += 1
                else:
                    break
            after = stop
            while after < limit and after < stop + 3 and case[after] == SYMBOL:
                after += 1
            for token in range(first, stop):
                links[0, token], links[1, token], links[2, token] = earlier, before, stop - 1
                links[3, token] = after if after < limit else -1
                outlines[token] = outline
            if case[first] != SYMBOL:
                earlier, before = stop - 2 if stop - first > 1 else before, stop - 1
            first = stop
