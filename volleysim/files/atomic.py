"""Writing a file all at once: a kill or a full disk leaves the old one whole."""

from __future__ import annotations

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from volleysim.files.errors import InputError
from volleysim.files.paths import PathLike, as_path, patiently, reason

_TURN_SECONDS = 60


def write_text(path: PathLike, text: str) -> None:
    """Replace the file with `text` in UTF-8."""
    write_bytes(path, text.encode("utf-8", "backslashreplace"))


def write_bytes(path: PathLike, content: bytes) -> None:
    """Replace the file with `content`. It keeps its permissions, and a link to it stays a link."""
    with _explained(path):
        target = _target(path)
        if _is_stream(target):
            target.write_bytes(content)
            return
        with _draft_beside(target) as draft:
            with patiently(lambda: draft.open("wb")) as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            with suppress(OSError):  # There may be no old file, and some file systems have no permissions.
                shutil.copymode(target, draft)
            if not (owner := _owner_file(target)):
                with suppress(PermissionError):
                    patiently(lambda: os.replace(draft, target))
                    return
            spare = target.with_name(f"{target.stem}-{secrets.token_hex(3)}{target.suffix}")
            shutil.copyfile(draft, spare)
            raise _held_open(path, owner, f"It is as it was, and what was to replace it is in {spare}.")


def check_writable(path: PathLike) -> None:
    """Raise now if writing `path` would fail later. Nothing is changed."""
    with _explained(path):
        target = _target(path)
        if _is_stream(target):
            return
        with _draft_beside(target), suppress(FileNotFoundError):
            if not (owner := _owner_file(target)):
                with suppress(PermissionError):
                    os.close(patiently(lambda: os.open(target, os.O_WRONLY)))
                    return
            raise _held_open(path, owner, "Close it there, or give another name.")


@contextmanager
def locked(path: PathLike) -> Iterator[None]:
    """Keep other processes and threads that lock this file waiting, from reading it until it is written again."""
    from filelock import FileLock, Timeout

    with _explained(path):
        target = _target(path)
        # The file itself is replaced, so it cannot carry the lock. Anybody who may add to it must be able to take it.
        lock = FileLock(target.with_name(f".{target.name}.lock"), mode=0o666)
        try:
            lock.acquire(_TURN_SECONDS, poll_interval=0.01)
        except Timeout:
            raise InputError(f"cannot write {path}: another program has had it for {_TURN_SECONDS} seconds.") from None
    try:
        yield
    finally:
        lock.release()


def _owner_file(target: Path) -> Path | None:
    """What Excel or LibreOffice keeps beside a file that it has open. It would save its own copy over ours."""
    owners = target.with_name(f"~${target.name}"), target.with_name(f".~lock.{target.name}#")
    return next(filter(os.path.exists, owners), None) if target.exists() else None


def _held_open(path: PathLike, owner: Path | None, advice: str) -> InputError:
    """Windows also lets no file be written or replaced while a program holds it."""
    if owner is None:
        return InputError(f"cannot write {path}: it is open in another program, or locked.", advice=advice)
    stale = f"If no program has it open, delete {owner}."
    return InputError(f"cannot write {path}: it is open in a spreadsheet.", advice=f"{advice} {stale}")


def _target(path: PathLike) -> Path:
    given = as_path(path)
    with suppress(FileNotFoundError, NotADirectoryError):
        given.stat()  # From Python 3.14 on, `exists` and `is_dir` hide other faults, such as a name that is too long.
    if given.is_dir() or os.fspath(path).endswith(("/", os.sep)):
        raise InputError(f"cannot write {path}: it is a folder. Give the name of a file.")
    if given.exists() and not os.access(given, os.W_OK):
        raise InputError(f"cannot write {path}: the file is read-only.")
    target = given if _is_stream(given) else Path(os.path.realpath(given))
    if not target.parent.is_dir():
        raise InputError(f"cannot write {path}: there is no folder {target.parent}.")
    return target


def _is_stream(path: Path) -> bool:
    """A pipe or a device, such as /dev/stdout, must be written to and not replaced."""
    return path.exists() and not path.is_file()


@contextmanager
def _draft_beside(target: Path) -> Iterator[Path]:
    draft = target.with_name(f".volleysim-{secrets.token_hex(6)}.tmp")
    draft.touch(exist_ok=False)
    try:
        yield draft
    finally:
        with suppress(OSError):  # It is gone once it has been moved, and one that is left does no harm.
            patiently(draft.unlink)


@contextmanager
def _explained(path: PathLike) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot write {path}: {reason(error)}.") from None
