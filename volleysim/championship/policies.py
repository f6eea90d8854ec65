"""The Championship's own heuristics. `volleysim.championship.exact.tabulate` turns them into tables."""

from __future__ import annotations

from dataclasses import dataclass

from volleysim.core.checks import real, whole
from volleysim.core.errors import PolicyError
from volleysim.core.game import MAX_TARGET
from volleysim.core.policy import Policy


@dataclass(frozen=True)
class Never(Policy):
    """Championship: picks the first cards, and never plays one."""


@dataclass(frozen=True)
class Eager(Policy):
    """Championship: picks at random, and plays a card at the first chance."""


@dataclass(frozen=True)
class Clutch(Policy):
    """Championship: picks the strongest cards, and holds them until either side is `within` points of the target."""

    within: int = 2

    def __post_init__(self) -> None:
        object.__setattr__(self, "within", whole("within", self.within, 1, MAX_TARGET, PolicyError))


@dataclass(frozen=True)
class Threshold(Policy):
    """Championship: picks the strongest cards, and plays one when it adds enough to the chance of winning the rally.

    Enough is more than `margin` at 0-0. That falls evenly with the leader's score, to nothing at set point.
    """

    margin: float = 0.5

    def __post_init__(self) -> None:
        object.__setattr__(self, "margin", real("margin", self.margin, 0, 1, PolicyError))
