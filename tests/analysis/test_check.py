import pytest

import volleysim as vs
from tests.analysis.tug import Tug
from volleysim.analysis import check, measurer

GAME = vs.Trolley(target=10)


def test_each_goal_gets_its_verdict_in_words():
    found = check(vs.Trolley(), {"first_seat": "48%..52%", "minutes": "<=10", "skill": 0.98}, seconds_per_round=20)
    assert found.by_goal == {"first_seat": False, "minutes": True, "skill": True}
    assert found.met is False
    assert not found
    assert found.metrics["minutes"].value == pytest.approx(vs.evaluate(vs.Trolley()).length.mean.value / 3)
    assert found.rows[0] == ("first_seat", "48% to 52%", "53.4%", "missed: too high")
    assert found.headline.endswith("meets 2 of 3 goals. It misses “first seat wins”.")
    assert found.sentences["minutes"] == "A match takes 9.4 minutes on average. That meets the goal of at most 10."
    assert list(found.to_frame()["verdict"]) == ["missed", "met", "met"]


def test_too_few_matches_leave_it_open_and_precision_settles_it():
    goals, options = {"first_seat": "50%..60%"}, {"method": "simulate", "rng": 0}
    unsure = check(GAME, goals, matches=50, **options)
    assert unsure.met is None
    assert unsure.headline.endswith("it may meet the goal for “first seat wins”.")
    sure = check(GAME, goals, precision=0.01, **options)
    assert sure.met is True
    assert 0.018 < sure.metrics["first_seat"].high - sure.metrics["first_seat"].low <= 0.02


def test_a_near_miss_shows_the_decimals_that_tell_it_from_a_hit():
    assert check(vs.Trolley(), {"blowout": "<=36.4%"}).rows[0][2].startswith("36.4")
    assert check(vs.Trolley(), {"blowout": "<=36.4%"}).rows[0][2] != "36.4%"


def test_limits_taken_from_the_game_itself_are_not_goals_that_it_meets(tmp_path):
    own = check(Tug())
    assert own.by_goal == check(Tug(), before=Tug()).by_goal == {"first_seat": False, "viable_picks": False}
    assert own.outcome == "Meets 0 of 2 goals"
    assert list(own.to_frame()["verdict"]) == ["missed", *["guards a change"] * 3, "missed"]
    assert "meets" not in own.sentences["skill"]
    own.save(tmp_path / "own.json")
    assert vs.load_result(tmp_path / "own.json").by_goal == own.by_goal
    assert check(Tug(tilt=5), before=Tug()).outcome == "Meets 3 of 5 goals"


def test_the_default_brief_keeps_what_the_earlier_rules_had():
    assert "viable_picks" not in check(GAME).goals
    shorter = check(GAME.replace(target=5), before=GAME)
    assert (shorter.by_goal["mean_length"], shorter.by_goal["skill"]) == (False, False)
    assert "No goals were given" in repr(shorter)


@pytest.mark.parametrize(
    ("game", "goals", "message"),
    [
        (GAME, {"minutes": "<=10"}, "seconds_per_round"),
        (GAME, {"viable_picks": ">=3"}, "no pick of hands.*Choose from: first_seat"),
        (vs.Duel(), {"decisions": ">=3"}, "no exact solution"),
    ],
)
def test_a_goal_that_cannot_be_measured_is_refused_before_the_work(game, goals, message, monkeypatch):
    monkeypatch.delattr(measurer.Measurer, "measure")
    with pytest.raises(vs.InputError, match=message):
        check(game, goals)


def test_tune_takes_the_same_goals(tmp_path):
    (tmp_path / "brief.toml").write_text('seconds_per_round = 60\nminutes = "8..10"\nfirst_seat = "<=60%"')
    found = vs.tune(GAME, {"target": range(5, 12)}, tmp_path / "brief.toml")
    meeting = [variant.changes["target"] for variant in found.variants if variant.figures["distance"].value == 0]
    assert meeting == [n for n in range(5, 12) if check(GAME.replace(target=n), tmp_path / "brief.toml")] != []
    assert f"It takes {found.best.target} points to win, not 10" in repr(found)
    found.save(tmp_path / "tuning.json")
    assert vs.load_result(tmp_path / "tuning.json") == found
