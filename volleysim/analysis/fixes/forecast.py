"""What untried changes would do, judged from those that were tried. It only chooses what to measure next.

Each figure is a Gaussian process over sets of moves. With g(m, n) the likeness of two moves, which is 0 unless they
are on one dial, the covariance of two sets is

    1 + Σ g + PAIRS · Σ g·g′

where the last sum is over pairs of dials. So effects add up, a number's effect runs on in a line, and what that fails
to explain is put down to two changes acting together.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from volleysim.analysis.fixes.candidates import Candidate, Floats, in_order, pick_shortfall, shortfall
from volleysim.analysis.fixes.dials import Move
from volleysim.analysis.goals import Goal
from volleysim.analysis.metrics import ALL_METRICS, NO_FIGURE
from volleysim.core.estimates import Z95, Estimate

#: Sets of moves, as places in a list of moves. Axes: set, move.
Sets: TypeAlias = NDArray[np.intp]

#: Beside a dial's straight line: how much it may bend, and how much two dials may interact.
_BEND, _PAIRS = 0.3, 0.1
#: A bot's figures also jump about from one variant to the next. This is how much they may, beside a step's effect.
_SCATTERS = (0, 0.01, 0.03, 0.1, 0.3, 1)


class Forecast:
    """Fitted to `observations`, of which the first is of no moves, for sets drawn from `moves`."""

    def __init__(self, observations: Sequence[Candidate], goals: Mapping[str, Goal], moves: Sequence[Move]) -> None:
        self._now = observations[0]
        self._goals = goals = {name: goal for name, goal in goals.items() if self._now.metrics[name] is not NO_FIGURE}
        seen = list(dict.fromkeys(move for observation in observations for move in in_order(observation.moves)))
        held = np.array([[move in observation.moves for observation in observations] for move in seen], np.float64)
        held = held.reshape(len(seen), len(observations))
        # Among a thousand figures on cards, a simulated effect is likelier to be chance than it is for the target.
        simulated = any(figure.low < figure.high for figure in self._now.metrics.values())
        weighted = held / np.sqrt([move.crowd if simulated else 1 for move in seen])[:, None]
        #: Axes: move, observation. Its likeness to that observation's move on the same dial.
        self._likeness = _likeness(moves, seen) @ weighted
        own = _likeness(seen, seen) @ weighted
        self._covariance = _covariance(held.T @ own, held.T @ own**2)
        self._weights = {
            name: self._fit_metric(name, observations) for name in {*goals, "mean_length"} - {"viable_picks"}
        }
        if "viable_picks" in goals:
            self._fit_picks(observations, moves)

    def of(self, sets: Sets) -> tuple[Floats, Floats]:
        """By set: how far it is expected to be from the goals, and how many times longer its matches are."""
        alike, now = self._likeness[sets], self._now.metrics
        covariance = _covariance(alike.sum(axis=1), (alike**2).sum(axis=1))
        expected = {
            name: _natural(name, _additive(name, now[name].value) + covariance @ weights)
            for name, weights in self._weights.items()
        }
        misses = [
            shortfall(goal, expected[name], _doubt(now[name])) for name, goal in self._goals.items() if name in expected
        ]
        if "viable_picks" in self._goals:
            chances = self._now.chances + covariance @ self._by_hand
            same_hands = pick_shortfall(self._goals["viable_picks"], chances)
            other_hands = np.maximum(self._pick_miss(self._now) + covariance @ self._by_miss, 0)
            misses.append(np.where(self._other_hands[sets].any(axis=1), other_hands, same_hands))
        stretches = expected["mean_length"] / now["mean_length"].value
        return np.linalg.norm(misses or [np.zeros(len(sets))], axis=0), stretches

    def _fit_metric(self, name: str, observations: Sequence[Candidate]) -> Floats:
        seen = {at: each.metrics[name] for at, each in enumerate(observations) if name in each.metrics}
        values = np.array([_additive(name, figure.value) for figure in seen.values()])
        lows = np.array([_additive(name, max(figure.low, 0)) for figure in seen.values()])
        return self._fit(list(seen), values - values[0], ((values - lows) / Z95) ** 2)

    def _fit_picks(self, observations: Sequence[Candidate], moves: Sequence[Move]) -> None:
        """Hand by hand while the hands are those of now. Where a move makes others, only the miss can be followed."""
        solved = {at: each for at, each in enumerate(observations) if "viable_picks" in each.metrics}
        same = {at: each for at, each in solved.items() if list(each.picks) == list(self._now.picks)}
        chances = np.array([each.chances for each in same.values()])
        misses = np.array([self._pick_miss(each) for each in solved.values()])
        self._by_hand = self._fit(list(same), chances - chances[0])
        self._by_miss = self._fit(list(solved), misses - misses[0])
        others = [each.moves for at, each in solved.items() if at not in same]
        reshaping = {move.path for alone in others if len(alone) == 1 for move in alone}
        self._other_hands = np.array([move.path in reshaping for move in moves])

    def _pick_miss(self, observation: Candidate) -> float:
        return float(pick_shortfall(self._goals["viable_picks"], observation.chances))

    def _fit(self, seen: list[int], effects: Floats, noise: Floats | float = 0) -> Floats:
        """The weight of each observation in a forecast. Simulated figures get the scatter that makes them likeliest."""
        covariance = self._covariance[np.ix_(seen, seen)]
        covariance[np.diag_indices(len(seen))] += 1e-4 + noise / max(float(np.mean(effects**2)), 1e-12)

        def surprise(scattered: Floats) -> float:
            scale = max(float(effects @ np.linalg.solve(scattered, effects)), 1e-300)
            return float(len(seen) * math.log(scale) + np.linalg.slogdet(scattered)[1])

        if np.any(noise):
            covariance = min((covariance + scatter * np.eye(len(seen)) for scatter in _SCATTERS), key=surprise)
        weights = np.zeros((len(self._covariance), *effects.shape[1:]))
        weights[seen] = np.linalg.solve(covariance, effects)
        return weights


def _likeness(moves: Sequence[Move], others: Sequence[Move]) -> Floats:
    likeness, by_dial = np.zeros((len(moves), len(others))), dict[str, list[int]]()
    for at, other in enumerate(others):
        by_dial.setdefault(other.path, []).append(at)
    for row, move in enumerate(moves):
        for at in by_dial.get(move.path, ()):
            if move.steps is None:
                likeness[row, at] = move is others[at]
            else:
                line = move.steps * (others[at].steps or 0)
                likeness[row, at] = line + _BEND * min(move.size, others[at].size) * (line > 0)
    return likeness


def _covariance(total: Floats, squares: Floats) -> Floats:
    return 1 + total + _PAIRS * (total**2 - squares) / 2


def _doubt(figure: Estimate) -> float:
    return min(figure.value - figure.low, figure.high - figure.value)


def _additive(metric: str, value: float) -> float:
    """On a scale where effects come nearest to adding up: the odds of a chance and the size of a count multiply."""
    if ALL_METRICS[metric].percent:
        value = min(max(value, 0), 1)
        return math.log((value + 0.01) / (1.01 - value))
    return math.log(value + 0.1)


def _natural(metric: str, additive: Floats) -> Floats:
    grown = np.exp(np.clip(additive, -30, 30))
    natural: Floats = (1.01 * grown - 0.01) / (1 + grown) if ALL_METRICS[metric].percent else grown - 0.1
    return natural
