"""The chain's kernel: the chance of each way that one round can end, for two given strategies."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from volleysim.compiled.jit import inlined, kernel
from volleysim.derived.nodes import (
    CHOICE,
    COUNT,
    END,
    OTHER_CHOICE,
    ROLL,
    SCORE,
    SECRET,
    SWAP,
    Floats,
    Graph,
    Ints,
    Strategy,
)

#: Nodes are looked at in blocks of 2**6, and a block that no chance has reached is skipped.
BLOCK_BITS = 6
#: The places of `Flows.counts`.
FOUND, WORK, STUCK = range(3)
MAX_SWEEPS = 100_000
#: A chance this small is dropped.
_NOTHING = 1e-19


class Flows(NamedTuple):
    #: By node, the first node of its loop, or itself.
    loop_starts: Ints
    #: Axes: node, the seat that is side 0. All 0 between rounds, as is `busy`.
    chances: Floats
    busy: NDArray[np.bool_]
    #: A row for each ending: its round, its row of `Graph.ends`, and the seat that is then side 0. And its chance.
    endings: Ints
    ending_chances: Floats
    counts: NDArray[np.int64]


@kernel
def follow_rounds(
    graph: Graph, seats: tuple[Strategy, Strategy], rounds: Ints, events: Floats, flows: Flows, most_work: int
) -> int:
    """Follow `rounds` while there is room, and return how many that was.

    Each is an entry, the seat that is side 0, and the cell as either seat sees it. An entry of -1 follows the
    chances that the caller has put in `flows`.
    """
    chances, busy, counts = flows.chances, flows.busy, flows.counts
    counts[FOUND] = counts[WORK] = 0
    for number in range(len(rounds)):
        if counts[WORK] > most_work or counts[FOUND] + 2 * len(graph.ends) > len(flows.endings):
            return number
        node = len(chances) - 1
        if rounds[number, 0] >= 0:
            node = int(graph.entries[rounds[number, 0]])
            chances[node, rounds[number, 1]], busy[node >> BLOCK_BITS] = 1.0, True
        # Children come first, so this goes down through the nodes, and back up to `again` while a loop has any left.
        again, sweeps = -1, 0
        while node >= 0 or again >= 0:
            if again >= 0 and node < flows.loop_starts[again]:
                busy[max(node, 0) >> BLOCK_BITS] = True
                node, again, sweeps = again, -1, sweeps + 1
                if sweeps > MAX_SWEEPS + len(chances):
                    counts[STUCK] = node
                    return number
            block = node >> BLOCK_BITS
            if not busy[block]:
                node = (block << BLOCK_BITS) - 1
                continue
            for seat in range(2):
                chance, chances[node, seat] = chances[node, seat], 0.0
                if chance > _NOTHING:
                    cell = rounds[number, 2 + seat]
                    again = max(again, _pass_on(graph, seats, flows, events[number], number, node, seat, cell, chance))
            if node == block << BLOCK_BITS and again < 0:
                busy[block] = False
            node -= 1
    return len(rounds)


@inlined
def _pass_on(
    graph: Graph,
    seats: tuple[Strategy, Strategy],
    flows: Flows,
    events: Floats,
    number: int,
    node: int,
    seat: int,
    cell: int,
    chance: float,
) -> int:
    """Hand a node's chance to its children. Returns the last of them that is not below it, or -1."""
    kind, detail, first, last = graph.kinds[node], graph.details[node], graph.starts[node], graph.starts[node + 1]
    if kind == END:
        at = flows.counts[FOUND]
        flows.endings[at, 0], flows.endings[at, 1], flows.endings[at, 2] = number, detail, seat
        flows.ending_chances[at], flows.counts[FOUND] = chance, at + 1
        return -1
    own, other, columns, only, again = 0, 0, 1, -1, -1
    decider = seats[seat ^ (kind == OTHER_CHOICE)]
    if kind <= SECRET:
        own = _number(decider, detail, cell)
    if kind == SECRET:
        other, columns = _number(seats[1 - seat], detail + 1, cell), graph.widths[detail + 1]
    elif kind == SCORE or (CHOICE <= kind <= OTHER_CHOICE and own >= 0):
        only = graph.branches[detail, cell] if kind == SCORE else own
    elif kind == COUNT:
        events[detail] += chance
    for at in range(max(only, 0), only + 1 if only >= 0 else last - first):
        share = 1.0
        if kind == ROLL:
            share = graph.weights[graph.weight_starts[detail] + at]
        elif kind == SECRET:
            share = _chance(decider, own, at // columns) * _chance(seats[1 - seat], other, at % columns)
        elif kind <= OTHER_CHOICE:
            share = _chance(decider, own, at)
        child = graph.children[first + at]
        flows.chances[child, seat ^ (kind == SWAP)] += chance * share
        flows.busy[child >> BLOCK_BITS] = True
        again = max(again, child) if child >= node and share else again
        flows.counts[WORK] += 1
    return again


@inlined
def _number(strategy: Strategy, decision: int, cell: int) -> int:
    return int(strategy.rows[strategy.row_of[decision], cell if strategy.rows.shape[1] > 1 else 0])


@inlined
def _chance(strategy: Strategy, number: int, option: int) -> float:
    return float(strategy.chances[option - 1 - number]) if number < 0 else 1.0 * (number == option)
