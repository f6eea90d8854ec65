"""The metrics that are measured only on request."""

from concurrent.futures import ThreadPoolExecutor

import pytest

import volleysim as vs
from tests.analysis.tug import Card, Tug
from volleysim.analysis import METRICS
from volleysim.engines import engine_of
from volleysim.trolley.accelerator.engine import TrolleyAccelerator

GAME = vs.Trolley(target=4, offense_dice=3, defense_dice=1, sides=4)


def test_the_margin_is_the_winner_s_score_less_the_loser_s():
    scores, rows = vs.evaluate(GAME).scores, vs.sample(GAME, matches=500, rng=0)
    exact = vs.balance(GAME, metrics=["margin"]).metrics["margin"]
    played = vs.balance(GAME, metrics="margin", method="simulate", matches=500, rng=0).metrics["margin"]
    assert exact.value == pytest.approx((abs(scores["a"] - scores["b"]) * scores["chance"]).sum())
    assert played.value == pytest.approx(abs(rows["score_0"] - rows["score_1"]).mean())
    assert played.low < exact.value < played.high


@pytest.mark.parametrize(("powers", "viable"), [((7, 3, 2), 1), ((4, 3, 2), 2), ((3, 3, 2), 3)])
def test_a_viable_pick_is_within_two_points_of_the_best(powers, viable):
    game = Tug(cards=[Card(name=f"card {at}", power=power) for at, power in enumerate(powers)])
    assert vs.balance(game, metrics="viable_picks").metrics["viable_picks"] == vs.Estimate.exactly(viable)


def test_viable_picks_are_those_of_the_seat_that_has_fewer():
    class Lopsided(Tug):
        def pick_values(self):
            return {"a": (0.6, 0.4), "b": (0.59, 0.39), "c": (0.585, 0.3)}

    assert vs.balance(Lopsided(), metrics="viable_picks").metrics["viable_picks"].value == 2


def test_a_decision_matters_when_a_random_option_would_cost_a_point():
    stakes = []

    class Watched(vs.Trolley):
        pass

    @engine_of.register(Watched)
    class Watching(TrolleyAccelerator):
        def option_values(self, view):
            values = super().option_values(view)
            stakes.append(max(values) - sum(values) / len(values))
            return values

    found = vs.balance(Watched(**GAME.changes()), metrics="decisions", method="simulate", matches=50, rng=0)
    counted = found.metrics["decisions"]
    assert 0 < counted.value == pytest.approx(sum(stake >= 0.01 for stake in stakes) / 50)
    assert (
        counted.low < counted.value < len(stakes) / 50 <= 2 * vs.simulate(GAME, matches=50, rng=0).length.mean.value + 1
    )


def test_decisions_are_exact_where_they_can_be_and_agree_with_those_counted_in_play():
    game = vs.Trolley(target=4, sides=4, offense_dice=3)
    exact, played = (vs.balance(game, metrics="decisions", method=how, rng=0) for how in ("auto", "simulate"))
    counted = played.metrics["decisions"]
    assert exact.method == "exact"
    assert exact.metrics["decisions"].value == pytest.approx(counted.value, abs=counted.high - counted.low)


def test_an_executor_and_a_checkpoint_give_the_same_figures(tmp_path):
    options = {"metrics": "all", "seconds_per_round": 30, "matches": 20, "rng": 0, "checkpoint": tmp_path / "kept.json"}
    with ThreadPoolExecutor(2) as pool:
        found = vs.balance(GAME, executor=pool, **options)
    assert list(found.metrics) == list(found.sentences) == [*METRICS, "margin", "decisions", "minutes"]
    assert found == vs.balance(GAME, **options) == vs.balance(GAME, **options | {"checkpoint": None})


def test_a_sweep_gives_any_metric_of_balance():
    found = vs.sweep(Tug(), {"cards.ace.power": [3, 7, 99]}, metrics=[*METRICS, "viable_picks"], seconds_per_round=60)
    frame, alone = found.to_frame(), vs.balance(Tug(), metrics="viable_picks", seconds_per_round=60)
    assert {name: frame[name][1] for name in alone.metrics} == {
        name: each.value for name, each in alone.metrics.items()
    }
    assert frame["viable_picks"][0] == 3
    assert "at most 9" in frame["problem"][2]
    assert list(vs.sweep(Tug(), {"tilt": [3]}).variants[0].figures) == ["win_rate", "mean_length", "p95_length"]
    with pytest.raises(vs.InputError, match="one policy on both sides"):
        vs.sweep(Tug(), {"tilt": [3]}, "optimal", "random", metrics="skill")


def test_a_comparison_gives_their_differences():
    found = vs.compare(Tug(), Tug().replace(**{"cards.ace.power": 3}), metrics="viable_picks")
    assert found.sentences["viable_picks"] == "Viable picks: up from 1 to 3, a change of +2."


def test_a_measured_pace_passes_its_interval_on_to_the_minutes():
    metrics = vs.balance(Tug(), seconds_per_round=vs.Estimate(60, 45, 90)).metrics
    length, minutes = metrics["mean_length"].value, metrics["minutes"]
    assert (minutes.value, minutes.low, minutes.high) == pytest.approx((length, 0.75 * length, 1.5 * length))
    verdict = vs.check(Tug(), {"minutes": "<=7"}, seconds_per_round=vs.Estimate(60, 45, 90))
    assert verdict.met is None
    assert "at 60 seconds for 1 round.\nThe figures are exact, but for the minutes" in str(verdict)
