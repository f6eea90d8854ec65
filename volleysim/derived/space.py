"""A game's graph together with its race: all the positions that a match can come to."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import cached_property, lru_cache
from typing import Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from volleysim.core.race import Race
from volleysim.derived.distinct import distinct_rows
from volleysim.derived.exploring.explored import Explored
from volleysim.derived.exploring.grid import layout_of
from volleysim.derived.exploring.kept import explored
from volleysim.derived.nodes import Ints, Strategy
from volleysim.phases.game import PhasedGame

T = TypeVar("T")


class Cells(NamedTuple):
    """Some cells, numbered afresh as *standings*."""

    #: By standing, its cell, and the standing that it is after a swap.
    cells: Ints
    mirror: Ints
    #: By cell, its standing, or -1.
    standing_of: Ints


class Space:
    def __init__(self, graph: Explored, race: Race) -> None:
        self.explored, self.race = graph, race
        self.grid, self.in_play, branches = layout_of(graph.template, race)
        self.graph = graph.graph._replace(branches=branches)
        cells, standing_of = np.flatnonzero(self.in_play), np.full(self.grid.cell_count, -1, np.int32)
        standing_of[cells] = np.arange(len(cells))
        #: Axes: side 0's score, side 1's and the rounds played; and the standing.
        self.scores = score, other, rounds = self.grid.standings(cells)
        self.playing = Cells(cells.astype(np.int32), standing_of[self.grid.cell(other, score, rounds)], standing_of)
        self.start = int(standing_of[self.grid.cell(race.first_score, race.second_score)])
        #: How many standings there are, and whether a score can fall.
        self.count, self.falls = len(cells), bool((self.graph.points < 0).any())

    @cached_property
    def rules(self) -> Hashable:
        """Equal for spaces that differ at most in their start."""
        return self.explored, self.race._replace(first_score=0, second_score=0), self.grid, self.in_play.tobytes()

    def after(
        self, standings: Ints, points: Ints
    ) -> tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.bool_], Ints]:
        """Once a round has scored `points`, whose last axis is the side: both scores, whether the match is over, and
        the standing. That is -1 where the match is over, or where real play never goes.
        """
        (score, other, rounds), race, grid = self.scores[:, standings], self.race, self.grid
        score, other = race.after(score, points[..., 0]), race.after(other, points[..., 1])
        over = race.is_over(score, other, rounds + 1)
        goes_on = ~over & (np.maximum(*grid.folded(score, other)) < grid.lowest + grid.size)
        standing = self.playing.standing_of[grid.cell(score, other, rounds + 1) * goes_on]
        return score, other, over, np.where(goes_on, standing, -1)

    def alike(self, *strategies: Strategy) -> Cells:
        """One standing for all those at which a round is played alike."""
        cells, mirror, _ = self.playing
        branches = distinct_rows(self.graph.branches.T[cells])[1] if len(self.graph.branches) else 0 * cells
        ways = np.column_stack([branches, *(strategy.column_of[cells] for strategy in strategies)])
        firsts, numbers = distinct_rows(np.hstack([ways, ways[mirror]]))
        standing_of = np.full(self.grid.cell_count, -1, np.int32)
        standing_of[cells] = numbers
        return Cells(cells[firsts], numbers[mirror[firsts]], standing_of)


class Latest(Generic[T]):
    """Keeps the last few things that were made, each under a key that leaves out what makes no difference to it."""

    def __init__(self, count: int) -> None:
        self._room_for = lru_cache(count)(lambda key: list[T]())

    def get(self, key: Hashable, make: Callable[[], T]) -> T:
        room = self._room_for(key)
        if not room:
            room.append(make())
        return room[0]


_kept = lru_cache(maxsize=4)(Space)


def space_of(game: PhasedGame) -> Space:
    """Raises `NotSolvableError` if the game is too large to explore, and `RulesError` if its phases are at fault."""
    return _kept(explored(game), Race.of(game))
