"""When a run that was asked for a precision may stop.

It looks at the win rate only at fixed counts of matches, so where it stops depends on nothing but the seed. It stops
on the width of the interval and never on where the interval lies, which is why the interval keeps its coverage.
"""

import math

from volleysim.core.checks import real
from volleysim.core.estimates import Z95, Estimate, counted, wilson

MIN_PRECISION, MAX_PRECISION = 1e-6, 0.5
#: Fewer matches would say too little of the other figures.
_FIRST_LOOK = 100


def checked_precision(precision: object) -> float | None:
    return None if precision is None else real("precision", precision, MIN_PRECISION, MAX_PRECISION)


def aimed_at(precision: float | None, trainings: int) -> float | None:
    """What the luck of the matches may take of `precision`. Where trainings share them, their luck needs room too."""
    return precision / 2 if precision and trainings > 1 else precision


def shortfall(rate: Estimate, precision: float | None, matches: int, most: int | None) -> str:
    """Why a run of so many `matches`, with this win rate and a limit of `most`, missed its precision, or nothing."""
    if not precision or max(rate.high - rate.value, rate.value - rate.low) <= precision:
        return ""
    if matches == most:
        return f"It stopped at the limit of {counted(matches, 'matches')}, short of a precision of {precision:g}."
    return f"The luck of training keeps it short of a precision of {precision:g}. A higher effort has less."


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
