"""Each bonus card on the readable engine, with scripted dice."""

import pytest

from tests.duel.table import Table, court
from volleysim.duel import Move

X = {3: "X"}
ACE = {"B1": {"serve": 8}}
NO_WAY = Move("no_way")


def ouch(victim):
    return Move("ouch", victim)


@pytest.mark.parametrize("amount", [1, 2])
@pytest.mark.parametrize("short", [0, 1])
@pytest.mark.parametrize(
    ("team", "skill", "when", "cards", "enough", "not_enough"),
    [
        ("B", "serve", "at serve", lambda need: {"A5": {"pass_": 5 + need}}, ("B", "ace"), ("A", "kill")),
        ("A", "pass", "at serve", lambda need: {"A5": {"pass_": 6 - need}}, ("A", "kill"), ("B", "ace")),
        ("B", "pass", "at dig", lambda need: {"B6": {"pass_": 8 - need}}, ("B", "kill"), ("A", "kill")),
        ("A", "hit", "at block", lambda need: {"B6": {"pass_": 7 + need}}, ("A", "kill"), ("B", "kill")),
        ("A", "hit", "at dig", lambda need: {"B6": {"pass_": 7 + need}}, ("A", "kill"), ("B", "kill")),
    ],
)
def test_a_boost_adds_its_amount(amount, short, team, skill, when, cards, enough, not_enough):
    boost = f"{skill}_boost_{amount}"
    table = Table(**{team.lower(): boost}, cards=cards(amount + short))
    assert table.point((3, 3), (team, when, Move(boost))) == (not_enough if short else enough)
    assert table.events[boost] == 1


@pytest.mark.parametrize(
    ("boost", "dice", "ending"), [("block_boost_1", (1, 2), "roll_off"), ("block_boost_2", (), "roof")]
)
def test_a_block_boost(boost, dice, ending):
    table = Table(b=boost, cards={"B2": {"block": 7}})
    assert table.point((3, 3, *dice), ("B", "at block", Move(boost))) == ("B", ending)


def test_cards_are_offered_only_at_their_moments():
    hand = "serve_boost_1 pass_boost_1 hit_boost_2 block_boost_1 swap free_agent no_way smile"
    table = Table(hand, hand)
    table.point()
    offered = {moment: [move.name for move in table.options(*moment)[1:]] for moment in table.asked()}
    assert offered == {
        ("B", "at serve"): ["serve_boost_1"],
        ("A", "at serve"): ["pass_boost_1"],
        ("B", "at block"): ["block_boost_1"],
        ("A", "at block"): ["hit_boost_2"],
        ("B", "at dig"): ["pass_boost_1"],
        ("A", "at dig"): ["hit_boost_2"],
    }
    assert {move.name for move in table.options("A", "between_points")[1:]} == {"substitution", "swap", "free_agent"}


@pytest.mark.parametrize(
    ("cards", "when", "first"),
    [
        ({}, "at serve", "B"),
        (ACE, "at serve", "A"),
        ({"B1": {"serve_modifiers": X}, "A5": {"pass_modifiers": X}}, "at serve", "B"),
        ({}, "at block", "B"),
        ({"B2": {"block": 8}}, "at block", "A"),
        ({"B2": {"block": 9}}, "at block", "A"),
        ({}, "at dig", "B"),
        ({"B6": {"pass_": 8}}, "at dig", "A"),
    ],
)
def test_the_team_that_stands_to_lose_goes_first(cards, when, first):
    table = Table("freeze", "freeze", cards=cards)
    table.point((3, 3, 1, 2) if cards == {"B2": {"block": 8}} else (3, 3))
    assert next(team for team, moment in table.asked() if moment == when) == first


def test_a_team_that_passed_may_still_answer_and_two_passes_settle():
    table = Table(
        "pass_boost_1 freeze", "serve_boost_2 freeze", cards=ACE | {"A5": {"pass_": 8}, "A4": {"hit_modifiers": X}}
    )
    choices = ("B", "at serve", None), ("A", "at serve", Move("pass_boost_1")), ("B", "at serve", Move("serve_boost_2"))
    assert table.point((3, 3), *choices) == ("B", "ace")
    assert [team for team, _ in table.asked()] == list("BABAB")


def test_boosts_add_up_and_outlast_a_roll_again():
    table = Table("pass_boost_1 pass_boost_2 roll_again", cards={"A5": {"pass_": 3, "pass_modifiers": X}})
    choices = [("A", "at serve", Move(name)) for name in ("pass_boost_1", "pass_boost_2", "roll_again")]
    assert table.point((3, 3, 4), *choices) == ("A", "kill")


def test_a_boost_does_not_rescue_an_x():
    table = Table("pass_boost_2", cards={"A5": {"pass_modifiers": X}})
    assert table.point((3, 3), ("A", "at serve", Move("pass_boost_2"))) == ("B", "pass_fault")


