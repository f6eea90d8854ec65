"""A rally as sparse matrices, for the exact methods.

A seat has a *node* for each cell in which it rolls, and then one for each roll that can stop its exchange. The first
seat's nodes come first. Holding leads from node to node. Playing a card leads to a *throw* in the position that the
card leaves, and that leads to nodes. Cards with the same effect share their throws.
"""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from volleysim.championship.accelerator.exact.sweeps import PLAY, Floats, Indexes, Matrix
from volleysim.championship.accelerator.tables.numbering import Cases
from volleysim.championship.rolls import FAILURES, ROLLS, Stage, boosted, rolled, roller, totals
from volleysim.championship.skills import Effect

RECEPTION, SERVE = Stage("reception"), Stage("serve")


class _Edges(NamedTuple):
    rows: Indexes
    nodes: Indexes
    chances: Floats


class Transitions:
    def __init__(self, cases: Cases) -> None:
        self.cases, rules = cases, cases.rules
        self._size = cases.cell_count + len(FAILURES)
        self.node_count, firsts = 2 * self._size, np.array([0, self._size])
        self.receptions = np.concatenate([self._nodes(seat, RECEPTION) for seat in range(2)])
        #: These four are by seat. The stops count the first four events. Each is a loss, but a block that comes back.
        self.cells = [slice(first, first + cases.cell_count) for first in firsts]
        self.serves = firsts + cases.origin[SERVE]
        self.stops = firsts[:, None] + np.arange(cases.cell_count, self._size)
        self.losses = self.stops[:, :-1] if rules.block == "return" else self.stops

        holds, throws, plays, self.throw_count = [], [], [], 0
        for stage in cases.origin:
            cells = range(cases.cell_count)[cases.cells(stage)]
            holds += self._edges(stage, Effect(roll=stage.roll, black_dice=0), cells.start)
            first_throws: dict[Effect, int] = {}
            for number, (name, effect) in enumerate(cases.plays[stage.roll], 1):
                if effect not in first_throws:
                    first_throws[effect] = self.throw_count
                    throws += self._edges(stage, effect, self.throw_count)
                    self.throw_count += len(cells)
                plays.append((number, cases.skills.index(name), len(cells), cells.start, first_throws[effect]))
        self.plays = np.array(plays, PLAY)
        #: Axes: node, the next node.
        self.holds = self._for_both_seats(holds, self._size)
        #: Axes: throw (the first seat's, then the second's), node.
        self.throws = self._for_both_seats(throws, self.throw_count)

        # With no card played the ball goes round and round, but only through low values.
        most = rules.reception_dice * rules.sides
        counts = {"block": most - 2, "attack": most - 1, "pass": most, "reception": 1 + max(most - 3, rules.sides)}
        runs = [
            self._nodes(roller(roll, receiver), Stage(roll))[: max(counts[roll], 1)]
            for receiver in range(2)
            for roll in reversed(ROLLS[1:])
        ]
        #: Those nodes, from the block back to the reception, and again with the other seat receiving.
        self.loop = np.concatenate(runs)
        #: All that one sweep of the loop hands the next, when it goes forward and when it goes backward.
        self.blocks, self.balls = np.concatenate(runs[::4]), np.concatenate(runs[3::4])
        stages = [RECEPTION, *(stage for stage in reversed(cases.origin) if stage != RECEPTION)]
        every = np.concatenate([self._nodes(seat, stage) for stage in stages for seat in range(2)])
        #: The other cells' nodes, each after all that it leads to.
        self.rest = every[~np.isin(every, self.loop)]

    def _nodes(self, seat: int, stage: Stage) -> Indexes:
        return seat * self._size + np.arange(self._size, dtype=np.int64)[self.cases.cells(stage)]

    def _edges(self, stage: Stage, effect: Effect, first_row: int) -> list[_Edges]:
        """The first seat's roll with this effect, in a row for each value."""
        cases, rules, roll = self.cases, self.cases.rules, stage.roll
        blacks, black_chances = totals(rules.black_die, effect.black_dice)
        dice, dice_chances = totals(range(1, rules.sides + 1), rules.reception_dice if roll == "reception" else 1)
        # What the dice do to a value is the same for every value.
        moved = rolled(roll, boosted(roll, 0, blacks[:, None] + effect.bonus), dice)
        changes, which = np.unique(moved.ravel(), return_inverse=True)
        change_chances = np.bincount(which, np.outer(black_chances, dice_chances).ravel()).astype(np.float64)
        rows, change = np.indices((len(cases.values(roll)), len(changes))).reshape(2, -1)
        after = rolled(roll, rows + cases.values(roll).start, 0) + changes[change]
        rows, chances = first_row + rows, change_chances[change]

        # Whoever would roll if the first seat received is the receiver when the first seat rolls.
        receiver, following = roller(roll, 0), stage.skipping(effect.skips).following()
        next_seat = roller(following.roll, receiver) if following else 1 - receiver
        onward = next_seat * self._size + cases.origin[following or RECEPTION] + after.clip(0)
        if roll == "serve":
            return [_Edges(rows, onward, chances)]
        stopped, stop = after <= 0, self.stops[receiver, list(FAILURES).index(roll)]
        edges = [_Edges(rows, np.where(stopped, stop, onward), chances)]
        if roll == "block" and rules.block == "return":
            returned = receiver * self._size + cases.origin[RECEPTION] - after[stopped]
            edges.append(_Edges(rows[stopped], returned, chances[stopped]))
        return edges

    def _for_both_seats(self, edges: list[_Edges], height: int) -> Matrix:
        nothing = _Edges(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0))
        rows, nodes, chances = map(np.concatenate, zip(nothing, *edges, strict=True))
        rows, nodes = np.append(rows, height + rows), np.append(nodes, (self._size + nodes) % self.node_count)
        return _matrix(rows, nodes, np.tile(chances, 2), 2 * height)

    def backwards(self, matrix: Matrix) -> Matrix:
        """The transpose of `holds` or `throws`: what leads to each node."""
        rows = np.repeat(np.arange(len(matrix.starts) - 1), np.diff(matrix.starts))
        return _matrix(matrix.columns, rows, matrix.weights, self.node_count)


transitions_of = lru_cache(maxsize=2)(Transitions)


def _matrix(rows: Indexes, columns: Indexes, weights: Floats, height: int) -> Matrix:
    """Weights in the same place are added up."""
    width = columns.max(initial=0) + 1
    places, which = np.unique(rows * width + columns, return_inverse=True)
    starts = np.searchsorted(places, width * np.arange(height + 1))
    return Matrix(starts, places % width, np.bincount(which, weights).astype(np.float64))
