"""A policy as arrays."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from volleysim.core.tabulation import Mixes
from volleysim.trolley.accelerator.tables.numbering import Tables, tables_of
from volleysim.trolley.rules import Trolley
from volleysim.trolley.view import TrolleyView


class Plan(NamedTuple):
    """How one role is played at one score."""

    #: Axes: offense's hand (for defense, its keep), defense's hand. Numbered by `volleysim.core.tabulation.Mixes`.
    choices: NDArray[np.uint32]
    #: Axes: that number, option.
    mixes: NDArray[np.float64]
    #: The chance of a uniformly random option instead.
    mistakes: float


@dataclass(frozen=True, eq=False)
class RolePlay:
    """How one role is played at every score. Scores that are played alike share a layer."""

    #: Axes: score, other score. An axis that does not matter has length 1.
    layer_at: NDArray[np.int32]
    #: Axes: layer, then as in `Plan.choices`.
    layers: NDArray[np.integer]

    @classmethod
    def of(cls, choices: NDArray[np.integer]) -> RolePlay:
        """From choices with the axes of `Plan.choices`, after those of `layer_at` if the score matters."""
        pile = Layers()
        numbers = [pile.number(layer) for layer in choices.reshape(-1, *choices.shape[-2:])]
        return pile.role(np.reshape(numbers, choices.shape[:-2] or (1, 1)))

    def layer(self, score: int, other_score: int) -> int:
        return int(self.layer_at[score % self.layer_at.shape[0], other_score % self.layer_at.shape[1]])


class Layers:
    """Numbers the distinct layers of a role."""

    def __init__(self, layers: Iterable[NDArray[np.integer]] = ()) -> None:
        self._layers: list[NDArray[np.integer]] = []
        self._numbers: dict[bytes, int] = {}
        for layer in layers:
            self.number(layer)

    def number(self, layer: NDArray[np.integer]) -> int:
        key = layer.tobytes()
        if key not in self._numbers:
            self._numbers[key] = len(self._layers)
            self._layers.append(np.frombuffer(key, layer.dtype).reshape(layer.shape))
        return self._numbers[key]

    def role(self, layer_at: NDArray[np.integer]) -> RolePlay:
        layers = np.stack(self._layers)
        return RolePlay(
            layer_at.astype(np.int32), layers.astype(np.uint8 if layers.max() < 256 else np.uint32, copy=False)
        )


@dataclass(frozen=True, eq=False)
class Strategy:
    offense: RolePlay
    defense: RolePlay
    #: As in `Plan`.
    mixes: NDArray[np.float64]
    mistakes: float = 0.0
    #: Whether it was worked out for one target. A function cannot see the target, so its table fits lower ones too.
    solved: bool = False

    @classmethod
    def pure(cls, offense: RolePlay, defense: RolePlay, width: int, solved: bool = False) -> Strategy:
        return cls(offense, defense, Mixes(width).chances(), solved=solved)

    @property
    def flips_coins(self) -> bool:
        return self.mistakes > 0 or len(self.mixes) > self.mixes.shape[1]

    @property
    def reads_score(self) -> bool:
        return self.offense.layer_at.size > 1 or self.defense.layer_at.size > 1

    def plan(self, role: RolePlay, layer: int) -> Plan:
        return Plan(role.layers[layer].astype(np.uint32), self.mixes, self.mistakes)

    def mix(self, tables: Tables, view: TrolleyView) -> NDArray[np.float64]:
        """Each option's chance, but for mistakes."""
        if view.role == "offense":
            role, attack, guard = self.offense, view.dice, view.other_dice
        else:
            role, attack, guard = self.defense, view.other_dice, view.dice
        scores, other_scores = role.layer_at.shape
        layer = role.layer_at[view.score if scores > 1 else 0, view.other_score if other_scores > 1 else 0]
        number = role.layers[layer, tables.offense.numbers[attack], tables.defense.numbers[guard]]
        mix: NDArray[np.float64] = self.mixes[number]
        return mix

    def as_function(self, made_for: Trolley) -> Callable[[TrolleyView], object]:
        """For the derived engine."""
        tables = tables_of(made_for._volley())

        def from_the_table(view: TrolleyView) -> object:
            chances = (1 - self.mistakes) * self.mix(tables, view) + self.mistakes / len(view.options)
            return {option: chance for option, chance in zip(view.options, chances.tolist(), strict=False) if chance}

        return from_the_table
