import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import volleysim as vs
from tests.trolley.strategies import policies, seeds, variants
from volleysim.running.pairing import Pairing
from volleysim.testing import check_kernel


def assert_twins(game, a, b, seed, matches):
    (matchup,) = Pairing.of(game, a, b, swap_seats=False).matchups
    check_kernel(matchup, seed, matches)
    return matchup


@given(variants(max_target=5), policies(), policies(), seeds, st.integers(0, 10**12), st.integers(1, 2))
def test_kernel_and_readable_engine_play_the_same_matches(game, a, b, seed, first, step):
    assert_twins(game, a, b, seed, range(first, first + 8 * step, step))


@pytest.mark.parametrize(
    ("a", "b"),
    [("optimal", "optimal"), ("greedy", "optimal"), ("safe", "safe"), ("random", vs.with_mistakes(None, 0.2))],
)
def test_twins_agree_on_the_published_rules_when_lanes_are_reused(a, b):
    assert_twins(vs.Trolley(), a, b, 7, range(300))


@pytest.mark.parametrize(
    ("fields", "a", "fuses"),
    [
        ({"offense_dice": 5}, "greedy", True),
        ({"offense_dice": 5}, "random", False),
        ({"offense_dice": 8, "defense_dice": 8, "sides": 4, "derail_count": 5}, "rulebook", False),
        ({"offense_dice": 8, "defense_dice": 6, "sides": 5, "derail_count": 4}, "random", False),
    ],
)
def test_twins_agree_when_a_volley_needs_several_words(fields, a, fuses):
    matchup = assert_twins(vs.Trolley(target=9, **fields), a, "stay", 3, range(20))
    _, fused, _ = matchup._packed
    assert (fused is not None) == fuses


def test_twins_agree_when_packed_counts_would_overflow():
    many_outcomes = vs.Trolley(target=1000, points=dict.fromkeys(range(3, 21), 9) | {6: 1000})
    assert_twins(many_outcomes, "stay", "greedy", 0, range(6))


def test_expected_points_agrees_with_the_known_value():
    game = vs.Trolley()
    result = vs.simulate(game, "expected_points", "expected_points", matches=10_000_000, rng=0)
    # By Wald's identity, points over volleys is the mean of one volley, although the match stops on a score.
    volleys = result.length.mean.value * result.matches
    shares = result.events["value"].to_numpy() / result.length.mean.value
    gains = np.array([0, 0, 1, 3, 5, 7])
    error = np.sqrt((shares @ gains**2 - (shares @ gains) ** 2) / volleys)
    assert abs(shares @ gains - 21044773 / 15116544) < 4 * error


def test_safe_agrees_with_the_known_chance_to_score():
    result = vs.simulate(vs.Trolley(), "safe", "safe", matches=10_000_000, rng=1)
    scored = result.events["value"].filter(like="trolley_").sum() / result.length.mean.value
    assert abs(scored - 0.5314355583) < 4 * np.sqrt(0.25 / (result.length.mean.value * result.matches))


def test_a_match_that_almost_never_ends_raises_and_names_its_index():
    game = vs.Trolley(offense_dice=4, defense_dice=1, sides=20, points={5: 1}, target=1000)
    with pytest.raises(vs.RulesError, match="match 0 had not ended after 1,000,000 steps"):
        vs.simulate(game, "stay", "stay", rng=0)
