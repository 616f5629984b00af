"""The paper's genetic algorithm, which learns the weights of any number of rankers.

All runs advance together, as one array of runs x organisms x rankers. Only the fitness is compiled.
"""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from clinterm.base.kernels import Array, inline, vector_kernel
from clinterm.base.messages import progress

RUNS, ORGANISMS, GENERATIONS = 100, 100, 200
THRESHOLD = 0.5  # the normalised rank above which a term is predicted
ELITE = 0.4
CHILD_MUTATION, ELITE_MUTATION = 0.2, 0.1
DOMINATION = 0.85  # a child with a greater weight is super-mutated
NAIVE_SHARE = 2 / 3  # of the generations; domination crossover takes the rest


@inline
def _count_above(scores: Array, bar: np.float32) -> Any:
    count = np.int32(0)
    for term in range(len(scores)):
        count = np.int32(count + np.int32(scores[term] > bar))
    return count


@vector_kernel
def _predict(ranks: Array, positives: int, wanted: int, weights: Array, out: Array) -> None:
    """For each row of weights: the true positives, and how many terms are predicted.

    Sorting would take most of the time. Counting vectorises, so the score that `wanted` terms pass
    is searched for, starting from the last organism's, which is usually near.
    """
    scores = np.empty(ranks.shape[1], np.float32)
    bar = np.float32(0.5)
    for organism in range(len(weights)):
        for term in range(len(scores)):
            scores[term] = 0
        for ranker in range(len(ranks)):
            weight, column = weights[organism, ranker], ranks[ranker]
            for term in range(len(scores)):
                scores[term] += weight * column[term]
        low, high = np.float32(0), np.float32(2)
        passing, too_few, step = _count_above(scores, low), 0, 0
        while passing > wanted:
            if not low < bar < high or step % 4 == 3:
                bar = np.float32((low + high) / 2)
                if not low < bar < high:
                    break  # all that lie between are tied
            count = _count_above(scores, bar)
            if count >= wanted:
                low, passing = bar, count
            else:
                high, too_few = bar, count
            bar = np.float32(low + (high - low) * (passing - wanted) / (passing - too_few))
            step += 1
        predicted = min(passing, wanted)
        sure, at_most = (
            _count_above(scores[:positives], high),
            _count_above(scores[:positives], low),
        )
        share = (predicted - too_few) / max(passing - too_few, 1)
        out[organism, 0], out[organism, 1] = sure + share * (at_most - sure), predicted


class Scores(NamedTuple):
    precision: Array
    recall: Array
    f: Array


class Universe:
    """The judged terms: each ranker's normalised ranks (terms x rankers), and which are valid."""

    def __init__(self, ranks: Array, valid: Array, threshold: float = THRESHOLD) -> None:
        self.ranks = np.ascontiguousarray(ranks[np.argsort(~valid, kind="stable")].T, np.float32)
        self.positives = int(valid.sum())
        self.wanted = math.ceil(round(len(valid) * (1 - threshold), 6))

    def score(self, weights: Array) -> Scores:
        """Score weights of any leading shape. A term whose weighted sum is 0 is never predicted.

        Terms that tie at the threshold count in proportion, so that weights gain nothing by ties.
        """
        flat = np.array(weights.reshape(-1, len(self.ranks)), np.float32, order="C")
        out = np.empty((len(flat), 2))
        _predict(self.ranks, self.positives, self.wanted, flat, out)
        hits, predicted = out.T.reshape(2, *weights.shape[:-1])
        return Scores(
            hits / np.maximum(predicted, 1),
            hits / max(self.positives, 1),
            2 * hits / np.maximum(predicted + self.positives, 1),
        )


@dataclass(frozen=True)
class Evolution:
    weights: Array  # the fittest organism of all
    fitness: float
    mean_weights: Array  # of each run's fittest, which is what the paper reports
    mean_fitness: float
    history: Array  # generations x (best, mean, worst), averaged over the runs


