"""`file.py:Class`, in every command."""

import json
from pathlib import Path

import pytest

HOUSE = """
import volleysim as vs

class Short(vs.Trolley):
    target: int = 3
    offense_dice: int = 2
    edition: int = 1
"""


@pytest.fixture(autouse=True)
def house(attempt):
    Path("house.py").write_text(HOUSE)


@pytest.mark.parametrize(
    "command",
    [
        "simulate -n 100",
        "solve",
        "tournament stay greedy",
        "sweep points.3=1,2",
        "balance",
        "compare target=2",
        "check first_seat=0..1",
        "suggest mean_length=1..2 --only target",
        "tune target=2,3 --goal mean_length=1",
        "replay",
        "advise --offense 1,2 --defense 3,4",
    ],
)
@pytest.mark.parametrize("sets", [1, 3])
def test_a_command_answers_for_the_class_and_says_so(run, command, sets):
    name, _, rest = command.partition(" ")
    shown = run(f"{name} house.py:Short {rest} --set sets={sets} --out {'out.csv' if name == 'advise' else 'out.json'}")
    assert "Short" in shown or name == "replay"
    assert name == "advise" or json.loads(Path("out.json").read_text())["rules"]["game"] == "trolley:Short"


def test_a_rules_file_for_a_class_opens_after_its_file(run, refusal):
    run("rules house.py:Short --set target=2 --out short.toml")
    assert run("solve house.py:short.toml") == run("solve house.py:Short --set target=2")
    Path("other.toml").write_text(Path("short.toml").read_text().replace("Short", "Long"))
    assert "house.py:rules.toml" in refusal("solve other.toml")
    run("rules trolley --out stock.toml")
    assert 'game = "trolley:MyGame"' in refusal("solve house.py:stock.toml")


def test_a_class_that_is_named_twice_is_one_class(run):
    assert "0 of" in run("compare house.py:Short house.py:Short")


@pytest.mark.parametrize(
    ("game", "cause"),
    [("house.py", "as in house.py:Short"), ("house.py:Shrot", 'mean "Short"'), ("house.py:vs", "is not a game")],
)
def test_a_wrong_class_is_named(refusal, game, cause):
    assert cause in refusal(f"solve {game}")
