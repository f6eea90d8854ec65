"""One volley in each of the kernel's lanes, in two ways that give the same results.

Every die is rolled. A throw is an index whose digits are the dice, and tables turn it into hands, keeps and an
outcome. The work is cut into short loops that either vectorise or only look up. None branches on a die, or stores
to an address that depends on one: either would stall the other lanes.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy import uint64
from numpy.typing import NDArray

from volleysim.core.compiled.fastdice import WORD_CAPACITY, next_word, split, split_in_halves
from volleysim.core.compiled.jit import inlined
from volleysim.core.compiled.lanes import LANES
from volleysim.trolley.kernel.lanes import (
    ATTACK,
    COINS,
    DICE,
    FLIP,
    FRACTION,
    GUARD,
    INDEX,
    OWN_FLIP,
    RESULT,
    SCORELINE,
    SIDES,
    SPENT,
    Narrow,
    Wide,
)

ZERO, ONE, HALF, LOW = uint64(0), uint64(1), uint64(32), uint64(0xFFFF_FFFF)


class Folded(NamedTuple):
    """The rules and two policies that flip no coins, folded so that a volley is two throws."""

    #: Axis: the ordered roll of all the dice. Rolls that are played alike at every score share a case.
    cases: NDArray[np.uint16]
    #: Whether the re-roll needs a word of its own.
    two_words: bool
    #: Axis: scoreline, which is (2 × offense's score + its seat) × target + defense's score. Empty with one layer.
    layer_starts: Narrow
    #: Axis: layer's start + case. How many ordered re-rolls the keeps leave, and in the high half where they start.
    rerolls: Wide
    #: For each pair of keeps in turn, the result of each ordered re-roll.
    results: NDArray[np.uint16]


class Side(NamedTuple):
    """One role's dice as in `volleysim.trolley.tables.numbering.Side`, and how both seats' policies play it."""

    options: NDArray[np.uint16]
    option_counts: NDArray[np.int64]
    finals: NDArray[np.uint16]
    starts: NDArray[np.int64]
    rolls: NDArray[np.int64]
    #: Axis: scoreline.
    layer_at: Narrow
    #: Axes: layer, offense's hand or keep, defense's hand. The number of an option, or of a mix.
    layers: NDArray[Any]


class Stepwise(NamedTuple):
    """The rules and any two policies, a throw and a decision at a time."""

    offense: Side
    defense: Side
    two_words: bool
    #: Axis: mix × width + option. Out of 2**32. Empty if neither policy mixes.
    thresholds: Wide
    #: A power of 2.
    width: np.uint64
    #: Axis: seat. Out of 2**32.
    mistakes: Wide
    #: Axes: offense's final hand, defense's.
    results: NDArray[np.uint16]


@inlined
def folded_volleys(wide: Wide, narrow: Narrow, tables: Folded) -> None:
    for lane in range(LANES):
        wide[DICE, lane], word = next_word(wide[DICE, lane])
        wide[INDEX, lane], wide[FRACTION, lane] = split_in_halves(word, len(tables.cases))
    if tables.two_words:
        for lane in range(LANES):
            wide[DICE, lane], wide[FRACTION, lane] = next_word(wide[DICE, lane])
    if len(tables.layer_starts):
        for lane in range(LANES):
            wide[INDEX, lane] = tables.layer_starts[narrow[SCORELINE, lane]] + tables.cases[wide[INDEX, lane]]
        for lane in range(LANES):
            wide[INDEX, lane] = tables.rerolls[wide[INDEX, lane]]
    else:
        for lane in range(LANES):
            wide[INDEX, lane] = tables.rerolls[tables.cases[wide[INDEX, lane]]]
    for lane in range(LANES):
        reroll = wide[INDEX, lane]
        wide[INDEX, lane] = (reroll >> HALF) + split_in_halves(wide[FRACTION, lane], reroll & LOW)[0]
    for lane in range(LANES):
        narrow[RESULT, lane] = tables.results[wide[INDEX, lane]]


@inlined
def stepwise_volleys(wide: Wide, narrow: Narrow, tables: Stepwise) -> None:
    offense, defense = tables.offense, tables.defense
    for lane in range(LANES):
        wide[COINS, lane], wide[FLIP, lane] = next_word(wide[COINS, lane])
        wide[COINS + 1, lane], wide[FLIP + 1, lane] = next_word(wide[COINS + 1, lane])
    # The first roll is a re-roll that keeps nothing, which is the last keep.
    for lane in range(LANES):
        narrow[ATTACK, lane], narrow[GUARD, lane] = len(offense.rolls) - 1, len(defense.rolls) - 1
    _throw(wide, narrow, offense, ATTACK, True)
    _throw(wide, narrow, defense, GUARD, False)
    _decide(wide, narrow, tables, offense, ATTACK)
    _decide(wide, narrow, tables, defense, GUARD)
    _throw(wide, narrow, offense, ATTACK, tables.two_words)
    _throw(wide, narrow, defense, GUARD, False)
    for lane in range(LANES):
        narrow[RESULT, lane] = tables.results[narrow[ATTACK, lane], narrow[GUARD, lane]]


@inlined
def _throw(wide: Wide, narrow: Narrow, side: Side, role: int, new_word: bool) -> None:
    """Turn each lane's keep into a hand, spending words as `volleysim.core.dice.Stream.roll` does."""
    if new_word:
        for lane in range(LANES):
            wide[DICE, lane], wide[FRACTION, lane] = next_word(wide[DICE, lane])
            narrow[SPENT, lane] = 0
    for lane in range(LANES):
        kept = narrow[role, lane]
        rolls = uint64(side.rolls[kept])
        # SPENT is one less than the outcomes drawn from the word, so that 2**32 fits.
        spent = (uint64(narrow[SPENT, lane]) + ONE) * rolls
        if spent > WORD_CAPACITY:
            wide[DICE, lane], wide[FRACTION, lane] = next_word(wide[DICE, lane])
            spent = rolls
        roll, wide[FRACTION, lane] = split(wide[FRACTION, lane], rolls)
        narrow[role, lane], narrow[SPENT, lane] = side.finals[uint64(side.starts[kept]) + roll], spent - ONE


