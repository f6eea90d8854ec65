import numpy as np
import pytest

import volleysim as vs
from examples.pig import Pig
from tests.analysis.games import PartlySolvable, Untabulated, holding_at
from volleysim.analysis import METRICS


@pytest.mark.parametrize(
    ("game", "policy", "matches"),
    [
        (vs.Trolley(target=12, start=(0, 2)), None, 200_000),
        (vs.Trolley(target=9, link="needed"), "rulebook", 200_000),
        (Pig(target=40), holding_at(20), 1500),
    ],
)
def test_exact_and_simulated_agree_on_every_metric(game, policy, matches):
    exact = vs.balance(game, policy)
    played = vs.balance(game, policy, method="simulate", matches=matches, rng=0)
    assert (exact.method, played.method) == ("exact", "simulate")
    assert list(played.metrics) == list(METRICS)
    for name, estimate in played.metrics.items():
        four_standard_errors = 4 / 1.96 * max(estimate.high - estimate.value, estimate.value - estimate.low)
        assert abs(estimate.value - exact.metrics[name].value) <= four_standard_errors, name


@pytest.mark.parametrize("target", range(3, 9))
def test_rounding_does_not_spoil_a_certain_blowout(target):
    # In so short a game, best play never banks, so the loser ends on 0.
    assert "100.0% of matches are blowouts" in repr(vs.balance(Pig(target=target)))


def test_the_metrics_mean_what_they_say():
    game, count, hold = Pig(target=35), 300, vs.tabulate(Pig(target=35), holding_at(20))
    metrics = vs.balance(game, hold, method="simulate", matches=count, rng=3).metrics
    replays = [vs.replay(game, hold, hold, rng=3, match=match) for match in range(count)]
    leads = [[step.score for step in replay.steps if step.score[0] != step.score[1]] for replay in replays]
    leaders = [[int(second > first) for first, second in scores] for scores in leads]
    at_half = [next(int(score[1] > score[0]) for score in scores if max(score) >= 18) for scores in leads]
    by_hand = {
        "first_seat": [replay.winner == 0 for replay in replays],
        "mean_length": [replay.length for replay in replays],
        "lead_changes": [np.count_nonzero(np.diff(seats)) for seats in leaders],
        "comeback": [replay.winner != leader for replay, leader in zip(replays, at_half, strict=True)],
        "close_finish": [min(replay.score) >= 28 for replay in replays],
        "blowout": [min(replay.score) <= 14 for replay in replays],
    }
    for name, values in by_hand.items():
        assert metrics[name].value == pytest.approx(np.mean(values)), name
    assert metrics["p95_length"].value == np.quantile(by_hand["mean_length"], 0.95, method="inverted_cdf")


def test_skill_and_the_cost_of_mistakes_are_over_both_seats():
    game = vs.Trolley(target=10)
    metrics = vs.balance(game, "greedy").metrics
    erring = vs.evaluate(game, vs.with_mistakes("greedy", 0.1), "greedy", swap_seats=True).win_rate.value
    assert metrics["skill"] == vs.evaluate(game, "greedy", "random", swap_seats=True).win_rate
    assert metrics["mistake_cost"].value == pytest.approx(0.5 - erring)
    assert metrics["mistake_cost"].value > 0


def test_every_metric_has_a_sentence_with_its_figure():
    found = vs.balance(vs.Trolley())
    assert list(found.sentences) == list(found.to_frame().index) == list(METRICS)
    assert found.sentences["first_seat"] == "The first seat wins 53.4% of matches: a real edge for the first seat."
    assert "reaches 13" in found.sentences["comeback"]
    assert "20 or more" in found.sentences["close_finish"]
    assert "10 or less" in found.sentences["blowout"]


def test_a_sentence_claims_no_edge_that_the_matches_cannot_show():
    found = vs.balance(vs.Trolley(), method="simulate", matches=20, rng=0)
    assert "too small to tell" in found.sentences["first_seat"]


def test_a_fallback_to_simulation_says_why():
    found = vs.balance(PartlySolvable(target=21), matches=20, rng=0)
    assert (found.method, found.reason) == ("simulate", "a target above 20 is past the limit")
    assert found.reason in repr(found)
    assert "no exact solution" in vs.balance(Untabulated(target=10), matches=20).reason


@pytest.mark.parametrize("game", [PartlySolvable(target=21), Untabulated()])
def test_insisting_on_exact_never_simulates(game):
    with pytest.raises(vs.NotSolvableError, match="simulate"):
        vs.balance(game, method="exact")


def test_a_generator_is_drawn_from_once_and_the_seed_repeats_the_result():
    game, generator, twin = vs.Trolley(target=5), np.random.default_rng(5), np.random.default_rng(5)
    found = vs.balance(game, method="simulate", matches=500, rng=generator)
    assert found.seed == vs.simulate(game, matches=1, rng=twin).seed
    assert generator.random() == twin.random()
    assert found == vs.balance(game, method="simulate", matches=500, rng=found.seed, threads=1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "simulated"}, 'Did you mean "simulate"'),
        ({"matches": 0}, "at least 1"),
        ({"matches": True}, "whole number"),
        ({"threads": 0}, "at least 1"),
        ({"rng": "seed"}, "rng must be"),
        ({"executor": "cluster"}, r"pip install \"dask\[distributed\]\""),
        ({"policy": "optimum"}, 'Did you mean "optimal"'),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(vs.VolleysimError, match=message):
        vs.balance(vs.Trolley(), **options)


@pytest.mark.usefixtures("tactician_by_default")
def test_it_works_on_the_championship_and_on_duel():
    small = vs.Championship(target=3, win_by=2, hands=(("power_spike",), ("double_block",)))
    exact, played = vs.balance(small), vs.balance(small, method="simulate", matches=100_000, rng=0)
    for name, estimate in played.metrics.items():
        assert abs(estimate.value - exact.metrics[name].value) <= 2 / 1.96 * (estimate.high - estimate.low), name
    duel = vs.balance(vs.Duel(), matches=200, rng=0)
    assert (duel.method, duel.caveat) == ("simulate", vs.Duel().caveat())
    assert duel.metrics["skill"].low > 0.5 < duel.metrics["lead_changes"].low
