"""How kernels are compiled: without the GIL, cached on disk, and open to Ctrl-C."""

import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from functools import cache, wraps
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.registry import CPUDispatcher

from volleysim.core.compiled.kernel_cache import cache_for
from volleysim.core.progress import is_watched

F = TypeVar("F", bound=Callable[..., Any])

#: Loading from the cache takes less than this many seconds, so a longer wait is the compiler.
_PATIENCE = 2.0
_POLL_SECONDS = 0.1


def kernel(function: F) -> F:
    """Compile a function that Python calls. Ctrl-C waits for it to return, so keep each call short."""
    if numba.config.DISABLE_JIT:
        return _wrapping_silently(function)
    options = {"nopython": True, "nogil": True, "error_model": "numpy", "boundscheck": None}
    compiled = _Kernel(function, locals={}, targetoptions=options)
    compiled._cache = cache_for(function)
    return cast(F, compiled)


def helper(function: F) -> F:
    """Compile a function that only kernels call. It may not allocate arrays.

    Without Numba's runtime, passing an array costs no atomic reference count.
    """
    return cast(F, numba.njit(error_model="numpy", _nrt=False, no_cpython_wrapper=True)(function))


def inlined(function: F) -> F:
    """A `helper` for a hot loop: LLVM always inlines it."""
    return cast(F, numba.njit(error_model="numpy", _nrt=False, no_cpython_wrapper=True, forceinline=True)(function))


class _Kernel(CPUDispatcher):  # type: ignore[misc]
    def __call__(self, *arguments: Any) -> Any:
        try:
            return super().__call__(*arguments)
        except SystemError as error:
            # Numba runs Python code to hand back an array, and buries an interrupt that lands there.
            cause: BaseException | None = error
            while isinstance(cause, SystemError):
                cause = cause.__cause__
            if isinstance(cause, KeyboardInterrupt):
                raise cause from None
            raise

    def _compile_for_args(self, *arguments: Any) -> Any:
        """Compile on another thread. On this one, LLVM would hold up an interrupt or swallow it in a callback."""
        compile_now, compiled = super()._compile_for_args, Future[Any]()

        def work() -> None:
            try:
                compiled.set_result(compile_now(*arguments))
            except BaseException as error:
                compiled.set_exception(error)

        threading.Thread(target=work, name="volleysim compiler", daemon=True).start()
        if not wait([compiled], _PATIENCE).done:
            _explain_the_wait()
        while not wait([compiled], _POLL_SECONDS).done:
            pass
        return compiled.result()


@cache
def _explain_the_wait() -> None:
    if is_watched():
        print("Compiling for this computer. This happens once for each game, and can take a minute.", file=sys.stderr)


def _wrapping_silently(function: F) -> F:
    """With the compiler off, NumPy would warn of the 64-bit overflow that the generator relies on."""

    @wraps(function)
    def interpreted(*arguments: Any) -> Any:
        with np.errstate(over="ignore"):
            return function(*arguments)

    return cast(F, interpreted)
