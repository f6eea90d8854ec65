"""The second edition's fields, and the accelerator against the phases."""

import pytest
from hypothesis import given, reject
from hypothesis import strategies as st

import volleysim as vs
from tests.trolley.strategies import BUILT_INS, scrambled
from volleysim.core.dice import ScriptedDice
from volleysim.core.replay import Log
from volleysim.engines import engine_of
from volleysim.testing import check_exact, check_game


class Derived(vs.Trolley):
    accelerated = False


def slowly(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


@pytest.mark.parametrize(
    ("fields", "value"),
    [
        ({}, 0.5335485885),
        ({"win_by": 2}, 0.5336180215),
        ({"rerolls": 0}, 0.5267385879),
        slowly({"rerolls": 2}, 0.5406228123),
        slowly({"defense_points": {"derail": 1, "no_trolley": 1}}, 0.5258631535),
        slowly({"next_offense": "alternate"}, 0.5262421363),
        slowly({"next_offense": "trailer"}, 0.5000000001),
        slowly({"declares_first": "defense"}, 0.5388887607),
        slowly({"defense_faces": (1, 1, 2, 5, 6, 6)}, 0.5269795374),
        slowly({"catch_up": 5}, 0.5246436539),
    ],
    ids=str,
)
def test_known_values_by_solving_and_by_simulation(fields, value):
    assert vs.solve(Derived(**fields)).value == pytest.approx(value, abs=1e-9)
    check_exact(Derived(**fields), "optimal", "optimal", matches=100_000)


def test_the_derived_engine_knows_the_volleys_values():
    points = vs.trolley.volley(Derived(), "expected_points", "expected_points")
    assert points @ points.index == pytest.approx(21044773 / 15116544, abs=1e-9)
    assert 1 - vs.trolley.volley(Derived(), "safe", "safe")[0] == pytest.approx(0.5314355583, abs=1e-9)
    assert list(vs.trolley.volley(Derived(), "stay", "stay") * 6**6) == pytest.approx([24576, 10680, 7080, 3600, 720])
    advice = vs.trolley.advise(Derived(), offense=(1, 3, 5, 6), defense=(2, 5)).set_index("keep")["expected_points"]
    assert (advice[[(3,), (5, 6)]]).tolist() == pytest.approx([1801 / 1296, 19 / 36], abs=1e-9)


@st.composite
def small_variants(draw, game=vs.Trolley, second_edition=True):
    target = draw(st.integers(2, 4))
    faces = st.none() | st.lists(st.integers(1, 4), min_size=1, max_size=4)
    fields = {
        "target": st.just(target),
        "start": st.tuples(*[st.integers(0, target - 1)] * 2),
        "offense_dice": st.integers(1, 3),
        "defense_dice": st.integers(1, 2),
        "sides": st.integers(3, 4),
        "points": st.dictionaries(st.integers(2, 4), st.integers(0, 3), min_size=2),
        "derail_count": st.integers(2, 4),
        "link": st.sampled_from(["shown", "needed"]),
    }
    added = {
        "win_by": st.integers(1, 3),
        "rerolls": st.integers(0, 3),
        "defense_points": st.dictionaries(st.sampled_from(["derail", "no_trolley"]), st.integers(0, 2)),
        "next_offense": st.sampled_from(["scorer", "alternate", "trailer"]),
        "declares_first": st.sampled_from(["offense", "defense"]),
        "offense_faces": faces,
        "defense_faces": faces,
        "catch_up": st.integers(0, target - 1),
    }
    try:
        drawn = game(**draw(st.fixed_dictionaries(fields, optional=added if second_edition else {})))
        engine_of(drawn).check_limits(vs.policies.Random())
    except vs.RulesError:
        reject()
    return drawn


@given(small_variants(), st.sampled_from(BUILT_INS))
@pytest.mark.slow
def test_any_mix_of_fields_passes_the_conformance_suite(game, policy):
    assert len(check_game(game, [policy, "optimal"], matches=3)) == 7


@given(small_variants(second_edition=False), st.sampled_from([*BUILT_INS, scrambled(1, ("score",), True)]))
def test_the_accelerator_is_held_to_the_phases(game, policy):
    twin, careless = Derived(**dict(game)), vs.with_mistakes("rulebook", 0.3)
    assert vs.solve(game).by_score == pytest.approx(vs.solve(twin).by_score, abs=1e-10)
    tuned, derived = (vs.evaluate(rules, policy, careless, swap_seats=True) for rules in (game, twin))
    assert (tuned.engine, derived.engine) == ("accelerator", "derived")
    assert tuned.to_frame()["value"].to_dict() == pytest.approx(derived.to_frame()["value"].to_dict(), abs=1e-9)
    assert vs.exploitability(game, policy) == pytest.approx(vs.exploitability(twin, policy), abs=1e-9)


def test_a_kept_die_can_be_picked_up_in_the_second_round():
    game, views = vs.Trolley(target=3, rerolls=2), []
    keeps = iter([(1, 2, 3), (6, 6), (2, 3, 4), (6,)])
    log = Log(game)
    player = lambda view: views.append(view) or next(keeps)  # noqa: E731
    engine_of(game).play_match((player, player), ScriptedDice([1, 2, 3, 3, 6, 6, 4, 5, 2]), log)
    assert [view.rerolls_left for view in views] == [2, 2, 1, 1]
    assert log.steps[-1].score == (5, 0)
    assert game.describe_view(views[3]) == "You are on defense with 6 6. Offense kept 2 3 4. Re-roll 2 of 2."


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"rerolls": 4}, "rerolls must be at most 3"),
        ({"defense_points": {"derial": 1}}, 'Did you mean "derail"'),
        ({"offense_faces": []}, "1 to 20 faces"),
        ({"offense_faces": [1], "defense_faces": [1]}, "nobody can score"),
        ({"catch_up": 25}, "no side is that far behind"),
        ({"rerolls": 0, "declares_first": "defense"}, "declares_first means nothing"),
    ],
)
def test_fields_that_make_no_sense_are_refused(fields, message):
    with pytest.raises(vs.RulesError, match=message):
        vs.Trolley(**fields)


def test_a_deuce_that_cannot_be_won_is_refused_before_any_match():
    with pytest.raises(vs.RulesError, match="a match could never end"):
        vs.simulate(vs.Trolley(sides=3, points={2: 1}, next_offense="trailer", win_by=2), "stay", "stay")


@pytest.mark.parametrize(
    ("fields", "left_out"),
    [
        ({"rerolls": 0}, {"expected_points", "keeps", "leaks", "cheat_sheet", "choices"}),
        ({"win_by": 2}, set()),
        ({"declares_first": "defense", "catch_up": 1, "start": (0, 1), "defense_faces": (2, 2, 3)}, set()),
    ],
)
def test_each_study_follows_or_says_why_not(fields, left_out):
    studies = vs.Trolley(target=3, sides=4, offense_dice=2, **fields).studies()
    assert len(studies) == 7
    assert {name for name, study in studies.items() if "does not apply" in study.title} == left_out
