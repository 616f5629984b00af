"""Corrections to a tagger's spans. A model keeps only the rules that helped it in training."""

from collections.abc import Callable, Iterable

import numpy as np

from clinterm.base.files import listed
from clinterm.base.kernels import Array, bounds_of
from clinterm.sequence.ensemble import Ensemble
from clinterm.tagging.pos import Tag, parts_of_speech
from clinterm.tagging.repeats import repeats
from clinterm.text.abbreviations import definitions
from clinterm.text.corpus import Corpus
from clinterm.text.spans import Spans
from clinterm.text.tokens import TOUCHING

_VAGUE = " ".join(listed("vague.txt")).split()
_SURE = 0.6  # a span spreads to its repeats only with this confidence
_PLAUSIBLE = 0.01  # no rule adds a span that the model finds less probable than this


def _among(corpus: Corpus, *words: str) -> Array:
    """For each token, and then for a few beyond the last, whether it is one of the words."""
    return _extended(corpus.per_type(frozenset(words).__contains__, bool, lower=True)[corpus.types])


def _extended(mask: Array) -> Array:
    """The mask, padded so that an index just before its start or past its end gives False."""
    return np.concatenate([mask, np.zeros(3, bool)])


def _resized(corpus: Corpus, spans: Spans, firsts: Array, stops: Array) -> Spans:
    resized = corpus.spans_of(firsts, stops, spans.labels, spans.names, spans.confidences)
    return resized.without_overlaps(resized.confidences)


def _plausible(ensemble: Ensemble, spans: Spans) -> Spans:
    return spans[ensemble.probabilities(spans) >= _PLAUSIBLE]


def boundaries(ensemble: Ensemble, spans: Spans) -> Spans:
    """Close a bracket that a span leaves open, or else drop the span."""
    corpus = ensemble.corpus
    firsts, stops = corpus.token_ranges(spans)
    opens, closes = _among(corpus, "(", "["), _among(corpus, ")", "]")
    depth = np.append(0, np.cumsum(opens.astype(np.int32) - closes))
    excess = depth[stops] - depth[firsts]
    joined = _extended(corpus.gaps == TOUCHING)
    longer = (excess == 1) & closes[stops] & joined[stops]
    earlier = (excess == -1) & opens[firsts - 1] & joined[firsts]
    kept = (excess == 0) | longer | earlier
    return _resized(corpus, spans[kept], (firsts - earlier)[kept], (stops + longer)[kept])


def coordination(ensemble: Ensemble, spans: Spans) -> Spans:
    """Take in a conjunct that shares the head: `renal and [hepatic failure]`, `[type 1] or 2`."""
    corpus = ensemble.corpus
    firsts, stops = corpus.token_ranges(spans)
    tags, free = parts_of_speech(corpus), ~corpus.covered(spans)
    free[corpus.sentences[:-1]] = False
    joins = _among(corpus, "and", "or") & _extended(free)
    adjective, number = _extended(tags == Tag.ADJ), _extended(tags == Tag.NUM)
    untaken = _extended(~corpus.covered(spans))
    phrase = stops - firsts > 1
    left = phrase & adjective[firsts] & joins[firsts - 1] & (adjective & untaken)[firsts - 2]
    left &= corpus.sentence_of[firsts] == corpus.sentence_of[firsts - 1]
    right = phrase & number[stops - 1] & joins[stops] & (number & _extended(free))[stops + 1]
    return _resized(corpus, spans, firsts - 2 * left, stops + 2 * right)


def abbreviations(ensemble: Ensemble, spans: Spans) -> Spans:
    """Throughout its document, a short form is whatever its long form was found to be."""
    corpus = ensemble.corpus
    short, long = definitions(corpus)
    if not len(short) or not len(spans):
        return spans
    firsts, stops, sources = repeats(corpus, *corpus.token_ranges(short))
    # The span that holds the long form's last character, if any.
    holders = np.searchsorted(spans.starts, long.ends[sources], "left") - 1
    tagged = (holders >= 0) & (spans.ends[holders] >= long.ends[sources])
    unmentioned = (holders < 0) | (spans.ends[holders] <= long.starts[sources])
    uses = corpus.spans_of(
        firsts, stops, spans.labels[holders], spans.names, spans.confidences[holders]
    )
    doubted = np.isin(_places(spans), _places(uses[unmentioned]))
    kept = spans[~doubted | (spans.confidences > 0.95)]
    return Spans.concatenate([_plausible(ensemble, uses[tagged]), kept]).without_overlaps()


def _places(spans: Spans) -> Array:
    return spans.starts.astype(np.int64) << 32 | spans.ends


def consistency(ensemble: Ensemble, spans: Spans) -> Spans:
    """A phrase found with confidence is a mention wherever else its document leaves it untagged."""
    corpus = ensemble.corpus
    sure = spans[(spans.confidences >= _SURE) & (spans.ends - spans.starts > 1)]
    sure = sure[np.argsort(-sure.confidences, kind="stable")]
    firsts, stops, sources = repeats(corpus, *corpus.token_ranges(sure))
    taken = np.append(0, np.cumsum(corpus.covered(spans)))
    new = taken[firsts] == taken[stops]
    found = sure[sources[new]]
    more = corpus.spans_of(
        firsts[new], stops[new], found.labels, spans.names, found.confidences * _SURE
    )
    return Spans.concatenate([spans, _plausible(ensemble, more)]).without_overlaps()


def vagueness(ensemble: Ensemble, spans: Spans) -> Spans:
    """Drop a span that names nothing: "her symptoms", "the procedure"."""
    telling = bounds_of(~_among(ensemble.corpus, *_VAGUE))
    firsts, stops = ensemble.corpus.token_ranges(spans)
    return spans[telling[firsts] < telling[stops]]


_RULES: dict[str, Callable[[Ensemble, Spans], Spans]] = {
    rule.__name__: rule
    for rule in (boundaries, coordination, abbreviations, consistency, vagueness)
}


def corrected(ensemble: Ensemble, spans: Spans, rules: Iterable[str]) -> Spans:
    for name in rules:
        spans = _RULES[name](ensemble, spans)
    return spans
