"""Getting the kernels ready, with a word to whoever is waiting."""

from __future__ import annotations

import sys
from functools import cache

import numpy as np
from numba.core import event

from volleysim.core.records import EVENTS
from volleysim.duel.kernel import decide, play_matches
from volleysim.duel.layout import BOOK, BOT, CARD_KINDS, TABLE, WORLD
from volleysim.duel.rollouts import roll_out


class _Notice(event.Listener):  # type: ignore[misc]
    """Speaks when Numba starts to compile, which it does only if the cache on disk has nothing for it."""

    said = False

    def on_start(self, started: object) -> None:
        watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
        if watched and not self.said:
            print(
                "Compiling Volleyball Duel for this computer. This happens once, and can take a minute.",
                file=sys.stderr,
            )
        self.said = True

    def on_end(self, ended: object) -> None:
        pass


@cache
def load_kernels() -> None:
    """Load or compile all three, on no work. They share most of their code, so the later two add little."""
    books, bots, tables, worlds = (np.zeros(1, record) for record in (BOOK, BOT, TABLE, WORLD))
    hand, keys = np.zeros(CARD_KINDS, np.int64), np.zeros(3, np.uint64)
    with event.install_listener("numba:compile", _Notice()):
        play_matches(books, bots, tables, worlds, keys, 0, 1, np.zeros((0, EVENTS), np.int32), False)
        decide(tables, hand, books, bots)
        roll_out(tables, hand, 0, books, bots, tables, worlds, hand, 0, keys[0], 0, np.zeros((0, 0)))
