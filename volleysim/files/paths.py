"""Paths as users give them."""

import os
from pathlib import Path
from typing import TypeAlias

from volleysim.files.errors import InputError

PathLike: TypeAlias = str | os.PathLike[str]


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
