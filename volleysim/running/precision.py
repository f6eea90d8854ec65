"""When a run that was asked for a precision may stop.

It looks at the win rate only at fixed counts of matches, so where it stops depends on nothing but the seed. It stops
on the width of the interval and never on where the interval lies, which is why the interval keeps its coverage.
"""

import math

from volleysim.core.checks import real
from volleysim.core.estimates import Z95, wilson

MIN_PRECISION, MAX_PRECISION = 1e-6, 0.5
#: Fewer matches would say too little of the other figures.
_FIRST_LOOK = 100


def checked_precision(precision: object) -> float | None:
    return None if precision is None else real("precision", precision, MIN_PRECISION, MAX_PRECISION)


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
