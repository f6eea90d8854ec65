import numba
import numpy as np
import pytest

from volleysim.compiled import vectors
from volleysim.compiled.fastdice import split
from volleysim.compiled.jit import kernel
from volleysim.compiled.vectors import LANES, gather, lanes_of, load, new_lanes, split_all, store, where, widened


def arithmetic(narrow, wide):
    first, second, word = load(narrow, 0), load(narrow, 1), load(wide, 0)
    store(narrow, 0, where(first < second, 3 - first >> 2, first * second ^ 5) + load(new_lanes(2, np.int32), 1))
    store(wide, 0, (word >> np.uint64(61)) + widened(first))
    return lanes_of((word > np.uint64(1 << 63)) & (first >= 0))


def look_up(table, narrow, found):
    store(found, 0, gather(table, load(narrow, 0)))


@kernel
def split_lanes(wide, narrow):
    index, rest = split_all(load(wide, 0), load(narrow, 0))
    store(narrow, 0, index)
    store(wide, 0, rest)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_compiled_vectors_do_as_numpy_does(rng):
    lanes = rng.integers(-(2**31), 2**31, (2, LANES), np.int32), rng.integers(0, 2**64, (1, LANES), np.uint64)
    twins = [rows.copy() for rows in lanes]
    assert kernel(arithmetic)(*lanes) == arithmetic(*twins)
    np.testing.assert_equal(lanes, twins)


@pytest.mark.parametrize("at_once", [False, True])
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.int32, np.uint64])
def test_a_gather_finds_each_entry_of_a_table(dtype, at_once, rng, monkeypatch):
    monkeypatch.setattr(vectors, "_gathers_quickly", lambda: at_once)
    table = rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, (7, 9), dtype)
    indexes = np.arange(LANES, dtype=np.int32)[None] % table.size
    found = np.zeros((1, LANES), np.uint64 if dtype is np.uint64 else np.int32)
    numba.njit(look_up)(table, indexes, found)
    np.testing.assert_array_equal(found, table.ravel()[indexes])


def test_a_split_of_all_lanes_is_the_split_of_each(rng):
    words, outcomes = rng.integers(0, 2**64, (1, LANES), np.uint64), rng.integers(1, 2**31, (1, LANES), np.int32)
    words[0, 0], outcomes[0, :2] = 2**64 - 1, (2**31 - 1, 1)
    known = list(map(split, words[0], outcomes[0]))
    split_lanes(words, outcomes)
    assert list(zip(outcomes[0], words[0], strict=True)) == known
