import math
import sys

import pytest

import volleysim as vs
from examples.pig import Pig
from volleysim.analysis import measurer

GAME = vs.Trolley()
FIELDS = {"target": range(5, 13), "derail_count": [1, 3, 4]}
GOALS = {"first_seat": 0.5, "mean_length": 10}
WIDE = {"target": range(2, 61), "start": [(0, 0), (0, 1), (0, 2)], "link": ["shown", "needed"]}


def test_a_small_space_is_ranked_whole():
    found = vs.tune(GAME, FIELDS, GOALS, "greedy")
    rows = vs.sweep(GAME, FIELDS, "greedy", "greedy").to_frame().dropna()
    rows["distance"] = [math.hypot(row.win_rate / 0.5 - 1, row.mean_length / 10 - 1) for row in rows.itertuples()]
    rows = rows.sort_values("distance")
    assert found.best == GAME.replace(target=rows["target"].iloc[0], derail_count=rows["derail_count"].iloc[0])
    assert list(found.runners_up["distance"]) == pytest.approx(list(rows["distance"][1:6]))
    assert (found.search, len(found.variants), found.seed, found.within_noise) == ("exhaustive", 24, None, False)
    assert "never end" in found.variants[-1].problem


def test_only_the_goals_are_worked_out(monkeypatch):
    seen, exact_result = [], measurer.exact_result

    def watched(pairing, drama):
        seen.append((pairing.names, drama))
        return exact_result(pairing, drama)

    monkeypatch.setattr(measurer, "exact_result", watched)
    vs.tune(GAME, {"target": [5]}, GOALS, "stay")
    vs.tune(GAME, {"target": [5]}, {"skill": 0.6}, "stay")
    vs.tune(GAME, {"target": [5]}, {"comeback": 0.3}, "stay")
    assert seen == [(("stay", "stay"), False), (("stay", "random"), False), (("stay", "stay"), True)]


def test_a_simulated_winner_is_measured_again_on_fresh_dice():
    options = {"policy": "greedy", "method": "simulate", "matches": 300}
    found = vs.tune(GAME, FIELDS, GOALS, rng=0, **options)
    again, during = (vs.balance(found.best, rng=seed, **options).metrics for seed in (found.fresh_seed, found.seed))
    assert found.metrics == {name: again[name] for name in GOALS} != {name: during[name] for name in GOALS}
    assert found.within_noise
    assert "fresh dice" in repr(found)
    assert found == vs.tune(GAME, FIELDS, GOALS, rng=0, **options)


def test_optuna_searches_a_large_space_within_its_budget(capfd):
    wanted = GAME.replace(target=14, link="needed")
    goals = {"mean_length": vs.evaluate(wanted, "stay", "stay").length.mean.value}
    found = vs.tune(GAME, WIDE, goals, "stay", budget=48, rng=0)
    assert (found.search, found.size, found.seed) == ("optuna", 354, 0)
    assert 24 < len({variant.label for variant in found.variants}) == len(found.variants) <= 48
    assert found.variants[0].figures["distance"].value < 0.01
    assert found == vs.tune(GAME, WIDE, goals, "stay", budget=48, rng=0)
    assert capfd.readouterr() == ("", "")


def test_only_a_large_space_needs_optuna(monkeypatch):
    monkeypatch.setitem(sys.modules, "optuna", None)
    assert vs.tune(Pig(), {"target": [5, 50]}, {"mean_length": 1}).best.target == 5
    with pytest.raises(vs.InputError, match=r'pip install optuna \(the "tune" extra\)'):
        vs.tune(GAME, WIDE, GOALS)


def test_a_space_with_nothing_playable_says_why():
    with pytest.raises(vs.RulesError, match=r"no variant .* never end"):
        vs.tune(GAME, {"derail_count": [1]}, GOALS)


@pytest.mark.parametrize(
    ("goals", "message"),
    [
        ({}, "goals must"),
        ({"firstseat": 0.5}, 'Did you mean "first_seat"'),
        ({"first_seat": 50}, "from 0 to 1"),
        ({"mean_length": math.nan}, "must be a number"),
    ],
)
def test_bad_goals_are_refused(goals, message):
    with pytest.raises(vs.InputError, match=message):
        vs.tune(GAME, FIELDS, goals)
