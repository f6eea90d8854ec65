import numba
from hypothesis import given
from hypothesis import strategies as st

from volleysim.compiled.words import bit_count, byte_sum, greater_bytes, lesser_bytes

eight_bytes = st.binary(min_size=8, max_size=8)


def all_four(one, other):
    return greater_bytes(one, other), lesser_bytes(one, other), byte_sum(one), bit_count(one)


compiled = numba.njit(all_four)


def word(values):
    return int.from_bytes(bytes(values), signed=True)


@given(eight_bytes, eight_bytes)
def test_words_compare_and_add_like_lists_of_bytes_compiled_or_not(one, other):
    expected = word(map(max, one, other)), word(map(min, one, other)), sum(one), sum(map(int.bit_count, one))
    assert all_four(word(one), word(other)) == compiled(word(one), word(other)) == expected
