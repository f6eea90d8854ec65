import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

import volleysim as vs
from volleysim.analysis import Goal
from volleysim.analysis.goals import read_brief

INF = math.inf


@pytest.mark.parametrize(
    ("metric", "wanted", "low", "high", "words"),
    [
        ("first_seat", "48%..52%", 0.48, 0.52, "48% to 52%"),
        ("first_seat", "48..52%", 0.48, 0.52, "48% to 52%"),
        ("first_seat", "1..52%", 0.01, 0.52, "1% to 52%"),
        ("first_seat", " 48 % to 52 % ", 0.48, 0.52, "48% to 52%"),
        ("first_seat", "48-52%", 0.48, 0.52, "48% to 52%"),
        ("viable_picks", "Exactly 3", 3, 3, "exactly 3"),
        ("first_seat", (0.48, 0.52), 0.48, 0.52, "48% to 52%"),
        ("first_seat", "49 to 51", 0.49, 0.51, "49% to 51%"),
        ("first_seat", "48,5-51,5", 0.485, 0.515, "48.5% to 51.5%"),
        ("first_seat", "0,480..0,52", 0.48, 0.52, "48% to 52%"),
        ("blowout", "<=25", -INF, 0.25, "at most 25%"),
        ("mean_length", "10-30", 10, 30, "10 to 30"),
        ("mean_length", "18,5..1,000", 18.5, 1000, "18.5 to 1000"),
        ("first_seat", 0.5, 0.49, 0.51, "about 50%"),
        ("blowout", "<= 25%", -INF, 0.25, "at most 25%"),
        ("blowout", "..25%", -INF, 0.25, "at most 25%"),
        ("skill", "≥0.9", 0.9, INF, "at least 90%"),
        ("skill", [0.9, None], 0.9, INF, "at least 90%"),
        ("mean_length", "20", 19, 21, "about 20"),
        ("mean_length", "0..20.5", 0, 20.5, "0 to 20.5"),
        ("viable_picks", ">4", 5, INF, "at least 5"),
        ("p95_length", "<30", -INF, 29, "at most 29"),
    ],
)
def test_each_way_to_write_a_goal(metric, wanted, low, high, words):
    goal = Goal.of(metric, wanted)
    assert (goal.low, goal.high, str(goal)) == (pytest.approx(low), pytest.approx(high), words)
    assert Goal.of(metric, goal.to_data()) == Goal.of(metric, words) == goal


@pytest.mark.parametrize(
    ("goals", "message"),
    [
        ({"blowouts": 0.2}, 'Did you mean "blowout".* viable_picks'),
        ({"first_seat": "52%..48%"}, "empty range"),
        ({"viable_picks": "4.2..4.8"}, "empty range"),
        ({"first_seat": "0.48..52"}, "a % on both ends"),
        ({"first_seat": "48,52"}, "48.52 for a number, or 48 to 52 for a range"),
        ({"first_seat": (48, 52)}, 'from 0 to 1, not 48. A percentage is written "50%"'),
        ({"first_seat": "0.48..52%"}, "a % on both ends"),
        ({"mean_length": "<=10%"}, "not a chance"),
        ({"mean_length": "1 0"}, "must be a number, a bound or a range"),
        ({"mean_length": "1,5,7"}, "must be a number, a bound or a range"),
        ({"mean_length": "5...7"}, "must be a number, a bound or a range"),
        ({"mean_length": "-5"}, "must be a number, a bound or a range"),
        ({"mean_length": ".."}, "cannot read"),
        ({"mean_length": (1, 2, 3)}, "cannot read"),
        ({"mean_length": True}, "must be a number"),
        ({"skill": 0.9, "Skill": 0.8}, "two goals"),
        ({"seconds_per_round": 20}, "only the pace"),
        ({"skill": 0.9, "seconds_per_round": 0}, "seconds_per_round must be"),
        (["skill"], "goals must"),
    ],
)
def test_a_bad_goal_is_refused(goals, message):
    with pytest.raises(vs.InputError, match=message):
        read_brief(goals, None)


@given(st.sampled_from(["skill", "viable_picks"]), st.text("0123456789.,%<>=e- to", max_size=9))
def test_any_text_is_a_goal_that_something_meets_or_is_refused(metric, text):
    try:
        goal = Goal.of(metric, text)
    except vs.InputError:
        return
    assert goal.met_by(vs.Estimate.exactly(max(goal.low, 0)))


@pytest.mark.parametrize("heading", ["", "[goals]\r\n"])
def test_goals_in_a_file_as_notepad_saves_it(heading, tmp_path):
    text = f'seconds_per_round = 30\r\n{heading}"First Seat" = "48%..52%"\r\nminutes = [5, 10] # a break\r\n'
    (tmp_path / "brief.toml").write_bytes(text.encode("utf-8-sig"))
    goals = {"first_seat": Goal("first_seat", 0.48, 0.52), "minutes": Goal("minutes", 5, 10)}
    assert read_brief(tmp_path / "brief.toml", None) == (goals, vs.Estimate.exactly(30))
    assert read_brief(str(tmp_path / "brief.toml"), 12) == (goals, vs.Estimate.exactly(12))


def test_an_error_in_a_file_names_the_file(tmp_path):
    (tmp_path / "brief.toml").write_text("fairness = 0.5")
    with pytest.raises(vs.InputError, match=r'brief\.toml: unknown metric "fairness"'):
        read_brief(tmp_path / "brief.toml", None)


def test_a_goal_is_within_the_noise_while_the_interval_crosses_an_end():
    goal = Goal.of("first_seat", "48%..52%")
    figures = [(0.5, 0.49, 0.51), (0.515, 0.505, 0.525), (0.525, 0.515, 0.535), (0.54, 0.53, 0.55), (0.5, 0.4, 0.6)]
    assert [goal.met_by(vs.Estimate(*figure)) for figure in figures] == [True, None, None, False, None]
