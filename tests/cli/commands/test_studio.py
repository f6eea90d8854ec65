import socket
import sys

import pytest


def test_without_the_extra_it_says_how_to_get_it(refusal, monkeypatch):
    monkeypatch.setitem(sys.modules, "nicegui", None)
    assert 'pip install ".[studio]"' in refusal("studio")


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("studio troley", 'Did you mean "trolley"'),
        ("studio --port 70000", "65,535"),
        ("studio --set target=5", "Name the game"),
        ("studio --folder mine.py", "not a folder"),
    ],
)
def test_bad_arguments(refusal, command, cause):
    assert cause in refusal(command)


def test_a_port_that_is_taken(refusal):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "cannot listen on port" in refusal(f"studio --port {taken.getsockname()[1]} --no-browser")
