"""A phased game as a graph, which the solver, the chain and the kernel all read.

A node is a throw, a choice or a change to the table, with what each side holds. The score is left out, so one graph
serves every score; only a `SCORE` node looks at it. Everything is seen from side 0. A *cell* numbers a folded score:
side 0's times `race.score_count`, plus side 1's.
"""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Ints: TypeAlias = NDArray[np.int32]
Floats: TypeAlias = NDArray[np.float64]

(
    CHOICE,  # Side 0 chooses. Its detail is the decision's number.
    OTHER_CHOICE,  # Side 1 does.
    SECRET,  # Both do, in this decision and the next. The children are a matrix with a row for each of side 0's.
    ROLL,  # Its detail is a throw's number.
    SCORE,  # Its detail is a row of `branches`.
    END,  # Its detail is a row of `ends`.
    SWAP,
    COUNT,  # Its detail is the event's number.
    START,
    FINISH,  # Ends the match. Its detail is the side that wins, or 2 for a draw.
    # These three stand only in a template, which leaves out what is held.
    LINK,  # Leads into a phase.
    READ,  # Has a child for each value held by the side that is its detail.
    WRITE,  # Its detail is twice the value's number, plus the side.
) = range(13)

#: The columns of `Graph.ends`.
POINTS, OTHER_POINTS, ENTRY = range(3)


class Graph(NamedTuple):
    kinds: NDArray[np.uint8]
    details: Ints
    #: A node's children are `children[starts[node] : starts[node + 1]]`.
    starts: Ints
    children: Ints
    #: For each throw, from `weight_starts[throw]` on: the chance of each child.
    weights: Floats
    weight_starts: Ints
    #: Axes: row, cell. Which child the score selects.
    branches: Ints
    #: The points that end a round, and the entry that follows.
    ends: Ints
    #: The nodes at which a round can begin. The match begins at the first.
    entries: Ints
    #: By decision, how many options it has.
    widths: Ints


class Strategy(NamedTuple):
    """Any policy as a table."""

    #: By decision.
    row_of: Ints
    #: Axes: row, cell (just one, if the score makes no difference). An option's index, or `-1 - n` for the mix of
    #: options whose chances begin at `chances[n]`.
    rows: Ints
    chances: Floats
