import pytest

import volleysim as vs
from tests.championship.strategies import late_and_low
from volleysim.engines import resolve
from volleysim.testing import check_best_response, check_exact

GAME = vs.Championship(refresh="rally")
DEUCE = GAME.replace(target=3, win_by=2, start=(0, 1), hand_size=1)


def test_the_known_value_is_met_by_the_solver_and_by_the_chain():
    assert vs.solve(GAME).value == pytest.approx(0.5392085107, abs=1e-10)
    assert vs.evaluate(GAME).win_rate.value == pytest.approx(0.5392085107, abs=1e-10)


def test_solver_and_chain_agree_through_deuce():
    assert vs.evaluate(DEUCE).win_rate.value == pytest.approx(vs.solve(DEUCE).value, abs=1e-12)


@pytest.mark.parametrize(("a", "b"), [("optimal", "random"), (late_and_low, "threshold")])
def test_kernel_and_chain_agree(a, b):
    check_exact(DEUCE, a, b, True, 100_000, 0)


def test_nothing_beats_a_best_response_to_a_policy_that_reads_the_score():
    rivals = [resolve(DEUCE, name) for name in DEUCE.policies()]
    check_best_response(DEUCE, vs.tabulate(DEUCE, late_and_low), rivals)


def test_a_best_response_that_would_have_to_throw_rallies_is_refused():
    cards = [
        {"name": name, "effects": [{"roll": "reception", "black_dice": 0, "bonus": bonus}]}
        for name, bonus in (("win", 30), ("lose", -30))
    ]

    def keeps_it_level(view):
        return view.options[0 if view.score == view.other_score else 1 if view.score < view.other_score else -1]

    game = GAME.replace(skills=cards, hands=((), ("win", "lose")), target=2)
    with pytest.raises(vs.NotSolvableError, match="pay to lose a rally"):
        vs.best_response(game, keeps_it_level)
