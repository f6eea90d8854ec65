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


def order_of(starts: Ints, children: Ints, roots: Ints) -> Order:
    """Of the nodes that the `roots` lead to. A node's children are `children[starts[node] : starts[node + 1]]`."""
    size = len(starts) - 1
    order, numbers = Order(np.empty(size, np.int32), np.empty((size, 2), np.int32)), np.zeros(size, np.int32)
    nodes, loops = _tarjan(starts, children, roots, order, numbers, np.zeros(size, bool), np.empty((5, size), np.int32))
    return Order(order.nodes[:nodes], order.loops[:loops].copy())


def along_the_turns(starts: Ints, children: Ints, order: Order, turns: Ints) -> None:
    """Reorder each loop so that one sweep carries a value through both sides' turns, and not through half of each.

    `turns` is by node: -1, or for one at which a turn begins, a number that the two sides do not share.
    """
    _reorder(starts, children, order, turns, np.zeros(len(turns), bool), np.empty((3, len(turns)), np.int32))


@kernel
def _tarjan(
    starts: Ints, children: Ints, roots: Ints, order: Order, numbers: Ints, closes: NDArray[np.bool_], scratch: Ints
) -> tuple[int, int]:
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
            node, edge, low, new = uint64(path[depth]), uint64(edges[depth]), lows[depth], -1
            last = uint64(starts[node + uint64(1)])
            while edge < last:
                child, edge = children[edge], edge + uint64(1)
                number = numbers[uint64(child)]
                if not number:
                    new = child
                    break
                closes[uint64(child)] |= number < 0
                low = min(low, abs(number))
            edges[depth], lows[depth] = edge, low
            if new >= 0:
                continue
            numbers[node], left[waiting], waiting = -numbers[node], node, waiting + 1
            if low == numbers[node]:
                if closes[node]:
                    order.loops[loops, 0], order.loops[loops, 1] = nodes, nodes + waiting - marks[depth]
                    loops += 1
                for at in range(marks[depth], waiting):
                    order.nodes[nodes], numbers[left[at]], nodes = left[at], placed, nodes + 1
                waiting = marks[depth]
            depth -= 1
            if depth >= 0:
                lows[depth] = min(lows[depth], low)
    return nodes, loops


@kernel
def _reorder(starts: Ints, children: Ints, order: Order, turns: Ints, open_: NDArray[np.bool_], scratch: Ints) -> None:
    """A search from each beginning of a turn, one side's first, that never goes on into another turn."""
    path, edges, heads = scratch[0], scratch[1], scratch[2]
    for loop in range(len(order.loops)):
        placed, last, count = order.loops[loop, 0], order.loops[loop, 1], 0
        for node in order.nodes[placed:last]:
            open_[node], heads[count] = turns[node] < 0, node
            count += turns[node] >= 0
        for node in order.nodes[placed : placed if count else last]:
            open_[node] = False
        for at in range(2 * count):
            head = heads[at % count]
            depth = 0 if (turns[head] == turns[heads[0]]) == (at < count) else -1
            path[0], edges[0] = head, starts[head]
            while depth >= 0:
                edge, stop = uint64(edges[depth]), uint64(starts[path[depth] + 1])
                while edge < stop and not open_[uint64(children[edge])]:
                    edge += uint64(1)
                if edge < stop:
                    child, edges[depth], depth = children[edge], edge, depth + 1
                    open_[child], path[depth], edges[depth] = False, child, starts[child]
                else:
                    order.nodes[placed], placed, depth = path[depth], placed + 1, depth - 1
