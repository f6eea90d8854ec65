"""Over many seeds, a 95% interval must hold the exact value about 95% of the time."""

from functools import cache

import numpy as np
import pytest

import volleysim as vs
from volleysim.analysis import METRICS
from volleysim.running import pairing

SEEDS = range(400)
# Three standard errors of a count of 400 either side of 95%.
FEWEST, MOST = 0.917, 0.983
BEFORE, AFTER = vs.Trolley(target=10), vs.Trolley(target=11)

pytestmark = pytest.mark.slow


def coverage(estimates, exact):
    return np.mean([estimate.low <= exact.value <= estimate.high for estimate in estimates])


@pytest.fixture(scope="module", autouse=True)
def _keep_every_matchup():
    """Building the same few tables for each seed would take most of the time."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pairing, "_kept_matchup", cache(pairing._matchup))
        yield


@pytest.fixture(scope="module")
def comparisons():
    played = [vs.compare(BEFORE, AFTER, "greedy", method="simulate", matches=1000, rng=seed) for seed in SEEDS]
    return vs.compare(BEFORE, AFTER, "greedy"), played


@pytest.mark.parametrize("metric", METRICS)
def test_metrics_and_their_paired_differences(comparisons, metric):
    exact, played = comparisons
    # A quantile of whole numbers is often hit exactly, so its interval covers more.
    most = 1 if metric == "p95_length" else MOST
    assert FEWEST <= coverage([each.before.metrics[metric] for each in played], exact.before.metrics[metric]) <= most
    assert FEWEST <= coverage([each.differences[metric] for each in played], exact.differences[metric]) <= most


def test_pairing_narrows_the_interval(comparisons):
    found = comparisons[1][0]
    widths = [
        estimates["first_seat"].high - estimates["first_seat"].low
        for estimates in (found.differences, found.before.metrics, found.after.metrics)
    ]
    assert widths[0] < 0.6 * np.hypot(widths[1], widths[2])


def test_ratings():
    game = vs.Trolley(target=10, offense_dice=3, defense_dice=1, sides=4)
    policies = ["random", "stay", "greedy"]
    exact = vs.tournament(game, policies).elo
    played = [vs.tournament(game, policies, method="simulate", matches=1000, rng=seed).elo for seed in SEEDS]
    for policy in policies:
        assert FEWEST <= coverage([elo[policy] for elo in played], exact[policy]) <= MOST
