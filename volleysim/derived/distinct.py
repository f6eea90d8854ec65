"""Numbering the distinct rows of a table, in the order that they first stand."""

import numpy as np
from numpy import uint64
from numpy.typing import NDArray

from volleysim.compiled.jit import kernel
from volleysim.derived.nodes import Ints


def distinct_rows(table: NDArray[np.integer]) -> tuple[Ints, Ints]:
    """Where each distinct row first stands, in order, and which of those each row is."""
    rows = np.ascontiguousarray(table).view(np.uint8)
    firsts, numbers = np.empty((2, len(rows)), np.int32)
    return firsts[: _number_rows(rows, np.zeros(2 << len(rows).bit_length(), np.int32), firsts, numbers)], numbers


@kernel
def _number_rows(rows: NDArray[np.uint8], slots: Ints, firsts: Ints, numbers: Ints) -> int:
    """`slots` is a hash table of each number plus 1. Sorting the rows would take many times as long."""
    count, mask = 0, uint64(len(slots) - 1)
    for row in range(len(rows)):
        code = uint64(0)
        for at in range(rows.shape[1]):
            code = (code + uint64(rows[row, at]) + uint64(1)) * uint64(0x9E3779B97F4A7C15)
        slot = code >> uint64(32) & mask
        while slots[slot]:
            differs, other = 0, firsts[slots[slot] - 1]
            for at in range(rows.shape[1]):
                differs |= rows[row, at] ^ rows[other, at]
            if not differs:
                break
            slot = (slot + uint64(1)) & mask
        if not slots[slot]:
            firsts[count], slots[slot], count = row, count + 1, count + 1
        numbers[row] = slots[slot] - 1
    return count
