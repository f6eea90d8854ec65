"""The readable engine against the rulebook, with scripted dice."""

import pytest

import volleysim as vs
from tests.duel.table import EVERYWHERE, Table, card, court
from volleysim.core.dice import ScriptedDice
from volleysim.core.replay import Log
from volleysim.duel import Move
from volleysim.engines import engine_of

X = {3: "X"}
DIGGERS = {"A6": {"pass_": 8}, "B6": {"pass_": 8}}


def test_the_published_example():
    hitter = {"hit": 8, "hit_modifiers": {5: +1}, "hit_zones": (1, 5)}
    table = Table(cards={"B1": {"serve": 6, "pass_": 8}, "A5": {"pass_": 8}, "A4": hitter, "B2": {"block": 6}})
    table.b.setter = "B1"
    assert table.point((5, 5), ("A", "hit", 1)) == ("A", "kill")
    assert table.log.steps[0].lines[1:5] == (
        "B1 serves 6 to position 5; A5 passes 8.",
        "A3 sets to position 4.",
        "A4 hits 9 to position 1; B2 blocks 6.",
        "The 9 goes past the block; B1 digs with 8.",
    )


@pytest.mark.parametrize(
    ("cards", "outcome"),
    [
        ({"B1": {"serve_modifiers": X}, "A5": {"pass_modifiers": X}}, ("A", "serve_fault")),
        ({"A5": {"pass_modifiers": X}}, ("B", "pass_fault")),
        ({"A5": {"pass_": 5}}, ("B", "ace")),
        ({"A5": {"pass_": 6}}, ("A", "kill")),
        ({"A4": {"hit_modifiers": X}, "B2": {"block_modifiers": X}}, ("B", "hit_fault")),
        ({"B2": {"block": 9, "block_modifiers": X}, "B6": {"pass_": 9}}, ("A", "block_fault")),
        ({"B2": {"block": 9}}, ("B", "roof")),
        ({"B2": {"block": 7}}, ("A", "kill")),
        ({"B6": {"pass_": 9, "pass_modifiers": X}}, ("A", "pass_fault")),
        ({"B6": {"pass_": 8}}, ("B", "kill")),
        ({"B1": {"serve": 0, "serve_modifiers": {3: -2}}, "A5": {"pass_": 0, "pass_modifiers": {3: -3}}}, ("B", "ace")),
    ],
)
def test_each_outcome_of_a_contest(cards, outcome):
    assert Table(cards=cards).point() == outcome


def test_each_team_uses_its_own_turn_roll():
    cards = {"B1": {"serve_modifiers": {2: +1}}, "A5": {"pass_modifiers": {1: -1}}}
    assert Table(cards=cards).point((1, 2)) == ("B", "ace")
    assert Table(cards=cards).point((2, 1)) == ("A", "kill")


@pytest.mark.parametrize(("dice", "winner"), [((4, 4, 6, 5), "A"), ((1, 2), "B")])
def test_equal_hit_and_block_go_to_a_roll_off(dice, winner):
    assert Table(cards={"B2": {"block": 8}}).point((3, 3, *dice)) == (winner, "roll_off")


@pytest.mark.parametrize(("origin", "blocker"), [(4, 2), (3, 3), (2, 4), (5, 2), (6, 3), (1, 4)])
def test_a_hit_meets_the_blocker_of_its_column(origin, blocker):
    table = Table(cards={"A3": {"set_zones": {2: EVERYWHERE}}, f"B{blocker}": {"block": 9}})
    assert table.point((2, 5), ("A", "set", origin)) == ("B", "roof")
    assert table.options("A", "set") == EVERYWHERE


def test_the_blocker_may_dig():
    table = Table(cards={"A4": {"hit_zones": (2,)}, "B2": {"pass_": 8}})
    assert table.point() == ("B", "kill")
    assert table.events == {"kill": 1, "dig": 1, "server_won": 1}


def test_a_side_out_draws_a_card_rotates_and_serves():
    table = Table(pile="smile freeze")
    table.point()
    assert (court(table.a), court(table.b)) == ("A2 A3 A4 A5 A6 A1", "B1 B2 B3 B4 B5 B6")
    assert (table.a.hand, table.b.hand, table.match.server) == (["smile"], [], table.a)


def test_a_server_that_wins_keeps_its_places_and_draws_nothing():
    table = Table(cards={"B1": {"serve": 8}}, pile="smile")
    table.point()
    assert (court(table.b), table.b.hand, table.match.server) == ("B1 B2 B3 B4 B5 B6", [], table.b)


def test_an_empty_pile_is_not_reshuffled():
    table = Table(a="hit_boost_1")
    table.point((3, 3), ("A", "at block", Move("hit_boost_1")))
    assert (table.a.hand, table.match.discards) == ([], ["hit_boost_1"])


def test_an_endless_rally_gets_new_turn_rolls():
    table = Table(cards=DIGGERS | {"A4": {"hit_modifiers": {6: +1}}}, reroll_after=2)
    assert table.point((3, 3, 3, 3, 6, 3)) == ("A", "kill")
    assert table.events == {"kill": 1, "dig": 4, "loop_reroll": 2}


def test_the_hundredth_dig_gives_a_roll_off_and_no_new_turn_rolls():
    table = Table(cards=DIGGERS, reroll_after=50)
    assert table.point((3, 3, 3, 3, 2, 1)) == ("A", "stalled")
    assert table.events == {"stalled": 1, "dig": 100, "loop_reroll": 1}


