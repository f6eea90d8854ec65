"""One volley, exactly: what each keep is worth, the best keeps, and the chance of each outcome."""

from __future__ import annotations

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from volleysim.compiled.jit import inlined, kernel
from volleysim.core.policy import TIE
from volleysim.trolley.accelerator.tables.numbering import Side, tables_of
from volleysim.trolley.accelerator.tables.strategy import Plan
from volleysim.trolley.scoring import Volley

Floats = NDArray[np.float64]


class SideOptions(NamedTuple):
    """The part of a `Side` that the solver needs."""

    options: NDArray[np.uint16]
    counts: NDArray[np.int64]
    chances: Floats


class Volleyed(NamedTuple):
    """A volley as two plans play it."""

    offense: Plan
    defense: Plan
    #: Axis: outcome.
    chances: Floats


class Odds:
    """Answers questions about one volley. `worth` is always what each outcome is worth to offense."""

    def __init__(self, rules: Volley) -> None:
        self.tables = tables = tables_of(rules)
        self._offense, self._defense = (
            SideOptions(side.options, side.option_counts, side.chances) for side in (tables.offense, tables.defense)
        )
        self._certain = np.eye(tables.width)
        by_offense, by_defense = _rerolls(tables.offense), _rerolls(tables.defense)
        #: Axes: outcome, defense's keep, offense's keep.
        self.after_keeps = np.empty((len(tables.gains), len(tables.defense.keeps), len(tables.offense.keeps)))
        for outcome in range(len(tables.gains)):
            rerolled = _average((tables.outcomes == outcome).astype(np.float64), *by_offense)
            self.after_keeps[outcome] = _average(np.ascontiguousarray(rerolled.T), *by_defense)

    def keep_values(self, worth: Floats) -> Floats:
        """Axes: defense's keep, offense's keep."""
        return _weigh(self.after_keeps.reshape(len(worth), -1), worth).reshape(self.after_keeps.shape[1:])

    def best_defense(self, keep_values: Floats) -> tuple[Plan, Floats]:
        """The plan that concedes least, and what it concedes by offense's keep and defense's hand."""
        choices, values = _best_options(keep_values, self._defense, -1.0)
        return self._pure(np.ascontiguousarray(choices.T)), np.ascontiguousarray(values.T)

    def best_offense(self, values: Floats) -> Plan:
        """The plan that gains most, given values by offense's keep and defense's hand."""
        return self._pure(_best_options(values, self._offense, 1.0)[0])

    def best_play(self, worth: Floats, offense: Plan | None = None, defense: Plan | None = None) -> Volleyed:
        """The volley when each side that is not given a plan plays as well as it can.

        value(hands) = max over offense's keeps, of min over defense's keeps, of E[worth after the re-rolls]
        """
        keep_values = self.keep_values(worth)
        if defense is None:
            defense, values = self.best_defense(keep_values)
        else:
            values = _values_against(keep_values, self._defense, defense)
        return self.play(offense or self.best_offense(values), defense)

    def play(self, offense: Plan, defense: Plan) -> Volleyed:
        chances = _outcome_chances(self.after_keeps, self._offense, self._defense, offense, defense)
        return Volleyed(offense, defense, chances)

    def _pure(self, choices: NDArray[np.uint32]) -> Plan:
        return Plan(choices, self._certain, 0.0)


@lru_cache(maxsize=2)
def odds_of(rules: Volley) -> Odds:
    return Odds(rules)


def _rerolls(side: Side) -> tuple[NDArray[np.int64], NDArray[np.int64], Floats]:
    """Each keep, hand and chance with which a re-roll from that keep ends in that hand."""
    hand_count = len(side.hands)
    pairs = np.repeat(np.arange(len(side.keeps)) * hand_count, side.rolls) + side.finals
    distinct, counts = np.unique(pairs, return_counts=True)
    keeps, hands = np.divmod(distinct, hand_count)
    return keeps, hands, counts / side.rolls[keeps]


