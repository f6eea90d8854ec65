"""Following the scores through a template, for rules in which the race alone does not say where a match can stand."""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from volleysim.core.errors import NotSolvableError
from volleysim.core.race import Race
from volleysim.derived.exploring.cells import ScoreGrid
from volleysim.derived.exploring.template import Template
from volleysim.derived.nodes import COUNT, END, FINISH, LINK, READ, SCORE, START, SWAP, WRITE
from volleysim.phases.table import Call

Cells: TypeAlias = NDArray[np.intp]
#: A node, and the numbers of what sides 0 and 1 hold.
Place: TypeAlias = tuple[int, int, int]

#: The most nodes to walk through, and the most moves from one cell to the next.
MAX_WALK, MAX_MOVES = 500_000, 40_000_000


class _TooManyHands(Exception):
    """To follow them one by one."""


class _Move(NamedTuple):
    place: Place
    cells: Cells
    #: None where the match ends.
    to_place: Place | None
    to_cells: Cells


class Reach:
    """Play moves from place to place, which is from each end of a round or read of the score to the next."""

    def __init__(self, template: Template, race: Race, grid: ScoreGrid, any_hand: bool = False) -> None:
        self._template, self._race, self._grid = template, race, grid
        self._points = list(template.points)
        self._rows = [np.frombuffer(row, np.int32) for row in template.branches]
        self._mirror = np.arange(grid.cell_count).reshape(grid.rounds, grid.size, -1).swapaxes(1, 2).ravel()
        try:
            self._follow(any_hand)
        except _TooManyHands:
            self._follow(any_hand=True)

    @property
    def in_play(self) -> NDArray[np.bool_]:
        reached: NDArray[np.bool_] = np.logical_or.reduce(list(self._seen.values()))
        reached |= reached[self._mirror]
        return reached

    def dead_end(self) -> tuple[Call, int] | None:
        """A phase and a cell that play can come to, and from which the match can never end."""
        ends = {place: ~seen for place, seen in self._seen.items()}
        count = -1
        while count < (count := sum(int(cells.sum()) for cells in ends.values())):
            for place, cells, to_place, to_cells in reversed(self._moves):
                ends[place][cells if to_place is None else cells[ends[to_place][to_cells]]] = True
        dead = ((place, cells) for place, cells in ends.items() if not cells.all())
        return next(((self._template.origins[place[0]], int(cells.argmin())) for place, cells in dead), None)

    def _follow(self, any_hand: bool) -> None:
        """With `any_hand`, a side may hold anything at any time. That reaches all that play does, and maybe more."""
        self._any_hand, self._walked, self._moved = any_hand, 0, 0
        self._read_children = defaultdict[int, set[int]](set)
        for (reader, _), child in self._template.reads.items() if any_hand else ():
            self._read_children[reader].add(child)
        #: The highest score that did not fit the grid, whether a score was folded, and whether a round went uncounted.
        self.overflow: int | None = None
        self.folds = self.loses_count = False
        self._seen: dict[Place, NDArray[np.bool_]] = {}
        self._waiting: dict[Place, list[Cells]] = {}
        self._moves: list[_Move] = []
        exits: dict[Place, list[tuple[Place, bool]]] = {}
        start = self._grid.cell(self._race.first_score, self._race.second_score)
        self._arrive((self._template.root, 0, 0), np.array([start]))
        while self._waiting:
            place = next(iter(self._waiting))
            cells = np.concatenate(self._waiting.pop(place))
            if place not in exits:
                exits[place] = self._exits(place)
            for way_out, swapped in exits[place]:
                self._leave(place, cells, way_out, self._mirror[cells] if swapped else cells)

    def _leave(self, place: Place, cells: Cells, way_out: Place, there: Cells) -> None:
        template, grid, (node, held, other_held) = self._template, self._grid, way_out
        kind, detail, children = template.kinds[node], template.details[node], template.children_of(node)
        if node in template.faults:
            raise template.faults[node]
        if kind == FINISH:
            self._moves.append(_Move(place, cells, None, cells))
        elif kind == SCORE:
            taken = self._rows[detail][there]
            for branch in np.unique(taken).tolist():
                to = self._arrive((children[branch], held, other_held), there[taken == branch])
                self._moves.append(_Move(place, cells[taken == branch], *to))
        else:
            (score, other, rounds), (points, other_points) = grid.standings(there), self._points[detail]
            score, other = self._race.after(score, points), self._race.after(other, other_points)
            on = ~self._race.is_over(score, other, rounds + 1)
            self.folds |= bool((np.minimum(score, other)[on] > grid.fold).any())
            self.loses_count |= bool((rounds[on] + 1 == grid.rounds).any())
            highest = np.maximum(*grid.folded(score, other))
            if (beyond := on & (highest >= grid.lowest + grid.size)).any():
                self.overflow = max(self.overflow or grid.lowest, int(highest[beyond].max()))
            on &= ~beyond
            to = self._arrive((children[0], held, other_held), grid.cell(score, other, rounds + 1)[on])
            self._moves += _Move(place, cells[on], *to), _Move(place, cells[~on], None, cells)

    def _arrive(self, place: Place, cells: Cells) -> tuple[Place, Cells]:
        for _ in range(100):  # Places that differ only in what is done on the way are one.
            if self._template.kinds[place[0]] not in (START, LINK, SWAP, COUNT, WRITE):
                break
            if self._template.kinds[place[0]] == SWAP:
                cells = self._mirror[cells]
            (place,) = self._after(place)
        self._moved += len(cells) + 200
        if place not in self._seen:
            self._seen[place] = np.zeros(self._grid.cell_count, np.bool_)
            self._moved += self._grid.cell_count // 8
        if self._moved > MAX_MOVES:
            if len(self._template.held) > 1 and not self._any_hand:
                raise _TooManyHands
            raise NotSolvableError(f"following the scores takes more than {MAX_MOVES:,} moves (the limit).")
        new = np.unique(cells[~self._seen[place][cells]])
        if len(new):
            self._seen[place][new] = True
            self._waiting.setdefault(place, []).append(new)
        return place, cells

    def _exits(self, start: Place) -> list[tuple[Place, bool]]:
        """The next ends and reads of the score, each with whether the sides have swapped by then."""
        kinds, found, exits = self._template.kinds, {(start, False)}, []
        waiting = [*found]
        for place, swapped in waiting:
            if kinds[place[0]] in (END, SCORE, FINISH):
                exits.append((place, swapped))
                continue
            new = {(after, swapped != (kinds[place[0]] == SWAP)) for after in self._after(place)} - found
            found |= new
            waiting += sorted(new)
            if self._walked + len(waiting) > MAX_WALK and len(self._template.held) > 1 and not self._any_hand:
                raise _TooManyHands
        self._walked += len(waiting)
        return exits

    def _after(self, place: Place) -> list[Place]:
        template, (node, held, other) = self._template, place
        kind, detail = template.kinds[node], template.details[node]
        if kind == READ and self._any_hand:
            return [(child, 0, 0) for child in self._read_children[node]]
        if kind == READ:
            return [(template.read_with(node, other if detail else held), held, other)]
        if kind == SWAP:
            held, other = other, held
        elif kind == WRITE and not self._any_hand:
            held, other = (held, detail >> 1) if detail & 1 else (detail >> 1, other)
        return [(child, held, other) for child in template.children_of(node)]


