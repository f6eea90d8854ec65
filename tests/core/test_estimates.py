import math

import numpy as np
import pytest
from scipy import stats

import volleysim as vs
from volleysim.core.estimates import Distribution, Estimate, counted, figure, jackknife, mean_count, wilson


def test_no_wins_in_a_hundred():
    assert wilson(0, 100) == Estimate(0, 0, pytest.approx(0.0370, abs=5e-5))


@pytest.mark.parametrize(("wins", "matches"), [(4, 10), (100, 100), (2**32 + 5, 2**33)])
def test_wilson_agrees_with_scipy(wins, matches):
    estimate, theirs = wilson(wins, matches), stats.binomtest(wins, matches).proportion_ci(method="wilson")
    assert (estimate.low, estimate.high) == pytest.approx(theirs, abs=1e-12)


def test_means_have_students_interval():
    lengths = np.array([3, 4, 4, 7, 12] * 10)
    theirs = pytest.approx(stats.ttest_1samp(lengths, 0).confidence_interval())
    by_histogram = Distribution(np.bincount(lengths), 50).mean
    by_batches = jackknife(np.c_[lengths, np.ones(50)], lambda totals: totals[:, 0] / totals[:, 1])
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


@pytest.mark.parametrize(
    ("value", "spec", "text"),
    [
        (0.9999996, ".2%", ">99.99%"),
        (1e-9, "z.1%", "<0.1%"),
        (0.996, ">6.0%", "  >99%"),
        (1, ".1%", "100.0%"),
        (0, ".1%", "0.0%"),
        (0.0006, ".1%", "0.1%"),
        (1e-9, "+.1%", "+0.0%"),
        (1e-9, ".2f", "0.00"),
        (wilson(100, 100), ".1%", ">96.3%"),
        (wilson(0, 100), ".1%", "<3.7%"),
    ],
)
def test_only_a_certainty_reads_as_one(value, spec, text):
    assert figure(value, spec) == text


def test_a_result_that_is_all_but_certain_says_so():
    assert ">99.99%" in str(vs.evaluate(vs.Trolley(target=50), "greedy", "stay", swap_seats=True))


def test_an_open_interval_is_put_in_words():
    assert f"{Estimate(5, 0, math.inf):.0f}" == "5 (too few matches to tell)"
    assert f"{Estimate(5, 4, math.inf):.0f}" == "5 (4 or more)"


def test_one_of_anything_is_singular():
    plurals = "matches", "rallies", "volleys", "passes", "exchanges", "ties"
    assert [counted(1, plural)[2:] for plural in plurals] == ["match", "rally", "volley", "pass", "exchange", "tie"]
    assert (counted(0, "matches"), counted(2000, "matches")) == ("0 matches", "2,000 matches")


@pytest.mark.parametrize("kind", ["share", "count", "nearly always once"])
def test_intervals_of_rare_events_cover(kind):
    matches, seen = 149, np.arange(80)

    def estimate(count):
        error = math.sqrt(count * (matches - count) / (matches - 1)) / matches
        mean = 1 - count / matches if kind == "nearly always once" else count / matches
        return wilson(count, matches) if kind == "share" else mean_count(mean, error, matches, matches)

    ends = np.array([(found.low, found.high) for found in map(estimate, seen.tolist())])
    coverage = []
    for chance in np.geomspace(0.05, 30, 200) / matches:
        truth = 1 - chance if kind == "nearly always once" else chance
        coverage.append(stats.binom.pmf(seen, matches, chance) @ ((ends[:, 0] <= truth) & (truth <= ends[:, 1])))
    assert min(coverage) > 0.92
    assert np.mean(coverage) > 0.95
    assert np.mean(coverage) < 0.98 or kind == "nearly always once"  # That one cannot tell which way it may vary.


def test_the_intervals_of_a_rare_trolley_cover_its_exact_chance():
    game = vs.Trolley(target=1)
    truth = vs.evaluate(game, "stay", "stay").event_estimates()["trolley_6"].value
    runs = (vs.simulate(game, "stay", "stay", matches=149, rng=seed, threads=1) for seed in range(300))
    found = [run.event_estimates()["trolley_6"] for run in runs]
    assert sum(each.low <= truth <= each.high for each in found) >= 0.93 * len(found)
    assert all(each.high > 0 for each in found)


def test_an_interval_that_lies_wholly_past_the_last_digit_is_not_spelt_out():
    assert f"{Estimate(0.99998, 0.99996, 0.99999):.1%}" == ">99.9%"
    assert f"{Estimate(0.00002, 0.00001, 0.00004):.1%}" == "<0.1%"
    assert f"{Estimate(0.99998, 0.998, 0.99999):.1%}" == ">99.9% (99.8% to >99.9%)"
