"""The kernels of the exact methods, which solve a rally backward and follow it forward with the same sweep.

Arrays of nodes have a column for each position, so that a step is a loop over columns that LLVM vectorises. NumPy
would hand these small products to a threaded BLAS, which is many times slower on a busy machine and rounds differently
from one processor to the next.
"""

from typing import Any, NamedTuple, Self

import numpy as np
from numpy import uint64
from numpy.typing import NDArray

from volleysim.compiled.jit import helper, inlined, kernel
from volleysim.core.errors import NotSolvableError
from volleysim.core.policy import TIE

Floats = NDArray[np.float64]
Indexes = NDArray[np.int64]

#: One way to play a card at one stage: the option's number, the skill that it spends, how many values the stage has,
#: and the first of as many cells and throws.
PLAY = np.dtype([(name, "u8") for name in ("number", "skill", "values", "cell", "throw")])
#: In place of the position that is left, for a card that the seat does not hold.
NOT_HELD = -1

TOLERANCE = 2e-15
MAX_SWEEPS = 200_000
_HASTY_SWEEPS = 60


class Matrix(NamedTuple):
    """A sparse one. Row `r` has the columns and weights from `starts[r]` to `starts[r + 1]`."""

    starts: Indexes
    columns: Indexes
    weights: Floats


class Nodes(NamedTuple):
    """Axes: node, position. A sweep sets each node's `sums` to its row of a matrix times `values`, and then

        values = holding × sums + cards

    or, where its aim is not 0, to whichever of `sums` and `cards` is higher (for 1) or lower (for -1).
    """

    values: Floats
    sums: Floats
    holding: Floats
    cards: Floats
    #: Axis: node.
    aims: Floats

    @classmethod
    def zeros(cls, count: int, positions: int) -> Self:
        values, sums, holding, cards = np.zeros((4, count, positions))
        return cls(values, sums, holding, cards, np.zeros(count))


class Chances(NamedTuple):
    """How a seat with a strategy plays some positions. An option's chance is that in its mix, plus that of a slip."""

    #: Axes: position, cell.
    numbers: NDArray[np.uint32]
    slips: Floats
    #: Axes: number, option.
    mixes: Floats

    def holding(self) -> Floats:
        """Axes: cell, position."""
        return (self.mixes[:, 0].take(self.numbers) + self.slips).T


def never_settles() -> NotSolvableError:
    return NotSolvableError(
        f"rallies or deuce go on too long to work out in {MAX_SWEEPS:,} sweeps (the limit).", advice="Use simulate."
    )


def settle(matrix: Matrix, loop: Indexes, carried: Indexes, nodes: Nodes, tolerance: float = TOLERANCE) -> None:
    """Sweep a loop until nothing moves. Only the `carried` nodes matter to the next sweep."""
    if not _settles(matrix, loop, carried, nodes, tolerance):
        raise never_settles()


@kernel
def _settles(matrix: Matrix, loop: Indexes, carried: Indexes, nodes: Nodes, tolerance: float) -> bool:
    """Changes shrink geometrically, so every other sweep adds what is still to come. Later ones mend any overshoot."""
    values, count = nodes.values, nodes.values.shape[1]
    last, changes = np.zeros((len(carried), count)), np.zeros((len(carried), count))
    for sweeps in range(MAX_SWEEPS):
        _sweep(matrix, loop, nodes)
        # By least squares, what is to come is `along / size` times the change.
        moving, along, size = 0, np.zeros(count), np.zeros(count)
        for at in range(len(carried)):
            row = values[carried[at]]
            for column in range(uint64(count)):
                change = row[column] - last[at, column]
                shrinking = changes[at, column] - change
                along[column] += shrinking * change
                size[column] += shrinking * shrinking
                moving += abs(change) > tolerance
                last[at, column], changes[at, column] = row[column], change
        if sweeps and not moving:
            return True
        if sweeps % 2 and 1 < sweeps < _HASTY_SWEEPS:
            for at in range(len(carried)):
                row = values[carried[at]]
                for column in range(uint64(count)):
                    to_come = changes[at, column] * along[column] / (size[column] + 1e-200)
                    row[column] = last[at, column] = max(row[column] + to_come, 0.0)
    return False


