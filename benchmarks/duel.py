"""Volleyball Duel: the ladder of policies over both seats, and the kernel beside the readable engine and 0.1.0's."""

import os
import statistics
import subprocess
import sys
import tempfile

from measuring import ROOT, Row, at_least, at_most, best_times
from releases import release

import volleysim as vs
from volleysim.core.dice import keys_of
from volleysim.core.replay import Log
from volleysim.engines import engine_of

LADDER = [("greedy", "random", 100_000), ("tactician", "greedy", 100_000), ("search", "tactician", 200)]
KERNEL_MATCHES, READABLE_MATCHES, ROUNDS = 30_000, 50, 11
#: For each line that it is sent, it plays that many matches, and prints the CPU seconds and what happened.
PLAYER = """
import sys, time, volleysim as vs
for line in sys.stdin:
    began = time.process_time()
    result = vs.simulate(vs.Duel(), "tactician", "tactician", matches=int(line), rng=0, threads=1, progress=False)
    print(time.process_time() - began, result.win_rate.value, *result.events["value"], flush=True)
"""


def ladder():
    for better, worse, matches in LADDER:
        rate = vs.simulate(vs.Duel(), better, worse, matches=matches, rng=0, swap_seats=True).win_rate
        yield Row(
            f"Duel, `{better}` beats `{worse}` over {matches:,} matches", f"{rate:.1%}", "above 50%", rate.low > 0.5
        )


def rates():
    game, tactician = vs.Duel(), vs.policies.Tactician()
    matchup = engine_of(game).pair(tactician, tactician)
    jinx = vs.duel.BonusCard("jinx", ["pass"], -2, side="other", draw=1)
    house = game.replace(cards=[jinx], deck={**game.deck, "jinx": 4, "hit_boost_3": 2})

    def readably():
        for match in range(READABLE_MATCHES):
            matchup.play_readably(keys_of(0), match, Log(game, match, narrated=False))

    def on_the_kernel(rules):
        return lambda: vs.simulate(
            rules, tactician, tactician, matches=KERNEL_MATCHES, rng=0, threads=1, progress=False
        )

    seconds = best_times({"readable": readably, "kernel": on_the_kernel(game), "house": on_the_kernel(house)})
    kernel, readable = KERNEL_MATCHES / seconds["kernel"], READABLE_MATCHES / seconds["readable"]
    yield Row("Duel, `tactician` on the readable engine", f"{readable:,.0f} matches/s")
    yield Row("Duel, `tactician` on the kernel, one thread", f"{kernel:,.0f} matches/s", "≥ 50,000", kernel >= 50_000)
    yield Row("Duel, the same with two new bonus cards", f"{KERNEL_MATCHES / seconds['house']:,.0f} matches/s")
    yield at_least("Duel, the kernel against the readable engine", kernel / readable, 100)


def against_the_release():
    """Each version plays in a process of its own, from an empty kernel cache. They take turns."""
    with (
        tempfile.TemporaryDirectory() as folder,
        _player(release("b85cc24"), f"{folder}/then") as then,
        _player(ROOT, f"{folder}/now") as now,
    ):
        first_then, first_now = (_play(player, 1)[0] for player in (then, now))
        rounds = [(_play(then, 10_000), _play(now, 10_000)) for _ in range(ROUNDS)]
    if any(old[1:] != new[1:] for old, new in rounds):
        raise AssertionError("the seed no longer plays the release's matches.")
    yield at_least("Duel `tactician`, against 0.1.0", statistics.median(old[0] / new[0] for old, new in rounds), 1.5)
    yield Row("Duel's first match from an empty cache", f"{first_now:.0f} s")
    yield at_most("Duel's first match from an empty cache, against 0.1.0", first_now / first_then, 0.5)


def _player(source, cache):
    settings = os.environ | {"PYTHONPATH": str(source), "NUMBA_CACHE_DIR": cache}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, "-c", PLAYER], cwd=source, env=settings, **pipes)


def _play(player, matches):
    print(matches, file=player.stdin, flush=True)
    return [float(word) for word in player.stdout.readline().split()]


def rows():
    yield from rates()
    yield from against_the_release()
