"""The spread of the players' values, and evening them out."""

import pickle

import numpy as np
import pytest

import volleysim as vs
from tests.duel.table import EVERYWHERE, card
from volleysim.duel import rebalance
from volleysim.policies import Coach, Tactician
from volleysim.studies.card_spread import Gain, card_spread, spread_of
from volleysim.studies.remedies import remedies_for

PLAIN = {"serve": 6, "pass_": 6, "hit": 6, "block": 6, "serve_modifiers": {1: "X"}, "serve_zones": EVERYWHERE}
EQUALS = [card(f"C{number}", **PLAIN) for number in range(14)]
GAME = vs.Duel(roster=[card("Star", **PLAIN | {"serve": 8}), *EQUALS], team_size=6, face_up=0, deck={}, target=5)
QUICK = {"matches": 600, "rng": 0, "threads": 1}


@pytest.fixture(scope="module")
def found():
    return rebalance(GAME, "tactician", **QUICK)


def test_the_spread_is_that_of_the_values_less_their_luck():
    luck, true = np.random.default_rng(0), np.linspace(0, 0.06, 25)

    def measured():
        wins = luck.normal(8 * true[:, None], 8 * 0.02 * 128**0.5, (25, 128))  # Each value is 2 points off.
        return spread_of([Gain(np.column_stack([own, np.full(128, 8)]), 1) for own in wins])

    spreads = [measured() for _ in range(100)]
    assert np.mean([spread.value**2 for spread in spreads]) == pytest.approx(true.var(ddof=1), rel=0.2)
    assert sum(spread.low <= true.std(ddof=1) <= spread.high for spread in spreads) >= 90


def test_the_metric_is_the_standard_deviation_of_player_values():
    spread = card_spread(GAME, Tactician(), matches=2000, seed=1, threads=1, progress=False)
    values = vs.duel.player_values(GAME, "tactician", matches=2000, rng=2)["value"]
    assert spread.value == pytest.approx(values.std(), rel=0.15)


def test_it_takes_the_star_down_and_leaves_the_rest(found):
    assert found.changes == {"roster.Star.serve": 6}
    assert (found.steps, found.sentences) == (2, ["Star's serve is 6, not 8."])
    assert found.best == GAME.replace(**found.changes)
    assert found.met
    assert found.after["card_spread"].high < found.before["card_spread"].low / 2
    assert found == rebalance(GAME, "tactician", **QUICK | {"threads": 2})


def test_the_coach_is_trained_for_each_roster():
    coached = rebalance(GAME, Coach(0.02), max_changes=2, **QUICK)
    assert (coached.changes, coached.policy) == ({"roster.Star.serve": 6}, "coach(effort=0.02)")


def test_even_cards_are_left_alone(found):
    again = rebalance(found.best, "tactician", **QUICK)
    assert (again.best, again.met) == (found.best, True)
    assert "even enough already" in repr(again)


@pytest.mark.parametrize("limit", [{"max_changes": 1}, {"within": {"roster.star.serve": (7, None)}}], ids=str)
def test_a_roster_that_cannot_be_evened_within_the_limits_gets_the_nearest(limit):
    nearest = rebalance(GAME, "tactician", **limit, **QUICK)
    assert nearest.best.roster[0].serve >= 7
    assert nearest.steps <= limit.get("max_changes", 30)
    assert all(card.pass_ == card.hit == card.block == 6 for card in nearest.best.roster)
    assert not nearest.met
    assert "the nearest that was found" in repr(nearest)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"within": {"roster.*.serv": (4, 8)}}, r'Did you mean "roster\.\*\.serve"'),
        ({"within": {"roster.*.serve": (8, 4)}}, "no strength lies from 8 to 4"),
        ({"within": {"roster.*.serve": 4}}, "the least and the most"),
        ({"max_changes": 0}, "max_changes must be at least 1"),
        ({"goal": 2}, "goal must be a number"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(vs.InputError, match=message):
        rebalance(GAME, **options)


def test_it_is_offered_only_where_there_is_a_draft():
    names = [player.name for player in GAME.roster]
    fixed = GAME.replace(teams=[names[:6], names[6:12]])
    assert remedies_for(fixed) == remedies_for(vs.Trolley()) == ()
    assert pickle.loads(pickle.dumps(remedies_for(GAME))) == remedies_for(GAME) != ()
    with pytest.raises(vs.RulesError, match="needs a draft"):
        rebalance(fixed)


def test_it_saves_the_result_or_the_roster_and_shows_itself(found, tmp_path):
    found.save(tmp_path / "found.json")
    found.save(tmp_path / "even.xlsx")
    assert vs.load_result(tmp_path / "found.json") == found
    assert GAME.replace(roster=tmp_path / "even.xlsx") == found.best
    assert found.plot().get_yticklabels()[0].get_text() == "Star"
    assert "serve is 6, not 8" in found._repr_html_()
