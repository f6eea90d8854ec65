"""On random games, the solver, the chain, the kernel and the replay agree with each other and with plain recursion."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import volleysim as vs
from tests.phases.scripts import ENDINGS, games, value_by_recursion, whimsical
from volleysim.engines import engine_of, resolve
from volleysim.testing import check_game

EVERY_CHECK = ["rules", "matches", "kernel", "exact", "best_play", "best_response", "advice"]


@pytest.mark.parametrize("ending", ENDINGS)
@settings(max_examples=settings().max_examples // 3)
@given(st.data())
def test_the_solver_and_the_chain_agree_with_plain_recursion(ending, data):
    game = data.draw(games(ending))
    value = value_by_recursion(game)
    assert vs.solve(game).value == pytest.approx(value, abs=1e-9)
    assert vs.evaluate(game, "optimal", "optimal").win_rate.value == pytest.approx(value, abs=1e-9)


@given(games())
def test_they_pass_the_conformance_suite(game):
    assert check_game(game, [whimsical, "random", "optimal"]) == EVERY_CHECK


@settings(max_examples=settings().max_examples // 2)
@given(games())
def test_a_best_response_wins_as_often_as_it_says(game):
    reply = vs.best_response(game, whimsical)
    assert vs.evaluate(game, reply, whimsical, swap_seats=True).win_rate.value == pytest.approx(reply.chance, abs=1e-9)
    assert vs.exploitability(game, "optimal") == pytest.approx(0, abs=1e-9)


@settings(max_examples=settings().max_examples // 2)
@given(games())
def test_restricted_play_keeps_to_its_options_and_is_the_hardest_to_beat_that_does(game):
    def never(view, option):
        return option == view.score % 2

    restricted, chosen = vs.restrict("optimal", never=never), []
    (first, _) = (
        engine_of(game)
        .pair(engine_of(game).prepare(resolve(game, restricted)), vs.policies.Random())
        .players(vs.core.dice.Stream(1), vs.core.dice.Stream(2))
    )

    def watched(view):
        chosen.append(never(view, option := first(view)))
        return option

    engine_of(game).play_match(
        (watched, lambda view: view.options[0]), vs.core.dice.Stream(3), vs.core.replay.Log(game)
    )
    assert chosen
    assert not any(chosen)
    leak = vs.exploitability(game, restricted)
    for rival in whimsical, "random":
        assert -1e-9 <= leak <= vs.exploitability(game, vs.restrict(rival, never=never)) + 1e-9
