"""Getting the kernels ready."""

from __future__ import annotations

from functools import cache

import numpy as np

from volleysim.core.compiled.records import EVENTS
from volleysim.duel.kernel.play import decide, play_matches
from volleysim.duel.kernel.rollouts import roll_out
from volleysim.duel.tables.numbering import BOOK, BOT, CARD_KINDS, TABLE, WORLD


@cache
def load_kernels() -> None:
    """Load or compile all three together, on no work.

    They share most of their code, which a later process would compile again.
    """
    books, bots, tables, worlds = (np.zeros(1, record) for record in (BOOK, BOT, TABLE, WORLD))
    hand, keys = np.zeros(CARD_KINDS, np.int64), np.zeros(3, np.uint64)
    play_matches(books, bots, tables, worlds, keys, 0, 1, np.zeros((0, EVENTS), np.int32), False)
    decide(tables, hand, books, bots)
    roll_out(tables, hand, 0, books, bots, tables, worlds, hand, 0, keys[0], 0, np.zeros((0, 0)))
