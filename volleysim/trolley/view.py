"""What a side sees and may keep."""

from __future__ import annotations

from functools import cached_property, lru_cache
from itertools import combinations
from typing import Literal

from volleysim.phases.view import PhaseView
from volleysim.trolley.scoring import Hand

#: By side.
ROLES = "offense", "defense"
OFFENSE, DEFENSE = range(2)


class TrolleyView(PhaseView):
    """What one side sees when it chooses which dice to keep."""

    fields = ("role", "dice", "other_dice", "score", "other_score", "options")

    role: Literal["offense", "defense"]
    dice: Hand
    #: The side that declares first sees the other's roll. The other sees the dice that were kept.
    other_dice: Hand
    #: See `keeps`.
    options: tuple[Hand, ...]
    #: This round of re-rolling, and those after it.
    rerolls_left: int = 1

    # The accelerator's views give the fields above, and these follow from them.
    secret = False
    held = other_held = None

    @cached_property
    def side(self) -> int:  # type: ignore[override]
        return ROLES.index(self.role)

    @cached_property
    def decision(self) -> str:  # type: ignore[override]
        return ("declare", "answer")[self.side]


@lru_cache(maxsize=1 << 14)
def keeps(hand: Hand) -> tuple[Hand, ...]:
    """Every distinct choice of dice to keep: the most dice first, then in ascending order."""
    return tuple(dict.fromkeys(keep for size in range(len(hand), -1, -1) for keep in combinations(hand, size)))


def is_keep(view: TrolleyView) -> bool:
    """A house rule may ask for other choices too."""
    return "role" in view.fields and "dice" in view.fields and view.options == keeps(view.dice)


def view_of(role: str, dice: Hand, other_dice: Hand, score: int, other_score: int) -> TrolleyView:
    return TrolleyView(
        role=role, dice=dice, other_dice=other_dice, score=score, other_score=other_score, options=keeps(dice)
    )


def spell(dice: Hand) -> str:
    return " ".join(map(str, dice)) or "nothing"
