"""Two strategies as a sweep reads them.

Lanes come in twos, which are one standing seen from both sides. In an even lane player 0 is side 0, and in an odd lane
player 1 is. So a swap of the sides is `mirrored`.
"""

from typing import NamedTuple

import numpy as np

from volleysim.compiled.jit import inlined
from volleysim.derived.exact.lanes import WIDTH
from volleysim.derived.nodes import Floats, Index, Ints, Strategy


class Players(NamedTuple):
    first: Strategy
    second: Strategy
    #: Both strategies' mixes, and then a 1 among zeros, so that a single option can be read as a mix too.
    chances: Floats
    #: Where that 1 stands.
    certain: int


def players_of(first: Strategy, second: Strategy, widths: Ints) -> Players:
    around = np.zeros(widths.max(initial=0))
    mixes = np.concatenate([first.chances, second.chances, around])
    return Players(first, second, np.concatenate([mixes, [1.0], around]), len(mixes))


@inlined
def look_up(players: Players, decision: Index, side: Index, cells: Ints, places: Ints) -> None:
    """Set each lane's place in `players.chances` at which the chances of this side's options begin."""
    for player in range(2):
        strategy, before = (players.second, len(players.first.chances)) if player else (players.first, 0)
        row = np.uint64(strategy.row_of[np.uint64(decision)])
        for lane in range(np.uint64(player ^ side), WIDTH, 2):
            number = strategy.rows[row, np.uint64(strategy.column_of[np.uint64(cells[lane])])]
            places[lane] = players.certain - number if number >= 0 else before - 1 - number
