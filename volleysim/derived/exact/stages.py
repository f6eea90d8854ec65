"""The order in which standings are solved, and their arrangement in lanes."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from volleysim.derived.exact.lanes import WIDTH
from volleysim.derived.nodes import Ints
from volleysim.derived.space import Space


class Stage(NamedTuple):
    """Standings that lead only to one another and to those of earlier stages."""

    standings: Ints
    #: By standing. One leads only to higher levels, unless the stage is `circular`.
    levels: Ints
    circular: bool


def stages_of(space: Space) -> Iterator[Stage]:
    """Where no score falls, only deuce can come round again. Rounds that are counted never do."""
    (score, other, rounds), grid, points = space.scores, space.grid, space.graph.points
    last = rounds == grid.rounds - 1
    levels = (np.where(last, score + other, 0) + 2 * grid.size * 2 * rounds).astype(np.int32)
    levels -= np.where(last, 2 * grid.lowest, 0).astype(np.int32)
    is_late = last if space.falls else last & (np.minimum(score, other) == grid.fold)
    late, early = (np.flatnonzero(some).astype(np.int32) for some in (is_late, ~is_late))
    if len(late):
        circular = space.falls or (space.after(late[:, None], points[points.any(axis=1)])[3] >= 0).any()
        yield Stage(late, levels[late], bool(circular))
    if len(early):
        yield Stage(early, levels[early], False)


def in_lanes(standings: Ints, levels: Ints, mirror: Ints) -> Ints:
    """Axes: chunk, lane. Each standing is followed by its mirror. A chunk holds one level, the highest first."""
    order = np.argsort(-levels, kind="stable")
    firsts = np.flatnonzero(np.diff(levels[order], prepend=levels.max() + 1))
    counts, half = np.diff(firsts, append=len(order)), WIDTH // 2
    rooms = (counts + half - 1) // half * half
    # A level's last standing fills what is left of its last chunk.
    within = np.arange(rooms.sum()) - np.repeat(np.cumsum(rooms) - rooms, rooms)
    even = standings[order[np.repeat(firsts, rooms) + np.minimum(within, np.repeat(counts, rooms) - 1)]]
    return np.column_stack([even, mirror[even]]).reshape(-1, WIDTH)
