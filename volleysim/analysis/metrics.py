"""The balance metrics: their names, and how each reads."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass

from volleysim.core.checks import plain_name
from volleysim.core.errors import InputError, unknown
from volleysim.core.estimates import Estimate, counted, figure
from volleysim.core.game import Game, one_set
from volleysim.core.tally import Marks

MISTAKE_RATE = 0.1
DOES_NOT_APPLY = "does not apply"


class _NoFigure(Estimate):
    def __format__(self, spec: str) -> str:
        return DOES_NOT_APPLY

    def __reduce__(self) -> str:
        return "NO_FIGURE"


#: Stands for a metric that means nothing under some rules, as drama does in a race to 1. In a frame it is NaN.
NO_FIGURE: Estimate = _NoFigure(math.nan, math.nan, math.nan)


@dataclass(frozen=True)
class Metric:
    """How to show a metric."""

    label: str
    #: Whether it is a chance, to be shown as a percentage.
    percent: bool
    decimals: int

    def format(self, value: Estimate | float, signed: bool = False, finer: int = 0) -> str:
        """A number or an estimate as text, with `finer` more decimals than usual."""
        spec = self._spec(finer, signed)
        if math.isnan(value):
            return DOES_NOT_APPLY
        return format(value, spec) if isinstance(value, Estimate) else figure(value, spec)

    def bare(self, estimate: Estimate, finer: int = 0) -> str:
        """Without its interval. A chance that came out as 0 or 1 in the matches played is given as a bound."""
        return DOES_NOT_APPLY if estimate is NO_FIGURE else figure(estimate, self._spec(finer))

    def _spec(self, finer: int, signed: bool = False) -> str:
        return f"{'+' if signed else ''}z.{self.decimals + finer}{'%' if self.percent else 'f'}"

    def finer_for(self, gap: Estimate) -> int:
        """How many more decimals it takes for a small difference not to read as none. Two at most."""
        telling = max(gap.low, -gap.high) if gap.low > 0 or gap.high < 0 else max(-gap.low, gap.high)
        size = telling * 10 ** (self.decimals + 2 * self.percent)
        return 0 if size == 0 or size > 0.5 else 1 if size > 0.05 else 2


#: What `balance` gives unless it is asked for more.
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
ALL_METRICS: Mapping[str, Metric] = {
    **METRICS,
    "minutes": Metric("Minutes a match", False, 1),
    "margin": Metric("Mean winning margin", False, 2),
    "viable_picks": Metric("Viable picks", False, 0),
    "decisions": Metric("Decisions that matter", False, 1),
}


def metric_named(name: object) -> str:
    if (metric := plain_name(str(name))) not in ALL_METRICS:
        problem, choices = unknown("metric", name, ALL_METRICS), ", ".join(ALL_METRICS)
        raise InputError(problem, advice="" if choices in problem else f"Choose from: {choices}.")
    return metric


def rescaled(estimate: Estimate, offset: float, scale: float) -> Estimate:
    if estimate is NO_FIGURE:
        return NO_FIGURE
    low, high = sorted([offset + scale * estimate.low, offset + scale * estimate.high])
    return Estimate(offset + scale * estimate.value, low, high)


def sentences(game: Game, policy: str, metrics: Mapping[str, Estimate]) -> dict[str, str]:
    """Each metric in words that need no statistics."""
    unit, in_sets = game.length_unit, one_set(game) is not game
    halfway, close, blowout = (counted(mark, "sets") if in_sets else mark for mark in Marks.of(game.target, game.start))

    def sentence(name: str, estimate: Estimate) -> str:
        said = _spoken(ALL_METRICS[name], rescaled(estimate, 0.5, -1) if name == "mistake_cost" else estimate)
        within, hands = (counted(1, plural) if said == "1" else f"{said} {plural}" for plural in (unit, "hands"))
        return {
            "first_seat": f"The first seat wins {said} of matches: {_fairness(estimate)}.",
            "mean_length": f"A match lasts {said} {unit} on average.",
            "p95_length": f"19 matches in 20 are over within {within}.",
            "skill": f"Against someone who plays at random, {policy} wins {said} of matches.",
            "mistake_cost": (
                f"A player who makes one decision in ten at random wins {said} of matches, in place of half."
            ),
            "lead_changes": f"The lead changes hands {said} times a match on average.",
            "comeback": (f"The side that is behind when the leader reaches {halfway} still wins {said} of matches."),
            "close_finish": f"{said} of matches are close: the loser ends on {close} or more.",
            "blowout": f"{said} of matches are blowouts: the loser ends on {blowout} or less.",
            "minutes": f"A match takes {said} minutes on average.",
            "margin": f"The winner ends {said}{' sets' * in_sets} ahead on average.",
            "viable_picks": f"Against best play, either seat has {hands} to pick within 2 points of its best.",
            "decisions": (
                f"A match has {said} decisions where a random choice costs a point or more of the chance to win."
            ),
        }[name]

    return {name: sentence(name, estimate) for name, estimate in metrics.items()}


def _spoken(metric: Metric, estimate: Estimate) -> str:
    value, low, high = map(metric.format, (estimate.value, estimate.low, estimate.high))
    if metric.percent and estimate.value in (0, 1):
        return metric.bare(estimate)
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
