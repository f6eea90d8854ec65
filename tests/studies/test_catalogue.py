import pandas as pd
import pytest
from matplotlib.text import Text

import volleysim as vs
from examples.pig import Pig
from tests.studies.games import timeouts
from volleysim.studies.catalogue import essential_studies, idle_cards

TROLLEY = vs.Trolley(target=3, sides=4, offense_dice=2, defense_dice=1, points={2: 1, 3: 2})
CHAMPIONSHIP = vs.Championship(target=2, sides=3, skills=["setter_dump", "power_spike", "double_block"], hand_size=2)


def test_any_phased_game_has_studies_that_save_and_draw(tmp_path, import_only):
    import_only(Pig())
    studies = Pig(target=50).studies()
    assert list(studies) == ["cheat_sheet", "choices", "round_points"]
    for study in studies.values():
        study.save(tmp_path / "study.json")
        opened = vs.load_result(tmp_path / "study.json")
        assert (type(opened), repr(opened), opened.game, opened.essential) == (
            type(study),
            repr(study),
            study.game,
            True,
        )
        pd.testing.assert_frame_equal(opened.to_frame(), study.to_frame(), check_dtype=False)
        assert study.title in opened._repr_html_().replace("&#34;", '"')
        assert study.title in [" ".join(text.get_text().split()) for text in opened.plot().figure.findobj(Text)]


def test_a_best_of_has_those_of_a_set():
    assert "one set" in vs.BestOf(Pig(target=10), 3).studies("choices")["choices"].note
    with pytest.raises(vs.InputError, match='Did you mean "choices"'):
        Pig().studies("choice")


def test_the_short_reports_studies_are_the_same_when_they_come_from_the_cache():
    wanted = {name: repr(study) for name, study in TROLLEY.studies().items() if study.essential}
    for _ in range(2):
        assert {name: repr(study) for name, study in essential_studies(TROLLEY, 0, None).items()} == wanted


def figures():
    cards, dice = vs.championship, vs.trolley
    return [
        *(study.to_frame() for game in (TROLLEY, CHAMPIONSHIP) for study in game.studies().values()),
        *(vs.choices(game, worth=True).to_frame() for game in (TROLLEY, CHAMPIONSHIP)),
        cards.skill_values(CHAMPIONSHIP),
        cards.draft_matrix(CHAMPIONSHIP),
        cards.rally(CHAMPIONSHIP, "threshold", "optimal"),
        cards.advise(CHAMPIONSHIP, roll="pick", serves_first=False, score=(0, 1)),
        cards.advise(CHAMPIONSHIP.replace(refresh="rally"), roll="attack", value=3, hand="power_spike"),
        dice.volley(TROLLEY, "greedy", "safe").to_frame(),
        dice.advise(TROLLEY, offense=(1, 3), defense=(2,), score=(1, 2)),
        dice.advise(TROLLEY, kept=(3,), defense=(2,)),
    ]


def test_with_the_accelerators_off_each_study_is_the_same(monkeypatch):
    tuned = figures()
    monkeypatch.setattr(vs.PhasedGame, "accelerated", False)
    for on, off in zip(tuned, figures(), strict=True):
        assert "why" not in off
        assert off.notna().any().all()
        pd.testing.assert_frame_equal(on, off, rtol=0, atol=1e-9)


def test_a_card_that_only_works_beside_another_is_valued_there():
    game = timeouts()
    values = vs.championship.skill_values(game)
    assert values.loc["echo", "alone_first"] == pytest.approx(vs.solve(game.replace(hands=((), ()))).value)
    assert values.loc["echo", "best_hand"] == "power_spike, echo"
    assert min(values.loc["echo", ["in_hand", "played"]]) > 0.01
    assert values.loc["mascot", ["in_hand", "played"]].tolist() == [0, 0]
    assert values.loc["libero", "roll"] == "failed pass"
    assert idle_cards(game) == idle_cards(vs.BestOf(game, 3)) == ("mascot",)


def test_a_card_that_does_nothing_to_a_rally_is_idle():
    dud = vs.Skill(name="dud", effects=[vs.Effect(roll="pass", black_dice=0)])
    assert idle_cards(CHAMPIONSHIP.replace(skills=["power_spike", dud])) == ("dud",)


def test_advice_on_a_house_rules_own_choice():
    advice = vs.championship.advise(timeouts(), roll="failed_pass", need=4, hand=["libero"], score=(1, 1))
    assert advice["option"].tolist() == ["re-roll", "let it go"]
    assert advice["win_chance"][1] == 0


def test_advice_follows_the_round_under_a_limit():
    game = Pig(target=30, round_limit=4)
    early, last = (game.advise(turn_total=8, score=(5, 10), round=played) for played in (1, 3))
    assert (early["option"][0], last["option"][0], last["win_chance"][0]) == ("roll", "hold", 1)
    with pytest.raises(vs.InputError, match="already over at round=4"):
        game.advise(turn_total=8, score=(5, 10), round=4)
