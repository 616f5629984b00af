import math

import numpy as np
import pytest

from clinterm.mining import genetic
from clinterm.mining.genetic import Universe, evolve


def problem(seed, terms=300, rankers=3, levels=None):
    random = np.random.default_rng(seed)
    valid = random.random(terms) < 0.45
    scores = random.normal(size=(terms, rankers)) + valid[:, None] * random.random(rankers) * 1.5
    ranks = (scores.argsort(0).argsort(0) + 1) / terms
    ranks[random.random(ranks.shape) < 0.3] = 0
    return (np.ceil(ranks * levels) / levels if levels else ranks), valid


def f_by_sorting(ranks, valid, weights, threshold):
    scores = ranks @ weights
    predicted = min(math.ceil(len(valid) * (1 - threshold)), np.count_nonzero(scores))
    bar = np.sort(scores)[-predicted]
    tied_places = predicted - np.count_nonzero(scores > bar)
    hits = valid[scores > bar].sum() + tied_places * valid[scores == bar].mean()
    return 2 * hits / (predicted + valid.sum())


@pytest.mark.parametrize("threshold", [0.125, 0.5, 0.75])
@pytest.mark.parametrize("levels", [None, 4])
def test_fitness_matches_sorting(threshold, levels):
    ranks, valid = problem(0, levels=levels)
    random = np.random.default_rng(0)
    weights = np.vstack([np.eye(3), [0.5, 0.25, 0.25], random.dirichlet([1, 1, 1], 30)])
    expected = [f_by_sorting(ranks, valid, each, threshold) for each in weights]
    assert Universe(ranks, valid, threshold).score(weights).f == pytest.approx(expected)


def test_crossovers_as_the_paper_describes_them():
    first, second = np.array([0.5, 0.3, 0.2]), np.array([0.1, 0.2, 0.7])
    product, total = genetic.naive_crossover(first, second)
    assert product == pytest.approx([0.2, 0.24, 0.56])
    assert total == pytest.approx([0.3, 0.25, 0.45])
    greatest, next_greatest = genetic.domination_crossover(first, second)
    assert greatest == pytest.approx([0.15, 0.15, 0.7])
    assert next_greatest == pytest.approx([0.5, 0.25, 0.25])


def test_gentle_mutation_keeps_the_other_weights_in_proportion():
    before = np.tile([0.5, 0.3, 0.2], (50, 1))
    after = genetic.gentle_mutation(before, np.random.default_rng(0))
    assert after.sum(1) == pytest.approx(1)
    assert all(len(set(row)) == 2 for row in (after / before).round(3).tolist())


@pytest.mark.parametrize("seed", range(3))
def test_reaches_the_best_of_a_grid(seed):
    universe = Universe(*problem(seed, terms=1000))
    grid = np.array([(a, b, 100 - a - b) for a in range(101) for b in range(101 - a)]) / 100
    evolution = evolve(universe, runs=10)
    assert evolution.fitness >= universe.score(grid).f.max() - 0.002
    assert universe.score(evolution.weights).f == evolution.fitness
    best, mean, worst = evolution.history.T
    assert len(best) == 200 and (best >= mean).all() and (mean >= worst).all()


@pytest.mark.parametrize("rankers", [1, 2, 9])
def test_is_never_below_a_ranker_that_is_best_alone(rankers):
    ranks, valid = problem(1, rankers=rankers)
    ranks[:, -1] = 0.5 + valid * 1e-3
    universe = Universe(ranks, valid, 1 - valid.mean())
    assert evolve(universe, runs=1, generations=5).fitness == 1


def test_the_seed_decides():
    universe = Universe(*problem(0))
    first, again, other = (evolve(universe, seed, 2, generations=9).weights for seed in (1, 1, 2))
    assert first.tolist() == again.tolist() != other.tolist()
