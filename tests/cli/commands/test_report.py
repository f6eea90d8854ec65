import multiprocessing
import re
from pathlib import Path

import pytest

import volleysim as vs
from tests.cli.scripts import SHORT
from volleysim import registry
from volleysim.cli import inputs
from volleysim.registry import GAMES, game_class


def test_report_covers_every_game_unless_one_is_named(run, monkeypatch):
    calls = []
    monkeypatch.setattr(
        vs, "report", lambda games, path, matches, rng, **more: calls.append((games, path, matches, rng))
    )
    shown = run("report")
    run("report trolley --set target=5 --seed 3 -n 2k --out short.html")
    seed = int(re.search(r"seed (\d+)", shown)[1])
    assert calls == [
        ([game_class(name)() for name in GAMES], "volleysim-report.html", None, seed),
        (SHORT, "short.html", 2000, 3),
    ]
    assert vs.Duel().caveat() in shown


def test_the_flags_make_a_page_for_a_publisher(run):
    run("report trolley --set target=4 --before trolley --goal first_seat=40%..70% --title Shorter --notes Quicker.")
    page = Path("volleysim-report.html").read_text("utf-8")
    assert all(words in page for words in ("<h1>Shorter", "Quicker.", "Meets the goal", "4 points to win, not 25"))


@pytest.mark.slow
def test_games_measured_side_by_side_give_the_page_that_one_process_gives(run, monkeypatch):
    games = {"trolley": SHORT, "championship": vs.Championship(target=2, skills=["power_spike"], hand_size=1)}
    monkeypatch.setattr(registry, "GAMES", games)
    monkeypatch.setattr(inputs, "game_of", lambda name, settings: games[name])
    run("report --seed 1 -n 200")
    monkeypatch.setattr("volleysim.views.pages.reports.kept_chapter", lambda *arguments: "")
    alone = vs.report(games.values(), "alone.html", rng=1, matches=200)
    assert Path("volleysim-report.html").read_bytes() == alone.read_bytes()
    assert not multiprocessing.active_children()


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("report --set target=5", "Name the game"),
        ("report --before trolley", "one game"),
        ("report --out missing/report.html", "there is no folder"),
    ],
)
def test_bad_input_exits_2_with_the_cause(refusal, command, cause):
    assert cause in refusal(command)
