"""The exact figures of any match that is a finite Markov chain."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from volleysim.core import tally
from volleysim.core.errors import NotSolvableError

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    from volleysim.core.game import Game

#: Play is followed until less than this chance is left, so that even the means are right to 1e-12.
TAIL = 1e-16
MAX_LENGTH = 50_000
#: The most transitions that may be followed, over all steps.
MAX_WORK = 5e9

# Rows of the array that follows the drama: who led last, and who led at halfway.
_NOBODY, _FIRST, _SECOND = range(3)


@dataclass(frozen=True, eq=False)
class Chain:
    """A match whose every transition adds one to its length. A state with no transition out is a final score."""

    #: Axis: state. The chance of starting there.
    start: NDArray[np.float64]
    #: Axes: state, seat.
    scores: NDArray[np.int64]
    #: Axes: from state, to state. The row of an unfinished state adds up to 1.
    steps: csr_array[np.float64]
    #: Axes: state, event. The mean count in the step out of that state.
    events: NDArray[np.float64]


def expectation(game: Game, chain: Chain, drama: bool = False) -> tally.Expectation:
    """Push the chance of each state forward, a step at a time, and add up what ends."""
    forward: Any = chain.steps.T.tocsr()
    going_on = np.asarray(chain.steps.sum(axis=1)).ravel() > 0
    finals = np.flatnonzero(~going_on)
    chances, visits = chain.start, np.zeros(len(chain.start))
    lengths: list[float] = []
    longest = int(min(MAX_LENGTH, MAX_WORK / max(forward.nnz, 1)))
    hopeless = _least_mean_length(game, chain) > longest
    while chances.sum() >= TAIL:
        if hopeless or len(lengths) > longest:
            raise NotSolvableError(
                f"matches are too long to evaluate exactly: some go on past {longest:,} {game.length_unit} "
                "(the limit for these rules). Use simulate."
            )
        visits += chances
        lengths.append(chances[finals].sum())
        chances = forward @ chances
    scores = _by_score(chain.scores[finals], visits[finals])

    means = np.zeros(tally.EVENTS + chain.events.shape[1])
    means[tally.MATCHES] = 1
    means[tally.WINS] = min(sum(chance for (first, second), chance in scores.items() if first > second), 1)
    means[tally.TOTAL_LENGTH] = np.arange(len(lengths)) @ np.array(lengths)
    means[tally.EVENTS :] = visits[going_on] @ chain.events[going_on]
    if drama:
        for column, test in (tally.CLOSE_FINISH, tally.is_close), (tally.BLOWOUT, tally.is_blowout):
            means[column] = sum(chance for score, chance in scores.items() if test(min(score), game.target))
        means[tally.LEAD_CHANGES], means[tally.COMEBACK] = _drama(game, chain, forward, finals, len(lengths))
    return tally.Expectation(means, np.array(lengths), scores)


def _least_mean_length(game: Game, chain: Chain) -> float:
    """The points that the winner needs, over the most that any step is expected to score."""
    points = chain.scores.sum(axis=1).astype(np.float64)
    fastest = np.max(chain.steps @ points - points * chain.steps.sum(axis=1))
    return float((game.target - max(game.start)) / max(fastest, 1e-300))


def _by_score(finals: NDArray[Any], chances: NDArray[Any]) -> dict[tuple[int, int], float]:
    reached = chances > 0
    # One number for each pair, because unique rows are slow.
    distinct, which = np.unique(finals[reached] @ np.array([1 << 32, 1]), return_inverse=True)
    totals = np.bincount(which, chances[reached])
    return {divmod(pair, 1 << 32): chance for pair, chance in zip(distinct.tolist(), totals.tolist(), strict=True)}


def _drama(game: Game, chain: Chain, forward: Any, finals: NDArray[Any], steps: int) -> tuple[float, float]:
    """The mean number of lead changes, and the chance of a comeback.

    Each state's chance is split by who led last, and again by who led at halfway.
    """
    first, second = chain.scores.T
    first_leads, second_leads = 1.0 * (first > second), 1.0 * (second > first)
    tied, halfway = 1.0 * (first == second), (first != second) & (2 * np.maximum(first, second) >= game.target)
    last, at_half = np.zeros((2, 3, len(first)))
    last[_NOBODY] = at_half[_NOBODY] = chain.start
    lead_changes = comebacks = 0.0
    for _ in range(steps):
        lead_changes += (last[_FIRST] * second_leads + last[_SECOND] * first_leads).sum()
        here, settled = last.sum(axis=0), at_half[_NOBODY] * halfway
        last *= tied
        at_half[_NOBODY] -= settled
        for leader, leads in (_FIRST, first_leads), (_SECOND, second_leads):
            last[leader] += here * leads
            at_half[leader] += settled * leads
        comebacks += (at_half[_FIRST] * second_leads + at_half[_SECOND] * first_leads)[finals].sum()
        last, at_half = (np.array([forward @ row for row in split]) for split in (last, at_half))
    return lead_changes, comebacks
