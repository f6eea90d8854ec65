import pytest

import volleysim as vs
from examples.pig import Pig
from volleysim.core.dice import ScriptedDice
from volleysim.core.replay import Log
from volleysim.engines import engine_of


def hold_at_20(view):
    return "hold" if view.turn_total >= 20 else "roll"


def chases(view):
    return {"hold": 1, "roll": 3} if view.other_score > view.score else hold_at_20(view)


def test_optimal_play_gives_the_first_player_the_known_chance():
    assert vs.solve(Pig()).value == pytest.approx(0.5305927253, abs=1e-9)


def test_it_passes_the_conformance_suite():
    assert len(vs.testing.check_game(Pig(target=25, start=(3, 11)), ["random", hold_at_20, "optimal", chases])) == 7


def test_a_one_loses_the_turn_and_a_hold_banks_it():
    game = Pig(target=25)
    log = Log(game)
    engine_of(game).play_match((hold_at_20, hold_at_20), ScriptedDice([6, 6, 1, 6, 5, 5, 4, 1, 6, 6, 6, 6]), log)
    assert [step.score for step in log.steps] == [(0, 0), (0, 20), (0, 20), (0, 44)]
    assert log.events == {"bust": 2}
