"""What a card adds to the chance of winning one rally as published, against no cards. The heuristics go by this."""

from __future__ import annotations

from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from volleysim.championship.rolls import ROLLS, Stage, boosted, rolled, totals
from volleysim.championship.skills import Effect

Floats = NDArray[np.float64]
_RECEPTION, _SERVE = Stage("reception"), Stage("serve")
#: The ball goes to and fro, so chances are worked out again until they move by less than this.
_SETTLED = 1e-14


class Appraisal:
    def __init__(self, sides: int, reception_dice: int, black_die: tuple[int, ...], block: str, boost: int) -> None:
        """`boost` is the most that any card can move a value by."""
        self.sides, self.reception_dice, self.black_die = sides, reception_dice, black_die
        self.returns, self.boost = block == "return", boost
        #: Every value that a rally can come to.
        self.values = np.arange((reception_dice + 1) * sides + len(ROLLS) * boost + 1)
        self.strength, self._gains = cache(self._strength), cache(self._gains_by_value)
        self._plain = self._settled((), None)[0]

    def gain(self, stage: Stage, value: int, effect: Effect) -> float:
        """What playing for this effect adds, if no other card is played."""
        return float(self._gains(stage, effect)[min(max(value, 0), len(self.values) - 1)])

    def _gains_by_value(self, stage: Stage, effect: Effect) -> Floats:
        change = self._plain.thrown(stage, effect) - self._plain.before(stage)
        return -change if stage.roll == "block" else change

    def _strength(self, effects: tuple[Effect, ...]) -> float:
        """What holding a card with these effects adds, over serving and receiving."""
        holding, facing = self._settled(effects, self._plain)
        return float(holding.before(_SERVE)[0] - facing.before(_SERVE)[0]) / 2

    def _settled(self, effects: tuple[Effect, ...], spent: _Exchange | None) -> list[_Exchange]:
        """The exchange in which the side with the ball holds the card, and that in which the other side does."""
        received = np.full((2, len(self.values)), 0.5)
        while True:
            exchanges = [_Exchange(self, received[at], received[1 - at], effects, at, spent) for at in range(2)]
            last, received = received, np.array([exchange.before(_RECEPTION) for exchange in exchanges])
            if abs(received - last).max() < _SETTLED:
                return exchanges


appraisal_of = lru_cache(maxsize=8)(Appraisal)


class _Exchange(NamedTuple):
    """Its methods give the chance to win the rally of the side with the ball, by the value so far."""

    of: Appraisal
    #: By ball: this side's chance if it receives again, and the other side's if the ball goes over.
    again: Floats
    over: Floats
    #: The one card: its effects, the side that holds it, and the exchange once it is spent.
    effects: tuple[Effect, ...]
    holder: int
    spent: _Exchange | None

    def before(self, stage: Stage) -> Floats:
        blocking = stage.roll == "block"
        options = [self.thrown(stage)]
        if self.spent and self.holder == blocking:
            options += [self.spent.thrown(stage, effect) for effect in self.effects if effect.roll == stage.roll]
        best: Floats = np.min(options, axis=0) if blocking else np.max(options, axis=0)
        return best

    def thrown(self, stage: Stage, effect: Effect | None = None) -> Floats:
        rules, values = self.of, self.of.values
        dice, chances = totals(range(1, rules.sides + 1), rules.reception_dice if stage.roll == "reception" else 1)
        if effect is None:
            return self._after(stage, rolled(stage.roll, values[:, None], dice)) @ chances
        blacks, black_chances = totals(rules.black_die, effect.black_dice)
        moved = np.arange(-rules.boost, len(values) + rules.boost)
        by_moved = self._after(stage.skipping(effect.skips), rolled(stage.roll, moved[:, None], dice)) @ chances
        by_black: Floats = by_moved[boosted(stage.roll, values[:, None], blacks + effect.bonus) + rules.boost]
        return by_black @ black_chances

    def _after(self, stage: Stage, values: NDArray[np.int64]) -> Floats:
        following = None if stage.roll == "serve" else stage.following()
        goes_on = (self.before(following) if following else 1 - self.over).take(values, mode="clip")
        if stage.roll == "serve":
            return goes_on
        returns = stage.roll == "block" and self.of.returns
        return np.where(values > 0, goes_on, self.again.take(-values, mode="clip") if returns else 0)
