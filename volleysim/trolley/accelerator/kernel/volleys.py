"""One volley in each of the kernel's lanes, in two ways that give the same results.

Every die is rolled. A throw is an index whose digits are the dice, and tables turn it into hands, keeps and an
outcome. Nothing branches on a die.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy import uint64
from numpy.typing import NDArray

from volleysim.compiled.fastdice import GAMMA, WORD_CAPACITY, mix, next_word
from volleysim.compiled.jit import inlined
from volleysim.compiled.vectors import Vector, Wide, gather, load, narrowed, split_all, store, where, widened

#: The 64-bit rows of the lanes: the dice's stream, the packed counts, and each seat's coins.
STREAM, COUNTS, COINS, _, WIDE_ROWS = range(5)
#: A result is what the volley scored, and below that the outcome's place among the packed counts.
GAIN_SHIFT, PLACE_MASK = 6, 63
HALF, LOW = uint64(32), uint64(0xFFFF_FFFF)


class Fused(NamedTuple):
    """The rules and two policies that flip no coins, joined so that a volley is two throws."""

    #: Axis: the ordered roll of all the dice. Rolls that are played alike at every score share a kind.
    kinds: NDArray[np.uint16]
    #: Whether the re-roll needs a word of its own.
    two_words: bool
    #: Axis: scoreline, which is (2 × offense's score + its seat) × target + defense's score. Empty with one layer.
    layer_starts: NDArray[np.int32]
    #: Axis: layer's start + kind. In the low `size_bits`, how many ordered re-rolls the keeps leave. Above that, how
    #: many runs of that size would fit in `results` before theirs.
    rerolls: NDArray[np.int32]
    size_bits: int
    #: For each pair of keeps in turn, the result of each ordered re-roll.
    results: NDArray[np.uint16]


class Roller(NamedTuple):
    """One role's dice as in `volleysim.trolley.accelerator.tables.numbering.Side`, and how both seats' policies play it."""

    first_roll: NDArray[np.uint16]
    options: NDArray[np.uint16]
    option_counts: NDArray[np.int32]
    #: Axis: keep. How many ordered re-rolls it leaves, and in the high half where they start in `finals`.
    rerolls: NDArray[np.uint64]
    finals: NDArray[np.uint16]
    #: Axis: scoreline.
    layer_starts: NDArray[np.int32]
    #: Axes: layer, offense's hand or keep, defense's hand. The number of an option, or of a mix.
    layers: NDArray[Any]


class Stepwise(NamedTuple):
    """The rules and any two policies, a throw and a decision at a time."""

    offense: Roller
    defense: Roller
    two_words: bool
    #: Axes: mix, option. Out of 2**32. No rows if neither policy mixes, and a power of 2 of columns.
    thresholds: NDArray[np.uint64]
    #: Axis: seat. Out of 2**32.
    mistakes: NDArray[np.uint64]
    #: Axes: offense's final hand, defense's.
    results: NDArray[np.uint16]


@inlined
def fused_volleys(wide: Wide, scoreline: Vector, tables: Fused) -> Vector:
    # The layer first, so that its look-up runs while the word is mixed.
    layer = gather(tables.layer_starts, scoreline) if len(tables.layer_starts) else scoreline & 0
    stream, word = next_word(load(wide, STREAM))
    roll, fraction = split_all(word, len(tables.kinds))
    if tables.two_words:
        stream, fraction = next_word(stream)
    store(wide, STREAM, stream)
    reroll = gather(tables.rerolls, layer + gather(tables.kinds, roll))
    size = reroll & (1 << tables.size_bits) - 1
    return gather(tables.results, (reroll >> tables.size_bits) * size + split_all(fraction, size)[0])


@inlined
def stepwise_volleys(wide: Wide, scoreline: Vector, second_attacks: Vector, tables: Stepwise) -> Vector:
    """Words are spent as `volleysim.core.dice.Stream.roll` spends them."""
    offense, defense, guards = tables.offense, tables.defense, tables.results.shape[1]
    stream, word = next_word(load(wide, STREAM))
    roll, fraction = split_all(word, len(offense.first_roll))
    attack = gather(offense.first_roll, roll)
    if len(offense.first_roll) * len(defense.first_roll) > WORD_CAPACITY:
        stream, fraction = next_word(stream)
    roll, fraction = split_all(fraction, len(defense.first_roll))
    guard = gather(defense.first_roll, roll)

    first_coins, first = next_word(load(wide, COINS))
    second_coins, second = next_word(load(wide, COINS + 1))
    store(wide, COINS, first_coins)
    store(wide, COINS + 1, second_coins)
    flip, rate = where(second_attacks, second, first), where(second_attacks, tables.mistakes[1], tables.mistakes[0])
    kept = _keep(offense, tables.thresholds, scoreline, attack * guards + guard, attack, flip, rate)
    flip, rate = where(second_attacks, first, second), where(second_attacks, tables.mistakes[0], tables.mistakes[1])
    answer = _keep(defense, tables.thresholds, scoreline, kept * guards + guard, guard, flip, rate)

    reroll, other_reroll = gather(offense.rerolls, kept), gather(defense.rerolls, answer)
    if tables.two_words:
        stream, fraction = next_word(stream)
    roll, fraction = split_all(fraction, narrowed(reroll))
    attack = gather(offense.finals, narrowed(reroll >> HALF) + roll)
    if tables.two_words:
        spent = (reroll & LOW) * (other_reroll & LOW) > WORD_CAPACITY
        stream = where(spent, stream + GAMMA, stream)
        fraction = where(spent, mix(stream), fraction)
    guard = gather(defense.finals, narrowed(other_reroll >> HALF) + split_all(fraction, narrowed(other_reroll))[0])
    store(wide, STREAM, stream)
    return gather(tables.results, attack * guards + guard)


@inlined
def _keep(
    side: Roller, thresholds: Wide, scoreline: Vector, position: Vector, hand: Vector, flip: Vector, rate: Vector
) -> Vector:
    """The keep that each lane takes. A flip's high half decides on a mistake, and its low half on the option."""
    option, coin = gather(side.layers, gather(side.layer_starts, scoreline) + position), flip & LOW
    if len(thresholds):
        # A bisection, in which all lanes take each halving together.
        width = thresholds.shape[1]
        option, stride = option * width, width >> 1
        while stride:
            option += where(gather(thresholds, option + (stride - 1)) <= coin, stride, 0)
            stride >>= 1
        option &= width - 1
    slip = narrowed(coin * widened(gather(side.option_counts, hand)) >> HALF)
    return gather(side.options, hand * side.options.shape[1] + where(flip >> HALF < rate, slip, option))
