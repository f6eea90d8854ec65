"""A chain with the entries summed out, for a game with too many hands to give each a state.

A step's chances are averages over the entries that reach its state. Every figure stays exact, because a state holds all
that figures are split by: the round's number, the score, who led last, and who led at halfway.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from volleysim.core.chain import Chain
from volleysim.core.compiled.records import NOBODY, halfway_leader, halfway_score, last_leader
from volleysim.core.progress import Progress
from volleysim.core.race import Race
from volleysim.phases.exact.following import Follower
from volleysim.phases.exploring.explored import Explored
from volleysim.phases.nodes import ENTRY, OTHER_POINTS, POINTS, Floats, Strategy

#: The most moves in the graph times scores. Each is followed some dozens of times.
MAX_SIZE = 1e9


def suits(explored: Explored, race: Race) -> bool:
    """Where every round scores one point and there is no deuce, a score comes up in just one round."""
    single_points = (explored.graph.ends[:, :ENTRY].sum(axis=1) == 1).all()
    return bool(single_points) and race.win_by == 1 and len(explored.graph.children) * race.target**2 <= MAX_SIZE


def chain_of(explored: Explored, race: Race, seats: tuple[Strategy, Strategy], event_count: int) -> Chain:
    from scipy.sparse import csr_array

    ends, size, follower = explored.graph.ends, race.score_count, Follower(explored, seats, event_count, 200 * MAX_SIZE)
    halfway = halfway_score(race.target, race.first_score, race.second_score)
    numbers: dict[Any, int] = {}
    # Axes of each state's chances: entry, the seat that is side 0.
    waiting: list[tuple[Any, Floats]] = []

    def state(first: int, second: int, last: int, at_halfway: int) -> int:
        key = first, second, last_leader(last, first, second), halfway_leader(at_halfway, first, second, halfway)
        if key not in numbers:
            numbers[key] = len(waiting)
            waiting.append((key, np.zeros((len(explored.graph.entries), 2))))
        return numbers[key]

    waiting[state(race.first_score, race.second_score, NOBODY, NOBODY)][1][0, 0] = 1
    steps, events = [], {}
    with Progress(None, None, "Following the match", "scores") as bar:
        for source, ((first, second, *leaders), chances) in enumerate(waiting):
            if race.is_over(first, second):
                continue
            total = chances.sum()
            found, shares, counts = follower.follow_mix(chances / total, first * size + second, second * size + first)
            (_, end, seat), shares, events[source] = found.T, shares / shares.sum(), counts[0]
            first_scores = ends[end, np.where(seat, OTHER_POINTS, POINTS)]
            for point in np.unique(first_scores).tolist():
                target, these = state(first + point, second + 1 - point, *leaders), first_scores == point
                np.add.at(waiting[target][1], (ends[end[these], ENTRY], seat[these]), total * shares[these])
                steps.append((shares[these].sum(), source, target))
            bar.advance()
    means = np.zeros((len(waiting), event_count))
    means[list(events)] = list(events.values())
    shares, rows, columns = map(np.array, zip(*steps, strict=True))
    matrix = csr_array((shares, (rows, columns)), shape=(len(waiting),) * 2)
    return Chain(1.0 * (np.arange(len(waiting)) == 0), np.array([key[:2] for key in numbers]), matrix, means)
