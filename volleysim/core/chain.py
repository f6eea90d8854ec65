"""The exact figures of any match that is a finite Markov chain."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from volleysim.core import tally
from volleysim.core.errors import NotSolvableError
from volleysim.core.race import DRAW, FIRST, NOBODY, Race, ending_of
from volleysim.core.records import last_leader
from volleysim.core.stepping import DRAMA_COLUMNS, UNSETTLED, Floats, Walk, take_steps

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    from volleysim.core.game import Game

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
    #: Axis: state. `FIRST`, `SECOND` or `DRAW` for a final state in which a phase has ended the match, and otherwise
    #: `NOBODY`. The step into such a state leaves the scores as they were, and adds no length.
    called: NDArray[np.uint8] | None = None


class Followed(NamedTuple):
    """What a chain comes to."""

    #: Axes: length, and whether the first seat won, the second, or neither.
    lengths: Floats
    finishes: dict[tally.Finish, float]
    #: Axis: event. The mean count in a match.
    events: Floats
    #: The mean lead changes and comebacks.
    drama: Floats
    #: Axis: state. The mean times that a match is there.
    visits: Floats


def followed(game: Game, chain: Chain, drama: bool = False) -> Followed:
    """Push the chance of each state forward, a step at a time, and add up what ends."""
    steps: Any = chain.steps.tocsr()
    race, going_on = Race.of(game), np.asarray(steps.sum(axis=1)).ravel() > 0
    first, second = chain.scores.T
    called = np.zeros(len(first), np.uint8) if chain.called is None else chain.called
    # One type for each array, so that the kernel is compiled once.
    walk = Walk(
        steps.indptr.astype(np.uint32),
        steps.indices.astype(np.uint32),
        steps.data.astype(np.float64),
        going_on,
        last_leader(NOBODY, first, second).astype(np.uint8),
        np.maximum(first, second) >= race.halfway_score,
        ending_of(first, second, called).astype(np.uint8),
        called != NOBODY,
        race.halfway_round,
    )
    visits, lengths, drama_means = _walk(game, chain, walk, drama)
    ended = ~going_on & (visits > 0)
    finishes = _by_finish(np.column_stack([chain.scores[ended], walk.ending[ended]]), visits[ended])
    return Followed(lengths, finishes, visits[going_on] @ chain.events[going_on], drama_means, visits)


def expectation(game: Game, chain: Chain, drama: bool = False) -> tally.Expectation:
    by_ending, finishes, events, drama_means, _ = followed(game, chain, drama)
    lengths, means = by_ending.sum(axis=1), np.zeros(tally.EVENTS + len(events))
    wins, draws = (sum(finishes[one] for one in finishes if one.ending == ending) for ending in (FIRST, DRAW))
    means[tally.MATCHES], means[tally.WINS] = 1, min(wins + draws / 2, 1)
    means[tally.TOTAL_LENGTH] = np.arange(len(lengths)) @ lengths
    means[tally.EVENTS :] = events
    if drama:
        close, blowout = Race.of(game).finish(*np.array(list(finishes)).T)
        means[tally.CLOSE_FINISH] = tally.share_of(finishes, close)
        means[tally.BLOWOUT] = tally.share_of(finishes, blowout)
        means[tally.LEAD_CHANGES], means[tally.COMEBACK] = drama_means
    return tally.Expectation(means, lengths, finishes)


def _walk(game: Game, chain: Chain, walk: Walk, drama: bool) -> tuple[Floats, Floats, Floats]:
    """The mean visits to each state, the chance of each length and ending, and the mean lead changes and comebacks."""
    count, longest = len(chain.start), _longest(game, chain)
    chances = np.zeros((2, count, DRAMA_COLUMNS if drama else 1))
    chances[0, :, 0] = chain.start
    if drama:
        chances[0, :, UNSETTLED] = chain.start
    visits, lengths, drama_means = np.zeros(count), np.zeros((longest + 1, 3)), np.zeros(2)
    window, done, left = np.array([0, count], np.int64), 0, 1.0
    while left >= TAIL:
        if done > longest:
            raise _too_long(game, longest)
        done, left = take_steps(walk, chances, window, done, TAIL, visits, lengths, drama_means)
    return visits, lengths[:done].copy(), drama_means


def _longest(game: Game, chain: Chain) -> int:
    """The most steps that may be followed. Raises if even the mean length must be above that."""
    steps: Any = chain.steps.tocoo()
    points = chain.scores.sum(axis=1)
    gains = points[steps.col] - points[steps.row]
    # Where every step scores one point, each transition is followed just once.
    longest = MAX_LENGTH if (gains == 1).all() else int(min(MAX_LENGTH, MAX_WORK / steps.nnz))
    fastest = np.bincount(steps.row, steps.data * gains).max(initial=0)
    race = Race.of(game)
    only_a_race = chain.called is None and not race.round_limit and gains.min(initial=0) >= 0
    if only_a_race and race.target - chain.scores[chain.start > 0].max() > longest * fastest:
        raise _too_long(game, longest)
    return longest


def _too_long(game: Game, longest: int) -> NotSolvableError:
    return NotSolvableError(
        f"matches are too long to evaluate exactly: some go on past {longest:,} {game.length_unit} "
        "(the limit for these rules).",
        advice="Use simulate.",
    )


def _by_finish(finals: NDArray[np.int64], chances: Floats) -> dict[tally.Finish, float]:
    # One number for each row, because unique rows are slow.
    lows = finals.min(axis=0)
    keys = np.ravel_multi_index(tuple((finals - lows).T), finals.max(axis=0) - lows + 1)
    _, firsts, which = np.unique(keys, return_index=True, return_inverse=True)
    return dict(
        zip(map(tally.Finish._make, finals[firsts].tolist()), np.bincount(which, chances).tolist(), strict=True)
    )
