"""The report's search for the fairest head start."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeAlias

from volleysim.analysis.balancing import Balance
from volleysim.analysis.options import RunOptions
from volleysim.analysis.sweeps import Sweep, sweep
from volleysim.core.estimates import Estimate
from volleysim.core.game import MAX_TARGET
from volleysim.edits.paths import value_at

Start: TypeAlias = tuple[int, int]

#: A seat with a smaller edge than this needs no handicap.
_EVEN = 0.01
_STARTS_AT_ONCE = 8


@dataclass(frozen=True)
class HeadStarts:
    #: The first seat's chance from each start that was tried, the present one first.
    rates: dict[Start, Estimate]
    #: The last of them, which says how they were measured.
    basis: Sweep

    @property
    def present(self) -> Start:
        return next(iter(self.rates))

    @property
    def fairest(self) -> Start:
        return min(self.rates, key=lambda start: abs(self.rates[start].value - 0.5))

    @classmethod
    def at(cls, starts: Iterable[Start], now: Balance, options: RunOptions) -> HeadStarts:
        present, policy = value_at(now.game, "start"), now.policy
        found = sweep(now.game, {"start": [each for each in starts if each != present]}, policy, policy, **options)
        rates = {each.changes["start"]: each.figures["win_rate"] for each in found.variants if not each.problem}
        return cls({present: now.metrics["first_seat"]} | rates, found)

    @classmethod
    def until_even(cls, now: Balance, options: RunOptions) -> HeadStarts | None:
        """More and more points for the weaker seat, until they are enough."""
        rate, start = now.metrics["first_seat"], value_at(now.game, "start")
        if rate.low - _EVEN <= 0.5 <= rate.high + _EVEN:
            return None
        weaker, edge, (first, second) = int(rate.value > 0.5), abs(rate.value - 0.5), start
        most = (value_at(now.game, "target") or MAX_TARGET) - 1 - start[weaker]
        found, done, reach = None, 0, min(most, 2 + abs(first - second))
        while reach > done:
            points = range(reach, done, -math.ceil((reach - done) / _STARTS_AT_ONCE))[::-1]
            more = cls.at([(first + extra * (1 - weaker), second + extra * weaker) for extra in points], now, options)
            found = cls(found.rates | more.rates, more.basis) if found else more
            left = (2 * weaker - 1) * (list(more.rates.values())[-1].value - 0.5)
            if left <= 0 or len(more.rates) == 1:
                break
            # On to where a straight line says that the edge ends, and at most three times as far.
            needed = reach * edge / max(edge - left, edge / 3)
            done, reach = reach, min(most, max(math.ceil(needed), reach + 1))
        return found
