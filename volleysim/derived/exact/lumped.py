"""A chain with the entries summed out, for a game with too many hands to give each a state.

A step's chances are averages over the entries that reach its state. Every figure stays exact, because a state holds all
that figures are split by: the round's number, the score, who led last, and who led at halfway.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from volleysim.core.chain import TAIL, Chain
from volleysim.core.progress import Progress
from volleysim.core.race import Race
from volleysim.core.records import NOBODY, halfway_leader, halfway_score, last_leader
from volleysim.derived.exact.following import Follower, too_large
from volleysim.derived.exploring.explored import Explored
from volleysim.derived.nodes import ENTRY, OTHER_POINTS, POINTS, Floats, Strategy

#: The most moves in the graph times scores. Each is followed some dozens of times.
MAX_SIZE = 1e9
MAX_STATES = 200_000
#: A state with less chance than this is not followed.
_NOTHING = TAIL / MAX_STATES


def suits(explored: Explored, race: Race) -> bool:
    """Where no round scores more than one point, few scores can stand after each round."""
    single_points = (explored.graph.ends[:, :ENTRY].sum(axis=1) <= 1).all()
    return bool(single_points) and len(explored.graph.children) * race.score_count**2 <= MAX_SIZE


def chain_of(explored: Explored, race: Race, seats: tuple[Strategy, Strategy], event_count: int) -> Chain:
    from scipy.sparse import csr_array

    ends, size, follower = explored.graph.ends, race.score_count, Follower(explored, seats, event_count, 200 * MAX_SIZE)
    halfway = halfway_score(race.target, race.first_score, race.second_score)
    numbers: dict[Any, int] = {}
    keys: list[Any] = []
    # Axes of each state's chances: entry, the seat that is side 0.
    waiting: dict[int, Floats] = {}

    def state(played: int, first: int, second: int, last: int, at_halfway: int) -> int:
        leaders = last_leader(last, first, second), halfway_leader(at_halfway, first, second, halfway)
        key = played, first, second, *leaders
        if key not in numbers:
            if len(keys) == MAX_STATES:
                raise too_large("states", MAX_STATES)
            numbers[key], waiting[len(keys)] = len(keys), np.zeros((len(explored.graph.entries), 2))
            keys.append(key)
        return numbers[key]

    waiting[state(0, race.first_score, race.second_score, NOBODY, NOBODY)][0, 0] = 1
    steps, events, dropped, final = [], {}, [], 0
    with Progress(None, None, "Following the match", "scores") as bar:
        for source, (played, first, second, *leaders) in enumerate(keys):
            chances = waiting.pop(source)
            total, (own, other) = chances.sum(), race.folded(first, second)
            if race.is_over(first, second):
                final = source
                continue
            if total < _NOTHING:
                dropped.append(source)
                continue
            found, shares, counts = follower.follow_mix(chances / total, own * size + other, other * size + own)
            (_, end, seat), shares, events[source] = found.T, shares / shares.sum(), counts[0]
            first_gains = (ends[end, POINTS] - ends[end, OTHER_POINTS]) * (1 - 2 * seat)
            for gain in np.unique(first_gains).tolist():
                target = state(played + 1, first + (gain > 0), second + (gain < 0), *leaders)
                these = first_gains == gain
                np.add.at(waiting[target], (ends[end[these], ENTRY], seat[these]), total * shares[these])
                steps.append((shares[these].sum(), source, target))
            bar.advance()
    steps += [(1.0, source, final) for source in dropped]  # With no step out, they would pass for final scores.
    means = np.zeros((len(keys), event_count))
    means[list(events)] = list(events.values())
    shares, rows, columns = map(np.array, zip(*steps, strict=True))
    matrix = csr_array((shares, (rows, columns)), shape=(len(keys),) * 2)
    return Chain(1.0 * (np.arange(len(keys)) == 0), np.array([key[1:3] for key in keys]), matrix, means)
