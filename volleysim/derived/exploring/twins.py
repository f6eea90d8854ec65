"""Nodes that differ only in the events that are counted after them. The solver needs only one of each such family.

An argument that is kept for an event's sake, such as who served, would otherwise double its work.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from volleysim.derived.exploring.holdings import edges_of, unlinked
from volleysim.derived.exploring.marking import Marks, Shape
from volleysim.derived.exploring.order import order_of
from volleysim.derived.nodes import COUNT, LINK, READ, Ints

#: If nodes are still being told apart by what lies so many steps ahead, none are made one.
_DEPTH = 64
_HALF = np.uint64(32)


def without_twins(shape: Shape, live: Marks) -> tuple[Shape, Marks, Ints]:
    """A shape that counts nothing and leads only to each family's first node, its marks, and by node that first."""
    # A count stays where it lies on a loop with no throw or choice, which play could otherwise go round for ever.
    starts, children, _ = edges_of(shape)
    is_plain = np.repeat((shape.kinds == COUNT) | (shape.kinds >= LINK), np.diff(starts))
    plain = np.append(0, np.cumsum(is_plain))[starts].astype(np.int32), children[is_plain]
    order, skipped = order_of(*plain, np.flatnonzero(shape.kinds == COUNT).astype(np.int32)), shape.kinds == COUNT
    for first, last in order.loops.tolist():
        skipped[order.nodes[first:last]] = False
    passing = shape._replace(kinds=np.where(skipped, LINK, shape.kinds).astype(np.uint8))
    passing = passing._replace(children=unlinked(passing, shape.children), reads=unlinked(passing, shape.reads))
    firsts = np.append(_firsts(passing), -1).astype(np.int32)
    nodes, merged = np.flatnonzero(passing.kinds < LINK), 0 * live
    np.bitwise_or.at(merged, shape.places[firsts[nodes]], live[shape.places[nodes]])
    return passing._replace(children=firsts[passing.children], reads=firsts[passing.reads]), merged, firsts[:-1]


def _firsts(shape: Shape) -> NDArray[np.intp]:
    """Each node gets a hash of itself and of its children's hashes, over and over, until no more are told apart."""
    starts, children, labels = edges_of(shape)
    details = np.where(shape.kinds == READ, shape.details & 1, shape.details)
    hashes = _mixed(details.astype(np.uint64) * 256 + shape.kinds)
    salts, count = _mixed(labels.astype(np.uint64) + 1), 0
    for _ in range(_DEPTH):
        totals = np.cumsum(np.append(np.uint64(0), _mixed(hashes[children] + salts)))
        hashes = _mixed(hashes + np.diff(totals[starts]))
        if count == (count := int(np.count_nonzero(np.diff(np.sort(hashes)))) + 1):
            _, firsts, family = np.unique(hashes, return_index=True, return_inverse=True)
            return firsts[family]
    return np.arange(len(hashes))


def _mixed(numbers: NDArray[np.uint64]) -> NDArray[np.uint64]:
    for factor in 0xBF58476D1CE4E5B9, 0x94D049BB133111EB:
        numbers = (numbers ^ numbers >> _HALF) * np.uint64(factor)
    return numbers ^ numbers >> _HALF
