from pathlib import Path

import pytest


def test_a_chart_is_saved_as_a_picture(run):
    run("sweep trolley target=2..4 --out chart.png")
    assert Path("chart.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("sweep trolley", "at least one field"),
        ("sweep trolley target=9..5", "empty range"),
        ("sweep trolley target=1..999999999999", "the limit"),
        ("sweep trolley start=[0..999,0..999]", "the limit"),
        ("sweep trolley target=5 target=6", "given twice"),
    ],
)
def test_bad_input_exits_2_with_the_cause(refusal, command, cause):
    assert cause in refusal(command)