def keeps_rising(template: Template) -> bool:
    """Whether after any round, at any score and with any hand, play can go on to points with none lost, or end."""
    kinds, points = np.array(template.kinds), np.array([*template.points, (0, 0)])
    ends = np.flatnonzero(kinds == END)
    gains = points[np.array(template.details)[ends]]
    falls, rises = ends[gains.min(axis=1) < 0], ends[(gains.min(axis=1) >= 0) & gains.any(axis=1)]
    if len(rises) == len(ends):
        return True
    reads = np.array([(reader, child) for (reader, _), child in template.reads.items()], np.intp).reshape(-1, 2)
    parents = np.append(np.repeat(np.arange(len(kinds)), np.diff(template.starts)), reads[:, 0])
    children = np.append(template.children, reads[:, 1])
    after_ends = children[np.array(template.starts)[ends]]
    # Dice and choices need one child that will do. A read needs them all.
    needed = np.where((kinds == READ) | (kinds == SCORE), np.bincount(parents, minlength=len(kinds)), 1)
    needed[falls], needed[rises], needed[kinds == FINISH] = 2, 0, 0
    can = needed == 0
    while not can[after_ends].all():
        before, can = can, np.bincount(parents[can[children]], minlength=len(kinds)) >= needed
        if (before == can).all():
            return False
    return True
