"""The trials that ask a question of their own, where the others count how matches go."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from volleysim.analysis.trials import Reading
from volleysim.core.dice import keys_of
from volleysim.core.errors import NotSolvableError
from volleysim.core.estimates import Distribution, Estimate
from volleysim.core.game import Game, Player
from volleysim.core.replay import Log
from volleysim.engines import engine_of
from volleysim.running.pairing import Pairing
from volleysim.studies.card_spread import card_spread, usual_pairs

#: A hand is viable if it is within this much of the best hand's chance to win.
VIABLE_GAP = 0.02
#: A decision matters if taking an option at random costs this much of the chance to win.
STAKE = 0.01
#: In a simulated match each decision is put to the solver from Python, so no more than this many are played.
DECISION_MATCHES = 400


class Sampling(NamedTuple):
    """The call's options that a probe heeds."""

    method: str
    seed: int
    matches: int | None
    threads: int | None
    progress: bool | None


def read_solution(game: Game) -> Reading:
    """The first seat's chance under best play, each hand's chance in each seat, and how many hands are viable."""
    value, picks = engine_of(game).solve().value, engine_of(game).pick_values()
    figures = {"win_rate": Estimate.exactly(value), "viable_picks": Estimate.exactly(len(viable_hands(picks)))}
    return Reading(figures, picks=picks)


def viable_hands(picks: Mapping[str, tuple[float, float]]) -> tuple[str, ...]:
    """Best first, in the seat that has fewer."""

    def for_seat(seat: int) -> tuple[str, ...]:
        ranked = sorted(picks, key=lambda hand: -round(picks[hand][seat], 10))
        return tuple(hand for hand in ranked if picks[hand][seat] >= picks[ranked[0]][seat] - VIABLE_GAP - 1e-12)

    return min(for_seat(0), for_seat(1), key=len)


def count_decisions(pairing: Pairing, sampling: Sampling) -> Reading:
    """How many of both sides' decisions in a match matter."""
    engine, reason = engine_of(pairing.game), ""
    if sampling.method != "simulate":
        try:
            engine.check_limits(pairing.policies[0], exact=sampling.method == "exact" or "quickly")
            return Reading({"decisions": Estimate.exactly(engine.decisions_that_matter(*pairing.policies, STAKE))})
        except NotSolvableError as error:
            if sampling.method == "exact":
                raise
            reason = error.cause.removesuffix(".")
    matches = min(sampling.matches or DECISION_MATCHES, DECISION_MATCHES)
    keys, counts = keys_of(sampling.seed), np.zeros(matches, np.int64)

    def watched(player: Player, match: int) -> Player:
        def decide(view: Any) -> Any:
            if len(view.options) > 1:
                chances = engine.option_values(view)
                counts[match] += max(chances) - sum(chances) / len(chances) >= STAKE
            return player(view)

        return decide

    for match in range(matches):
        dice, *coins = keys.streams(match)
        first, second = (watched(player, match) for player in pairing.matchups[0].players(*coins))
        engine.play_match((first, second), dice, Log(pairing.game, match, narrated=False))
    return Reading({"decisions": Distribution(np.bincount(counts), matches).mean}, matches, reason)


def read_card_spread(pairing: Pairing, sampling: Sampling) -> Reading:
    """Each card gets the same share of the matches as it does of a usual run."""
    plain = pairing.matchups[0]
    pairs = math.ceil(usual_pairs(plain) * (sampling.matches or plain.default_matches) / plain.default_matches)
    spread = card_spread(
        pairing.game,
        pairing.policies[0],
        matches=pairs,
        seed=sampling.seed,
        threads=sampling.threads,
        progress=sampling.progress,
    )
    return Reading({"card_spread": spread}, 2 * pairs)
