"""What the final dice of a volley are worth."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations_with_replacement
from typing import TypeAlias

#: Faces in ascending order.
Hand: TypeAlias = tuple[int, ...]

#: The first two outcomes. One follows for each length in `points`.
DERAIL, NO_TROLLEY = 0, 1


@dataclass(frozen=True)
class Volley:
    """The rules of one volley. Variants that differ only in `target` or `start` share it, and so share its tables."""

    offense_dice: int
    defense_dice: int
    sides: int
    #: By ascending length.
    points: Mapping[int, int]
    derail_count: int
    link: str

    @cached_property
    def outcomes(self) -> tuple[str, ...]:
        return ("derail", "no_trolley", *(f"trolley_{length}" for length in self.points))

    @cached_property
    def gains(self) -> tuple[int, ...]:
        """What each outcome scores."""
        return (0, 0, *self.points.values())

    def outcome(self, offense: Hand, defense: Hand) -> int:
        if self.derailed(offense, defense):
            return DERAIL
        run = self.best_trolley(offense, defense)
        return self.outcomes.index(f"trolley_{len(run)}") if run else NO_TROLLEY

    def derailed(self, offense: Hand, defense: Hand) -> bool:
        table = offense + defense
        return any(table.count(face) >= self.derail_count for face in defense)

    def best_trolley(self, offense: Hand, defense: Hand) -> range | None:
        """The best-paying trolley; the longer of two that pay the same."""
        return max(self.trolleys(offense, defense), key=lambda run: (self.points[len(run)], len(run)), default=None)

    def trolleys(self, offense: Hand, defense: Hand) -> Iterator[range]:
        """Every run of a listed length that makes use of a defense die."""
        shown = {*offense, *defense}
        links = set(defense) if self.link == "shown" else set(defense) - set(offense)
        for low in sorted(shown):
            high = low
            while high in shown:
                high += 1
                if high - low in self.points and not links.isdisjoint(range(low, high)):
                    yield range(low, high)

    def why_nobody_scores(
        self, offense_die: Sequence[int], defense_die: Sequence[int], defense_gains: Sequence[int]
    ) -> str:
        """The reason that no dice can score, or nothing if some can. `defense_gains` are by outcome.

        A re-roll may always repeat the faces that it replaced. So if any dice score, every pair of policies finishes.
        """
        longest = min(len({*offense_die, *defense_die}), self.offense_dice + self.defense_dice)
        if self.derail_count == 1 and not defense_gains[DERAIL]:
            return "with derail_count=1 every defense die derails. Make it 2 or more"
        if not any(defense_gains) and not any(pay and length <= longest for length, pay in self.points.items()):
            return f"points pays for no run that these dice can make; their longest is {longest}"
        offenses, defenses = (
            list(combinations_with_replacement(sorted(set(die)), count))
            for die, count in ((offense_die, self.offense_dice), (defense_die, self.defense_dice))
        )
        offenses.sort(key=lambda hand: -len(set(hand)))  # Varied hands score soonest.
        gains = (*defense_gains, *self.points.values())
        if not any(gains[self.outcome(offense, defense)] for offense in offenses for defense in defenses):
            return "every roll derails or makes no trolley. Raise derail_count or sides, or pay for a shorter run"
        return ""


def hands(count: int, sides: int) -> list[Hand]:
    """Every hand of `count` dice, in ascending order."""
    return list(combinations_with_replacement(range(1, sides + 1), count))
