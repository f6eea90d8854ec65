import pickle
import tomllib

import pytest
import tomli_w
from hypothesis import given

import volleysim as vs
from tests.championship.strategies import variants

SERVE = {"roll": "serve"}


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"sides": 1}, "sides must be at least 2"),
        ({"sides": 31}, "at most 30 .the limit"),
        ({"win_by": 0}, "win_by must be at least 1"),
        ({"reception_dice": True}, "whole number"),
        ({"black_die": []}, "black_die must have 1 to 30 faces"),
        ({"black_die": [1.5]}, "whole number"),
        ({"block": "retrun"}, "block must be 'return' or 'point'"),
        ({"hand_size": 7}, "only 6 skills"),
        ({"hands": (("power_spik",), ())}, 'Did you mean "power_spike"'),
        ({"hands": ("power_spike", "setter_dump")}, "two lists"),
        ({"hands": (("power_spike",),)}, "two lists"),
        ({"hands": (("power_spike", "Power Spike"), ())}, "given twice"),
        ({"skills": ["power_spike", "POWER-SPIKE"]}, "given twice"),
        ({"skills": ["spike"] * 17}, "at most 16 cards"),
        ({"skills": ["lucky"]}, 'unknown skill "lucky"'),
        ({"skills": [{"name": "Server Won", "effects": [SERVE]}]}, "already names a column"),
        ({"skills": [{"name": "length", "effects": [SERVE]}]}, "already names a column"),
        ({"skills": [{"name": " ", "effects": [SERVE]}]}, "printable characters"),
        ({"skills": [{"name": "x", "effects": []}]}, "1 to 8 effects"),
        ({"skills": [{"name": "x", "effects": [SERVE, SERVE]}]}, "given twice"),
        ({"skills": [{"name": "x", "effects": [{"roll": "serve", "bonsu": 1}]}]}, 'Did you mean "bonus"'),
        ({"skills": [{"name": "x", "effects": [{"roll": "attack", "skips": ["pass"]}]}]}, "It can skip: block"),
        ({"skills": [{"name": "x", "effects": [{"roll": "serve", "skips": ["block"]}]}]}, "cannot skip the block"),
    ],
)
def test_bad_rules_are_refused_with_the_cause(fields, message):
    with pytest.raises(vs.RulesError, match=message):
        vs.Championship(**fields)


def test_names_ignore_case_spaces_and_order():
    typed = vs.Championship(hands=[["Lucky Shot", " power-spike"], []], block="Point")
    assert typed == vs.Championship(hands=(("power_spike", "lucky_shot"), ()), block="point")


@given(variants())
def test_rules_survive_toml_and_pickle(game):
    data = {name: value for name, value in game.to_data().items() if name != "game" and value is not None}
    again = vs.Championship(**tomllib.loads(tomli_w.dumps(data)))
    assert again == game == pickle.loads(pickle.dumps(game))
    assert hash(again) == hash(game)


def test_every_field_is_described():
    for model in vs.Championship, vs.Skill, vs.Effect:
        assert all(field.description for field in model.model_fields.values())
