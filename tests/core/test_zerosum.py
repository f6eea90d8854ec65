import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from volleysim.core.zerosum import equilibrium


def test_rock_paper_scissors():
    value, rows, columns = equilibrium(np.array([[0.0, -1, 1], [1, 0, -1], [-1, 1, 0]]))
    np.testing.assert_allclose([value, *rows, *columns], [0] + [1 / 3] * 6, atol=1e-14)


def test_the_first_saddle_point_wins_a_tie():
    value, rows, columns = equilibrium(np.array([[0.1, 0.1, 0.1], [0.9, 0.5, 0.5], [0.9, 0.5 + 1e-14, 0.5]]))
    assert (value, rows.tolist(), columns.tolist()) == (0.5, [0, 1, 0], [0, 1, 0])


def test_a_saddle_point_needs_no_scipy():
    code = "import sys, numpy, volleysim.core.zerosum as z; z.equilibrium(numpy.ones((2, 2)))"
    code += "; sys.exit('scipy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@settings(max_examples=4 * settings().max_examples)
@given(st.integers(0, 2**32), st.integers(1, 30), st.integers(1, 30), st.sampled_from([1, 1e-5, 1e-8, 1e-10, 1e-11, 0]))
def test_neither_side_gains_by_leaving_even_among_near_ties(seed, height, width, blur):
    rng = np.random.default_rng(seed)
    payoffs = (rng.integers(3, size=(height, width)) + blur * rng.random((height, width))) / 3
    value, rows, columns = equilibrium(payoffs)
    assert (rows @ payoffs).min() >= value - 1e-12
    assert (payoffs @ columns).max() <= value + 1e-12
    assert min(rows.min(), columns.min()) >= 0
    assert (rows.sum(), columns.sum()) == pytest.approx((1, 1), abs=1e-14)
