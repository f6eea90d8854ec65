"""Figures with their 95% intervals."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from volleysim.core.checks import real

if TYPE_CHECKING:
    import pandas as pd

Z95 = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True)
class Estimate:
    """A figure and its 95% interval. For an exact figure, `low == value == high`."""

    value: float
    low: float
    high: float

    @classmethod
    def exactly(cls, value: float) -> Estimate:
        return cls(float(value), float(value), float(value))

    def __float__(self) -> float:
        return self.value

    def __format__(self, spec: str) -> str:
        """With a format, such as `f"{estimate:.1%}"`, the interval is written the same way."""
        spec = spec or ".6g"
        if self.low == self.high:
            return format(self.value, spec)
        return f"{self.value:{spec}} ({self.low:{spec}} to {self.high:{spec}})"

    def __str__(self) -> str:
        return format(self)

    def to_data(self) -> dict[str, float | None]:
        """For JSON, which has no infinity: an open end is null."""
        return {name: number if math.isfinite(number) else None for name, number in vars(self).items()}

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Estimate:
        open_ends = {"value": math.nan, "low": -math.inf, "high": math.inf}
        return cls(**{name: end if data[name] is None else float(data[name]) for name, end in open_ends.items()})


def wilson(successes: int, trials: int) -> Estimate:
    """A proportion with Wilson's score interval."""
    share, pull = successes / trials, Z95**2 / trials
    centre = (share + pull / 2) / (1 + pull)
    reach = math.sqrt(share * (1 - share) * pull + pull**2 / 4) / (1 + pull)
    return Estimate(share, centre - reach if successes else 0.0, centre + reach if successes < trials else 1.0)


def student(value: float, error: float, samples: int) -> Estimate:
    """`value` with Student's interval, for a standard error that was measured on `samples` samples."""
    if samples < 2:
        return Estimate(value, -math.inf, math.inf)
    from scipy.special import stdtrit

    reach = float(stdtrit(samples - 1, 0.975)) * error
    return Estimate(value, value - reach, value + reach)


def jackknife(batches: NDArray[Any], statistic: Callable[[NDArray[Any]], Any]) -> Estimate:
    """A smooth `statistic` of the batches' totals, with the interval from leaving out one batch at a time.

    `batches` has a batch along its first axis, and `statistic` must reduce the other axes of a stack of totals.
    For a paired difference, stack both runs' batches side by side.
    """
    batches = batches[batches.reshape(len(batches), -1).any(axis=1)]
    total, count = batches.sum(axis=0, keepdims=True), len(batches)
    value = float(statistic(total)[0])
    error = math.sqrt((count - 1) * np.var(statistic(total - batches))) if count > 1 else math.inf
    return student(value, error, count)


@dataclass(frozen=True, eq=False)
class Distribution:
    """The chance of each whole number, such as a match's length."""

    #: Indexed by the number: counts of matches, or chances when `matches` is None.
    weights: NDArray[Any]
    matches: int | None
    name: str = "length"

    @cached_property
    def _chances(self) -> NDArray[np.float64]:
        return self.weights.astype(np.float64) / (self.matches or 1)

    @cached_property
    def mean(self) -> Estimate:
        numbers = np.flatnonzero(self.weights)
        mean = math.fsum(self._chances[numbers] * numbers)
        if self.matches is None:
            return Estimate.exactly(mean)
        variance = math.fsum(self._chances[numbers] * (numbers - mean) ** 2)
        estimate = student(mean, math.sqrt(variance / max(self.matches - 1, 1)), self.matches)
        return Estimate(mean, max(estimate.low, 0.0), estimate.high)

    def quantile(self, q: float) -> int:
        """The smallest number that a share `q` of matches do not exceed."""
        q = real("q", q, 0, 1)
        seen = np.flatnonzero(self.weights)
        below = np.cumsum(self.weights[seen]) / (self.matches or 1)
        return int(seen[min(int(np.searchsorted(below, q - 1e-12)), len(seen) - 1)])

    def quantile_estimate(self, q: float) -> Estimate:
        """`quantile(q)` with its interval, from order statistics. Too few matches leave an end open."""
        value = self.quantile(q)
        if self.matches is None:
            return Estimate.exactly(value)
        reach = Z95 * math.sqrt(q * (1 - q) / self.matches) + 0.5 / self.matches
        low = self.quantile(q - reach) if q - reach > 0 else 0
        return Estimate(float(value), float(low), float(self.quantile(q + reach)) if q + reach < 1 else math.inf)

    def to_series(self) -> pd.Series[float]:
        """The chance of each number that occurs."""
        import pandas as pd

        seen = np.flatnonzero(self.weights)
        return pd.Series(self._chances[seen], index=pd.Index(seen, name=self.name), name="chance")

    def __repr__(self) -> str:
        return f"Distribution(mean={self.mean:.4g}, median={self.quantile(0.5)}, p95={self.quantile(0.95)})"
