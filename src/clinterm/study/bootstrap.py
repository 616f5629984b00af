"""Labels for documents that have none, from lexicons.

A lexicon's matches are examples. What it misses is mostly rare nouns and adjectives, so those are
unknown, and only the other words are negative. A first tagger, blind to the lexicons, learns from
that and says which of the unknown words are mentions.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from clinterm.base.errors import ClintermError
from clinterm.base.kernels import Array
from clinterm.base.messages import log
from clinterm.lexicon.lexicon import Lexicon
from clinterm.sequence.examples import Examples
from clinterm.tagging.pos import Tag, parts_of_speech
from clinterm.tagging.repeats import repeats
from clinterm.tagging.rules import corrected
from clinterm.tagging.scoring import touching
from clinterm.tagging.settings import Settings
from clinterm.tagging.training import choose_features, fit
from clinterm.text.abbreviations import definitions
from clinterm.text.corpus import Corpus
from clinterm.text.document import UNKNOWN, Document
from clinterm.text.english import zipf
from clinterm.text.spans import Spans

TERM = "term"  # the label of a lexicon that has none
# Labels that may be wrong call for more dropout, and a smaller margin, than a person's.
SETTINGS = Settings(rules=("abbreviations", "consistency"), epochs=6, dropout=0.6, margin=0.5)

_NEGATIVE = ""
_RARE, _EVERYDAY = 2.5, 4.0  # Zipf frequencies in general English


def look_up(
    corpus: Corpus, lexicons: Sequence[Lexicon], rename: Callable[[str], str] = str
) -> Spans:
    """Every match, under its label: UNKNOWN if it has none, and "" if it is known to have none."""
    found = []
    for lexicon in lexicons:
        matches = lexicon.exact.match(corpus)
        rows, which = np.unique(matches.entries, return_inverse=True)
        labels = [_label(lexicon, row, rename) for row in rows.tolist()]
        names, numbers = np.unique(np.array(labels, str), return_inverse=True)
        found.append(corpus.spans_of(matches.firsts, matches.stops, numbers[which], names.tolist()))
    return Spans.concatenate(found)


def _label(lexicon: Lexicon, row: int, rename: Callable[[str], str]) -> str:
    entries = list(map(lexicon.entry, lexicon.entries_of(row)))
    for entry in entries:
        if entry.label or not any(lexicon.labels):
            return rename(entry.label or TERM)
    return _NEGATIVE if entries[0].type else UNKNOWN  # anatomy, say, is no problem or treatment


def labelled(
    documents: Sequence[Document],
    lexicons: Sequence[Lexicon],
    rename: Callable[[str], str] = str,
    seed: int = 0,
) -> list[Document]:
    """The documents with spans to train on. Their own spans are all taken as unknown text."""
    corpus = Corpus(documents)
    matches, masked = look_up(corpus, lexicons, rename), corpus.annotations()
    kinds = matches.labels_among([_NEGATIVE, UNKNOWN])
    named = matches[(kinds < 0) & ~touching(matches, masked)].without_overlaps()
    seeds = _with_short_forms(corpus, named[~_doubtful(corpus, named, lexicons)])
    if not len(seeds):
        raise ClintermError("The lexicons' labelled terms are not found in the documents.")

    rare = (corpus.per_type(zipf, float, lower=True) < _RARE) & corpus.per_type(_is_worded, bool)
    unknown = rare[corpus.types] & _is_nominal(corpus) & ~corpus.covered(matches[kinds == 0])
    unknown |= corpus.covered(Spans.concatenate([named, matches[kinds == 1], masked]))
    tokens = np.flatnonzero(unknown)
    settings, everything = replace(SETTINGS, seed=seed), np.ones(len(documents), bool)
    examples = Examples(corpus.annotated(seeds), choose_features(settings))
    examples.unknown = corpus.spans_of(tokens, tokens + 1, np.zeros(len(tokens)), [UNKNOWN])
    chains, rules = fit(examples, settings, everything)
    ensemble = examples.ensemble(chains, everything)
    guessed = corrected(ensemble, ensemble.spans(), rules)

    aside = Spans.concatenate([matches[kinds == 1], masked])
    guessed = guessed[~touching(guessed, Spans.concatenate([seeds, aside]))]
    log.info("The lexicons gave %d examples, and a first tagger %d more.", len(seeds), len(guessed))
    return corpus.annotated(Spans.concatenate([seeds, guessed, aside]).in_order())


def _is_worded(word: str) -> bool:
    return word[0].isalpha()


def _is_nominal(corpus: Corpus) -> Array:
    return np.isin(parts_of_speech(corpus), [Tag.NOUN, Tag.ADJ])


def _doubtful(corpus: Corpus, matches: Spans, lexicons: Sequence[Lexicon]) -> Array:
    """Everyday words that match by chance ("led", for lead) or name a whole class ("disease")."""
    firsts, stops = corpus.token_ranges(matches)
    ending = np.array([lexicon.exact.word_profile(corpus)[:, 2] for lexicon in lexicons])
    ends_many = ((ending > 0) & (ending % 3 == 0)).any(axis=0)  # see `lexicon.profiles`
    everyday = corpus.per_type(zipf, float, lower=True) > _EVERYDAY
    types = corpus.types[firsts]
    return (
        (stops - firsts == 1) & everyday[types] & (ends_many[types] | ~_is_nominal(corpus)[firsts])
    )


def _with_short_forms(corpus: Corpus, seeds: Spans) -> Spans:
    """An abbreviation that its document defines is what its long form is, whatever it matches."""
    short, long = definitions(corpus)
    firsts, stops, sources = repeats(corpus, *corpus.token_ranges(short))
    uses = corpus.spans_of(firsts, stops, np.zeros(len(firsts)), seeds.names)
    ends = long.ends[sources]
    named = np.isin(ends, seeds.ends)
    inherited = replace(uses[named], labels=seeds.labels[np.searchsorted(seeds.ends, ends[named])])
    return Spans.concatenate([seeds[~touching(seeds, uses)], inherited]).without_overlaps()
