"""One volley in each of the kernel's lanes, in two ways that give the same results.

Every die is rolled. A throw is an index whose digits are the dice, and tables turn it into hands, keeps and an
outcome. Nothing branches on a die.
"""

from typing import NamedTuple

import numpy as np
from numpy import uint32, uint64
from numpy.typing import NDArray

from volleysim.compiled.fastdice import WORD_CAPACITY, next_word
from volleysim.compiled.jit import inlined
from volleysim.compiled.vectors import (
    LANES,
    ONE,
    ZERO,
    Narrow,
    Wide,
    load,
    look_up,
    look_up_twice,
    narrowed,
    parts,
    split_all,
    store,
    where,
    widened,
)

#: The 64-bit rows of the lanes: the dice's stream and the rest of its word, the packed counts, and each seat's coins.
#: Then, for each role, its coin flip and its re-roll.
STREAM, FRACTION, COUNTS, COINS, _, _FLIP, _, _REROLL, _, WIDE_ROWS = range(10)
#: The 32-bit rows: each role's doubled score plus its seat, the record's row or -1, the match's first round, and the
#: volley's scoreline and result. The rest are passed from one loop to the next. Each role has a hand.
OFFENSE, DEFENSE, MATCH, BORN, SCORELINE, RESULT, INDEX, _LAYER, _OPTION, _COUNT, _HAND, _, NARROW_ROWS = range(13)
#: A result is what the volley scored, and below that the outcome's place among the packed counts.
GAIN_SHIFT, PLACE_MASK = 6, 63
_HALF, _LOW = uint64(32), uint64(0xFFFF_FFFF)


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
    """One role's dice as in the numbering's `Side`, and how both seats' policies play it."""

    first_roll: NDArray[np.uint16]
    #: Axes, flattened: hand, and `width` options.
    options: NDArray[np.uint16]
    width: int
    option_counts: NDArray[np.int32]
    #: Axis: keep. How many ordered re-rolls it leaves, and in the high half where they start in `finals`.
    rerolls: NDArray[np.uint64]
    finals: NDArray[np.uint16]
    #: Axis: scoreline.
    layer_starts: NDArray[np.int32]
    #: Axes, flattened: layer, offense's hand or keep, defense's hand. The number of an option, or of a mix.
    layers: NDArray[np.unsignedinteger]


class Stepwise(NamedTuple):
    """The rules and any two policies, a throw and a decision at a time."""

    offense: Roller
    defense: Roller
    two_words: bool
    #: Axes: mix, option. Out of 2**32. No rows if neither policy mixes, and a power of 2 of columns.
    thresholds: NDArray[np.uint64]
    #: Axis: seat. Out of 2**32.
    mistakes: NDArray[np.uint64]
    #: Axes, flattened: offense's final hand, defense's.
    results: NDArray[np.uint16]


@inlined
def fused_volleys(wide: Wide, narrow: Narrow, tables: Fused) -> None:
    if len(tables.layer_starts):
        look_up(tables.layer_starts, narrow[SCORELINE], narrow[_LAYER])
    for at in parts():
        stream, word = next_word(load(wide, STREAM, at))
        roll, fraction = split_all(word, len(tables.kinds))
        store(wide, STREAM, at, stream)
        store(wide, FRACTION, at, fraction)
        store(narrow, INDEX, at, roll)
    look_up_twice(tables.kinds, narrow[INDEX], tables.rerolls, narrow[_LAYER], narrow[INDEX])
    if tables.two_words:
        _fresh_words(wide)
    for at in parts():
        reroll = load(narrow, INDEX, at)
        size = reroll & (1 << tables.size_bits) - 1
        store(narrow, INDEX, at, (reroll >> tables.size_bits) * size + split_all(load(wide, FRACTION, at), size)[0])
    look_up(tables.results, narrow[INDEX], narrow[RESULT])


