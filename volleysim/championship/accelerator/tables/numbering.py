"""Numbers for everything that a decision can depend on: the score, the hands, and the cell (a stage and a value)."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations, groupby
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from volleysim.championship.rolls import ROLLS, Roll, Stage, later_rolls
from volleysim.championship.skills import Effect
from volleysim.championship.view import Hand, plays, pools
from volleysim.core.race import Race

if TYPE_CHECKING:
    from volleysim.championship.rules import Championship

#: A cell in which nobody decides anything, so that every table holds there.
NO_CELL = 0
#: A table's number for playing no card. Number `n` is `cases.plays[roll][n - 1]`.
HOLD = 0


class Hands:
    """Every hand that one seat can come to hold, smallest first."""

    def __init__(self, skills: Hand, pool: Hand, size: int) -> None:
        self.names = [hand for count in range(size + 1) for hand in combinations(pool, count)]
        self.number = {hand: at for at, hand in enumerate(self.names)}
        self.sizes = np.array([len(hand) for hand in self.names])
        #: The hands that the set can start with, in the order of the pick's options.
        self.openings = np.flatnonzero(self.sizes == size)
        bit_of = {name: 1 << at for at, name in enumerate(skills)}
        masks = np.array([sum(map(bit_of.__getitem__, hand)) for hand in self.names])
        bits = 1 << np.arange(len(skills))
        by_mask = np.zeros(1 << len(skills), np.intp)
        by_mask[masks] = np.arange(len(masks))
        #: Axes: hand, skill.
        self.holds = masks[:, None] & bits > 0
        #: Axes: hand, skill. The hand that is left.
        self.without = by_mask[masks[:, None] & ~bits]

    def __len__(self) -> int:
        return len(self.names)

    def reachable(self, pick_chances: NDArray[np.float64]) -> NDArray[np.bool_]:
        """Axis: hand. Whether a pick with these chances can lead to it."""
        reached = np.zeros(len(self), bool)
        reached[self.openings] = pick_chances > 0
        for _ in range(self.sizes.max()):
            reached[self.without[reached]] = True
        return reached


class Cases:
    """Those of one set of rules. With `hands`, the same cells but only what is left of these two hands."""

    def __init__(self, rules: Championship, hands: tuple[Hand, Hand] | None = None) -> None:
        self.rules, self.race, dealt = rules, Race.of(rules), hands or rules.hands
        #: Whether spent cards come back after each rally.
        self.refreshes = rules.refresh == "rally"
        self.skills = tuple(skill.name for skill in rules.skills)
        held = hands or pools(rules)
        #: By seat.
        self.hands = tuple(_hands(self.skills, pool, len(pool) if dealt else rules.hand_size) for pool in held)
        #: Whether both seats face the same cases, so that one table serves both.
        self.alike = held[0] == held[1]
        self.plays = {roll: plays(rules, roll, sum((*pools(rules), *held), ())) for roll in ROLLS}
        #: The skill that each of those plays spends.
        self.spent = {roll: [self.skills.index(play.skill) for play in self.plays[roll]] for roll in ROLLS}
        #: The most options on any roll.
        self.width = 1 + max(map(len, self.plays.values()))
        #: The highest value that each roll can start from.
        self.top = self._highest_values()
        #: Each stage that can come up, in order of play, with the cell of its value 0.
        self.origin: dict[Stage, int] = {}
        self.cell_count = NO_CELL + 1
        for roll, stages in groupby(self._stages(), lambda stage: stage.roll):
            # A roll's stages are spaced by their pattern of skips, so that the kernel can work a cell out.
            first, span = self.cell_count, self.top[roll] + 1
            self.origin |= {stage: first + span * _pattern(stage) for stage in stages}
            self.cell_count = max(self.origin.values()) + span
        self.score_count, self.in_play = self.race.score_count, self.race.in_play()

    def values(self, roll: Roll) -> range:
        """The values that a roll can start from. A later roll's cell for 0 stands for a lost rally."""
        return range(0 if roll in ("serve", "reception") else 1, self.top[roll] + 1)

    def cells(self, stage: Stage) -> slice:
        values = self.values(stage.roll)
        return slice(self.origin[stage] + values.start, self.origin[stage] + values.stop)

    def allowed(self, seat: int, roll: Roll) -> NDArray[np.bool_]:
        """Axes: hand, number. The options that a hand has on a roll."""
        holds = self.hands[seat].holds
        return np.column_stack([np.ones(len(holds), bool), holds[:, self.spent[roll]]])

    def decisions(self, seat: int) -> Iterator[tuple[Stage, list[int], NDArray[np.intp]]]:
        """Each stage with each choice of options: their numbers, and the hands that have just those."""
        for stage in self.origin:
            kinds, kind = np.unique(self.allowed(seat, stage.roll), axis=0, return_inverse=True)
            groups = np.split(np.argsort(kind.ravel(), kind="stable"), np.cumsum(np.bincount(kind.ravel()))[:-1])
            for allowed, hands in zip(kinds, groups, strict=True):
                if allowed.sum() > 1:
                    yield stage, np.flatnonzero(allowed).tolist(), hands

    def _boost_range(self, effect: Effect) -> tuple[int, int]:
        faces = self.rules.black_die
        return effect.bonus + effect.black_dice * min(faces), effect.bonus + effect.black_dice * max(faces)

    def _highest_values(self) -> dict[Roll, int]:
        boosts = {
            roll: [0, *(end for play in self.plays[roll] for end in self._boost_range(play.effect))] for roll in ROLLS
        }
        sides = self.rules.sides
        received = self.rules.reception_dice * sides + max(boosts["reception"])
        passed = received + max(max(boosts["pass"]) - 1, 0)
        attacked = passed + max(max(boosts["attack"]) - 1, 0)
        over = attacked + max(-min(boosts["block"]) - 1, 0)
        ball = max(over, sides + max(boosts["serve"]), sides + max(boosts["block"]))
        return {"serve": 0, "reception": ball, "pass": received, "attack": passed, "block": attacked}

    def _stages(self) -> list[Stage]:
        found = [Stage("serve")]
        for stage in found:
            for skips in (), *(play.effect.skips for play in self.plays[stage.roll]):
                following = stage.skipping(skips).following()
                if following and following not in found:
                    found.append(following)
        return sorted(found, key=lambda stage: (ROLLS.index(stage.roll), _pattern(stage)))


def _pattern(stage: Stage) -> int:
    """A bit for each later roll, set if it is skipped."""
    return sum(1 << at for at, roll in enumerate(later_rolls(stage.roll)) if roll in stage.skips)


_hands = lru_cache(maxsize=8)(Hands)
cases_of = lru_cache(maxsize=16)(Cases)
