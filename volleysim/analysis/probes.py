"""The trials that ask the solver about a game, where the others only play it."""

from __future__ import annotations

from typing import Any

import numpy as np

from volleysim.analysis.trials import Reading
from volleysim.core.dice import keys_of
from volleysim.core.estimates import Distribution, Estimate
from volleysim.core.game import Game, Matchup, Player
from volleysim.core.replay import Log
from volleysim.engines import engine_of

#: A hand is viable if it is within this much of the best hand's chance to win.
VIABLE_GAP = 0.02
#: A decision matters if taking an option at random costs this much of the chance to win.
STAKE = 0.01
#: Each decision is put to the solver from Python, so no more matches than this are played for it.
DECISION_MATCHES = 400


def read_solution(game: Game) -> Reading:
    """The first seat's chance under best play, each hand's chance in each seat, and how many hands are viable."""
    value, picks = engine_of(game).solve().value, engine_of(game).pick_values()
    by_seat = np.array(list(picks.values())).reshape(-1, 2)
    viable = (by_seat >= by_seat.max(axis=0, initial=0) - VIABLE_GAP - 1e-12).sum(axis=0).min()
    return Reading({"win_rate": Estimate.exactly(value), "viable_picks": Estimate.exactly(viable)}, picks=picks)


def count_decisions(matchup: Matchup, seed: int, matches: int) -> Reading:
    """How many of both sides' decisions matter, in the first `matches` of this seed."""
    game, keys, counts = matchup.game, keys_of(seed), np.zeros(matches, np.int64)

    def watched(player: Player, match: int) -> Player:
        def decide(view: Any) -> Any:
            if len(view.options) > 1:
                chances = engine_of(game).option_values(view)
                counts[match] += max(chances) - sum(chances) / len(chances) >= STAKE
            return player(view)

        return decide

    for match in range(matches):
        dice, *coins = keys.streams(match)
        first, second = (watched(player, match) for player in matchup.players(*coins))
        engine_of(game).play_match((first, second), dice, Log(game, match, narrated=False))
    return Reading({"decisions": Distribution(np.bincount(counts), matches).mean}, matches)
