"""The report's search for the fairest head start."""

from __future__ import annotations

from dataclasses import dataclass
from statistics import NormalDist
from typing import TypeAlias

from volleysim.analysis.balancing import Balance
from volleysim.analysis.options import RunOptions
from volleysim.analysis.sweeps import sweep
from volleysim.core.estimates import Estimate
from volleysim.core.game import MAX_TARGET
from volleysim.edits.paths import value_at

Start: TypeAlias = tuple[int, int]

#: A seat with a smaller edge than this needs no handicap.
_EVEN = 0.01
#: Where figures are exact, at most so many smaller head starts are tried too.
_FILLERS = 6


@dataclass(frozen=True)
class HeadStarts:
    #: The first seat's chance from the present start, and then from each larger head start that was tried.
    rates: dict[Start, Estimate]

    @property
    def present(self) -> Start:
        return next(iter(self.rates))

    @property
    def fairest(self) -> Start:
        return min(self.rates, key=lambda start: abs(self.rates[start].value - 0.5))

    @classmethod
    def until_even(cls, now: Balance, options: RunOptions) -> HeadStarts | None:
        """Extra points for the weaker seat, until one number is too few and the next is enough."""
        rate, present = now.metrics["first_seat"], value_at(now.game, "start")
        if rate.low - _EVEN <= 0.5 <= rate.high + _EVEN:
            return None
        weaker = int(rate.value > 0.5)
        rates, edges = {present: rate}, {0: _edge(rate, weaker)}

        def try_out(extra: int) -> None:
            start = present[0] + extra * (1 - weaker), present[1] + extra * weaker
            (tried,) = sweep(now.game, {"start": [start]}, now.policy, now.policy, **options).variants
            if not tried.problem:
                rates[start] = tried.figures["win_rate"]
                edges[extra] = _edge(rates[start], weaker)

        too_few, enough = 0, (value_at(now.game, "target") or MAX_TARGET) - present[weaker]
        while enough > too_few + 1:
            try_out(extra := _next_try(edges, too_few, enough))
            too_few, enough = (extra, enough) if edges.get(extra, 0) > 0 else (too_few, extra)
        if now.matches is None:  # Exact figures are cheap, and a smaller head start may be enough for the goal.
            for extra in sorted(set(range(1, too_few, too_few // _FILLERS + 1)) - edges.keys()):
                try_out(extra)
        return cls(dict(sorted(rates.items())))


def _edge(first_seat: Estimate, weaker: int) -> float:
    """The stronger seat's chance as a normal score, which falls by about as much with each extra point."""
    return NormalDist().inv_cdf(min(max(first_seat.value, 1e-6), 1 - 1e-6)) * (2 * weaker - 1)


def _next_try(edges: dict[int, float], too_few: int, enough: int) -> int:
    """Where a line from the present start through the latest try says that the edge ends, or else halfway."""
    latest = next(reversed(edges))
    guess = round(latest * edges[0] / max(edges[0] - edges[latest], edges[0] / 5))
    return min(max(guess, too_few + 1), enough - 1) if too_few <= guess <= enough else (too_few + enough) // 2
