"""Timing on a noisy machine, and the rows that the benchmark prints."""

import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[1]


@dataclass(frozen=True)
class Row:
    what: str
    figure: str
    target: str = ""
    met: bool = True

    def cells(self):
        return self.what, self.figure, self.target + ("" if self.met else " (missed)")


def at_least(what, ratio, target):
    return Row(what, f"{ratio:.3g}×", f"≥ {target:g}×", ratio >= target)


def at_most(what, ratio, target):
    return Row(what, f"{ratio:.3g}×", f"≤ {target:g}×", ratio <= target)


def times_in_turn(jobs, rounds):
    """Each job's time in each round. The jobs take turns, so that a slow spell hits them alike."""
    times = {name: [] for name in jobs}
    for _ in range(rounds + 1):
        for name, job in jobs.items():
            began = time.perf_counter()
            job()
            times[name].append(time.perf_counter() - began)
    return {name: seconds[1:] for name, seconds in times.items()}  # The first round warms up.


def best_times(jobs, rounds=7):
    return {name: min(seconds) for name, seconds in times_in_turn(jobs, rounds).items()}


def python(*arguments, cwd=ROOT, **environment):
    """What Python prints. It imports the volleysim in `cwd`."""
    # With no bytecode on disk, every import would be timed together with compiling it.
    settings = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    settings |= {"PYTHONPATH": str(cwd), **environment}
    command = [sys.executable, *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True, cwd=cwd, env=settings).stdout


_FRESH = """
import json, re, time, scipy.optimize, scipy.sparse, pandas, volleysim as vs
{warm_up}
began = time.perf_counter()
{work}
seconds = time.perf_counter() - began
print(json.dumps([{also} seconds, int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) / 1024]))
"""


def in_a_fresh_process(warm_up, work, rounds=3, also=None):
    """The least seconds that `work` takes with nothing cached but compiled code, and the process's peak megabytes.

    `also` names a number of `work`'s, to come before those.
    """
    script = _FRESH.format(warm_up=warm_up, work=work, also=f"{also}," if also else "")
    runs = []
    for _ in range(rounds):
        with tempfile.TemporaryDirectory() as cache:
            runs.append(json.loads(python("-c", script, VOLLEYSIM_CACHE_DIR=cache)))
    return tuple(map(min, zip(*runs, strict=True)))
