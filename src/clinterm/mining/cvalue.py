"""C-value and NC-value (Frantzi, Ananiadou and Mima 2000)."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

from clinterm.base.index import Index
from clinterm.base.kernels import Array
from clinterm.mining.columns import distinct_pairs
from clinterm.mining.occurrences import Occurrences
from clinterm.mining.words import WordColumns
from clinterm.tagging.pos import Tag

CONTEXT_WEIGHT = 0.2
_TOP_SHARE = 0.1  # of the C-value list, from which the context words are taken
_CONTEXT_TAGS = [Tag.NOUN, Tag.ADJ, Tag.VERB, Tag.PARTICIPLE]


def c_value(keys: Array, words: WordColumns, owners: Array, frequency: Array) -> Array:
    """Score terms, which `words` spells one after another; `owners` has each word's term."""
    lengths = np.bincount(owners, minlength=len(keys))
    firsts, _, found = words.find(Index(keys), int(lengths.max(initial=1)))
    nested = found != owners[firsts]
    inner, outer = distinct_pairs(found[nested], owners[firsts[nested]])
    holders = np.bincount(inner, minlength=len(keys))
    held = np.bincount(inner, frequency[outer], len(keys))
    return np.log2(lengths + 1) * (frequency - held / np.maximum(holders, 1))


def _neighbours(found: Occurrences) -> Iterator[tuple[Array, Array]]:
    """The nouns, adjectives and verbs before the terms, then after: their terms and keys."""
    prose, firsts, stops, rows = found
    for link, beside in ((firsts, firsts - 1), (stops, stops)):
        terms, places = rows[prose.joined[link]], beside[prose.joined[link]]
        fit = np.isin(prose.tags[places], _CONTEXT_TAGS)
        yield terms[fit], prose.type_keys()[prose.types[places[fit]]]


def nc_value(c_values: Array, occurrences: Callable[[], Iterable[Occurrences]]) -> Array:
    """Re-rank terms by the words beside them. A C-value of NaN marks a non-candidate."""
    size = max(1, round(_TOP_SHARE * np.count_nonzero(~np.isnan(c_values))))
    is_top = np.zeros(len(c_values), bool)
    is_top[np.argsort(-c_values, kind="stable")[:size]] = True
    context, pairs = Index(), (np.empty(0, np.int64),) * 2
    for found in occurrences():
        for terms, keys in _neighbours(found):
            top = is_top[terms]
            pairs = distinct_pairs(
                np.append(pairs[0], terms[top]), np.append(pairs[1], context.add(keys[top]))
            )
    weights = np.append(np.bincount(pairs[1], minlength=context.size) / size, 0)
    factors = np.zeros(len(c_values))
    for found in occurrences():
        for terms, keys in _neighbours(found):
            np.add.at(factors, terms, weights[context.find(keys)])
    return (1 - CONTEXT_WEIGHT) * c_values + CONTEXT_WEIGHT * factors
