"""How kernels are compiled: without the GIL, and with a disk cache that cannot go stale."""

import hashlib
import re
import warnings
from collections.abc import Callable
from functools import cache, wraps
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.caching import FunctionCache, IndexDataCacheFile

F = TypeVar("F", bound=Callable[..., Any])

_ROOT = Path(__file__).parents[2]
_IMPORT = re.compile(rb"^(?:from (volleysim[\w.]*) import (\([^)]*\)|.*)|import (volleysim[\w.]*))", re.MULTILINE)


def kernel(function: F) -> F:
    """Compile a function that Python calls. It is cached on disk."""
    if numba.config.DISABLE_JIT:
        return _wrapping_silently(function)
    compiled = numba.njit(nogil=True, error_model="numpy")(function)
    try:
        compiled._cache = _SourceCache(function)
    except (RuntimeError, OSError):
        _warn_of_no_cache()
    return cast(F, compiled)


def helper(function: F) -> F:
    """Compile a function that only kernels call. It may not allocate arrays.

    Without Numba's runtime, passing an array costs no atomic reference count.
    """
    return cast(F, numba.njit(error_model="numpy", _nrt=False, no_cpython_wrapper=True)(function))


def inlined(function: F) -> F:
    """A `helper` for a hot loop: LLVM always inlines it."""
    return cast(F, numba.njit(error_model="numpy", _nrt=False, no_cpython_wrapper=True, forceinline=True)(function))


class _SourceCache(FunctionCache):  # type: ignore[misc]
    """Numba's own cache watches only the kernel's file. This one watches every module that the file imports too."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        # Numba's key leaves out bounds checking, so a checked run would load the unchecked kernel.
        name = self._impl.filename_base + ("-checked" if numba.config.BOUNDSCHECK else "")
        self._cache_file = IndexDataCacheFile(
            self._cache_path, name, _source_stamp(Path(function.__code__.co_filename))
        )

    def save_overload(self, signature: object, compiled: object) -> None:
        try:
            super().save_overload(signature, compiled)
        except OSError:
            _warn_of_no_cache()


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


def _wrapping_silently(function: F) -> F:
    """With the compiler off, NumPy would warn of the 64-bit overflow that the generator relies on."""

    @wraps(function)
    def interpreted(*arguments: Any) -> Any:
        with np.errstate(over="ignore"):
            return function(*arguments)

    return cast(F, interpreted)
