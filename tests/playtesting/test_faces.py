import pandas as pd
import pytest

import volleysim as vs
from tests.playtesting.games import DICE, Symbol, Symbols
from volleysim.core.dice import ScriptedDice
from volleysim.playtesting.faces import Faces
from volleysim.playtesting.moves import meant


@pytest.mark.parametrize("die", DICE)
def test_a_saved_log_of_any_die_gets_the_same_grade(die, tmp_path):
    game = Symbols(die=die)
    for match, name in enumerate(["match.csv", "match.xlsx"]):
        played = vs.grade(game, a="random", b="random", rng=0, match=match)
        played.save_log(tmp_path / name)
        read = vs.grade(game, tmp_path / name)
        assert (read.score, read.slips, read.log) == (played.score, played.slips, played.log)


@pytest.mark.parametrize(
    "faces",
    [*DICE.values(), (object(), object()), ("a", "A")],
)
def test_each_face_is_found_again_by_its_name(faces):
    die = Faces(list(faces))
    found = die.all_in(", ".join(map(die.name, faces)))
    assert list(map(id, found)) == list(map(id, faces))


def test_a_log_by_hand_names_faces_in_any_case_and_may_run_on_to_the_next_throw():
    rows = [("dice", "Big Hit, HIT"), ("first", "gamble"), ("dice", "5, miss; q")]
    graded = vs.grade(Symbols(target=2), pd.DataFrame([*rows[:2], ("dice", "5")], columns=["who", "move"]))
    assert graded.score == (2, 0)
    with pytest.raises(vs.InputError, match=r"ends at row 2.*Next is a throw"):
        vs.grade(Symbols(), pd.DataFrame(rows, columns=["who", "move"]))
    with pytest.raises(vs.InputError, match=r'"hot" does not begin with a face of this die \(.*big hit'):
        vs.grade(Symbols(), pd.DataFrame([("dice", "hot")], columns=["who", "move"]))


def test_an_enums_number_stands_for_it_as_it_did_in_earlier_logs():
    assert [face.name for face in Faces(list(Symbol)).all_in("2 skull")] == ["SWORD", "SKULL"]


def test_symbols_can_be_kept_and_rerolled_by_name():
    class View:
        dice = ("sword", "skull", "skull")
        options = (dice, ("sword", "skull"), ("sword",), ())

    typed = "reroll skull", "reroll skull skull", "keep skull sword", "keep 1", "reroll all"
    assert [meant(order, View, list("abcd")) for order in typed] == [1, 2, 1, None, 3]


def test_scripted_dice_give_the_dies_own_face():
    dice = ScriptedDice([1, True, "worm"])
    thrown = [dice.roll_faces(faces) for faces in (list(Symbol), (1, True), (None, "worm"))]
    assert list(map(repr, thrown)) == [repr(Symbol.SKULL), "True", "'worm'"]
