"""The kernel that adds up how often a player takes each option, and what each is worth."""

from typing import NamedTuple

import numpy as np

from volleysim.compiled.jit import inlined, kernel
from volleysim.derived.exact.flows import Flows
from volleysim.derived.exact.lanes import WIDTH, greatest, load
from volleysim.derived.exact.players import Players, look_up
from volleysim.derived.exploring.pieces import Piece
from volleysim.derived.nodes import OTHER_CHOICE, SECRET, Floats, Ints, Numbering

#: The places of `Sums.totals`.
USED, MATTERING = range(2)
BOTH = 2


class Sums(NamedTuple):
    #: 0, 1 or `BOTH`.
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


class TallyWork(NamedTuple):
    piece: Piece
    #: By node of the graph, the next that the same node stands for in a piece, or -1.
    next_twin: Ints
    decisions: Numbering
    flows: Flows
    players: Players
    #: By node of the piece, unless they are empty, and the strategies that they hold for.
    values: Floats
    best: Players
    sums: Sums


@kernel
def add_up(work: TallyWork, chunk: int) -> bool:
    """Returns whether there was room."""
    piece, flows, decisions = work.piece, work.flows, work.decisions
    for node in range(len(piece.kinds)):
        pair = piece.sources[node, 1]
        twin = piece.sources[node, 0] if piece.kinds[node] <= SECRET and flows.stirred[chunk, pair] else -1
        while twin >= 0:
            first = decisions.at[pair, decisions.slot_of[twin]]
            if first >= 0 and decisions.nodes[first] == twin and greatest(load(flows.times[chunk], first)):
                for second in range(1 + (piece.kinds[node] == SECRET)):
                    if not _add(work, chunk, node, first, second):
                        return False
            twin = work.next_twin[twin]
    return True


@inlined
def _add(work: TallyWork, chunk: int, node: int, first: int, second: int) -> bool:
    """For the decision `first` or, with `second`, for the other side of that secret choice."""
    piece, flows, players, best, values, sums = work.piece, work.flows, work.players, work.best, work.values, work.sums
    cells, decision, side = flows.cells[chunk], first + second, second + (piece.kinds[node] == OTHER_CHOICE)
    width = sums.widths[decision]
    look_up(players, decision, side, cells, sums.places[0])
    if piece.kinds[node] == SECRET:
        look_up(best, first + 1 - side, 1 - side, cells, sums.places[1])
    for lane in range(WIDTH) if sums.player == BOTH else range(sums.player ^ side, WIDTH, 2):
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
            worth = _worth(piece, node, first, best, values, sums, lane, side, option) if len(values) else 0.0
            most, total = max(most, worth), total + worth
            if len(sums.taken):
                sums.taken[at + option] += times * players.chances[sums.places[0, lane] + option]
            if len(sums.values):
                sums.values[at + option] += times * worth
        sums.totals[MATTERING] += times * (most - total / width >= sums.stake)
    return True


@inlined
def _worth(
    piece: Piece, node: int, decision: int, best: Players, values: Floats, sums: Sums, lane: int, side: int, option: int
) -> float:
    """The decider's chance after an option. In a secret choice, that is against the other side's mix."""
    first, value = piece.starts[node], 0.0
    if piece.kinds[node] != SECRET:
        value = values[np.uint64(piece.children[np.uint64(first + option)]), lane]
    else:
        columns = sums.widths[decision + 1]
        for other in range(sums.widths[decision + 1 - side]):
            edge = other * columns + option if side else option * columns + other
            value += best.chances[sums.places[1, lane] + other] * values[piece.children[first + edge], lane]
    return 1 - value if side else value
