"""The kernel that adds up how often a player takes each option, and what each is worth."""

from typing import NamedTuple

import numpy as np

from volleysim.compiled.jit import inlined, kernel
from volleysim.derived.exact.flows import Flows
from volleysim.derived.exact.lanes import WIDTH, greatest, load
from volleysim.derived.exact.players import Players, look_up
from volleysim.derived.exploring.pieces import Piece
from volleysim.derived.nodes import OTHER_CHOICE, SECRET, Floats, Ints

#: The places of `Sums.totals`.
USED, MATTERING = range(2)


class Sums(NamedTuple):
    player: int
    #: By cell as the decider sees it, its group.
    groups: Ints
    group_count: int
    #: By decision, how many options it has, and where its sums begin, or -1 until it is reached.
    widths: Ints
    starts: Ints
    #: From there, by group and then option. Each is empty if it is not wanted.
    taken: Floats
    values: Floats
    #: A choice matters if an option taken at random costs this much.
    stake: float
    #: How much of `taken` is in use, and how many choices a match has that matter.
    totals: Floats
    #: For `look_up`. Axes: whose (the player's, or the other's in a secret choice), lane.
    places: Ints


@kernel
def add_up(piece: Piece, flows: Flows, chunk: int, players: Players, best: Players, values: Floats, sums: Sums) -> bool:
    """`values` are by node, unless they are empty, and `best` are the strategies that they hold for.

    Returns whether there was room.
    """
    cells = flows.cells[chunk]
    for node in range(len(piece.kinds)):
        kind, first = piece.kinds[node], piece.details[node]
        if kind > SECRET or not greatest(load(flows.times[chunk], first)):
            continue
        for second in range(1 + (kind == SECRET)):
            decision, side = first + second, second + (kind == OTHER_CHOICE)
            width = sums.widths[decision]
            look_up(players, decision, side, cells, sums.places[0])
            if kind == SECRET:
                look_up(best, first + 1 - side, 1 - side, cells, sums.places[1])
            for lane in range(sums.player ^ side, WIDTH, 2):
                times = flows.times[chunk, first, lane]
                if not times:
                    continue
                if len(sums.taken) and sums.starts[decision] < 0:
                    sums.starts[decision] = sums.totals[USED]
                    sums.totals[USED] += width * sums.group_count
                    if sums.totals[USED] > len(sums.taken):
                        return False
                at, most, total = sums.starts[decision] + sums.groups[cells[lane ^ side]] * width, 0.0, 0.0
                for option in range(width):
                    worth = _worth(piece, best, values, sums, node, lane, side, option) if len(values) else 0.0
                    most, total = max(most, worth), total + worth
                    if len(sums.taken):
                        sums.taken[at + option] += times * players.chances[sums.places[0, lane] + option]
                    if len(sums.values):
                        sums.values[at + option] += times * worth
                sums.totals[MATTERING] += times * (most - total / width >= sums.stake)
    return True


@inlined
def _worth(
    piece: Piece, best: Players, values: Floats, sums: Sums, node: int, lane: int, side: int, option: int
) -> float:
    """The decider's chance after an option. In a secret choice, that is against the other side's mix."""
    first, decision = piece.starts[node], piece.details[node]
    if piece.kinds[node] != SECRET:
        value = values[np.uint64(piece.children[np.uint64(first + option)]), lane]
    else:
        value, columns = 0.0, sums.widths[decision + 1]
        for other in range(sums.widths[decision + 1 - side]):
            edge = other * columns + option if side else option * columns + other
            value += best.chances[sums.places[1, lane] + other] * values[piece.children[first + edge], lane]
    return float(1 - value if side else value)