def test_other_boosts_end_with_their_contest():
    table = Table("pass_boost_2", "block_boost_1", cards={"B2": {"block": 6}})
    assert table.point((3, 3), ("B", "at block", Move("block_boost_1"))) == ("A", "kill")
    table = Table("pass_boost_2", cards={"B2": {"block": 9}})
    assert table.point((3, 3), ("A", "at serve", Move("pass_boost_2"))) == ("B", "roof")
    table = Table("hit_boost_1", cards={"B6": {"pass_": 9}, "A2": {"block": 7}})
    assert table.point((3, 3), ("A", "at block", Move("hit_boost_1"))) == ("B", "kill")


def test_roll_again_changes_the_teams_roll_for_the_rest_of_the_point():
    table = Table("roll_again", cards={"A3": {"set_zones": {6: (2,)}}, "A2": {"hit_modifiers": {6: "X"}}})
    assert table.point((3, 3, 6), ("A", "at serve", Move("roll_again"))) == ("B", "hit_fault")


def test_roll_again_leaves_the_zones_and_a_hit_that_is_past_the_block():
    cards = {"A3": {"set_zones": {6: (2,)}}, "A4": {"hit_modifiers": {6: "X"}}}
    assert Table("roll_again", cards=cards).point((3, 3, 6), ("A", "at block", Move("roll_again"))) == (
        "B",
        "hit_fault",
    )
    assert Table("roll_again", cards=cards).point((3, 3, 6), ("A", "at dig", Move("roll_again"))) == ("A", "kill")


def test_by_action_roll_again_repeats_the_latest_roll():
    table = Table(b="roll_again", cards={"B2": {"block_modifiers": {6: +4}}}, turn_roll="action")
    assert table.point((3, 3, 3, 3, 3, 6), ("B", "at block", Move("roll_again"))) == ("B", "roof")


@pytest.mark.parametrize("no_ways", range(6))
def test_a_chain_of_no_ways(no_ways):
    table = Table("pass_boost_1" + " no_way" * 3, "no_way " * 3, cards=ACE)
    chain = [("BA"[turn % 2], "no_way", NO_WAY) for turn in range(no_ways)]
    outcome = table.point((3, 3), ("A", "at serve", Move("pass_boost_1")), *chain)
    assert outcome == (("B", "ace") if no_ways % 2 else ("A", "kill"))
    assert table.match.discards == ["pass_boost_1"] + ["no_way"] * no_ways
    assert (table.events["pass_boost_1"], table.events.get("no_way", 0)) == (1, no_ways)


def test_a_voided_card_uses_a_turn_and_a_no_way_does_not():
    table = Table("pass_boost_1 freeze", "no_way freeze", cards=ACE)
    table.point((3, 3), ("A", "at serve", Move("pass_boost_1")), ("B", "no_way", NO_WAY))
    assert table.asked() == [("A", "at serve"), ("B", "no_way"), ("B", "at serve"), ("A", "at serve")]


def test_a_frozen_team_may_answer_the_freeze_and_nothing_else_until_the_next_point():
    table = Table("pass_boost_1 freeze", "serve_boost_1 roll_again no_way", cards=ACE)
    table.point((3, 3), ("A", "at serve", Move("freeze")), ("A", "at serve", Move("pass_boost_1")))
    assert [moment for team, moment in table.asked() if team == "B"] == ["no_way"]
    table.point()
    assert ("B", "at serve") in table.asked()


def test_a_voided_freeze_freezes_nobody():
    table = Table("freeze", "roll_again no_way", cards=ACE)
    table.point((3, 3), ("A", "at serve", Move("freeze")), ("B", "no_way", NO_WAY))
    assert table.asked()[-1] == ("B", "at serve")


def test_swap_ignores_pairs_and_keeps_the_setter():
    table = Table(b="swap", cards={"B3": {"serve": 8}})
    moves = Move("substitution", "B1", "B7"), Move("swap", "B7", "B3")
    assert table.point((3, 3), *(("B", "between_points", move) for move in moves)) == ("B", "ace")
    assert (court(table.b), table.b.setter, table.b.pairs["B7"]) == ("B3 B2 B7 B4 B5 B6", "B3", "B1")


def test_a_free_agent_joins_the_bench_face_up_or_blind():
    table = Table(b="free_agent free_agent free_agent", cards=ACE)
    table.match.face_down = [table.match.face_up.pop()]
    moves = Move("free_agent"), Move("free_agent", "P1"), Move("substitution", "B2", "P2")
    table.point((3, 3), *(("B", "between_points", move) for move in moves))
    assert (court(table.b), table.b.bench) == ("B1 P2 B3 B4 B5 B6", ["B7", "B8", "B2", "P1"])
    assert {move.name for move in table.options("B", "between_points", 2)[1:]} == {"substitution"}


def test_no_way_voids_a_card_between_points():
    table = Table("no_way", "swap", cards=ACE)
    table.point((3, 3), ("B", "between_points", Move("swap", "B1", "B2")), ("A", "no_way", NO_WAY))
    assert court(table.b) == "B1 B2 B3 B4 B5 B6"


