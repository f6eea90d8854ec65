"""Volleyball Duel: the ladder of policies over both seats, and the kernel's rate beside the readable engine's."""

from measuring import Row, at_least, best_times

import volleysim as vs
from volleysim.core.dice import keys_of
from volleysim.core.replay import Log

LADDER = [("greedy", "random", 100_000), ("tactician", "greedy", 100_000), ("search", "tactician", 200)]
KERNEL_MATCHES, READABLE_MATCHES = 30_000, 50


def ladder():
    for better, worse, matches in LADDER:
        rate = vs.simulate(vs.Duel(), better, worse, matches=matches, rng=0, swap_seats=True).win_rate
        yield Row(
            f"Duel, `{better}` beats `{worse}` over {matches:,} matches", f"{rate:.1%}", "above 50%", rate.low > 0.5
        )


def rates():
    game, tactician = vs.Duel(), vs.policies.Tactician()
    matchup = game.matchup(tactician, tactician)

    def readably():
        for match in range(READABLE_MATCHES):
            matchup.play_readably(keys_of(0), match, Log(game, match, narrated=False))

    seconds = best_times(
        {
            "readable": readably,
            "kernel": lambda: vs.simulate(game, matches=KERNEL_MATCHES, rng=0, threads=1, progress=False),
        }
    )
    kernel, readable = KERNEL_MATCHES / seconds["kernel"], READABLE_MATCHES / seconds["readable"]
    yield Row("Duel, `tactician` on the readable engine", f"{readable:,.0f} matches/s")
    yield Row("Duel, `tactician` on the kernel, one thread", f"{kernel:,.0f} matches/s", "≥ 50,000", kernel >= 50_000)
    yield at_least("Duel, the kernel against the readable engine", kernel / readable, 100)
