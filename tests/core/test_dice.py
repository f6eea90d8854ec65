"""Fast dice must be fair dice. Each statistical test is seeded, and would fail a fair die once in 5,000 seeds."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare

import volleysim as vs
from volleysim.compiled import fastdice
from volleysim.compiled.jit import kernel
from volleysim.core.dice import ScriptedDice, Stream, keys_of, seed_of

words = st.integers(0, 2**64 - 1)


@kernel
def throws(key, matches, volleys):
    """The twelve dice of a word, as the kernels read them. Axes: match, volley, die."""
    dice = np.empty((matches, volleys, 12), np.int64)
    for match in range(matches):
        state = fastdice.substream(key, match)
        for volley in range(volleys):
            state, fraction = fastdice.next_word(state)
            for die in range(12):
                dice[match, volley, die], fraction = fastdice.split(fraction, 6)
    return dice


@kernel
def compiled_split(word, outcomes):
    return fastdice.split(word, outcomes)


@pytest.fixture(scope="module")
def dice():
    return throws(keys_of(0).dice, 100_000, 8)


def assert_independent_and_even(*pairs):
    """Each entry is a tuple of dice whose joint outcomes should all be equally common."""
    chances = []
    for together in pairs:
        joint = np.ravel_multi_index([die.ravel() for die in together], (6,) * len(together))
        chances.append(chisquare(np.bincount(joint, minlength=6 ** len(together))).pvalue)
    # Counts that are too even are as suspect as uneven ones.
    assert 1e-4 / len(chances) < min(chances) <= max(chances) < 1 - 1e-4 / len(chances)


def test_the_generator_is_splitmix64():
    stream = Stream(1234567)
    assert [stream.word() for _ in range(3)] == [6457827717110365317, 3203168211198807973, 9817491932198370423]


def test_the_kernels_and_the_readable_engines_roll_the_same_dice(dice):
    stream = keys_of(0).streams(41)[0]
    for volley in range(3):
        stream.new_word()
        assert stream.roll(6, 4) + stream.roll(6, 8) == tuple(dice[41, volley] + 1)


@given(words, st.integers(1, 2**32 - 1))
def test_splitting_a_word_is_exact(word, outcomes):
    assert compiled_split(np.uint64(word), outcomes) == divmod(word * outcomes, 2**64)


def test_each_die_is_even(dice):
    assert_independent_and_even(*((dice[..., die],) for die in range(12)))


def test_dice_within_one_word_are_independent(dice):
    assert_independent_and_even(*((dice[..., i], dice[..., j]) for i in range(12) for j in range(i)))
    assert_independent_and_even(tuple(dice[..., die] for die in range(6, 12)))


def test_successive_volleys_are_independent(dice):
    assert_independent_and_even(*((dice[:, ::2, i], dice[:, 1::2, j]) for i in (0, 5, 11) for j in (0, 5, 11)))


def test_neighbouring_matches_are_independent(dice):
    assert_independent_and_even(*((dice[::2, i], dice[1::2, j]) for i in range(3) for j in range(3)))


def test_neighbouring_seeds_and_a_seeds_coins_are_independent(dice):
    for key in keys_of(1).dice, keys_of(0).first_coins, keys_of(0).second_coins:
        other = throws(key, 100_000, 8)
        assert_independent_and_even((dice, other), (dice[1:], other[:-1]), (dice[:, :-1], other[:, 1:]))


def test_no_stream_is_a_shifted_copy_of_another():
    streams = [stream for seed in (0, 1, 2) for match in range(200) for stream in keys_of(seed).streams(match)]
    drawn = [stream.word() for stream in streams for _ in range(40)]
    assert len(set(drawn)) == len(drawn)


def test_shuffles_are_even():
    stream = Stream(5)
    orders = np.unique([stream.shuffled(range(4)) for _ in range(24_000)], axis=0, return_counts=True)[1]
    assert len(orders) == 24
    assert chisquare(orders).pvalue > 1e-4


def test_a_word_is_never_stretched_past_its_capacity():
    stream, twin = Stream(9), Stream(9)
    faces = stream.roll(6, 13)
    assert faces[12] == [twin.word(), twin.below(6) + 1][1]


def test_seeds_follow_spec_7():
    assert seed_of(np.int64(7)) == 7
    assert seed_of(np.random.SeedSequence(3)) == seed_of(np.random.SeedSequence(3)) != seed_of(None)
    generator = np.random.default_rng(3)
    assert seed_of(np.random.default_rng(3)) == seed_of(generator) != seed_of(generator)


@pytest.mark.parametrize("rng", [-1, True, 1.5, "1", np.random.RandomState(0)])
def test_bad_seeds_are_refused(rng):
    with pytest.raises(vs.InputError, match=r"rng|seed"):
        seed_of(rng)


def test_scripted_dice_refuse_what_a_die_cannot_show():
    with pytest.raises(vs.InputError, match="7 is not a face"):
        ScriptedDice([7]).roll(6)
    with pytest.raises(vs.InputError, match="ran out"):
        ScriptedDice([1]).roll(6, 2)


def test_every_kind_of_rng_in_spec_7_is_taken():
    bits = np.random.PCG64(3)
    assert seed_of(np.random.default_rng(3)) == seed_of(bits) != seed_of(bits)
    assert seed_of([1, 2]) == seed_of(np.array([1, 2])) == seed_of(np.random.SeedSequence((1, 2))) != seed_of((2, 1))
    with pytest.raises(vs.InputError, match="each part of the seed must be at least 0"):
        seed_of([1, -2])
