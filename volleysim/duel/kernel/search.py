"""The `search` policy: successive halving over rollouts, with the tactician's choice as the one to beat."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from volleysim.duel.kernel.packing import Encoding
from volleysim.duel.kernel.rollouts import roll_out
from volleysim.duel.tables.numbering import TABLE, WORLD
from volleysim.duel.view import Move, Option, View

#: Rollouts in one compiled call, which Ctrl-C cannot interrupt.
_CALL_ROLLOUTS = 250
#: How many standard errors an option must be ahead of the tactician's.
_CONFIDENCE = 1.0
_LEAST_DEALS = 2
#: A rollout stops after this many points, so that its cost does not grow with the target.
_HORIZON = 30


def improved(usual: Option, view: View, encoding: Encoding, bot: NDArray[np.void], budget: int, key: int) -> Option:
    """The option that does best when two tacticians play on, or `usual` unless that one is clearly better."""
    rivals = [option for option in view.options if option != usual]
    rollouts = _Rollouts(view, encoding, bot, _horizon(view, usual), key)
    gains = np.empty((0, len(rivals)))
    while True:
        rounds_left = (len(rivals) - 1).bit_length() + 1
        deals = budget // rounds_left // (len(rivals) + 1)
        if deals < _LEAST_DEALS:
            deals = _LEAST_DEALS
            if deals * (len(rivals) + 1) > budget:
                return usual
        budget -= deals * (len(rivals) + 1)
        values = rollouts.more([usual, *rivals], deals)
        gains = np.vstack([gains, values[:, 1:] - values[:, :1]])
        means = gains.mean(axis=0)
        if len(rivals) == 1:
            error = gains.std(ddof=1) / np.sqrt(len(gains))
            return rivals[0] if means[0] > _CONFIDENCE * error + 1e-9 else usual
        kept = np.argsort(-means, kind="stable")[: (len(rivals) + 1) // 2]
        rivals, gains = [rivals[column] for column in kept], gains[:, kept]


def _horizon(view: View, usual: Option) -> int:
    """Unless it injures a player, a choice in a rally is about that point, and what comes after only adds noise."""
    injures = any(isinstance(move, Move) and move.name == "ouch" for move in (usual, view.pending))
    return 1 if view.ball and not injures else _HORIZON


class _Rollouts:
    """Rollouts from one view, each batch on new deals."""

    def __init__(self, view: View, encoding: Encoding, bot: NDArray[np.void], points: int, key: int) -> None:
        self._encoding, self._points, self._key, self._dealt = encoding, points, np.uint64(key), 0
        known = encoding.table(view), encoding.hand(view), view.other_team.hand_size, encoding.books
        self._arguments = (*known, np.repeat(bot, 2), np.zeros(1, TABLE), np.zeros(1, WORLD))

    def more(self, options: list[Option], deals: int) -> NDArray[np.float64]:
        """Axes: deal, option."""
        codes = np.array([self._encoding.code(option) for option in options], np.int64)
        values, at_once = np.empty((deals, len(options))), max(_CALL_ROLLOUTS // len(options), 1)
        for start in range(0, deals, at_once):
            batch = values[start : start + at_once]
            roll_out(*self._arguments, codes, self._points, self._key, self._dealt + start, batch)
        self._dealt += deals
        return values
