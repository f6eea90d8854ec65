"""Living in other people's processes: signals, pools, caches and other processors."""

import os
import shutil
import signal
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

import volleysim as vs

pytestmark = pytest.mark.slow

PACKAGE = Path(vs.__file__).parent
posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and fork")

#: Prints the tallies of a few matches on each of the dice games' kernels.
FINGERPRINT = """
    import volleysim as vs
    for game in vs.Trolley(target=3, offense_dice=2, sides=5), vs.Championship(target=2, hands=(["lucky_shot"], [])):
        for a in "optimal", "random":
            print(vs.simulate(game, a, matches=100, rng=0).figures.to_data())
"""


def command(folder, code):
    (folder / "script.py").write_text(textwrap.dedent(code))
    return [sys.executable, str(folder / "script.py")]


def run(folder, code, **environment):
    done = subprocess.run(
        command(folder, code), env=os.environ | environment, capture_output=True, text=True, timeout=900, check=False
    )
    assert done.returncode == 0, done.stderr
    return done


@pytest.fixture
def install(tmp_path):
    """A folder with a copy of the package that has never been compiled. A script in it imports that copy."""
    shutil.copytree(PACKAGE, tmp_path / "volleysim", ignore=shutil.ignore_patterns("__pycache__"))
    return tmp_path


@posix
@pytest.mark.parametrize(
    "work",
    [
        "vs.simulate(game, matches=10**13, threads=1)",
        "vs.simulate(game, matches=10**13, threads=2)",
        "[vs.solve(game.replace(target=250, points={3: pay})) for pay in range(1, 1000)]",
        "vs.sweep(game, {'target': range(5, 9)}, method='simulate', matches=10**12)",
    ],
)
def test_ctrl_c_stops_the_work_and_the_library_carries_on(work, tmp_path):
    code = f"""
        import os, signal, threading, volleysim as vs
        signal.signal(signal.SIGINT, signal.default_int_handler)
        game = vs.Trolley()
        before = vs.simulate(game, matches=1000, rng=0)
        timer = threading.Timer(0.5, os.kill, (os.getpid(), {int(signal.SIGINT)}))
        timer.start()
        try:
            {work}
        except KeyboardInterrupt:
            timer.join()
            print([thread.name for thread in threading.enumerate()], vs.simulate(game, matches=1000, rng=0) == before)
    """
    assert run(tmp_path, code).stdout == "['MainThread'] True\n"


@posix
def test_ctrl_c_inside_a_kernel_that_returns_an_array_is_still_ctrl_c(tmp_path):
    code = """
        import os, signal, threading, numpy as np
        from volleysim.compiled.jit import kernel
        signal.signal(signal.SIGINT, signal.default_int_handler)

        @kernel
        def churn(steps):
            total = 1
            for step in range(steps):
                total = total * total + step
            return np.full(1, total), np.zeros(1)

        for phase in "compiling", "running":
            threading.Timer(0.05, os.kill, (os.getpid(), signal.SIGINT)).start()
            try:
                while True:
                    churn(10**8)
            except KeyboardInterrupt:
                print(phase, churn(1)[0])
    """
    assert run(tmp_path, code).stdout == "compiling [1]\nrunning [1]\n"


@posix
@pytest.mark.parametrize("delay", [0, 0.7, 1.8])
@pytest.mark.parametrize("ending", ["main()", "main(sys.argv[1:])"], ids=["command", "program"])
def test_ctrl_c_during_the_first_compile_ends_cleanly(ending, delay, tmp_path):
    code = f"""
        import os, signal, sys, threading, time
        from volleysim.cli import main
        signal.signal(signal.SIGINT, signal.default_int_handler)

        def press():
            while not any("compiler" in thread.name for thread in threading.enumerate()):
                time.sleep(0.01)
            time.sleep({delay})
            os.kill(os.getpid(), signal.SIGINT)

        log = open({str(tmp_path / "log")!r}, "w")
        log.write("kept")
        threading.Thread(target=press, daemon=True).start()
        sys.argv[1:] = "simulate trolley -a stay -b stay -n 1e13".split()
        status = {ending}
        log.close()
        sys.exit(status)
    """
    cold = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    done = subprocess.run(command(tmp_path, code), env=cold, capture_output=True, text=True, timeout=300)
    assert (done.returncode, done.stderr, (tmp_path / "log").read_text()) == (130, "\nStopped.\n", "kept")


@posix
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_pools_that_start_after_the_parent_has_simulated(method, tmp_path):
    code = f"""
        import multiprocessing, volleysim as vs

        def play(game):
            return vs.simulate(game, matches=300_000, rng=1, threads=2)

        if __name__ == "__main__":
            games = [vs.Trolley(), vs.Championship()]
            here = [play(game) for game in games]
            with multiprocessing.get_context("{method}").Pool(2) as pool:
                print(pool.map(play, games) == here)
    """
    assert run(tmp_path, code).stdout == "True\n"


def test_an_install_with_no_writable_cache_works_and_says_so(install):
    # A file in each folder's place blocks the cache even for a user whom permissions do not stop.
    for folder in [install, *(path for path in install.rglob("*") if path.is_dir())]:
        (folder / "__pycache__").touch()
    blocked = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(install / "__pycache__" / "cache"))
    code = "import volleysim as vs; print(vs.simulate(vs.Trolley(), 'stay', 'stay', matches=500, rng=0).wins)"
    done = run(install, code, **blocked)
    assert int(done.stdout) == vs.simulate(vs.Trolley(), "stay", "stay", matches=500, rng=0).wins
    assert done.stderr.count("cannot write its kernel cache") == 1
    assert not list(install.rglob("*.nbc"))


def test_editing_what_a_cached_kernel_calls_recompiles_it(install):
    (install / "volleysim" / "probe.py").write_text(
        "from volleysim.compiled.fastdice import substream\n"
        "from volleysim.compiled.jit import kernel\n"
        "@kernel\n"
        "def start(key): return substream(key, 1)\n"
    )
    code = """
        import numpy
        from volleysim.probe import start
        print(start(numpy.uint64(0)), len(start.stats.cache_hits))
    """
    (first, cold), (second, warm) = (run(install, code).stdout.split() for _ in range(2))
    assert (second, cold, warm) == (first, "0", "1")
    # Two imports away from the kernel.
    dice = install / "volleysim" / "compiled" / "splitmix.py"
    dice.write_text(dice.read_text().replace("0x9E3779B97F4A7C15", "0x1234567"))
    assert run(install, code).stdout.split()[0] != first


@pytest.mark.parametrize(
    "setting", [{"NUMBA_CPU_NAME": "generic"}, {"NUMBA_DISABLE_JIT": "1"}], ids=["no_avx2", "no_jit"]
)
def test_results_are_the_same_however_the_kernels_are_run(setting, tmp_path, capsys):
    exec(textwrap.dedent(FINGERPRINT))
    assert run(tmp_path, FINGERPRINT, **setting).stdout == capsys.readouterr().out


def test_importing_and_simulating_load_nothing_heavy(tmp_path):
    code = """
        import sys, volleysim as vs
        heavy = {"numba", "pandas", "matplotlib", "optuna", "distributed", "ipywidgets", "jinja2", "openpyxl"}
        print(heavy & set(sys.modules))
        str(vs.simulate(vs.Trolley(), matches=10))
        print(heavy & set(sys.modules))
    """
    assert run(tmp_path, code).stdout == "set()\n{'numba'}\n"
