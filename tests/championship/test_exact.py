from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings

import volleysim as vs
from tests.championship.strategies import policies, seeds, variants
from volleysim.core.dice import Stream, keys_of
from volleysim.core.replay import Log
from volleysim.engines import engine_of
from volleysim.running.pairing import Pairing
from volleysim.testing import check_exact

PUBLISHED, NO_CARDS = vs.Championship(), vs.Championship(hands=((), ()))


@pytest.mark.parametrize(
    ("hands", "known"),
    [
        (((), ()), 0.5919075881),
        ((("setter_dump",), ()), 0.7933506634),
        ((("jump_float_serve",), ()), 0.6305422591),
        (None, 0.5771517563),
    ],
)
def test_known_values(hands, known):
    game = PUBLISHED.replace(hands=hands)
    assert vs.solve(game).value == pytest.approx(known, abs=1e-9)
    assert vs.evaluate(game).win_rate.value == pytest.approx(vs.solve(game).value, abs=1e-12)


def test_both_seats_take_dump_spike_back_row_and_lucky():
    assert vs.solve(PUBLISHED).picks == {"setter_dump, power_spike, back_row_attack, lucky_shot": (1, 1)}


def test_known_values_of_one_rally():
    events = vs.evaluate(NO_CARDS.replace(target=1)).events["value"]
    assert events["server_won"] == pytest.approx(0.7718723018, abs=1e-9)
    assert events["exchange"] == pytest.approx(2.0330886611, abs=1e-9)


@pytest.mark.parametrize("block", ["return", "point"])
def test_icepool_agrees_on_a_rally_without_cards(block):
    icepool = pytest.importorskip("icepool")
    d6 = icepool.d6

    def exchange(receiver, ball):
        if ball < 0:
            return receiver, ball

        def after_block(value):
            if value > 0:
                return 1 - receiver, value
            return receiver, -value if block == "return" else -1

        # The value only falls, so a failure on any of the three rolls shows after the attack.
        return (3 @ d6 - ball - d6 - d6).map(
            lambda value: (value - d6).map(after_block) if value > 0 else (receiver, -1)
        )

    ends = d6.map(lambda ball: (1, ball)).map(exchange, star=True, repeat="inf")
    solved = vs.solve(NO_CARDS.replace(target=1, block=block)).value
    assert solved == pytest.approx(float(ends.probability((1, -1))), abs=1e-13)


def test_rounding_does_not_build_up_over_a_long_set():
    serve, target = vs.solve(NO_CARDS.replace(target=1)).value, 200
    # The server's chance, by the points that it needs and those that the receiver does.
    chances = np.zeros((target + 1, target + 1))
    chances[0] = 1
    for total in range(2, 2 * target + 1):
        own = np.arange(max(total - target, 1), min(total, target + 1))
        chances[own, total - own] = serve * chances[own - 1, total - own] + (1 - serve) * (
            1 - chances[total - own - 1, own]
        )
    game = NO_CARDS.replace(target=target)
    assert vs.solve(game).value == pytest.approx(chances[-1, -1], abs=1e-13)
    assert vs.evaluate(game).win_rate.value == pytest.approx(chances[-1, -1], abs=1e-13)


def test_deuce_has_its_closed_form():
    serve = vs.solve(NO_CARDS.replace(target=1)).value
    # From a tie the server wins two, or a point each is won and the serve is with whoever won the second.
    tied = (serve**2 + serve * (1 - serve)) / (1 + serve * (1 - serve) - (1 - serve) ** 2)
    assert vs.solve(NO_CARDS.replace(win_by=2, start=(4, 4))).value == pytest.approx(tied, abs=1e-13)


