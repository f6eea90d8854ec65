import os
from pathlib import Path

import pytest

SIMULATE = "simulate trolley --set target=3 -n 100"


@pytest.mark.parametrize(
    ("command", "name"),
    [
        *((f"{SIMULATE} --out", name) for name in ("tests.csv", "tests.xlsx", "mine.json", "photo.png", "notes")),
        ("tune trolley target=2..3 --goal mean_length=3 --out", "house.toml"),
        ("replay trolley --set target=3 --out", "notes.txt"),
        ("advise trolley --set target=3 --offense 1,3,5,6 --defense 2,5 --out", "tests.csv"),
        ("play trolley --set target=3 --log", "match.csv"),
        ("rules trolley --out", "house.toml"),
    ],
)
def test_no_command_replaces_the_users_work_unless_told_to(command, name, run, refusal):
    Path(name).write_text("An evening's work")
    assert "may hold your work. Give another name, or add --force" in refusal(f"{command} {name}")
    assert Path(name).read_text() == "An evening's work"
    run(f"{command} {name} --force")
    assert Path(name).read_bytes() != b"An evening's work"


def test_a_page_of_the_users_and_a_checkpoint_are_work_too(run, refusal):
    Path("index.html").write_text("<!doctype html><title>My volleysim notes</title>")
    assert "may hold your work" in refusal("report trolley --out index.html")
    run(f"{SIMULATE} --checkpoint run.json")
    assert "may hold your work" in refusal(f"{SIMULATE} --out run.json")


@pytest.mark.parametrize("name", ["run.json", "chart.png", "chart.svg", "chart.pdf"])
def test_a_result_or_a_chart_of_ours_is_replaced(name, run):
    run(f"{SIMULATE} --seed 0 --out {name}")
    before = Path(name).read_bytes()
    run(f"{SIMULATE} --seed 1 --out {name}")
    assert Path(name).read_bytes() != before


def test_an_input_is_known_under_another_name_and_never_replaced(refusal):
    Path("tests.csv").write_text("first score,second score\n25,3\n")
    os.link("tests.csv", "same.csv")
    assert "also uses that file" in refusal("playtests trolley tests.csv --out same.csv --force")


@pytest.mark.parametrize(
    "command",
    [
        "playtests duel tests.csv --variant mine:roster=cards.csv --out cards.csv",
        "check duel --before house.toml --out cards.csv",
    ],
)
def test_the_roster_of_any_rules_that_a_command_reads_is_never_replaced(command, run, refusal):
    run("rules duel --out house.toml --roster cards.csv")
    assert "also uses that file" in refusal(f"{command} --force")


def test_a_page_of_ours_is_replaced(run):
    for target in 4, 5:
        run(f"compare trolley --base target=3 --set target={target} --out change.html")
    assert "It takes 5 points to win" in Path("change.html").read_text("utf-8")
