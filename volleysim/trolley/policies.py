"""Trolley Volley's built-in policies."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache, partial
from math import comb, prod

import numpy as np

from volleysim.core.policy import Greedy, Optimal, Policy, Random
from volleysim.phases.view import RoundGoal, net_points
from volleysim.trolley.scoring import Hand, Volley
from volleysim.trolley.view import TrolleyView, is_keep, keeps


@dataclass(frozen=True)
class Stay(Policy):
    """Trolley Volley: never re-rolls."""


@dataclass(frozen=True)
class Rulebook(Policy):
    """Trolley Volley: our reading of the published advice."""


@dataclass(frozen=True)
class Safe(Policy):
    """Trolley Volley: minimax on the chance that offense scores at all."""


@dataclass(frozen=True)
class ExpectedPoints(Policy):
    """Trolley Volley: minimax on the volley's expected points."""


BUILT_INS: Mapping[Policy, str] = {
    Random(): "Keeps each die on a coin flip.",
    Stay(): "Never re-rolls.",
    Rulebook(): "Follows the published advice: offense keeps its best run, defense keeps dice that pair.",
    Greedy(): "Plays for expected points, as if the other side kept every die that is still on the table.",
    Safe(): "Minimax on the chance that offense scores at all.",
    ExpectedPoints(): "Minimax on the volley's expected points.",
    Optimal(): "Minimax on the chance to win the match, at this score.",
}
#: Those that weigh a whole volley. What defense scores counts against offense, and the first option keeps every die.
GOALS = {
    Greedy(): RoundGoal(net_points, against_first_options=True),
    Safe(): RoundGoal(lambda points, other_points: (1 + np.sign(points - other_points)) / 2),
    ExpectedPoints(): RoundGoal(net_points),
}


def behaviour(rules: Volley, policy: Policy) -> Callable[[TrolleyView], object] | RoundGoal | None:
    """How a built-in heuristic plays. None for any other policy."""
    return partial(_by_habit, rules, policy) if isinstance(policy, Random | Stay | Rulebook) else GOALS.get(policy)


def _by_habit(rules: Volley, policy: Policy, view: TrolleyView) -> object:
    """How `random`, `stay` and `rulebook` choose. They know nothing of a house rule's own choices."""
    if isinstance(policy, Random):
        return (
            dict(zip(view.options, coin_flips(view.dice), strict=True))
            if is_keep(view)
            else dict.fromkeys(view.options, 1)
        )
    if isinstance(policy, Stay) or not is_keep(view):
        return view.options[0]
    if view.role == "offense":
        return rulebook_offense(rules, view.dice, view.other_dice)
    return rulebook_defense(view.dice, view.other_dice)


@lru_cache(maxsize=1 << 14)
def coin_flips(dice: Hand) -> tuple[float, ...]:
    """The chance of each keep when every die is kept on a coin flip."""
    counts = Counter(dice)
    ways = (prod(comb(count, keep.count(face)) for face, count in counts.items()) for keep in keeps(dice))
    return tuple(way / 2 ** len(dice) for way in ways)


def rulebook_offense(rules: Volley, dice: Hand, defense: Hand) -> Hand:
    """Keep one die of each face in the longest run, and re-roll pairs, strays and dice that would derail."""
    runs: list[list[int]] = []
    for face in sorted(set(dice)):
        if defense.count(face) and defense.count(face) + 1 >= rules.derail_count:
            continue
        if runs and runs[-1][-1] == face - 1:
            runs[-1].append(face)
        else:
            runs.append([face])

    def promise(run: list[int]) -> tuple[int, bool, int]:
        meets_defense = any(run[0] - 1 <= face <= run[-1] + 1 for face in defense)
        return len(run), meets_defense, -abs(run[0] + run[-1] - rules.sides - 1)

    return tuple(max(runs, key=promise, default=[]))


def rulebook_defense(dice: Hand, kept: Hand) -> Hand:
    """Keep each die that pairs another on the table."""
    return tuple(face for face in dice if (dice + kept).count(face) > 1)
