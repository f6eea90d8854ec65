"""The graph, multiplied out by a few pairs of held values at a time.

All of it at once would not fit in memory. Parts (see `marking.PartLinks`) that lead to one another share a piece.
Where play passes to another piece it takes an `EXIT`, and comes to a *landing* there.
"""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy import int64, uint64
from numpy.typing import NDArray

from volleysim.compiled.jit import inlined, kernel
from volleysim.derived.bundles import bundled
from volleysim.derived.exploring.marking import Shape, resolved
from volleysim.derived.exploring.order import along_the_turns, order_of
from volleysim.derived.nodes import END, FINISH, LINK, ROLL, SECRET, SWAP, Index, Indexes, Ints, Numbering

Flags: TypeAlias = NDArray[np.bool_]
EXIT = LINK


class Numbers(NamedTuple):
    decisions: Numbering
    #: Where a round or the match ends.
    endings: Numbering
    #: Where a round begins.
    entries: Numbering
    landings: Numbering


class Piece(NamedTuple):
    """Its nodes are in `Order`. An `END` has a child only if it scores nothing and play stays in the piece."""

    #: A `FINISH` is an `END` here.
    kinds: NDArray[np.uint8]
    #: A choice's decision, an `END`'s ending, an `EXIT`'s landing, or else as in the graph.
    details: Ints
    starts: Ints
    children: Ints
    #: Axes: node, and its node in the graph then its pair.
    sources: Ints
    #: Axes: loop. Its first node and the one past its last, and likewise where its own stand in `closers`.
    loops: Indexes
    #: The nodes that their loop reads before it works them out.
    closers: Ints
    #: Rows of a node and its number as an entry, or as a landing.
    entries: Ints
    landings: Ints


class PiecePlan(NamedTuple):
    """All that pieces are made from."""

    shape: Shape
    numbers: Numbers
    #: By node, as in `marking.PartLinks`.
    opening: Flags
    crossing: Flags
    #: By row of `Graph.points`.
    scoreless: Flags


class _Work(NamedTuple):
    plan: PiecePlan
    piece: Piece
    #: By part, or -1 for one of another piece.
    row_of: Ints
    #: Axes: row, the node's place. Its number in the piece plus 1.
    found: Ints


def piece_of(plan: PiecePlan, parts: Ints, nodes: int, edges: int) -> Piece:
    """These parts have so many nodes and edges."""
    shape, numbers = plan.shape, plan.numbers
    row_of, found = np.full(2 * len(shape.pairs), -1, np.int32), np.zeros((len(parts), shape.places[-1] + 1), np.int32)
    row_of[parts] = np.arange(len(parts))
    entries, landings = (_roots(some, plan.opening, parts) for some in (numbers.entries, numbers.landings))
    # Any edge may need an exit. Memory that is never written to costs nothing.
    most, none = nodes + edges, np.zeros(0, np.int32)
    details, starts, children, sources = (np.empty(size, np.int32) for size in (most, most + 1, edges, (most, 2)))
    rough = Piece(np.empty(most, np.uint8), details, starts, children, sources, none, none, entries, landings)
    count = _expand(bundled(_Work(plan, rough, row_of, found)))

    order = order_of(rough.starts[: count + 1], rough.children, np.concatenate([entries[:, 0], landings[:, 0]]))
    turns, heads = np.full(count, -1, np.int32), rough.children[rough.starts[:count][rough.kinds[:count] == SWAP]]
    turns[heads] = rough.sources[heads, 1]
    along_the_turns(rough.starts, rough.children, order, turns)

    new, closes = np.empty(count, np.int32), np.zeros(count, np.bool_)
    starts, children = np.empty(count + 1, np.int32), np.empty(rough.starts[count], np.int32)
    _renumber(rough.starts, rough.children, order.nodes, new, starts, children, closes)
    kinds, details = rough.kinds.take(order.nodes), rough.details.take(order.nodes)
    sources = rough.sources.take(order.nodes, axis=0)
    entries[:, 0], landings[:, 0] = new[entries[:, 0]], new[landings[:, 0]]
    closers = np.flatnonzero(closes).astype(np.int32)
    loops = np.column_stack([order.loops, np.searchsorted(closers, order.loops)]).astype(np.int64)
    return Piece(kinds, details, starts, children, sources, loops, closers, entries, landings)


