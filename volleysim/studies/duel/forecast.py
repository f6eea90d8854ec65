"""What a point of each strength is worth, learned from the cards' measured values.

A strength counts by the opposing totals that it beats, so that one card's change moves every other's forecast. A value
is `floor + softplus(traits · slopes + own)`: a card that is too weak to be fielded costs its team nothing more.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import least_squares

from volleysim.duel.cards import SKILLS
from volleysim.duel.roster import Player, X

#: Last axes: player, skill.
Strengths: TypeAlias = NDArray[np.int64]
Floats: TypeAlias = NDArray[np.float64]

_SERVE, _PASS, _HIT, _BLOCK = range(4)
#: What each of `_traits` is expected to add from its least to its most before any match, give or take as much again.
_SLOPES = np.array([0.1, 0.1, 0.1, 0.05, 0.05, 0.03, 0.03])
#: How far a card may lie from what its traits suggest, and a measurement from the truth.
_OWN_SPREAD, _NOISE = 0.015, 0.008
#: The width of the bend between cards that are fielded and cards that are not.
_BEND = 0.02


class ValueForecast:
    def __init__(self, cards: Sequence[Player], rosters: Sequence[Strengths], values: Sequence[Floats]) -> None:
        """`values` were measured for the `cards` with each of these strengths."""
        marks = np.array([[getattr(card, f"{skill}_modifiers") for skill in SKILLS] for card in cards], object)
        #: Axes: player, skill, face.
        self._clean, self._modifiers = marks != X, np.where(marks == X, 0, marks).astype(np.int64)
        self._zones = np.array([[len(card.serve_zones), len(card.hit_zones)] for card in cards]).T[..., None]
        self._setting = np.array([1 - 0.5 ** np.mean([*map(len, card.set_zones)]) for card in cards])
        traits, measured = self._traits(np.array(rosters)), np.array(values)

        def misfit(guess: Floats) -> Floats:
            slopes, own, (level,) = np.split(guess, [len(_SLOPES), -1])
            errors = _bent(traits @ slopes + own + level) - measured
            errors -= errors.mean(axis=1, keepdims=True)  # Each roster has its own last pick to be measured from.
            return np.concatenate([errors.ravel() / _NOISE, slopes / _SLOPES - 1, own / _OWN_SPREAD, [level / _BEND]])

        start = np.concatenate([_SLOPES, np.zeros(len(cards) + 1)])
        fitted = least_squares(misfit, start, bounds=(np.where(start > 0, 0, -np.inf), np.inf)).x.round(5)
        self._slopes, self._own = fitted[: len(_SLOPES)], fitted[len(_SLOPES) : -1] + fitted[-1]

    def values(self, rosters: Strengths) -> Floats:
        """Axes: roster, player. They are right only up to a constant."""
        return _bent(self._traits(rosters) @ self._slopes + self._own)

    def _traits(self, rosters: Strengths) -> Floats:
        """Axes: roster, player, trait. Each is measured from the roster's median."""
        totals = rosters[..., None] + self._modifiers
        totals -= totals.min()

        def beats(skill: int, other: int, ties: bool, weights: Floats | float = 1.0) -> Floats:
            """Axes: roster, player, face. The share of the roster's totals in `other` that this total wins against."""
            levels, chances = totals.max() + 2, np.broadcast_to(weights * self._clean[:, other], totals[:, :, 0].shape)
            starts = levels * np.arange(len(rosters))[:, None, None]
            counts = np.bincount((starts + totals[:, :, other] + 1).ravel(), chances.ravel(), levels * len(rosters))
            below = counts.reshape(-1, levels).cumsum(axis=1)
            shares = below / below[:, -1:].clip(1e-9)
            return np.asarray(shares.ravel()[starts + totals[:, :, skill] + ties] * self._clean[:, skill])

        # Good passers are fielded most, and good servers serve most.
        passers = beats(_PASS, _SERVE, True).mean(axis=2, keepdims=True) + 0.01
        aces = (1 - (1 - beats(_SERVE, _PASS, False, passers)) ** self._zones[0]).mean(axis=2)
        passes = beats(_PASS, _SERVE, True, aces[..., None] ** 2 + 0.001).mean(axis=2)
        kills = (1 - (1 - beats(_HIT, _PASS, False, passers)) ** self._zones[1]) * beats(_HIT, _BLOCK, False)
        rallies = (each.mean(axis=2) for each in (kills, beats(_PASS, _HIT, True), beats(_BLOCK, _HIT, True)))
        traits = np.stack(np.broadcast_arrays(aces, aces**3, passes, *rallies, self._setting), axis=2)
        return np.asarray(traits - np.median(traits, axis=1, keepdims=True))


def _bent(promise: Floats) -> Floats:
    return np.asarray(_BEND * np.logaddexp(0, promise / _BEND))
