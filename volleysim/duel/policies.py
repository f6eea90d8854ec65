"""Duel's own policies. `Random` and `Greedy` are shared with the other games."""

from __future__ import annotations

from dataclasses import dataclass, fields

from volleysim.core.checks import real, whole
from volleysim.core.errors import PolicyError
from volleysim.core.policy import Policy

MAX_WEIGHT = 100
MAX_BUDGET = 1_000_000


@dataclass(frozen=True, kw_only=True)
class Tactician(Policy):
    """Drafts for roles, substitutes for the rotation, looks through the rally, and prices its cards by the score.

    Each weight runs from 0 to 100, and 1 is the tuned value.
    """

    #: How much each skill counts when it drafts, lines up and substitutes.
    serving: float = 1.0
    passing: float = 1.0
    setting: float = 1.0
    hitting: float = 1.0
    blocking: float = 1.0
    #: How much a card must gain before it is spent. At 0 any gain will do.
    thrift: float = 1.0
    #: How much it cares about an injury, when it plays Ouch and when it keeps a No Way for one.
    injury: float = 1.0

    def __post_init__(self) -> None:
        for weight in fields(self):
            checked = real(f"Tactician's {weight.name}", getattr(self, weight.name), 0, MAX_WEIGHT, PolicyError)
            object.__setattr__(self, weight.name, checked)


@dataclass(frozen=True)
class Search(Policy):
    """Tries its options in rollouts, and leaves the tactician's choice only for one that does clearly better."""

    #: The most rollouts for one decision.
    budget: int = 1000

    def __post_init__(self) -> None:
        object.__setattr__(self, "budget", whole("Search's budget", self.budget, 1, MAX_BUDGET, PolicyError))
