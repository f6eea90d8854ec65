"""The graph, multiplied out by a few pairs of held values at a time.

All of it at once would not fit in memory. Parts (see `marking.Survey`) that lead to one another share a piece.
Where play passes to another piece it takes an `EXIT`, and comes to a *landing* there.
"""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy import uint64
from numpy.typing import NDArray

from volleysim.compiled.jit import inlined, kernel
from volleysim.derived.exploring.marking import Shape, resolved
from volleysim.derived.exploring.order import Order, along_the_turns, order_of
from volleysim.derived.nodes import END, FINISH, LINK, ROLL, SECRET, SWAP, Index, Ints, Numbering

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
    loops: NDArray[np.int64]
    #: The nodes that their loop reads before it works them out.
    closers: Ints
    #: Rows of a node and its number as an entry, or as a landing.
    entries: Ints
    landings: Ints


class Traits(NamedTuple):
    #: By node, as in `marking.Survey`.
    opening: Flags
    crossing: Flags
    #: By row of `Graph.points`.
    scoreless: Flags


class _Found(NamedTuple):
    opening: Flags
    #: By part, or -1 for one of another piece.
    row_of: Ints
    #: Axes: row, the node's place. Its number in the piece plus 1.
    numbers: Ints


def piece_of(shape: Shape, numbers: Numbers, traits: Traits, parts: Ints, nodes: int, edges: int) -> Piece:
    """These parts have so many nodes and edges."""
    row_of = np.full(2 * len(shape.pairs), -1, np.int32)
    row_of[parts] = np.arange(len(parts))
    found = _Found(traits.opening, row_of, np.zeros((len(parts), shape.places[-1] + 1), np.int32))
    entries, landings = (_roots(some, traits.opening, parts) for some in (numbers.entries, numbers.landings))
    # Any edge may need an exit. Memory that is never written to costs nothing.
    most, none = nodes + edges, np.zeros(0, np.int32)
    rough = Piece(*_arrays(most, edges), np.zeros((0, 4), np.int64), none, entries, landings)
    count = _expand(shape, numbers, traits, found, rough)

    order = order_of(rough.starts[: count + 1], rough.children, np.concatenate([entries[:, 0], landings[:, 0]]))
    turns, heads = np.full(count, -1, np.int32), rough.children[rough.starts[:count][rough.kinds[:count] == SWAP]]
    turns[heads] = rough.sources[heads, 1]
    along_the_turns(rough.starts, rough.children, order, turns)
    piece, closes = Piece(*_arrays(count, rough.starts[count]), *rough[5:]), np.zeros(count, np.bool_)
    _renumber(rough, order, np.empty(count, np.int32), closes, piece)
    closers = np.flatnonzero(closes).astype(np.int32)
    loops = np.column_stack([order.loops, np.searchsorted(closers, order.loops)]).astype(np.int64)
    return piece._replace(loops=loops, closers=closers)


