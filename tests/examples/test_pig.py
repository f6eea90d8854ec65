import pytest

import volleysim as vs
from examples.pig import Hold, Pig
from volleysim.core.dice import ScriptedDice
from volleysim.core.replay import Log
from volleysim.testing import check_game

SMALL = Pig(target=30)


def hold_at_20(view):
    return "hold" if view.turn_total >= 20 else "roll"


def chases(view):
    return {"hold": 1, "roll": 3} if view.other_score > view.score else hold_at_20(view)


def test_optimal_play_gives_the_first_player_the_published_chance():
    assert vs.solve(Pig()).value == pytest.approx(0.5306, abs=5e-5)


def test_it_passes_the_conformance_suite():
    policies = ["random", Hold(10), "optimal", chases]
    assert {"exact", "best_play"} <= set(check_game(Pig(target=25, sides=5, start=(3, 11)), policies))


def test_a_one_loses_the_turn_and_reaching_the_target_ends_the_match():
    game, log = Pig(target=25), Log(Pig(target=25))
    game.play_match((hold_at_20, hold_at_20), ScriptedDice([6, 6, 1, 6, 5, 5, 4, 1, 6]), log)
    assert [step.score for step in log.steps] == [(0, 0), (0, 20), (0, 20), (0, 26)]
    assert log.events == {"bust": 2}


def test_a_function_plays_like_the_built_in_that_it_copies():
    assert vs.simulate(SMALL, hold_at_20, rng=1, matches=200).figures == (
        vs.simulate(SMALL, "hold", rng=1, matches=200).figures
    )


def test_the_workbench_runs_on_it():
    assert list(vs.tournament(SMALL).ratings.index) == ["optimal", "hold", "random"]
    assert vs.sweep(SMALL, {"target": [20, 30, 40]}).to_frame()["mean_length"].is_monotonic_increasing
    assert vs.balance(SMALL).metrics["first_seat"].value == pytest.approx(vs.solve(SMALL).value)


def test_its_rules_file_and_replay_need_no_code_of_its_own(tmp_path):
    vs.save_rules(SMALL, tmp_path / "pig.toml")
    assert vs.load_rules(tmp_path / "pig.toml") == SMALL
    assert max(vs.replay(SMALL, rng=0).score) >= 30


def test_a_table_is_refused_by_a_larger_target():
    with pytest.raises(vs.PolicyError, match="target of 30"):
        vs.evaluate(Pig(target=31), vs.tabulate(SMALL, chases))