@settings(max_examples=settings().max_examples // 2)
@given(variants())
def test_optimal_play_cannot_be_exploited_and_wins_the_solved_value(game):
    assert vs.exploitability(game, "optimal") == 0
    assert vs.evaluate(game).win_rate.value == pytest.approx(vs.solve(game).value, abs=1e-11)


@settings(max_examples=settings().max_examples // 2)
@given(variants(), policies(), policies())
def test_nothing_beats_a_policy_more_often_than_its_best_response(game, policy, rival):
    best = vs.best_response(game, policy)
    for other in rival, "optimal":
        assert vs.evaluate(game, best, policy).win_rate.value >= vs.evaluate(game, other, policy).win_rate.value - 1e-11
        assert vs.evaluate(game, policy, best).win_rate.value <= vs.evaluate(game, policy, other).win_rate.value + 1e-11
    assert vs.exploitability(game, policy) >= 0


@settings(max_examples=settings().max_examples // 2)
@given(variants(), seeds())
def test_no_single_changed_decision_gains(game, seed):
    """Along matches that wander at random, optimal's choice has the best value of its options."""
    optimal = Pairing.of(game, None, None, swap_seats=False).matchups[0].players(Stream(0), Stream(1))
    coins = Stream(seed % 2**64)

    def player(seat):
        def decide(view):
            values = engine_of(game).option_values(view)
            assert values[view.options.index(optimal[seat](view))] >= max(values) - 2e-12
            return view.options[coins.below(len(view.options))]

        return decide

    engine_of(game).play_match((player(0), player(1)), keys_of(seed).streams(0)[0], Log(game))


def test_optimal_holds_a_card_that_would_change_nothing():
    blank = vs.Skill(name="blank", effects=[vs.Effect(roll="attack", black_dice=0)])
    assert vs.evaluate(vs.Championship(skills=[blank], hand_size=1)).events.loc["blank", "value"] == 0


def test_a_best_response_picks_well_from_both_seats():
    game = PUBLISHED.replace(skills=["jump_float_serve", "setter_dump", "double_block"], hand_size=1, target=2)
    events = vs.evaluate(game, vs.best_response(game, "never"), "never", swap_seats=True).events["value"]
    assert events["jump_float_serve"] == events["double_block"] == 0 < events["setter_dump"]


def test_a_changed_decision_costs_what_its_option_value_says():
    game = PUBLISHED.replace(hands=(("jump_float_serve",), ("power_spike",)), start=(1, 2))

    advice = vs.championship.advise(game, roll="serve", hand=["jump_float_serve"], other_hand=["power_spike"])
    playing = advice["win_chance"][advice["option"].notna()].item()
    assert vs.evaluate(game, "eager", "optimal").win_rate.value == pytest.approx(playing, abs=1e-12)
    assert playing < advice["win_chance"].max() == pytest.approx(vs.solve(game).value, abs=1e-12)


@settings(max_examples=settings().max_examples // 2)
@given(variants(), policies(), policies())
def test_simulation_agrees_with_evaluation(game, a, b):
    check_exact(game, a, b, swap_seats=False, matches=40_000)


def test_the_drama_is_exact_although_hands_are_summed_out():
    game = PUBLISHED.replace(hands=(("setter_dump", "power_spike"), ("lucky_shot",)), target=4, win_by=2)
    check_exact(game, "eager", "clutch", swap_seats=False, matches=1_000_000)


def test_the_pick_can_be_mixed():
    # The wall stops the smash, the tip goes round the wall, and the smash outhits the tip.
    effects = {
        "tip": vs.Effect(roll="attack", black_dice=0, bonus=1, skips=["block"]),
        "smash": vs.Effect(roll="attack", black_dice=0, bonus=7),
        "wall": vs.Effect(roll="block", black_dice=0, bonus=12),
    }
    skills = [vs.Skill(name=name, effects=[effect]) for name, effect in effects.items()]
    game = vs.Championship(skills=skills, hand_size=1, target=1)
    solution, matrix = vs.solve(game), vs.championship.draft_matrix(game)
    mixes = solution.equilibrium.reindex(matrix.index, fill_value=0)
    assert mixes.to_numpy().max() < 0.99
    assert (mixes["first"].to_numpy() @ matrix.to_numpy()).min() >= solution.value - 1e-12
    assert (matrix.to_numpy() @ mixes["second"].to_numpy()).max() <= solution.value + 1e-12
    assert vs.exploitability(game, "optimal") == 0
    check_exact(game, "optimal", "optimal", swap_seats=False, matches=200_000)
    assert game.studies("draft_matrix")["draft_matrix"].title.startswith("No one hand is best")


def test_win_chances_follow_a_replay():
    replay = vs.replay(PUBLISHED, "random", "optimal", rng=2)
    chances = engine_of(PUBLISHED).win_chances(replay)
    assert len(chances) == replay.length + 1
    assert (chances[0], chances[-1]) == (vs.solve(PUBLISHED).value, 1 - replay.winner)
    for step, chance in zip(replay.steps[:-1], chances[1:], strict=False):
        server, hands = step.position
        order = -1 if server else 1
        value = vs.solve(PUBLISHED.replace(hands=hands[::order], start=step.score[::order])).value
        assert chance == pytest.approx(1 - value if server else value, abs=1e-12)


def test_the_solution_by_score_starts_from_its_value():
    solution = vs.solve(NO_CARDS.replace(win_by=2, start=(1, 3)))
    assert solution.by_score[1, 3] == solution.value
    assert np.isnan(solution.by_score[5, 3])
    assert solution.by_score[5, 4] > solution.by_score[4, 4] > solution.by_score[4, 5]


def test_rules_too_large_to_solve_are_refused_at_once_and_still_simulate():
    game = PUBLISHED.replace(target=1000)
    for exact in vs.solve, partial(vs.simulate, a="optimal"), partial(vs.evaluate, a="never", b="never"):
        with pytest.raises(vs.NotSolvableError, match=r"limit is 10,000,000.*simulate"):
            exact(game)
    stood_in = vs.simulate(game, matches=100, rng=0)
    assert stood_in.length.mean.value > 1000
    assert stood_in.policies == ("threshold", "threshold")
