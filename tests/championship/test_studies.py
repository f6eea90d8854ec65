from itertools import permutations

import numpy as np
import pytest
from hypothesis import given, settings

import volleysim as vs
from tests.championship.strategies import variants
from volleysim.championship import advise, draft_matrix, rally, skill_values
from volleysim.studies.catalogue import essential_studies

PUBLISHED = vs.Championship()
THREE = PUBLISHED.replace(skills=["setter_dump", "jump_float_serve", "double_block"], hand_size=2)


def value(game, first, second):
    return vs.solve(game.replace(hands=(first, second))).value


def test_skill_values_match_separate_solves():
    values, names = skill_values(THREE), [skill.name for skill in THREE.skills]
    assert values.loc["setter_dump", "alone_first"] == pytest.approx(0.7933506634, abs=1e-9)
    assert values.loc["double_block", "alone_second"] == pytest.approx(1 - value(THREE, (), ("double_block",)))

    def worth(hand):
        return (value(THREE, hand, ()) + 1 - value(THREE, (), hand)) / 2

    for name in names:
        added = [
            worth(order[: order.index(name) + 1]) - worth(order[: order.index(name)]) for order in permutations(names)
        ]
        assert values.loc[name, "shapley"] == pytest.approx(np.mean(added), abs=1e-12)


def test_a_card_is_valued_and_timed_in_the_best_hand_that_holds_it():
    values, (best,) = skill_values(THREE), vs.solve(THREE).picks
    other = tuple(best.split(", "))
    for name, hand in values["best_hand"].str.split(", ").items():
        rest = [card for card in hand if card != name]
        added = value(THREE, hand, other) - value(THREE, rest, other) + value(THREE, other, rest)
        assert values.loc[name, "in_hand"] == pytest.approx((added - value(THREE, other, hand)) / 2, abs=1e-9)
    both = vs.evaluate(THREE).events.loc["setter_dump", "value"]
    assert values.loc["setter_dump", ["best_hand", "played"]].tolist() == [best, pytest.approx(both / 2, abs=1e-9)]
    assert values["roll"].tolist() == ["pass", "serve", "block"]


def test_a_serve_card_alone_is_kept_for_its_holders_set_point():
    values = skill_values(PUBLISHED.replace(skills=["jump_float_serve"], hand_size=1, hands=(["jump_float_serve"], [])))
    assert values.loc["jump_float_serve", "score"] == pytest.approx(4)
    assert values.loc["jump_float_serve", "other_score"] < 3


def test_in_a_shared_pick_a_rally_is_played_with_the_hands_that_were_picked():
    for size in 2, 3:
        game = THREE.replace(
            target=1, skills=["setter_dump", "double_block", "jump_float_serve"][:size], hand_size=1, pick="shared"
        )
        fixed = game.replace(pick="secret", hands=(["double_block"], ["setter_dump"]))
        np.testing.assert_allclose(
            rally(game, "threshold", "threshold"), rally(fixed, "threshold", "threshold"), atol=1e-12
        )


def test_the_draft_matrix_has_the_first_seat_in_its_rows():
    cell = draft_matrix(THREE).loc["setter_dump, double_block", "jump_float_serve, double_block"]
    assert cell == pytest.approx(value(THREE, ("setter_dump", "double_block"), ("jump_float_serve", "double_block")))


def test_rallies_by_ball_average_to_the_known_values():
    by_ball = rally(THREE, "never", "never")
    assert by_ball.loc[1:6, "server_won"].mean() == pytest.approx(0.7718723018, abs=1e-9)
    assert by_ball.loc[1:6, "exchange"].mean() == pytest.approx(2.0330886611, abs=1e-9)
    np.testing.assert_allclose(by_ball.filter(like="failed").sum(axis=1), 1, atol=1e-12)


def test_in_a_rally_b_receives():
    game = PUBLISHED.replace(hands=((), ("setter_dump",)))
    assert rally(game, "never", "eager").loc[0, "setter_dump"] == pytest.approx(1)
    assert rally(game, "eager", "never").loc[0, "setter_dump"] == 0