def _roots(numbering: Numbering, opening: Flags, parts: Ints) -> Ints:
    """The entries or landings of these parts. Each row has its number twice, until the first becomes its node."""
    table = numbering.at[parts // 2]
    places = np.flatnonzero(table >= 0)
    numbers, rows = table.take(places), places // table.shape[1]
    return np.repeat(numbers[opening[numbering.nodes[numbers]] == parts[rows] % 2, None], 2, axis=1)


@kernel
def _expand(work: _Work) -> int:
    """Fill in the nodes as they are found, and return how many there are."""
    shape, numbers, opening, crossing, scoreless = work.plan
    piece, row_of, found = work.piece, work.row_of, work.found
    count = edges = done = 0
    for roots, numbering in (piece.entries, numbers.entries), (piece.landings, numbers.landings):
        for root in range(len(roots)):
            node, pair = numbering.nodes[roots[root, 1]], numbering.pairs[roots[root, 1]]
            row = row_of[2 * pair + opening[node]]
            roots[root, 0], count = _local(shape.places, found, piece.sources, int64(node), pair, row, count)
    while done < count:
        node, pair = piece.sources[done, 0], piece.sources[done, 1]
        kind, detail, first, last = shape.kinds[node], shape.details[node], shape.starts[node], shape.starts[node + 1]
        following, row = pair, row_of[2 * pair + opening[node]]
        if row < 0:
            kind, detail, last = np.uint8(EXIT), _number(numbers.landings, node, pair), first
        elif kind <= SECRET:
            detail = _number(numbers.decisions, node, pair)
        elif kind in (END, FINISH):
            last = last if kind == END and scoreless[detail] else first
            kind, detail = np.uint8(END), _number(numbers.endings, node, pair)
        piece.kinds[done], piece.details[done], piece.starts[done] = kind, detail, edges
        swaps = int64(kind == SWAP)
        own, other = shape.pairs[pair, swaps], shape.pairs[pair, 1 - swaps]
        for edge in range(uint64(first), uint64(last)):
            child, held, other_held = resolved(shape, shape.children[edge], own, other)
            if crossing[uint64(node)]:
                following = shape.pair_of[uint64(held), uint64(other_held)]
                row = row_of[uint64(2 * following + opening[uint64(child)])]
            if kind != END or row >= 0:
                number, count = _local(shape.places, found, piece.sources, child, following, row, count)
                piece.children[uint64(edges)], edges = number, edges + 1
        done += 1
    piece.starts[count] = edges
    return count


@inlined
def _local(
    places: Ints, found: Ints, sources: Ints, node: Index, pair: Index, row: Index, count: int
) -> tuple[int, int]:
    """A node's number in the piece, and how many the piece then has."""
    place = uint64(places[uint64(node)])
    if row >= 0:
        if found[uint64(row), place]:
            return found[uint64(row), place] - 1, count
        found[uint64(row), place] = count + 1
    sources[count, 0], sources[count, 1] = node, pair
    return count, count + 1


@inlined
def _number(numbering: Numbering, node: Index, pair: Index) -> np.int32:
    return np.int32(numbering.at[pair, numbering.slot_of[node]])


@kernel
def _renumber(old_starts: Ints, old: Ints, order: Ints, new: Ints, starts: Ints, children: Ints, closes: Flags) -> None:
    """Fill in each `old` node's `new` number, the edges by those, and which nodes close a loop."""
    for node in range(len(new)):
        new[uint64(order[node])] = node
    edges = uint64(0)
    for node in range(len(new)):
        starts[node], was = edges, uint64(order[node])
        for edge in range(uint64(old_starts[was]), uint64(old_starts[was + uint64(1)])):
            children[edges] = child = new[uint64(old[edge])]
            closes[uint64(child)] |= child >= node
            edges += uint64(1)
    starts[len(new)] = edges


def trapped(piece: Piece, helpless: bool) -> int:
    """A node from which the right choices keep play in its loop whatever the dice, or -1.

    With `helpless`, one from which nothing can end the round.
    """
    return _trapped(piece.kinds, piece.starts, piece.children, piece.loops, helpless, np.zeros(len(piece.kinds), bool))


@kernel
def _trapped(
    kinds: NDArray[np.uint8], starts: Ints, children: Ints, loops: Indexes, helpless: bool, stays: Flags
) -> int:
    for loop in range(len(loops)):
        first, last, changed = loops[loop, 0], loops[loop, 1], True
        for node in range(first, last):
            stays[node] = not (helpless and kinds[node] == END)
        while changed:
            changed = False
            for node in range(first, last):
                if stays[node]:
                    staying, edges = 0, starts[node + 1] - starts[node]
                    for edge in range(starts[node], starts[node + 1]):
                        staying += stays[children[edge]]
                    if staying < (edges if helpless or kinds[node] == ROLL else 1):
                        stays[node], changed = False, True
        for node in range(first, last):
            if stays[node]:
                return node
    return -1


@kernel
def find_entries(plan: PiecePlan, entries: Ints) -> None:
    """By ending, the entry that follows it. One that ends the match keeps what it has."""
    shape, numbers = plan.shape, plan.numbers
    for ending in range(len(entries)):
        node, pair = numbers.endings.nodes[ending], numbers.endings.pairs[ending]
        if shape.kinds[node] == END:
            first = shape.children[shape.starts[node]]
            child, held, other_held = resolved(shape, first, shape.pairs[pair, 0], shape.pairs[pair, 1])
            entries[ending] = _number(numbers.entries, child, shape.pair_of[held, other_held])
