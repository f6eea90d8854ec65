import math

import numpy as np
import pytest

from volleysim.core.claims import beyond_noise, p_value
from volleysim.core.estimates import Estimate, student


def test_each_claim_that_stands_lowers_the_bar_for_the_next():
    assert beyond_noise({"a": 0.012, "b": 0.016, "c": 0.03, "d": 0.04}) == {"a", "b"}
    assert beyond_noise({"a": 0.013, "b": 0.016, "c": 0.02, "d": 0.04}) == set()
    assert beyond_noise({}) == set()


@pytest.mark.parametrize(
    ("gap", "expected"),
    [
        (Estimate(2, 0, 9), 0.05),
        (Estimate(-2, -9, 0), 0.05),
        (Estimate(2, -math.inf, math.inf), 1),
        (Estimate(2, 2, 2), 0),
    ],
)
def test_an_interval_that_just_touches_zero_is_a_chance_of_one_in_twenty(gap, expected):
    assert p_value(gap) == pytest.approx(expected)


def test_ten_gaps_of_nothing_raise_one_alarm_in_twenty_families():
    draws = np.random.default_rng(0).normal(size=(2000, 10, 5))
    means, errors = draws.mean(axis=2), draws.std(axis=2, ddof=1) / math.sqrt(5)
    alarms = [
        bool(beyond_noise({at: p_value(student(mean[at], error[at], 5), 5) for at in range(10)}))
        for mean, error in zip(means, errors, strict=True)
    ]
    assert np.mean(alarms) == pytest.approx(0.05, abs=0.015)
