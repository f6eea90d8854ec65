"""Exchanges in matches where no card is played. One word and two look-ups make a whole exchange."""

from typing import NamedTuple

import numpy as np
from numpy import int32, uint32, uint64
from numpy.typing import NDArray

from volleysim.championship.kernel.lanes import DICE, ENDING, ENTRY, FRACTION, SKIPS, STREAM, VALUE, Narrow, Wide
from volleysim.core.compiled.fastdice import next_word, split_in_halves
from volleysim.core.compiled.jit import inlined
from volleysim.core.compiled.lanes import LANES


class Plain(NamedTuple):
    #: Axis: a reception's dice, with the serve's die before them if there is one, plus how many outcomes those have.
    #: What they are worth, as the start of a row of `endings`.
    totals: NDArray[np.int32]
    #: Axes, flattened: the value after the reception, and the three dice of the pass, attack and block.
    endings: NDArray[np.int16]
    #: How many outcomes a reception has, and those three dice.
    reception_outcomes: int
    last_outcomes: int


@inlined
def plain_exchanges(wide: Wide, narrow: Narrow, plain: Plain) -> None:
    """One exchange in every lane, with its serve if it has one."""
    receiving, last = int32(plain.reception_outcomes), int32(plain.last_outcomes)
    serving = int32(len(plain.totals) // 2)
    for lane in range(LANES):
        wide[STREAM, lane], wide[FRACTION, lane] = next_word(wide[STREAM, lane])
    for lane in range(LANES):
        narrow[DICE, lane] = receiving if narrow[SKIPS, lane] else serving
    for lane in range(LANES):
        outcomes = uint32(narrow[DICE, lane])
        first_dice, fraction = split_in_halves(wide[FRACTION, lane], outcomes)
        narrow[DICE, lane], narrow[ENTRY, lane] = first_dice + outcomes, split_in_halves(fraction, uint64(last))[0]
    for lane in range(LANES):
        narrow[ENTRY, lane] -= int32(narrow[VALUE, lane] * last)
    for lane in range(LANES):
        narrow[ENDING, lane] = plain.endings[uint32(plain.totals[uint32(narrow[DICE, lane])] + narrow[ENTRY, lane])]
