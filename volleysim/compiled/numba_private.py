"""Every name of Numba's and llvmlite's that they do not publish. tests/core/test_numba_private.py checks each."""

import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from types import SimpleNamespace
from typing import Any, TypeAlias

import numba
from llvmlite.binding import ffi
from numba.core.caching import FunctionCache
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.registry import CPUDispatcher
from numba.core.runtime import rtsys
from numba.core.serialize import dumps

from volleysim.compiled.kernel_cache import KernelFiles, warn_of_no_cache

#: Numba's and llvmlite's objects for writing code, which come with no types.
IR: TypeAlias = Any


class _LinkOnly(JITCodeLibrary):  # type: ignore[misc]
    """A helper's code, left for its callers to link in. Numba would optimise and assemble it, though it never runs."""

    codegen = SimpleNamespace(set_env=lambda name, environment: None)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        return 0


class _HelperCompiler(Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Callable[..., Any]) -> Any:
        self.state.library = _LinkOnly(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)


#: Options for code that only kernels call. Without Numba's runtime, passing an array costs no atomic reference count.
KERNELS_ONLY = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True, "pipeline_class": _HelperCompiler}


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

    def compile(self, signature: object) -> Any:
        with self._cache.turn(signature, self.targetctx) if isinstance(self._cache, _Cache) else nullcontext():
            return super().compile(signature)

    def _compile_for_args(self, *arguments: Any) -> Any:
        return self.run_compiler(super()._compile_for_args, *arguments)

    def run_compiler(self, compile_now: Callable[..., Any], *arguments: Any) -> Any:
        return compile_now(*arguments)


class _Cache(FunctionCache):  # type: ignore[misc]
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        settings = numba.__version__, bool(numba.config.BOUNDSCHECK), sys.implementation.cache_tag
        self._cache_file = KernelFiles(self.cache_path, function, settings, dumps)

    def turn(self, signature: object, context: Any) -> AbstractContextManager[None]:
        return self._cache_file.turn(self._index_key(signature, context.codegen()))

    def load_overload(self, signature: object, context: Any) -> Any:
        """Numba would first import its whole compiler, and SciPy's BLAS. Loaded code needs only the runtime."""
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)

    def save_overload(self, signature: object, compiled: object) -> None:
        try:
            super().save_overload(signature, compiled)
        except OSError:
            warn_of_no_cache()


def halt_llvm() -> None:
    """Wait for any call into LLVM to return, and let no other thread make another."""
    ffi.lib._lock.__enter__()


def array_data(context: IR, builder: IR, array_type: IR, array: IR) -> IR:
    """In an intrinsic: the pointer to an array's first element."""
    return context.make_array(array_type)(context, builder, array).data


def array_at(context: IR, builder: IR, array_type: IR, data: IR, *shape: IR) -> IR:
    """In an intrinsic: a contiguous array of memory that something else owns."""
    array, size = context.make_array(array_type)(context, builder), shape[0].type(array_type.dtype.bitwidth // 8)
    strides = [builder.mul(size, shape[1]), size] if shape[1:] else [size]
    context.populate_array(array, data=data, shape=shape, strides=strides, itemsize=size, meminfo=None)
    return array._getvalue()
