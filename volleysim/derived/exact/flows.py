"""The chain's kernel: the chance of each way that a round can end, for two given strategies.

Lanes are as in `players`, so a chunk follows four rounds at once.
"""

from typing import NamedTuple

import numpy as np
from numpy import int64, uint64
from numpy.typing import NDArray

from volleysim.compiled.jit import helper, inlined, kernel
from volleysim.derived.exact.lanes import WIDTH, ZERO, Row, greatest, load, mirrored, picked, store
from volleysim.derived.exact.players import Players, look_up
from volleysim.derived.exploring.pieces import EXIT, Piece
from volleysim.derived.nodes import COUNT, END, OTHER_CHOICE, ROLL, SCORE, SECRET, SWAP, Floats, Graph, Index, Ints

MAX_SWEEPS = 100_000
#: A chance this small is dropped.
_NOTHING = 1e-19


class Flows(NamedTuple):
    """Each array's first axis is the chunk. All but `stirred` have a last axis of lanes."""

    cells: Ints
    #: The chance that the round begins at each entry, and that it comes to each landing. Following it clears them.
    begun: Floats
    landed: Floats
    #: By pair, whether it has any of those, or any `times`.
    stirred: NDArray[np.bool_]
    #: The chance of each ending, and the mean count of each event.
    ended: Floats
    events: Floats
    #: If it has any chunks, the mean times that each decision is made. Both sides of a secret one go under the first.
    times: Floats


class FlowScratch(NamedTuple):
    #: By node, the chance that waits there, and whether there is any. All 0 between rounds.
    chances: Floats
    busy: NDArray[np.bool_]
    #: Axes: side, lane. For `look_up`.
    places: Ints
    #: By decision, how many options it has.
    widths: Ints
    #: How many moves have been followed.
    moves: NDArray[np.int64]


class FlowWork(NamedTuple):
    graph: Graph
    piece: Piece
    players: Players
    flows: Flows
    scratch: FlowScratch


@kernel
def follow_chunks(work: FlowWork, first: int, last: int) -> int:
    """Follow these chunks through a piece. Returns a node to which play keeps coming back, or -1."""
    piece, flows = work.piece, work.flows
    for chunk in range(first, last):
        begins = _take_in(work, chunk, piece.entries, flows.begun[chunk])
        lands = _take_in(work, chunk, piece.landings, flows.landed[chunk])
        if not (begins or lands):
            continue
        # Children come first, so this goes down through the nodes, and round each loop while it has any chance left.
        done = len(piece.kinds)
        for loop in range(len(piece.loops) - 1, -1, -1):
            start, stop, sweeps, goes_on = piece.loops[loop, 0], piece.loops[loop, 1], 0, True
            _sweep(work, chunk, stop, done)
            while goes_on:
                _sweep(work, chunk, start, stop)
                sweeps, goes_on = sweeps + 1, False
                for at in range(piece.loops[loop, 2], piece.loops[loop, 3]):
                    closer: int = piece.closers[at]
                    goes_on |= work.scratch.busy[closer]
                    if sweeps > MAX_SWEEPS and goes_on:
                        return closer
            done = start
        _sweep(work, chunk, ZERO, done)
    return -1


@helper
def _take_in(work: FlowWork, chunk: int, roots: Ints, chances: Floats) -> bool:
    """Move the chances of these entries or landings to their nodes. Returns whether there were any."""
    sources, stirred, scratch, found = work.piece.sources, work.flows.stirred, work.scratch, False
    for at in range(len(roots)):
        node, number = roots[at, 0], roots[at, 1]
        if stirred[chunk, sources[node, 1]] and greatest(load(chances, number)):
            _add(scratch, node, load(chances, number))
            store(chances, number, 0)
            found = True
    return found