def test_by_action_each_touch_has_its_own_roll():
    cards = {
        "B1": {"serve_modifiers": {1: +2}, "serve_zones": (5, 6)},
        "A5": {"pass_modifiers": {2: +1}},
        "A3": {"set_zones": {3: (2, 4)}},
        "A2": {"hit_modifiers": {4: +2}, "hit_zones": (5, 6)},
        "B4": {"block_modifiers": {5: +4}},
        "B5": {"pass_modifiers": {6: +2}},
    }
    table = Table(cards=cards, turn_roll="action")
    assert table.point((1, 2, 3, 4, 5, 6)) == ("A", "kill")
    assert "The 10 goes past the block; B5 digs with 9." in table.log.steps[0].lines
    assert [(view.team.roll, view.other_team.roll) for view in table.views[2:]] == [(1, None), (3, 1), (4, 1)]


def test_by_action_there_is_no_loop_reroll_but_the_limit_stays():
    table = Table(cards=DIGGERS, turn_roll="action", reroll_after=1)
    assert table.point((3,) * 402 + (1, 2)) == ("B", "stalled")
    assert "loop_reroll" not in table.events


def substitute(team, leaving, entering):
    return team, "between_points", Move("substitution", leaving, entering)


def test_the_serving_team_has_its_break_first_and_each_one_substitution():
    table = Table(a="swap")
    table.point((3, 3), substitute("B", "B4", "B7"), substitute("A", "A6", "A8"))
    assert (court(table.b), table.b.bench) == ("B1 B2 B3 B7 B5 B6", ["B4", "B8"])
    assert [view.seat for view in table.views] == [1, 0, 0]
    assert {move.name for move in table.views[-1].options[1:]} == {"swap"}
    assert table.events["substitution"] == 2


def test_a_pair_can_be_substituted_only_for_each_other():
    table = Table(cards={"B1": {"serve": 8}})
    table.point((3, 3), substitute("B", "B4", "B7"))
    table.point()
    moves = [move[1:] for move in table.options("B", "between_points")[1:]]
    assert moves == [("B1", "B8"), ("B2", "B8"), ("B3", "B8"), ("B7", "B4"), ("B5", "B8"), ("B6", "B8")]


def test_whoever_comes_on_for_the_setter_sets():
    table = Table(cards={"A7": {"set_zones": {3: (2,)}}, "B4": {"block": 9}})
    assert table.point((3, 3), substitute("A", "A3", "A7")) == ("B", "roof")
    assert table.a.setter == "A7"


def play(game, dice, coach):
    log, views = Log(game), []
    engine_of(game).play_match([lambda view: views.append(view) or coach(view)] * 2, dice, log)
    return log, views


def test_the_draft_the_line_ups_and_the_deal():
    roster = [card(f"C{number}", serve=8) for number in range(16)]
    deck = {"smile": 2, "swap": 1, "no_way": 2}
    game = vs.Duel(roster=roster, face_up=4, team_size=7, target=1, deck=deck, hand_size=3)
    dice = ScriptedDice([3, 3], [["C9", "C8", "C7", "C6", "C15"], ["smile", "no_way", "swap", "no_way", "smile"]])
    log, views = play(game, dice, lambda view: view.options[-1 if view.decision == "draft" and view.seat else 0])
    assert views[0].options == ("C9", "C8", "C7", "C6", None)
    assert "Second seat picks blind, and gets C15." in log.opening
    first_line_up = [view.decision for view in views].index("line_up")
    assert [(view.seat, view.decision) for view in views[first_line_up:][:14]] == [
        (seat, decision) for seat in (0, 1) for decision in ["line_up"] * 6 + ["setter"]
    ]
    server, receiver = views[-2:]
    assert (server.seat, server.serving, server.hand) == (1, True, ("no_way", "no_way"))
    assert (receiver.hand, receiver.pile_size) == (("swap", "smile", "smile"), 0)
    assert list(receiver.team.court.values()) == ["C9", "C8", "C7", "C6", "C3", "C5"]
    assert (receiver.team.bench, receiver.face_up, receiver.face_down) == (("C11",), (), ("C13", "C14"))


@pytest.mark.parametrize(
    ("rules", "score"),
    [
        ({"target": 3}, (3, 2)),
        ({"target": 3, "start": (0, 1)}, (2, 3)),
        ({"target": 3, "start": (1, 0), "win_by": 2}, (3, 1)),
    ],
)
def test_the_match_ends_at_the_target_with_the_lead_that_it_needs(rules, score):
    game = vs.Duel(roster=[card(f"C{number}") for number in range(20)], deck={}, **rules)
    assert vs.replay(game, rng=0).score == score
    assert tuple(vs.sample(game, matches=1).loc[0, ["score_0", "score_1"]]) == score


@pytest.mark.usefixtures("tactician_by_default")
def test_teams_that_trade_points_for_ever_are_an_error(monkeypatch):
    game = vs.Duel(roster=[card(f"C{number}") for number in range(20)], deck={}, win_by=2)
    with pytest.raises(vs.RulesError, match="match 0 ran 10,000 points past its target"):
        vs.simulate(game, matches=5)
    monkeypatch.setattr("volleysim.duel.readable.match.MAX_EXTRA_POINTS", 40)
    with pytest.raises(vs.RulesError, match="match 3 ran 40 points past its target"):
        vs.replay(game, match=3)
