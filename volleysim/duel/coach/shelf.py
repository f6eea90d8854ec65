"""Lessons on disk, by the rules that they are for. A file that is damaged or stale counts as missing."""

from __future__ import annotations

import hashlib
import json
import os
import warnings
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from volleysim.core.errors import InputError
from volleysim.duel.coach.lessons import Lessons
from volleysim.duel.coach.weights import Weights
from volleysim.files.atomic import write_bytes

#: Beyond this many files, the oldest go.
MOST_FILES = 2000
_PACKAGE = Path(__file__).parents[2]
#: What could not be written is kept for this process.
_unwritten: dict[Path, tuple[Lessons, Weights]] = {}


def folder() -> Path:
    return Path(os.environ.get("VOLLEYSIM_CACHE_DIR") or user_cache_path("volleysim")) / "coach"


def load(key: str) -> tuple[Lessons, Weights] | None:
    try:
        seal, _, contents = _file(key).read_bytes().partition(b"\n")
    except OSError:
        seal = contents = b""
    if seal != _seal(key, contents):
        return _unwritten.get(_file(key))
    lessons, weights = json.loads(contents)
    return Lessons(**{name: np.array(values, float) for name, values in lessons.items()}), weights


def store(key: str, learnt: tuple[Lessons, Weights]) -> None:
    lessons, weights = learnt
    contents = json.dumps([{name: values.tolist() for name, values in lessons.arrays().items()}, weights]).encode()
    try:
        folder().mkdir(parents=True, exist_ok=True)
        write_bytes(_file(key), _seal(key, contents) + b"\n" + contents)
    except (OSError, InputError):
        _unwritten[_file(key)] = learnt
        warnings.warn(
            f"volleysim cannot write to {folder()}, so every process trains its coach again. "
            "Set VOLLEYSIM_CACHE_DIR to a writable folder.",
            stacklevel=1,
        )
        return
    with suppress(OSError):  # Another process may be clearing up too.
        files = list(folder().glob("*.lessons"))
        if len(files) > MOST_FILES:
            for file in sorted(files, key=os.path.getmtime)[: len(files) - MOST_FILES]:
                file.unlink()


def _file(key: str) -> Path:
    return folder() / f"{key}.lessons"


def _seal(key: str, contents: bytes) -> bytes:
    """It fits only these contents, under this name, from this very code."""
    return hashlib.sha256(_code() + key.encode() + contents).hexdigest().encode()


@cache
def _code() -> bytes:
    """A digest of all that training runs."""
    rooms = ("duel/coach", "duel/bots", "duel/kernel", "duel/tables", "core/compiled")
    files = [file for room in rooms for file in (_PACKAGE / room).rglob("*") if file.suffix in (".py", ".json")]
    return hashlib.sha256(b"".join(map(Path.read_bytes, [*sorted(files), _PACKAGE / "core/dice.py"]))).digest()
