"""Every name of Numba's and llvmlite's that they do not publish. tests/core/test_numba_private.py checks each."""

import sys
from collections.abc import Callable
from typing import Any

import numba
from llvmlite.binding import ffi
from numba.core.caching import FunctionCache
from numba.core.registry import CPUDispatcher
from numba.core.serialize import dumps

from volleysim.core.compiled.kernel_cache import KernelFiles, warn_of_no_cache

#: Without Numba's runtime, passing an array costs no atomic reference count, and none can be allocated.
NO_RUNTIME = {"_nrt": False, "no_cpython_wrapper": True}


class Dispatcher(CPUDispatcher):  # type: ignore[misc]
    """What `numba.njit` returns, but cached in `KernelFiles`, and with a say in where the compiler runs."""

    def __init__(self, function: Callable[..., Any], local_types: dict[str, Any], options: dict[str, Any]) -> None:
        """Unpickling passes these three."""
        options = options | {"nopython": True, "boundscheck": None, "no_cfunc_wrapper": True}
        super().__init__(function, locals=local_types, targetoptions=options)
        try:
            self._cache = _Cache(function)
        except (RuntimeError, OSError):
            warn_of_no_cache()

    def _compile_for_args(self, *arguments: Any) -> Any:
        return self.run_compiler(super()._compile_for_args, *arguments)

    def run_compiler(self, compile_now: Callable[..., Any], *arguments: Any) -> Any:
        return compile_now(*arguments)


class _Cache(FunctionCache):  # type: ignore[misc]
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        settings = numba.__version__, bool(numba.config.BOUNDSCHECK), sys.implementation.cache_tag
        self._cache_file = KernelFiles(self.cache_path, function, settings, dumps)

    def save_overload(self, signature: object, compiled: object) -> None:
        try:
            super().save_overload(signature, compiled)
        except OSError:
            warn_of_no_cache()


def halt_llvm() -> None:
    """Wait for any call into LLVM to return, and let no other thread make another."""
    ffi.lib._lock.__enter__()


def array_data(context: Any, builder: Any, array_type: Any, array: Any) -> Any:
    """In an intrinsic: the pointer to an array's first element."""
    return context.make_array(array_type)(context, builder, array).data
