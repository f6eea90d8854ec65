"""What a serve is worth. A server keeps the serve until it loses a point, so a good one is worth a run of points.

Values are in points of lead. `playbook.py` has the records that the compiled coach reads.
"""

from typing import Any, TypeAlias

import numpy as np

from volleysim.compiled.jit import inlined
from volleysim.compiled.words import bit_count
from volleysim.duel.tables.numbering import NOTHING, SLOTS, Book, OpenTable
from volleysim.duel.tables.standing import lowest

Playbook: TypeAlias = Any
#: Axes: two players.
Duos: TypeAlias = Any

#: The setter's part in a rally is kept beside those of positions 1 to 6.
AS_SETTER = 0


@inlined
def someone(player: int) -> int:
    """A player that is no hole. The mask shows LLVM that, and spares every look-up its test for a negative index."""
    return player & SLOTS - 1


@inlined
def aces(table: OpenTable, book: Book, duos: Duos, server: int, seat: int) -> tuple[int, int]:
    """The pairs of rolls, as bits, on which `server` beats one of that seat's passers, and two of them."""
    once = twice = 0
    zones = book.serve_zones[server]
    while zones:
        passer = table.court[seat & 1, lowest(zones) & 7]
        zones &= zones - 1
        if passer != NOTHING:
            aced = duos[someone(server), someone(passer)].aces
            once, twice = once | aced, twice | once & aced
    return once, twice


@inlined
def run_of(table: OpenTable, book: Book, playbook: Playbook, duos: Duos, server: int) -> np.float32:
    """How many points `server` can expect to serve to the receivers on court."""
    return np.float32(playbook.runs[server, bit_count(aces(table, book, duos, server, 1 - table.server)[0])])