@inlined
def _decide(wide: Wide, narrow: Narrow, tables: Stepwise, side: Side, role: int) -> None:
    """Turn each lane's hand into a keep. A flip's high half decides on a mistake, and its low half on the option."""
    for lane in range(LANES):
        wide[INDEX, lane] = side.layers[
            side.layer_at[narrow[SCORELINE, lane]], narrow[ATTACK, lane], narrow[GUARD, lane]
        ]
    for lane in range(LANES):
        first, second = wide[FLIP, lane], wide[FLIP + 1, lane]
        wide[OWN_FLIP, lane] = first ^ (first ^ second) & ZERO - _seat(narrow, lane, role)
    if len(tables.thresholds):
        _pick_from_mixes(wide, tables)
    first_rate, second_rate = tables.mistakes[0], tables.mistakes[1]
    if first_rate or second_rate:
        for lane in range(LANES):
            rate, flip = second_rate if _seat(narrow, lane, role) else first_rate, wide[OWN_FLIP, lane]
            slip = (flip & LOW) * uint64(side.option_counts[narrow[role, lane]]) >> HALF
            wide[INDEX, lane] ^= (wide[INDEX, lane] ^ slip) & ((flip >> HALF) - rate) >> HALF
    for lane in range(LANES):
        narrow[role, lane] = side.options[narrow[role, lane], wide[INDEX, lane]]


@inlined
def _pick_from_mixes(wide: Wide, tables: Stepwise) -> None:
    """Turn each lane's mix into an option by bisection. The lanes take each halving together, so that none branches."""
    for lane in range(LANES):
        wide[INDEX, lane] *= tables.width
    stride = tables.width >> ONE
    while stride:
        for lane in range(LANES):
            gap = tables.thresholds[wide[INDEX, lane] + stride - ONE] - (wide[OWN_FLIP, lane] & LOW) - ONE
            wide[INDEX, lane] += stride & gap >> HALF
        stride >>= ONE
    for lane in range(LANES):
        wide[INDEX, lane] &= tables.width - ONE


@inlined
def _seat(narrow: Narrow, lane: int, role: int) -> uint64:
    return uint64(narrow[SIDES, lane]) & ONE ^ uint64(role == GUARD)
