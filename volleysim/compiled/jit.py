"""How kernels are compiled: without the GIL, cached on disk, and open to Ctrl-C."""

import atexit
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from functools import cache, wraps
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.extending import register_jitable

from volleysim.compiled.numba_private import KERNELS_ONLY, Dispatcher, halt_llvm
from volleysim.files.screen import is_watched

F = TypeVar("F", bound=Callable[..., Any])

#: Loading from the cache takes less than this many seconds, so a longer wait is the compiler.
_PATIENCE = 2.0
_POLL_SECONDS = 0.1
_COMPILER = "volleysim compiler"


def kernel(function: F) -> F:
    """Compile a function that Python calls. Ctrl-C waits for it to return, so keep each call short."""
    if numba.config.DISABLE_JIT:
        return _wrapping_silently(function)
    return cast(F, _Kernel(function, {}, {"nogil": True, "error_model": "numpy"}))


def helper(function: F) -> F:
    """Compile a function that only kernels call. It may not allocate arrays.

    Numba would hand a caller's `forceinline` down to it, if it did not set its own.
    """
    return cast(F, numba.njit(error_model="numpy", forceinline=False, **KERNELS_ONLY)(function))


def inlined(function: F) -> F:
    """A `helper` for a hot loop: LLVM always inlines it."""
    return cast(F, numba.njit(error_model="numpy", forceinline=True, **KERNELS_ONLY)(function))


def also_inlined(function: F) -> F:
    """A plain Python function that kernels may call too."""
    return cast(F, register_jitable(error_model="numpy", forceinline=True, **KERNELS_ONLY)(function))


def is_compiling() -> bool:
    """A compile goes on after Ctrl-C, so that a notebook's next call finds it done."""
    return any(thread.name == _COMPILER for thread in threading.enumerate())


@atexit.register
def _leave_llvm() -> None:
    """A process that ends while a thread is inside LLVM may crash."""
    if is_compiling():
        halt_llvm()


class _Kernel(Dispatcher):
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

    def run_compiler(self, compile_now: Callable[..., Any], *arguments: Any) -> Any:
        """Compile on another thread. On this one, LLVM would hold up an interrupt or swallow it in a callback."""
        compiled = Future[Any]()

        def work() -> None:
            try:
                compiled.set_result(compile_now(*arguments))
            except BaseException as error:
                compiled.set_exception(error)

        threading.Thread(target=work, name=_COMPILER, daemon=True).start()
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
