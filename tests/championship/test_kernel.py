import pickle

import numpy as np
import pytest
from hypothesis import given

import volleysim as vs
from tests.championship.strategies import late_and_low, policies, seeds, variants, whimsical
from volleysim.championship.accelerator import engine
from volleysim.core.dice import keys_of
from volleysim.engines import engine_of
from volleysim.running.pairing import Pairing
from volleysim.testing import check_kernel

NO_CARDS = vs.Championship(hands=((), ()))


def assert_twins(game, a, b, seed=0, matches=range(3, 143, 2)):
    check_kernel(Pairing.of(game, a, b, swap_seats=False).matchups[0], seed, matches)


@given(variants(win_by=(1, 1, 2, 3)), policies(), policies(), seeds())
def test_kernel_and_readable_engine_play_the_same_matches(game, a, b, seed):
    assert_twins(game, a, b, seed)


@given(variants(sides=(7, 12, 20), reception_dice=(3, 5, 7)), seeds())
def test_so_they_do_when_an_exchange_needs_several_words(game, seed):
    assert_twins(game, "random", "eager", seed, range(10))


@pytest.mark.parametrize(
    ("a", "b"), [("optimal", "optimal"), ("random", "threshold"), ("never", "never"), (late_and_low, "clutch")]
)
def test_so_they_do_under_the_published_rules(a, b):
    assert_twins(vs.Championship(), a, b, matches=range(200))


@pytest.mark.parametrize("policy", ["never", "random"])
@pytest.mark.parametrize(
    "fields", [{"target": 300}, {"sides": 30, "reception_dice": 10}, {"reception_dice": 1, "target": 600}]
)
def test_counts_survive_long_sets_and_long_rallies(policy, fields):
    assert_twins(vs.Championship(**fields), policy, policy, matches=range(3))


def test_cards_are_played_on_values_past_a_byte():
    huge = [
        {"name": roll, "effects": [{"roll": roll, "black_dice": 3, "bonus": 30}]}
        for roll in ("reception", "pass", "attack")
    ]
    game = vs.Championship(skills=huge, hand_size=3, black_die=(29, 30), sides=30, target=1)
    assert_twins(game, "eager", "eager", matches=range(20))


def test_a_table_with_hundreds_of_mixes_plays_the_same():
    def finely_mixed(view):
        return {view.options[0]: 1 + (view.value or 0), view.options[-1]: 0.37 + view.score + 5 * view.other_score}

    assert_twins(vs.Championship(hands=(("lucky_shot",), ("power_spike",))), finely_mixed, whimsical)


def test_the_no_skill_values_are_met_within_four_standard_errors():
    result = vs.simulate(NO_CARDS, matches=10_000_000, rng=0)
    assert abs(result.win_rate.value - 0.5919075881) < 4 * (0.5919 * 0.4081 / 1e7) ** 0.5
    rally = vs.simulate(NO_CARDS.replace(target=1), matches=10_000_000, rng=0).events
    for event, known in ("server_won", 0.7718723018), ("exchange", 2.0330886611):
        value, low, high = rally.loc[event]
        assert abs(value - known) < 4 * (high - low) / 3.92


def test_threads_do_not_change_the_tallies():
    game = vs.Championship()
    one, two, seven = (vs.simulate(game, "random", "clutch", matches=100_001, rng=5, threads=n) for n in (1, 2, 7))
    assert one.figures == two.figures == seven.figures


def test_a_replay_is_that_match_of_the_run():
    game = vs.Championship()
    rows = vs.sample(game, "eager", "random", matches=80, rng=3, swap_seats=True)
    for match in 0, 71:
        replay = vs.replay(game, "eager", "random", rng=3, match=match, swap_seats=True)
        assert replay.score == tuple(rows.loc[match, ["score_0", "score_1"]])
        assert replay.events == rows.loc[match, list(game.event_names())].to_dict()


def test_a_match_past_the_step_limit_is_named(monkeypatch):
    monkeypatch.setattr(engine, "MAX_STEPS", 200)
    paired = engine_of(NO_CARDS.replace(target=500)).pair(*[vs.policies.Never()] * 2)
    with pytest.raises(vs.RulesError, match="match 7 had not ended"):
        paired.play(keys_of(0), range(7, 8), np.zeros((1, 17), np.int32), False)


def test_a_matchup_pickles():
    paired = Pairing.of(vs.Championship(), "threshold", late_and_low, swap_seats=False).matchups[0]
    before, after = np.zeros((2, 50, 17), np.int32)
    paired.play(keys_of(1), range(50), before, False)
    pickle.loads(pickle.dumps(paired)).play(keys_of(1), range(50), after, False)
    np.testing.assert_array_equal(before, after)
