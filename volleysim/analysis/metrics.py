"""The balance metrics: their names, their meanings, and how their figures are written."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass

from volleysim.core.checks import plain_name
from volleysim.core.errors import InputError, unknown
from volleysim.core.estimates import Estimate, figure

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
    #: What it measures, in a plain sentence that holds for any game.
    meaning: str = ""

    def format(self, value: Estimate | float, signed: bool = False, finer: int = 0) -> str:
        """A number or an estimate as text, with `finer` more decimals than usual. A `signed` chance is in points."""
        spec = self._spec(finer, signed)
        if math.isnan(value):
            return DOES_NOT_APPLY
        if signed and self.percent:
            gap = rescaled(value if isinstance(value, Estimate) else Estimate.exactly(value), 0, 100)
            number, space, doubt = format(gap, spec.replace("%", "f")).partition(" ")
            return f"{number} points{space}{doubt}"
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


#: What `balance` gives unless it is asked for more. It adds `draws` where a game can have one.
METRICS: Mapping[str, Metric] = {
    "first_seat": Metric("First seat wins", True, 1, "How often the side that begins wins, with a draw as half a win."),
    "mean_length": Metric("Mean length", False, 2, "How many rounds a match lasts on average."),
    "p95_length": Metric("95% of matches end within", False, 0, "The length that only 1 match in 20 goes past."),
    "skill": Metric("Wins against random play", True, 1, "How often this player beats one who chooses at random."),
    "mistake_cost": Metric(
        "Cost of 10% mistakes", True, 1, "How much of its chance a side loses by making 1 choice in 10 at random."
    ),
    "lead_changes": Metric("Lead changes a match", False, 2, "How many times the lead passes to the other side."),
    "comeback": Metric("Comebacks from halfway", True, 1, "How often the side that is behind at halfway still wins."),
    "close_finish": Metric(
        "Close finishes", True, 1, "How often the loser gets 80% of the way or loses narrowly, or nobody wins."
    ),
    "blowout": Metric("Blowouts", True, 1, "How often the loser ends far behind, at most 40% of the way to winning."),
}
ALL_METRICS: Mapping[str, Metric] = {
    **METRICS,
    "draws": Metric("Draws", True, 1, "How often a match ends with no winner."),
    "minutes": Metric("Minutes a match", False, 1, "How long a match takes at the table, at the pace that you give."),
    "margin": Metric("Mean winning margin", False, 2, "How far ahead the winner ends on average. A draw counts as 0."),
    "viable_picks": Metric(
        "Viable picks", False, 0, "How many hands give a chance to win that is within 2 points of the best hand's."
    ),
    "decisions": Metric(
        "Decisions that matter",
        False,
        1,
        "How many choices in a match would cost a point of winning chance if guessed.",
    ),
    "card_spread": Metric(
        "Spread of the cards' values", True, 1, "How much the cards of a draft differ in the winning chance they add."
    ),
}


def quoted(name: str) -> str:
    """A metric as a sentence mentions it."""
    return f"“{ALL_METRICS[name].label.lower()}”"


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
