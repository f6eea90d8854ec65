"""Which of several differences are beyond the noise, with a 5% chance in all of claiming one that is not there."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TypeVar

from volleysim.core.estimates import Estimate

K = TypeVar("K")

#: The chance that a family of claims holds any false one.
FALSE_ALARMS = 0.05


def beyond_noise(p_values: Mapping[K, float]) -> set[K]:
    """The claims that stand, by Holm's method, which holds however they depend on each other."""
    ranked = sorted(p_values, key=p_values.__getitem__)
    for standing, claim in enumerate(ranked):
        if p_values[claim] > FALSE_ALARMS / (len(ranked) - standing):
            return set(ranked[:standing])
    return set(ranked)


def p_value(gap: Estimate, samples: int = 10**6) -> float:
    """How often luck alone gives a gap this large, read off its 95% interval.

    The interval's side toward zero is taken as Student's, for a spread that was measured on `samples` samples.
    """
    reach = gap.value - gap.low if gap.value > 0 else gap.high - gap.value
    if not gap.value or samples < 2:
        return 1.0
    if not reach:
        return 0.0
    from scipy.special import stdtr, stdtrit

    error = reach / stdtrit(samples - 1, 0.975)
    return float(2 * stdtr(samples - 1, -abs(gap.value) / error))
