"""The ways that a command's output can be narrow, closed, full, old or in another encoding."""

import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from volleysim.cli import terminal

COMMAND = f'"{sys.executable}" -m volleysim'
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell")


@pytest.mark.parametrize("width", [20, 40, 60])
def test_no_figure_is_broken_or_lost_on_a_narrow_terminal(width, run, monkeypatch):
    figures = sorted(re.findall(r"\S*%", run("solve trolley --set target=9")))
    monkeypatch.setattr(terminal, "_width", lambda: width)
    narrow = run("solve trolley --set target=9")
    assert sorted(re.findall(r"\S*%", narrow)) == figures
    assert max(len(line) for line in narrow.splitlines() if "%" in line) <= width


def test_an_older_windows_console_gets_no_escape_codes(monkeypatch, capsys):
    """Not run on Windows: Rich is told that it has such a console, and its calls to the system are replaced."""
    drawn = []
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setattr("rich.console.WINDOWS", True)
    monkeypatch.setattr("rich.console.detect_legacy_windows", lambda: True)
    monkeypatch.setattr("rich.console.get_fileno", lambda file: 1)
    stand_in = type(sys)("stand_in")
    stand_in.LegacyWindowsTerm, stand_in.legacy_windows_render = str, lambda segments, term: drawn.extend(segments)
    monkeypatch.setitem(sys.modules, "rich._win32_console", stand_in)
    monkeypatch.setitem(sys.modules, "rich._windows_renderer", stand_in)
    terminal.table(["Name"], [["Owl"]])
    assert capsys.readouterr().out == ""
    assert {"Name", "Owl"} <= {segment.text for segment in drawn}


@posix_only
@pytest.mark.parametrize("arguments", ["--help", "rules trolley"])
@pytest.mark.parametrize("redirect", [">&-", "> /dev/full"])
def test_output_that_cannot_be_written_is_an_error(arguments, redirect):
    if "full" in redirect and not os.path.exists("/dev/full"):
        pytest.skip("needs /dev/full")
    ran = subprocess.run(f"{COMMAND} {arguments} {redirect}", shell=True, capture_output=True, text=True)
    assert ran.returncode == 2
    assert re.fullmatch(r"error: cannot write the output: .*\n", ran.stderr)


@posix_only
def test_help_that_nobody_reads_ends_as_a_broken_pipe_does():
    reader, writer = os.pipe()
    os.close(reader)
    ran = subprocess.run(f"{COMMAND} --help", shell=True, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (ran.returncode, ran.stderr) == (141, b"")


@posix_only
def test_a_workbook_on_a_full_disk_is_an_error_and_the_old_one_is_kept(tmp_path):
    (tmp_path / "cards.xlsx").write_text("old")
    command = f"ulimit -f 4; {COMMAND} rules duel --out cards.xlsx --force"
    quiet = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
    ran = subprocess.run(command, shell=True, cwd=tmp_path, env=quiet, capture_output=True, text=True)
    assert (ran.returncode, ran.stderr) == (2, "error: cannot write cards.xlsx: file too large.\n")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_rules_go_out_as_utf8_whatever_the_pipe(run):
    run("rules duel --out cards.csv")
    header, first, *rest = Path("cards.csv").read_text("utf-8").splitlines()
    Path("cards.csv").write_text("\n".join([header, "排球," + first.partition(",")[2], *rest]), "utf-8")
    command, western = f"{COMMAND} rules duel --set roster=cards.csv", os.environ | {"PYTHONIOENCODING": "cp1252"}
    printed = subprocess.run(command, shell=True, env=western, capture_output=True).stdout
    assert tomllib.loads(printed.decode("utf-8"))["roster"][0]["name"] == "排球"


@pytest.mark.filterwarnings("always::UnicodeWarning")
def test_the_encoding_flag_reaches_a_roster_that_the_rules_name(run, attempt):
    run("rules duel --out house.toml --roster cards.csv")
    header, first, *rest = Path("cards.csv").read_text("utf-8").splitlines()
    Path("cards.csv").write_text("\n".join([header, "Сова," + first.partition(",")[2], *rest]), "cp1251")
    named, guessed = attempt("rules house.toml --encoding cp1251"), attempt("rules house.toml")
    assert ("Сова" in named.out, named.err) == (True, "")
    assert re.fullmatch(r"note: cards\.csv is not Unicode.*cp1252.*--encoding.*\n", guessed.err)


def test_precision_is_a_share_or_a_percentage(run, refusal):
    command = "simulate trolley --set target=5 --seed 0 --precision"
    assert run(f"{command} 2%") == run(f"{command} 0.02") != run(f"{command} 0.01")
    assert "such as 0.002 or 0.2%" in refusal(f"{command} fine")
