"""Trolley Volley's own heuristics. `volleysim.trolley.exact.tabulate` turns them into tables."""

from __future__ import annotations

from dataclasses import dataclass

from volleysim.core.policy import Policy
from volleysim.trolley.scoring import Hand, Volley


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
