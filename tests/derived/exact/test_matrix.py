import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from volleysim.compiled.jit import kernel
from volleysim.derived.exact.matrix import equilibrium


@kernel
def solved(payoffs, mixes, tableau):
    return equilibrium(payoffs, *payoffs.shape, mixes, tableau)


@given(
    st.integers(0, 2**32), st.integers(1, 40), st.integers(1, 40), st.sampled_from([2, 3, 10**6]), st.integers(2, 16)
)
def test_neither_side_gains_by_leaving_the_equilibrium(seed, rows, columns, levels, digits):
    """Few levels make ties, on which the simplex method can go round in circles, and near ties make tiny pivots."""
    coarse, fine = np.random.default_rng(seed).integers(levels, size=(2, rows, columns)) / levels
    payoffs, mixes = coarse / 2 + 10.0**-digits * fine, np.zeros((2, 42))
    value = solved(payoffs, mixes, np.zeros((42, 42, 2)))
    row_mix, column_mix = mixes[0, :rows], mixes[1, :columns]
    assert (row_mix.sum(), column_mix.sum(), mixes.min()) == pytest.approx((1, 1, 0), abs=1e-12)
    assert ((row_mix @ payoffs).min(), (payoffs @ column_mix).max()) == pytest.approx((value, value), abs=1e-12)
