"""Writing a file all at once: a kill or a full disk leaves the old one whole."""

from __future__ import annotations

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from volleysim.files.errors import InputError
from volleysim.files.paths import PathLike, as_path, reason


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
            with draft.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            with suppress(OSError):  # There may be no old file, and some file systems have no permissions.
                shutil.copymode(target, draft)
            try:
                os.replace(draft, target)
            except PermissionError:
                spare = draft.rename(target.with_name(f"{target.stem}-{secrets.token_hex(3)}{target.suffix}"))
                raise _held_open(path, f"It is as it was, and what was to replace it is in {spare}.") from None


def check_writable(path: PathLike) -> None:
    """Raise now if writing `path` would fail later. Nothing is changed."""
    with _explained(path):
        target = _target(path)
        if not _is_stream(target):
            with _draft_beside(target), suppress(FileNotFoundError):
                try:
                    os.close(os.open(target, os.O_WRONLY))
                except PermissionError:
                    raise _held_open(path, "Close it there, or give another name.") from None


def _held_open(path: PathLike, advice: str) -> InputError:
    """Windows lets no file be written or replaced while a program such as Excel holds it."""
    return InputError(f"cannot write {path}: it is open in another program, or locked.", advice=advice)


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
        draft.unlink(missing_ok=True)


@contextmanager
def _explained(path: PathLike) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot write {path}: {reason(error)}.") from None
