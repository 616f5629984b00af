"""Finding the bags of weighted tokens most like a query: names by word, and words by trigram."""

from typing import NamedTuple

import numpy as np

from clinterm.base.kernels import Array, bounds_of, kernel
from clinterm.lexicon.keys import are_below, are_bounds, is_vector

_POSTINGS = 150  # bags kept for each token; this bounds a search however large the lexicon is


class Queries(NamedTuple):
    """Each query's tokens (-1 if unknown) with their weights and spellings, end to end."""

    bounds: Array
    tokens: Array
    spellings: Array
    weights: Array
    fits: Array  # how well each token stands for what was written, up to 1
    kinds: Array  # for each query, its row in `Scoring.allowed`


class Scoring(NamedTuple):
    """A score is the shared part of the bag's weight, times a power of that of the query's."""

    query_power: float
    respelt: float  # the fit of a token that is shared under another spelling
    surplus: float  # a factor for a bag with a token that the query lacks
    least: float  # lower scores are of no interest
    allowed: Array  # a factor for each kind of query and kind of bag


@kernel
def _search(queries: Queries, bags: "Bags", scoring: Scoring, found: Array, scores: Array) -> None:
    query_bounds, tokens, written, emphases, fits, query_kinds = queries
    bounds, spellings, token_of, weights, kinds, priors, posting_bounds, postings, partners = bags
    power, respelt, surplus, least, allowed = scoring
    places = np.full(len(weights), -1, np.int32)  # where each token last stood in a query
    scored_for = np.zeros(len(kinds), np.int32)
    last = found.shape[1] - 1
    for query in range(len(query_kinds)):
        first, stop = query_bounds[query], query_bounds[query + 1]
        total = 0.0
        for at in range(first, stop):
            if tokens[at] < 0 or places[tokens[at]] < first:
                total += emphases[at]
                if tokens[at] >= 0:
                    places[tokens[at]] = at
        for at in range(first, stop):
            if tokens[at] < 0 or places[tokens[at]] != at:
                continue
            for posting in range(posting_bounds[tokens[at]], posting_bounds[tokens[at] + 1]):
                floor = max(least, scores[query, last])
                if surplus < floor and places[partners[posting]] < first:
                    continue  # most bags end here, without being fetched from memory
                bag = postings[posting]
                if scored_for[bag] == query + 1:
                    continue
                scored_for[bag] = query + 1
                of_bag, of_query, whole, factor = 0.0, 0.0, 0.0, 1.0
                for member in range(bounds[bag], bounds[bag + 1]):
                    token = token_of[spellings[member]]
                    place = places[token]
                    whole += weights[token]
                    if place >= first:
                        same = written[place] == spellings[member]
                        of_bag += weights[token] * fits[place] * (1.0 if same else respelt)
                        of_query += emphases[place]
                    else:
                        factor = surplus
                share = factor * of_bag / whole * priors[bag]
                if share < floor:
                    continue
                share *= allowed[query_kinds[query], kinds[bag]]
                score = np.float32(share * (of_query / total) ** power)
                for rank in range(last + 1 if score >= floor else 0):
                    if score > scores[query, rank]:
                        score, scores[query, rank] = scores[query, rank], score
                        bag, found[query, rank] = found[query, rank], bag


class Bags(NamedTuple):
    """Bags of spellings. Several spellings may stand for one token, which has the weight."""

    bounds: Array
    spellings: Array
    token_of: Array
    weights: Array
    kinds: Array
    priors: Array  # a factor for each bag
    posting_bounds: Array
    postings: Array
    partners: Array  # for each posting, its bag's heaviest other token, or else its own

    @classmethod
    def of(
        cls,
        sizes: Array,
        spellings: Array,
        token_of: Array,
        importance: Array,
        kinds: Array,
        priors: Array,
        posted: int,
    ) -> "Bags":
        """Rare tokens weigh more, and each bag is posted under its `posted` heaviest.

        A token of no importance is left out.
        """
        owners = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
        tokens = token_of[spellings]
        counts = np.bincount(tokens, minlength=len(importance))
        weights = (importance * np.log(2 + (len(sizes) + 1000) / (counts + 5))).astype(np.float32)
        places = np.empty(len(weights), np.int64)
        places[np.argsort(-weights, kind="stable")] = np.arange(len(weights))
        _, kept = np.unique(owners.astype(np.int64) << 32 | places[tokens], return_index=True)
        kept = kept[weights[tokens[kept]] > 0]
        owners, tokens, spellings = owners[kept], tokens[kept], spellings[kept]
        bounds = bounds_of(np.bincount(owners, minlength=len(sizes))).astype(np.int32)

        totals = np.bincount(owners, weights[tokens], len(sizes))
        heaviest = np.flatnonzero(_ranks_within(bounds) < posted)
        # The lightest bags are posted first: they are the likeliest to lie within a query.
        order = np.lexsort((-priors[owners[heaviest]], totals[owners[heaviest]], tokens[heaviest]))
        counts = np.bincount(tokens[heaviest], minlength=len(weights))
        members = heaviest[order][_ranks_within(bounds_of(counts)) < _POSTINGS]
        postings = owners[members]
        firsts = bounds[postings]
        partners = tokens[np.minimum(firsts + (members == firsts), bounds[postings + 1] - 1)]
        posting_bounds = bounds_of(np.minimum(counts, _POSTINGS)).astype(np.int32)
        facts = (kinds.astype(np.int32), priors.astype(np.float32))
        return cls(bounds, spellings, token_of, weights, *facts, posting_bounds, postings, partners)

    def search(self, queries: Queries, scoring: Scoring, count: int) -> tuple[Array, Array]:
        """The best bags for each query (-1 where there are too few), and their scores."""
        found = np.full((len(queries.kinds), count), -1, np.int32)
        scores = np.zeros(found.shape, np.float32)
        _search(queries, self, scoring, found, scores)
        return found, scores

    def is_sound(self, kinds: int) -> bool:
        """Whether arrays that came from a file are safe to hand to a kernel."""
        size = len(self.kinds)
        numbers = (self.spellings, self.token_of, self.kinds, self.postings, self.partners)
        limits = (len(self.token_of), len(self.weights), kinds, size, len(self.weights))
        return (
            all(is_vector(each, np.int32) for each in numbers)
            and all(is_vector(each, np.float32) for each in (self.weights, self.priors))
            and all(map(are_below, numbers, limits))
            and are_bounds(self.bounds, len(self.spellings))
            and are_bounds(self.posting_bounds, len(self.postings))
            and len(self.partners) == len(self.postings)
            and len(self.bounds) - 1 == len(self.priors) == size
            and len(self.posting_bounds) - 1 == len(self.weights)
        )


def _ranks_within(bounds: Array) -> Array:
    """For items that `bounds` cuts into pieces, each one's place in its piece."""
    return np.arange(bounds[-1], dtype=bounds.dtype) - np.repeat(bounds[:-1], np.diff(bounds))
