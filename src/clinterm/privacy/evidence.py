"""The identifier model's features: what a word is like, and the phrase and setting it stands in.

A chain adds its features up, so evidence that only counts together (a capital, in mid-sentence, on
a word that no dictionary has) is joined into one value here.
"""

from dataclasses import dataclass

import numpy as np

from clinterm.base.arrays import first_true, padded_with, steps
from clinterm.base.kernels import Array, kernel, mix
from clinterm.privacy.excerpt import Excerpt
from clinterm.privacy.passages import passages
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
from clinterm.text.tokens import PARAGRAPH, SPACE, TOUCHING

GAZETTEER = "gazetteer"
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_SPELLINGS = ("cased", "outline", "prefix3", "suffix2", "suffix3", "suffix4", "letters")

# Attributes named `layout:...` have a value for each token, and the others for each word type.
_TEMPLATES = (
    *(f"{name}@0" for name in (*_SPELLINGS, "class1")),
    *(f"{name}@{at}" for name in ("profile", "form", "class0") for at in (-1, 0, 1)),
    *(f"{name}@{at}" for name in ("word", "kind") for at in range(-2, 3)),
    "kind@-3",
    "kind@-1 kind@0",
    "kind@0 kind@1",
    "form@-1 form@0 form@1",
    "layout:fraction@0",
    "layout:setting@0 kind@0",
    "layout:lead@0 kind@0",
    "layout:gaps@0 form@0",
    "layout:outline@0 form@0",
    "layout:before@0 kind@0",
    "layout:after@0 kind@0",
    "layout:last@0 form@0",
    "layout:word_before@0 layout:figures@0",
    "layout:word_after@0 layout:figures@0",
    "layout:before@0 layout:outline@0",
    "layout:earlier@0 layout:before@0 layout:figures@0",
    # Where there are no capitals, words and the grammar around them must do their work.
    *(f"{name}@{at}" for name in ("caseless_word", "caseless_class") for at in (-1, 0, 1)),
    "caseless_word@0 word@-1",
    "layout:opener@0 kind@0",
    "layout:verb@0",
    "layout:run@0",
    "layout:head@0",
)
_PLACE_ENDINGS = "facility|institutional|street|home|locality"
_CASELESS = 7  # a case of its own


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
    whole, types, caseless = excerpt.whole, excerpt.spellings, excerpt.caseless
    words = describe_words(whole, gazetteer).take(types)
    spelt = {name: spelling(whole)[name][:, types] for name in ("word", *_SPELLINGS)}
    spelt |= {name: spelt[name] * ~caseless for name in ("cased", "outline")}
    unmarked = caseless & words.lettered
    case = np.where(unmarked, _CASELESS, words.case)
    form = _joined(np.where(unmarked, np.minimum(words.sizes, 5), words.form))
    listed = first_true([words.listed & flag > 0 for flag in (GIVEN, SURNAME, PLACE)], [1, 2, 3], 0)
    medical = words.medical | (words.usage > 0)
    uncued = _joined(form, listed, words.in_dictionary, medical)
    kind = np.where(words.cue > 0, _joined(words.cue, case), uncued)
    classes = [builtin_classes().of(whole, grain)[types] for grain in (0, 1)]
    by_type = {
        "kind": kind,
        "form": form,
        "profile": np.array(
            [
                _joined(case, words.standing, words.listed, words.usage, words.medical),
                _joined(case, words.standing, words.listed & FAMILIAR, listed > 0),
                _joined(words.standing, medical, listed),
                _joined(case, words.usage, words.medical),
            ]
        ),
        "class0": classes[0],
        "class1": classes[1],
        "caseless_word": spelt["word"] * unmarked,
        "caseless_class": classes[1] * unmarked,
    }
    by_token = _settings(excerpt, describe_words(whole, gazetteer))
    by_token |= _phrases(excerpt, words, kind, spelt["word"][0])
    by_token |= _runs(excerpt, words, spelt["word"][0])
    return spelt | by_type | {f"layout:{name}": values for name, values in by_token.items()}


