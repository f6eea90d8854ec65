import re

import pytest

import volleysim as vs
from tests.edits.games import Beach, Court
from volleysim.edits.paths import checked_paths, value_at

TROLLEY, CHAMPIONSHIP, DUEL = vs.Trolley(), vs.Championship(), vs.Duel()


def card(cards, name):
    return next(one for one in cards if one.name == name)


@pytest.mark.parametrize(
    ("game", "path", "value", "whole"),
    [
        (TROLLEY, "points.3", 2, {"points": {3: 2, 4: 3, 5: 5, 6: 7}}),
        (TROLLEY, "points.2", 1, {"points": {2: 1, 3: 1, 4: 3, 5: 5, 6: 7}}),
        (TROLLEY, "start.1", 4, {"start": (0, 4)}),
        (CHAMPIONSHIP, "Black Die.5", 6, {"black_die": (0, 1, 2, 3, 4, 6)}),
        (DUEL, "deck.No Way", 1, {"deck": {**DUEL.deck, "no_way": 1}}),
        (Beach(), "court.width", 9, {"court": Court(9, False)}),
        (Beach(), "prizes.ace", 3, {"prizes": {"smash": 2, "dink": 1, "ace": 3}}),
    ],
)
def test_a_path_changes_one_value_and_reads_it_back(game, path, value, whole):
    changed = game.replace(**{path: value})
    assert changed == type(game)(**whole)
    assert value_at(changed, path) == value


@pytest.mark.parametrize(
    ("typed", "at"), [("J. R. O’Neil", 0), ("j. r. o'neil", 0), ("j", 1), ("Sky Ball", 2), ("2", 2)]
)
def test_a_card_goes_by_its_name_or_its_place(typed, at):
    changed = Beach().replace(**{f"tricks.{typed}.power": 7, f"tricks.{typed}.limit": 8})
    assert [(trick.power, trick.limit) == (7, 8) for trick in changed.tricks] == [place == at for place in range(3)]


def test_a_skills_bonus_is_that_of_all_its_effects():
    game = CHAMPIONSHIP.replace(**{"skills.lucky_shot.bonus": -2})
    assert [effect.bonus for effect in card(game.skills, "lucky_shot").effects] == [-2] * 6
    assert game.skills[:5] == CHAMPIONSHIP.skills[:5]
    uneven = game.replace(**{"skills.lucky_shot.effects.0.bonus": 1})
    assert value_at(uneven, "skills.lucky_shot.bonus") == (1, -2, -2, -2, -2, -2)


def test_a_players_values_go_by_the_names_of_a_roster_files_columns():
    changes = {"hit": 6, "pass": 2, "serve_6": "x", "set_2": [1, 2]}
    game = DUEL.replace(**{f"roster.thunder tiger.{name}": value for name, value in changes.items()})
    tiger = card(game.roster, "Thunder Tiger")
    assert (tiger.hit, tiger.pass_, tiger.serve_modifiers[5], tiger.set_zones[1]) == (6, 2, "X", (1, 2))
    assert len(set(game.roster) - set(DUEL.roster)) == 1


def test_a_card_set_to_none_is_taken_out():
    assert CHAMPIONSHIP.replace(**{"skills.setter_dump": None}).skills == CHAMPIONSHIP.skills[1:]


def test_a_card_is_added_or_replaced_by_giving_its_fields():
    jinx = {"skills": ["pass"], "amount": -2, "side": "other"}
    game = DUEL.replace(**{"deck.jinx": 2, "cards.jinx": jinx, "cards.jinx.draw": 1, "deck.hit_boost_3": 1})
    assert game.cards == (vs.duel.BonusCard("jinx", **jinx, draw=1),)
    assert (game.deck["jinx"], game.deck["hit_boost_3"]) == (2, 1)
    assert game.replace(**{"cards.Jinx": {"draw": 2}}).cards == (vs.duel.BonusCard("jinx", draw=2),)


def test_changes_are_checked_together():
    assert vs.Trolley(start=(0, 20)).replace(**{"target": 5, "start.1": 2}) == vs.Trolley(target=5, start=(0, 2))
    assert TROLLEY.replace(**{"points.3": 1, "points": {}}).points == {3: 1}


def test_a_path_reaches_into_a_roster_that_the_same_call_reads(tmp_path):
    vs.duel.save_roster([DUEL.roster[0].replace(name="Star"), *DUEL.roster[1:]], tmp_path / "mine.csv")
    assert DUEL.replace(**{"roster.Star.hit": 1, "roster": tmp_path / "mine.csv"}).roster[0].hit == 1


@pytest.mark.parametrize(
    ("game", "path", "value", "message"),
    [
        (TROLLEY, "pionts.3", 1, 'unknown field "pionts". Did you mean "points"?'),
        (TROLLEY, "target.x", 1, "target is not a table"),
        (TROLLEY, "start.2", 1, "Choose from: 0, 1."),
        (TROLLEY, "link", "neded", 'Did you mean "needed"?'),
        (CHAMPIONSHIP, "hands.0", [], "hands is not set"),
        (CHAMPIONSHIP, "skills.power_spik.bonus", 1, 'skills: unknown card "power_spik". Did you mean "power_spike"?'),
        (CHAMPIONSHIP, "skills.power_spike.bonsu", 1, 'Did you mean "bonus"?'),
        (
            vs.Skill(name="veto", effects=[]),
            "bonus",
            1,
            'unknown field "bonus"',
        ),
        (DUEL, "deck.ouhc", 1, 'Did you mean "ouch"?'),
        (DUEL, "roster.THUNDER TIGR.hit", 1, 'Did you mean "Thunder Tiger"?'),
        (DUEL, "roster.Thunder Tiger.hit", 99, "roster.Thunder Tiger.hit must be at most 50"),
        (Beach(), "prizes.smashh", 1, 'Did you mean "smash"?'),
    ],
)
def test_what_is_wrong_is_named_with_the_nearest_that_is_right(game, path, value, message):
    with pytest.raises(vs.RulesError, match=re.escape(message)):
        game.replace(**{path: value})


def test_paths_to_vary_are_spelt_alike_and_must_not_overlap():
    assert checked_paths(DUEL, ["Target", "roster.thunder tiger.PASS"]) == ["target", "roster.Thunder Tiger.pass"]
    with pytest.raises(vs.InputError, match="given twice"):
        checked_paths(DUEL, ["deck.no_way", "deck.No Way"])
    with pytest.raises(vs.InputError, match="is a part of"):
        checked_paths(CHAMPIONSHIP, ["skills.lucky_shot.effects.3.bonus", "skills.lucky_shot.bonus"])
