"""Choosing a game's grid of cells. Scores are folded, and rounds left uncounted, only where nothing can tell."""

from __future__ import annotations

from math import inf
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from volleysim.core.errors import NotSolvableError, RulesError
from volleysim.core.race import Race
from volleysim.derived.exploring.cells import ScoreGrid, Standings
from volleysim.derived.exploring.reach import Reach, keeps_rising
from volleysim.derived.exploring.template import Outgrown, Template
from volleysim.derived.nodes import FINISH, Ints

MAX_CELLS = 8_000_000
#: Phases are tried at each of so many scores or rounds past the grid, or four times the target if that is more.
_HORIZON = 256
#: And at these, far beyond.
_FAR = np.array([10_000, 10_001, 10_002, 10_003, 100_004, 100_005, 1_000_006])
#: Where phases tell endless scores or rounds apart, the grid grows by up to so many, in case play never gets there.
_PATIENCE = 64
_KEPT_RACES = 16


class Layout(NamedTuple):
    grid: ScoreGrid
    #: By cell, whether a match can stand there.
    in_play: NDArray[np.bool_]
    #: Axes: row, cell. Which child of a `SCORE` node the cell selects.
    branches: Ints


_layouts = WeakKeyDictionary[Template, dict[Race, Layout | NotSolvableError]]()


def first_grid(race: Race) -> ScoreGrid:
    """What the race needs, as far as is known before any phase has been run."""
    return _checked(_grid(race, _race_fold(race, 1), race.round_limit + 1))


def layout_of(template: Template, race: Race) -> Layout:
    """Raises `Outgrown` if the template reads the score, and was explored on too small a grid."""
    known = _layouts.setdefault(template, {})
    if race not in known:
        if len(known) == _KEPT_RACES:
            del known[next(iter(known))]
        try:
            known[race] = _layout(template, race)
        except NotSolvableError as error:
            known[race] = error.with_traceback(None)
    if isinstance(layout := known[race], NotSolvableError):
        raise NotSolvableError(layout.cause, advice=layout.advice)
    return layout


def _check_ends(reach: Reach, race: Race, grid: ScoreGrid) -> None:
    if dead_end := reach.dead_end():
        score, other, _ = grid.standings(dead_end[1])
        deuce = race.win_by > 1 and not race.score_cap
        raise RulesError(
            f"a match could never end: from the phase {dead_end[0]!r} at {score}-{other}, no dice and no choices "
            "lead to its end.",
            advice="Lower win_by, or let the leader score." if deuce else "",
        )


def _layout(template: Template, race: Race) -> Layout:
    grid = template.setting.grid if template.branches else first_grid(race)
    while True:
        wanted, in_play = _Survey(template, race, grid).wanted()
        if wanted == grid:
            rows = [np.frombuffer(row, np.int32) for row in template.branches]
            return Layout(grid, in_play, np.array(rows, np.int32) if rows else np.zeros((0, 1), np.int32))
        grid = _checked(wanted)
        if template.branches:
            raise Outgrown(template.setting._replace(grid=grid))


