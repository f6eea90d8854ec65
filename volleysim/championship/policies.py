"""The Championship's built-in policies."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from volleysim.championship.appraisal import Appraisal, appraisal_of
from volleysim.championship.rolls import Stage
from volleysim.championship.skills import Play, Skill
from volleysim.championship.view import ChampionshipView, is_usual
from volleysim.core.checks import real, whole
from volleysim.core.errors import PolicyError
from volleysim.core.game import MAX_TARGET
from volleysim.core.policy import TIE, Optimal, Policy, Random


class _Fields(Protocol):
    """Those of the Championship's fields that the heuristics read."""

    target: int | None
    win_by: int
    sides: int
    reception_dice: int
    black_die: tuple[int, ...]
    skills: tuple[Skill, ...]
    block: Literal["return", "point"]
    refresh: Literal["never", "rally"]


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


class Habit(NamedTuple):
    """How any of the four heuristics plays: it picks the strongest hand, and plays the card that gains most."""

    #: Of a card, by its name. None picks at random.
    strength: Callable[[str], float] | None
    #: Of a play on a roll, at the value so far.
    gain: Callable[[Stage, int, Play], float]
    #: A gain must be above the margin. There is one for each score of the leader, or one for all.
    margins: NDArray[np.float64]

    def __call__(self, view: ChampionshipView) -> object:
        """Of a house rule's own choices it knows nothing, and takes the first option."""
        if not is_usual(view):
            return view.options[0]
        if view.roll == "pick":
            if self.strength is None:
                return dict.fromkeys(view.options, 1)
            return _first_best(view.options, [sum(map(self.strength, hand)) for hand in view.options])
        gains = [0, *(self.gain(Stage(view.roll, view.skips), view.value or 0, play) for play in view.options[1:])]
        margin = self.margins.min()
        if margin + TIE < max(gains) <= self.margins.max() + TIE:  # Reading the score multiplies the cases.
            margin = self.margins.take(max(view.score, view.other_score), mode="clip")
        return _first_best(view.options, gains) if max(gains) > margin + TIE else view.options[0]


def habit_of(game: _Fields, policy: Policy) -> Habit | None:
    """None for any policy but the four heuristics."""
    if isinstance(policy, Never):
        return Habit(lambda card: 0, _any_play, np.array([np.inf]))
    if isinstance(policy, Eager):
        return Habit(None, _any_play, np.zeros(1))
    if not isinstance(policy, Clutch | Threshold):
        return None
    appraisal, skills = appraised(game), {skill.name: skill for skill in game.skills}

    def strength(card: str) -> float:
        return skills[card].uses * appraisal.strength(skills[card].effects)

    def gain(stage: Stage, value: int, play: Play) -> float:
        return appraisal.gain(stage, value, play.effect)

    return Habit(strength, gain if isinstance(policy, Threshold) else _any_play, _margins(game, policy))


def appraised(game: _Fields) -> Appraisal:
    black, effects = max(map(abs, game.black_die)), (effect for skill in game.skills for effect in skill.effects)
    boost = max((abs(effect.bonus) + effect.black_dice * black for effect in effects), default=0)
    return appraisal_of(game.sides, game.reception_dice, game.black_die, game.block, boost)


def _margins(game: _Fields, policy: Clutch | Threshold) -> NDArray[np.float64]:
    # A card that comes back is not worth saving, and without a target there is no set point to save it for.
    if game.refresh == "rally" or not game.target:
        return np.zeros(1)
    leader = np.arange(game.target + game.win_by - 1)
    if isinstance(policy, Clutch):
        return np.where(leader >= game.target - policy.within, 0, np.inf)
    to_go: NDArray[np.float64] = np.maximum(game.target - 1 - leader, 0).astype(np.float64)
    return policy.margin * to_go / float(max(game.target - 1, 1))


def _any_play(stage: Stage, value: int, play: Play) -> float:
    """Every play gains alike, so the first is taken."""
    return 1


def _first_best(options: Sequence[object], worth: Sequence[float]) -> object:
    return next(option for option, value in zip(options, worth, strict=True) if value >= max(worth) - TIE)
