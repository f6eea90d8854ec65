"""Exploring and solving on the derived engine, with the accelerators off, each in a fresh process."""

import peers
from measuring import Row, at_most, best_times, in_a_fresh_process

RULES = """
from benchmarks import second_edition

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

class Penalty(vs.Trolley):
    def settle(self, table, offense, defense):
        if self.outcome(offense, defense)[0] != "derail":
            return super().settle(offense, defense)
        table.end_round(-1)
        table.swap()
        return self.volley()

vs.solve(Championship(sides=2, target=1, hand_size=1))
"""


def rows():
    icepool = best_times({"icepool": peers.icepool_minimax}, rounds=2)["icepool"]
    for what, rules, target, rounds in (
        ("Trolley", "Trolley()", 4, 1),
        ("Trolley with a phase that reads the score", "Comeback()", 8, 1),
        ("Trolley with two re-rolls", "Trolley(rerolls=2)", 5, 1),
        ("Trolley where a derail costs a point", "Penalty()", 15, 1),
        ("the Championship with the pick", "Championship()", 5, 2),
        ("the Championship with eight cards and the pick", "second_edition.GAME", 250, 1),
    ):
        seconds, megabytes = in_a_fresh_process(RULES, f"vs.solve({rules})", rounds)
        yield at_most(f"Exploring and solving {what}, against icepool's one volley", seconds / icepool, target)
    yield Row("The same, peak memory", f"{megabytes:,.0f} MB", "< 3,000 MB", megabytes < 3000)
