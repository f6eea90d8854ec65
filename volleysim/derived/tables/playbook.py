"""What a tabulated policy keeps, and how it plays under other rules."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from itertools import starmap

import numpy as np
from numpy.typing import NDArray

from volleysim.core.tabulation import DerivedTable
from volleysim.derived.exploring.cells import ScoreGrid
from volleysim.derived.nodes import Ints, Strategy
from volleysim.derived.space import Space
from volleysim.derived.tables.strategy import mix_of
from volleysim.phases.game import PhasedGame
from volleysim.phases.table import Decision
from volleysim.phases.view import PhaseView


@dataclass(frozen=True, eq=False)
class Playbook(DerivedTable):
    """A strategy, and the view that each of its decisions stands for."""

    strategy: Strategy
    grid: ScoreGrid
    in_play: NDArray[np.bool_]
    views: list[Decision]
    held: list[object]
    decision_views: Ints
    decision_held: Ints
    #: Whether it was worked out for these very rules, and would mean something else under others.
    bespoke: bool

    @classmethod
    def of(cls, space: Space, strategy: Strategy, bespoke: bool) -> Playbook:
        explored = space.explored
        places = explored.decision_views, explored.pairs[explored.decision_pairs]
        return cls(strategy, space.grid, space.in_play, explored.decisions, explored.held, *places, bespoke)

    def fitted(self, space: Space) -> Strategy | None:
        """Its strategy, if its decisions are numbered as in this space and it has a choice for every cell."""
        other = Playbook.of(space, self.strategy, self.bespoke)
        places = (self.decision_views, other.decision_views), (self.decision_held, other.decision_held)
        if (self.views, self.held) != (other.views, other.held) or not all(starmap(np.array_equal, places)):
            return None
        if self.strategy.rows.shape[1] == 1:
            return self.strategy._replace(column_of=np.zeros(space.grid.cell_count, np.int32))
        return self.strategy if self.grid == space.grid and self.in_play[space.in_play].all() else None

    def as_function(self, game: PhasedGame) -> _ByView:
        """For other rules. It raises LookupError on a view that it has no one answer for."""
        return _ByView(self, game)


@dataclass(frozen=True)
class _ByView:
    book: Playbook
    game: PhasedGame

    @cached_property
    def _rows(self) -> dict[Decision, dict[tuple[object, ...], int | None]]:
        book, found = self.book, dict[Decision, dict[tuple[object, ...], int | None]]()
        held, by_view = list(map(self.game.show_held, book.held)), [found.setdefault(view, {}) for view in book.views]
        columns = book.decision_views.tolist(), book.decision_held.tolist(), book.strategy.row_of.tolist()
        for view, pair, row in zip(*columns, strict=True):
            key = tuple(held[number] for number in pair[:: -1 if book.views[view].side else 1])
            by_view[view][key] = row if by_view[view].get(key, row) == row else None
        return found

    @cached_property
    def _sole_rows(self) -> dict[Decision, int | None]:
        return {view: next(iter(rows.values())) for view, rows in self._rows.items() if len(set(rows.values())) == 1}

    def __call__(self, view: PhaseView) -> object:
        strategy, decision = self.book.strategy, view._decision
        row = self._sole_rows.get(decision)
        if row is None:
            row = self._rows[decision][tuple(getattr(view, name) for name in self.game.held_names)]
        if row is None:
            raise LookupError
        numbers = strategy.rows[row]
        number = int(numbers[strategy.column_of[self._cell(view)] if (numbers != numbers[0]).any() else 0])
        if number >= 0:
            return decision.options[number]
        return dict(zip(decision.options, mix_of(strategy, number, len(decision.options)), strict=True))

    def _cell(self, view: PhaseView) -> int:
        grid, score = self.book.grid, (view.score, view.other_score)[:: -1 if view.side else 1]
        if not grid.lowest <= min(score) <= max(score) < grid.lowest + grid.size or min(score) > grid.fold:
            raise LookupError
        cell = int(grid.cell(score[0], score[1], view.round if grid.rounds > 1 else 0))
        if not self.book.in_play[cell]:
            raise LookupError
        return cell
