"""volleysim beside its peers and beside its generator, on the same matches."""

from fractions import Fraction
from functools import cache, partial
from math import sqrt

import numpy as np
import peers
from measuring import Row, at_least, at_most, best_times, in_a_fresh_process

import volleysim as vs
from volleysim.compiled.fastdice import next_word
from volleysim.compiled.jit import kernel

RACES = {
    "Trolley Volley": (vs.Trolley(), "expected_points"),
    "Championship": (vs.Championship(hands=((), ())), "never"),
}
#: Each peer, and how many Trolley matches take it a fraction of a second. It plays four times as many sets.
PEERS = {
    "Plain Python": (peers.python, 2_000),
    "Batched JAX": (peers.batched_jax, 10_000),
    "Vectorised NumPy": (peers.vectorised_numpy, 50_000),
    "Plain Numba": (peers.plain_numba, 100_000),
    "Plain C": (peers.plain_c, 250_000),
}
OURS, LIMIT, C_WITH_CARDS = "volleysim", "Generator alone", "Plain C with cards"
WORDS = 200_000_000


@kernel
def words(count):
    state = total = np.uint64(0)
    for _ in range(count):
        state, word = next_word(state)
        total ^= word
    return total


def simulated_wins(game, policy, matches):
    return vs.simulate(game, policy, policy, matches=matches, rng=0, threads=1, progress=False).wins


def errors_off(wins, matches, exact):
    """How many standard errors a count of wins is from the exact chance."""
    return abs(wins / matches - exact) / sqrt(exact * (1 - exact) / matches)


@cache
def rates():
    """Matches a second on one thread, by way of playing and by game. Raises if any disagrees on the win rate."""
    runs = {}
    for name, (make, matches) in PEERS.items():
        for title, play, scale in zip(RACES, make(), (1, 4), strict=True):
            runs[name, title] = play, matches * scale
    for title, (game, policy) in RACES.items():
        runs[OURS, title] = partial(simulated_wins, game, policy), 3_000_000
    exact = {title: vs.evaluate(game, policy, policy) for title, (game, policy) in RACES.items()}
    runs[C_WITH_CARDS, "Championship"] = peers.plain_c_with_cards(), 1_000_000
    for (name, title), (play, matches) in runs.items():
        known = vs.solve(vs.Championship()).value if name == C_WITH_CARDS else exact[title].win_rate.value
        if errors_off(play(matches), matches, known) > 4:
            raise AssertionError(f"{name} does not play the same {title} matches")

    runs["optimal", "Trolley Volley"] = partial(simulated_wins, vs.Trolley(), "optimal"), 2_000_000
    runs["optimal", "Championship"] = partial(simulated_wins, vs.Championship(), "optimal"), 2_000_000
    slipping = vs.with_mistakes("optimal", 0.1)
    runs["mistakes", "Trolley Volley"] = partial(simulated_wins, vs.Trolley(), slipping), 1_000_000
    runs["random", "Championship"] = partial(simulated_wins, vs.Championship(), "random"), 1_000_000
    seconds = {}
    for title in RACES:  # A game at a time, so that no pairing's tables are dropped and made again between its turns.
        seconds |= best_times({key: partial(*run) for key, run in runs.items() if key[1] == title})
    found = {key: count / seconds[key] for key, (_, count) in runs.items()}
    # At best one word serves a volley, or an exchange.
    per_second = WORDS / best_times({"words": partial(words, WORDS)})["words"]
    found[LIMIT, "Trolley Volley"] = per_second / exact["Trolley Volley"].length.mean.value
    found[LIMIT, "Championship"] = per_second / exact["Championship"].events["value"]["exchange"]
    return found


def kernel_rows():
    rate = rates()

    def ratio(title, ours, theirs):
        return rate[ours, title] / rate[theirs, title]

    trolley, sets = partial(ratio, "Trolley Volley"), partial(ratio, "Championship")
    yield at_least("Trolley `expected_points`, against plain Numba", trolley(OURS, "Plain Numba"), 20)
    yield at_least("Trolley `expected_points`, against plain C", trolley(OURS, "Plain C"), 8)
    yield at_least("Trolley `optimal`, against plain Numba's `expected_points`", trolley("optimal", "Plain Numba"), 10)
    yield at_least("Trolley `optimal`, against plain C's `expected_points`", trolley("optimal", "Plain C"), 14)
    yield at_least("Trolley `optimal` with 10% mistakes, against `optimal`", trolley("mistakes", "optimal"), 0.35)
    yield at_least("Championship without skills, against plain Numba", sets(OURS, "Plain Numba"), 10)
    yield at_least("Championship without skills, against plain C", sets(OURS, "Plain C"), 5)
    yield at_least(
        "Championship `optimal` with the pick, against plain C without skills", sets("optimal", "Plain C"), 1.2
    )
    yield Row(
        "Championship `optimal` with the pick, against plain C playing the same",
        f"{sets('optimal', C_WITH_CARDS):.3g}×",
    )
    yield at_least("Championship `random`, against `optimal`", sets("random", "optimal"), 0.45)
    for title in RACES:
        yield Row(f"{title}, as a share of the generator's limit", f"{ratio(title, OURS, LIMIT):.0%}")


@cache
def icepool_seconds():
    return best_times({"icepool": peers.icepool_minimax}, rounds=3)["icepool"]


def solver_rows():
    volley = vs.trolley.volley(vs.Trolley(), "expected_points", "expected_points")
    if abs(peers.icepool_minimax() - Fraction(volley @ volley.index)) > 1e-12:
        raise AssertionError("icepool finds another value for one volley")
    icepool = icepool_seconds()
    yield Row("icepool's minimax of one Trolley volley", f"{icepool:.2f} s")
    # Each warms up on other rules, which loads the kernels and shares no table.
    jobs = {
        "Solving all of Trolley Volley": ("vs.solve(vs.Trolley(sides=5, target=2))", "vs.solve(vs.Trolley())", 1),
        "Solving all of the Championship": (
            "vs.solve(vs.Championship(sides=4, target=2))",
            "vs.solve(vs.Championship())",
            2,
        ),
        "An exact sweep of Trolley's target from 5 to 40": (
            "vs.sweep(vs.Trolley(sides=5), {'target': [2]})",
            "vs.sweep(vs.Trolley(), {'target': range(5, 41)})",
            5,
        ),
    }
    for what, (warm_up, work, target) in jobs.items():
        seconds, megabytes = in_a_fresh_process(warm_up, work)
        yield at_most(f"{what}, against icepool's one volley", seconds / icepool, target)
        yield Row(f"{what}, peak memory", f"{megabytes:.0f} MB", "≤ 500 MB", megabytes <= 500)


def billion_rows():
    """One run of each game shows both that the dice are fair and that memory does not grow."""
    for game in vs.Trolley(), vs.Championship():
        work = "wins = vs.simulate(vs.{}(), matches={}, rng=0).wins"
        (*_, few), (wins, _, many) = (
            in_a_fresh_process("", work.format(type(game).__name__, matches), 1, also="wins")
            for matches in (10**6, 10**9)
        )
        off = errors_off(wins, 10**9, vs.solve(game).value)
        yield Row(f"{game.title}, 10⁹ `optimal` matches: standard errors from exact", f"{off:.2f}", "≤ 4", off <= 4)
        yield at_most(f"{game.title}, peak memory at 10⁹ matches against 10⁶", many / few, 1.1)
