"""Fusing a graph with the choices that need no coin, so that the kernel goes from throw to throw in one look-up."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from volleysim.derived.kernel import lanes
from volleysim.derived.kernel.lanes import Choices, Steps, Throws
from volleysim.derived.nodes import (
    COUNT,
    END,
    OTHER_CHOICE,
    READ,
    ROLL,
    SCORE,
    SECRET,
    START,
    SWAP,
    Graph,
    Ints,
    Strategy,
)
from volleysim.derived.tables.strategy import distinct_rows

#: The most entries of each kind of table. What does not fit is left to be walked, which gives the same matches.
MAX_ENTRIES = 1 << 23
#: The most ways to fall of throws that are joined.
_MAX_JOINED = 1 << 16
#: The most nodes that one change, or one look-up by a register, passes.
_LONGEST_RUN = 8

#: The seats' strategies, or just one that both play.
Seats: TypeAlias = tuple[Strategy, ...]


class _Block(NamedTuple):
    """Some nodes, and in a row for each, the node that each way for the dice to fall leads to."""

    nodes: NDArray[np.intp]
    landings: Ints


class _Register(NamedTuple):
    """Where the nodes that look at a register lead."""

    #: By node, its row, or -1.
    row_of: Ints
    #: Axes: row, the register's value.
    children: Ints

    def landings(self, nodes: NDArray[np.intp]) -> Ints:
        """Axes: one of `nodes`, value. The first node from there on that the register does not settle."""
        values = np.arange(self.children.shape[1])
        found = np.repeat(nodes.astype(np.int32)[:, None], len(values), axis=1)
        going = np.flatnonzero(self.row_of[nodes] >= 0)
        found[going] = self.children[self.row_of[nodes[going]]]
        for _ in range(_LONGEST_RUN):
            rows = self.row_of[found[going]]
            moving = (rows >= 0).any(axis=1)
            going, rows = going[moving], rows[moving]
            found[going] = np.where(rows >= 0, self.children[rows, values], found[going])
        return found


def shortened(graph: Graph, deciding: Ints, seats: Seats) -> Graph:
    """The graph with every edge led past the nodes that always go one way. `deciding` is each decision's node."""
    child, firsts = np.where(graph.kinds == START, 0, -1), np.flatnonzero(np.diff(deciding, prepend=-1))
    if len(deciding):
        options = [
            np.where((seat.rows == seat.rows[:, :1]).all(axis=1), seat.rows[:, 0], -1)[seat.row_of] for seat in seats
        ]
        lowest, highest = (way.reduceat(way.reduce(options), firsts) for way in (np.minimum, np.maximum))
        child[deciding[firsts]] = np.where((lowest == highest) & (graph.kinds[deciding[firsts]] != SECRET), lowest, -1)
    onward, passed = np.arange(len(child), dtype=np.int32), np.flatnonzero(child >= 0)
    onward[passed] = graph.children[graph.starts[passed] + child[passed]]
    # A read that cannot come up may lead anywhere.
    reads = np.where(graph.reads < 0, graph.reads.max(axis=1, keepdims=True, initial=0), graph.reads)
    for _ in range(_LONGEST_RUN):
        onward = onward[onward]
    return graph._replace(children=onward[graph.children], reads=onward[reads], root=int(onward[graph.root]))


