import numpy as np
import pytest
from scipy.stats import hypergeom

from clinterm.review.estimates import Sample, total


def test_a_stratum_that_is_read_whole_is_known_exactly():
    assert Sample(12, 9, 3).estimate() == (9, 9, 9)
    assert total([Sample(12, 9, 3), Sample(5, 1, 4), Sample(0, 0, 0)]) == (10, 10, 10)


def test_an_unsure_verdict_may_go_either_way():
    assert Sample(10, 6, 2, 2).estimate() == (7.5, 6, 8)


def test_there_is_no_estimate_without_a_verdict_in_each_stratum():
    assert total([Sample(12, 9, 3), Sample(5, 0, 0, 2)]) is None
    assert Sample(0, 0, 0).share() is None


def test_in_a_vast_stratum_the_limits_are_the_binomial_ones():
    _, low, high = Sample(10**6, 30, 0).share()
    assert (low, high) == (pytest.approx(0.05 ** (1 / 30), abs=1e-4), 1)


@pytest.mark.parametrize("size", [50, 400])
def test_a_stratums_interval_covers_at_about_its_rate(size):
    found = np.arange(31)
    _, lows, highs = np.array([Sample(size, x, 30 - x).estimate() for x in range(31)]).T
    rates = [
        hypergeom.pmf(found, size, held, 30) @ ((lows <= held) & (held <= highs))
        for held in range(size + 1)
    ]
    assert min(rates) > 0.9
    assert 0.945 < np.mean(rates) < 0.97
