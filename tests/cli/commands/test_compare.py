from pathlib import Path

import pytest


def test_compare_writes_a_page(run):
    run("rules trolley --set target=5 --out house.toml")
    assert "It takes 4 points to win, not 5" in run("compare house.toml target=4 --out change.html")
    assert "Trolley Volley" in Path("change.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(("command", "cause"), [("compare trolley", "the rules to change")])
def test_bad_input_exits_2_with_the_cause(refusal, command, cause):
    assert cause in refusal(command)
