"""Packing the rules and two strategies into the kernel's tables."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from volleysim.core.dice import WORD_CAPACITY
from volleysim.core.tabulation import thresholds
from volleysim.trolley import kernel
from volleysim.trolley.strategy import Role, Strategy
from volleysim.trolley.tables import Side, Tables

#: The most entries in a folded table. Past it, the look-ups would miss the cache and folding would not pay.
_MAX_FOLDED = 1 << 24

Seats = tuple[Strategy, Strategy]


def count_bits(tables: Tables) -> int:
    return min(64 // len(tables.gains), 16)


def folded(tables: Tables, seats: Seats, target: int) -> kernel.Folded | None:
    """The two-throw tables, unless a policy flips coins or the dice are too many."""
    attack, guard = tables.offense, tables.defense
    too_many_dice = len(attack.first_roll) * len(guard.first_roll) > WORD_CAPACITY
    if too_many_dice or any(strategy.flips_coins for strategy in seats):
        return None
    (offense_at, offense), (defense_at, defense) = _layers(seats, target)
    pairs, layer_at = np.unique(offense_at.astype(np.int64) * len(defense) + defense_at, return_inverse=True)
    if len(pairs) * tables.outcomes.size > _MAX_FOLDED // 4:
        return None

    guards = np.arange(len(guard.hands))
    keep_pairs = np.empty((len(pairs), *tables.outcomes.shape), np.int32)
    for at, pair in enumerate(pairs):
        offense_layer, defense_layer = divmod(pair, len(defense))
        attack_kept = np.take_along_axis(attack.options, offense[offense_layer], axis=1).astype(np.int32)
        guard_kept = guard.options[guards, defense[defense_layer][attack_kept, guards]]
        keep_pairs[at] = attack_kept * len(guard.keeps) + guard_kept

    used = np.bincount(keep_pairs.ravel(), minlength=len(attack.keeps) * len(guard.keeps)) > 0
    sizes = np.outer(attack.rolls, guard.rolls).ravel() * used
    if sizes.sum() > _MAX_FOLDED or used.sum() > _MAX_FOLDED // 64:
        return None
    results = _results(tables)
    runs = [
        results[_finals(attack, attack_kept)[:, None], _finals(guard, guard_kept)].ravel()
        for attack_kept, guard_kept in np.argwhere(used.reshape(len(attack.keeps), -1)).tolist()
    ]
    one_layer = bool((keep_pairs == keep_pairs[0]).all())
    rerolls = np.stack([np.cumsum(sizes) - sizes, sizes], axis=1).astype(np.uint32)
    return kernel.Folded(
        offense_positions=attack.first_roll.astype(np.uint32) * np.uint32(len(guards)),
        defense_positions=guard.first_roll.astype(np.uint32),
        two_words=tables.two_words,
        layer_at=(layer_at[: 0 if one_layer else None] * tables.outcomes.size).astype(np.uint32),
        rerolls=rerolls[keep_pairs[: 1 if one_layer else None]].ravel(),
        results=np.concatenate(runs),
    )


def stepwise(tables: Tables, seats: Seats, target: int) -> kernel.Stepwise:
    width, first_mixes = tables.width, len(seats[0].mixes)
    mixes = np.concatenate([seats[0].mixes, seats[1].mixes[width:]])
    dtype = np.uint8 if len(mixes) <= 256 else np.uint32
    sides = []
    for side, own, (layer_at, layers) in zip(
        (tables.offense, tables.defense), (seats[0].offense, seats[0].defense), _layers(seats, target), strict=True
    ):
        layers = layers.astype(dtype)
        # The second seat's mixes now follow the first's.
        second = layers[len(own.layers) :]
        second[second >= width] += dtype(min(first_mixes - width, len(mixes) - 1))
        sides.append(
            kernel.Side(side.options, side.option_counts, side.finals, side.starts, side.rolls, layer_at, layers)
        )
    mistakes = np.array([strategy.mistakes for strategy in seats], np.float64)
    return kernel.Stepwise(sides[0], sides[1], tables.two_words, thresholds(mixes), mistakes, _results(tables))


def _layers(seats: Seats, target: int) -> list[tuple[NDArray[np.uint32], NDArray[Any]]]:
    """For offense and then defense: the layer at each of the kernel's scorelines, and both seats' layers."""

    def everywhere(role: Role) -> NDArray[np.int32]:
        return np.broadcast_to(role.layer_at, (target, target))

    first, second = seats
    # Axes: offense's score, offense's seat, defense's score.
    offense_at = np.stack([everywhere(first.offense), everywhere(second.offense) + len(first.offense.layers)], axis=1)
    defense_at = np.stack([everywhere(second.defense).T + len(first.defense.layers), everywhere(first.defense).T], 1)
    return [
        (offense_at.astype(np.uint32).ravel(), np.concatenate([first.offense.layers, second.offense.layers])),
        (defense_at.astype(np.uint32).ravel(), np.concatenate([first.defense.layers, second.defense.layers])),
    ]


def _results(tables: Tables) -> NDArray[np.uint16]:
    """Axes: offense's final hand, defense's."""
    places = np.arange(len(tables.gains)) * count_bits(tables)
    return (tables.gains << kernel.GAIN_SHIFT | places).astype(np.uint16)[tables.outcomes]


def _finals(side: Side, keep: int) -> NDArray[np.uint16]:
    return side.finals[side.starts[keep] : side.starts[keep] + side.rolls[keep]]
