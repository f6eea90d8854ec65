import pytest

import volleysim as vs
from examples.pig import Pig


def hold_at_once(view):
    return "hold"


def test_a_turn_of_pig():
    found = vs.round_points(Pig(target=20), hold_at_once, "random")
    assert found.to_frame()["points"].tolist() == [0, 2, 3, 4, 5, 6]
    assert found.to_frame()["chance"].tolist() == pytest.approx([1 / 6] * 6)
    assert found.mean.value == pytest.approx(20 / 6)
    assert found.title == "The side that begins a turn scores 83% of the time, and averages 3.33 points"


def test_the_other_side_may_score():
    found = vs.round_points(vs.BestOf(vs.Championship(hands=((), ())), 3))
    assert (found.mean.value, found.other_mean.value) == pytest.approx((0.7718723018, 0.2281276982), abs=1e-9)


def test_rules_that_are_too_large_are_simulated():
    class Vast(Pig):
        @vs.phase
        def throw(self, table, total):
            table.roll(100, 10)
            return super().throw(table, total)

    found = vs.round_points(Vast(), hold_at_once, hold_at_once, rng=0)
    assert found.mean.low < 20 / 6 < found.mean.high < found.mean.low + 0.2
    assert "2,000 turns (seed 0)" in found.note
    assert list(found.to_frame()) == ["points", "other_points", "chance", "low", "high"]
