"""How long `suggest` takes to fix each dice game, with no fields named."""

import json
import tempfile
import time

import peers
from measuring import ROOT, Row, at_most, best_times, in_a_fresh_process, python
from releases import release

BRIEF = {"viable_picks": ">=5", "first_seat": "48%..52%", "skill": ">=65%"}
BOUNDS = {"skills.*.bonus": (-3, 3)}


def second_run(folder):
    """The seconds that `volleysim suggest trolley` takes when it has been run before, and what it found."""
    with tempfile.TemporaryDirectory() as cache:
        for _ in range(2):
            began = time.perf_counter()
            found = python("-m", "volleysim", "suggest", "trolley", "--json", cwd=folder, VOLLEYSIM_CACHE_DIR=cache)
        return time.perf_counter() - began, json.loads(found)


def rows():
    (then, _), (now, found) = second_run(release("d9ef3e3")), second_run(ROOT)
    yield at_most("`volleysim suggest trolley`, run a second time, against d9ef3e3", now / then, 0.5)
    yield Row("The same: fields left untried", str(len(found["untried"])), "0", not found["untried"])

    icepool = best_times({"icepool": peers.icepool_minimax}, rounds=3)["icepool"]
    work = f"assert vs.suggest(vs.Championship(), {BRIEF}, within={BOUNDS}).met"
    seconds, megabytes = in_a_fresh_process("vs.balance(vs.Championship(sides=4, target=2))", work, rounds=1)
    yield at_most("`suggest` for `vs.Championship()`, against icepool's one volley", seconds / icepool, 400)
    yield Row("`suggest` for `vs.Championship()`, time and peak memory", f"{seconds:.0f} s, {megabytes:.0f} MB")
