"""The order in which nodes can be worked out, and where play goes round in circles."""

from typing import NamedTuple

import numpy as np
from numpy import uint64
from numpy.typing import NDArray

from volleysim.compiled.jit import kernel
from volleysim.derived.nodes import Ints


class Order(NamedTuple):
    #: Children come before their parents, but for those that close a loop.
    nodes: Ints
    #: Axes: loop, and where in `nodes` it starts and stops. Play can come back to every node of a loop.
    loops: Ints
    #: By node, whether it is read in its loop before it is worked out.
    closes: NDArray[np.bool_]


def order_of(starts: Ints, children: Ints, roots: Ints) -> Order:
    """Of the nodes that the `roots` lead to. A node's children are `children[starts[node] : starts[node + 1]]`."""
    size = len(starts) - 1
    order = Order(np.empty(size, np.int32), np.empty((size, 2), np.int32), np.zeros(size, np.bool_))
    nodes, loops = _tarjan(starts, children, roots, order, np.zeros(size, np.int32), np.empty((5, size), np.int32))
    return Order(order.nodes[:nodes], order.loops[:loops].copy(), order.closes)


@kernel
def _tarjan(starts: Ints, children: Ints, roots: Ints, order: Order, numbers: Ints, scratch: Ints) -> tuple[int, int]:
    """Tarjan's strongly connected components, each in the order that the search left its nodes.

    A node's number is 0 until it is found, negative while it is on the path, and `placed` once it is in the order.
    """
    # All but the last are by depth: the node, its next edge, the lowest number that it leads to, and who had left then.
    path, edges, lows, marks, left = scratch[0], scratch[1], scratch[2], scratch[3], scratch[4]
    placed, found, waiting, nodes, loops = len(numbers) + 1, 0, 0, 0, 0
    for root in roots:
        depth, new = -1, -1 if numbers[root] else root
        while depth >= 0 or new >= 0:
            if new >= 0:
                found, depth = found + 1, depth + 1
                numbers[new], path[depth], edges[depth] = -found, new, starts[new]
                lows[depth], marks[depth] = found, waiting
            node, edge, low, new = path[depth], edges[depth], lows[depth], -1
            while new < 0 and edge < starts[node + 1]:
                child = children[uint64(edge)]
                number, edge = numbers[uint64(child)], edge + 1
                if number < 0:
                    order.closes[child] = True
                new, low = (new, min(low, abs(number))) if number else (child, low)
            edges[depth], lows[depth] = edge, low
            if new >= 0:
                continue
            numbers[node], left[waiting], waiting = -numbers[node], node, waiting + 1
            if low == numbers[node]:
                if order.closes[node]:
                    order.loops[loops, 0], order.loops[loops, 1] = nodes, nodes + waiting - marks[depth]
                    loops += 1
                for at in range(marks[depth], waiting):
                    order.nodes[nodes], numbers[left[at]], nodes = left[at], placed, nodes + 1
                waiting = marks[depth]
            depth -= 1
            if depth >= 0:
                lows[depth] = min(lows[depth], low)
    return nodes, loops
