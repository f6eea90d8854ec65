"""Fusing a graph with the choices that need no coin, so that the kernel goes from throw to throw in one look-up."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from volleysim.compiled.splitmix import WORD_CAPACITY
from volleysim.compiled.vectors import LANES
from volleysim.derived.distinct import distinct_rows
from volleysim.derived.kernel import lanes
from volleysim.derived.kernel.lanes import Steps, Throws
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
    WRITE,
    Floats,
    Graph,
    Ints,
    Strategy,
)

#: The most entries of each kind of table. What does not fit is left to be walked, which gives the same matches.
MAX_ENTRIES = 1 << 23
#: The most ways to fall of throws that are joined.
_MAX_JOINED = 1 << 16
#: The most nodes that one change, or one look-up by a register, passes.
_LONGEST_RUN = 8
#: A round of more nodes than this is taken to need many words.
_DEEPEST = 24

#: The seats' strategies, or just one that both play.
Seats: TypeAlias = tuple[Strategy, ...]


class _Block(NamedTuple):
    """Some nodes, and in a row for each, the nodes that its step can lead to."""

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
        found, going = self.children[self.row_of[nodes]], np.arange(len(nodes))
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


def fused(graph: Graph, throws: Throws, slot_of: Ints, deciding: Ints, seats: Seats) -> Steps:
    """`graph` has been `shortened`."""
    kinds, count = graph.kinds, len(graph.kinds)
    changing = np.flatnonzero(np.isin(kinds, (END, SWAP, COUNT, WRITE)))
    choosing = np.flatnonzero(kinds <= OTHER_CHOICE)
    ending, idle, widths = count, count + 1, np.diff(graph.starts)[choosing]
    # Until it is given a run, every node is walked.
    places, details = np.arange(count + 2, dtype=np.int32) | lanes.WALKING, np.zeros(count + 2, np.int32)
    places[idle], details[idle], details[choosing] = idle - 1, 1, 2 * slot_of[choosing] + kinds[choosing]
    waits_for = np.zeros(count + 2, np.int32)
    waits_for[changing], waits_for[ending], waits_for[choosing] = lanes.CHANGING, lanes.CHANGING, lanes.CHOOSING

    details[changing], effects, following = _changes(graph, changing)
    blocks = [_Block(np.append(changing, ending), np.append(following, np.int32(idle))[:, None])]
    for width in np.unique(widths).tolist():
        nodes = choosing[widths == width]
        blocks.append(_Block(nodes, graph.children[graph.starts[nodes, None] + np.arange(width)]))
    spent = _most_spent(graph, throws)
    for block in _throws(graph, throws, spent):
        blocks.append(block)
        details[block.nodes] = block.landings.shape[1]
    layers, by_layer = _by_layer(graph, deciding, seats)
    registers, looked_up = _looked_up(blocks, {lanes.LAYER: by_layer, **_by_held(graph)}, count + 2)

    runs, start, afters = [np.arange(count + 2, dtype=np.int32)], count + 2, blocks[0].landings[:-1]
    effects = np.vstack([effects, (0, lanes.OFFSET * LANES, 0)])
    blocks[0] = _Block(blocks[0].nodes, np.hstack([blocks[0].landings, effects]))
    for (nodes, entries), register in zip(blocks, registers, strict=True):
        runs.append(np.column_stack([nodes.astype(np.int32), entries]))
        starts = start + (1 + entries.shape[1]) * np.arange(len(nodes))
        places[nodes], start = waits_for[nodes] | register << lanes.REGISTER_SHIFT | starts, start + runs[-1].size
    states, holds = places.view(np.uint32).astype(np.uint64) << np.uint64(32) | details.view(np.uint32), WRITE in kinds
    all_runs = np.concatenate(runs, axis=None, dtype=np.int32)
    return Steps(
        states=np.concatenate([states, states[looked_up]]),
        runs=all_runs,
        short_runs=all_runs[: None if idle < 1 << 16 else 0].astype(np.uint16),
        only_after=-1 if holds or registers[0].any() or len(np.unique(afters)) != 1 else int(afters[0, 0]),
        layers=layers,
        scored=len(graph.branches) + len(layers) > 0 or any(seat.rows.shape[1] > 1 for seat in seats),
        holds=holds,
        overdraws=bool(spent.max() > WORD_CAPACITY),
    )


def _changes(graph: Graph, nodes: NDArray[np.intp]) -> tuple[Ints, Ints, Ints]:
    """From each of these nodes, up to one count, one write, one end and the swaps around them: the change's DETAIL,
    the rest of its run, and the node that follows.
    """
    change, event, side, value = np.zeros((4, len(nodes)), np.int32)
    points = graph.points & (1 << lanes.POINT_BITS) - 1
    at, written = nodes.astype(np.int32), np.zeros(len(nodes), np.bool_)
    for _ in range(_LONGEST_RUN):
        kind, detail, round_is_on = graph.kinds[at], graph.details[at], change & lanes.ENDS == 0
        counts, ends = (kind == COUNT) & (event == 0) & round_is_on, (kind == END) & round_is_on
        writes, swaps = (kind == WRITE) & ~written, kind == SWAP
        # The kernel scores, then swaps, then writes.
        own, other = (points[detail[ends], one ^ change[ends] // lanes.SWAPS] for one in range(2))
        change[ends] |= lanes.ENDS | own | other << lanes.POINT_BITS
        change[swaps] ^= lanes.SWAPS
        side[swaps] ^= 1
        event[counts], written[writes] = detail[counts] + 1, True
        value[writes], side[writes] = np.divmod(detail[writes], 2)
        passed = counts | ends | writes | swaps
        at[passed] = graph.children[graph.starts[at[passed]]]
    row = np.where(written, lanes.HELD + side, lanes.OFFSET)
    return change, np.column_stack([event * LANES, row * LANES, value]), at


def _most_spent(graph: Graph, throws: Throws) -> Floats:
    """By node: the most ways to fall that its round can have drawn by the time that it is left. 0 if it is never
    reached, and infinite if that is hard to say.
    """
    ways, degrees, rolling = np.ones(len(graph.kinds)), np.diff(graph.starts), graph.kinds == ROLL
    ways[rolling], spent, ending = throws.parts[graph.details[rolling], 0], np.zeros(len(ways)), graph.kinds == END
    for _ in range(0 if READ in graph.kinds else _DEEPEST):
        before = np.zeros(len(ways))
        before[graph.root] = 1
        np.maximum.at(before, graph.children, np.where(ending, spent > 0, spent).repeat(degrees))
        spent, last = np.minimum(before * ways, 2.0 * WORD_CAPACITY), spent
        if np.array_equal(spent, last):
            return spent
    return np.full(len(ways), np.inf)


def _throws(graph: Graph, throws: Throws, spent: Floats) -> Iterator[_Block]:
    """The throws that have room, smallest first. One that always leads to throws of one size, on the same word, is
    joined with them: multiplying and shifting makes that the same dice.
    """
    rolling, room, blocks = np.flatnonzero((graph.kinds == ROLL) & (spent > 0)), MAX_ENTRIES, []
    ways, first_rank, first_place = throws.parts[graph.details[rolling]].T
    # By node: the size of its throw alone, and where that starts among the others.
    (size_of, start_of), alone = np.zeros((2, len(graph.kinds)), np.int32), [np.zeros(0, np.int32)]
    for at in sorted(np.unique(first_rank, return_index=True)[1], key=ways.__getitem__):
        size, rank = int(ways[at]), first_rank[at]
        own = np.flatnonzero(first_rank == rank)[: room // size]
        nodes, ranks = rolling[own], throws.ranks[rank : rank + size]
        children = throws.places[first_place[own, None] + np.arange(ranks.max() + 1)]
        blocks.append(_Block(nodes, graph.children[graph.starts[nodes, None] + children].take(ranks, axis=1)))
        size_of[nodes], start_of[nodes] = size, MAX_ENTRIES - room + size * np.arange(len(nodes))
        alone.append(blocks[-1].landings.ravel())
        room -= len(alone[-1])
    plain, room, size_of[spent > WORD_CAPACITY] = np.concatenate(alone), MAX_ENTRIES, 0
    while blocks:
        nodes, landings = blocks.pop()
        sizes = size_of[landings]
        sizes = np.where((sizes == sizes[:, :1]).all(axis=1), sizes[:, 0], 0)
        for size in np.unique(sizes[(sizes > 0) & (sizes <= _MAX_JOINED // landings.shape[1])]).tolist():
            joined = size * landings.shape[1]
            own = np.flatnonzero(sizes == size)[: room // joined]
            onward = sliding_window_view(plain, size)[start_of[landings[own]]]
            blocks.append(_Block(nodes[own], onward.reshape(-1, joined)))
            sizes[own], room = -1, room - len(own) * joined
        yield _Block(nodes[sizes >= 0], landings[sizes >= 0])


def _by_held(graph: Graph) -> dict[int, _Register]:
    rows, sides = np.divmod(graph.details, 2)
    return {
        lanes.HELD + side: _Register(np.where((graph.kinds == READ) & (sides == side), rows, -1), graph.reads)
        for side in range(2)
    }


def _by_layer(graph: Graph, deciding: Ints, seats: Seats) -> tuple[Ints, _Register]:
    """Each cell's layer for each seat of side 0, and the nodes that the layer settles: looks at the score and, in a
    game where nothing is held, choices. A choice that needs a coin in some layer leads back to itself there.
    """
    reading, row_of = np.flatnonzero(graph.kinds == SCORE), np.full(len(graph.kinds), -1, np.int32)
    decisions = np.zeros(0, np.intp)
    if WRITE not in graph.kinds:
        sure = np.max([seat.rows.max(axis=1)[seat.row_of] for seat in seats], axis=0) >= 0
        # Those that always go one way have been passed already, so no edge leads to them.
        reached = np.isin(deciding, np.append(graph.children, graph.reads))
        decisions = np.flatnonzero(sure & reached & (graph.kinds[deciding] != SECRET))
    nodes, sides = np.append(reading, deciding[decisions]), graph.kinds[deciding[decisions], None]
    none = np.zeros(0, np.int32), _Register(row_of, np.zeros((0, 1), np.int32))
    if not len(nodes):
        return none
    seats = seats if len(decisions) else seats[:1]
    cells, kind_of = distinct_rows(np.column_stack([*(seat.column_of for seat in seats), *graph.branches]))
    if len(nodes) * len(cells) * len(seats) > MAX_ENTRIES:
        return none
    numbers = [seat.rows[seat.row_of[decisions]][:, seat.column_of[cells]] for seat in seats]
    options = np.hstack([np.where(sides, numbers[-1 - seat], numbers[seat]) for seat in range(len(seats))])
    if len(reading):
        options = np.vstack([np.tile(graph.branches[:, cells][graph.details[reading]], len(seats)), options])
    children = np.where(options < 0, nodes[:, None], graph.children[graph.starts[nodes, None] + options.clip(0)])
    row_of[nodes] = np.arange(len(nodes))
    # The most usual layers come last, where rows are cut short.
    order = np.argsort((options == np.median(options, axis=1, keepdims=True)).sum(axis=0))
    layers = kind_of[:, None] + len(cells) * (np.arange(2, dtype=np.int32) % len(seats))
    return order.argsort().astype(np.int32)[layers.ravel()], _Register(row_of, children.astype(np.int32)[:, order])


def _looked_up(blocks: list[_Block], registers: dict[int, _Register], count: int) -> tuple[list[Ints], Ints]:
    """Give each run the register that settles some of its landings, and turn those into places in `Steps.states`.
    Returns the registers of each block's runs, and the nodes whose states are to follow the first `count`.
    """
    register_of = np.zeros(count, np.int8)
    for number, register in registers.items():
        register_of[np.flatnonzero(register.row_of >= 0)] = number
    chosen = [register_of[block.landings].max(axis=1).astype(np.int32) for block in blocks]
    tables, start = [np.zeros(0, np.int32)], count
    for number, register in registers.items():
        runs, is_landing = [own == number for own in chosen], np.zeros(count, np.bool_)
        for block, own in zip(blocks, runs, strict=True):
            is_landing[block.landings[own]] = True
        nodes, landing_of = np.flatnonzero(is_landing), np.arange(count, dtype=np.int32)
        nodes = nodes[register.row_of[nodes] >= 0][: MAX_ENTRIES // 2 // register.children.shape[1]]
        table = register.landings(nodes)
        distinct, row_of = distinct_rows(table)
        entries, logarithms = _cut_short(table[distinct])
        lengths = 1 << logarithms
        landing_of[nodes] = (logarithms << lanes.LENGTH_SHIFT | start + lengths.cumsum() - lengths)[row_of]
        tables.append(entries)
        start += len(entries)
        for block, own in zip(blocks, runs, strict=True):
            block.landings[own] = landing_of[block.landings[own]]
    return chosen, np.concatenate(tables)


def _cut_short(table: Ints) -> tuple[Ints, NDArray[np.int64]]:
    """Each row up to a power of 2 of entries, past which they would all be as the last. And those powers."""
    needed = ((table != table[:, -1:]) * np.arange(1, table.shape[1] + 1, dtype=np.int32)).max(axis=1)
    logarithms = np.frexp(needed)[1].astype(np.int64)
    rows = np.arange(len(table)).repeat(1 << logarithms)
    columns = np.arange(len(rows)) - np.searchsorted(rows, np.arange(len(table)))[rows]
    return table[rows, columns.clip(max=table.shape[1] - 1)], logarithms
