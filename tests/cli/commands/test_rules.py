import io
import ntpath
import tomllib
from pathlib import Path

import pytest

import volleysim as vs
from volleysim.cli import main
from volleysim.registry import GAMES, game_class


@pytest.mark.parametrize("name", GAMES)
def test_printed_rules_load_as_the_same_game(run, name):
    Path("house.toml").write_text(run(f"rules {name} --set target=7"))
    assert vs.load_rules("house.toml") == game_class(name)(target=7)
    assert "target = 7" in run("rules house.toml")


@pytest.mark.usefixtures("tactician_by_default")
def test_the_roster_template_can_be_edited_and_played(run):
    Path("set").mkdir()
    run("rules duel --out set/house.toml --roster cards.csv")
    assert 'roster = "../cards.csv"' in Path("set/house.toml").read_text()
    assert vs.load_rules("set/house.toml") == vs.Duel()
    assert vs.Duel().caveat() in run("simulate set/house.toml -n 10")
    Path("cards.csv").write_text(Path("cards.csv").read_text().replace("Maestro Owl", "[red]Owl[/red] :smile:"))
    assert "[red]Owl[/red] :smile:" in run("rules duel --set roster=cards.csv")


def test_a_template_does_not_replace_an_edited_file(run, attempt):
    Path("cards.xlsx").write_text("edited")
    assert "--force" in attempt("rules duel --out cards.xlsx").err
    assert Path("cards.xlsx").read_text() == "edited"
    run("rules duel --out cards.xlsx --force")
    assert "also uses that file" in attempt("simulate duel --set roster=cards.xlsx --out ./cards.xlsx").err
    assert "also uses that file" in attempt("sweep duel roster=cards.xlsx,other.csv --out cards.xlsx").err
    assert vs.duel.load_roster("cards.xlsx") == vs.Duel().roster


@pytest.mark.parametrize(("command", "cause"), [("rules trolley --out cards.csv", "has no roster")])
def test_bad_input_exits_2_with_the_cause(refusal, command, cause):
    assert cause in refusal(command)


def test_rules_go_out_as_utf_8_through_a_pipe_that_is_not(monkeypatch):
    pipe = io.TextIOWrapper(io.BytesIO(), encoding="cp1252")
    monkeypatch.setattr("sys.stdout", pipe)
    assert main(["rules", "championship", "--set", "skills.lucky_shot.name=排球"]) == 0
    assert tomllib.loads(pipe.buffer.getvalue().decode())["skills"][-1]["name"] == "排球"


def test_a_roster_on_another_drive_is_named_by_its_whole_path(run, monkeypatch):
    # As Python documents for Windows, which is not at hand.
    monkeypatch.setattr("os.path.relpath", lambda *paths: ntpath.relpath("D:/cards.csv", "C:/"))
    run("rules duel --out house.toml --roster cards.csv")
    assert tomllib.loads(Path("house.toml").read_text())["roster"] == Path("cards.csv").absolute().as_posix()


def test_a_roster_file_is_kept_safe_once_a_card_of_it_is_changed(run, attempt):
    run("rules duel --out cards.csv")
    command = "simulate duel --set roster=cards.csv --set 'roster.Thunder Tiger.hit=1' --set sets=3 --out cards.csv"
    assert "also uses that file" in attempt(command).err
