"""Figures with their 95% intervals, and how figures and counts read."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Sequence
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
#: With fewer occurrences, or fewer departures from its usual value, a mean count is too far from normal for Student.
_MANY, _MANY_CHANGES = 100, 30
_PERCENT = re.compile(r"(?P<layout>.?[<>^]\d+|\d*)z?,?(?:\.(?P<decimals>\d+))?%")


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
        return float(self.value)

    def __format__(self, spec: str) -> str:
        """With a format, such as `f"{estimate:.1%}"`, the interval is written the same way."""
        spec = spec or ".6g"
        within_a_bound = figure(self.low, spec).lstrip()[0] == ">" or figure(self.high, spec).lstrip()[0] == "<"
        if self.low == self.high or within_a_bound or _is_unrefuted(self, spec):
            return figure(self, spec)
        return f"{figure(self, spec)} ({interval(self, spec)})"

    def __str__(self) -> str:
        return format(self)

    def to_data(self) -> dict[str, float | None]:
        """For JSON, which has no infinity: an open end is null."""
        return {name: number if math.isfinite(number) else None for name, number in vars(self).items()}

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Estimate:
        open_ends = {"value": math.nan, "low": -math.inf, "high": math.inf}
        found = cls(**{name: end if data[name] is None else float(data[name]) for name, end in open_ends.items()})
        if not math.isfinite(found.value) and (math.isfinite(found.low) or math.isfinite(found.high)):
            raise ValueError("a figure has an interval and no value")
        return found


def figure(value: Estimate | float, spec: str) -> str:
    """`format` for one figure, without its interval. With a spec such as ".1%", only a certainty is 100.0% or 0.0%.

    What would round to those reads ">99.9%" or "<0.1%". An estimate of what always or never happened gives the end of
    its interval in that form. A spec with a sign, such as "+.1%", is for differences, which are left as they round.
    """
    number, percent = float(value), _PERCENT.fullmatch(spec)
    if not percent:
        return format(number, spec)
    decimals = int(percent["decimals"] or 6)
    steps, plain = 10 ** (decimals + 2), f".{decimals}%"
    if isinstance(value, Estimate) and _is_unrefuted(value, spec):
        low, high = math.floor(value.low * steps) / steps, math.ceil(value.high * steps) / steps
        return format(f">{low:{plain}}" if number else f"<{high:{plain}}", percent["layout"])
    if 0 < number < 1 and (shown := format(number, plain)) in (format(0, plain), format(1, plain)):
        bound = f">{1 - 1 / steps:{plain}}" if shown[0] == "1" else f"<{1 / steps:{plain}}"
        return format(bound, percent["layout"])
    return format(number, spec)


def interval(estimate: Estimate, spec: str) -> str:
    """An estimate's interval in words, such as "4.1 to 4.6" or "12 or more"."""
    low, high = figure(estimate.low, spec), figure(estimate.high, spec)
    if math.isfinite(estimate.high):
        return f"{low} to {high}" if math.isfinite(estimate.low) else f"{high} or less"
    return f"{low} or more" if estimate.low > 0 else "too few matches to tell"


def points_of_chance(change: float, spec: str = "z.1f") -> str:
    """A difference between two chances, such as "4.2 points"."""
    return f"{100 * change:{spec}} points"


def counted(count: float, plural: str) -> str:
    """A count with its noun, which is given in the plural: "1 match", "1 rally", "2,000 volleys"."""
    if count != 1:
        return f"{count:,} {plural}"
    return "1 " + re.sub(r"(?<=ch|sh|ss)es$|(?<=x)es$|(?<!s)s$", "", re.sub(r"(?<=\w\w)ies$", "y", plural))


def _is_unrefuted(chance: Estimate, spec: str) -> bool:
    """Whether it is a chance that came out as 0 or 1 in the matches played, and may be neither."""
    at_an_end = 0 == chance.value == chance.low < chance.high < 1 or 0 < chance.low < chance.high == chance.value == 1
    return at_an_end and bool(_PERCENT.fullmatch(spec))


def wilson(successes: float, trials: float) -> Estimate:
    """A proportion with Wilson's score interval, widened as Brown, Cai and DasGupta do for 1 to 3 of either kind."""
    share, pull = successes / trials, Z95**2 / trials
    centre = (share + pull / 2) / (1 + pull)
    reach = math.sqrt(share * (1 - share) * pull + pull**2 / 4) / (1 + pull)
    low, high = centre - reach, centre + reach
    if successes <= 3:
        low = min(low, _least_poisson_mean(successes) / trials) if successes else 0.0
    if (failures := trials - successes) <= 3:
        high = max(high, 1 - _least_poisson_mean(failures) / trials) if failures else 1.0
    return Estimate(share, low, high)


def difference(after: Estimate, before: Estimate) -> Estimate:
    """For independent figures, by Newcombe's method of squaring and adding the reaches of their intervals."""
    gap = after.value - before.value
    below = math.hypot(after.value - after.low, before.high - before.value)
    above = math.hypot(after.high - after.value, before.value - before.low)
    return Estimate(gap, gap - below, gap + above)


def share_of_points(wins: int, draws: int, matches: int) -> Estimate:
    """A win rate in which a draw counts as half, with Wilson's interval on as many coin flips as vary as much."""
    share = (wins + draws / 2) / matches
    # Two more wins and two more losses, as Agresti and Coull add, keep a run of draws from seeming certain.
    padded = (wins + 2 + draws / 2) / (matches + 4)
    variance = padded * (1 - padded) - draws / (matches + 4) / 4
    flips = matches * padded * (1 - padded) / variance
    interval = wilson(share * flips, flips)
    return Estimate(share, interval.low, interval.high)


