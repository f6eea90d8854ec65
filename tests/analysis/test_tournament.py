import math

import numpy as np
import pytest

import volleysim as vs
from examples.pig import Pig
from tests.analysis.games import holding_at
from tests.analysis.tug import Tug
from volleysim.analysis.ratings import ratings
from volleysim.analysis.trials import Reading
from volleysim.running.pairing import Pairing

GAME = vs.Trolley(target=10)


def test_the_row_beats_the_column_over_both_seats():
    found = vs.tournament(GAME, ["random", "optimal", "greedy"])
    matrix = found.matrix
    assert list(matrix.index) == list(matrix.columns) == ["random", "optimal", "greedy"]
    assert np.allclose(matrix + matrix.T, 1)
    alone = vs.evaluate(GAME, "greedy", "random", swap_seats=True).win_rate.value
    assert matrix.loc["greedy", "random"] == found.to_frame().loc[("greedy", "random"), "win_rate"]
    assert matrix.loc["greedy", "random"] == pytest.approx(alone)
    assert list(found.ratings.index) == ["optimal", "greedy", "random"]


def test_ratings_predict_each_policy_s_total_score():
    found = vs.tournament(GAME)
    elo = found.ratings["value"][list(found.policies)].to_numpy()
    expected = 1 / (1 + 10 ** ((elo[None] - elo[:, None]) / 400))
    assert expected.sum(axis=1) == pytest.approx(found.matrix.sum(axis=1).to_numpy())
    assert elo.mean() == pytest.approx(1500)
    assert found.policies == tuple(GAME.policies())


def test_a_policy_that_never_wins_has_a_finite_rating_and_interval():
    found = vs.tournament(Pig(), {"timid": holding_at(2), "optimal": "optimal"}, method="simulate", matches=10, rng=0)
    timid = found.elo["timid"]
    assert found.win_rates["timid"]["optimal"].value == 0
    assert -math.inf < timid.low < timid.value - 50
    assert timid.value + 50 < timid.high < math.inf


def test_certain_results_give_finite_ratings_in_order():
    certain = [Reading({"win_rate": vs.Estimate.exactly(1)})] * 45
    values = [rating.value for rating in ratings(10, certain)]
    assert np.isfinite(values).all()
    assert (np.diff(values) < -1000).all()


def test_policies_that_share_a_name_are_kept_apart():
    found = vs.tournament(Pig(target=30), [holding_at(2), holding_at(20)])
    assert list(found.elo) == ["policy 2", "policy"]


def test_a_function_is_tabulated_once_and_afresh_on_every_call():
    calls, at = [], [20]

    def counted(view):
        calls.append(1)
        return "hold" if view.turn_total >= at[0] else "roll"

    game = Pig(target=25)
    vs.tabulate(game, counted)
    once = len(calls)
    first = vs.tournament(game, [counted, "random", "optimal"])
    assert len(calls) == 2 * once
    at[0] = 2
    assert vs.tournament(game, [counted, "optimal"]).matrix.iloc[0, 1] < first.matrix.loc["counted", "optimal"] - 0.1


@pytest.mark.parametrize(
    ("policies", "message"),
    [("greedy", "must be a list"), (["greedy"], "at least 2"), (["stay"] * 101, "at most 100"), (["stay", 3], "not 3")],
)
def test_a_bad_field_of_policies_is_refused(policies, message):
    with pytest.raises(vs.VolleysimError, match=message):
        vs.tournament(GAME, policies)


@pytest.mark.parametrize("game", [vs.Trolley(target=300), vs.Championship(target=1000, win_by=10)])
def test_a_limit_is_found_before_any_pair_plays(game, monkeypatch):
    monkeypatch.delattr(Pairing, "of")
    with pytest.raises(vs.VolleysimError, match="limit"):
        vs.tournament(game, matches=100)


def test_a_policy_that_must_be_trained_plays_like_any_other():
    assert vs.tournament(Tug()).policies == ("random", "pupil", "optimal")
    assert vs.tournament(Tug(), ["pupil", "random"]).policies == ("pupil", "random")