@inlined
def stepwise_volleys(wide: Wide, narrow: Narrow, tables: Stepwise) -> None:
    """Words are spent as `volleysim.core.dice.Stream.roll` spends them."""
    offense, defense, guards = tables.offense, tables.defense, len(tables.defense.option_counts)
    _fresh_words(wide)
    _first_roll(wide, narrow, offense, OFFENSE)
    if len(offense.first_roll) * len(defense.first_roll) > WORD_CAPACITY:
        _fresh_words(wide)
    _first_roll(wide, narrow, defense, DEFENSE)
    for at in parts():
        first_coins, first = next_word(load(wide, COINS, at))
        second_coins, second = next_word(load(wide, COINS + 1, at))
        second_attacks = load(narrow, OFFENSE, at) & 1 != 0
        store(wide, COINS, at, first_coins)
        store(wide, COINS + 1, at, second_coins)
        store(wide, _FLIP + OFFENSE, at, where(second_attacks, second, first))
        store(wide, _FLIP + DEFENSE, at, where(second_attacks, first, second))
    _keep(wide, narrow, tables, offense, OFFENSE)
    _keep(wide, narrow, tables, defense, DEFENSE)

    if tables.two_words:
        _fresh_words(wide)
    _reroll(wide, narrow, offense, OFFENSE)
    for at in parts() if tables.two_words else range(0):
        spent = (load(wide, _REROLL + OFFENSE, at) & _LOW) * (load(wide, _REROLL + DEFENSE, at) & _LOW) > WORD_CAPACITY
        stream, word = next_word(load(wide, STREAM, at))
        store(wide, STREAM, at, where(spent, stream, load(wide, STREAM, at)))
        store(wide, FRACTION, at, where(spent, word, load(wide, FRACTION, at)))
    _reroll(wide, narrow, defense, DEFENSE)
    for at in parts():
        store(narrow, INDEX, at, load(narrow, _HAND + OFFENSE, at) * guards + load(narrow, _HAND + DEFENSE, at))
    look_up(tables.results, narrow[INDEX], narrow[RESULT])


@inlined
def _fresh_words(wide: Wide) -> None:
    for at in parts():
        stream, word = next_word(load(wide, STREAM, at))
        store(wide, STREAM, at, stream)
        store(wide, FRACTION, at, word)


@inlined
def _first_roll(wide: Wide, narrow: Narrow, side: Roller, role: int) -> None:
    for at in parts():
        roll, fraction = split_all(load(wide, FRACTION, at), len(side.first_roll))
        store(wide, FRACTION, at, fraction)
        store(narrow, INDEX, at, roll)
    look_up(side.first_roll, narrow[INDEX], narrow[_HAND + role])


@inlined
def _keep(wide: Wide, narrow: Narrow, tables: Stepwise, side: Roller, role: int) -> None:
    """Turn each lane's hand into a keep. A flip's high half decides on a mistake, and its low half on the option."""
    guards, width = len(tables.defense.option_counts), tables.thresholds.shape[1]
    for at in parts():
        store(narrow, INDEX, at, load(narrow, _HAND + OFFENSE, at) * guards + load(narrow, _HAND + DEFENSE, at))
    look_up_twice(side.layer_starts, narrow[SCORELINE], side.layers, narrow[INDEX], narrow[_OPTION])
    look_up(side.option_counts, narrow[_HAND + role], narrow[_COUNT])
    for lane in range(LANES if len(tables.thresholds) else 0):
        mix, coin = tables.thresholds[uint32(narrow[_OPTION, lane])], wide[_FLIP + role, lane] & _LOW
        option, stride = ZERO, uint64(width >> 1)
        while stride:
            option += stride * uint64(mix[option + stride - ONE] <= coin)
            stride >>= ONE
        narrow[_OPTION, lane] = option
    for at in parts():
        flip, second = load(wide, _FLIP + role, at), load(narrow, role, at) & 1 != 0
        slips = flip >> _HALF < where(second, tables.mistakes[1], tables.mistakes[0])
        slip = narrowed((flip & _LOW) * widened(load(narrow, _COUNT, at)) >> _HALF)
        option = where(slips, slip, load(narrow, _OPTION, at))
        store(narrow, INDEX, at, load(narrow, _HAND + role, at) * side.width + option)
    look_up(side.options, narrow[INDEX], narrow[_HAND + role])


@inlined
def _reroll(wide: Wide, narrow: Narrow, side: Roller, role: int) -> None:
    """Turn each lane's keep into its final hand."""
    look_up(side.rerolls, narrow[_HAND + role], wide[_REROLL + role])
    for at in parts():
        reroll = load(wide, _REROLL + role, at)
        roll, fraction = split_all(load(wide, FRACTION, at), narrowed(reroll))
        store(wide, FRACTION, at, fraction)
        store(narrow, INDEX, at, narrowed(reroll >> _HALF) + roll)
    look_up(side.finals, narrow[INDEX], narrow[_HAND + role])
