from typing import Literal

import pytest
from pydantic import BaseModel, Field

import volleysim as vs
from examples.pig import Pig
from volleysim.edits.changes import differences
from volleysim.edits.leaves import fields_of, leaves
from volleysim.studio import entries
from volleysim.studio.cards import with_card, with_part, without_row
from volleysim.studio.form import Form


class Charm(BaseModel, frozen=True):
    name: str
    luck: int = Field(1, ge=0, le=3)


class Fancy(Pig):
    odds: float = Field(0.5, ge=0, le=1)
    loud: bool = False
    mood: Literal["calm", "wild"] | None = None
    motto: str = "1, 2"
    charms: tuple[Charm, ...] = ()


def editable(form):
    return {leaf.path: leaf for _, leaf in form.boxes() if form.can_set(leaf)}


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
    form = Form(game)
    assert {*form.groups, *form.tables} == set(fields_of(game))
    for leaf in list(editable(form).values())[:80] + list(editable(form).values())[-40:]:
        value = entries.value_of(leaf, entries.text_of(leaf, leaf.value, form.labels.titles))
        assert differences(game, game.replace(**{leaf.path: value})) == []


FORMS = {"cards": Form(vs.Championship()), "roster": Form(vs.Duel()), "own": Form(Fancy())}


@pytest.mark.parametrize(
    ("form", "path", "text", "value"),
    [
        ("cards", "black_die", "1 2  -3", [1, 2, -3]),
        ("cards", "black_die", "12", [12]),
        ("cards", "hands", " ", None),
        ("cards", "target", " 12 ", 12),
        ("cards", "target", "1,000", 1000),
        ("cards", "target", "None", None),
        ("own", "odds", "0,125", 0.125),
        ("own", "odds", "18,5", 18.5),
        ("roster", "roster.Clever Fox.hit_zones", "156", [1, 5, 6]),
    ],
)
def test_values_as_people_type_them(form, path, text, value):
    assert entries.value_of(editable(FORMS[form])[path], text) == value


@pytest.mark.parametrize(
    ("path", "text", "values"),
    [
        *(("target", text, [*range(10, 31)]) for text in ("10 to 30", "10-30", "10..30", "10 – 30")),
        ("target", "100,200,300", [100, 200, 300]),
        ("target", "5, 10 to 30 by 10, 1,000", [5, 10, 20, 30, 1000]),
        ("target", "1,000", [1000]),
        ("lowest_score", "-2 to 0", [-2, -1, 0]),
        ("sets", "1-5", [1, 3, 5]),
        ("odds", "0,1 to 0,3 by 0,1", [0.1, 0.2, 0.3]),
        ("mood", "calm, wild", ["calm", "wild"]),
    ],
)
def test_values_to_sweep_as_people_type_them(path, text, values):
    assert entries.sweep_values(editable(FORMS["own"])[path], text) == values


@pytest.mark.parametrize(
    ("text", "cause"), [("9 to 3", "empty"), ("1 to 999999999", "60"), ("ten", "ten"), (",", "List")]
)
def test_values_that_cannot_be_swept_are_refused(text, cause):
    with pytest.raises(vs.InputError, match=cause):
        entries.sweep_values(editable(FORMS["own"])["target"], text)


def test_a_pace_as_people_type_it():
    assert [*map(entries.seconds, ["20", "20 s", "18,5 seconds", "1.5 min", "1:30", ""])] == [
        20,
        20,
        18.5,
        90,
        90,
        None,
    ]


def test_a_field_that_names_a_file_has_no_box():
    class Filed(Pig):
        path_fields = ("motto",)
        motto: str = ""

    assert "motto" in editable(Form(Fancy()))
    assert "motto" not in editable(Form(Filed()))
    assert "roster" not in editable(Form(vs.Duel()))


def test_a_form_that_reuses_the_rows_of_unchanged_cards_has_every_value():
    form = Form(with_card(FORMS["roster"], "cards", "jinx", None), FORMS["roster"])
    for change in {"roster.2.hit": 1, "sets": 3}, {"target": 9}:
        form = Form(form.game.replace(**change), form)
        found, every = editable(form), leaves(form.game)
        assert [found[leaf.path] for leaf in every] == every


def test_each_effect_of_a_card_has_a_row_of_its_own():
    game = with_part(FORMS["cards"], "skills", FORMS["cards"].tables["skills"].rows[1])
    rows = [row for row in Form(game).tables["skills"].rows if row.card == "power_spike"]
    assert [row.cells["bonus"].path for row in rows] == [f"skills.power_spike.effects.{at}.bonus" for at in (0, 1)]
    assert ["cost" in row.cells for row in rows] == [True, False]


def test_a_card_that_is_taken_out_leaves_the_deck_too():
    game = with_card(FORMS["roster"], "cards", "Jinx", None).replace(**{"deck.jinx": 2})
    assert without_row(game, "cards", Form(game, FORMS["roster"]).tables["cards"].rows[0]) == vs.Duel()


@pytest.mark.parametrize(("name", "cause"), [(" ", "a name"), ("clever fox", "already")])
def test_a_new_card_needs_a_name_of_its_own(name, cause):
    with pytest.raises(vs.InputError, match=cause):
        with_card(FORMS["roster"], "roster", name, FORMS["roster"].tables["roster"].rows[0])


@pytest.mark.parametrize("game", GAMES, ids=lambda game: game.name)
def test_a_sweep_proposes_several_values_within_the_limits(game):
    for leaf in [leaf for group in Form(game).groups.values() for leaf in group]:
        if leaf.kind in ("whole", "number", "choice", "flag"):
            values = list(entries.sweep_values(leaf, entries.sweep_text(leaf)))
            assert len(values) > 1
            assert leaf.value in [*values, None]
            assert leaf.high is None or leaf.low <= min(values) <= max(values) <= leaf.high
