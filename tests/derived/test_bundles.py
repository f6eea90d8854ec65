"""A bundle lays its parts out as Numba does. If this fails after an upgrade of Numba, that layout has changed."""

import gc
from typing import NamedTuple

import numpy as np
import pytest

from volleysim.compiled.jit import helper, kernel
from volleysim.derived.bundles import bundled


class Inner(NamedTuple):
    nothing: None
    table: np.ndarray
    step: int


class Outer(NamedTuple):
    scale: float
    inner: Inner
    wanted: bool
    found: np.ndarray


@helper
def weighed(outer, row):
    return outer.scale * outer.inner.table[1][row, 1] + outer.inner.step


@kernel
def fill(outer):
    for row in range(outer.inner.table.shape[1] if outer.wanted else 0):
        outer.found[row] = weighed(outer, row)
    return outer.inner.table.size


CUBE = np.arange(24).reshape(2, 3, 4)


@pytest.mark.parametrize("table", [CUBE, CUBE.astype(np.uint8), CUBE.T, CUBE[:, ::-2]])
def test_a_kernel_sees_each_part_whatever_its_type_and_its_strides(table):
    for wanted in False, True:
        found = np.zeros(table.shape[1])
        assert fill(bundled(Outer(0.25, Inner(None, table, -7), wanted, found))) == table.size
        np.testing.assert_array_equal(found, wanted * (0.25 * table[1, :, 1] - 7))


def test_a_bundle_keeps_its_arrays_alive_within_another():
    found = np.zeros(3)
    bundle = bundled(Outer(1.0, bundled(Inner(None, CUBE + 1, 0)), True, found))
    gc.collect()
    _would_take_its_place = [np.zeros_like(CUBE) for _ in range(20)]
    fill(bundle)
    assert found.tolist() == [14, 18, 22]
