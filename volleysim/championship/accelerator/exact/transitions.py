"""A rally as matrices, for the exact methods: the chance that each option leads from each value to each other.

A node is a cell, or a place where the ball lands after an exchange. Nodes are those of the receiving side's exchange.
"""

from __future__ import annotations

from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from volleysim.championship.accelerator.exact.products import product
from volleysim.championship.accelerator.tables.numbering import Cases
from volleysim.championship.rolls import ROLLS, Stage, boosted, rolled
from volleysim.championship.skills import Effect

RECEPTION, SERVE = Stage("reception"), Stage("serve")


class Move(NamedTuple):
    stage: Stage
    #: The nodes that it leads from, and to.
    source: slice
    target: slice
    #: Axes: source, target.
    chances: NDArray[np.float64]
    #: Whether the first of its targets is a lost rally.
    can_fail: bool


class Moves:
    def __init__(self, cases: Cases) -> None:
        self.cases, rules = cases, cases.rules
        #: The highest ball, and the highest that comes up while no card is played.
        self.top, self.plain_top = cases.top["reception"], max(rules.reception_dice * rules.sides - 3, rules.sides)
        self.serve, self.reception = cases.origin[SERVE], cases.origin[RECEPTION]
        #: The node of value 0 after the last roll: where a ball at 0 or below is lost, and where it comes back.
        self.over = cases.cell_count
        self.blocked = self.over + 2 * self.top + 1
        self.returns = rules.block == "return"
        self.node_count = self.blocked + self.top + 1
        #: The nodes that stand for a lost rally.
        self.lost = [origin for stage, origin in cases.origin.items() if cases.values(stage.roll).start] + [self.over]
        #: The stages on which a card can be played.
        self.decisions = [stage for stage in cases.origin if cases.plays[stage.roll]]
        self._cards: dict[tuple[Stage, int], Move] = {}

    @cached_property
    def holds(self) -> list[Move]:
        """Playing no card, on each stage in order of play."""
        return [self.work_out(stage, None, self.cases.top[stage.roll]) for stage in self.cases.origin]

    def card(self, stage: Stage, number: int) -> Move:
        """Playing the card that a table's `number` stands for. It is worked out when first needed."""
        if (stage, number) not in self._cards:
            effect = self.cases.plays[stage.roll][number - 1].effect
            self._cards[stage, number] = self.work_out(stage, effect, self.cases.top[stage.roll])
        return self._cards[stage, number]

    @cached_property
    def loop(self) -> list[Move]:
        """The holds from reception to block, cut down to the values that can go round and round with no card played."""
        most = self.cases.rules.reception_dice * self.cases.rules.sides
        tops = self.plain_top, most, max(most - 1, 1), max(most - 2, 1)
        return [self.work_out(Stage(roll), None, top) for roll, top in zip(ROLLS[1:], tops, strict=True)]

    def work_out(self, stage: Stage, effect: Effect | None, top: int) -> Move:
        cases, rules, roll = self.cases, self.cases.rules, stage.roll
        values = np.arange(cases.values(roll).start, top + 1)
        boosts, boost_chances = _totals(rules.black_die, effect.black_dice if effect else 0)
        totals, total_chances = _totals(range(1, rules.sides + 1), rules.reception_dice if roll == "reception" else 1)
        ready, to_ready = _spread(
            boosted(roll, values[:, None], boosts + (effect.bonus if effect else 0)), boost_chances
        )

        following = stage.skipping(effect.skips if effect else ()).following()
        comes_back = roll == "block" and self.returns
        after = rolled(roll, ready[:, None], totals)
        after, to_after = _spread(after if comes_back else after.clip(0), total_chances)
        zero = self.blocked if comes_back else cases.origin[following] if following else self.over
        source = slice(cases.origin[stage] + int(values[0]), cases.origin[stage] + top + 1)
        target = slice(zero + int(after[0]), zero + int(after[-1]) + 1)
        chances = product(to_ready, to_after)
        return Move(stage, source, target, chances, target.start in self.lost)


moves_of = lru_cache(maxsize=2)(Moves)


def _totals(faces: range | tuple[int, ...], dice: int) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """The totals that some like dice can show, and the chance of each."""
    die = np.bincount(np.array(faces) - min(faces))
    ways: NDArray[np.floating] = np.ones(1)
    for _ in range(dice):
        ways = np.convolve(ways, die)
    return dice * min(faces) + np.arange(len(ways)), (ways / ways.sum()).astype(np.float64)


def _spread(reached: NDArray[np.int64], chances: NDArray[np.float64]) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """From the value that each row reaches on each throw: every value between, and each row's chance of it."""
    values = np.arange(reached.min(), reached.max() + 1)
    matrix = np.zeros((len(reached), len(values)))
    np.add.at(matrix, (np.arange(len(reached))[:, None], reached - values[0]), chances)
    return values, matrix
