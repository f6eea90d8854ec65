"""The second edition's fields, and the accelerator against the phases."""

import pytest
from hypothesis import given, reject
from hypothesis import strategies as st

import volleysim as vs
from tests.championship.strategies import late_and_low, variants, whimsical
from volleysim.testing import check_exact, check_game

BEST = "setter_dump", "power_spike", "back_row_attack", "lucky_shot"
COSTS = {
    f"skills.{skill.name}.cost": cost for skill, cost in zip(vs.Championship().skills, (3, 2, 1, 1, 1, 3), strict=True)
}
BUILT_INS = list(vs.Championship().policies())


class Derived(vs.Championship):
    accelerated = False


def slowly(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


@pytest.mark.parametrize(
    ("game", "value"),
    [
        (Derived(hands=((), ())), 0.5919075881),
        (Derived(hands=((), ()), target=1), 0.7718723018),
        (Derived(hands=(("setter_dump",), ())), 0.7933506634),
        (Derived(hands=(("jump_float_serve",), ())), 0.6305422591),
        (Derived(hands=((), ()), scoring="side_out"), 0.6173356298),
        (vs.Championship(refresh="rally"), 0.5392085107),
        slowly(Derived(), 0.5771517563),
        slowly(Derived(hands=(BEST, BEST), scoring="side_out"), 0.5973973502),
        slowly(Derived(pick="shared", hand_size=3), 0.4892350513),
        slowly(Derived(hand_size=5).replace(**COSTS), 0.5868353911),
    ],
)
def test_known_values_by_solving_and_by_simulation(game, value):
    assert vs.solve(game).value == pytest.approx(value, abs=1e-9)
    wins = vs.simulate(game, matches=200_000, rng=0).win_rate.value
    assert wins == pytest.approx(value, abs=4 * (0.25 / 200_000) ** 0.5)


def test_the_derived_engine_counts_the_exchanges_of_a_rally():
    assert vs.evaluate(Derived(hands=((), ()), target=1)).events["value"]["exchange"] == pytest.approx(
        2.0330886611, abs=1e-9
    )


@pytest.mark.slow
def test_under_refresh_the_derived_engine_gives_the_best_picks_their_known_value():
    picks = vs.solve(vs.Championship(refresh="rally")).picks
    hands = [next(hand for hand, shares in picks.items() if shares[seat] == 1).split(", ") for seat in range(2)]
    assert vs.solve(Derived(refresh="rally", hands=hands)).value == pytest.approx(0.5392085107, abs=1e-9)


SMALL = variants(most_skills=2, sides=(2, 3), reception_dice=(2, 3))
REFRESH = st.sampled_from(["never", "rally"])


@given(SMALL, REFRESH, st.sampled_from([*BUILT_INS[:-1], whimsical, late_and_low]))
def test_the_accelerator_is_held_to_the_phases(game, refresh, policy):
    game = game.replace(refresh=refresh)
    twin, careless = Derived(**dict(game)), vs.with_mistakes("eager", 0.3)
    assert vs.solve(game).value == pytest.approx(vs.solve(twin).value, abs=1e-10)
    tuned, derived = (vs.evaluate(rules, policy, careless, swap_seats=True) for rules in (game, twin))
    assert (tuned.engine, derived.engine) == ("accelerator", "derived")
    assert tuned.to_frame()["value"].to_dict() == pytest.approx(derived.to_frame()["value"].to_dict(), abs=1e-9)
    assert vs.exploitability(game, "eager") == pytest.approx(vs.exploitability(twin, "eager"), abs=1e-9)
    check_game(game, [policy], matches=3)


@st.composite
def second_editions(draw):
    game = draw(SMALL)
    fields = {"refresh": REFRESH, "scoring": st.sampled_from(["rally", "side_out"]), "hand_size": st.integers(0, 2)}
    fields |= {f"skills.{skill.name}.uses": st.integers(1, 2) for skill in game.skills}
    if game.hands is None:
        fields["pick"] = st.sampled_from(["secret", "shared"])
        fields |= {f"skills.{skill.name}.cost": st.integers(1, 2) for skill in game.skills}
    try:
        return game.replace(**draw(st.fixed_dictionaries({}, optional=fields)))
    except vs.RulesError:
        reject()


@given(second_editions(), st.sampled_from([*BUILT_INS, whimsical]))
@pytest.mark.slow
def test_any_mix_of_fields_passes_the_conformance_suite(game, policy):
    assert {"kernel", "exact", "best_play", "advice"} <= set(check_game(game, [policy, "optimal"], matches=3))


def test_a_card_with_two_uses_is_two_cards_of_one():
    spike = vs.Championship().skills[1]
    twice = vs.Championship(target=3, skills=[spike.replace(uses=2)], hands=([spike.name], []))
    two = vs.Championship(target=3, skills=[spike, spike.replace(name="again")], hands=([spike.name, "again"], []))
    assert vs.solve(twice).value == pytest.approx(vs.solve(two).value, abs=1e-12)
    check_exact(twice, "threshold", "never")


def test_a_hand_fits_the_budget_and_has_no_room_for_another_card():
    game = vs.Championship(skills=BEST, hand_size=3).replace(
        **{"skills.setter_dump.cost": 3, "skills.lucky_shot.cost": 2}
    )
    assert set(vs.championship.view.possible_hands(game)) == {
        ("setter_dump",),
        ("power_spike", "back_row_attack"),
        ("power_spike", "lucky_shot"),
        ("back_row_attack", "lucky_shot"),
    }


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"pick": "shared"}, "needs 8 skills, but there are only 6"),
        ({"pick": "shared", "hand_size": 2, **COSTS}, "every cost must be 1"),
        ({"pick": "shared", "hands": ((), ())}, "with fixed hands there is no pick"),
        ({"hands": ((), ()), **COSTS}, "costs mean nothing"),
        ({"skills.power_spike.uses": 0}, "at least 1"),
    ],
)
def test_fields_that_make_no_sense_are_refused(fields, message):
    with pytest.raises(vs.RulesError, match=message):
        vs.Championship().replace(**fields)