def mean_count(mean: float, error: float, samples: int, matches: int) -> Estimate:
    """The mean count in `matches`, given its standard error as measured on `samples` samples.

    Few occurrences measure their own spread badly, so they get the score interval of a Poisson count that comes in
    clumps. A count that seldom varies gets that interval's reach on both sides.
    """
    if not mean:
        return wilson(0, matches)
    plain = student(mean, error, samples)
    low, high = plain.low, plain.high
    if samples > 1 and ((error * matches) ** 2 < _MANY_CHANGES or (mean / error) ** 2 < _MANY):
        clump = max(matches * error**2 / mean, 1)
        pull = student(0, 1, samples).high ** 2 * clump / matches / 2
        reach = math.hypot(high - mean, pull)
        low, high = mean - reach - pull, mean + reach + pull
        if mean < 0.5:
            low = min(low + 2 * pull, _least_poisson_mean(mean * matches / clump) * clump / matches)
    return Estimate(mean, max(low, 0.0), high)


def share_over_trainings(successes: Sequence[int], trials: Sequence[int]) -> Estimate:
    """A proportion in matches that were shared among policies trained apart, with the luck of that training.

    As Korn and Graubard do, it takes Wilson's interval on as many fewer trials as the trainings' spread calls for.
    """
    plain = wilson(sum(successes), sum(trials))
    played = [(count / size, size) for count, size in zip(successes, trials, strict=True) if size]
    if len(played) < 2:
        return plain
    flips = _effective_trials(plain.value, played)
    interval = wilson(plain.value * flips, flips)
    return Estimate(plain.value, interval.low, interval.high)


def mean_over_trainings(plain: Estimate, means: Sequence[tuple[float, int]], least: float = 0) -> Estimate:
    """`plain`, which knows only the luck of the matches, widened by the spread of each training's mean and matches."""
    if len(means) < 2:
        return plain
    error = max(_training_error(means), (plain.high - plain.low) / 2 / Z95)
    wide = student(plain.value, error, len(means))
    return Estimate(plain.value, max(min(plain.low, wide.low), least), max(plain.high, wide.high))


def _effective_trials(share: float, played: Sequence[tuple[float, int]]) -> float:
    """So few trainings measure their spread roughly, so it never counts as less than the matches' own."""
    trials, error = sum(size for _, size in played), _training_error(played)
    flips = min(trials, share * (1 - share) / error**2) if error else trials
    return flips * (Z95 / student(0, 1, len(played)).high) ** 2


def _training_error(means: Sequence[tuple[float, int]]) -> float:
    """The standard error of the mean of all the matches. One training counts once, however many it played."""
    values, sizes = np.array(means).T
    return math.sqrt(values.var(ddof=1) * ((sizes / sizes.sum()) ** 2).sum())


def _least_poisson_mean(count: float) -> float:
    """The mean under which `count` or more has a chance of 5%."""
    from scipy.special import gammaincinv

    return float(gammaincinv(count, 0.05))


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
    return student(*jackknife_error(batches, statistic))


def jackknife_error(batches: NDArray[Any], statistic: Callable[[NDArray[Any]], Any]) -> tuple[float, float, int]:
    """The statistic, its standard error, and the number of batches that are not empty."""
    batches = batches[batches.reshape(len(batches), -1).any(axis=1)]
    total, count = batches.sum(axis=0, keepdims=True), len(batches)
    value = float(statistic(total)[0])
    error = math.sqrt((count - 1) * np.var(statistic(total - batches))) if count > 1 else math.inf
    return value, error, count


@dataclass(frozen=True, eq=False)
class Distribution:
    """The chance of each whole number, such as a match's length."""

    #: Indexed by the number: counts of matches, or chances when `matches` is None.
    weights: NDArray[Any]
    matches: int | None
    name: str = "length"
    #: Where policies that were trained apart shared the matches, what each of those that played any saw.
    by_training: tuple[Distribution, ...] = ()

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
        plain = mean_count(mean, math.sqrt(variance / max(self.matches - 1, 1)), self.matches, self.matches)
        return mean_over_trainings(plain, [(part.mean.value, part.matches or 0) for part in self.by_training])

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
        trials: float = self.matches
        if len(self.by_training) > 1:  # Woodruff's interval: it follows that of the share up to this number.
            shares = [(float(part._chances[: value + 1].sum()), part.matches or 0) for part in self.by_training]
            trials = _effective_trials(q, shares) or trials
        reach = Z95 * math.sqrt(q * (1 - q) / trials) + 0.5 / trials
        low = self.quantile(q - reach) if q - reach > 0 else 0
        return Estimate(float(value), float(low), float(self.quantile(q + reach)) if q + reach < 1 else math.inf)

    def to_series(self) -> pd.Series[float]:
        """The chance of each number that occurs."""
        import pandas as pd

        seen = np.flatnonzero(self.weights)
        return pd.Series(self._chances[seen], index=pd.Index(seen, name=self.name), name="chance")

    def __repr__(self) -> str:
        return f"Distribution(mean={self.mean:.4g}, median={self.quantile(0.5)}, p95={self.quantile(0.95)})"
