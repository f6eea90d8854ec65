"""The engine that is derived from a game's phases, with the accelerators off, on one thread."""

from functools import partial

import peers
from measuring import Row, at_least, at_most, best_times, in_a_fresh_process

import volleysim as vs
from volleysim.derived.exploring.kept import explored

RULES = """
class Trolley(vs.Trolley):
    accelerated = False

class Championship(vs.Championship):
    accelerated = False

class Comeback(vs.Trolley):
    def settle(self, table, offense, defense):
        outcome, points = self.outcome(offense, defense)
        table.count(outcome)
        table.end_round(2 * points if table.score[0] + 5 <= table.score[1] else points)
        if not points:
            table.swap()
        return self.volley()

vs.solve(Trolley(sides=3, target=2))
"""


class Consolation(vs.Trolley):
    def settle(self, table, offense, defense):
        if self.outcome(offense, defense)[0] != "derail":
            return super().settle(offense, defense)
        table.count("derail")
        table.end_round(0, 1)
        table.swap()
        return self.volley()


def rows():
    game, matches = Consolation(), 200_000
    jobs = {
        "ours": partial(vs.simulate, game, matches=matches, rng=0, threads=1, progress=False),
        "Numba": partial(peers.plain_numba()[0], matches),
        "C": partial(peers.plain_c()[0], matches),
    }
    seconds = best_times(jobs, rounds=5)
    for peer in "Numba", "C":
        what = f"Trolley with a house rule, `optimal`, against plain {peer} on the published rules"
        yield at_least(what, seconds[peer] / seconds["ours"], 2)

    icepool = best_times({"icepool": peers.icepool_minimax}, rounds=2)["icepool"]
    for what, rules, target, rounds in (
        ("Trolley", "Trolley()", 4, 2),
        ("Trolley with a phase that reads the score", "Comeback()", 15, 2),
        ("Trolley with two re-rolls", "Trolley(rerolls=2)", 8, 2),
        ("the Championship with the pick", "Championship()", 75, 1),
    ):
        seconds, megabytes = in_a_fresh_process(RULES, f"vs.solve({rules})", rounds)
        yield at_most(f"Exploring and solving {what}, against icepool's one volley", seconds / icepool, target)
    yield Row(
        "Exploring and solving the Championship, peak memory", f"{megabytes:.0f} MB", "≤ 2,000 MB", megabytes <= 2000
    )

    races = {"target": 15}, {"win_by": 2}, {"start": (0, 3)}
    again = sum(explored(game.replace(**race)) is not explored(game) for race in races)
    yield Row("Another `target`, `win_by` or `start`: graphs explored again", str(again), "0", not again)
