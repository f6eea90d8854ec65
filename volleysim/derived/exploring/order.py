"""The order in which nodes can be worked out, and where play goes round in circles."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from volleysim.compiled.jit import inlined, kernel
from volleysim.derived.nodes import END, OTHER_POINTS, POINTS, ROLL, SCORE, SWAP, Graph, Ints

#: Which ends of rounds are followed: none, those that score nothing, or all.
NO_ENDS, SCORELESS_ENDS, ALL_ENDS = range(3)


class Order(NamedTuple):
    #: Children come before their parents, but for those that close a loop.
    nodes: Ints
    #: Axes: loop, and where in `nodes` it starts and stops. Play can come back to every node of a loop.
    loops: Ints
    #: By node, whether it is read in its loop before it is worked out.
    closes: NDArray[np.bool_]


def order_of(graph: Graph, ends: int, cells: Ints | None = None) -> Order:
    """Of the nodes that the entries lead to; with `cells`, through only the branches that those scores select."""
    size = len(graph.kinds)
    order = Order(np.empty(size, np.int32), np.empty((size, 2), np.int32), np.zeros(size, np.bool_))
    nodes, loops = _tarjan(
        graph, ends, graph.entries[:0] if cells is None else cells, order, np.zeros((6, size), np.int32)
    )
    return Order(order.nodes[:nodes], order.loops[:loops].copy(), order.closes)


@kernel
def _tarjan(graph: Graph, ends: int, cells: Ints, order: Order, scratch: Ints) -> tuple[int, int]:
    """Tarjan's strongly connected components, each in the order that the search left its nodes."""
    # A node's number is 0 until it is found, negative while it is on the path, and `placed` once it is in the order.
    numbers, lows, path, tried, marks, left = scratch[0], scratch[1], scratch[2], scratch[3], scratch[4], scratch[5]
    placed, found, waiting, nodes, loops = len(numbers) + 1, 0, 0, 0, 0
    for entry in graph.entries:
        depth, child = -1, entry
        while depth >= 0 or not numbers[entry]:
            if child >= 0 and not numbers[child]:
                found, depth = found + 1, depth + 1
                numbers[child], lows[child], path[depth], tried[depth], marks[depth] = -found, found, child, 0, waiting
            elif child >= 0:
                order.closes[child] |= numbers[child] < 0
                lows[path[depth]] = min(lows[path[depth]], abs(numbers[child]))
            else:
                node = path[depth]
                numbers[node], left[waiting], waiting = -numbers[node], node, waiting + 1
                if lows[node] == numbers[node]:
                    if order.closes[node]:
                        order.loops[loops, 0], order.loops[loops, 1] = nodes, nodes + waiting - marks[depth]
                        loops += 1
                    for at in range(marks[depth], waiting):
                        order.nodes[nodes], numbers[left[at]], nodes = left[at], placed, nodes + 1
                    waiting = marks[depth]
                depth -= 1
                if depth < 0:
                    break
                lows[path[depth]] = min(lows[path[depth]], lows[node])
            child = _child(graph, ends, cells, path[depth], tried[depth])
            tried[depth] += 1
    return nodes, loops


@inlined
def _child(graph: Graph, ends: int, cells: Ints, node: int, at: int) -> np.int32:
    """A node's child number `at` among those that are followed, or -1."""
    kind, first, detail = graph.kinds[node], graph.starts[node], graph.details[node]
    count = graph.starts[node + 1] - first
    if kind == SCORE and len(cells):
        count, at = (1, graph.branches[detail, cells[at]]) if at < len(cells) else (0, 0)
        return np.int32(graph.children[first + at] if count else -1)
    if kind == END and ends != ALL_ENDS:
        count = ends == SCORELESS_ENDS and graph.ends[detail, POINTS] + graph.ends[detail, OTHER_POINTS] == 0
    return np.int32(graph.children[first + at] if at < count else -1)


@kernel
def can_stall(graph: Graph, order: Order, stays: NDArray[np.bool_]) -> int:
    """A node from which the right choices keep play in its loop whatever the dice, or -1. `stays` is all False."""
    for loop in range(len(order.loops)):
        nodes, changed = order.nodes[order.loops[loop, 0] : order.loops[loop, 1]], True
        for node in nodes:
            stays[node] = True
        while changed:
            changed = False
            for node in nodes:
                staying = 0
                for edge in range(graph.starts[node], graph.starts[node + 1]):
                    staying += stays[graph.children[edge]]
                needed = graph.starts[node + 1] - graph.starts[node] if graph.kinds[node] == ROLL else 1
                if stays[node] and staying < needed:
                    stays[node], changed = False, True
        for node in nodes:
            if stays[node]:
                return int(node)
    return -1


@kernel
def spread_back(graph: Graph, reaches: NDArray[np.bool_]) -> bool:
    """Mark each node that has a marked child, in one pass, and say whether any was new."""
    changed = False
    for node in range(len(reaches)):
        edge = graph.starts[node]
        while not reaches[node] and edge < graph.starts[node + 1]:
            if reaches[graph.children[edge]]:
                reaches[node] = changed = True
            edge += 1
    return changed


@kernel
def spread_leads(graph: Graph, cells: Ints, wins: NDArray[np.bool_]) -> bool:
    """One pass of marking, by node and by side 0's lead in deuce, where a match can still be won.

    `cells` has the cell of each lead, from the lowest to the highest. Returns whether any mark was new.
    """
    changed, leads = False, len(cells)
    for node in range(len(wins)):
        kind, first, detail = graph.kinds[node], graph.starts[node], graph.details[node]
        for lead in range(leads):
            after, edge, last = leads - 1 - lead if kind == SWAP else lead, first, graph.starts[node + 1]
            if kind == END:
                after += graph.ends[detail, POINTS] - graph.ends[detail, OTHER_POINTS]
            elif kind == SCORE:
                edge = first + graph.branches[detail, cells[lead]]
                last = edge + 1
            while not wins[node, lead] and edge < last:
                if not 0 <= after < leads or wins[graph.children[edge], after]:
                    wins[node, lead] = changed = True
                edge += 1
    return changed
