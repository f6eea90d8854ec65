import re

import pytest

import volleysim as vs
from tests.cli.scripts import SHORT
from volleysim.registry import GAMES, game_class


def test_report_covers_every_game_unless_one_is_named(run, monkeypatch):
    calls = []
    monkeypatch.setattr(vs, "report", lambda games, path, matches, rng: calls.append((games, path, matches, rng)))
    shown = run("report")
    run("report trolley --set target=5 --seed 3 -n 2k --out short.html")
    seed = int(re.search(r"seed (\d+)", shown)[1])
    assert calls == [
        ([game_class(name)() for name in GAMES], "volleysim-report.html", None, seed),
        (SHORT, "short.html", 2000, 3),
    ]
    assert vs.Duel().caveat() in shown


@pytest.mark.parametrize(
    ("command", "cause"),
    [("report --set target=5", "Name the game"), ("report --out missing/report.html", "there is no folder")],
)
def test_bad_input_exits_2_with_the_cause(refusal, command, cause):
    assert cause in refusal(command)