@kernel
def sweep(matrix: Matrix, order: Indexes, nodes: Nodes) -> None:
    _sweep(matrix, order, nodes)


@helper
def _sweep(matrix: Matrix, order: Indexes, nodes: Nodes) -> None:
    values, sums, holding, cards, aims = nodes
    for at in range(len(order)):
        node = uint64(order[at])
        _add_up(matrix, node, values, sums)
        aim = aims[node]
        if aim:
            for column in range(uint64(values.shape[1])):
                values[node, column] = aim * max(aim * sums[node, column], aim * cards[node, column])
        else:
            for column in range(uint64(values.shape[1])):
                values[node, column] = holding[node, column] * sums[node, column] + cards[node, column]


@kernel
def multiply(matrix: Matrix, values: Floats, product: Floats) -> None:
    for row in range(uint64(len(product))):
        _add_up(matrix, row, values, product)


@helper
def _add_up(matrix: Matrix, row: Any, values: Floats, product: Floats) -> None:
    """Fill in one row of the `product` of a matrix and `values`."""
    starts, columns, weights = matrix
    count, last = uint64(values.shape[1]), starts[uint64(row) + uint64(1)] - 1
    for column in range(count):
        product[row, column] = 0
    # Three terms in a pass, since the stores are what takes the time.
    for at in range(starts[row], last + 1, 3):
        one, two, three = uint64(columns[at]), uint64(columns[min(at + 1, last)]), uint64(columns[min(at + 2, last)])
        a, b, c = weights[at], weights[at + 1] if at < last else 0.0, weights[at + 2] if at + 1 < last else 0.0
        for column in range(count):
            product[row, column] += a * values[one, column] + b * values[two, column] + c * values[three, column]


# The rest are for one seat. `left` has the axes position and skill, and names the position that playing it leaves.
# `throws` has the axes position and throw, and the other arrays cell and position.


@kernel
def best_plays(
    plays: NDArray[np.void], left: Indexes, throws: Floats, aim: float, cards: Floats, numbers: NDArray[np.uint8]
) -> None:
    """Note the best play's value in `cards`, and in `numbers` the first play that is as good."""
    for position in range(uint64(len(left))):
        # Backwards, so that one pass leaves the first of those that tie.
        for play in plays[::-1]:
            after = left[position, play["skill"]]
            if after == NOT_HELD:
                continue
            for at in range(play["values"]):
                cell, value = play["cell"] + at, aim * throws[uint64(after), play["throw"] + at]
                best = aim * cards[cell, position]
                numbers[position, cell] = play["number"] if value >= best - TIE else numbers[position, cell]
                cards[cell, position] = aim * max(value, best)


@kernel
def mean_plays(plays: NDArray[np.void], left: Indexes, throws: Floats, chances: Chances, cards: Floats) -> None:
    """Add each play's value to `cards`, times its chance."""
    for position in range(uint64(len(left))):
        for play in plays:
            after = left[position, play["skill"]]
            if after == NOT_HELD:
                continue
            for at in range(play["values"]):
                cell, value = play["cell"] + at, throws[uint64(after), play["throw"] + at]
                cards[cell, position] += _chance(chances, position, cell, play["number"]) * value


@kernel
def hand_on(
    plays: NDArray[np.void], left: Indexes, throws: Floats, chances: Chances, visits: Floats, played: Floats
) -> None:
    """Add how often each play is made to its throws, and to `played`, which has the axes of `left`."""
    for position in range(uint64(len(left))):
        for play in plays:
            after, total = left[position, play["skill"]], 0.0
            if after == NOT_HELD:
                continue
            for at in range(play["values"]):
                cell = play["cell"] + at
                times = _chance(chances, position, cell, play["number"]) * visits[cell, position]
                throws[uint64(after), play["throw"] + at] += times
                total += times
            played[position, play["skill"]] += total


@inlined
def _chance(chances: Chances, position: Any, cell: Any, number: Any) -> Any:
    return chances.mixes[chances.numbers[position, cell], number] + chances.slips[position, cell]