def fused(graph: Graph, throws: Throws, choices: Choices, deciding: Ints, seats: Seats) -> Steps:
    count, changing = len(graph.kinds), np.flatnonzero(np.isin(graph.kinds, (END, SWAP, COUNT)))
    closing, idle = count, count + 1
    # Until it is given a quicker way, every node is walked.
    places, details = (
        np.tile(np.arange(count + 2, dtype=np.int32) | lanes.WALKING, 2),
        np.zeros(2 * count + 4, np.int32),
    )
    choosing = np.flatnonzero(graph.kinds <= OTHER_CHOICE)
    places[choosing], details[choosing] = (
        choosing | lanes.CHOOSING,
        2 * choices.slot_of[choosing] + graph.kinds[choosing],
    )
    events, afters = np.zeros((2, count + 2), np.int32)
    details[changing], events[changing], following = _changes(graph, changing)
    places[closing], places[idle], details[idle], afters[closing] = closing | lanes.CHANGING, idle, 1, idle

    layers, by_layer = _by_layer(graph, choices, deciding, seats)
    blocks = [_Block(changing, following[:, None]), *_runs(graph, throws)]
    registers, looked_up = _looked_up(blocks, {lanes.LAYER: by_layer, **_by_held(graph)}, count)
    afters[changing] = blocks[0].landings[:, 0]
    places[changing] = changing | registers[0] << lanes.REGISTER_SHIFT | lanes.CHANGING
    runs, start = [np.arange(count + 2, dtype=np.int32)], count + 2
    for (nodes, landings), register in zip(blocks[1:], registers[1:], strict=True):
        runs.append(np.column_stack([nodes + count + 2, landings]).astype(np.int32))
        starts = start + 1 + runs[-1].shape[1] * np.arange(len(nodes))
        places[nodes], details[nodes] = starts | register << lanes.REGISTER_SHIFT, landings.shape[1]
        start += runs[-1].size

    states = places.view(np.uint32).astype(np.uint64) << np.uint64(32) | details.view(np.uint32)
    one_way_on = len(np.unique(afters[changing])) == 1 and not registers[0].any()
    return Steps(
        states=np.concatenate([states, states[looked_up]]),
        runs=np.concatenate(runs, axis=None),
        afters=afters,
        events=events,
        only_after=int(afters[changing[0]]) if one_way_on else -1,
        layers=layers,
        scored=len(graph.branches) + len(layers) > 0 or bool(choices.columns.any()),
        holds=len(choices.pair_of) > 1,
    )


def _changes(graph: Graph, at: NDArray[np.intp]) -> tuple[Ints, Ints, Ints]:
    """From each of these nodes, up to one count, one end and the swaps around them: the change, its event plus 1, and
    the node that follows.
    """
    change, event = np.zeros((2, len(at)), np.int32)
    points, at = graph.points & (1 << lanes.POINT_BITS) - 1, at.copy()
    for _ in range(_LONGEST_RUN):
        kind, detail, round_is_on = graph.kinds[at], graph.details[at], change & lanes.ENDS == 0
        counts, ends = (kind == COUNT) & (event == 0) & round_is_on, (kind == END) & round_is_on
        event[counts], swapped = detail[counts] + 1, change[ends] // lanes.SWAPS
        change[ends] |= (
            lanes.ENDS | points[detail[ends], swapped] | points[detail[ends], 1 - swapped] << lanes.POINT_BITS
        )
        change[kind == SWAP] ^= lanes.SWAPS
        passed = counts | ends | (kind == SWAP)
        at[passed] = graph.children[graph.starts[at[passed]]]
    return change, event, at.astype(np.int32)


