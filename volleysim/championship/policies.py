"""The Championship's built-in policies."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

from volleysim.championship.skills import Play
from volleysim.championship.view import ChampionshipView, is_usual
from volleysim.core.checks import real, whole
from volleysim.core.errors import PolicyError
from volleysim.core.game import MAX_TARGET
from volleysim.core.policy import TIE, Optimal, Policy, Random

if TYPE_CHECKING:
    from volleysim.championship.rules import Championship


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


BUILT_INS: Mapping[Policy, str] = {
    Never(): "Picks the first cards, and never plays one.",
    Random(): "Picks at random, and takes a random option on each roll, holding included.",
    Eager(): "Picks at random, and plays a card at the first chance.",
    Clutch(): "Picks the strongest cards, and plays them once either side is within 2 points of the target.",
    Threshold(): "Picks the strongest cards, and plays one when it adds enough to the chance of winning the rally.",
    Optimal(): "Picks by the equilibrium, then minimax on the chance to win the set.",
}


class Appraisal(Protocol):
    """What cards add to the chance of winning one rally, against no cards."""

    def strength(self, skill: str) -> float: ...

    def gain(self, view: ChampionshipView, play: Play) -> float: ...


def by_habit(rules: Championship, worth: Appraisal, policy: Policy, view: ChampionshipView) -> Any:
    """How the four heuristics choose. Of a house rule's own choices they know nothing, and take the first."""
    if isinstance(policy, Never) or not is_usual(view):
        return view.options[0]
    if view.roll == "pick":
        if isinstance(policy, Eager):
            return dict.fromkeys(view.options, 1)
        uses = {skill.name: skill.uses for skill in rules.skills}
        return _first_best(
            view.options, [sum(uses[name] * worth.strength(name) for name in hand) for hand in view.options]
        )
    # A card that comes back is not worth saving.
    saves = rules.refresh == "never"
    if isinstance(policy, Clutch) and saves and max(view.score, view.other_score) < rules.target - policy.within:
        return view.options[0]
    if not isinstance(policy, Threshold):
        return view.options[1]
    gains = [0, *(worth.gain(view, play) for play in view.options[1:])]
    if saves and TIE < max(gains) <= policy.margin + TIE:
        to_go = max(rules.target - 1 - max(view.score, view.other_score), 0) / max(rules.target - 1, 1)
        if max(gains) <= policy.margin * to_go + TIE:
            return view.options[0]
    return _first_best(view.options, gains)


def _first_best(options: tuple[Any, ...], worth: list[float]) -> Any:
    return next(option for option, value in zip(options, worth, strict=True) if value >= max(worth) - TIE)