@pytest.mark.parametrize(
    ("fields", "left_out"),
    [
        ({"refresh": "rally"}, set()),
        ({"scoring": "side_out"}, set()),
        ({"pick": "shared"}, set()),
        ({"skills.power_spike.cost": 2, "hand_size": 2}, set()),
    ],
)
def test_each_study_follows_or_says_why_not(fields, left_out):
    game = vs.Championship(target=2, sides=3, skills=BEST[:2], hand_size=1).replace(**fields)
    studies = game.studies()
    assert list(studies)[:4] == ["skill_values", "draft_matrix", "when_to_play", "rally"]
    assert {name for name, study in studies.items() if "does not apply" in study.title} == left_out


def test_the_accelerators_table_for_unequal_hands_plays_on_the_derived_engine():
    fields = {"target": 2, "sides": 3, "hands": (["lucky_shot"], ["power_spike", "lucky_shot"])}
    reply = vs.best_response(vs.Championship(**fields), "eager")
    tuned, derived = (
        vs.evaluate(game(**fields), reply, "eager", swap_seats=True) for game in (vs.Championship, Derived)
    )
    assert derived.win_rate.value == pytest.approx(tuned.win_rate.value, abs=1e-9)


def test_many_holdings_are_refused_early_only_if_both_sides_have_them(monkeypatch):
    class Derived(vs.Championship):
        accelerated = False

    monkeypatch.setattr("volleysim.derived.exploring.growth._MANY_RUNS", 0)
    monkeypatch.setattr("volleysim.derived.exploring.growth.MAX_POSITIONS", 500_000)
    every, small = [skill.name for skill in vs.Championship().skills], {"sides": 3, "target": 2}
    lopsided = vs.solve(Derived(hands=(every, ()), **small)).value
    assert lopsided == pytest.approx(vs.solve(vs.Championship(hands=(every, ()), **small)).value)
    with pytest.raises(vs.NotSolvableError, match="each side can hold"):
        vs.solve(Derived(hands=(every, every), **small | {"sides": 4}))
