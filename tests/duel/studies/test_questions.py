"""What players and cards are worth, and the studies."""

import numpy as np
import pytest

import volleysim as vs
from tests.duel.table import card
from volleysim.duel import card_values, invented_roster, player_values
from volleysim.duel.policies import Coach, Search, Tactician
from volleysim.studies.duel.values import Valuation

SHORT, QUICK = vs.Duel(target=7), Coach(0.05)


def test_smile_is_worth_nothing_and_ouch_is_worth_more_than_a_small_boost():
    values = card_values(SHORT, "tactician", matches=3000, rng=0)
    assert values.loc["smile", "low"] < 0 < values.loc["smile", "high"] < 0.005
    assert values.loc["ouch", "low"] > values.loc["block_boost_1", "high"] > 0
    assert values["value"].is_monotonic_decreasing


def improved(player):
    """Better in every cell."""
    skills = {skill: getattr(player, skill) + 1 for skill in ("serve", "pass_", "hit", "block")}
    zones = {field: {*getattr(player, field), 5, 6} for field in ("serve_zones", "hit_zones")}
    return player.replace(name=f"Better {player.name}", **skills, **zones)


def test_a_card_that_is_better_in_every_cell_is_not_valued_below_the_worse():
    worse = invented_roster()[::2]
    values = player_values(SHORT.replace(roster=[*worse, *map(improved, worse)]), "tactician", matches=3000, rng=0)
    plain, better = (values.loc[[prefix + player.name for player in worse]] for prefix in ("", "Better "))
    assert (better["high"].to_numpy() >= plain["low"].to_numpy()).all()
    gains = better["value"].to_numpy() - plain["value"].to_numpy()
    assert gains.mean() > 2 * gains.std(ddof=1) / len(gains) ** 0.5


def test_values_measure_cause_and_not_who_picks_first():
    """The first seat always drafts the star, and with this start it nearly always wins. The star wins it little."""
    roster = [card(f"C{number}", serve_modifiers={1: "X", 2: 2}) for number in range(11)] + [card("Star", serve=20)]
    game = vs.Duel(roster=roster, face_up=12, team_size=6, deck={}, target=5)
    values = player_values(game, "tactician", matches=40, rng=0)
    assert values.loc["Star", ["pick_order", "pick_low", "pick_high"]].tolist() == [1, 1, 1]
    assert values.loc["C0", "pick_order"] > 2
    assert (values.drop("Star")["value"] == 0).all()


def test_a_cards_value_and_its_interval_agree_with_the_value_worked_out_by_hand():
    """One point. The serve is an ace on a 6, and the receiver wins otherwise. A Serve Boost +1 adds the 5."""
    roster = [card(f"C{number}", serve_modifiers={5: +1, 6: +3}) for number in range(12)]
    game = vs.Duel(roster=roster, face_up=12, team_size=6, deck={}, target=1)
    rows = [card_values(game, "greedy", matches=400, rng=seed, threads=1).loc["serve_boost_1"] for seed in range(30)]
    exact = 1 / 6 / 2  # Only the second seat serves.
    assert np.mean([row["value"] for row in rows]) == pytest.approx(exact, abs=4 * (exact / 400 / 30) ** 0.5)
    assert sum(row["low"] <= exact <= row["high"] for row in rows) >= 26
    # Unpaired matches would give an interval over twice as wide.
    assert np.mean([row["high"] - row["low"] for row in rows]) == pytest.approx(
        2 * 1.98 * (5 / 72 / 400) ** 0.5, rel=0.1
    )


def test_values_repeat_from_their_seed_on_any_threads():
    values = card_values(SHORT, "tactician", matches=300, threads=1)
    assert card_values(SHORT, "tactician", matches=300, rng=values.attrs["seed"], threads=3).equals(values)
    assert values.attrs["caveat"] == SHORT.caveat()


@pytest.mark.usefixtures("tactician_by_default")
def test_any_policy_can_be_studied_and_fixed_teams_are_set_aside():
    names = [player.name for player in invented_roster()[:12]]
    game = vs.Duel(roster=invented_roster()[:12], teams=[names[:6], names[6:]], target=2)
    by_function = player_values(game, lambda view: Tactician(), matches=4, rng=0)
    assert by_function.equals(player_values(game, "tactician", matches=4, rng=0))
    assert len(card_values(game, Search(20), matches=1, rng=0)) == 15


def test_bad_arguments_are_refused():
    with pytest.raises(vs.InputError, match="must be Volleyball Duel"):
        card_values(vs.Trolley())
    with pytest.raises(vs.InputError, match="matches must be at least 1"):
        player_values(SHORT, "tactician", matches=0)


def test_the_studies_draw_their_titles_from_their_tables(monkeypatch):
    monkeypatch.setattr("volleysim.studies.duel.report._MATCHES", 200)
    roster = [*invented_roster()[:20], card("Giant", serve=30)]
    studies = SHORT.replace(roster=roster).studies(policy=QUICK)
    assert studies["best_players"].title.startswith("Draft Giant first: it adds ")
    assert all(len(study.table) <= 8 for study in studies.values() if study.essential)
    assert studies["player_tiers"].table.loc["Giant", "tier"] == "A"
    assert studies["point_endings"].title.startswith("The commonest ending is the ace")
    assert all("invented" in repr(study) for study in studies.values())
    alike = vs.Duel(roster=[card(f"C{number}") for number in range(20)], deck={}, target=2).studies(policy="tactician")
    assert alike["player_values"].title == "No player is clearly worth more than another"


def test_a_mirrored_trial_measures_the_same_value():
    """The case that is worked out by hand above."""
    roster = [card(f"C{number}", serve_modifiers={5: +1, 6: +3}) for number in range(12)]
    game = vs.Duel(roster=roster, face_up=12, team_size=6, deck={}, target=1)
    value, low, high = Valuation(game, "greedy", 4000, 0, 1, False, mirrored=True).cards().loc["serve_boost_1"]
    error = (5 / 36 / 4000) ** 0.5 / 2
    assert value == pytest.approx(1 / 12, abs=4 * error)
    assert high - low == pytest.approx(2 * 1.98 * error, rel=0.25)


def test_the_pick_order_follows_a_snake_draft():
    roster = [card(f"C{number}", serve=30 - number) for number in range(12)]
    game = vs.Duel(roster=roster, face_up=12, team_size=6, deck={}, target=1, draft="snake")
    orders = player_values(game, "greedy", matches=4, rng=0)["pick_order"]
    assert [orders[f"C{number}"] for number in range(12)] == list(range(1, 13))


def test_studies_under_another_policy_show_where_the_tactician_differs(monkeypatch):
    """Only one server of each team can score, from the far end of the rotation. Greedy never plays a Swap."""
    monkeypatch.setattr("volleysim.studies.duel.report._MATCHES", 200)
    roster = [card(f"C{number}", serve=30 * (number % 6 == 5), hit=20) for number in range(12)]
    names = [player.name for player in roster]
    game = vs.Duel(roster=roster, teams=[names[:6], names[6:]], deck={}, target=4)
    studies = game.studies(policy="greedy")
    assert studies["policy_gaps"].table.index[0] == "Swap"
    alike = game.studies(policy=Tactician(thrift=1.001))
    assert "on none of the 27 cards" in alike["policy_gaps"].title


def test_the_values_show_their_caveats_in_a_notebook_and_in_print():
    values = card_values(SHORT, QUICK, matches=2, rng=0).head(3)
    for shown in repr(values), values._repr_html_():
        assert "The roster is invented" in shown
        assert "played as coach(effort=0.05), in 2 pairs" in shown
