"""The challenger."""

import pytest

import volleysim as vs
from volleysim.core.executors import task_pool
from volleysim.duel import challenge
from volleysim.duel.coach import training, weights
from volleysim.duel.coach.practice import Practice
from volleysim.duel.kernel.packing import Encoding
from volleysim.policies import Coach

GAME = vs.Duel(target=5)


def test_it_reports_a_lower_bound_from_fresh_matches():
    found = challenge(GAME, vs.with_mistakes("greedy", 0.1), effort=0.05, matches=500, rng=3)
    assert found.win_rate.low > 0.7
    assert "lower bound on how far greedy with 10% mistakes can be beaten" in repr(found)
    again = vs.simulate(GAME, found.challenger, vs.with_mistakes("greedy", 0.1), matches=500, rng=3, swap_seats=True)
    assert again == found.result
    with pytest.raises(vs.PolicyError, match="trained for other rules"):
        vs.simulate(vs.Duel(target=6), found.challenger, "greedy", matches=1)


def test_a_function_is_challenged_through_a_stand_in_and_it_says_so():
    def first_option(view):
        return view.options[0]

    found = challenge(GAME, first_option, effort=0.01, matches=30, rng=0)
    assert found.win_rate.low > 0.5
    assert "the tactician stood in" in repr(found)


def test_a_bad_argument_is_refused_before_any_training(monkeypatch):
    monkeypatch.setattr(training, "practise", None)
    with pytest.raises(vs.PolicyError, match="effort"):
        challenge(GAME, effort=1000)
    with pytest.raises(vs.InputError, match="matches"):
        challenge(GAME, matches=0)


def test_it_finds_the_leak_of_a_coach_that_has_hardly_practised():
    assert challenge(GAME, Coach(0.01), effort=0.08, matches=8000, rng=0).win_rate.low > 0.5


@pytest.mark.slow
def test_evolution_mends_a_bad_weight():
    practice, miser = Practice(Encoding(vs.Duel()).books), {**weights.shipped(), "boost_price": 3.5}
    learner = training.Learner(practice, Coach(0.6).train(vs.Duel()).trainings[0].lessons)
    with task_pool("", None, 1, None, False) as pool:
        evolved = training.evolve(pool, [learner], miser, 6, 4.0, 0)
    assert evolved["boost_price"] < 3.2
