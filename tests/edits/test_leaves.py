import pytest

import volleysim as vs
from tests.edits.games import Beach, Wind
from volleysim.edits.leaves import leaves
from volleysim.edits.paths import checked_paths, value_at

GAMES = [vs.Trolley(), vs.Championship(), vs.Duel()]


def by_path(game):
    return {leaf.path: leaf for leaf in leaves(game)}


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("target", {"value": 10, "kind": "whole", "low": 1, "high": 99, "label": "Points to win"}),
        ("start.1", {"value": 0, "kind": "whole", "low": 0, "high": 1000, "field": "start"}),
        ("luck", {"kind": "number", "high": 1, "label": "Share of luck", "help": "How much the dice decide."}),
        ("net", {"kind": "choice", "choices": ("low", "high"), "label": "Net", "optional": False}),
        ("wind", {"kind": "choice", "choices": (Wind.CALM, Wind.GALE)}),
        ("timeouts", {"kind": "flag", "value": False}),
        ("cap", {"kind": "whole", "value": None, "optional": True, "low": None}),
        ("faces", {"kind": "list", "value": (1, 2, 3), "low": 1, "high": 8}),
        ("prizes.dink", {"kind": "whole", "value": 1, "low": 0, "high": 5}),
        ("court.lit", {"kind": "flag"}),
        ("tricks.sky_ball.power", {"value": 3, "high": 9, "card": "sky_ball", "label": "Sky Ball's power"}),
        ("sets", {"value": 1, "low": 1, "step": 2, "optional": False, "high": 25}),
    ],
)
def test_a_users_game_is_listed_from_its_types(path, expected):
    leaf = by_path(Beach())[path]
    assert {name: getattr(leaf, name) for name in expected} == expected


@pytest.mark.parametrize("game", [*GAMES, Beach()], ids=lambda game: game.name)
def test_each_leaf_is_at_its_path_and_none_overlap(game):
    found = [leaf for leaf in leaves(game) if leaf.field != "roster" or leaf.card == "Thunder Tiger"]
    assert checked_paths(game, [leaf.path for leaf in found]) == [leaf.path for leaf in found]
    assert [value_at(game, leaf.path) for leaf in found] == [leaf.value for leaf in found]
    assert game.replace(**{leaf.path: leaf.value for leaf in found if leaf.value}) == game
    assert len({leaf.label for leaf in found}) == len(found)


@pytest.mark.parametrize("game", GAMES, ids=lambda game: game.name)
def test_our_games_give_help_and_limits_for_everything(game):
    found = leaves(game)
    assert [leaf.path for leaf in found if not leaf.help or leaf.kind == "other"] == []
    assert [leaf.path for leaf in found if leaf.kind == "whole" and None in (leaf.low, leaf.high)] == []


def test_a_cards_effects_are_listed_apart_only_where_they_differ():
    listed = by_path(vs.Championship())
    assert {"skills.lucky_shot.bonus", "skills.lucky_shot.effects.5.roll", "skills.power_spike.roll"} <= listed.keys()
    assert "skills.lucky_shot.effects.0.bonus" not in listed
    uneven = by_path(vs.Championship().replace(**{"skills.lucky_shot.effects.0.bonus": 1}))
    assert "skills.lucky_shot.bonus" not in uneven
    assert uneven["skills.lucky_shot.effects.0.bonus"].value == 1


def test_an_entry_that_a_table_leaves_out_is_listed_as_0():
    assert by_path(vs.Duel(deck={"ouch": 1}))["deck.freeze"].value == 0
