import pytest

import volleysim as vs
from examples.pig import Pig
from volleysim.core.dice import ScriptedDice
from volleysim.core.replay import Log
from volleysim.testing import check_game

SMALL = Pig(target=30)


def careful(view):
    return "hold" if view.turn_total >= 20 or view.score + view.turn_total >= 25 else "roll"


def chases(view):
    return {"hold": 1, "roll": 3} if view.other_score > view.score else careful(view)


def test_optimal_play_gives_the_first_player_the_published_chance():
    assert vs.solve(Pig()).value == pytest.approx(0.5306, abs=5e-5)


def test_it_passes_the_conformance_suite():
    applied = check_game(Pig(target=25, start=(3, 11)), ["random", "optimal", chases])
    assert {"kernel", "exact", "best_play", "best_response", "advice"} <= set(applied)


def test_a_one_loses_the_turn_and_holding_at_the_target_ends_the_match():
    game, log = Pig(target=25), Log(Pig(target=25))
    game.play_match((careful, careful), ScriptedDice([6, 6, 1, 6, 5, 5, 4, 1, 6]), log)
    assert [step.score for step in log.steps] == [(0, 0), (0, 20), (0, 20), (0, 26)]
    assert log.events == {"bust": 2}


def test_the_workbench_runs_on_it():
    assert list(vs.tournament(SMALL, ["random", careful, "optimal"]).ratings.index) == [
        "optimal",
        "careful",
        "random",
    ]
    assert vs.sweep(SMALL, {"target": [20, 30, 40]}).to_frame()["mean_length"].is_monotonic_increasing
    assert vs.balance(SMALL).metrics["first_seat"].value == pytest.approx(vs.solve(SMALL).value)


def test_its_rules_file_and_replay_need_no_code_of_its_own(tmp_path):
    vs.save_rules(SMALL, tmp_path / "pig.toml")
    assert vs.load_rules(tmp_path / "pig.toml") == SMALL
    assert max(vs.replay(SMALL, rng=0).score) >= 30
