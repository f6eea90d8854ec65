"""The pairs of hands that the exact methods go through, and the limits on how many."""

from __future__ import annotations

from typing import Any

import numpy as np

from volleysim.championship.accelerator.exact.transitions import moves_of
from volleysim.championship.accelerator.tables.numbering import Cases
from volleysim.core.errors import NotSolvableError

#: The most positions (a score and a pair of hands), the most nodes over all of them, and the most nodes held at once.
MAX_POSITIONS, MAX_NODES, MAX_NODES_AT_ONCE = 10_000_000, 3_000_000_000, 40_000_000

#: So many positions are worked on together, which keeps their arrays in the processor's cache.
COLUMNS = 384
_USUAL_NODES_AT_ONCE = 3_000_000


class Positions:
    def __init__(self, cases: Cases) -> None:
        check_size(cases)
        self.cases, self.moves = cases, moves_of(cases)
        first, second = cases.hands
        #: How many pairs of hands there are.
        self.count = len(first) * len(second)
        nodes = self.count * self.moves.node_count
        self.scores_at_once = min(max(_USUAL_NODES_AT_ONCE // nodes, 1), COLUMNS)
        #: Axes: seat, pair.
        self.hands = np.indices((len(first), len(second))).reshape(2, -1)
        #: By the seat that plays a card. Axes: pair, skill. The pair that is left.
        self.without = (
            self.pair(first.without[self.hands[0]], self.hands[1][:, None]),
            self.pair(self.hands[0][:, None], second.without[self.hands[1]]),
        )
        cards = first.sizes[self.hands[0]] + second.sizes[self.hands[1]]
        #: The pairs with no cards between them, those with one, and so on.
        self.layers = [np.flatnonzero(cards == count) for count in range(cards.max() + 1)]

    def pair(self, first: Any, second: Any) -> Any:
        return first * len(self.cases.hands[1]) + second

    def swapped(self) -> Any:
        """Each pair with its hands exchanged, where both seats can hold the same."""
        return self.pair(*self.hands[::-1])


def check_size(cases: Cases) -> None:
    first, second = cases.hands
    count = len(first) * len(second)
    nodes = count * moves_of(cases).node_count
    scores, deuce = int(cases.in_play.sum()), 2 * cases.rules.win_by - 1
    held = first.holds.any(axis=0) | second.holds.any(axis=0)
    moves = (
        sum(int(held[cases.spent[stage.roll]].sum()) * cases.top[stage.roll] for stage in cases.origin)
        * moves_of(cases).top
    )
    for size, limit, what in (
        (scores * count, MAX_POSITIONS, "positions (a score and two hands)"),
        (scores * nodes, MAX_NODES, "values to work out"),
        (deuce * nodes + moves, MAX_NODES_AT_ONCE, "values to hold at once"),
    ):
        if size > limit:
            raise too_large(f"they have {size:,} {what}, and the limit is {limit:,}")


def too_large(reason: str) -> NotSolvableError:
    return NotSolvableError(
        f"these rules are too large for exact answers: {reason}.",
        advice="Lower target or hand_size, or fix hands. "
        'Or use simulate with policies that need no solution, such as "threshold".',
    )
