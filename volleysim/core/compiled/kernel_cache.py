"""A disk cache for kernels that cannot go stale, and that many processes can fill at once."""

import hashlib
import re
import sys
import warnings
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache, IndexDataCacheFile, NullCache

_ROOT = Path(__file__).parents[3]
_IMPORT = re.compile(rb"^(?:from (volleysim[\w.]*) import (\([^)]*\)|.*)|import (volleysim[\w.]*))", re.MULTILINE)


def cache_for(function: Callable[..., Any]) -> Any:
    try:
        return _Cache(function)
    except (RuntimeError, OSError):
        _warn_of_no_cache()
        return NullCache()


class _Cache(FunctionCache):  # type: ignore[misc]
    """Numba's own cache watches only the kernel's file. This one watches every module that the file imports too."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        path = Path(function.__code__.co_filename)
        self._cache_file = _Files(self._cache_path, f"{path.stem}.{function.__name__}", _source_stamp(path))

    def save_overload(self, signature: object, compiled: object) -> None:
        try:
            super().save_overload(signature, compiled)
        except OSError:
            _warn_of_no_cache()


class _Files(IndexDataCacheFile):  # type: ignore[misc]
    """Names each file after all that went into it.

    Numba numbers them in an index, so two processes that compile at once can end up with each other's code.
    """

    def __init__(self, folder: str, name: str, stamp: str) -> None:
        super().__init__(folder, name, stamp)
        self._folder, self._name, self._current = Path(folder), name, f"{name}.{stamp[:16]}"

    def load(self, key: object) -> object:
        try:
            return self._load_data(self._file(key))
        except FileNotFoundError:
            return None

    def save(self, key: object, data: object) -> None:
        self._save_data(self._file(key), data)
        for file in self._folder.glob(f"{self._name}.*.nbc"):
            if not file.name.startswith(self._current):
                file.unlink(missing_ok=True)

    def _file(self, key: object) -> str:
        # The key has the argument types, the processor and the bytecode.
        settings = repr((key, numba.__version__, bool(numba.config.BOUNDSCHECK), sys.implementation.cache_tag))
        return f"{self._current}.{hashlib.sha256(settings.encode()).hexdigest()[:16]}.nbc"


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
    """A file's digest, and the package's files that it imports at its top level."""
    source = path.read_bytes()
    modules: list[bytes] = []
    for parent, names, module in _IMPORT.findall(source):
        modules += [module] if module else [parent, *(parent + b"." + name for name in re.findall(rb"\w+", names))]
    files = (_ROOT / (module.decode().replace(".", "/") + ".py") for module in modules)
    return hashlib.sha256(source).digest(), frozenset(file for file in files if file.is_file())


@cache
def _warn_of_no_cache() -> None:
    warnings.warn(
        "volleysim cannot write its kernel cache, so every process compiles again. "
        "Set NUMBA_CACHE_DIR to a writable folder.",
        stacklevel=2,
    )