def _roots(numbering: Numbering, opening: Flags, parts: Ints) -> Ints:
    rows, slots = np.nonzero((table := numbering.at[parts // 2]) >= 0)
    numbers = table[rows, slots]
    return np.repeat(numbers[opening[numbering.nodes[numbers]] == parts[rows] % 2, None], 2, axis=1)


def _arrays(nodes: int, edges: int) -> tuple[NDArray[np.uint8], Ints, Ints, Ints, Ints]:
    details, starts, children = (np.empty(size, np.int32) for size in (nodes, nodes + 1, edges))
    return np.empty(nodes, np.uint8), details, starts, children, np.empty((nodes, 2), np.int32)


@kernel
def _expand(shape: Shape, numbers: Numbers, traits: Traits, found: _Found, piece: Piece) -> int:
    """Fill in the nodes as they are found, and return how many there are."""
    count = edges = done = 0
    for roots, numbering in (piece.entries, numbers.entries), (piece.landings, numbers.landings):
        for root in range(len(roots)):
            node, pair = numbering.nodes[roots[root, 1]], numbering.pairs[roots[root, 1]]
            roots[root, 0], count = _local(shape, found, piece, node, pair, _row(found, node, pair), count)
    while done < count:
        node, pair = piece.sources[done, 0], piece.sources[done, 1]
        kind, detail, first, last = shape.kinds[node], shape.details[node], shape.starts[node], shape.starts[node + 1]
        following, row = pair, _row(found, node, pair)
        if row < 0:
            kind, detail, last = np.uint8(EXIT), _number(numbers.landings, node, pair), first
        elif kind <= SECRET:
            detail = _number(numbers.decisions, node, pair)
        elif kind in (END, FINISH):
            last = last if kind == END and traits.scoreless[detail] else first
            kind, detail = np.uint8(END), _number(numbers.endings, node, pair)
        piece.kinds[done], piece.details[done], piece.starts[done] = kind, detail, edges
        swaps = int(kind == SWAP)
        own, other = shape.pairs[pair, swaps], shape.pairs[pair, 1 - swaps]
        for edge in range(uint64(first), uint64(last)):
            child, held, other_held = resolved(shape, shape.children[edge], own, other)
            if traits.crossing[uint64(node)]:
                following = shape.pair_of[uint64(held), uint64(other_held)]
                row = _row(found, child, following)
            if kind != END or row >= 0:
                piece.children[uint64(edges)], count = _local(shape, found, piece, child, following, row, count)
                edges += 1
        done += 1
    piece.starts[count] = edges
    return count


@inlined
def _row(found: _Found, node: Index, pair: Index) -> np.int32:
    return np.int32(found.row_of[uint64(2 * pair + found.opening[uint64(node)])])


@inlined
def _local(
    shape: Shape, found: _Found, piece: Piece, node: Index, pair: Index, row: Index, count: int
) -> tuple[int, int]:
    """A node's number in the piece, and how many the piece then has."""
    place = uint64(shape.places[uint64(node)])
    if row >= 0:
        if found.numbers[uint64(row), place]:
            return found.numbers[uint64(row), place] - 1, count
        found.numbers[uint64(row), place] = count + 1
    piece.sources[count, 0], piece.sources[count, 1] = node, pair
    return count, count + 1


@inlined
def _number(numbering: Numbering, node: Index, pair: Index) -> np.int32:
    return np.int32(numbering.at[pair, numbering.slot_of[node]])


@kernel
def _renumber(rough: Piece, order: Order, new: Ints, closes: Flags, piece: Piece) -> None:
    for node in range(len(new)):
        new[uint64(order.nodes[node])] = node
    edges = uint64(0)
    for node in range(len(new)):
        old = uint64(order.nodes[node])
        piece.kinds[node], piece.details[node], piece.starts[node] = rough.kinds[old], rough.details[old], edges
        piece.sources[node, 0], piece.sources[node, 1] = rough.sources[old, 0], rough.sources[old, 1]
        for edge in range(uint64(rough.starts[old]), uint64(rough.starts[old + uint64(1)])):
            piece.children[edges] = child = new[uint64(rough.children[edge])]
            closes[uint64(child)] |= child >= node
            edges += uint64(1)
    piece.starts[len(new)] = edges
    for roots in piece.entries, piece.landings:
        for root in range(len(roots)):
            roots[root, 0] = new[roots[root, 0]]


@kernel
def trapped(piece: Piece, helpless: bool, stays: Flags) -> int:
    """A node from which the right choices keep play in its loop whatever the dice, or -1. `stays` is all False.

    With `helpless`, one from which nothing can end the round.
    """
    for loop in range(len(piece.loops)):
        first, last, changed = piece.loops[loop, 0], piece.loops[loop, 1], True
        for node in range(first, last):
            stays[node] = not (helpless and piece.kinds[node] == END)
        while changed:
            changed = False
            for node in range(first, last):
                if stays[node]:
                    staying, edges = 0, piece.starts[node + 1] - piece.starts[node]
                    for edge in range(piece.starts[node], piece.starts[node + 1]):
                        staying += stays[piece.children[edge]]
                    if staying < (edges if helpless or piece.kinds[node] == ROLL else 1):
                        stays[node], changed = False, True
        for node in range(first, last):
            if stays[node]:
                return node
    return -1


@kernel
def find_entries(shape: Shape, numbers: Numbers, entries: Ints) -> None:
    """By ending, the entry that follows it. One that ends the match keeps what it has."""
    for ending in range(len(entries)):
        node, pair = numbers.endings.nodes[ending], numbers.endings.pairs[ending]
        if shape.kinds[node] == END:
            first = shape.children[shape.starts[node]]
            child, held, other_held = resolved(shape, first, shape.pairs[pair, 0], shape.pairs[pair, 1])
            entries[ending] = _number(numbers.entries, child, shape.pair_of[held, other_held])
