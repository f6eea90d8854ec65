import json
import re

import pytest

import volleysim as vs


@pytest.mark.parametrize("dice", ["1,3,5,6", "6 5 3 1", "'1 3 5 6'", "1356"])
def test_advice_in_trolley(run, dice):
    best = vs.trolley.advise(vs.Trolley(), offense=(1, 3, 5, 6), defense=(2, 5), score=(20, 3)).iloc[0]
    shown = run(f"advise trolley --offense {dice} --defense 2,5 --score 20-3")
    assert shown.splitlines()[4].split() == [
        *map(str, best.keep),
        f"{best.expected_points:.4f}",
        f"{best.win_chance:.2%}",
    ]


def test_advice_in_the_championship(run):
    position = {"roll": "attack", "value": 3, "hand": ("power_spike",), "other_hand": (), "score": (2, 3)}
    advice = vs.championship.advise(vs.Championship(), **position)
    command = "advise championship --roll attack --value 3 --hand 'Power Spike' --score 2,3"
    assert [row["win_chance"] for row in json.loads(run(f"{command} --json"))["options"]] == list(advice.win_chance)
    second = vs.championship.advise(vs.Championship(), roll="pick", serves_first=False).win_chance[0]
    assert f"{second:.2%}" in run("advise championship --roll pick --serves-second").splitlines()[4]
    assert re.search(r"power_spike.*%\nhold .*%", run(command))


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("advise duel", "simulate"),
        ("advise trolley --offense 1,2,3,4", "give --defense"),
        ("advise trolley --offense 1234 --defense 12 --hand x", "--hand is not for Trolley Volley"),
        ("advise trolley --offense one --defense 12", "--offense must be whole numbers"),
    ],
)
def test_bad_input_exits_2_with_the_cause(refusal, command, cause):
    assert cause in refusal(command)
