"""The rules as arrays: every hand, keep and outcome gets a number. Kernels and solvers both start from these."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from volleysim.compiled.splitmix import WORD_CAPACITY
from volleysim.core.progress import Progress
from volleysim.trolley.scoring import Hand, Volley, hands
from volleysim.trolley.view import keeps


@dataclass(frozen=True, eq=False)
class Side:
    """One side's dice. Keeps are numbered with the whole hands first, so a hand's number is also its keep's."""

    hands: list[Hand]
    keeps: list[Hand]
    numbers: dict[Hand, int]
    #: Axes: hand, option. The option's keep. Spare places repeat the first option.
    options: NDArray[np.uint16]
    #: Axis: hand.
    option_counts: NDArray[np.int64]
    #: For each keep in turn, the hand that each ordered roll of the other dice ends in.
    finals: NDArray[np.uint16]
    #: Axis: keep. Where its run in `finals` starts, and how long that is.
    starts: NDArray[np.int64]
    rolls: NDArray[np.int64]
    #: Axis: hand. Its chance on the first roll.
    chances: NDArray[np.float64]

    @property
    def first_roll(self) -> NDArray[np.uint16]:
        """The hand that each ordered roll makes. Keeping nothing is the last keep."""
        return self.finals[self.starts[-1] :]


@dataclass(frozen=True, eq=False)
class Tables:
    offense: Side
    defense: Side
    #: Axes: offense's hand, defense's hand.
    outcomes: NDArray[np.uint8]
    #: Axis: outcome.
    gains: NDArray[np.int64]
    two_words: bool

    @property
    def width(self) -> int:
        """The most options that any decision has."""
        return max(len(self.offense.options[0]), len(self.defense.options[0]))


def needs_two_words(rules: Volley) -> bool:
    """Whether the dice are too many for one random word to serve both the roll and the re-roll."""
    return bool(rules.sides ** (2 * (rules.offense_dice + rules.defense_dice)) > WORD_CAPACITY)


@lru_cache(maxsize=8)
def tables_of(rules: Volley) -> Tables:
    offense, defense = _side(rules.offense_dice, rules.sides), _side(rules.defense_dice, rules.sides)
    outcomes = []
    with Progress(None, len(offense.hands), "Scoring the dice", "hands") as bar:
        for attack in offense.hands:
            outcomes.append([rules.outcome(attack, guard) for guard in defense.hands])
            bar.advance()
    return Tables(
        offense, defense, np.array(outcomes, np.uint8), np.array(rules.gains, np.int64), needs_two_words(rules)
    )


@lru_cache(maxsize=8)
def _side(count: int, sides: int) -> Side:
    by_size = [hands(size, sides) for size in range(count, -1, -1)]
    whole_hands, all_keeps = by_size[0], [keep for group in by_size for keep in group]
    numbers = {keep: number for number, keep in enumerate(all_keeps)}

    # A code counts each face in a digit of its own, so dice that join simply add their codes.
    # Low faces take the high digits, which makes the negated codes ascend with the hands.
    face_codes = -((count + 1) ** np.arange(sides, dtype=np.int64)[::-1])
    codes = [face_codes[np.array(group, np.int64) - 1].sum(axis=1) for group in by_size]
    fresh, finals = np.zeros(1, np.int64), []
    for kept in codes:
        finals.append(np.searchsorted(codes[0], np.add.outer(kept, fresh).ravel()).astype(np.uint16))
        if kept is not codes[-1]:
            fresh = np.add.outer(fresh, face_codes).ravel()

    choices = [[numbers[keep] for keep in keeps(hand)] for hand in whole_hands]
    width = max(map(len, choices))
    rolls = np.array([sides ** (count - len(keep)) for keep in all_keeps], np.int64)
    return Side(
        whole_hands,
        all_keeps,
        numbers,
        options=np.array([row + row[:1] * (width - len(row)) for row in choices], np.uint16),
        option_counts=np.array([len(row) for row in choices], np.int64),
        finals=np.concatenate(finals),
        starts=np.cumsum(rolls) - rolls,
        rolls=rolls,
        chances=np.bincount(finals[-1]) / sides**count,
    )
