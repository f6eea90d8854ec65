"""If one of these fails after an upgrade of Numba, mend volleysim/compiled/numba_private.py or keep the cap."""

import importlib.util
import re
import threading
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

import numba
import numpy as np
import pytest
from filelock import FileLock
from llvmlite.binding import ffi
from numba.core.errors import NumbaError

import volleysim as vs
from volleysim.compiled import jit, numba_private

compiled = pytest.mark.skipif(numba.config.DISABLE_JIT, reason="needs the compiler")
CHANGED = f"Numba {numba.__version__} has changed a private name that numba_private.py relies on:"


@pytest.fixture
def fresh_kernel(tmp_path, monkeypatch):
    """Imports a kernel's file anew, as another process would."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    source = tmp_path / "doubling.py"
    source.write_text("from volleysim.compiled.jit import kernel\n@kernel\ndef double(x): return 2 * x\n")

    def load():
        spec = importlib.util.spec_from_file_location("doubling", source)
        spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
        module.__name__ = __name__  # Numba imports a cached function's module.
        return module.double

    return load


def test_no_other_module_uses_what_numba_does_not_publish():
    private = re.compile(r"numba\.(core|cpython|np|misc)\b|llvmlite\.binding|\b_nrt\b|no_cpython_wrapper")
    users = [file.name for file in Path(vs.__file__).parent.rglob("*.py") if private.search(file.read_text("utf-8"))]
    assert users == ["numba_private.py"]


@compiled
def test_the_compiler_runs_where_it_is_told_to():
    asked = []

    class Watched(numba_private.Dispatcher):
        def run_compiler(self, *arguments):
            asked.append(1)
            return super().run_compiler(*arguments)

    dispatcher = Watched(lambda x: x + 1, {}, {})
    assert (dispatcher(1), dispatcher(2), asked) == (2, 3, [1]), f"{CHANGED} Dispatcher._compile_for_args"


@compiled
def test_kernels_are_kept_in_our_own_files(fresh_kernel, tmp_path):
    assert fresh_kernel()(2) == 4
    assert [file.suffix for file in tmp_path.rglob("*.nb?")] == [".nbc"], f"{CHANGED} _cache or _cache_file"
    again = fresh_kernel()
    assert (again(3), len(again.stats.cache_hits)) == (6, 1), f"{CHANGED} _cache_file.load"


@compiled
@pytest.mark.parametrize(
    "damage",
    [lambda old: b"", lambda old: old[: len(old) // 2], lambda old: old[:900] + bytes([old[900] ^ 1]) + old[901:]],
    ids=["empty", "cut", "one_bit"],
)
def test_a_damaged_file_in_the_cache_is_compiled_again(damage, fresh_kernel, tmp_path):
    fresh_kernel()(2)
    (file,) = tmp_path.rglob("*.nbc")
    file.write_bytes(damage(file.read_bytes()))
    for hits in 0, 1:
        double = fresh_kernel()
        assert (double(4), len(double.stats.cache_hits)) == (8, hits)


@compiled
def test_a_kernel_waits_for_whoever_is_compiling_it_already(fresh_kernel, tmp_path):
    fresh_kernel()(2)
    (file,) = tmp_path.rglob("*.nbc")
    code, double = file.read_bytes(), fresh_kernel()
    file.unlink()
    with ThreadPoolExecutor() as pool:
        with FileLock(f"{file}.lock"):
            call = pool.submit(double, 4)
            assert not wait([call], 0.5).done, f"{CHANGED} Dispatcher.compile or _index_key"
            file.write_bytes(code)
        assert (call.result(), len(double.stats.cache_hits)) == (8, 1)


@compiled
def test_a_kernel_can_be_rebuilt_in_another_process(fresh_kernel):
    double = fresh_kernel()
    rebuilt = type(double)._rebuild(**double._reduce_states() | {"uuid": "elsewhere"})
    assert rebuilt is not double
    assert rebuilt(2) == 4, f"{CHANGED} how a dispatcher is pickled"


@compiled
def test_a_helper_has_no_runtime():
    allocating = jit.helper(lambda: np.zeros(3))
    with pytest.raises(NumbaError, match="NRT"):  # Otherwise Numba has changed its option _nrt.
        numba.njit(lambda: allocating()[0])()


@compiled
def test_a_helper_is_assembled_only_within_its_callers():
    helper = jit.helper(lambda x: x + 1)
    assert numba.njit(lambda x: helper(x))(1) == 2
    (library,) = (found.library for found in helper.overloads.values())
    assert type(library).__name__ == "_LinkOnly", f"{CHANGED} Compiler.compile_extra or state.library"


def test_llvm_can_be_halted():
    called = threading.Event()
    caller = threading.Thread(target=lambda: [ffi.lib.LLVMPY_GetVersionInfo(), called.set()])
    numba_private.halt_llvm()
    try:
        caller.start()
        assert not called.wait(0.1), f"{CHANGED} ffi.lib._lock"
    finally:
        ffi.lib._lock.__exit__()
    assert called.wait(60)


@compiled
def test_loading_a_kernel_leaves_the_compiler_unimported(fresh_kernel, monkeypatch):
    fresh_kernel()(2)
    again = fresh_kernel()
    monkeypatch.setattr(type(again.targetctx), "refresh", lambda context: pytest.fail(f"{CHANGED} load_overload"))
    assert (again(3), len(again.stats.cache_hits)) == (6, 1)