def normalised(weights: Array) -> Array:
    # The floor keeps the product of two parents with no ranker in common from being all zero.
    floored = np.maximum(weights, 1e-12)
    return floored / floored.sum(-1, keepdims=True)


def naive_crossover(first: Array, second: Array) -> tuple[Array, Array]:
    return normalised(first * second), normalised(first + second)


def domination_crossover(first: Array, second: Array) -> tuple[Array, Array]:
    """One child takes the parents' greatest weight and one the next; the rest is shared evenly."""
    rankers = first.shape[-1]
    both = np.concatenate([first, second], -1)
    order = np.argsort(-both, -1, kind="stable")

    def child(place: Array) -> Array:
        weight = np.take_along_axis(both, place, -1)
        rest = (1 - weight) / max(rankers - 1, 1)
        return np.where(np.arange(rankers) == place % rankers, weight, rest)

    return child(order[..., :1]), child(order[..., 1:2])


def gentle_mutation(weights: Array, random: np.random.Generator) -> Array:
    """Draw one weight anew, and scale the others to make up the rest."""
    shape = (*weights.shape[:-1], 1)
    chosen = np.arange(weights.shape[-1]) == random.integers(weights.shape[-1], size=shape)
    drawn = random.random(shape)
    others = normalised(np.where(chosen, 0, weights + 1e-6)) * (1 - drawn)
    return normalised(np.where(chosen, drawn, others))


def super_mutation(weights: Array, random: np.random.Generator) -> Array:
    return normalised(np.asarray(random.random(weights.shape)))


def _breed(elite: Array, count: int, late: bool, random: np.random.Generator) -> Array:
    """Children of tournament winners. The elite are sorted, so the lower position wins."""
    runs, size = elite.shape[:2]
    winners = random.integers(size, size=(2, 2, runs, (count + 1) // 2)).min(0)
    first, second = elite[np.arange(runs)[:, None], winners]
    crossover = domination_crossover if late else naive_crossover
    children = np.concatenate(crossover(first, second), 1)[:, :count]
    mutated = random.random((runs, count)) < CHILD_MUTATION
    children[mutated] = gentle_mutation(children[mutated], random)
    dominant = children.max(-1) > DOMINATION
    children[dominant] = super_mutation(children[dominant], random)
    return children


def evolve(
    universe: Universe,
    seed: int = 0,
    runs: int = RUNS,
    organisms: int = ORGANISMS,
    generations: int = GENERATIONS,
) -> Evolution:
    """Learn weights. They are never less fit than the best ranker alone."""
    random = np.random.default_rng(seed)
    rankers, kept, each_run = len(universe.ranks), round(ELITE * organisms), np.arange(runs)
    population = super_mutation(np.empty((runs, organisms, rankers)), random)
    population[:, :rankers] = np.eye(rankers)[:organisms]
    fitness = universe.score(population).f
    # Mutation may spoil a run's fittest organism, so that is kept aside.
    fittest, record = np.empty((runs, rankers)), np.full(runs, -1.0)
    history = np.empty((generations, 3))
    for generation in progress(range(generations), "Evolving", unit="generations"):
        if generation:
            order = (each_run[:, None], np.argsort(-fitness, 1, kind="stable")[:, :kept])
            elite, fitness = population[order], fitness[order]
            late = generation >= NAIVE_SHARE * generations
            children = _breed(elite, organisms - kept, late, random)
            mutated = random.random((runs, kept)) < ELITE_MUTATION
            elite[mutated] = gentle_mutation(elite[mutated], random)
            fitness[mutated] = universe.score(elite[mutated]).f
            population = np.concatenate([elite, children], 1)
            fitness = np.concatenate([fitness, universe.score(children).f], 1)
        best = fitness.max(1)
        improved = best > record
        fittest[improved] = population[each_run, fitness.argmax(1)][improved]
        record[improved] = best[improved]
        history[generation] = best.mean(), fitness.mean(), fitness.min(1).mean()
    return Evolution(
        fittest[record.argmax()],
        float(record.max()),
        fittest.mean(0),
        float(record.mean()),
        history,
    )
