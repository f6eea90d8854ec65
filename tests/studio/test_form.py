from typing import Literal

import pytest
from pydantic import BaseModel, Field

import volleysim as vs
from examples.pig import Pig
from volleysim.edits.changes import differences
from volleysim.edits.leaves import fields_of, leaves
from volleysim.studio import entries
from volleysim.studio.form import form_of, with_card, with_part, without_card


class Charm(BaseModel, frozen=True):
    name: str
    luck: int = Field(1, ge=0, le=3)


class Fancy(Pig):
    odds: float = Field(0.5, ge=0, le=1)
    loud: bool = False
    mood: Literal["calm", "wild"] | None = None
    motto: str = "1, 2"
    charms: tuple[Charm, ...] = ()


def odd_teams():
    game = vs.Duel().replace(**{"roster.0.name": "O'Neil, Jr.", "roster.1.name": "007"})
    names = [card.name for card in game.roster]
    return game.replace(teams=[names[:6], names[6:12]])


GAMES = [
    vs.Trolley(offense_faces=(1, 1, 2, 3)),
    vs.Championship(hands=(("power_spike",), ())).replace(sets=3),
    odd_teams(),
    Fancy(charms=(Charm(name="Mr. Frog"),)),
]


@pytest.mark.parametrize("game", GAMES, ids=lambda game: game.name)
def test_every_field_is_on_the_form_and_each_box_reads_back_as_its_value(game):
    form = form_of(game)
    assert {*form.groups, *form.tables} == set(fields_of(game))
    for leaf in list(form.editable.values())[:80] + list(form.editable.values())[-40:]:
        value = entries.value_of(leaf, entries.text_of(leaf, leaf.value))
        assert differences(game, game.replace(**{leaf.path: value})) == []


@pytest.mark.parametrize(
    ("path", "text", "value"),
    [("black_die", "1 2  -3", [1, 2, -3]), ("black_die", "4", [4]), ("hands", " ", None), ("target", " 12 ", 12)],
)
def test_values_as_people_type_them(path, text, value):
    assert entries.value_of(form_of(vs.Championship()).editable[path], text) == value


def test_a_field_that_names_a_file_has_no_box():
    class Filed(Pig):
        path_fields = ("motto",)
        motto: str = ""

    assert "motto" in form_of(Fancy()).editable
    assert "motto" not in form_of(Filed()).editable
    assert "roster" not in form_of(vs.Duel()).editable


def test_a_form_that_reuses_the_rows_of_unchanged_cards_has_every_value():
    first = with_card(vs.Duel(), "cards", "jinx", None)
    for game in first, first.replace(**{"roster.2.hit": 1, "sets": 3}), first.replace(target=9):
        editable = form_of(game).editable
        assert [editable[leaf.path] for leaf in leaves(game)] == leaves(game)


def test_each_effect_of_a_card_has_a_row_of_its_own():
    game = with_part(vs.Championship(), "skills.power_spike.effects")
    rows = [row for row in form_of(game).tables["skills"].rows if row.card == "power_spike"]
    assert [row.cells["bonus"].path for row in rows] == [f"skills.power_spike.effects.{at}.bonus" for at in (0, 1)]
    assert ["cost" in row.cells for row in rows] == [True, False]


def test_a_card_that_is_taken_out_leaves_the_deck_too():
    game = with_card(vs.Duel(), "cards", "Jinx", None).replace(**{"deck.jinx": 2})
    assert without_card(game, "cards", "jinx") == vs.Duel()


def test_a_new_card_needs_a_name_of_its_own():
    with pytest.raises(vs.InputError, match="name"):
        with_card(vs.Duel(), "roster", " ", "Clever Fox")
    with pytest.raises(vs.RulesError, match="already a player"):
        with_card(vs.Duel(), "roster", "clever fox", "Clever Fox")


@pytest.mark.parametrize("game", GAMES, ids=lambda game: game.name)
def test_a_sweep_proposes_several_values_within_the_limits(game):
    for leaf in [leaf for group in form_of(game).groups.values() for leaf in group]:
        if leaf.kind in ("whole", "number", "choice", "flag"):
            values = list(entries.sweep_values(leaf, entries.sweep_text(leaf)))
            assert len(values) > 1
            assert leaf.value in [*values, None]
            assert leaf.high is None or leaf.low <= min(values) <= max(values) <= leaf.high
