"""The snake draft, the first serve, the side-out draw, and a designer's own bonus cards."""

import pytest

import volleysim as vs
from tests.duel.table import Table
from volleysim.duel import BonusCard, Move

JINX = BonusCard("jinx", ["pass"], -2, side="other")


@pytest.mark.parametrize(("draft", "order"), [("alternate", "121212121212"), ("snake", "122112211221")])
def test_the_order_of_the_picks(draft, order):
    opening = vs.replay(vs.Duel(draft=draft, team_size=6, target=1), rng=0).opening
    assert "".join(line.split()[1] for line in opening if " picks " in line) == order
    assert [line.split()[1] for line in opening if " lines up" in line] == ["1", "2"]


@pytest.mark.parametrize(("first_serve", "winner"), [("second", "A"), ("first", "B")])
def test_either_seat_can_serve_first(first_serve, winner):
    assert Table(first_serve=first_serve).point() == (winner, "kill")


@pytest.mark.parametrize(("count", "drawn"), [(0, 0), (2, 2), (5, 3)])
def test_a_side_out_draws_what_the_pile_has(count, drawn):
    table = Table(pile="smile smile smile", side_out_draw=count)
    table.point()
    assert (len(table.a.hand), len(table.b.hand), len(table.match.pile)) == (drawn, 0, 3 - drawn)


def test_a_jinx_lowers_the_other_teams_total_and_can_be_voided():
    jinx = "B", "at serve", Move("jinx")
    assert Table(b="jinx", new=[JINX]).point((3, 3), jinx) == ("B", "ace")
    assert Table("no_way", "jinx", new=[JINX]).point((3, 3), jinx, ("A", "no_way", Move("no_way"))) == ("A", "kill")
    answered = Table("pass_boost_1", "jinx", new=[JINX])
    assert answered.point((3, 3), jinx, ("A", "at serve", Move("pass_boost_1"))) == ("A", "kill")
    assert answered.events["jinx"] == 1


def test_a_card_is_offered_when_the_team_that_it_acts_on_uses_one_of_its_skills():
    def asked(card):
        table = Table("new", new=[card])
        table.point()
        return [when for _, when in table.asked()]

    assert asked(BonusCard("new", ["pass"], 1)) == ["at serve"]
    assert asked(BonusCard("new", ["pass"], -1, "other")) == ["at dig"]
    assert asked(BonusCard("new", ["serve", "block"], -1, "other")) == ["at serve", "at block"]
    assert asked(BonusCard("new", draw=1)) == ["at serve", "at block", "at dig"]


def test_a_jinx_on_a_hit_lasts_through_the_dig_and_one_on_a_block_does_not():
    table = Table(b="damp", new=[BonusCard("damp", ["hit"], -1, "other")])
    assert table.point((3, 3), ("B", "at block", Move("damp"))) == ("B", "kill")
    table = Table("damp", new=[BonusCard("damp", ["block"], -1, "other")], cards={"B6": {"pass_": 8}})
    assert table.point((3, 3), ("A", "at block", Move("damp"))) == ("B", "kill")


def test_a_hole_cannot_be_jinxed():
    table = Table("ouch damp", new=[BonusCard("damp", ["block"], -1, "other")])
    table.point((3, 3), ("A", "at serve", Move("ouch", "B2")))
    assert ("A", "at block") not in table.asked()


def test_a_drawn_card_can_be_played_in_the_same_contest_and_is_not_told():
    table = Table(b="scout", pile="serve_boost_2 smile ouch", new=[BonusCard("scout", draw=2)])
    plays = ("B", "at serve", Move("scout")), ("B", "at serve", Move("serve_boost_2"))
    assert table.point((3, 3), *plays) == ("B", "ace")
    assert (table.b.hand, table.match.pile) == (["smile"], ["ouch"])
    assert "Second seat draws 2 cards." in table.log.steps[0].lines
    assert "Smile" not in str(table.log.steps)


def test_a_larger_boost_needs_no_definition():
    table = Table(b="serve_boost_3", cards={"A5": {"pass_": 8}})
    assert table.point((3, 3), ("B", "at serve", Move("serve_boost_3"))) == ("B", "ace")
    assert "Second seat plays Serve Boost +3." in table.log.steps[0].lines
