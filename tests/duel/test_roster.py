import json
import pickle

import numpy as np
import pytest

from volleysim import RulesError
from volleysim.core.fields import Rules
from volleysim.duel.fields import Roster, invented_roster
from volleysim.duel.roster import MAX_ROSTER, Player
from volleysim.duel.roster_file import save_roster

CARD = Player(name="Owl", role="setter", serve=6, pass_=7, hit=5, block=4, serve_zones=(5, 1), hit_zones=[6])


class Holder(Rules):
    roster: Roster


def test_a_card_has_one_spelling():
    card = CARD.replace(
        name="  Wise   Owl ",
        role="Middle Blocker",
        hit=np.int64(8),
        pass_modifiers={1: "x", "6": 1},
        set_zones={5: [4, 2]},
    )
    assert (card.name, card.role, card.hit, card.serve_zones) == ("Wise Owl", "middle_blocker", 8, (1, 5))
    assert card.pass_modifiers == ("X", 0, 0, 0, 0, 1)
    assert card.set_zones == ((4,), (4,), (4,), (4,), (2, 4), (4,))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"name": " "}, "name must be some text"),
        ({"name": "\x1b[31mred"}, "name must not hold control characters"),
        ({"name": "x" * 81}, "name must be at most 80 characters"),
        ({"role": "seter"}, 'Did you mean "setter"'),
        ({"serve": -1}, "serve must be at least 0"),
        ({"hit": 51}, "hit must be at most 50"),
        ({"block": True}, "block must be a whole number"),
        ({"hit_zones": ()}, "hit_zones must list at least one"),
        ({"hit_zones": [7]}, "7 is not a court position"),
        ({"hit_zones": [0]}, "0 is not a court position"),
        ({"hit_zones": [1, 1]}, "position 1 is listed twice"),
        ({"hit_zones": "15"}, "hit_zones must be a list"),
        ({"hit_modifiers": [1, 2]}, "hit_modifiers must have 6 entries"),
        ({"hit_modifiers": {7: 1}}, "7 is not a face"),
        ({"hit_modifiers": {1: 0.5}}, "hit_modifiers must be a whole number"),
    ],
)
def test_a_bad_card_is_refused_by_field(change, message):
    with pytest.raises(RulesError, match=message):
        CARD.replace(**change)


def test_a_roster_is_the_same_from_cards_data_or_a_file(tmp_path):
    held = Holder(roster=invented_roster())
    save_roster(held.roster, tmp_path / "cards.csv")
    from_file = Holder(roster=tmp_path / "cards.csv")
    others = [Holder(**json.loads(held.model_dump_json())), from_file, pickle.loads(pickle.dumps(from_file))]
    assert {held, *others} == {held}
    assert from_file.replace().roster.source.endswith("cards.csv")


def test_a_card_as_a_table_may_say_pass():
    fields = {"Pass" if name == "pass_" else name: value for name, value in CARD}
    assert Holder(roster=[fields]).roster == (CARD,)


@pytest.mark.parametrize(
    ("roster", "message"),
    [
        ([CARD, CARD], 'card 2: there is already a player called "Owl"'),
        ([CARD, CARD.replace(name="OWL")], "card 2: there is already"),
        ([CARD.replace(name=str(at)) for at in range(MAX_ROSTER + 1)], r"at most 250 cards \(the limit\)"),
        ([CARD, {"name": "Fox"}], "card 2: role is missing"),
        (["Owl"], "card 1 must be a Player"),
        (7, "roster must be a list of player cards"),
    ],
)
def test_a_bad_roster_is_refused(roster, message):
    with pytest.raises(RulesError, match=message):
        Holder(roster=roster)


def test_the_invented_roster_has_variety_within_the_published_ranges():
    cards = invented_roster()
    strengths = np.array([(card.serve, card.pass_, card.hit, card.block) for card in cards])
    zones = [len(card.serve_zones + card.hit_zones) for card in cards]
    assert len(cards) == 25
    assert sum(card.role == "setter" for card in cards) >= 5
    assert len({card.role for card in cards}) == 4
    assert all(set(column) == {4, 5, 6, 7, 8} for column in strengths.T)
    assert np.ptp(strengths.sum(axis=1)) >= 8
    assert np.corrcoef(strengths.sum(axis=1), zones)[0, 1] > 0.5, "better players have more zones"