def _runs(graph: Graph, throws: Throws) -> Iterator[_Block]:
    """The throws that have room, smallest first. One that always leads to throws of one size is joined with them,
    since multiplying and shifting makes that the same dice from the same word.
    """
    rolling, room, blocks = np.flatnonzero(graph.kinds == ROLL), MAX_ENTRIES, []
    ways, first_rank, first_place = throws.parts[graph.details[rolling]].T
    # By node: the block that has its throw alone, and its row there. Like dice have the same first rank.
    size_of, start_of, alone = (
        np.zeros(len(graph.kinds), np.int32),
        np.zeros(len(graph.kinds), np.int32),
        [np.zeros(0, np.int32)],
    )
    for size, rank in np.unique(np.column_stack([ways, first_rank]), axis=0).tolist():
        own = np.flatnonzero(first_rank == rank)[: room // size]
        nodes, ranks = rolling[own], throws.ranks[rank : rank + size]
        children = throws.places[first_place[own, None] + np.arange(ranks.max() + 1)]
        blocks.append(_Block(nodes, graph.children[graph.starts[nodes, None] + children].take(ranks, axis=1)))
        size_of[nodes], start_of[nodes] = size, MAX_ENTRIES - room + size * np.arange(len(nodes))
        alone.append(blocks[-1].landings.ravel())
        room -= len(alone[-1])
    plain, room = np.concatenate(alone), MAX_ENTRIES
    while blocks:
        nodes, landings = blocks.pop()
        sizes = size_of[landings]
        sizes = sizes[:, 0] * (sizes == sizes[:, :1]).all(axis=1)
        for size in np.unique(sizes[sizes > 0]).tolist():
            joined = size * landings.shape[1]
            own = np.flatnonzero(sizes == size)[: room // joined * (joined <= _MAX_JOINED)]
            following = sliding_window_view(plain, size)[start_of[landings[own]]]
            if len(own):
                blocks.append(_Block(nodes[own], following.reshape(-1, joined)))
            sizes[own], room = -1, room - following.size
        yield _Block(nodes[sizes >= 0], landings[sizes >= 0])


def _by_held(graph: Graph) -> dict[int, _Register]:
    rows, sides = np.divmod(graph.details, 2)
    return {
        lanes.HELD + side: _Register(np.where((graph.kinds == READ) & (sides == side), rows, -1), graph.reads)
        for side in range(2)
    }


def _by_layer(graph: Graph, choices: Choices, deciding: Ints, seats: Seats) -> tuple[Ints, _Register]:
    """Each cell's layer for each seat of side 0, and the nodes that the layer settles: looks at the score and, in a
    game where nothing is held, choices. A choice that needs a coin in some layer leads back to itself there.
    """
    reading, row_of = np.flatnonzero(graph.kinds == SCORE), np.full(len(graph.kinds), -1, np.int32)
    decisions = np.zeros(0, np.intp)
    if len(choices.decisions) == 1:
        sure = np.logical_or.reduce([(seat.rows >= 0).any(axis=1)[seat.row_of] for seat in seats])
        # Those that always go one way have been passed already, so no edge leads to them.
        reached = np.isin(deciding, np.append(graph.children, graph.reads))
        decisions = np.flatnonzero(sure & reached & (graph.kinds[deciding] != SECRET))
    choosing = deciding[decisions]
    nodes, none = np.append(reading, choosing), (np.zeros(0, np.int32), _Register(row_of, np.zeros((0, 1), np.int32)))
    if not len(nodes):
        return none
    ways = [*(choices.columns if len(choosing) else ()), *(graph.branches if len(reading) else ())]
    cells, kind_of = distinct_rows(np.column_stack(ways))
    seatings = len(choices.rows) if len(choosing) else 1
    if len(nodes) * len(cells) * seatings > MAX_ENTRIES:
        return none
    by_seating = []
    for seating in range(seatings):
        seat = (seating ^ graph.kinds[choosing]) % seatings
        numbers = choices.numbers[choices.rows[seat, decisions][:, None] + choices.columns[:, cells][seat]]
        by_seating.append(
            np.vstack([graph.branches[:, cells][graph.details[reading]], numbers]) if len(reading) else numbers
        )
    options = np.hstack(by_seating)
    children = np.where(options < 0, nodes[:, None], graph.children[graph.starts[nodes, None] + options.clip(0)])
    row_of[nodes] = np.arange(len(nodes))
    layers = kind_of[:, None] + len(cells) * (np.arange(2, dtype=np.int32) % seatings)
    return layers.ravel(), _Register(row_of, children.astype(np.int32))


def _looked_up(blocks: list[_Block], registers: dict[int, _Register], count: int) -> tuple[list[Ints], Ints]:
    """Give each run the register that settles some of its landings, and turn those into places in `Steps.states`.
    Returns the registers of each block's runs, and the nodes whose states are to follow the first `2 * (count + 2)`.
    """
    register_of = np.zeros(count, np.int8)
    for number, register in registers.items():
        register_of[register.row_of >= 0] = number
    chosen = [register_of[block.landings].max(axis=1).astype(np.int32) for block in blocks]
    tables, start = [np.zeros(0, np.int32)], 2 * (count + 2)
    for number, register in registers.items():
        runs, is_landing = [own == number for own in chosen], np.zeros(count, np.bool_)
        for block, own in zip(blocks, runs, strict=True):
            is_landing[block.landings[own]] = True
        nodes, values, place_of = (
            np.flatnonzero(is_landing),
            register.children.shape[1],
            np.arange(count, dtype=np.int32),
        )
        fits = 0 < len(nodes) * values <= MAX_ENTRIES
        if fits:
            table = register.landings(nodes)
            # Landings that are played alike share a row, which keeps the table in the processor's cache.
            distinct, row_of = distinct_rows(table)
            place_of[nodes] = start + values * row_of
            tables.append(table[distinct].ravel())
            start += len(tables[-1])
        for block, own, numbers in zip(blocks, runs, chosen, strict=True):
            block.landings[own], numbers[own] = place_of[block.landings[own]], number if fits else lanes.NOTHING
    return chosen, np.concatenate(tables)
