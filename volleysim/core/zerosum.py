"""Two-player zero-sum matrix games whose payoffs are chances, by the simplex method.

A game's payoffs are often all but tied, which makes for tiny pivots. So the tableau holds each number as the sum of two
floats (Dekker's double-double arithmetic), along its last axis.
"""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from volleysim.compiled.jit import helper, inlined, kernel
from volleysim.core.errors import NotSolvableError

Floats: TypeAlias = NDArray[np.float64]

#: Single choices that are within this of an equilibrium count as one, and the first of them wins.
_SLACK = 2.5e-13
_LEAST_PIVOT, _LEAST_GAIN, _GIVE = 1e-17, 1e-15, 1e-16
#: Past this gap between what the two mixes guarantee, there is no answer.
_WORST_GAP = 1e-10


class Equilibrium(NamedTuple):
    value: float
    #: The chance of each row, and of each column.
    rows: Floats
    columns: Floats


class MatrixScratch(NamedTuple):
    """Room for a kernel to solve a game in."""

    payoffs: Floats
    tableau: Floats
    #: Axes: side, option.
    mixes: Floats

    @classmethod
    def of(cls, options: int) -> "MatrixScratch":
        return cls(np.zeros((options, options)), np.zeros((options + 2, options + 2, 2)), np.zeros((2, options)))


def equilibrium(payoffs: Floats) -> Equilibrium:
    """Best play when the side that chooses the row wins with the chance in `payoffs`."""
    (rows, columns), room = payoffs.shape, MatrixScratch.of(max(payoffs.shape))
    room.payoffs[:rows, :columns] = payoffs
    value = _solve(room, rows, columns)
    if np.isnan(value):
        raise NotSolvableError("the pick has no clear equilibrium.", advice="Fix the hands, or simulate.")
    return Equilibrium(value, room.mixes[0, :rows], room.mixes[1, :columns])


@kernel
def _solve(room: MatrixScratch, rows: int, columns: int) -> float:
    return solve_matrix(room, rows, columns)


@helper
def solve_matrix(room: MatrixScratch, rows: int, columns: int) -> float:
    """The value of `room.payoffs[:rows, :columns]`, or NaN. It fills in both `room.mixes`."""
    payoffs, tableau, mixes = room
    floor, ceiling, best_row, best_column = -np.inf, np.inf, 0, 0
    for row in range(rows):
        worst, mixes[0, row] = np.inf, 0
        for column in range(columns):
            worst = min(worst, payoffs[row, column])
        best_row = row if worst > floor + _SLACK else best_row
        floor = max(floor, worst)
    for column in range(columns):
        worst, mixes[1, column] = -np.inf, 0
        for row in range(rows):
            worst = max(worst, payoffs[row, column])
        best_column = column if worst < ceiling - _SLACK else best_column
        ceiling = min(ceiling, worst)
    if ceiling - floor <= _SLACK:
        mixes[0, best_row] = mixes[1, best_column] = 1
        return (floor + ceiling) / 2

    # With A the payoffs plus 1, the columns' mix is y / sum(y) for the y that maximises sum(y) with A y <= 1.
    # The last row and column hold the costs and the bounds, and those after them which variable stands where.
    for row in range(rows + 1):
        for column in range(columns):
            tableau[row, column, 0], tableau[row, column, 1] = (
                _sum(1.0, payoffs[row, column]) if row < rows else (-1.0, 0.0)
            )
            tableau[rows + 1, column, 0] = column
        tableau[row, columns, 0], tableau[row, columns, 1], tableau[row, columns + 1, 0] = row < rows, 0, columns + row
    _simplex(tableau, rows, columns)
    for row in range(rows):
        name = int(tableau[row, columns + 1, 0])
        if name < columns:
            mixes[1, name] = max(tableau[row, columns, 0], 0) / tableau[rows, columns, 0]
    for column in range(columns):
        name = int(tableau[rows + 1, column, 0])
        if name >= columns:
            mixes[0, name - columns] = max(tableau[rows, column, 0], 0) / tableau[rows, columns, 0]

    floor, ceiling = np.inf, -np.inf
    for column in range(columns):
        total = 0.0
        for row in range(rows):
            total += mixes[0, row] * payoffs[row, column]
        floor = min(floor, total)
    for row in range(rows):
        total = 0.0
        for column in range(columns):
            total += mixes[1, column] * payoffs[row, column]
        ceiling = max(ceiling, total)
    return (floor + ceiling) / 2 if abs(ceiling - floor) <= _WORST_GAP else np.nan


@inlined
def _simplex(tableau: Floats, rows: int, columns: int) -> None:
    for _ in range(50 * (rows + columns)):
        entering, leaving, reach = 0, -1, np.inf
        for column in range(columns):
            entering = column if tableau[rows, column, 0] < tableau[rows, entering, 0] else entering
        # Harris's test: of the rows that all but bind first, the one with the largest pivot.
        for row in range(rows):
            if tableau[row, entering, 0] > _LEAST_PIVOT:
                reach = min(reach, (max(tableau[row, columns, 0], 0) + _GIVE) / tableau[row, entering, 0])
        for row in range(rows):
            pivot = tableau[row, entering, 0]
            if pivot > _LEAST_PIVOT and tableau[row, columns, 0] / pivot <= reach:
                leaving = row if leaving < 0 or pivot > tableau[leaving, entering, 0] else leaving
        if tableau[rows, entering, 0] > -_LEAST_GAIN or leaving < 0:
            return
        if tableau[leaving, columns, 0] < 0:  # By the give, which a tiny pivot would magnify.
            tableau[leaving, columns, 0] = tableau[leaving, columns, 1] = 0
        # The pivot's row is divided by the pivot, and then taken from each other row.
        for step in range(rows + 2):
            row = step - 1 if step else leaving
            if step and row == leaving:
                continue
            high, low = tableau[row, entering, 0], tableau[row, entering, 1]
            high, low = (-high, -low) if step else _reciprocal(high, low)
            tableau[row, entering, 0], tableau[row, entering, 1] = not step, 0
            for column in range(columns + 1):
                more, rest = _product(high, low, tableau[leaving, column, 0], tableau[leaving, column, 1])
                total, error = _sum(tableau[row, column, 0] if step else 0.0, more)
                error += rest + (tableau[row, column, 1] if step else 0.0)
                tableau[row, column, 0], tableau[row, column, 1] = _sum(total, error)
        name = tableau[rows + 1, entering, 0]
        tableau[rows + 1, entering, 0], tableau[leaving, columns + 1, 0] = tableau[leaving, columns + 1, 0], name


@inlined
def _sum(left: float, right: float) -> tuple[float, float]:
    """The rounded sum, and exactly what it leaves out."""
    total = left + right
    part = total - left
    return total, (left - (total - part)) + (right - part)


@inlined
def _product(high: float, low: float, other_high: float, other_low: float) -> tuple[float, float]:
    top, other_top, product = _top_half(high), _top_half(other_high), high * other_high
    bottom, other_bottom = high - top, other_high - other_top
    error = top * other_top - product + top * other_bottom + bottom * other_top + bottom * other_bottom
    return product, error + (high * other_low + low * other_high)


@inlined
def _top_half(number: float) -> float:
    raised = (2.0**27 + 1) * number
    return raised - (raised - number)


@inlined
def _reciprocal(high: float, low: float) -> tuple[float, float]:
    near, rest = _product(high, low, 1 / high, 0.0)
    return _sum(1 / high, (1 - near - rest) / high)