def _settings(excerpt: Excerpt, words: WordTraits) -> dict[str, Array]:
    """What each token's sentence is like, and the token's place in it."""
    whole, tokens = excerpt.whole, excerpt.tokens
    layout, sentence = passages(whole, words), whole.sentence_of[tokens]
    length = np.digitize(np.diff(whole.sentences), (2, 3, 5, 9))
    opening = whole.sentences[sentence] == tokens
    # The space around a passage depends on its neighbours, so the model is not shown it.
    gaps = np.where(layout.opens, PARAGRAPH, padded_with(whole.gaps, PARAGRAPH))
    return {
        "setting": (layout.styles * 8 + length)[sentence] * 2 + opening,
        "lead": layout.leads[sentence],
        "gaps": gaps[tokens] * 8 + gaps[tokens + 1] + 1,
    }


def _phrases(excerpt: Excerpt, words: WordTraits, kind: Array, spelt: Array) -> dict[str, Array]:
    """The words around each token's phrase, as `_read_phrases` finds them."""
    types = excerpt.types
    cases = np.where(excerpt.caseless & words.lettered, LOWER, words.case).astype(np.uint8)
    case = cases[types]
    binds = np.array([word in ("-", "/", "'", "’", "_") for word in excerpt.words], bool)
    coarse = np.where(words.cue > 0, words.cue, cases + words.medical * 8 + 1)
    links = np.empty((4, len(types)), np.int32)
    outlines = np.empty(len(types), np.uint64)
    shapes = np.where(cases == CAPITALS, CAPITALISED, cases).astype(np.uint32)
    shapes = np.where(words.lettered, shapes, words.form)
    _read_phrases(
        case, binds[types], shapes[types], excerpt.gaps, excerpt.sentences, links, outlines
    )
    earlier, before, last, after = padded_with(types, -1)[links]  # -1 is no word

    def of(values: Array, chosen: Array) -> Array:
        return padded_with(values, 1)[chosen]

    numeric = case > CAPITALS
    return {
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


def _runs(excerpt: Excerpt, words: WordTraits, spelt: Array) -> dict[str, Array]:
    """The grammar around a run of capitalised words or, in caseless text, of content words.

    In "works at maple court dental", the opener is "at", the verb "works" and the head "dental".
    """
    found = {name: np.zeros(len(excerpt), np.uint64) for name in ("opener", "verb", "run", "head")}
    marked = words.lettered & (excerpt.caseless | (words.case != LOWER))
    tokens = np.flatnonzero((marked & ~words.joining)[excerpt.types])
    if not len(tokens):
        return found
    types, floor = excerpt.types[tokens], excerpt.sentences[excerpt.sentence_of[tokens]]
    fresh = (steps(tokens, -2) != 1) | (excerpt.gaps[tokens] > SPACE) | (tokens == floor)
    starts, run = np.flatnonzero(fresh), np.cumsum(fresh) - 1
    lasts = padded_with(starts[1:], len(tokens)) - 1
    opener = tokens[starts][run] - 1
    opener -= words.are("word the")[excerpt.types[opener]] & (opener > floor)

    def word_at(places: Array) -> Array:
        return np.where(places >= floor, spelt[excerpt.types[np.maximum(places, 0)]], np.uint64(1))

    at = np.arange(len(tokens))
    depth, left = np.minimum(at - starts[run], 3), np.minimum(lasts[run] - at, 3)
    case = np.where(excerpt.caseless, _CASELESS, words.case)[types]
    # How far ahead in the run a word such as "road" or "clinic" stands, if one does.
    endings = np.where(words.are(_PLACE_ENDINGS)[types] & ~fresh, at, len(at) + 3)
    ending = np.minimum.accumulate(endings[::-1])[::-1]
    reach = np.where(ending <= lasts[run], np.minimum(ending - at, 4), 5)
    unusual = words.strange | ((words.listed > 0) & (words.usage != LOWER))
    named, medical = (
        np.maximum.reduceat(each[types], starts)[run] for each in (unusual, words.medical)
    )
    found["opener"][tokens] = _joined(word_at(opener), depth)
    found["verb"][tokens] = _joined(word_at(opener - 1), word_at(opener), depth > 1)
    found["run"][tokens] = _joined(word_at(opener), reach, named, medical, case)
    found["head"][tokens] = _joined(spelt[types[lasts]][run], left, case == _CASELESS)
    return found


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
