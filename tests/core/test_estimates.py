import math

import numpy as np
import pytest
from scipy import stats

import volleysim as vs
from volleysim.core.estimates import Distribution, Estimate, jackknife, wilson


def test_no_wins_in_a_hundred():
    assert wilson(0, 100) == Estimate(0, 0, pytest.approx(0.0370, abs=5e-5))


@pytest.mark.parametrize(("wins", "matches"), [(1, 1), (3, 10), (100, 100), (2**32 + 5, 2**33)])
def test_wilson_agrees_with_scipy(wins, matches):
    estimate, theirs = wilson(wins, matches), stats.binomtest(wins, matches).proportion_ci(method="wilson")
    assert (estimate.low, estimate.high) == pytest.approx(theirs, abs=1e-12)


def test_means_have_students_interval():
    lengths = np.array([3, 4, 4, 7, 12])
    theirs = pytest.approx(stats.ttest_1samp(lengths, 0).confidence_interval())
    by_histogram = Distribution(np.bincount(lengths), 5).mean
    by_batches = jackknife(np.c_[lengths, np.ones(5)], lambda totals: totals[:, 0] / totals[:, 1])
    assert (by_histogram.low, by_histogram.high) == theirs
    assert (by_batches.low, by_batches.high) == theirs


def test_one_match_claims_no_precision():
    result = vs.simulate(vs.Trolley(), matches=1, rng=0)
    assert result.length.mean.high == math.inf
    assert (result.events["low"] < result.events["high"]).all()


def test_quantiles_are_the_smallest_length_that_reaches_the_share():
    lengths = Distribution(np.array([0, 0, 50, 45, 0, 5]), 100)
    assert [lengths.quantile(q) for q in (0, 0.5, 0.51, 0.95, 0.96, 1)] == [2, 2, 3, 3, 5, 5]
    assert lengths.quantile_estimate(0.95) == Estimate(3, 3, 5)
    assert lengths.to_series().to_dict() == {2: 0.5, 3: 0.45, 5: 0.05}
    with pytest.raises(vs.InputError, match="q must be a number from 0 to 1, not 95"):
        lengths.quantile(95)


def test_an_estimate_formats_with_its_interval():
    assert f"{Estimate(0.5, 0.4, 0.6):.0%}" == "50% (40% to 60%)"
    assert (str(Estimate.exactly(0.25)), float(Estimate.exactly(0.25))) == ("0.25", 0.25)
