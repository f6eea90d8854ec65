import re

import pytest


@pytest.mark.parametrize(("command", "cause"), [("solve duel", "simulate")])
def test_bad_input_exits_2_with_the_cause(refusal, command, cause):
    assert cause in refusal(command)


@pytest.mark.parametrize("game", ["trolley", "championship --set hand_size=1"])
def test_a_narrow_terminal_gets_fewer_columns_and_whole_numbers(run, monkeypatch, game):
    wide = set(run(f"solve {game}").split())
    monkeypatch.setenv("COLUMNS", "40")
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    narrow = re.sub(r"\x1b\[[01]m", "", run(f"solve {game}"))
    grid = narrow.rpartition("─")[2].partition("\n\n")[0].split("\n")[1:]
    assert all(re.fullmatch(r" *\d+( +[<>]?\d+\.\d%){4}", row) for row in grid)
    assert grid[0].split()[1] in wide
    assert max(map(len, narrow.splitlines())) <= 40


def test_changed_rules_are_told_in_words(run):
    shown = run("solve trolley --set target=3 --set sets=3")
    assert "Changed rules: It takes 3 points to win, not 25; a match is the best of 3 sets." in shown