class _Survey:
    def __init__(self, template: Template, race: Race, grid: ScoreGrid) -> None:
        self._template, self._race, self._grid = template, race, grid
        self._ends = np.array([(0, 0), *template.points])
        self._base = _race_fold(race, int(self._ends.max()))

    def wanted(self) -> tuple[ScoreGrid, NDArray[np.bool_]]:
        """The grid itself and its cells in play, if it will do. Otherwise a larger one."""
        race, grid, in_play = self._race, self._grid, self._grid.open_cells(self._race)
        if not race.target:
            in_play &= self._within_the_rounds()
        if grid.fold < self._base:
            return _grid(race, self._base, grid.rounds), in_play
        if race.ends_at_target or not race.target:
            ties = (race.win_by > 1 and not race.score_cap) or (self._ends > 0).all(axis=1).any()
            fold, rounds = self._fold(in_play) if ties else grid.fold, self._rounds(in_play)
            if fold < inf and rounds < inf:
                wanted = _grid(race, max(int(fold), grid.fold), max(int(rounds), grid.rounds))
                if wanted != grid or self._surely_ends():
                    return wanted, in_play
                _check_ends(Reach(self._template, race, grid), race, grid)
                return grid, in_play
        return self._as_reached(Reach(self._template, race, grid))

    def _surely_ends(self) -> bool:
        """A quick answer for most games, which does not follow every score."""
        template, race = self._template, self._race
        if template.faults or not (race.draws or keeps_rising(template)):
            return False
        if race.draws or not (race.win_by > 1 or any(points == other != 0 for points, other in template.points)):
            return True
        deuce = race._replace(first_score=self._base, second_score=self._base)
        return not Reach(template, deuce, self._grid, any_hand=True).dead_end()

    def _as_reached(self, reach: Reach) -> tuple[ScoreGrid, NDArray[np.bool_]]:
        grid, in_play = self._grid, reach.in_play
        if reach.overflow is not None:
            return self._widened(reach.overflow), in_play
        fold = self._fold(in_play) if reach.folds else grid.fold
        rounds = self._rounds(in_play) if reach.loses_count else grid.rounds
        if fold == inf and grid.fold > 2 * self._base + _PATIENCE:
            if (self._ends < 0).any():
                raise _endless("level scores can rise and fall without bound", "Set score_cap or round_limit.")
            raise _endless("the phases tell apart endless scores", "Set score_cap, or compare the two scores.")
        if rounds == inf and grid.rounds > 2 * grid.size + _PATIENCE:
            advice = "Set round_limit, or pass what repeats as an argument."
            raise _endless("the phases tell apart endless rounds", advice)
        fold = max(int(fold) if fold < inf else self._base + 4 * (grid.fold - self._base) + 4, grid.fold)
        rounds = max(int(rounds) if rounds < inf else 4 * grid.rounds, grid.rounds)
        wanted = ScoreGrid(grid.lowest, grid.size + fold - grid.fold, fold, rounds)
        if wanted == grid:
            _check_ends(reach, self._race, grid)
        return wanted, in_play

    def _widened(self, score: int) -> ScoreGrid:
        grid, most = self._grid, 8 * self._base + 4 * int(self._ends.max()) + _PATIENCE
        if score <= most or self._race.round_limit:
            return grid._replace(size=max(score + 1 - grid.lowest, grid.size * 3 // 2))
        if FINISH not in self._template.kinds:
            raise RulesError(
                "a match could never end: ends_at_target is False, and no phase calls table.end_match() at any score "
                f"up to {most:,}."
            )
        raise _endless("a side's lead can grow without bound", "End the match at some score, or set round_limit.")

    def _fold(self, in_play: NDArray[np.bool_]) -> float:
        """The lowest level at which scores can be folded."""
        standings = self._grid.standings(np.flatnonzero(in_play))
        standings = standings[:, standings[:2].min(axis=0) >= self._base]
        standings[:2] -= standings[:2].min(axis=0) - self._base
        standings = np.unique(standings, axis=1)
        if not standings.size:
            return self._base
        # The ends after which the match can still be on, where both sides are this far along.
        width, ends = int(standings[:2].max()) - self._base + 1, self._ends
        sums = ends[abs(ends[:, 0] - ends[:, 1]) <= 2 * width - 2].sum(axis=1)
        fold = self._base + self._told(standings, (1, 1, 0))
        if ends.min() < 0:
            fold = inf if sums.min() < 0 else fold + width - int(ends.min())
        return fold if sums.max() > 0 else min(fold, self._base + width + int(ends.max()))

    def _rounds(self, in_play: NDArray[np.bool_]) -> float:
        grid = self._grid
        if not self._template.reads_round:
            return grid.rounds
        standings = grid.standings(np.flatnonzero(in_play))
        return grid.rounds + self._told(standings[:, standings[2] == grid.rounds - 1], (0, 0, 1))

    def _told(self, standings: Standings, step: tuple[int, int, int]) -> float:
        """How many such steps from these standings it takes until no further step makes a difference to any phase."""
        readers = [reader for readers in self._template.score_readers.values() for reader in readers]
        near, told = np.arange(max(_HORIZON, 4 * self._race.target)), 0
        for steps in (np.append(near[-1], _FAR), near) if standings.size else ():
            tried = (standings[:, None] + np.outer(step, steps)[:, :, None]).reshape(3, -1)
            for reader in readers:
                ways = self._template.ways_at(reader, tried).reshape(len(steps), -1)
                if (differing := steps[1:][(ways[1:] != ways[:-1]).any(axis=1)]).size:
                    told = max(told, int(differing[-1]))
                if told > len(near) // 2:
                    return inf
        return told

    def _within_the_rounds(self) -> NDArray[np.bool_]:
        """By cell, whether so few rounds could have scored so much."""
        race, gains = self._race, self._ends.clip(0)
        score, other, rounds = self._grid.standings(np.arange(self._grid.cell_count))
        starts = race.first_score, race.second_score
        each = np.maximum(score, other) <= max(starts) + rounds * gains.max()
        both = score + other <= sum(starts) + rounds * gains.sum(axis=1).max()
        return (each & both) | (rounds >= race.round_limit)  # type: ignore[no-any-return]


def _race_fold(race: Race, most_points: int) -> int:
    """The level from which the race, and its drama, see only the lead."""
    if race.target:
        return (race.score_cap or race.target) - 1
    return max(race.first_score, race.second_score) + race.round_limit * most_points


def _grid(race: Race, fold: int, rounds: int) -> ScoreGrid:
    width = 1 if race.score_cap else race.win_by
    return ScoreGrid(race.lowest_score, fold + width - race.lowest_score, fold, rounds)


def _checked(grid: ScoreGrid) -> ScoreGrid:
    if grid.cell_count > MAX_CELLS:
        raise NotSolvableError(
            f"{grid.size:,} scores for each side, over {grid.rounds:,} rounds, make {grid.cell_count:,} standings, "
            f"and the limit is {MAX_CELLS:,}.",
            advice="Play to fewer points, or for fewer rounds.",
        )
    return grid


def _endless(cause: str, advice: str) -> NotSolvableError:
    return NotSolvableError(f"{cause}.", advice=advice)
