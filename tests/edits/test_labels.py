import pickle

import pytest

import volleysim as vs
from volleysim.championship import Effect, Skill
from volleysim.edits.changes import differences
from volleysim.edits.labels import Labels
from volleysim.edits.leaves import leaves


def refusal(game, **changes):
    with pytest.raises(vs.RulesError) as caught:
        game.replace(**changes)
    return caught.value


@pytest.mark.parametrize("game", [vs.Trolley(), vs.Championship().replace(sets=3), vs.Duel()], ids=repr)
def test_a_path_has_the_label_of_its_box(game):
    labels, found = Labels(game), leaves(game)[:90]
    assert [labels.of(leaf.path) for leaf in found] == [leaf.label for leaf in found]


@pytest.mark.parametrize(
    ("game", "path", "value", "field", "said"),
    [
        (vs.Trolley(), "start.1", -1, "start.1", "Second seat's starting score must be at least 0, not -1."),
        (vs.Duel(), "roster.1.hit", 99, "roster.Clever Fox.hit", "Clever Fox's hit must be at most 50"),
        (
            vs.Championship(),
            "skills.power_spike.effects.0.skips",
            ["serve"],
            "skills.power_spike.effects.0",
            "Power Spike's effect 1: an effect on the attack cannot skip the serve.",
        ),
        (vs.Championship(), "hand_size", 7, "", "“Hand size” is 7, but there are only 6 skills. Lower “Hand size”."),
    ],
)
def test_an_error_carries_its_field_and_is_worded_with_labels(game, path, value, field, said):
    error = pickle.loads(pickle.dumps(refusal(game, **{path: value})))
    assert error.field == field
    assert str(error).startswith(field)
    assert Labels(game).explain(error).startswith(said)


def test_advice_about_options_is_for_code_alone():
    error = vs.InputError("must be text.", field="target", advice="Mend it.", usage="Or give --encoding.").within(
        "a.csv"
    )
    assert str(error) == "a.csv: target must be text. Mend it. Or give --encoding."
    assert Labels(vs.Trolley()).explain(error) == "a.csv: Points to win must be text. Mend it."


def test_what_a_designer_wrote_is_quoted_as_it_is():
    assert Labels(vs.Trolley()).explain(refusal(vs.Trolley(), win_bye=2)).endswith('"win_bye". Did you mean "win_by"?')
    assert (
        Labels(vs.Trolley()).explain(refusal(vs.Trolley(), on_tie="draw")).startswith("“A tie after the last round” at")
    )


def test_names_in_passing_are_reworded_and_files_are_not():
    text = "With start.1=2, first_seat rose: power_spike on a no_trolley. See my_cards.csv in /old_work/a_b, at 1.5."
    assert Labels(vs.Championship(), {"first_seat": "First seat wins"}).reword(text) == (
        "With “Second seat's starting score” at 2, first seat wins rose: Power Spike on a no trolley. "
        "See my_cards.csv in /old_work/a_b, at 1.5."
    )


@pytest.mark.parametrize(("name", "plain"), [("MVP", "mvp"), ("Coach's Call", "coach's_call"), ("deJong", "dejong")])
def test_a_card_keeps_its_spelling_through_edits_and_files_and_is_still_the_same_card(name, plain, tmp_path):
    def rules(name):
        return vs.Championship(skills=[Skill(name=name, effects=[Effect(roll="serve")])], hand_size=1)

    vs.save_rules(rules(name).replace(**{f"skills.{plain}.bonus": 2}), tmp_path / "house.toml")
    loaded = pickle.loads(pickle.dumps(vs.load_rules(tmp_path / "house.toml")))
    assert differences(rules(name), loaded)[0].sentence == f"{name} adds the Black die plus 2"
    assert Labels(loaded).reword(f"optimal plays {plain}.") == f"optimal plays {name}."
    assert (rules(name), rules(name).to_data(), repr(rules(name))) == (
        rules(plain),
        rules(plain).to_data(),
        repr(rules(plain)),
    )
