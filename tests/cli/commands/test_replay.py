import json
from pathlib import Path

import pytest

import volleysim as vs
from volleysim.cli import terminal
from volleysim.registry import GAMES, game_class


@pytest.mark.parametrize("name", GAMES)
def test_replay_tells_that_match_of_the_run(run, name):
    told = vs.replay(game_class(name)(target=3), "random", "random", rng=2, match=17)
    command = f"replay {name} -a random -b random --set target=3 --seed 2 --match 17"
    assert run(f"{command} --out match.txt") == Path("match.txt").read_text() == f"{told}\n"
    assert json.loads(run(f"{command} --json"))["score"] == list(told.score)


def test_a_narrow_terminal_breaks_the_story_between_words(run, monkeypatch):
    command = "replay trolley -a random -b random --set target=3 --seed 2"
    words = run(command).split()
    monkeypatch.setattr(terminal, "_width", lambda: 40)
    narrow = run(command)
    assert narrow.split() == words
    assert max(map(len, narrow.splitlines())) <= 40
