"""Following rounds on the chain's kernel, within a limit on the work."""

from __future__ import annotations

import numpy as np

from volleysim.core.errors import NotSolvableError, PolicyError
from volleysim.derived.exact import flows
from volleysim.derived.exact.flows import BLOCK_BITS, FOUND, STUCK, WORK
from volleysim.derived.exploring.explored import Explored
from volleysim.derived.nodes import Floats, Ints, Strategy

#: The most transitions in a chain.
MAX_STEPS = 30_000_000
_WORK_A_CALL = 20_000_000


def too_large(what: str, limit: float) -> NotSolvableError:
    return NotSolvableError(
        f"under these rules and policies, exact figures need more than {limit:,.0f} {what} (the limit).",
        advice="Use simulate.",
    )


class Follower:
    def __init__(self, explored: Explored, seats: tuple[Strategy, Strategy], events: int, most_work: float) -> None:
        self._explored, self._seats, self._event_count, self._most_work = explored, seats, events, most_work
        size, room = len(explored.graph.kinds), 4 * len(explored.graph.ends) + (1 << 16)
        loop_starts = np.arange(size, dtype=np.int32)
        for first, last in explored.loops.tolist():
            loop_starts[first:last] = first
        self._flows = flows.Flows(
            loop_starts,
            chances=np.zeros((size, 2)),
            busy=np.zeros((size >> BLOCK_BITS) + 1, np.bool_),
            endings=np.empty((room, 3), np.int32),
            ending_chances=np.empty(room),
            counts=np.array([0, 0, -1]),
        )
        self.work = self._found = 0

    def follow(self, rounds: Ints) -> tuple[Ints, Floats, Floats]:
        """The endings of the first few `rounds`, their chances, and those rounds' events. See `flows`."""
        work, events = self._flows, np.zeros((min(len(rounds), 1 << 14), self._event_count))
        done = flows.follow_rounds(self._explored.graph, self._seats, rounds[: len(events)], events, work, _WORK_A_CALL)
        if work.counts[STUCK] >= 0:
            raise PolicyError(
                "under these policies a round may never end: play keeps coming back to the phase "
                f"{self._explored.origin(work.counts[STUCK])!r}."
            )
        self.work, self._found = self.work + work.counts[WORK], self._found + work.counts[FOUND]
        if self._found > MAX_STEPS:
            raise too_large("transitions", MAX_STEPS)
        if self.work > self._most_work:
            raise too_large("moves", self._most_work)
        return work.endings[: work.counts[FOUND]], work.ending_chances[: work.counts[FOUND]], events[:done]

    def follow_mix(self, chances: Floats, cell: int, mirrored: int) -> tuple[Ints, Floats, Floats]:
        """One round that begins with these `chances`, by entry and by the seat that is side 0."""
        entries = self._explored.graph.entries
        self._flows.chances[entries], self._flows.busy[entries >> BLOCK_BITS] = chances, True
        return self.follow(np.array([[-1, 0, cell, mirrored]], np.int32))
