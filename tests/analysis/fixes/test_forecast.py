import numpy as np
import pytest

import volleysim as vs
from volleysim.analysis import Goal
from volleysim.analysis.fixes.candidates import Candidate, pick_shortfall
from volleysim.analysis.fixes.dials import Move
from volleysim.analysis.fixes.forecast import Forecast


def observation(moves, length, doubt=0):
    metrics = {"mean_length": vs.Estimate(length, length - doubt, length + doubt)}
    return Candidate(frozenset(moves), vs.Trolley(), metrics=metrics)


def stretches(observations, moves, sets):
    return Forecast(observations, {"mean_length": Goal.of("mean_length", 10)}, moves).of(np.array(sets))[1]


def test_effects_multiply_and_run_on_in_both_directions():
    moves = [Move("a", 1, 1, "a"), Move("a", -1, -1, "a"), Move("b", "on", None, "b")]
    seen = [observation((), 100), observation(moves[:1], 200), observation(moves[2:], 150)]
    assert stretches(seen, moves, [[0, 2]]) == pytest.approx([3], rel=0.01)
    assert 0.5 <= stretches(seen, moves, [[1]]) < 0.65


def test_starting_rules_that_a_bot_plays_oddly_do_not_make_every_change_look_strong():
    moves = [Move(f"card {at}", step, step, f"card {at}", crowd=900) for step in (1, -1) for at in range(30)]
    seen = [observation((), 100, 1), *(observation((move,), 120 + at % 3, 1) for at, move in enumerate(moves[:30]))]
    assert stretches(seen, moves, [[30], [45]]) == pytest.approx([1.2, 1.2], abs=0.03)


@pytest.mark.parametrize(
    ("wanted", "met"), [(">=2", True), (">=3", False), (">=4", False), ("<=2", True), ("<=1", False)]
)
def test_the_hands_fall_short_exactly_when_their_count_does(wanted, met):
    chances = np.array([0.6, 0.4, 0.59, 0.39, 0.585, 0.3])
    assert (pick_shortfall(Goal.of("viable_picks", wanted), chances) == 0) == met
