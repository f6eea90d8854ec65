"""How many matches a run plays, and when one that was asked for a precision may stop.

It looks at the win rate only at fixed counts of matches, so where it stops depends on nothing but the seed. It stops
on the width of the interval and never on where the interval lies, which is why the interval keeps its coverage.
"""

import math

from volleysim.core.checks import real, whole
from volleysim.core.estimates import Z95, counted, wilson
from volleysim.core.tally import WINS, Tally
from volleysim.running.jobs import MAX_MATCHES
from volleysim.running.pairing import Pairing

#: Fewer matches would say too little of the other figures.
_FIRST_LOOK = 100


class Extent:
    """What the caller asked for: a number of `matches`, a `precision` with `matches` as the most, or neither."""

    def __init__(self, matches: int | None, precision: float | None) -> None:
        self.matches = None if matches is None else whole("matches", matches, 1, MAX_MATCHES)
        self.precision = None if precision is None else real("precision", precision, 1e-6, 0.5)
        #: What a checkpoint must know of the precision.
        self.settings = {"precision": self.precision} if self.precision else {}

    def of(self, pairing: Pairing, most: int | None = None, fixed: bool = False) -> tuple[int, float | None]:
        """The most matches to play, and the precision of the win rate at which to stop sooner.

        `most` shortens the usual run. A `fixed` run is long enough for any chance, and never stops sooner.
        """
        if self.precision is None:
            return self.matches or min(pairing.matchups[0].default_matches, most or MAX_MATCHES), None
        # Where trainings share the matches, their luck needs room too.
        precision = self.precision / 2 if pairing.trainings > 1 else self.precision
        limit = self.matches or MAX_MATCHES
        return (min(limit, enough_matches(precision)), None) if fixed else (limit, precision)

    def shortfall(self, tally: Tally) -> str:
        """Why a run missed its precision, or nothing."""
        rate = tally.estimate(WINS)
        if not self.precision or max(rate.high - rate.value, rate.value - rate.low) <= self.precision:
            return ""
        short = f"short of a precision of {self.precision:g}"
        if tally.matches == self.matches:
            return f"It stopped at the limit of {counted(tally.matches, 'matches')}, {short}."
        return f"The luck of training keeps it {short}. A higher effort has less."


def enough_matches(precision: float) -> int:
    """A number of matches that reaches `precision` whatever the win rate."""
    return math.ceil((Z95 / 2 / precision) ** 2)


def is_precise(rarer: int, matches: int, precision: float) -> bool:
    """Whether the interval is within `precision` on both sides, if the side that won less won `rarer` of `matches`."""
    nearest_even = min(wilson(rarer, matches).high, 0.5)
    return Z95 * math.sqrt(nearest_even * (1 - nearest_even) / matches) <= precision


def next_look(rarer: int, least: int, precision: float) -> int:
    """The first count from `least` on at which the run could stop, now that each side has won `rarer` or more."""
    look = _FIRST_LOOK
    while look < least or not is_precise(rarer, look, precision):
        look += 2 * (look // 40)  # 5% more, and even, so that swapped seats are shared equally.
    return look
