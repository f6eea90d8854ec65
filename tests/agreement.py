"""Comparing a simulation with the exact answer."""

import numpy as np

from volleysim.core import tally
from volleysim.running.engine import Job, Pace
from volleysim.running.exact import exact_result
from volleysim.running.pairing import Pairing


def assert_agrees_with_exact(game, a, b, swap_seats, matches, seed=0):
    """The win rate, the length, the drama and every event, each within 4 standard errors."""
    pairing = Pairing.of(game, a, b, swap_seats)
    exact = exact_result(pairing, drama=True).figures
    counts = Job(pairing, seed, drama=True).play(range(matches), Pace())
    for column in range(tally.WINS, len(exact.means)):
        estimate = counts.estimate(column)
        # The wider side, because the interval of a rare event is lopsided.
        error = max(estimate.high - estimate.value, estimate.value - estimate.low) / 1.96
        assert abs(estimate.value - exact.means[column]) <= 4 * error + 1e-12, f"column {column}"
    np.testing.assert_allclose([exact.lengths.sum(), sum(exact.scores.values())], 1, atol=1e-12, rtol=0)
    assert set(counts.final_scores()) <= set(exact.scores)
