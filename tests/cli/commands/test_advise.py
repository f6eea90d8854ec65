import json
import re
import shlex

import pytest

import volleysim as vs
from examples import pig

PIG = f"{shlex.quote(pig.__file__)}:Pig --set target=10"


@pytest.mark.parametrize("dice", ["1,3,5,6", "6 5 3 1", "'1 3 5 6'", "1356"])
def test_advice_in_trolley(run, dice):
    best = vs.trolley.advise(vs.Trolley(), offense=(1, 3, 5, 6), defense=(2, 5), score=(20, 3)).iloc[0]
    shown = run(f"advise trolley --offense {dice} --defense 2,5 --score 20-3")
    assert shown.splitlines()[4].split() == [
        *map(str, best.keep),
        f"{best.expected_points:.4f}",
        f"{best.win_chance:.2%}",
    ]


def test_a_face_of_two_digits_is_not_read_as_two_dice(run):
    rules = "trolley --set target=2 --set offense_dice=2 --set offense_faces=[1,2,12] --set defense_faces=[1,3]"
    assert json.loads(run(f"advise {rules} --kept 12 --defense 1,3 --json"))["position"]["kept"] == [12]


def test_advice_in_the_championship(run):
    position = {"roll": "attack", "value": 3, "hand": ("power_spike",), "other_hand": (), "score": (2, 3)}
    advice = vs.championship.advise(vs.Championship(), **position)
    command = "advise championship --roll attack --value 3 --hand 'Power Spike' --score 2,3"
    assert [row["win_chance"] for row in json.loads(run(f"{command} --json"))["options"]] == list(advice.win_chance)
    second = vs.championship.advise(vs.Championship(), roll="pick", serves_first=False).win_chance[0]
    assert f"{second:.2%}" in run("advise championship --roll pick --serves-second").splitlines()[4]
    assert re.search(r"power_spike.*%\nhold .*%", run(command))


def chances(printed):
    return {row.get("option", row.get("keep")): row["win_chance"] for row in json.loads(printed)["options"]}


def test_advice_in_a_users_game_goes_by_what_its_phase_shows(run):
    advice = pig.Pig(target=10).advise(turn_total=6, score=(2, 0))
    command = f"advise {PIG} --at turn_total=6 --decision throw --score 2,0"
    assert chances(run(f"{command} --json")) == dict(zip(advice.option, advice.win_chance, strict=True))
    assert "The chances are for this set" in run(f"{command} --set sets=3")


def test_a_later_reroll_is_asked_for_by_its_flag_or_by_the_phase(run):
    game = "advise trolley --set target=3 --set offense_dice=2 --set defense_dice=1 --set rerolls=2 --json"
    first, last = (chances(run(f"{game} --offense 1,3 --defense 6 --rerolls-left {left}")) for left in (2, 1))
    assert first != last
    assert last == chances(run(f"{game} --decision declare --at dice=1,3 --at other_dice=6 --at rerolls_left=1"))


def test_under_side_out_scoring_it_matters_who_served(run):
    game = "advise championship --set target=2 --set scoring=side_out --set 'hands=[[power_spike],[]]' --json"
    serving, receiving = (
        chances(run(f"{game} --roll attack --value 3 --hand power_spike {flag}"))
        for flag in ("--serving", "--receiving")
    )
    assert serving["hold"] > receiving["hold"]


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("advise duel", "simulate"),
        ("advise trolley --offense 1,2,3,4", "give defense's roll"),
        ("advise championship", "give --roll"),
        (f"advise {PIG} --at turn_totl=3", 'Did you mean "turn_total"'),
        (f"advise {PIG}", "Give turn_total too"),
        (f"advise {PIG} --offense 1", "Give what it shows with --at"),
        (f"advise {PIG} --at turn_total=3 --at turn_total=4", "given twice"),
        ("advise trolley --offense 1234 --defense 12 --hand x", "--hand is not for Trolley Volley"),
        ("advise trolley --offense one --defense 12", "--offense must be whole numbers"),
    ],
)
def test_bad_input_exits_2_with_the_cause(refusal, command, cause):
    assert cause in refusal(command)
