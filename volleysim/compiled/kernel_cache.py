"""A disk cache for kernels that survives damage, and that many processes can fill at once.

Numba's own watches only the kernel's file, and numbers its entries in an index, so that two processes that compile at
once can end up with each other's code. Here each file is named after all that went into it.
"""

import hashlib
import pickle
import re
import warnings
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

_ROOT = Path(__file__).parents[2]
_TURN_SECONDS = 120
_IMPORT = re.compile(rb"^(?:from (volleysim[\w.]*) import (\([^)]*\)|.*)|import (volleysim[\w.]*))", re.MULTILINE)
#: Modules that hold nothing that a kernel could compile in.
_NEVER_COMPILED = re.compile(
    rb"volleysim\.(files|edits|core\.(checks|errors|estimates|fields|progress|results|saved))\b"
)


class KernelFiles:
    """One kernel's compiled code, by a key that has the argument types, the processor and the bytecode."""

    def __init__(self, folder: str, kernel: Callable[..., Any], settings: object, dumps: Callable[..., bytes]) -> None:
        source = Path(kernel.__code__.co_filename)
        self._folder, self._name = Path(folder), f"{source.stem}.{kernel.__name__}"
        self._current, self._settings, self._dumps = f"{self._name}.{_source_stamp(source)[:16]}", settings, dumps

    def load(self, key: object) -> object:
        """None if the file is missing, damaged or still being written."""
        with suppress(OSError):
            content = self._file(key).read_bytes()
            if content[4:] and content[:4] == _checksum(content[4:]):
                return pickle.loads(content[4:])
        return None

    def save(self, key: object, compiled: object) -> None:
        content = self._dumps(compiled)
        for file in self._folder.glob(f"{self._name}.*.nbc*"):
            if file == self._file(key) or not file.name.startswith(self._current):
                file.unlink(missing_ok=True)
        self._file(key).write_bytes(_checksum(content) + content)

    @contextmanager
    def turn(self, key: object) -> Iterator[None]:
        """Processes that all lack this code take turns, so that one compiles it and the others load it."""
        with ExitStack() as held:
            if not self._file(key).exists():
                from filelock import FileLock

                with suppress(OSError, NotImplementedError):  # Without a turn it is only compiled twice.
                    held.enter_context(FileLock(f"{self._file(key)}.lock", _TURN_SECONDS))
            yield

    def _file(self, key: object) -> Path:
        digest = hashlib.sha256(repr((key, self._settings)).encode()).hexdigest()
        return self._folder / f"{self._current}.{digest[:16]}.nbc"


def _checksum(content: bytes) -> bytes:
    return zlib.crc32(content).to_bytes(4)


@cache
def _source_stamp(path: Path) -> str:
    """A digest of a file and of the package's modules that it imports, directly or not."""
    found, waiting = {path}, [path]
    while waiting:
        fresh = _read(waiting.pop())[1] - found
        found |= fresh
        waiting += fresh
    return hashlib.sha256(b"".join(sorted(_read(source)[0] for source in found))).hexdigest()


@cache
def _read(path: Path) -> tuple[bytes, frozenset[Path]]:
    """A file's digest, and the package's files that it imports at its top level. No `__init__.py` is followed."""
    source = path.read_bytes()
    modules: list[bytes] = []
    for parent, names, module in _IMPORT.findall(source):
        modules += [module] if module else [parent, *(parent + b"." + name for name in re.findall(rb"\w+", names))]
    files = (_ROOT / (name.decode().replace(".", "/") + ".py") for name in modules if not _NEVER_COMPILED.match(name))
    return hashlib.sha256(source).digest(), frozenset(file for file in files if file.is_file())


@cache
def warn_of_no_cache() -> None:
    warnings.warn(
        "volleysim cannot write its kernel cache, so every process compiles again. "
        "Set NUMBA_CACHE_DIR to a writable folder.",
        stacklevel=2,
    )
