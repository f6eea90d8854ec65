"""Exchanges in matches where no card is played. One word and two look-ups make a whole exchange."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from volleysim.championship.accelerator.kernel.lanes import BALL, STREAM, VALUE_SHIFT
from volleysim.compiled.fastdice import next_word
from volleysim.compiled.jit import inlined
from volleysim.compiled.vectors import Narrow, Vector, Wide, gather, load, split_all, store, where


class Plain(NamedTuple):
    #: Axis: a reception's dice, with the serve's die before them if there is one, plus how many outcomes those have.
    #: What they are worth, as the start of a row of `endings`.
    totals: NDArray[np.int32]
    #: Axes, flattened: the value after the reception, and the three dice of the pass, attack and block. A BALL.
    endings: NDArray[np.int32]
    #: How many outcomes a reception has, and those three dice.
    reception_outcomes: int
    last_outcomes: int


@inlined
def plain_exchanges(wide: Wide, narrow: Narrow, plain: Plain) -> Vector:
    """One exchange in every lane, with its serve if it has one. Returns BALL at its end."""
    stream, word = next_word(load(wide, STREAM))
    store(wide, STREAM, stream)
    ball = load(narrow, BALL)
    outcomes = where(ball == 0, len(plain.totals) // 2, plain.reception_outcomes)
    first_dice, fraction = split_all(word, outcomes)
    last_dice = split_all(fraction, plain.last_outcomes)[0] - (ball >> VALUE_SHIFT) * plain.last_outcomes
    return gather(plain.endings, gather(plain.totals, first_dice + outcomes) + last_dice)
