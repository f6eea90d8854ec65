"""Packing the rules and two strategies into the kernel's tables."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from volleysim.core.tabulation import thresholds
from volleysim.trolley.accelerator.kernel import volleys
from volleysim.trolley.accelerator.tables.numbering import Side, Tables
from volleysim.trolley.accelerator.tables.strategy import Layers, RolePlay, Strategy

#: The most entries in a fused table. Past it, the look-ups would miss the cache and fusing would not pay.
_MAX_FUSED = 1 << 24
_MAX_KINDS = 1 << 16

Seats = tuple[Strategy, Strategy]


def packed(tables: Tables, seats: Seats, target: int) -> tuple[int, volleys.Fused | None, volleys.Stepwise | None]:
    """Two strategies in their seats, as the kernel's last arguments."""
    fused = _fused(tables, seats, target)
    return _count_bits(tables), fused, None if fused else _stepwise(tables, seats, target)


def _count_bits(tables: Tables) -> int:
    return min(64 // len(tables.gains), 16)


def out_of_2_32(chances: Any) -> NDArray[np.uint64]:
    """Chances on the scale of a coin, which is half a word."""
    return np.rint(np.asarray(chances, np.float64) * 2.0**32).astype(np.uint64)


def _fused(tables: Tables, seats: Seats, target: int) -> volleys.Fused | None:
    """The two-throw tables, unless a policy flips coins or the tables would be too large."""
    attack, guard = tables.offense, tables.defense
    if len(attack.first_roll) * len(guard.first_roll) > _MAX_FUSED or any(seat.flips_coins for seat in seats):
        return None
    both = _both_keeps(tables, seats, target)
    if both is None:
        return None
    # Rolls that are played alike at every score share a kind, which keeps the layers small enough for the cache.
    kinds = Layers()
    kind_at = np.array([kinds.number(position) for position in both.layers.T]).reshape(tables.outcomes.shape)
    keep_pairs = kinds.role(kind_at).layers.T
    used, which = np.unique(keep_pairs.ravel().astype(np.int64), return_inverse=True)
    attack_kept, guard_kept = np.divmod(used, len(guard.keeps))
    sizes = attack.rolls[attack_kept] * guard.rolls[guard_kept]
    size_bits = int(sizes.max()).bit_length()
    if sizes.sum() > _MAX_FUSED or keep_pairs.shape[1] > _MAX_KINDS or len(used) >> 31 - size_bits:
        return None
    results, places, runs, length = _results(tables), np.zeros(len(used), np.int64), list[Any](), 0
    # The shortest first, so that no run's place is above the number of runs.
    for at in np.argsort(sizes, kind="stable").tolist():
        places[at], gap = -(-length // sizes[at]), np.zeros(-length % sizes[at], results.dtype)
        runs += gap, results[_finals(attack, attack_kept[at])][:, _finals(guard, guard_kept[at])]
        length = (places[at] + 1) * sizes[at]
    layer_starts = both.layer_at if len(keep_pairs) > 1 else both.layer_at[:0]
    return volleys.Fused(
        kinds=kind_at.astype(np.uint16)[attack.first_roll][:, guard.first_roll].ravel(),
        two_words=tables.two_words,
        layer_starts=(layer_starts * keep_pairs.shape[1]).astype(np.int32),
        rerolls=(places << size_bits | sizes).astype(np.int32)[which],
        size_bits=size_bits,
        results=np.concatenate(runs, axis=None),
    )


def _stepwise(tables: Tables, seats: Seats, target: int) -> volleys.Stepwise:
    width, first, second = tables.width, *seats
    mixes = np.concatenate([first.mixes, second.mixes[width:]])
    renumbered = np.r_[:width, len(first.mixes) : len(mixes)].astype(np.uint8 if len(mixes) <= 256 else np.uint32)

    def roller(side: Side, layer_at: NDArray[np.integer], firsts: RolePlay, seconds: RolePlay) -> volleys.Roller:
        layers = np.concatenate([firsts.layers.astype(renumbered.dtype), renumbered[seconds.layers]])
        counts, starts = side.option_counts.astype(np.int32), (layer_at * layers[0].size).astype(np.int32)
        rerolls = (side.starts << 32 | side.rolls).astype(np.uint64)
        options = side.options.ravel(), side.options.shape[1], counts
        return volleys.Roller(side.first_roll.copy(), *options, rerolls, side.finals, starts, layers.ravel())

    offense_at, defense_at = _layers_by_scoreline(seats, target)
    padded = np.pad(mixes, [(0, 0), (0, (1 << (width - 1).bit_length()) - width)])
    return volleys.Stepwise(
        offense=roller(tables.offense, offense_at, first.offense, second.offense),
        defense=roller(tables.defense, defense_at, first.defense, second.defense),
        two_words=tables.two_words,
        thresholds=out_of_2_32(thresholds(padded if len(mixes) > width else padded[:0])),
        mistakes=out_of_2_32([first.mistakes, second.mistakes]),
        results=_results(tables).ravel(),
    )


def _both_keeps(tables: Tables, seats: Seats, target: int) -> RolePlay | None:
    """By scoreline and by both hands: offense's keep × defense's keeps + defense's answer to it."""
    attack, guard, (first, second) = tables.offense, tables.defense, seats
    offense, defense = [*first.offense.layers, *second.offense.layers], [*first.defense.layers, *second.defense.layers]
    offense_at, defense_at = _layers_by_scoreline(seats, target)
    pairs, pair_at = np.unique(offense_at.astype(np.int64) * len(defense) + defense_at, return_inverse=True)
    if len(pairs) * tables.outcomes.size > _MAX_FUSED:
        return None
    guards, layers, numbers = np.arange(len(guard.hands)), Layers(), []
    for offense_layer, defense_layer in zip(*np.divmod(pairs, len(defense)), strict=True):
        attack_kept = np.take_along_axis(attack.options, offense[offense_layer], axis=1).astype(np.uint32)
        guard_kept = guard.options[guards, defense[defense_layer][attack_kept, guards]]
        numbers.append(layers.number((attack_kept * len(guard.keeps) + guard_kept).ravel()))
    return layers.role(np.array(numbers)[pair_at])


def _layers_by_scoreline(seats: Seats, target: int) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """Offense's layer and defense's, where the second seat's layers are numbered after the first's."""

    def everywhere(role: RolePlay) -> NDArray[np.int32]:
        return np.broadcast_to(role.layer_at, (target, target))

    first, second = seats
    # Axes: offense's score, offense's seat, defense's score.
    offense = np.stack([everywhere(first.offense), everywhere(second.offense) + len(first.offense.layers)], axis=1)
    defense = np.stack([everywhere(second.defense).T + len(first.defense.layers), everywhere(first.defense).T], axis=1)
    return offense.ravel(), defense.ravel()


def _results(tables: Tables) -> NDArray[np.uint16]:
    """Axes: offense's final hand, defense's."""
    places = np.arange(len(tables.gains)) * _count_bits(tables)
    results: NDArray[np.uint16] = (tables.gains << volleys.GAIN_SHIFT | places).astype(np.uint16)[tables.outcomes]
    return results


def _finals(side: Side, keep: int) -> NDArray[np.uint16]:
    return side.finals[side.starts[keep] : side.starts[keep] + side.rolls[keep]]
