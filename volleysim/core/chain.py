"""The exact figures of any match that is a finite Markov chain."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from volleysim.core import tally
from volleysim.core.errors import NotSolvableError
from volleysim.core.records import NOBODY, halfway_leader, last_leader
from volleysim.core.stepping import DRAMA_COLUMNS, UNSETTLED, Floats, Walk, take_steps

if TYPE_CHECKING:
    from scipy.sparse import csr_array

#: Play is followed until less than this chance is left, so that even the means are right to 1e-12.
TAIL = 1e-16
MAX_LENGTH = 50_000
#: The most transitions that may be followed, over all steps.
MAX_WORK = 5e9


@dataclass(frozen=True, eq=False)
class Chain:
    """A match whose every transition adds one to its length. A state with no transition out is a final score.

    A transition may score for either side, for both or for neither.
    """

    #: Axis: state. The chance of starting there.
    start: NDArray[np.float64]
    #: Axes: state, seat.
    scores: NDArray[np.int64]
    #: Axes: from state, to state. The row of an unfinished state adds up to 1.
    steps: csr_array[np.float64]
    #: Axes: state, event. The mean count in the step out of that state.
    events: NDArray[np.float64]


def expectation(game: Any, chain: Chain, drama: bool = False) -> tally.Expectation:
    """Push the chance of each state forward, a step at a time, and add up what ends."""
    steps: Any = chain.steps.tocsr()
    going_on = np.asarray(steps.sum(axis=1)).ravel() > 0
    first, second = chain.scores.T
    marks = tally.Marks.of(game.target, game.start)
    # One type for each array, so that the kernel is compiled once.
    walk = Walk(
        steps.indptr.astype(np.uint32),
        steps.indices.astype(np.uint32),
        steps.data.astype(np.float64),
        going_on,
        last_leader(NOBODY, first, second).astype(np.uint8),
        halfway_leader(NOBODY, first, second, marks.halfway) != NOBODY,
    )
    visits, lengths, drama_means = _walk(game, chain, walk, drama)
    scores = _by_score(chain.scores[~going_on], visits[~going_on])

    means = np.zeros(tally.EVENTS + chain.events.shape[1])
    means[tally.MATCHES] = 1
    means[tally.WINS] = min(sum(chance for (first, second), chance in scores.items() if first > second), 1)
    means[tally.TOTAL_LENGTH] = np.arange(len(lengths)) @ lengths
    means[tally.EVENTS :] = visits[going_on] @ chain.events[going_on]
    if drama:
        means[tally.CLOSE_FINISH] = _share(scores, lambda loser: loser >= marks.close)
        means[tally.BLOWOUT] = _share(scores, lambda loser: loser <= marks.blowout)
        means[tally.LEAD_CHANGES], means[tally.COMEBACK] = drama_means
    return tally.Expectation(means, lengths, scores)


def _share(scores: dict[tuple[int, int], float], counts: Callable[[int], bool]) -> float:
    """The chance of the losers' scores that count."""
    chances = [chance for score, chance in scores.items() if counts(min(score))]
    return tally.summed_chance(sum(chances), certain=len(chances) == len(scores))


def _walk(game: Any, chain: Chain, walk: Walk, drama: bool) -> tuple[Floats, Floats, Floats]:
    """The mean visits to each state, the chance of each length, and the mean lead changes and comebacks."""
    count, longest = len(chain.start), _longest(game, chain)
    chances = np.zeros((2, count, DRAMA_COLUMNS if drama else 1))
    chances[0, :, 0] = chain.start
    if drama:
        chances[0, :, UNSETTLED] = chain.start
    visits, lengths, drama_means = np.zeros(count), np.zeros(longest + 1), np.zeros(2)
    window, done, left = np.array([0, count], np.int64), 0, 1.0
    while left >= TAIL:
        if done > longest:
            raise _too_long(game, longest)
        done, left = take_steps(walk, chances, window, done, TAIL, visits, lengths, drama_means)
    return visits, lengths[:done].copy(), drama_means


def _longest(game: Any, chain: Chain) -> int:
    """The most steps that may be followed. Raises if even the mean length must be above that."""
    steps: Any = chain.steps.tocoo()
    points = chain.scores.sum(axis=1)
    gains = points[steps.col] - points[steps.row]
    # Where every step scores one point, each transition is followed just once.
    longest = MAX_LENGTH if (gains == 1).all() else int(min(MAX_LENGTH, MAX_WORK / steps.nnz))
    fastest = np.bincount(steps.row, steps.data * gains).max(initial=0)
    if game.target - chain.scores[chain.start > 0].max() > longest * fastest:
        raise _too_long(game, longest)
    return longest


def _too_long(game: Any, longest: int) -> NotSolvableError:
    return NotSolvableError(
        f"matches are too long to evaluate exactly: some go on past {longest:,} {game.length_unit} "
        "(the limit for these rules).",
        advice="Use simulate.",
    )


def _by_score(finals: NDArray[Any], chances: NDArray[Any]) -> dict[tuple[int, int], float]:
    reached = chances > 0
    # One number for each pair, because unique rows are slow.
    distinct, which = np.unique(finals[reached] @ np.array([1 << 32, 1]), return_inverse=True)
    totals = np.bincount(which, chances[reached])
    return {divmod(pair, 1 << 32): chance for pair, chance in zip(distinct.tolist(), totals.tolist(), strict=True)}
