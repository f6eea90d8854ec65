"""Duel's coach: how strong it is, how steady its findings are, and what it costs. Win rates are over both seats."""

import math
import multiprocessing
import os
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager

from measuring import ROOT, Row, at_least, at_most, best_times, python
from releases import release
from rosters import generated_roster, star_roster

import volleysim as vs
from volleysim.policies import Coach

#: These rosters played no part in the coach's design or in its weights.
FRESH_SEEDS = range(1001, 1006)
MATCHES, SEARCH_MATCHES, TIMED_MATCHES, VALUE_MATCHES = 40_000, 400, 20_000, 5000
#: A measurement that is to judge a search has its own coaches.
JUDGE_SEED = 12345


def win_rate(game, a, b, matches=MATCHES, **options):
    return vs.simulate(game, a, b, matches=matches, rng=0, swap_seats=True, progress=False, **options).win_rate


def first_seat(game, policy, rng):
    return vs.simulate(game, policy, policy, matches=MATCHES, rng=rng, progress=False).win_rate


def change(before, after):
    """Of two independent shares, in percentage points."""
    value, reach = after.value - before.value, math.hypot(before.high - before.low, after.high - after.low) / 2
    return vs.Estimate(100 * value, 100 * (value - reach), 100 * (value + reach))


def strength():
    rosters = {"the invented roster": vs.Duel()}
    rosters |= {f"generated roster {seed}": vs.Duel(roster=generated_roster(seed)) for seed in FRESH_SEEDS}
    for name, game in rosters.items():
        rate = win_rate(game, "coach", "tactician")
        yield Row(f"`coach` beats `tactician`, {name}", f"{rate:.1%}", "≥ 70%", rate.value >= 0.7)


def leaks():
    with ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn")) as pool:
        rate = win_rate(vs.Duel(), "search", "coach", SEARCH_MATCHES, executor=pool)
    yield Row(f"`search` beats `coach` over {SEARCH_MATCHES} matches", f"{rate:.1%}", "≤ 60%", rate.value <= 0.6)
    for policy in ("coach", "tactician"):
        found = vs.duel.challenge(vs.Duel(), policy, matches=MATCHES, rng=0, progress=False)
        yield Row(f"Its challenger beats `{policy}` (a lower bound on the leak)", f"{found.win_rate:.1%}")


def false_fix():
    game = vs.Duel(roster=star_roster())
    for policy in ("tactician", "coach"):
        moved = change(first_seat(game, policy, 0), first_seat(game.replace(**{"roster.Star.hit": 6}), policy, 1))
        goal = ("within ±6", abs(moved.value) < 6) if policy == "coach" else ()
        yield Row(f"Star's hit cut from 8 to 6 moves the first seat, under `{policy}`", f"{moved:+.1f} points", *goal)


def effort():
    game, coaches = vs.Duel(), (Coach(1), Coach(4))
    rate = win_rate(game, *coaches[::-1])
    yield Row("`Coach(effort=4)` beats `Coach(effort=1)`", f"{rate:.1%}", "not below 50%", rate.high >= 0.5)
    seats = [first_seat(game, coach, rng) for rng, coach in enumerate(coaches)]
    yield Row("The first seat wins under `coach`", f"{seats[0]:.1%}")
    yield Row("From effort 1 to 4, the first seat moves", f"{change(*seats):+.1f} points")
    ranks = [
        vs.duel.player_values(game, coach, matches=VALUE_MATCHES, rng=0, progress=False)["value"].rank(ascending=False)
        for coach in coaches
    ]
    moves = (ranks[0] - ranks[1]).abs()
    yield Row(
        f"From effort 1 to 4, the players' ranking ({VALUE_MATCHES:,} matches a card)",
        f"rank correlation {ranks[0].corr(ranks[1]):.2f}; the top five move by at most {moves[ranks[0] <= 5].max():g}",
    )


