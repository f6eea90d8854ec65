import pytest

import volleysim as vs
from tests.championship.strategies import late_and_low, whimsical
from volleysim.championship.policies import Clutch, Threshold
from volleysim.core.dice import Stream
from volleysim.core.replay import Log
from volleysim.engines import engine_of
from volleysim.running.pairing import Pairing

PUBLISHED = vs.Championship()
SMALL = PUBLISHED.replace(hands=(("lucky_shot", "double_block"), ("power_spike",)), target=2, win_by=3)


def decisions(game, policy, matches=60):
    """Each view that the policy meets against itself, with its choice."""
    paired, seen = Pairing.of(game, policy, policy, swap_seats=False).matchups[0], []

    def watched(player):
        return lambda view: seen.append((view, player(view))) or seen[-1][1]

    for match in range(matches):
        players = paired.players(Stream(3 * match << 32), Stream(3 * match + 1 << 32))
        engine_of(game).play_match(tuple(map(watched, players)), Stream(3 * match + 2 << 32), Log(game, narrated=False))
    return [pair for pair in seen if pair[0].roll == "pick"], [pair for pair in seen if pair[0].roll != "pick"]


def test_never_takes_the_first_cards_and_holds_them():
    picks, rolls = decisions(PUBLISHED, "never")
    assert all(choice == view.options[0] for view, choice in picks + rolls)


def test_eager_takes_any_hand_and_plays_its_first_option():
    picks, rolls = decisions(PUBLISHED, "eager")
    assert len({hand for _, hand in picks}) == 15
    assert all(choice == view.options[1] for view, choice in rolls)


def test_clutch_waits_until_either_side_is_within_two_points():
    _, rolls = decisions(PUBLISHED, "clutch")
    assert all((choice is not None) == (max(view.score, view.other_score) >= 3) for view, choice in rolls)


def test_the_strongest_cards_follow_the_rules_in_force():
    assert {hand for _, hand in decisions(PUBLISHED, "clutch", 1)[0]} == {
        ("setter_dump", "power_spike", "back_row_attack", "lucky_shot")
    }
    cannon = vs.Skill(name="cannon", effects=[vs.Effect(roll="attack", bonus=20)])
    game = PUBLISHED.replace(skills=["double_block", cannon, "back_row_attack"], hand_size=1)
    assert {hand for _, hand in decisions(game, "threshold", 1)[0]} == {("cannon",)}


def test_a_cards_strength_counts_serving_and_receiving():
    game = PUBLISHED.replace(skills=["jump_float_serve", "double_block", "back_row_attack", "power_spike"], hand_size=1)

    def strength(name):
        first, second = (vs.solve(game.replace(target=1, hands=((name,), ())[::order])).value for order in (1, -1))
        return first + 1 - second

    names = [skill.name for skill in game.skills]
    for some in names[:2], names[:3], names:
        picks, _ = decisions(game.replace(skills=some), "clutch", 1)
        assert picks[0][1] == (max(some, key=strength),)


def test_threshold_plays_when_the_rally_gains_more_than_its_falling_margin():
    game = PUBLISHED.replace(hands=(("lucky_shot",), ("double_block",)))
    played = 0
    for view, choice in decisions(game, Threshold(0.4), 8)[1]:
        chances = [_rally_chance(game, view, option) for option in view.options]
        margin = 0.4 * (1 - max(view.score, view.other_score) / 4)
        assert choice == (
            view.options[chances.index(max(chances))] if max(chances) - chances[0] > margin + 1e-12 else None
        )
        played += choice is not None
    assert played > 5


def _rally_chance(game, view, option):
    """The chance to win this rally with one option, when no card is left afterwards."""
    hand = () if option is None else (option.skill,)
    advice = vs.championship.advise(game.replace(target=1), roll=view.roll, value=view.value, hand=hand)
    return dict(zip(advice["option"], advice["win_chance"], strict=True))[option]


def test_random_is_a_uniform_mix_and_nested_mistakes_add_up():
    def uniform(view):
        return dict.fromkeys(view.options, 1)

    def win_rate(policy):
        return vs.evaluate(SMALL.replace(win_by=1), policy, "eager").win_rate.value

    assert win_rate("random") == pytest.approx(win_rate(uniform), abs=1e-13)
    nested = vs.with_mistakes(vs.with_mistakes("never", 0.2), 0.5)
    assert win_rate(nested) == pytest.approx(win_rate(vs.with_mistakes("never", 0.6)), abs=1e-13)
    assert win_rate(nested) != pytest.approx(win_rate(vs.with_mistakes("never", 0.5)), abs=1e-4)


@pytest.mark.parametrize("game", [SMALL, PUBLISHED.replace(hand_size=1, target=2, start=(1, 0))])
def test_a_table_answers_as_its_function_does(game):
    def first_of(view):
        answer = whimsical(view)
        return max(answer, key=answer.get) if isinstance(answer, dict) else answer

    picks, rolls = decisions(game, first_of)
    assert len(rolls) > 50
    assert all(choice == first_of(view) for view, choice in picks + rolls)


def test_a_function_is_never_asked_about_a_finished_set():
    scores = set()
    vs.tabulate(SMALL, lambda view: scores.add((view.score, view.other_score)))
    level = {(0, 0), (0, 1), (1, 0), (1, 1)}
    assert scores == level | {(2, 0), (0, 2), (2, 1), (1, 2), (3, 1), (1, 3)}


def test_a_function_pays_only_for_what_it_reads():
    def calls(game):
        asked = []
        vs.tabulate(game, lambda view: asked.append(view.value) or view.options[0])
        return len(asked)

    assert calls(PUBLISHED) == calls(PUBLISHED.replace(target=1000)) < 1000


def test_the_pick_view_tells_the_seats_apart():
    picks, _ = decisions(PUBLISHED, lambda view: view.options[-1 if view.serves_first else 0], 1)
    assert [view.options.index(hand) for view, hand in picks] == [14, 0]


def test_a_bad_answer_shows_the_view():
    with pytest.raises(vs.PolicyError, match=r"returned None, which is not one of view.options(.|\n)*roll='pick'"):
        vs.simulate(PUBLISHED, lambda view: None, "never")


def test_a_table_fits_only_rules_with_the_same_cases():
    blind, watchful = (vs.tabulate(PUBLISHED, policy) for policy in (lambda view: view.options[-1], late_and_low))
    vs.tabulate(PUBLISHED.replace(target=9, block="point"), blind)
    for table, fields in (
        (watchful, {"target": 9}),
        (blind, {"sides": 8}),
        (blind, {"hand_size": 3}),
        (blind, {"hands": ((), ())}),
    ):
        with pytest.raises(vs.PolicyError, match=f"does not fit.*{next(iter(fields))}"):
            vs.simulate(PUBLISHED.replace(**fields), table, "never")


def test_a_table_past_the_limit_is_refused_at_once():
    with pytest.raises(vs.PolicyError, match="the limit is 60,000,000"):
        vs.tabulate(PUBLISHED.replace(target=1000), whimsical)


def test_another_games_policy_is_refused():
    for policy in vs.policies.Stay(), vs.tabulate(vs.Trolley(), "stay"):
        with pytest.raises(vs.PolicyError, match="not a policy for Volleyball World Championship"):
            vs.simulate(PUBLISHED, policy, "never")


@pytest.mark.parametrize(
    "make", [lambda: Threshold(-0.1), lambda: Threshold(float("nan")), lambda: Clutch(0), lambda: Clutch(1.5)]
)
def test_parameters_are_checked(make):
    with pytest.raises(vs.PolicyError, match="must be"):
        make()
