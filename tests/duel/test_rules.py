"""The fields of `Duel`."""

import json

import pytest
from hypothesis import given

import volleysim as vs
from tests.duel.strategies import variants
from tests.duel.table import card
from volleysim.duel import invented_roster, save_roster

NAMES = [player.name for player in invented_roster()]


def test_the_published_deck_has_forty_cards():
    assert sum(vs.Duel().deck.values()) == 40


@given(variants())
def test_rules_come_back_from_their_data(game):
    fields = json.loads(json.dumps(game.to_data()))
    assert fields.pop("game") == "duel"
    assert vs.Duel(**fields) == game
    assert hash(vs.Duel(**fields)) == hash(game)


def test_every_field_has_a_description():
    assert all(field.description for field in vs.Duel.model_fields.values())


def test_names_are_matched_whatever_their_case_and_spaces():
    loose = [f" {name.upper().replace(' ', '  ')}" for name in NAMES]
    game = vs.Duel(deck={"No Way": 1, " Serve Boost 2": 3}, teams=[loose[:6], loose[6:13]], turn_roll="Action")
    assert game == vs.Duel(deck={"serve_boost_2": 3, "no_way": 1}, teams=[NAMES[:6], NAMES[6:13]], turn_roll="action")


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"deck": {"ouchh": 1}}, 'deck: unknown card "ouchh". Did you mean "ouch"'),
        ({"deck": {"ouch": -1}}, "count of ouch must be at least 0"),
        ({"deck": {"ouch": 101}}, r"at most 100 \(the limit\)"),
        ({"deck": {"ouch": 1, "Ouch": 2}}, "listed twice"),
        ({"deck": ["ouch"]}, "deck must map card names to counts"),
        ({"teams": [NAMES[:6], ["Maestro Owls", *NAMES[7:12]]]}, 'team 2 .* unknown player "Maestro Owls". Did you'),
        ({"teams": [NAMES[:6], [7, *NAMES[7:12]]]}, 'unknown player "7"'),
        ({"teams": [NAMES[:6], NAMES[5:11]]}, f'"{NAMES[5]}" is named twice'),
        ({"teams": [NAMES[:5], NAMES[6:12]]}, "team 1 must have 6 to 12 players, not 5"),
        ({"teams": [NAMES[:6], NAMES[6:19]]}, "team 2 must have 6 to 12 players, not 13"),
        ({"teams": [NAMES[:6]]}, "teams must be two lists"),
        ({"teams": NAMES[:2]}, "teams must be two lists"),
        ({"roster": invented_roster()[:19]}, "too few cards for the draft: the roster has 19, and two teams of 10"),
        ({"face_up": 26}, "has 25, and face_up deals 26"),
        ({"team_size": 5}, "team_size must be at least 6"),
        ({"team_size": 13}, "team_size must be at most 12"),
        ({"reroll_after": 0}, "reroll_after must be at least 1"),
        ({"win_by": True}, "win_by must be a whole number"),
        ({"turn_roll": "rally"}, "turn_roll must be 'point' or 'action'"),
    ],
)
def test_bad_fields_are_refused(fields, message):
    with pytest.raises(vs.RulesError, match=message):
        vs.Duel(**fields)


def test_too_few_cards_names_the_file_unless_the_teams_are_fixed(tmp_path):
    save_roster(invented_roster()[:12], tmp_path / "few.csv")
    with pytest.raises(vs.RulesError, match=r"few\.csv has 12"):
        vs.Duel(roster=tmp_path / "few.csv")
    assert len(vs.Duel(roster=tmp_path / "few.csv", teams=[NAMES[:6], NAMES[6:12]]).roster) == 12


def test_the_caveat_stands_while_any_card_is_invented():
    own = [card(f"C{number}") for number in range(20)]
    assert "invented" in vs.Duel().caveat()
    assert vs.Duel(roster=[*own, invented_roster()[0].replace(name="Ann")]).caveat().startswith("1 of the 21")
    assert vs.Duel(roster=[*own, own[0].replace(name=NAMES[0])]).caveat() == ""
    assert vs.Duel(roster=own).caveat() == ""
    assert repr(vs.Duel(roster=own, target=5)) == "Duel(target=5, roster=<20 cards>)"


@pytest.mark.parametrize(
    ("field", "value"),
    {"score_cap": 17, "round_limit": 9, "on_tie": "draw", "lowest_score": -1, "target": None}.items(),
)
def test_it_refuses_another_ending_by_name(field, value, tmp_path):
    (tmp_path / "rules.toml").write_text(f'game = "duel"\n{field} = {value or "none"!r}\n')
    for attempt in (vs.Duel, vs.Duel().replace, lambda **_: vs.load_rules(tmp_path / "rules.toml")):
        with pytest.raises(vs.RulesError, match="always a race to a target") as refusal:
            attempt(**{field: value})
        assert field in str(refusal.value)