def test_advice_is_best_first_and_takes_typed_names():
    advice = advise(PUBLISHED, roll="Attack", value=3, hand=("Power Spike",), score=(2, 3))
    assert advice["option"].tolist() == [vs.Play("power_spike", vs.Effect(roll="attack", skips=["block"])), None]
    assert advice["win_chance"].is_monotonic_decreasing


def test_holding_a_hopeless_value_is_worth_the_lost_rally():
    advice = advise(PUBLISHED, roll="pass", value=1, other_hand=["double_block"], score=(2, 3))
    after = vs.solve(PUBLISHED.replace(hands=(("double_block",), ()), start=(4, 2))).value
    assert advice["win_chance"].item() == pytest.approx(1 - after, abs=1e-12)


def test_advice_on_the_pick_tops_out_at_the_games_value():
    solved = vs.solve(THREE.replace(start=(0, 2))).value
    assert advise(THREE, roll="pick", score=(0, 2))["win_chance"][0] == pytest.approx(solved)
    assert advise(THREE, roll="pick", score=(2, 0), serves_first=False)["win_chance"][0] == pytest.approx(1 - solved)


def test_advice_folds_deuce_and_takes_cards_outside_fixed_hands():
    game, question = PUBLISHED.replace(win_by=2), {"roll": "block", "value": 4, "hand": ["lucky_shot"]}
    far, near = advise(game.replace(hands=((), ())), **question, score=(9, 8)), advise(game, **question, score=(5, 4))
    assert far["win_chance"].tolist() == pytest.approx(near["win_chance"].tolist(), abs=1e-13)


@pytest.mark.parametrize(
    ("question", "message"),
    [
        ({"roll": "atack", "value": 3}, 'Did you mean "attack"'),
        ({"roll": "attack"}, "needs the value"),
        ({"roll": "attack", "value": 0}, "at least 1"),
        ({"roll": "attack", "value": 99}, "at most 35"),
        ({"roll": "serve", "value": 3}, "no value"),
        ({"roll": "serve", "hand": ["spike"]}, 'hand: unknown skill "spike"'),
        ({"roll": "serve", "hand": 3}, "list of names"),
        ({"roll": "serve", "score": (5, 2)}, "already over"),
        ({"roll": "serve", "score": (5, 5)}, "already over"),
        ({"roll": "serve", "score": 3}, "two numbers"),
        ({"roll": "attack", "value": 3, "skips": ["block"]}, "Leave skips out"),
        ({"roll": "pick", "hand": ["power_spike"]}, "before any card"),
    ],
)
def test_bad_questions_are_refused(question, message):
    with pytest.raises(vs.InputError, match=message):
        advise(PUBLISHED, **question)


def test_another_game_is_refused():
    with pytest.raises(vs.InputError, match="not Trolley Volley"):
        skill_values(vs.Trolley())


def test_titles_come_from_the_rules():
    studies = THREE.replace(skills=["jump_float_serve", "power_spike"], hand_size=1, block="point").studies()
    assert studies["skill_values"].title.startswith("Power Spike adds most")
    assert studies["draft_matrix"].title == "Pick Power Spike"
    assert list(studies["draft_matrix"].table.index) == ["Power Spike", "Jump Float Serve"]
    assert "block" in studies["rally"].table


@pytest.mark.slow
@settings(max_examples=settings().max_examples // 6)
@given(variants())
def test_every_variant_has_studies_that_add_up(game):
    studies = game.studies()
    assert all(np.isfinite(study.table.select_dtypes("number")).all(axis=None) for study in studies.values())
    np.testing.assert_allclose(studies["rally"].table.sum(axis=1), 1, atol=1e-11)


def test_cards_are_left_out_before_any_work_if_following_the_set_would_take_minutes():
    study = essential_studies(vs.Championship(target=1000, win_by=10), 0, None)["when_to_play"]
    assert "1,000,000 scores" in study.table["why"].iloc[0]
