import pytest


@pytest.mark.parametrize(("command", "cause"), [("solve duel", "simulate")])
def test_bad_input_exits_2_with_the_cause(refusal, command, cause):
    assert cause in refusal(command)
