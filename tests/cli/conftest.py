import io
import shlex
from pathlib import Path
from typing import NamedTuple

import pytest

from tests.cli.scripts import POLICY
from volleysim.cli import main


class Ran(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def attempt(capsys, monkeypatch, tmp_path):
    """Runs a command line in an empty folder, with `typed` as its input."""
    monkeypatch.chdir(tmp_path)

    def attempt(command, typed=""):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        return Ran(main(shlex.split(command)), *capsys.readouterr())

    return attempt


@pytest.fixture
def run(attempt):
    """Runs a command line that must succeed, and returns what it printed."""

    def run(command, typed=""):
        ran = attempt(command, typed)
        assert ran.status == 0, ran.err
        return ran.out

    return run


@pytest.fixture
def refusal(attempt):
    """Runs a command line that must be refused in a line or two, and returns them."""

    def refusal(command):
        Path("mine.py").write_text(POLICY.replace('print("loading")', ""))
        Path("broken.py").write_text("\n1 / 0")
        status, out, err = attempt(command)
        assert (status, out) == (2, "")
        assert len(err.splitlines()) <= 2
        return err

    return refusal
