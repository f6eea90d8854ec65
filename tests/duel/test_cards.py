"""A designer's own bonus cards, as fields."""

import pickle

import pytest

import volleysim as vs
from volleysim.duel import BonusCard, invented_roster
from volleysim.engines import engine_of

JINX = BonusCard("jinx", ["pass"], -2, side="other")


def test_cards_come_as_a_list_or_by_name_in_any_case():
    fields = {"Skills": "Pass", "amount": -2, "side": "Other"}
    forms = [JINX], {"Jinx": JINX}, {"jinx": fields}, [{"name": " JINX", **fields}]
    assert len({vs.Duel(cards=cards, deck={"Jinx": 2}) for cards in forms}) == 1


def test_new_cards_get_their_events_after_the_published_ones():
    game = vs.Duel(cards=[JINX], deck={"hit_boost_3": 1})
    assert game.event_names() == (*vs.Duel().event_names(), "hit_boost_3", "jinx")
    assert 'leaves out "jinx"' in game.caveat()
    assert "jinx" not in game.replace(**{"deck.jinx": 0}).caveat()


def test_new_cards_are_reached_by_paths_and_survive_a_file_and_a_pickle(tmp_path):
    game = vs.Duel(cards=[JINX]).replace(**{"deck.jinx": 2, "cards.jinx.amount": -3, "deck.hit_boost_3": 1})
    assert (game.cards[0].amount, game.deck["jinx"], game.deck["hit_boost_3"], game.deck["ouch"]) == (-3, 2, 1, 2)
    vs.save_rules(game, tmp_path / "house.toml")
    assert vs.load_rules(tmp_path / "house.toml") == game == pickle.loads(pickle.dumps(game))


def test_the_new_fields_leave_the_published_rules_data_alone():
    assert not {"draft", "first_serve", "side_out_draw", "cards"} & vs.Duel(cards={}, side_out_draw=1).to_data().keys()


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"cards": [JINX], "deck": {"jynx": 1}}, 'deck: unknown card "jynx". Did you mean "jinx"'),
        ({"deck": {"hit_boost_0": 1}}, 'unknown card "hit_boost_0"'),
        ({"deck": {"hit_boost_51": 1}}, "a boost adds at most 50"),
        ({"deck": {f"hit_boost_{n}": 1 for n in range(3, 36)}}, "33 kinds of bonus card, and the limit is 32"),
        ({"cards": [JINX, JINX]}, "the name of another card"),
        ({"cards": {"Ouch": {"draw": 1}}}, "the name of a published card"),
        ({"cards": {"ace": {"draw": 1}}}, "the name of an event"),
        ({"cards": {"Winner": {"draw": 1}}}, "the name of a result's column"),
        ({"cards": {"hex": JINX}}, "names must agree"),
        ({"cards": {"hex": {"amount": 1}}}, "adds 1 to no skill"),
        ({"cards": {"hex": {"skills": ["blok"]}}}, '"hex": skills: unknown skill "blok". Did you mean "block"'),
        ({"cards": {"hex": {"draws": 1}}}, 'unknown field "draws". Did you mean "draw"'),
        ({"cards": {"hex": {"draw": 11}}}, "draw must be at most 10"),
        ({"cards": {"a.b": {}}}, "name must be up to 40 letters"),
        ({"cards": [{"draw": 1}]}, "card 1: name must be"),
        ({"cards": JINX}, "cards must be a list of bonus cards"),
        ({"cards": ["jinx"]}, "card 1 must be a BonusCard"),
        ({"draft": "serpent"}, "draft must be 'alternate' or 'snake'"),
        ({"side_out_draw": -1}, "side_out_draw must be at least 0"),
        ({"draft": "snake", "teams": [[card.name for card in invented_roster()[n::3]] for n in (0, 1)]}, "no draft"),
    ],
)
def test_bad_cards_and_fields_are_refused(fields, message):
    with pytest.raises(vs.RulesError, match=message):
        vs.Duel(**fields)


@pytest.mark.usefixtures("tactician_by_default")
def test_the_cards_that_are_called_idle_add_nothing():
    gift = BonusCard("gift", ["hit"], 2, "other")
    deck = dict.fromkeys(["ouch", "free_agent", "smile", "swap", "gift", "jinx"], 2)
    game = vs.Duel(roster=invented_roster()[:12], face_up=12, team_size=6, cards=[gift, JINX], deck=deck, target=5)
    values = vs.duel.card_values(game, matches=400, rng=0).loc[list(deck), "value"]
    assert (
        set(engine_of(game).idle_cards()) == set(values.index[values == 0]) == {"ouch", "free_agent", "smile", "gift"}
    )
    assert engine_of(vs.Duel()).idle_cards() == ("smile",)
    assert len(engine_of(vs.Duel(hand_size=0, side_out_draw=0)).idle_cards()) == 15
