import pytest

import volleysim as vs
from tests.cli.scripts import SHORT


def test_tune_writes_the_best_rules(run):
    run("tune trolley target=2..6 --goal mean_length=5 --out best.toml")
    assert vs.load_rules("best.toml") == SHORT


@pytest.mark.parametrize(
    ("command", "cause"),
    [("tune trolley target=5..6", "--goal"), ("tune trolley target=5..6 --goal first_seat=half", "must be a number")],
)
def test_bad_input_exits_2_with_the_cause(refusal, command, cause):
    assert cause in refusal(command)
