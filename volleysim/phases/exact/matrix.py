"""Matrix games inside a kernel. `volleysim.core.zerosum` is its slow twin."""

import numpy as np

from volleysim.core.compiled.jit import helper, inlined
from volleysim.phases.nodes import Floats

#: Single choices that are within this of an equilibrium count as one, and the first of them wins.
_SLACK = 2.5e-13
_LEAST_PIVOT, _LEAST_GAIN = 1e-10, 1e-13
#: Past this gap between what the two mixes guarantee, there is no answer.
_WORST_GAP = 1e-10


@helper
def equilibrium(payoffs: Floats, rows: int, columns: int, mixes: Floats, tableau: Floats) -> float:
    """The value of `payoffs[:rows, :columns]` to the side that chooses the row, or NaN. It fills in both `mixes`."""
    floor, ceiling, least, most, best_row, best_column = -np.inf, np.inf, np.inf, -np.inf, 0, 0
    for row in range(rows):
        worst, mixes[0, row] = np.inf, 0
        for column in range(columns):
            worst, most = min(worst, payoffs[row, column]), max(most, payoffs[row, column])
        least, best_row = min(least, worst), row if worst > floor + _SLACK else best_row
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

    # With payoffs A of 1 to 2, the columns' mix is y / sum(y) for the y that maximises sum(y) with A y <= 1.
    # The last row and column hold the costs and the bounds, and those after them which variable stands where.
    for row in range(rows + 1):
        for column in range(columns):
            tableau[row, column] = 1 + (payoffs[row, column] - least) / (most - least) if row < rows else -1
            tableau[rows + 1, column] = column
        tableau[row, columns], tableau[row, columns + 1] = row < rows, columns + row
    _simplex(tableau, rows, columns)
    for row in range(rows):
        if tableau[row, columns + 1] < columns:
            mixes[1, int(tableau[row, columns + 1])] = max(tableau[row, columns], 0) / tableau[rows, columns]
    for column in range(columns):
        if tableau[rows + 1, column] >= columns:
            mixes[0, int(tableau[rows + 1, column]) - columns] = max(tableau[rows, column], 0) / tableau[rows, columns]

    floor, ceiling = np.inf, -np.inf
    for column in range(columns):
        total = 0.0
        for row in range(rows):
            total += mixes[0, row] * (payoffs[row, column] - least)
        floor = min(floor, total)
    for row in range(rows):
        total = 0.0
        for column in range(columns):
            total += mixes[1, column] * (payoffs[row, column] - least)
        ceiling = max(ceiling, total)
    return least + (floor + ceiling) / 2 if abs(ceiling - floor) <= _WORST_GAP else np.nan


@inlined
def _simplex(tableau: Floats, rows: int, columns: int) -> None:
    for _ in range(50 * (rows + columns)):
        entering, leaving, ratio = 0, -1, np.inf
        for column in range(columns):
            entering = column if tableau[rows, column] < tableau[rows, entering] else entering
        for row in range(rows):
            if tableau[row, entering] > _LEAST_PIVOT:
                # The small addition breaks ties toward the largest pivot, which keeps rounding small.
                here = (max(tableau[row, columns], 0) + 1e-15) / tableau[row, entering]
                leaving, ratio = (row, here) if here < ratio else (leaving, ratio)
        if tableau[rows, entering] > -_LEAST_GAIN or leaving < 0:
            return
        pivot = tableau[leaving, entering]
        tableau[leaving, entering] = 1
        for column in range(columns + 1):
            tableau[leaving, column] /= pivot
        for row in range(rows + 1):
            if row != leaving:
                factor, tableau[row, entering] = tableau[row, entering], 0
                for column in range(columns + 1):
                    tableau[row, column] -= factor * tableau[leaving, column]
        name = tableau[rows + 1, entering]
        tableau[rows + 1, entering], tableau[leaving, columns + 1] = tableau[leaving, columns + 1], name
