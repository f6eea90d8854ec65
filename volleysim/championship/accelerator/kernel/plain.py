"""Exchanges in matches where no card is played. One word and two look-ups make a whole exchange."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from volleysim.championship.accelerator.kernel.lanes import BALL, INDEX, OFFSET, STREAM, VALUE_SHIFT, end_exchanges
from volleysim.compiled.fastdice import next_word
from volleysim.compiled.jit import inlined
from volleysim.compiled.vectors import Narrow, Wide, load, look_up_twice, parts, split_all, store, where


class Plain(NamedTuple):
    #: Axis: a reception's dice, with the serve's die before them if there is one, plus how many outcomes those have.
    #: What they are worth, as the start of a row of `endings`, less their share of the throw of all the dice.
    totals: NDArray[np.int32]
    #: Axes, flattened: the value after the reception, and the three dice of the pass, attack and block. A BALL.
    endings: NDArray[np.int32]
    #: How many outcomes a reception has, and those three dice.
    reception_outcomes: int
    last_outcomes: int


@inlined
def plain_exchanges(wide: Wide, narrow: Narrow, plain: Plain, blocks_return: bool) -> None:
    """One exchange in every lane, with its serve if it has one."""
    for at in parts():
        stream, word = next_word(load(wide, STREAM, at))
        store(wide, STREAM, at, stream)
        ball = load(narrow, BALL, at)
        outcomes = where(ball == 0, len(plain.totals) // 2, plain.reception_outcomes)
        store(narrow, INDEX, at, split_all(word, outcomes)[0] + outcomes)
        all_dice = split_all(word, outcomes * plain.last_outcomes)[0]
        store(narrow, OFFSET, at, all_dice - (ball >> VALUE_SHIFT) * plain.last_outcomes)
    look_up_twice(plain.totals, narrow[INDEX], plain.endings, narrow[OFFSET], narrow[BALL])
    for at in parts():
        end_exchanges(narrow, at, load(narrow, BALL, at), blocks_return)
