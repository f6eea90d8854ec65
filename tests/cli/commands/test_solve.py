import pytest


@pytest.mark.parametrize(("command", "cause"), [("solve duel", "simulate")])
def test_bad_input_exits_2_with_the_cause(refusal, command, cause):
    assert cause in refusal(command)


def test_changed_rules_are_told_in_words(run):
    shown = run("solve trolley --set target=3 --set sets=3")
    assert "Changed rules: It takes 3 points to win, not 25; a match is the best of 3 sets." in shown
