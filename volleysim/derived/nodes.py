"""A phased game as a graph, which the solver, the chain and the kernel all read.

A node is a throw, a choice or a change to the table. The score and what the sides hold are left out, so one graph
serves them all: only a `SCORE` node looks at the one, and a `READ` node at the other. Everything is seen from side 0.

A *cell* numbers a standing: both scores, and the round where that matters. A *pair* numbers what both sides hold.
A *decision* numbers a side's choice at one node with one pair.
"""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Ints: TypeAlias = NDArray[np.int32]
Floats: TypeAlias = NDArray[np.float64]
#: Of any width.
Index: TypeAlias = int | np.integer
Indexes: TypeAlias = NDArray[np.integer]

(
    CHOICE,  # Side 0 chooses. Its detail is the view's number.
    OTHER_CHOICE,  # Side 1 does.
    SECRET,  # Both do, in this view and the next. The children are a matrix with a row for each of side 0's options.
    ROLL,  # Its detail is a throw's number.
    SCORE,  # Its detail is a row of `branches`.
    END,  # Its detail is a row of `points`.
    SWAP,
    COUNT,  # Its detail is the event's number.
    START,
    FINISH,  # Ends the match, and has no child. Its detail is the side that wins, or 2 for a draw.
    # Play only passes through the rest.
    LINK,  # Leads into a phase. Only a template has edges to these.
    READ,  # Has no children. Its detail is twice a row of `reads`, plus the side. In a template, just the side.
    WRITE,  # Its detail is twice the held value's number, plus the side.
) = range(13)


class Graph(NamedTuple):
    kinds: NDArray[np.uint8]
    details: Ints
    #: A node's children are `children[starts[node] : starts[node + 1]]`.
    starts: Ints
    children: Ints
    #: Axes: row, the number of what the side holds. The node that follows a `READ`, or -1 if that cannot come up.
    reads: Ints
    #: For each throw, from `weight_starts[throw]` on: the chance of each child.
    weights: Floats
    weight_starts: Ints
    #: Axes: row, cell. Which child the score selects.
    branches: Ints
    #: Axes: row, side. What a round scores.
    points: Ints
    #: By view, how many options it has.
    widths: Ints
    #: The match begins here, with both sides holding the value numbered 0.
    root: int


class Numbering(NamedTuple):
    """A number for some of the nodes, with each pair that can come up there: `at[pair, slot_of[node]]`.

    Nodes that never come up with the same pair share a slot, which keeps the table small.
    """

    slot_of: Ints
    #: Axes: pair, slot. -1 where there is none.
    at: Ints
    #: By number, in the order of the nodes.
    nodes: Ints
    pairs: Ints


class Strategy(NamedTuple):
    """Any policy as a table: `rows[row_of[decision], column_of[cell]]`."""

    row_of: Ints
    column_of: Ints
    #: An option's index, or `-1 - n` for the mix of options whose chances begin at `chances[n]`.
    rows: Ints
    chances: Floats
