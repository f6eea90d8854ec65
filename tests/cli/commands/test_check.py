import json
from pathlib import Path

import pytest


def test_the_status_tells_a_miss_from_the_rest(attempt):
    Path("brief.toml").write_text('first_seat = "49%..51%"\nminutes = "<=10"\nseconds_per_round = 20')
    missed = attempt("check trolley --set target=5 brief.toml")
    assert missed.status == 1
    assert "too high" in missed.out
    assert attempt("check trolley --set target=5 brief.toml first_seat=40%..70% 'skill>=50%'").status == 0
    unsure = attempt("check trolley --set target=5 --goal first_seat=50%..60% --method simulate -n 20 --seed 0 --json")
    assert (unsure.status, json.loads(unsure.out)["met"]) == (0, None)


@pytest.mark.parametrize(
    ("goals", "cause"),
    [
        ("fairness=50%", "Choose from: first_seat"),
        ("blowout", "in quotation marks"),
        ("skill=90% skill=95%", "two goals"),
        ("'minutes<=10'", "--seconds-per-round"),
        ("absent.toml", "absent.toml"),
    ],
)
def test_bad_input_exits_2_with_the_cause(refusal, goals, cause):
    assert cause in refusal(f"check trolley {goals}")
