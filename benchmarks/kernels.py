"""The kernels on one thread, through `simulate`: against earlier releases, and the derived one against the tuned ones.

Each side plays in a process of its own, since a process compiles for one processor and imports one release.
"""

import inspect
import os
import subprocess
import sys
from contextlib import ExitStack

from exploring import Consolation
from measuring import ROOT, at_least
from releases import release

PLAYER = f"""
import sys, time
from typing import ClassVar
import volleysim as vs

{inspect.getsource(Consolation)}
class Derived(vs.Championship):
    accelerated: ClassVar[bool] = False

for line in sys.stdin:
    game, policy, matches = eval(line)
    began = time.process_time()
    vs.simulate(game, policy, policy, matches=matches, rng=0, threads=1, progress=False)
    print(time.process_time() - began, flush=True)
"""
#: Each processor's settings, and the target against earlier releases.
PROCESSORS = {
    "on this processor": ({}, 1),
    "with AVX2 alone": ({"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": ""}, 1.15),
}
PUBLISHED = {
    "Trolley `optimal`": 'vs.Trolley(), "optimal", 2_000_000',
    "The Championship without cards": 'vs.Championship(hands=((), ())), "never", 3_000_000',
    "The Championship with the pick": 'vs.Championship(), "optimal", 1_000_000',
}
SLIPPING = 'vs.with_mistakes("optimal", 0.1), 1_000_000'
#: The work of the derived kernel, that of the accelerator, and the target.
DERIVED = {
    "Trolley with a house rule, `optimal`": (
        'Consolation(), "optimal", 2_000_000',
        PUBLISHED["Trolley `optimal`"],
        0.75,
    ),
    "The same with 10% mistakes": (f"Consolation(), {SLIPPING}", f"vs.Trolley(), {SLIPPING}", 0.5),
    "The Championship with the pick, derived": (
        'Derived(), "optimal", 1_000_000',
        PUBLISHED["The Championship with the pick"],
        0.4,
    ),
}


def start_player(folder, settings):
    return subprocess.Popen(
        [sys.executable, "-c", PLAYER],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(folder)} | settings,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )


def best_seconds(*sides, rounds=5):
    """For each player with its work. They take turns, after a round in which they all compile and solve."""
    for player, work in sides:
        print(work, file=player.stdin, flush=True)
    for player, _ in sides:
        player.stdout.readline()

    def seconds(player, work):
        print(work, file=player.stdin, flush=True)
        return float(player.stdout.readline())

    return [*map(min, zip(*([seconds(*side) for side in sides] for _ in range(rounds)), strict=True))]


def rows():
    for processor, (settings, target) in PROCESSORS.items():
        with ExitStack() as stack:
            folders = ROOT, release("b85cc24"), release("d9ef3e3")
            players = ours, *_ = [stack.enter_context(start_player(folder, settings)) for folder in folders]
            for what, work in PUBLISHED.items():
                now, *before = best_seconds(*((player, work) for player in players))
                yield at_least(f"{what}, against the faster earlier release, {processor}", min(before) / now, target)
            for what, (work, tuned_work, share) in DERIVED.items():
                derived, tuned = best_seconds((ours, work), (ours, tuned_work))
                yield at_least(f"{what}, against the accelerator, {processor}", tuned / derived, share)
