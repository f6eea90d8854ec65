"""What surrounds the kernels: threads, functions, start-up and growth."""

import statistics
from functools import partial

from measuring import Row, at_least, at_most, best_times, in_a_fresh_process, python, times_in_turn

import volleysim as vs


def simulation(game, policy, matches, threads=1):
    return partial(vs.simulate, game, policy, policy, matches=matches, rng=0, threads=threads, progress=False)


def thread_rows():
    for game, matches in (vs.Trolley(), 5_000_000), (vs.Championship(), 5_000_000), (vs.Duel(), 30_000):
        quick = None if game.solvable else "tactician"
        seconds = times_in_turn({threads: simulation(game, quick, matches, threads) for threads in (1, 2)}, rounds=11)
        gain = statistics.median(one / two for one, two in zip(seconds[1], seconds[2], strict=True))
        yield at_least(f"{game.title}, two threads against one", gain, 1.8)


def overhead_rows():
    for game in vs.Trolley(), vs.Championship():
        each = best_times({"long": simulation(game, None, 2_000_000)})["long"] / 2_000_000
        short = best_times({"short": simulation(game, None, 1000, threads=None)}, rounds=200)["short"]
        overhead = short / each - 1000
        what = f"{game.title}, the overhead of a call, in matches"
        yield Row(what, f"{overhead:,.0f}", "≤ 20,000", overhead <= 20_000)


def start_up_rows():
    game = vs.Trolley()

    def stay(view):
        return view.dice

    seconds = best_times(
        {
            "import": partial(python, "-c", "import numba, pandas"),
            "help": partial(python, "-m", "volleysim", "--help"),
            "simulate": partial(python, "-m", "volleysim", "simulate", "trolley", "--matches", "1000"),
            "tabulate": partial(vs.tabulate, game, stay),
            "function": simulation(game, vs.tabulate(game, stay), 3_000_000),
            "built-in": simulation(game, "stay", 3_000_000),
        }
    )
    yield at_most("A tabulated function's time, against the built-in's", seconds["function"] / seconds["built-in"], 1.1)
    yield Row('`python -c "import numba, pandas"`', f"{seconds['import']:.2f} s")
    for what, job, target in (
        ("Tabulating a function that ignores the score", "tabulate", 0.25),
        ("`volleysim --help`", "help", 1),
        ("`volleysim simulate trolley --matches 1000`", "simulate", 2.5),
    ):
        yield at_most(f"{what}, against that import", seconds[job] / seconds["import"], target)


def growth_rows():
    """Each figure is the cost of a job with ten times something, against the published job's."""
    trolley, sets, points = vs.Trolley(), vs.Championship(), "expected_points"
    jobs = {
        "Trolley, 10× the matches": ((trolley, points, 10**7), (trolley, points, 10**6)),
        "Trolley, 10× the target": ((trolley.replace(target=250), points, 10**6), (trolley, points, 10**6)),
        "Trolley, 9.8× the positions (7 and 3 five-sided dice)": (
            (trolley.replace(offense_dice=7, defense_dice=3, sides=5, derail_count=5), points, 10**6),
            (trolley, points, 10**6),
        ),
        "Championship, 10× the target": ((sets.replace(target=50), "eager", 10**6), (sets, "eager", 10**6)),
        "Duel, 10× the target": ((vs.Duel(target=150), "tactician", 3000), (vs.Duel(), "tactician", 3000)),
    }
    for what, (large, usual) in jobs.items():
        seconds = best_times({"large": simulation(*large), "usual": simulation(*usual)}, rounds=2)
        yield Row(f"{what}: time to simulate", f"{seconds['large'] / seconds['usual']:.3g}×")
    for game, target, times in ("Trolley", 25, 10), ("Championship", 5, 4):
        (large, memory), (usual, _) = (
            in_a_fresh_process(f"vs.solve(vs.{game}(sides=5, target=2))", f"vs.solve(vs.{game}(target={points}))", 1)
            for points in (times * target, target)
        )
        what = f"{game}, {times}× the target ({times**2}× the scores): time to solve, and peak memory"
        yield Row(what, f"{large / usual:.3g}×, {memory:.0f} MB")