@helper
def _sweep(work: FlowWork, chunk: int, start: Index, stop: int) -> None:
    """Hand each node's chance to its children."""
    graph, piece, players, flows, scratch = work.graph, work.piece, work.players, work.flows, work.scratch
    children, busy, one, moves = piece.children, scratch.busy, uint64(1), uint64(0)
    for signed in range(stop - 1, start - 1, -1):
        node = uint64(signed)
        if not busy[node]:
            continue
        chance, busy[node] = load(scratch.chances, node), False
        store(scratch.chances, node, 0)
        if greatest(chance) <= _NOTHING:
            continue
        kind, detail = piece.kinds[node], uint64(piece.details[node])
        first, last = uint64(piece.starts[node]), uint64(piece.starts[node + one])
        moves += last - first + one
        if kind == ROLL:
            shift = uint64(graph.weight_starts[detail]) - first
            for edge in range(first, last):
                _add(scratch, children[edge], graph.weights[edge + shift] * chance)
        elif kind <= SECRET:
            if len(flows.times):
                _add_to(flows.times[chunk], detail, chance)
                flows.stirred[chunk, piece.sources[node, 1]] = True
            if kind == SECRET:
                _decide_together(work, flows.cells[chunk], node, chance)
            else:
                _decide(piece, players, flows.cells[chunk], scratch, node, chance)
        elif kind == SCORE:
            store(scratch.chances, len(busy), chance)
            for lane in range(WIDTH):
                branch = graph.branches[detail, uint64(flows.cells[chunk, lane])]
                _add_lane(scratch, children[first + uint64(branch)], lane)
        elif kind == END:
            _add_to(flows.ended[chunk], detail, chance)
        elif kind == EXIT:
            _add_to(flows.landed[chunk], detail, chance)
            flows.stirred[chunk, piece.sources[node, 1]] = True
        else:
            if kind == COUNT:
                _add_to(flows.events[chunk], detail, chance)
            _add(scratch, children[first], mirrored(chance) if kind == SWAP else chance)
    scratch.moves[0] += moves


@inlined
def _decide(piece: Piece, players: Players, cells: Ints, scratch: FlowScratch, node: uint64, chance: Row) -> None:
    """Most often each lane takes one option for certain, or all take the same mix. Either is quicker than the rest."""
    first, places, spare = piece.starts[node], scratch.places[0], uint64(len(scratch.busy))
    look_up(players, int64(piece.details[node]), int64(piece.kinds[node] == OTHER_CHOICE), cells, places)
    store(scratch.chances, spare, chance)  # From there, single lanes can be read.
    low, high, options = len(players.chances), 0, piece.starts[node + uint64(1)] - first
    for lane in range(WIDTH):
        is_used = scratch.chances[spare, lane] > 0
        low, high = min(low, places[lane]) if is_used else low, max(high, places[lane]) if is_used else high
    if low > players.certain - options and low != high:
        for lane in range(WIDTH):
            if scratch.chances[spare, lane]:
                _add_lane(scratch, piece.children[uint64(first + players.certain - places[lane])], lane)
    elif low > players.certain - options:
        _add(scratch, piece.children[uint64(first + players.certain - low)], chance)
    elif low == high:
        for option in range(options):
            _add(scratch, piece.children[uint64(first + option)], chance * players.chances[uint64(low + option)])
    else:
        for option in range(options):
            _add(scratch, piece.children[uint64(first + option)], chance * picked(players.chances, option, places))


@helper
def _decide_together(work: FlowWork, cells: Ints, node: uint64, chance: Row) -> None:
    piece, players, scratch = work.piece, work.players, work.scratch
    decision, first = piece.details[node], piece.starts[node]
    for side in range(2):
        look_up(players, decision + side, side, cells, scratch.places[side])
    columns = scratch.widths[decision + 1]
    for row in range(scratch.widths[decision]):
        share = chance * picked(players.chances, row, scratch.places[0])
        for column in range(columns):
            child = piece.children[first + row * columns + column]
            _add(scratch, child, share * picked(players.chances, column, scratch.places[1]))


@inlined
def _add_to(table: Floats, at: uint64, chance: Row) -> None:
    store(table, at, load(table, at) + chance)


@inlined
def _add(scratch: FlowScratch, node: Index, chance: Row) -> None:
    _add_to(scratch.chances, uint64(node), chance)
    scratch.busy[uint64(node)] = True


@inlined
def _add_lane(scratch: FlowScratch, node: Index, lane: int) -> None:
    """From the spare row, which follows those of the nodes."""
    scratch.chances[uint64(node), lane] += scratch.chances[uint64(len(scratch.busy)), lane]
    scratch.busy[uint64(node)] = True
