"""Two-player zero-sum matrix games."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from volleysim.core.errors import NotSolvableError

#: Neither side can gain more than this by leaving an equilibrium, in a game whose payoffs span at most 1.
TOLERANCE = 1e-12
_ROUNDS = 6
#: A round of refinement magnifies the error by this much.
_ZOOM = 1e6


class Equilibrium(NamedTuple):
    value: float
    #: The chance of each row, and of each column.
    rows: NDArray[np.float64]
    columns: NDArray[np.float64]


def equilibrium(payoffs: NDArray[np.float64]) -> Equilibrium:
    """Best play when the side that chooses the row gains `payoffs` and the other loses them.

    The rows' mix x solves: maximise v such that x @ payoffs >= v, sum(x) = 1 and x >= 0. The columns' likewise.
    Where single choices will do, the first of them wins a tie.
    """
    slack = TOLERANCE * max(float(np.ptp(payoffs)), 1)
    floors, ceilings = payoffs.min(axis=1), payoffs.max(axis=0)
    row, column = np.argmax(floors >= floors.max() - slack / 4), np.argmax(ceilings <= ceilings.min() + slack / 4)
    if ceilings[column] - floors[row] <= slack:
        rows, columns = 1.0 * (np.arange(len(floors)) == row), 1.0 * (np.arange(len(ceilings)) == column)
        return Equilibrium(float(payoffs[row, column]), rows, columns)

    scaled = (payoffs - floors.max()) / np.ptp(payoffs)
    for rows, columns in zip(_maximin(scaled), _maximin(-scaled.T), strict=False):
        if (payoffs @ columns).max() - (rows @ payoffs).min() <= slack:
            return Equilibrium(float(rows @ payoffs @ columns), rows, columns)
    raise NotSolvableError(f"no equilibrium of the pick was found to within {TOLERANCE:g}. Fix the hands, or simulate.")


def _maximin(payoffs: NDArray[np.float64]) -> Iterator[NDArray[np.float64]]:
    """Ever closer optimal mixes of the rows.

    A linear program is solved only to about 1e-9. So each further round solves for the error that is left, magnified:
    iterative refinement, with a slack variable for each column so that the costs can be magnified too.
    """
    from scipy.optimize import linprog

    rows, columns = payoffs.shape
    # The variables are the mix, each column's surplus over the value, and the value plus 2, which is positive.
    matrix = np.block(
        [[payoffs.T, -np.eye(columns), -np.ones((columns, 1))], [np.ones((1, rows)), np.zeros((1, columns + 1))]]
    )
    wanted, costs = np.append(np.full(columns, -2.0), 1), np.append(np.zeros(rows + columns), -1)
    point, prices, zoom = np.zeros(len(costs)), np.zeros(len(wanted)), 1.0
    for _ in range(_ROUNDS):
        step = linprog(
            zoom * (costs - prices @ matrix),
            A_eq=matrix,
            b_eq=zoom * (wanted - matrix @ point),
            bounds=[(low, None) for low in -zoom * point],
            method="highs-ds",
            options={"primal_feasibility_tolerance": 1e-9, "dual_feasibility_tolerance": 1e-9},
        )
        if step.x is None:
            zoom = np.sqrt(zoom)
            continue
        point, prices, zoom = point + step.x / zoom, prices + step.eqlin.marginals / zoom, _ZOOM
        mix = np.where(point[:rows] > TOLERANCE / 1000, point[:rows], 0)
        yield mix / mix.sum()
