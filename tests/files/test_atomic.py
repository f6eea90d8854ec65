import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from volleysim import InputError
from volleysim.files.atomic import check_writable, write_text
from volleysim.files.text import read_text

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX files and signals")


@pytest.fixture
def old(tmp_path):
    path = tmp_path / "run.json"
    path.write_text("old")
    return path


def run_python(code, *arguments):
    return subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, text=True, timeout=60)


def test_writing_replaces_the_file_and_leaves_nothing_else(old):
    write_text(old, "né\n")
    assert old.read_bytes() == b"n\xc3\xa9\n"
    assert list(old.parent.iterdir()) == [old]


@posix_only
def test_a_full_disk_leaves_the_old_file_whole(old):
    code = """
import resource, sys
from volleysim.files.atomic import write_text
resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
write_text(sys.argv[1], "x" * 100_000)
"""
    assert f"InputError: cannot write {old}: file too large" in run_python(code, old).stderr
    assert old.read_text() == "old"
    assert list(old.parent.iterdir()) == [old]


@posix_only
def test_a_kill_while_writing_leaves_the_old_file_whole(old):
    code = """
import os, signal, sys
from volleysim.files.atomic import write_text
os.fsync = lambda file: signal.raise_signal(signal.SIGKILL)
write_text(sys.argv[1], "new")
"""
    assert run_python(code, old).returncode == -signal.SIGKILL
    assert old.read_text() == "old"


@posix_only
def test_a_link_stays_a_link_and_permissions_are_kept(old):
    old.chmod(0o600)
    link = old.with_name("link.json")
    link.symlink_to(old)
    write_text(link, "new")
    assert link.is_symlink()
    assert (old.read_text(), old.stat().st_mode & 0o777) == ("new", 0o600)


@posix_only
def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    check_writable(pipe)
    write_text(pipe, "through")
    assert os.read(reader, 100) == b"through"
    os.close(reader)


def test_checking_changes_nothing(old):
    check_writable(old)
    check_writable(old.with_name("new.json"))
    assert list(old.parent.iterdir()) == [old]
    assert old.read_text() == "old"


@pytest.mark.parametrize("attempt", [check_writable, lambda path: write_text(path, "new")])
@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("missing/run.json", "there is no folder"),
        ("run.json/inside", "there is no folder"),
        (".", "it is a folder"),
        ("new/", "it is a folder"),
        ("x" * 300, "cannot write"),
        ("nul\0", "expected the path"),
    ],
)
def test_an_unwritable_path_is_refused(old, attempt, name, cause):
    with pytest.raises(InputError, match=cause):
        attempt(f"{old.parent}/{name}")


def test_a_read_only_file_is_not_replaced(old):
    old.chmod(0o444)
    if os.access(old, os.W_OK):
        pytest.skip("this user may write to any file")
    with pytest.raises(InputError, match="read-only"):
        write_text(old, "new")


@pytest.mark.parametrize("path", [None, 1, b"run.json", ""])
def test_what_is_no_path_is_refused(path):
    with pytest.raises(InputError, match="expected the path"):
        write_text(path, "new")


def test_a_file_that_another_program_holds_is_kept_and_so_is_its_replacement(tmp_path, monkeypatch):
    """Not run on Windows: this stands in for what its documentation says of a file that is open."""

    def denied(*arguments):
        raise PermissionError(13, "Access is denied")

    path = tmp_path / "cards.csv"
    path.write_text("old")
    monkeypatch.setattr("volleysim.files.paths._PATIENCE_SECONDS", 0.1)
    monkeypatch.setattr(os, "replace", denied)
    with pytest.raises(InputError, match="open in another program") as refusal:
        write_text(path, "new")
    (spare,) = set(tmp_path.iterdir()) - {path}
    assert (path.read_text(), spare.read_text(), spare.suffix) == ("old", "new", ".csv")
    assert spare.name in refusal.value.advice
    plain_open = os.open
    monkeypatch.setattr(os, "open", lambda file, *rest: (denied if file == path else plain_open)(file, *rest))
    with pytest.raises(InputError, match="open in another program"):
        check_writable(path)


@pytest.mark.parametrize(("holder", "step"), [(os, "replace"), (os, "open"), (Path, "open"), (Path, "unlink")])
def test_a_passing_lock_is_waited_out(holder, step, old, monkeypatch):
    """Not run on Windows: this stands in for a virus scanner, which holds each file for a moment."""
    plain, held = getattr(holder, step), set()

    def scanned(file, *rest, **options):
        if os.path.exists(file) and file not in held:
            held.add(file)
            raise PermissionError(13, "Access is denied")
        return plain(file, *rest, **options)

    monkeypatch.setattr(holder, step, scanned)
    check_writable(old)
    write_text(old, "new")
    assert held
    assert (read_text(old), list(old.parent.iterdir())) == ("new", [old])


@pytest.mark.parametrize("owner", ["~$tests.xlsx", ".~lock.tests.xlsx#"], ids=["Excel", "LibreOffice"])
def test_a_file_that_is_open_in_a_spreadsheet_is_noticed_where_the_system_would_let_it_be_replaced(owner, tmp_path):
    (path := tmp_path / "tests.xlsx").write_text("old")
    (tmp_path / owner).touch()
    for attempt in check_writable, lambda path: write_text(path, "new"):
        with pytest.raises(InputError, match="open in a spreadsheet") as refusal:
            attempt(path)
        assert owner in refusal.value.advice
    (spare,) = tmp_path.glob("tests-*.xlsx")
    assert (path.read_text(), spare.read_text()) == ("old", "new")
