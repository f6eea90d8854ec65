"""Elo ratings from the results of every pair, by the Bradley-Terry model."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from volleysim.analysis.trials import Reading
from volleysim.core.estimates import Estimate, student
from volleysim.core.tally import MATCHES, WINS, aligned

AVERAGE = 1500.0
_ELO_PER_LOGIT = 400 / math.log(10)
#: An exact chance counts as at least this, which keeps its rating finite.
_SMALLEST_CHANCE = 1e-9


def ratings(count: int, readings: Sequence[Reading]) -> list[Estimate]:
    """Each policy's rating, from a reading for each pair in the order of `itertools.combinations`.

    The ratings are those under which each policy's expected score, with `1 / (1 + 10 ** (gap / 400))` as the chance
    to win, is its actual one. A simulated pair is given half a win each way, so that no chance is 0 or 1.
    """
    sides = np.zeros((len(readings), count))  # Axes: pair, policy.
    for pair, (a, b) in enumerate(combinations(range(count), 2)):
        sides[pair, [a, b]] = 1, -1
    chances = np.array([_chance(reading) for reading in readings])
    strengths, sensitivity = _fit(sides, chances)
    values = (AVERAGE + _ELO_PER_LOGIT * strengths).tolist()
    if all(reading.batches is None for reading in readings):
        return [Estimate.exactly(value) for value in values]

    # Pairs share their dice, so a batch's pull on a rating is summed over the pairs before it is squared.
    played = {pair: reading.batches for pair, reading in enumerate(readings) if reading.batches is not None}
    rows = aligned(list(played.values()))
    pulls, prior = np.zeros((len(readings), len(rows[0]))), np.zeros(len(readings))
    for pair, own in zip(played, rows, strict=True):
        wins, matches = own[:, WINS], own[:, MATCHES]
        pulls[pair] = (wins - matches * (wins.sum() / matches.sum())) / (matches.sum() + 1)
        # The added half win is as unsure as a count of one half. For a policy that never wins it is all the doubt.
        prior[pair] = 0.5 / (matches.sum() + 1.0) ** 2
    batches = min(int(np.count_nonzero(own[:, MATCHES])) for own in rows)
    variances = ((sensitivity @ pulls) ** 2).sum(axis=1) * batches / max(batches - 1, 1) + sensitivity**2 @ prior
    errors = (_ELO_PER_LOGIT * np.sqrt(variances)).tolist()
    return [student(value, error, max(batches, 2)) for value, error in zip(values, errors, strict=True)]


def _chance(reading: Reading) -> float:
    rate = reading.figures["win_rate"].value
    if reading.matches is None:
        return min(max(rate, _SMALLEST_CHANCE), 1 - _SMALLEST_CHANCE)
    return (rate * reading.matches + 0.5) / (reading.matches + 1)


def _fit(sides: NDArray[np.float64], chances: NDArray[np.float64]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Newton's method. Returns the strengths in logits around 0, and how each moves with each pair's chance."""
    strengths = np.zeros(sides.shape[1])
    for _ in range(500):
        expected = 1 / (1 + np.exp(-sides @ strengths))
        curvature = sides.T @ (sides * (expected * (1 - expected))[:, None])
        # Only gaps matter. Adding a constant to every cell pins the average without touching them.
        sensitivity = np.linalg.solve(curvature + curvature.trace() / curvature.size, sides.T)
        step = sensitivity @ (chances - expected)
        strengths += step / max(1, np.abs(step).max())
        if np.abs(step).max() < 1e-10:
            break
    return strengths, sensitivity
