"""The five rolls of a rally, and what each does to the value. Engines and solvers all take their sums from here."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, Literal, NamedTuple, TypeAlias, get_args

import numpy as np
from numpy.typing import NDArray

Roll: TypeAlias = Literal["serve", "reception", "pass", "attack", "block"]
ROLLS: tuple[Roll, ...] = get_args(Roll)
#: The rolls that the side with the ball coming at it makes. The other side serves and blocks.
RECEIVERS_ROLLS: tuple[Roll, ...] = ("reception", "pass", "attack")
#: The event of losing the rally on each roll.
FAILURES = {"reception": "failed_reception", "pass": "failed_pass", "attack": "failed_attack", "block": "blocked"}
#: The events besides the skills, by the reading of `block`. The kernels count the first six, in this order.
EVENTS = {
    "return": ("failed_reception", "failed_pass", "failed_attack", "block_return", "exchange", "server_won"),
    "point": ("failed_reception", "failed_pass", "failed_attack", "blocked", "exchange", "server_won", "block_return"),
}


class Stage(NamedTuple):
    """A roll, with the later rolls of this exchange that cards have already skipped."""

    roll: Roll
    skips: tuple[Roll, ...] = ()

    def skipping(self, rolls: tuple[Roll, ...]) -> Stage:
        return _stage(self.roll, (*self.skips, *rolls))

    def following(self) -> Stage | None:
        """The next roll of the exchange, if there is one."""
        for roll in later_rolls(self.roll):
            if roll not in self.skips:
                return Stage(roll, tuple(skip for skip in self.skips if skip in later_rolls(roll)))
        return None


@lru_cache(maxsize=1024)
def _stage(roll: Roll, skips: tuple[Roll, ...]) -> Stage:
    """Exploring asks for the same few a great many times, and knows the very same object soonest."""
    return Stage(roll, tuple(later for later in ROLLS if later in skips))


def later_rolls(roll: Roll) -> tuple[Roll, ...]:
    return ROLLS[ROLLS.index(roll) + 1 :]


def roller(roll: Roll, receiver: int) -> int:
    """The seat that makes a roll, and may play a card on it."""
    return receiver if roll in RECEIVERS_ROLLS else 1 - receiver


def boosted(roll: Roll, value: Any, boost: Any) -> Any:
    """The value so far, moved in the roller's favour by a card. On a reception that value is the ball."""
    return value - boost if roll in ("reception", "block") else value + boost


def rolled(roll: Roll, value: Any, total: Any) -> Any:
    """The value after the ordinary dice, which show `total`. A serve starts from 0."""
    if roll == "serve":
        return value + total
    return total - value if roll == "reception" else value - total


@lru_cache(maxsize=32)
def totals(faces: Sequence[int], count: int) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """Each total of `count` dice, and its chance."""
    ways: NDArray[np.floating] = np.ones(1)
    for _ in range(count):
        ways = np.convolve(ways, np.bincount(np.subtract(faces, min(faces))))
    return count * min(faces) + np.arange(len(ways)), (ways / ways.sum()).astype(np.float64)