@pytest.mark.parametrize(
    ("team", "when", "victim", "cards"),
    [
        ("A", "at serve", "B1", {"A5": {"pass_modifiers": X}}),
        ("B", "at serve", "A5", {"B1": {"serve_modifiers": X}}),
        ("B", "at block", "A4", {"B2": {"block_modifiers": X}}),
        ("A", "at dig", "B6", {"B6": {"pass_": 9}}),
    ],
)
def test_ouch_on_the_player_with_the_ball_wins_the_point_whatever_any_x(team, when, victim, cards):
    table = Table(**{team.lower(): "ouch"}, cards=cards)
    assert table.point((3, 3), (team, when, ouch(victim))) == (team, "injury")
    hurt = table.b if team == "A" else table.a
    assert (hurt.injured, hurt.court[int(victim[1])], len(hurt.bench)) == ([victim], f"{victim[0]}7", 1)


def test_a_hole_does_not_block_and_cannot_be_boosted():
    table = Table("ouch", "block_boost_2", cards={"B2": {"block": 9}})
    assert table.point((3, 3), ("A", "at block", ouch("B2"))) == ("A", "kill")
    assert ("B", "at block") not in table.asked()


def test_by_action_a_hole_rolls_no_block():
    table = Table("ouch", turn_roll="action")
    assert table.point((3,) * 5, ("A", "at serve", ouch("B2"))) == ("A", "kill")


def test_an_x_on_the_hit_still_loses_against_a_hole():
    table = Table("ouch", cards={"A4": {"hit_modifiers": X}})
    assert table.point((3, 3), ("A", "at block", ouch("B2"))) == ("B", "hit_fault")


def test_a_ball_set_to_a_hole_loses():
    assert Table(b="ouch").point((3, 3), ("B", "at serve", ouch("A4"))) == ("B", "injury")


def test_a_ball_hit_to_a_hole_must_first_pass_the_block():
    assert Table("ouch").point((3, 3), ("A", "at block", ouch("B6"))) == ("A", "injury")
    assert Table("ouch", cards={"B2": {"block": 9}}).point((3, 3), ("A", "at block", ouch("B6"))) == ("B", "roof")


def test_a_hit_that_is_past_the_block_outlives_its_hitter_whose_hole_is_filled_before_the_rotation():
    table = Table(b="ouch")
    assert table.point((3, 3), ("B", "at dig", ouch("A4")), ("A", "replace", "A8")) == ("A", "kill")
    assert (court(table.a), table.views[-1].position, table.views[-1].won_point) == ("A2 A3 A8 A5 A6 A1", 4, True)
    assert "substitution" not in table.events


def test_the_serving_team_fills_its_holes_first():
    table = Table("ouch", "ouch")
    table.point((3, 3), ("B", "at serve", ouch("A1")), ("A", "at serve", ouch("B5")))
    assert table.asked()[-2:] == [("B", "replace"), ("A", "replace")]


def test_a_victim_on_the_bench_just_leaves_and_frees_its_partner():
    table = Table("ouch")
    table.point((3, 3), ("B", "between_points", Move("substitution", "B4", "B7")), ("A", "at serve", ouch("B4")))
    assert (court(table.b), table.b.bench, table.b.pairs) == ("B1 B2 B3 B7 B5 B6", ["B8"], {})


def test_between_points_a_hole_is_filled_at_once_and_that_is_no_substitution():
    table = Table(b="ouch", cards={"A7": {"pass_": 5}})
    choices = ("B", "between_points", ouch("A5")), ("A", "between_points", Move("substitution", "A6", "A8"))
    assert table.point((3, 3), *choices) == ("B", "ace")
    assert [(view.seat, view.decision) for view in table.views[:3]] == [
        (1, "between_points"),
        (0, "replace"),
        (1, "between_points"),
    ]


def test_filling_a_hole_dissolves_the_pairs_of_victim_and_replacement():
    table = Table(b="ouch", cards=ACE)
    table.point((3, 3), ("A", "between_points", Move("substitution", "A1", "A7")))
    table.point((3, 3), ("A", "between_points", Move("substitution", "A2", "A8")))
    table.point((3, 3), ("B", "between_points", ouch("A7")), ("A", "replace", "A2"))
    assert (court(table.a), table.a.bench, table.a.pairs) == ("A2 A8 A3 A4 A5 A6", ["A1"], {})


def test_ouch_spares_the_setter_and_a_team_of_six():
    table = Table(b="ouch ouch", size=7)
    table.point((3, 3), ("B", "at serve", ouch("A1")))
    assert [move.player for move in table.options("B", "at serve")[1:]] == ["A1", "A2", "A4", "A5", "A6", "A7"]
    assert table.asked() == [("B", "at serve")]


def test_a_voided_ouch_hurts_nobody():
    table = Table("no_way", "ouch")
    assert table.point((3, 3), ("B", "at serve", ouch("A5")), ("A", "no_way", NO_WAY)) == ("A", "kill")
    assert (table.a.injured, table.views[-1].pending) == ([], ouch("A5"))
