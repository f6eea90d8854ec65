import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import volleysim as vs
from volleysim.cli import inputs, values


@pytest.mark.parametrize("text", ["1000000", "1e6", "1E+6", "1_000_000", "1,000,000", "1M", "1m", "1000k", "0.001B"])
def test_counts_have_many_spellings(text):
    assert values.count("--matches", text) == 1_000_000


def test_a_long_seed_keeps_every_digit():
    assert values.count("--seed", str(2**128 - 1)) == 2**128 - 1


@pytest.mark.parametrize("text", ["", "ten", "1.5", "1e-3", "nan", "inf", "true", "1,5", "1.000", "1e999999999", "5%"])
def test_what_is_no_count_is_refused(text):
    with pytest.raises(vs.InputError, match="--matches"):
        values.count("--matches", text)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("21", 21),
        ("needed", "needed"),
        ("None", None),
        ("3,0", [3, 0]),
        ("3,", [3]),
        ("(3, 0)", [3, 0]),
        ("{}", {}),
        ("{3: 1, 4 = 3}", {"3": 1, "4": 3}),
        ("[[Power Spike], []]", [["Power Spike"], []]),
        ("""(("None",), ('a, b', O'Neil))""", [["None"], ["a, b", "O'Neil"]]),
    ],
)
def test_a_value_needs_no_quotation_marks(text, value):
    assert values.value(text) == value


@pytest.mark.parametrize(
    ("argument", "grid"),
    [
        ("target=5..8", {"target": [5, 6, 7, 8]}),
        ("target=5..15..5,21", {"target": [5, 10, 15, 21]}),
        ("target=[5, 7]", {"target": [5, 7]}),
        ("Link=shown,needed", {"link": ["shown", "needed"]}),
        ("start=[0,1..2],[3,0]", {"start": [[0, 1], [0, 2], [3, 0]]}),
        ("points.3=0..1 points.4=2", {"points.3": [0, 1], "points.4": [2]}),
    ],
)
def test_values_to_try(argument, grid):
    found = inputs.grid_of(vs.Trolley(points={3: 1}), argument.replace(", ", ",").split())
    assert {field: list(tried) for field, tried in found.items()} == grid


def test_a_dotted_setting_keeps_the_other_entries():
    deck = inputs.game_of("duel", ["deck.ouch=0", "Deck.No Way=1"]).deck
    assert deck == vs.Duel(deck={**vs.Duel().deck, "ouch": 0, "no_way": 1}).deck


@settings(max_examples=10 * settings().max_examples)
@given(
    st.sampled_from(["target", "start", "points", "points.3", "link"]), st.text("0135.,:=[]{}()'\" e-Mx", max_size=12)
)
def test_any_setting_gives_a_game_or_one_of_our_errors(field, text):
    try:
        tried = inputs.grid_of(vs.Trolley(), [f"{field}={text}"])
        game = inputs.game_of("trolley", [f"{field}={text}"])
    except vs.VolleysimError:
        return
    assert list(tried) == [field]
    assert game.replace() == game
