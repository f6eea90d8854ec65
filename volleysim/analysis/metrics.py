"""The balance metrics: which trial gives each, and how it reads."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from volleysim.analysis.trials import DRAMA, Reading, Trial
from volleysim.core.estimates import Estimate
from volleysim.core.game import Game
from volleysim.core.policy import Mistakes, Policy, Random

MISTAKE_RATE = 0.1


@dataclass(frozen=True)
class Metric:
    """How to show a metric."""

    label: str
    #: Whether it is a chance, to be shown as a percentage.
    percent: bool
    decimals: int

    def format(self, figure: Estimate | float, signed: bool = False, finer: int = 0) -> str:
        """A number or an estimate as text, with `finer` more decimals than usual."""
        return format(figure, f"{'+' if signed else ''}z.{self.decimals + finer}{'%' if self.percent else 'f'}")

    def finer_for(self, gap: Estimate) -> int:
        """How many more decimals it takes for a small difference not to read as none. Two at most."""
        telling = max(gap.low, -gap.high) if gap.low > 0 or gap.high < 0 else max(-gap.low, gap.high)
        size = telling * 10 ** (self.decimals + 2 * self.percent)
        return 0 if size == 0 or size > 0.5 else 1 if size > 0.05 else 2


METRICS: Mapping[str, Metric] = {
    "first_seat": Metric("First seat wins", True, 1),
    "mean_length": Metric("Mean length", False, 2),
    "p95_length": Metric("95% of matches end within", False, 0),
    "skill": Metric("Wins against random play", True, 1),
    "mistake_cost": Metric("Cost of 10% mistakes", True, 1),
    "lead_changes": Metric("Lead changes a match", False, 2),
    "comeback": Metric("Comebacks from halfway", True, 1),
    "close_finish": Metric("Close finishes", True, 1),
    "blowout": Metric("Blowouts", True, 1),
}


class Source(NamedTuple):
    """A metric is `offset + sign * figure` in the trial with this role."""

    role: str
    figure: str
    offset: float = 0
    sign: int = 1


_SOURCES = {
    "first_seat": Source("itself", "win_rate"),
    "skill": Source("random", "win_rate"),
    "mistake_cost": Source("mistakes", "win_rate", 0.5, -1),
}


def source_of(metric: str) -> Source:
    return _SOURCES.get(metric, Source("itself", metric))


def trials_for(game: Game, policy: Policy, metrics: Iterable[str] = METRICS, suffix: str = "") -> dict[str, Trial]:
    """By role, the trials that these metrics need and no others. `suffix` sets a repeat apart from the first go."""
    metrics = set(metrics)
    trials = {
        "itself": Trial(f"itself{suffix}", game, policy, policy, drama=not metrics.isdisjoint(DRAMA)),
        "random": Trial(f"random{suffix}", game, policy, Random(), swap_seats=True),
        "mistakes": Trial(f"mistakes{suffix}", game, Mistakes(policy, MISTAKE_RATE), policy, swap_seats=True),
    }
    needed = {source_of(metric).role for metric in metrics}
    return {role: trial for role, trial in trials.items() if role in needed}


def read_metrics(readings: Mapping[str, Reading], metrics: Iterable[str] = METRICS) -> dict[str, Estimate]:
    """The metrics from their trials' readings, by role."""
    sources = {metric: source_of(metric) for metric in metrics}
    return {
        metric: rescaled(readings[role].figures[figure], offset, sign)
        for metric, (role, figure, offset, sign) in sources.items()
    }


def rescaled(estimate: Estimate, offset: float, sign: int) -> Estimate:
    low, high = sorted([offset + sign * estimate.low, offset + sign * estimate.high])
    return Estimate(offset + sign * estimate.value, low, high)


def sentences(game: Game, policy: str, metrics: Mapping[str, Estimate]) -> dict[str, str]:
    """Each metric in words that need no statistics."""
    said = {name: _spoken(METRICS[name], estimate) for name, estimate in metrics.items()}
    unit, cost = game.length_unit, metrics["mistake_cost"]
    close, blowout = -(-4 * game.target // 5), 2 * game.target // 5
    erring = _spoken(METRICS["mistake_cost"], rescaled(cost, 0.5, -1))
    return {
        "first_seat": f"The first seat wins {said['first_seat']} of matches: {_fairness(metrics['first_seat'])}.",
        "mean_length": f"A match lasts {said['mean_length']} {unit} on average.",
        "p95_length": f"19 matches in 20 are over within {said['p95_length']} {unit}.",
        "skill": f"Against someone who plays at random, {policy} wins {said['skill']} of matches.",
        "mistake_cost": f"A player who makes one decision in ten at random wins {erring} of matches, in place of half.",
        "lead_changes": f"The lead changes hands {said['lead_changes']} times a match on average.",
        "comeback": (
            f"The side that is behind when the leader reaches {-(-game.target // 2)} "
            f"still wins {said['comeback']} of matches."
        ),
        "close_finish": f"{said['close_finish']} of matches are close: the loser ends on {close} or more.",
        "blowout": f"{said['blowout']} of matches are blowouts: the loser ends on {blowout} or less.",
    }


def _spoken(metric: Metric, estimate: Estimate) -> str:
    value, low, high = map(metric.format, (estimate.value, estimate.low, estimate.high))
    if low == high:
        return value
    return f"{value} (a rough guess)" if math.isinf(estimate.high) else f"{value} (likely {low} to {high})"


def _fairness(first_seat: Estimate) -> str:
    edge = first_seat.value - 0.5
    if max(first_seat.high - 0.5, 0.5 - first_seat.low) < 0.005:
        return "the seats are even"
    if first_seat.low <= 0.5 <= first_seat.high:
        return "any edge is too small to tell from this many matches"
    size = "slight" if abs(edge) < 0.025 else "real" if abs(edge) < 0.1 else "large"
    return f"a {size} edge for the {'first' if edge > 0 else 'second'} seat"
