"""The template, times each pair of held values that can come up in it."""

from typing import Any, NamedTuple

import numpy as np
from numpy import int64, uint64
from numpy.typing import NDArray

from volleysim.compiled.fastdice import mix
from volleysim.compiled.jit import inlined, kernel
from volleysim.derived.nodes import LINK, READ, SWAP, Ints

#: A node's key is its template node, then the numbers of what sides 0 and 1 hold, in this many bits each.
HELD_BITS = 16
HELD_MASK = (1 << HELD_BITS) - 1
#: The places of `Product.counts`.
NODES, MISSING, TROUBLE = range(3)
#: In place of a template node that goes round in circles.
NO_TROUBLE, FULL = -1, -2
_LONGEST_DETOUR = 1 << 20


class Shape(NamedTuple):
    """The template's arrays."""

    kinds: NDArray[np.uint8]
    details: Ints
    starts: Ints
    children: Ints
    #: In order: a `READ` node above the number of a value. And the child for each.
    reads: NDArray[np.int64]
    read_children: Ints


class Product(NamedTuple):
    keys: NDArray[np.int64]
    starts: Ints
    #: -1 until it is known.
    children: Ints
    #: The nodes by their keys' hashes, or -1. Its length is a power of 2.
    slots: Ints
    counts: NDArray[np.int64]


@kernel
def expand(shape: Shape, product: Product, nodes: NDArray[np.int64], missing: NDArray[np.int64]) -> None:
    """Find the children of `nodes`. A row of `missing` gets each node that waits for a read, and that read."""
    counts = product.counts
    counts[MISSING] = 0
    for node in nodes:
        key = product.keys[node]
        source, held, other = key >> 2 * HELD_BITS, key >> HELD_BITS & HELD_MASK, key & HELD_MASK
        if shape.kinds[source] == SWAP:
            held, other = other, held
        for at in range(product.starts[node + 1] - product.starts[node]):
            edge = product.starts[node] + at
            if product.children[edge] >= 0:
                continue
            found = _resolved(shape, counts, int64(shape.children[shape.starts[source] + at]), held, other)
            if found >= 0:
                product.children[edge] = _numbered(shape, product, found)
            else:
                missing[counts[MISSING], 0], missing[counts[MISSING], 1] = node, -1 - found
                counts[MISSING] += 1
            if counts[TROUBLE] != NO_TROUBLE:
                return


@kernel
def fill_slots(product: Product) -> None:
    for node in range(product.counts[NODES]):
        product.slots[_slot(product, product.keys[node])] = node


@inlined
def _resolved(shape: Shape, counts: NDArray[np.int64], source: Any, held: int, other: int) -> int:
    """The key of the first real node from `source` on, or `-1 - read` for a read that has not been explored."""
    for _ in range(_LONGEST_DETOUR):
        kind, detail = shape.kinds[source], int(shape.details[source])
        if kind < LINK:
            return int((source << HELD_BITS | held) << HELD_BITS | other)
        if kind == READ:
            read, low, high = source << HELD_BITS | (other if detail else held), 0, len(shape.reads)
            while low < high:
                middle = (low + high) >> 1
                low, high = (middle + 1, high) if shape.reads[middle] < read else (low, middle)
            if low == len(shape.reads) or shape.reads[low] != read:
                return int(-1 - read)
            source = int(shape.read_children[low])
        else:
            if kind != LINK:
                held, other = (held, detail >> 1) if detail & 1 else (detail >> 1, other)
            source = int(shape.children[shape.starts[source]])
    counts[TROUBLE] = source
    return -1


@inlined
def _numbered(shape: Shape, product: Product, key: int) -> int:
    slot = _slot(product, key)
    if product.slots[slot] < 0:
        node, source = product.counts[NODES], key >> 2 * HELD_BITS
        first = product.starts[node]
        last = first + shape.starts[source + 1] - shape.starts[source]
        if node == len(product.keys) or last > len(product.children):
            product.counts[TROUBLE] = FULL
            return 0
        product.keys[node], product.starts[node + 1], product.slots[slot] = key, last, node
        for edge in range(first, last):
            product.children[edge] = -1
        product.counts[NODES] += 1
    return int(product.slots[slot])


@inlined
def _slot(product: Product, key: int) -> int:
    mask = len(product.slots) - 1
    slot = int64(mix(uint64(key))) & mask
    while product.slots[slot] >= 0 and product.keys[product.slots[slot]] != key:
        slot = (slot + 1) & mask
    return int(slot)
