"""The matrix products of the exact methods.

NumPy's would hand these small, banded products to a threaded BLAS, which is many times slower on a busy machine and
rounds differently from one processor to the next.
"""

import numpy as np
from numpy import uint64
from numpy.typing import NDArray

from volleysim.compiled.jit import inlined, kernel

Floats = NDArray[np.float64]


@kernel
def multiply(weights: Floats, rows: Floats, out: Floats) -> Floats:
    """Make `out` equal `weights @ rows`, and return it."""
    for target in range(len(out)):
        add_rows(weights[target], rows, out[target], True)
    return out


@inlined
def add_rows(weight: Floats, rows: Floats, total: Floats, afresh: bool) -> None:
    """Add `weight @ rows` to `total`, or to nothing if `afresh`."""
    first, last = 0, len(weight) - 1
    while first < last and weight[first] == 0:
        first += 1
    while first < last and weight[last] == 0:
        last -= 1
    # Three rows in a pass, since the stores are what takes the time.
    for at in range(first, last + 1, 3):
        one, two, three = rows[at], rows[min(at + 1, last)], rows[min(at + 2, last)]
        a, b, c = weight[at], weight[at + 1] if at < last else 0.0, weight[at + 2] if at + 1 < last else 0.0
        if afresh and at == first:
            for column in range(uint64(len(total))):
                total[column] = a * one[column] + b * two[column] + c * three[column]
        else:
            for column in range(uint64(len(total))):
                total[column] += a * one[column] + b * two[column] + c * three[column]


def product(weights: Floats, rows: Floats) -> Floats:
    return multiply(weights, rows, np.empty((len(weights), rows.shape[1])))
