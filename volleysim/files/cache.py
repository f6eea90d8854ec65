"""What took long to work out, kept in the user's cache folder. A file that is damaged or stale counts as missing."""

from __future__ import annotations

import hashlib
import os
import sys
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from platformdirs import user_cache_path

from volleysim.files.atomic import write_bytes
from volleysim.files.errors import InputError

_PACKAGE = Path(__file__).parents[1]


@dataclass(frozen=True)
class DiskCache:
    name: str
    #: The package's folders and files that the contents come from. A change to any of them makes all stale.
    code: tuple[str, ...]
    #: Beyond this size, the files that were written longest ago go.
    most_bytes: int

    @property
    def folder(self) -> Path:
        return Path(os.environ.get("VOLLEYSIM_CACHE_DIR") or user_cache_path("volleysim")) / self.name

    def load(self, key: str) -> bytes | None:
        try:
            seal, _, contents = self._file(key).read_bytes().partition(b"\n")
        except OSError:
            return None
        return contents if seal == self._seal(key, contents) else None

    def store(self, key: str, contents: bytes) -> bool:
        """Whether it could be written."""
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            write_bytes(self._file(key), self._seal(key, contents) + b"\n" + contents)
        except (OSError, InputError):
            return False
        with suppress(OSError):  # Another process may be clearing up too.
            room = self.most_bytes
            for file in sorted(self.folder.glob("*.cached"), key=os.path.getmtime, reverse=True):
                room -= file.stat().st_size
                if room < 0:
                    file.unlink()
        return True

    def _file(self, key: str) -> Path:
        return self.folder / f"{hashlib.sha256(key.encode()).hexdigest()[:32]}.cached"

    def _seal(self, key: str, contents: bytes) -> bytes:
        """It fits only these contents, under this key, from this very code."""
        return hashlib.sha256(self._stamp + key.encode() + contents).hexdigest().encode()

    @cached_property
    def _stamp(self) -> bytes:
        paths = [path for part in self.code for path in (_PACKAGE / part, *(_PACKAGE / part).rglob("*"))]
        sources = [path.read_bytes() for path in sorted(paths) if path.suffix in (".py", ".json")]
        return hashlib.sha256(b"".join([sys.version.encode(), *sources])).digest()
