"""Duel's own policies. `Random` and `Greedy` are shared with the other games."""

from __future__ import annotations

from dataclasses import dataclass

from volleysim.core import upward
from volleysim.core.checks import real, whole
from volleysim.core.errors import PolicyError
from volleysim.core.executors import ExecutorLike
from volleysim.core.game import Game
from volleysim.core.policy import Greedy, Policy, Random

MAX_WEIGHT = 100
MAX_BUDGET = 1_000_000
MIN_EFFORT, MAX_EFFORT = 0.01, 100
#: A coach is so many trainings that know nothing of each other. They share its matches, and so show their own luck.
TRAININGS = 8
_TUNED = 1.0


@dataclass(frozen=True, kw_only=True)
class Tactician(Policy):
    """Drafts for roles, substitutes for the rotation, looks through the rally, and prices its cards by the score.

    Each weight runs from 0 to 100, and 1 is the tuned value.
    """

    #: How much each skill counts when it drafts, lines up and substitutes.
    serving: float = _TUNED
    passing: float = _TUNED
    setting: float = _TUNED
    hitting: float = _TUNED
    blocking: float = _TUNED
    #: How much a card must gain before it is spent. At 0 any gain will do.
    thrift: float = _TUNED
    #: How much it cares about an injury, when it plays Ouch and when it keeps a No Way for one.
    injury: float = _TUNED

    def __post_init__(self) -> None:
        for name, weight in vars(self).items():
            if weight is not _TUNED:  # A function may make a tactician for every decision, so the usual one is quick.
                object.__setattr__(self, name, real(f"Tactician's {name}", weight, 0, MAX_WEIGHT, PolicyError))


@dataclass(frozen=True)
class Search(Policy):
    """Tries its options in rollouts, and leaves the tactician's choice only for one that does clearly better."""

    #: The most rollouts for one decision.
    budget: int = 1000

    def __post_init__(self) -> None:
        object.__setattr__(self, "budget", whole("Search's budget", self.budget, 1, MAX_BUDGET, PolicyError))


@dataclass(frozen=True)
class Coach(Policy):
    """Learns the rules and the roster at hand by self-play, once, and keeps what it learned on disk."""

    #: How much it practises, from 0.01 to 100. At 1 that is about 90,000 matches of the published rules.
    effort: float = 1
    #: Another seed practises on other dice. The intervals cover how far that moves a figure.
    seed: int = 0

    def __post_init__(self) -> None:
        effort = real("Coach's effort", self.effort, MIN_EFFORT, MAX_EFFORT, PolicyError)
        object.__setattr__(self, "effort", int(effort) if effort.is_integer() else effort)
        object.__setattr__(self, "seed", whole("Coach's seed", self.seed, 0, 2**128, PolicyError))

    @property
    def reusable(self) -> bool:
        return False  # Each set of rules has its own.

    def retrained(self, seed: int) -> Coach:
        return Coach(self.effort, seed)

    def train(
        self, game: Game, *, threads: int | None = None, executor: ExecutorLike = None, progress: bool | None = None
    ) -> Policy:
        """The coach for these rules. Any call that is given a `Coach` does this; call it to choose where it runs.

        The options are those of `simulate`, and the result does not depend on them.
        """
        return upward.trained_coach(game, self, threads, executor, progress)


BUILT_INS = {
    Random(): "Takes any legal option.",
    Greedy(): "Drafts by total strength, takes the best contest, and spends any card that turns one.",
    Tactician(): "Drafts for roles, looks through the rally, and prices its cards by the score.",
    Coach(): "Learns the roster by self-play, in a few seconds, and plans against the very team that it meets.",
    Search(): "Improves on tactician by rollouts over the cards that it cannot see. Slow.",
}
