from importlib.resources import files

import pytest

import volleysim as vs
from volleysim.studio.transfers import Upload, rules_in, with_file
from volleysim.studio.work import questions

ROSTER = files("volleysim.duel") / "invented_roster.csv"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_rules_as_editors_save_them(encoding):
    upload = Upload("../../house.toml", 'game = "trolley"\r\ntarget = 9\r\n'.encode(encoding))
    assert rules_in(upload) == (vs.Trolley(target=9), [])


@pytest.mark.parametrize("key", ["roster", "Roster", '" ROSTER "'])
def test_uploaded_rules_cannot_name_a_file(key):
    with pytest.raises(vs.RulesError, match=r"^mine\.toml: roster names another file"):
        rules_in(Upload("mine.toml", f"game = 'duel'\n{key} = '{ROSTER}'".encode()))


def test_an_uploaded_score_sheet_cannot_name_a_file():
    sheet = Upload("scores.csv", f"first score,second score,variant\n15,3,roster={ROSTER}\n".encode())
    with pytest.raises(vs.InputError, match=r"scores\.csv, row 2.*names a file"):
        questions.playtests(vs.Duel(), None, sheet, {})


def test_uploaded_rules_keep_the_limit():
    with pytest.raises(vs.InputError, match=r"^big\.toml is larger than 1 MB"):
        rules_in(Upload("big.toml", b"#" * 1_000_001))


def test_a_guessed_encoding_is_told_and_no_message_names_the_temporary_file():
    content = ROSTER.read_text("utf-8").replace("Clever Fox", "Zoë").encode("cp1252")
    game, (warning,) = with_file(vs.Duel(), "roster", Upload("cards.csv", content))
    assert "Zoë" in [card.name for card in game.roster]
    assert warning.startswith("cards.csv is not Unicode")
    assert "encoding" not in warning
    with pytest.raises(vs.RulesError, match="the roster has 25"):
        game.replace(face_up=26)


def test_all_bad_rows_of_a_score_sheet_are_named_at_once():
    sheet = Upload("scores.csv", b"first score,second score\n2,\n1,0\n")
    with pytest.raises(vs.InputError, match=r"(?s)row 2.*empty.*row 3.*nobody has won"):
        questions.playtests(vs.Trolley(target=2), None, sheet, {})
