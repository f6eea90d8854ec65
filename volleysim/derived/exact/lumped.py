"""A chain with the entries summed out, for a game with too many hands to give each a state.

A step's chances are averages over the entries that reach its state. Every figure stays exact, because a state holds all
that figures are split by: the round's number, the score, who led last, and who led at halfway.
"""

from __future__ import annotations

import numpy as np

from volleysim.core.chain import MAX_LENGTH, TAIL, Chain
from volleysim.core.progress import Progress
from volleysim.core.race import NOBODY, Race
from volleysim.core.records import last_leader
from volleysim.derived.distinct import distinct_rows
from volleysim.derived.exact import limits
from volleysim.derived.exact.following import Beginnings, Course, Follower, Scores

MAX_STATES = 200_000
#: A state with less chance than this is not followed.
_NOTHING = TAIL / MAX_STATES
#: A state is a row: both scores, who a phase said has won, who led last, and who led at halfway.
_CALLED, _LED_LAST = 2, 3


def course_of(follower: Follower, either_seat: bool, drama: bool) -> Course:
    """Without `drama`, its states leave out who led."""
    from scipy.sparse import csr_array

    space, race, starts = follower.space, follower.space.race, 1 + either_seat
    begun = np.zeros((space.count, space.explored.whole.entry_count, 2))
    scores = [race.first_score, race.second_score]
    wave = np.array([[*scores, NOBODY, NOBODY, NOBODY], [*scores[::-1], NOBODY, NOBODY, NOBODY]][:starts])
    entries, is_on = np.full(starts, space.explored.whole.first_entry), np.ones(starts, bool)
    waiting = Beginnings(np.arange(starts), entries, np.arange(starts), np.full(starts, 1 / starts))
    states, steps, events, dropped, count = [], [], [], [], 0
    with Progress(None, None, "Following the match", "scores") as bar:
        for played in range(MAX_LENGTH):
            states.append(wave := _with_leaders(race, wave, played) if drama else wave)
            totals = np.bincount(waiting.round, waiting.chance, len(wave))
            dropped.append(count + np.flatnonzero(is_on & (totals < _NOTHING)))
            sources, waits = np.flatnonzero(totals >= _NOTHING), totals[waiting.round] >= _NOTHING
            if not len(sources) or count > MAX_STATES:
                break
            (state, entry, player, chance), (first, second) = waiting.some(waits), wave[sources, :_CALLED].T
            rounds = np.searchsorted(sources, state)
            standings = space.playing.standing_of[space.grid.cell(first, second, played)]
            np.add.at(begun, (standings[rounds], entry, player), chance)
            endings = follower.follow(standings, Beginnings(rounds, entry, player, chance / totals[state]))
            events.append((count + sources, endings.events))

            onward = follower.onward(endings, first, second, np.full(len(sources), played))
            source = sources[endings.round]
            following = np.column_stack([*onward[:3], wave[source, _LED_LAST:]])
            distinct, target = distinct_rows(_with_leaders(race, following, played + 1) if drama else following)
            moves, which = np.unique(source * len(distinct) + target, return_inverse=True)
            rows, columns = np.divmod(moves, len(distinct))
            steps.append((np.bincount(which, endings.chance), count + rows, count + len(wave) + columns))
            on = ~onward.over
            shape = len(distinct), *begun.shape[1:]
            arrivals = np.ravel_multi_index((target[on], onward.entry[on], onward.player[on]), shape)
            keys, which = np.unique(arrivals, return_inverse=True)
            state, entry, player = np.unravel_index(keys, shape)
            chance = np.bincount(which, (totals[source] * endings.chance)[on]).astype(np.float64)
            waiting = Beginnings(state, entry, player, chance)
            count, wave, is_on = count + len(wave), following[distinct], on[distinct]
            bar.advance(len(sources))
    if len(sources):
        raise limits.chain_too_large("states", MAX_STATES)

    found, lost = np.concatenate(states), np.concatenate(dropped)
    chances, rows, columns = map(np.concatenate, zip(*steps, strict=True))
    # With no step out, a state that was dropped would pass for a final score.
    final = np.setdiff1d(np.arange(len(found)), np.append(rows, lost))[-1]
    places = np.append(rows, lost), np.append(columns, np.full(len(lost), final))
    means = np.zeros((len(found), events[0][1].shape[1]))
    for sources, counts in events:
        means[sources] = counts
    chain = Chain(
        start=(np.arange(len(found)) < starts) / starts,
        scores=found[:, :_CALLED],
        steps=csr_array((np.append(chances, np.ones(len(lost))), places), shape=(len(found),) * 2),
        events=means,
        called=found[:, _CALLED].astype(np.uint8) if found[:, _CALLED].any() else None,
    )
    # They are all put down to the first state, which a match visits just once if it begins there.
    keys = np.flatnonzero(begun)
    return Course(chain, csr_array((starts * begun.flat[keys], (0 * keys, keys)), shape=(len(found), begun.size)))


def _with_leaders(race: Race, states: Scores, played: int) -> Scores:
    """Who has led, brought up to date with these states' own scores."""
    first, second, _, last, at_halfway = states.T
    is_past = (np.maximum(first, second) >= race.halfway_score) | (played >= race.halfway_round)
    at_halfway = np.where((at_halfway == NOBODY) & is_past, last_leader(NOBODY, first, second), at_halfway)
    return np.column_stack([states[:, :_LED_LAST], last_leader(last, first, second), at_halfway])
