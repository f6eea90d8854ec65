import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from volleysim.core.zerosum import equilibrium


def test_rock_paper_scissors():
    value, rows, columns = equilibrium(np.array([[0.5, 0, 1], [1, 0.5, 0], [0, 1, 0.5]]))
    np.testing.assert_allclose([value, *rows, *columns], [0.5] + [1 / 3] * 6, atol=1e-14)


def test_the_first_saddle_point_wins_a_tie():
    value, rows, columns = equilibrium(np.array([[0.1, 0.1, 0.1], [0.9, 0.5, 0.5], [0.9, 0.5 + 1e-14, 0.5]]))
    assert (value, rows.tolist(), columns.tolist()) == (0.5, [0, 1, 0], [0, 1, 0])


@settings(max_examples=4 * settings().max_examples)
@given(
    st.integers(0, 2**32), st.integers(1, 40), st.integers(1, 40), st.sampled_from([2, 3, 10**6]), st.integers(2, 16)
)
def test_neither_side_gains_by_leaving_the_equilibrium(seed, rows, columns, levels, digits):
    """Few levels make ties, on which the simplex method can go round in circles, and near ties make tiny pivots."""
    coarse, fine = np.random.default_rng(seed).integers(levels, size=(2, rows, columns)) / levels
    payoffs = coarse / 2 + 10.0**-digits * fine
    value, row_mix, column_mix = equilibrium(payoffs)
    assert (row_mix.sum(), column_mix.sum()) == pytest.approx((1, 1), abs=1e-12)
    assert min(row_mix.min(), column_mix.min()) >= 0
    assert ((row_mix @ payoffs).min(), (payoffs @ column_mix).max()) == pytest.approx((value, value), abs=1e-12)
