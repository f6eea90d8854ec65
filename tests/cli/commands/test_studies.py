import json
from pathlib import Path

import volleysim as vs
from examples import pig

PIG = f"{pig.__file__}:Pig --set target=25"


def test_each_study_has_a_command(run):
    game = pig.Pig(target=25)
    for command, study in {
        "choices --worth": vs.choices(game, worth=True),
        "cheat-sheet --rules 2": vs.cheat_sheet(game, 2),
        "round-points -a random": vs.round_points(game, "random"),
    }.items():
        name, flags = command.split(maxsplit=1)
        assert study.title in " ".join(run(f"{name} {PIG} {flags}").split())
    assert "(round_points)" in run(f"studies {PIG}")
    assert json.loads(run(f"studies {pig.__file__}:Pig choices --set target=25 --json"))["kind"] == "choices"


def test_worth_takes_a_function(run, attempt):
    Path("mine.py").write_text("def holding(view, option):\n    return option == 'hold'\n")
    lost = vs.worth(pig.Pig(target=25), never=lambda view, option: option == "hold").value
    assert f"loses {100 * lost:.1f} points" in run(f"worth {PIG} --never mine.py:holding")
    assert "--never takes a function" in attempt(f"worth {PIG} --never hold").err
