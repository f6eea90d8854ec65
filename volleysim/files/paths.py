"""Paths as users give them, and what the system says of them."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TypeAlias, TypeVar

from volleysim.files.errors import InputError

PathLike: TypeAlias = str | os.PathLike[str]
T = TypeVar("T")

_PATIENCE_SECONDS = 1.5


def as_path(path: object) -> Path:
    """`path` with a leading ~ expanded."""
    text = os.fspath(path) if isinstance(path, os.PathLike) else path
    try:
        if isinstance(text, str) and text and b"\0" not in os.fsencode(text):
            return Path(os.path.expanduser(text))
    except UnicodeError:
        pass
    raise InputError(f"expected the path of a file, not {path!r:.80}.")


def reason(error: OSError) -> str:
    """The system's words for what went wrong, to follow a colon."""
    return (error.strerror or str(error)).lower()


def is_same_file(path: PathLike, other: PathLike) -> bool:
    """However they are spelt or linked. Files that do not exist yet can only go by their names."""
    try:
        return as_path(path).samefile(as_path(other))
    except OSError:
        return os.path.realpath(as_path(path)).casefold() == os.path.realpath(as_path(other)).casefold()


def patiently(action: Callable[[], T]) -> T:
    """Try again for a moment if access is denied: on Windows a virus scanner holds each file that was just written."""
    from tenacity import Retrying, retry_if_exception_type, stop_after_delay, wait_fixed

    denied, stop = retry_if_exception_type(PermissionError), stop_after_delay(_PATIENCE_SECONDS)
    return Retrying(retry=denied, stop=stop, wait=wait_fixed(0.05), reraise=True)(action)
