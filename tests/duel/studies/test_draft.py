"""The draft study, on rosters whose answers are known."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

import volleysim as vs
from tests.duel.table import EVERYWHERE, card
from volleysim.duel import draft_study
from volleysim.policies import Coach

QUICK = Coach(0.1)
#: Plain hits and blocks are level, so most points go to a roll-off. A serve finds a weak passer anywhere.
PLAIN = {"hit": 6, "block": 6, "serve_modifiers": {1: "X"}, "serve_zones": EVERYWHERE}


def game_of(*special, size=16, **rules):
    roster = [*special, *(card(f"C{n}", **PLAIN) for n in range(size - len(special)))]
    return vs.Duel(**{"roster": roster, "team_size": 6, "face_up": size, "deck": {}, "target": 5} | rules)


STAR, DUD = card("Star", **PLAIN | {"serve": 9}), card("Dud", serve=1, pass_=1, hit=1, block=1)


@pytest.fixture(scope="module")
def study():
    return draft_study(game_of(STAR, DUD), QUICK, matches=2000, rng=0)


def test_the_star_goes_first_and_the_dud_never(study):
    assert list(study.picks.loc["Star", ["pick", "taken"]]) == [1, 1]
    assert study.picks.loc["Dud", "pick"] == 13
    # Each training leaves three more of these equal cards, but not the same three.
    assert study.never_taken == ("Dud",)
    assert all(name in study.studies()["taken"].title for name in study.never_taken)
    assert study.picks.loc["Dud", "taken_high"] > 0


def test_a_share_that_the_trainings_disagree_on_has_room_for_an_odd_one(study):
    disputed = study.picks[study.picks["taken"].between(0, 1, inclusive="neither")]
    assert len(disputed) > 5
    assert (disputed["taken_low"] < 0.945).all()
    assert study.picks.loc["Star", "taken_low"] > 0.99


def test_the_first_pick_is_worth_much_with_a_star(study):
    assert study.first_pick.low > 0.5
    assert study.first_pick.value == pytest.approx(study.picking_first.value - study.picking_second.value)
    played = vs.simulate(study.game, QUICK, QUICK, matches=1000, rng=0)
    assert study.picking_first == played.win_rate


def test_among_equals_it_is_worth_nothing_whatever_the_serve_and_the_score_give():
    found = draft_study(game_of(start=(2, 0)), QUICK, matches=4000, rng=0)
    assert found.picking_second.low > 0.6
    assert found.first_pick.low < 0 < found.first_pick.high
    assert "first pick has no clear worth" in repr(found)
    assert (found.pairs["low"] < 0).all()
    assert found.studies()["pairs"].title.startswith("No pair is clearly")


def test_it_finds_a_planted_pair():
    """Only this setter reaches every position, and only this hitter scores."""
    setter, hitter = card("Setter", **PLAIN, set_zones=[range(1, 7)] * 6), card("Hitter", **PLAIN | {"hit": 9})
    found = draft_study(game_of(setter, hitter, target=9), QUICK, matches=6000, rng=0)
    assert found.pairs.index[0] == ("Setter", "Hitter")
    assert found.pairs["low"].iloc[0] > 0


@pytest.mark.parametrize(("rules", "matches"), [({"size": 12}, 2000), ({}, 2)], ids=["nobody sits out", "too few"])
def test_it_says_when_pairs_cannot_be_measured(rules, matches):
    found = draft_study(game_of(STAR, **rules), QUICK, matches=matches, rng=0)
    assert found.pairs.empty
    assert "cannot be told" in repr(found)


def test_a_blind_draft_has_no_order():
    found = draft_study(game_of(STAR, face_up=0), QUICK, matches=200, rng=0)
    assert found.picks.isna().all(axis=None)
    assert not found.never_taken
    assert "every pick is blind" in found._repr_html_()
    assert "sometimes taken" not in repr(found)


def test_a_good_pair_does_not_hide_a_bad_one(study):
    pairs = study.pairs.iloc[:2].assign(value=[0.56, -1.2], low=[0.04, -1.7], high=[1.08, -0.7])
    good, bad = (" and ".join(pair) for pair in pairs.index)
    title = replace(study, pairs=pairs).studies()["pairs"].title
    assert title == f"{good} are worth more together, by 0.56 (0.04 to 1.08) points; {bad} are worth less"


def test_it_repeats_from_its_seed_wherever_it_runs(study):
    with ThreadPoolExecutor(2) as pool:
        again = draft_study(study.game, QUICK, matches=2000, rng=study.seed, executor=pool)
    assert again.picks.equals(study.picks)
    assert again.pairs.equals(study.pairs)
    assert again.first_pick == study.first_pick


def test_it_says_who_played_and_draws_each_question(study):
    assert "coach(effort=0.1)" in repr(study)
    assert len(study.studies()) == 4
    assert "Star" in [label.get_text() for label in study.plot().get_yticklabels()]
    with pytest.raises(vs.InputError, match="pairs"):
        study.plot("pears")


def test_it_refuses_what_it_cannot_study():
    with pytest.raises(vs.PolicyError, match="played by a coach"):
        draft_study(vs.Duel(), "greedy")
    with pytest.raises(vs.InputError, match="must be Volleyball Duel"):
        draft_study(vs.Trolley())
    with pytest.raises(vs.InputError, match="matches must be at least 2"):
        draft_study(vs.Duel(), matches=1)