@kernel
def _average(by_hand: Floats, keeps: NDArray[np.int64], hands: NDArray[np.int64], chances: Floats) -> Floats:
    """Rows by final hand become rows by keep."""
    by_keep = np.zeros((keeps[-1] + 1, by_hand.shape[1]))
    for at in range(len(keeps)):
        total, row = by_keep[keeps[at]], by_hand[hands[at]]
        for column in range(len(total)):
            total[column] += chances[at] * row[column]
    return by_keep


@kernel
def _weigh(by_outcome: Floats, worth: Floats) -> Floats:
    values = np.zeros(by_outcome.shape[1])
    for outcome in range(len(worth)):
        for at in range(len(values)):
            values[at] += worth[outcome] * by_outcome[outcome, at]
    return values


@kernel
def _best_options(by_keep: Floats, side: SideOptions, sign: float) -> tuple[NDArray[np.uint32], Floats]:
    """For each hand and each column of `by_keep`: the first option within `TIE` of the best, and the best value."""
    columns = by_keep.shape[1]
    choices, values = np.zeros((len(side.counts), columns), np.uint32), np.empty((len(side.counts), columns))
    for hand in range(len(side.counts)):
        best, choice = values[hand], choices[hand]
        best[:] = -np.inf
        # Backwards, so that one pass leaves the first option of those that tie.
        for option in range(side.counts[hand] - 1, -1, -1):
            row = by_keep[side.options[hand, option]]
            for column in range(columns):
                value = sign * row[column]
                choice[column] = option if value >= best[column] - TIE else choice[column]
                best[column] = value if value > best[column] else best[column]
        for column in range(columns):
            best[column] *= sign
    return choices, values


@inlined
def _likely_options(plan: Plan, choice: Any, count: int) -> range:
    """The options that a choice may take; for a certain choice, just that one."""
    certain = plan.mistakes == 0 and choice < plan.mixes.shape[1]
    return range(np.int64(choice) if certain else 0, np.int64(choice) + 1 if certain else count)


@inlined
def _chance_of(plan: Plan, choice: Any, option: int, count: int) -> float:
    return (1 - plan.mistakes) * plan.mixes[choice, option] + plan.mistakes / count  # type: ignore[no-any-return]


@kernel
def _values_against(keep_values: Floats, side: SideOptions, defense: Plan) -> Floats:
    """Axes: offense's keep, defense's hand."""
    values = np.zeros(defense.choices.shape)
    for kept in range(len(values)):
        for hand in range(len(side.counts)):
            choice, count = defense.choices[kept, hand], side.counts[hand]
            for option in _likely_options(defense, choice, count):
                chance = _chance_of(defense, choice, option, count)
                values[kept, hand] += chance * keep_values[side.options[hand, option], kept]
    return values


@kernel
def _outcome_chances(
    after_keeps: Floats, attack: SideOptions, guard: SideOptions, offense: Plan, defense: Plan
) -> Floats:
    reach = np.zeros(defense.choices.shape)  # Axes: offense's keep, defense's hand.
    for hand in range(len(attack.counts)):
        for other in range(len(guard.counts)):
            choice, count = offense.choices[hand, other], attack.counts[hand]
            for option in _likely_options(offense, choice, count):
                chance = attack.chances[hand] * _chance_of(offense, choice, option, count)
                reach[attack.options[hand, option], other] += chance
    chances = np.zeros(len(after_keeps))
    for kept in range(len(reach)):
        for hand in range(len(guard.counts)):
            if reach[kept, hand] > 0:
                choice, count = defense.choices[kept, hand], guard.counts[hand]
                for option in _likely_options(defense, choice, count):
                    chance = reach[kept, hand] * guard.chances[hand] * _chance_of(defense, choice, option, count)
                    for outcome in range(len(chances)):
                        chances[outcome] += chance * after_keeps[outcome, guard.options[hand, option], kept]
    # Rounding in the sum would otherwise build up over a long match.
    total = chances.sum()
    for outcome in range(len(chances)):
        chances[outcome] /= total
    return chances
