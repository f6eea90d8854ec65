import numba
import numpy as np
import pytest

from volleysim.compiled import vectors
from volleysim.compiled.fastdice import split
from volleysim.compiled.jit import kernel
from volleysim.compiled.vectors import (
    LANES,
    SIGN,
    load,
    marked,
    new_lanes,
    parts,
    split_all,
    store,
    total,
    where,
    widened,
)


def arithmetic(narrow, wide):
    zeros, totals = new_lanes(2, np.int32), 0
    for at in range(0, LANES, vectors.PART):
        first, second, word = load(narrow, 0, at), load(narrow, 1, at), load(wide, 0, at)
        store(narrow, 0, at, where(first < second, 3 - first >> 2, first * second ^ 5) + load(zeros, 1, at))
        store(wide, 0, at, (word >> np.uint64(61)) + widened(first))
        totals += total(where((word > np.uint64(1 << 63)) & (first >= 0), second >> 8, 0))
    return totals


@kernel
def split_lanes(wide, narrow):
    for at in parts():
        index, rest = split_all(load(wide, 0, at), load(narrow, 0, at))
        store(narrow, 0, at, index)
        store(wide, 0, at, rest)


@kernel
def list_marked(row, bits):
    return marked(row, bits).copy()


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_compiled_vectors_do_as_numpy_does(rng):
    lanes = rng.integers(-(2**31), 2**31, (2, LANES), np.int32), rng.integers(0, 2**64, (1, LANES), np.uint64)
    twins = [rows.copy() for rows in lanes]
    assert kernel(arithmetic)(*lanes) == arithmetic(*twins)
    np.testing.assert_equal(lanes, twins)


@pytest.mark.skipif(numba.config.DISABLE_JIT, reason="needs the compiler")
@pytest.mark.parametrize("gathers", [False, True])
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.int32, np.uint64])
def test_a_look_up_finds_each_entry_of_a_table(dtype, gathers, rng, monkeypatch):
    monkeypatch.setattr(vectors, "_GATHERS", gathers)
    table, places = rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, 63, dtype), rng.integers(0, 60, 63, np.uint8)
    indexes, offsets = np.arange(LANES, dtype=np.int32) % len(table), rng.integers(0, 4, LANES, np.int32)
    found = np.zeros(LANES, np.uint64 if dtype is np.uint64 else np.int32)
    numba.njit(vectors.look_up.py_func)(table, indexes, found)
    np.testing.assert_array_equal(found, table[indexes])
    numba.njit(vectors.look_up_twice.py_func)(places, indexes, table, offsets, found)
    np.testing.assert_array_equal(found, table[places[indexes] + offsets])


@pytest.mark.parametrize("bits", [0, 4, SIGN, -1])
def test_the_marked_lanes_are_listed_in_order(bits, rng):
    row = rng.integers(-(2**31), 2**31, LANES, np.int32)
    assert list_marked(row, bits).tolist() == [lane for lane in range(LANES) if int(row[lane]) & bits]


def test_a_split_of_all_lanes_is_the_split_of_each(rng):
    words, outcomes = rng.integers(0, 2**64, (1, LANES), np.uint64), rng.integers(1, 2**31, (1, LANES), np.int32)
    words[0, 0], outcomes[0, :2] = 2**64 - 1, (2**31 - 1, 1)
    known = list(map(split, words[0], outcomes[0]))
    split_lanes(words, outcomes)
    assert list(zip(outcomes[0], words[0], strict=True)) == known
