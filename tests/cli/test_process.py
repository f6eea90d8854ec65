"""What only a real process shows: its imports, its signals and its pipes."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

COMMAND = [sys.executable, "-m", "volleysim"]
PIPES = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
pytestmark = pytest.mark.slow
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and pipes")


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        ("--help", {"numpy", "numba", "pydantic"}),
        ("simulate trolley -n 1000", {"pandas", "matplotlib", "volleysim.storage", "volleysim.cli.commands.report"}),
    ],
)
def test_a_command_imports_only_what_it_needs(arguments, unwanted):
    code = "import sys; from volleysim.cli import main; print(main(), *sys.modules, file=sys.stderr)"
    status, *modules = subprocess.run([sys.executable, "-c", code, *arguments.split()], **PIPES).stderr.split()
    assert status == "0"
    assert not unwanted & set(modules)


@posix_only
def test_ctrl_c_ends_quietly():
    with subprocess.Popen([*COMMAND, "play", "trolley"], stdin=subprocess.PIPE, **PIPES) as game:
        game.stdout.readline()
        game.send_signal(signal.SIGINT)
        assert (game.wait(60), game.stderr.read().strip()) == (130, "Stopped.")


def test_ctrl_c_in_the_middle_of_an_import_has_the_same_status(tmp_path):
    (tmp_path / "mine.py").write_text("exec('raise KeyboardInterrupt')  # As while a dataclass is being made.")
    ran = subprocess.run([*COMMAND, "simulate", "trolley", "-a", "mine.py:policy"], cwd=tmp_path, **PIPES)
    assert (ran.returncode, ran.stderr.strip()) == (130, "Stopped.")


@posix_only
@pytest.mark.parametrize("arguments", ["rules trolley", "--help"])
def test_a_closed_pipe_ends_quietly(arguments):
    reader, writer = os.pipe()
    os.close(reader)
    ran = subprocess.run([*COMMAND, *arguments.split()], **PIPES | {"stdout": writer})
    os.close(writer)
    assert ran.returncode != 0
    assert ran.stderr == ""


def test_a_terminal_without_unicode_still_gets_its_tables():
    ran = subprocess.run([*COMMAND, "solve", "trolley"], env=os.environ | {"PYTHONIOENCODING": "ascii"}, **PIPES)
    assert "53.4%" in ran.stdout
    assert "?" not in ran.stdout


def test_a_game_from_outside_the_package_can_be_played():
    pig = f"{Path(__file__).parents[2] / 'examples' / 'pig.py'}:Pig"
    ran = subprocess.run([*COMMAND, "play", pig, "--set", "target=10", "--seed", "0"], input="1\n2\n" * 500, **PIPES)
    assert "You win" in ran.stdout or "You lose" in ran.stdout, ran.stderr


def test_a_file_that_a_policy_leaves_open_is_flushed(tmp_path):
    (tmp_path / "mine.py").write_text("log = open('log.txt', 'w')\nlog.write('kept')\ndef stay(view): return view.dice")
    arguments = ["simulate", "trolley", "-a", "mine.py:stay", "-b", "stay", "-n", "100"]
    subprocess.run([*COMMAND, *arguments], cwd=tmp_path, check=True, **PIPES)
    assert (tmp_path / "log.txt").read_text() == "kept"


def test_a_file_that_a_calling_program_leaves_open_is_flushed(tmp_path):
    code = "from volleysim.cli import main; log = open('log.txt', 'w'); log.write('kept'); main(['rules', 'trolley'])"
    subprocess.run([sys.executable, "-c", f"{code}; log.cycle = log"], cwd=tmp_path, check=True, **PIPES)
    assert (tmp_path / "log.txt").read_text() == "kept"
