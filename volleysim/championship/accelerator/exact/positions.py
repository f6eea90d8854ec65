"""The pairs of hands that the exact methods go through, and the limits on how many."""

from __future__ import annotations

from typing import Any

import numpy as np

from volleysim.championship.accelerator.exact.sweeps import NOT_HELD, Chances, Indexes
from volleysim.championship.accelerator.exact.transitions import transitions_of
from volleysim.championship.accelerator.tables.numbering import Cases
from volleysim.championship.accelerator.tables.strategy import Strategy
from volleysim.core.errors import NotSolvableError

#: The most positions (a score and a pair of hands), the most values over all of them, and the most held at once.
MAX_POSITIONS, MAX_VALUES, MAX_VALUES_AT_ONCE = 10_000_000, 3_000_000_000, 40_000_000
#: The most throws that a seat may have over the positions that are held at once.
MAX_THROWS = 130_000_000

#: So many positions are worked on together, which keeps their arrays in the processor's cache.
COLUMNS = 200
_USUAL_THROWS = 3_000_000


class Positions:
    def __init__(self, cases: Cases) -> None:
        check_size(cases)
        self.cases, self.transitions = cases, transitions_of(cases)
        first, second = cases.hands
        #: How many pairs of hands there are.
        self.count = len(first) * len(second)
        #: Axes: seat, pair.
        self.hands = np.indices((len(first), len(second))).reshape(2, -1)
        #: By the seat that plays a card. Axes: pair, skill. The pair that is left: the same if it is not held.
        self.without = (
            self.pair(first.without[self.hands[0]], self.hands[1][:, None]),
            self.pair(self.hands[0][:, None], second.without[self.hands[1]]),
        )
        cards = first.sizes[self.hands[0]] + second.sizes[self.hands[1]]
        #: The pairs with no cards between them, those with one, and so on.
        self.layers = [np.flatnonzero(cards == count) for count in range(cards.max() + 1)]
        ways = np.zeros((len(cases.skills), cases.cell_count), np.int64)
        for _, skill, values, cell, _ in self.transitions.plays.tolist():
            ways[skill, cell : cell + values] += 1
        #: By seat. Axes: hand, cell.
        self._option_shares = [1 / (1 + hands.holds @ ways) for hands in cases.hands]

    def pair(self, first: Any, second: Any) -> Any:
        return first * len(self.cases.hands[1]) + second

    def at_once(self, pairs: int) -> int:
        """How many scores to work on together, if each has so many pairs of hands."""
        return min(max(_USUAL_THROWS // (pairs * self.transitions.throw_count + 1), 1), COLUMNS)

    def held(self, seat: int, pair: Indexes, left: Indexes) -> Indexes:
        """Axes: position, skill. The position that is `left`, where the seat holds the card."""
        return np.where(self.cases.hands[seat].holds[self.hands[seat, pair]], left, NOT_HELD)

    def chances(self, strategy: Strategy, seat: int, scores: Indexes, pair: Indexes) -> Chances:
        """`scores` has the axes seat and position."""
        table, hands = strategy.tables[seat], self.hands[:, pair]
        numbers = table.rows[table.row(scores[seat], scores[1 - seat], hands[seat], hands[1 - seat])]
        slips = strategy.noise * self._option_shares[seat][hands[seat]]
        return Chances(numbers.astype(np.uint32), slips, strategy.meant)


def check_size(cases: Cases) -> None:
    first, second = cases.hands
    pairs, balls = len(first) * len(second), cases.top["reception"]
    # A position has a value for each cell, and for each ball that goes over unblocked, is blocked, or comes back.
    values = pairs * (cases.cell_count + 3 * balls + 2)
    scores, deuce = int(cases.in_play.sum()), 2 * cases.rules.win_by - 1
    held = first.holds.any(axis=0) | second.holds.any(axis=0)
    plays = sum(int(held[cases.spent[stage.roll]].sum()) * cases.top[stage.roll] for stage in cases.origin)
    throws = sum(len({play.effect for play in cases.plays[roll]}) * cases.top[roll] for roll, _ in cases.origin)
    for size, limit, what in (
        (scores * pairs, MAX_POSITIONS, "positions (a score and two hands)"),
        (scores * values, MAX_VALUES, "values to work out"),
        (deuce * values + plays * balls, MAX_VALUES_AT_ONCE, "values to hold at once"),
        (deuce * pairs * throws, MAX_THROWS, "values of cards to hold at once"),
    ):
        if size > limit:
            raise too_large(f"they have {size:,} {what}, and the limit is {limit:,}")


def too_large(reason: str) -> NotSolvableError:
    return NotSolvableError(
        f"these rules are too large for exact answers: {reason}.",
        advice="Lower target or hand_size, or fix hands. "
        'Or use simulate with policies that need no solution, such as "threshold".',
    )