@contextmanager
def empty_cache():
    before = os.environ.get("VOLLEYSIM_CACHE_DIR", "")
    with tempfile.TemporaryDirectory() as folder:
        os.environ["VOLLEYSIM_CACHE_DIR"] = folder
        try:
            yield
        finally:
            os.environ["VOLLEYSIM_CACHE_DIR"] = before


def costs():
    game = vs.Duel()

    def train():
        with empty_cache():
            Coach().train(game, threads=1, progress=False)

    def play(a, b):
        return lambda: vs.simulate(game, a, b, matches=TIMED_MATCHES, rng=0, threads=1, progress=False)

    jobs = {
        "train": train,
        "none": play("tactician", "tactician"),
        "one": play("coach", "tactician"),
        "both": play("coach", "coach"),
    }
    seconds = best_times(jobs, 4)
    matches = seconds["train"] / seconds["none"] * TIMED_MATCHES
    yield Row("Training `coach`, one thread", f"{seconds['train']:.2f} s")
    yield Row("The same, in tactician matches", f"{round(matches, -3):,.0f}", "≤ 1,500,000", matches <= 1_500_000)
    yield Row("`coach` on both sides, one thread", f"{TIMED_MATCHES / seconds['both']:,.0f} matches/s")
    yield at_least("The same, against the tactician's speed", seconds["none"] / seconds["both"], 0.5)
    yield at_least("`coach` on one side, against the tactician's speed", seconds["none"] / seconds["one"], 0.5)


def new_roster():
    """The whole command on all cores, with compiled kernels and no coach on disk."""
    seconds = {}
    with tempfile.TemporaryDirectory() as folder:
        vs.duel.save_roster(generated_roster(FRESH_SEEDS[0]), f"{folder}/cards.csv")
        for source, policy in (release("d9ef3e3"), ["--policy", "coach"]), (ROOT, []):
            command = "-m", "volleysim", "balance", "duel", "--seed", "0", *policy
            python(*command, "--set", "target=1", "-n", "10", cwd=source)
            began = time.perf_counter()
            python(*command, "--set", f"roster={folder}/cards.csv", cwd=source, VOLLEYSIM_CACHE_DIR=folder)
            seconds[source] = time.perf_counter() - began
    then, now = seconds.values()
    yield at_most("`volleysim balance duel` with a new roster, against 0.2.0's with `coach`", now / then, 3)


def rebalancing():
    rosters = {"the invented roster": vs.Duel()}
    rosters |= {f"generated roster {seed}": vs.Duel(roster=generated_roster(seed)) for seed in FRESH_SEEDS[:3]}
    for name, game in rosters.items():
        found = vs.duel.rebalance(game, rng=0, progress=False)  # It measures its answer with coaches of their own.
        (was, now), seats = ([side[metric] for side in (found.before, found.after)] for metric in found.before)
        yield Row(
            f"`rebalance`, {name}: changes; `card_spread`; the first seat",
            f"{found.steps}; from {was:.1%} to {now:.1%}; from {seats[0]:.1%} to {seats[1]:.1%}",
            "halved in ≤ 30",
            found.steps <= 30 and now.value <= was.value / 2,
        )


def even_seats():
    found = vs.suggest(vs.Duel(), {"first_seat": "49%..51%"}, answers=1, rng=0, progress=False)
    own, judged = found.answers[0].metrics["first_seat"], first_seat(found.best, Coach(4, JUDGE_SEED), JUDGE_SEED)
    yield Row(
        f"The first seat after `suggest` ({found.answers[0].words}), and under `Coach(effort=4)` with another seed",
        f"{own:.1%}; {judged:.1%}",
        "within 3 points of 50%",
        max(abs(own.value - 0.5), abs(judged.value - 0.5)) <= 0.03,
    )


def advice_rows():
    with empty_cache():
        for part in (new_roster, rebalancing, even_seats):
            yield from part()


def rows():
    with empty_cache():
        for part in (strength, leaks, false_fix, effort, costs):
            yield from part()


if __name__ == "__main__":
    for row in (*rows(), *advice_rows()):
        print(*row.cells(), sep=" | ", flush=True)
