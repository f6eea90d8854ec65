"""Turning a function of the view into a strategy."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from volleysim.core.policy import Function
from volleysim.core.progress import Progress
from volleysim.core.tabulation import ByScore, Choice, Explorer, Mixes
from volleysim.derived.nodes import Indexes, Ints, Strategy
from volleysim.derived.space import Space
from volleysim.derived.tables.strategy import MAX_CHOICES, compact, with_mixes
from volleysim.phases.game import PhasedGame
from volleysim.phases.table import Decision
from volleysim.phases.view import PhaseView, known_fields

#: In the order of a cell's digits.
_STANDING = ("round", "score", "other_score")


def scores_of(space: Space) -> dict[str, NDArray[np.int64]]:
    """By standing, what a view shows of it."""
    score, other, rounds = space.scores
    return {"score": score, "other_score": other} | ({"round": rounds} if space.race.round_limit else {})


def tabulated(game: PhasedGame, space: Space, policy: Function | ByScore, progress: bool | None) -> Strategy:
    """The policy is asked once for each case that it tells apart. What it leaves to best play gets no chance at all."""
    explored, tabulation = space.explored, _Tabulation(game, space, policy)
    by_view = np.argsort(explored.decision_views, kind="stable")
    views, firsts = np.unique(explored.decision_views[by_view], return_index=True)
    row_of, bounds = np.zeros(len(by_view), np.int32), [*firsts.tolist(), len(by_view)]
    with Progress(progress, len(views), f"Tabulating {policy.name}", "positions") as bar:
        for at, view in enumerate(views.tolist()):
            decisions = by_view[bounds[at] : bounds[at + 1]]
            row_of[decisions] = tabulation.rows(explored.decisions[view], decisions)
            bar.advance()
    return tabulation.strategy(row_of)


class _Axes(dict[str, Sequence[Any]]):
    """The values of each field that costs more calls, at the decisions of one view. Hands are listed only if read."""

    def __init__(self, tabulation: _Tabulation, side: int, decisions: Indexes) -> None:
        super().__init__(tabulation.standings)
        self._tabulation, self._side, self._decisions = tabulation, side, decisions

    @cached_property
    def pairs(self) -> Ints:
        """Axes: decision, and the deciding side then the other."""
        return self._tabulation.space.explored.held_at(self._decisions)[:, :: -1 if self._side else 1]

    @cached_property
    def hands(self) -> list[list[int]]:
        return [sorted(set(column)) for column in self.pairs.T.tolist()]

    def __missing__(self, name: str) -> Sequence[Any]:
        hands = self.hands[self._tabulation.game.held_names.index(name)]
        return self.setdefault(name, [self._tabulation.shown_held[hand] for hand in hands])


class _Tabulation:
    def __init__(self, game: PhasedGame, space: Space, policy: Function | ByScore) -> None:
        self.game, self.space, grid = game, space, space.grid
        self.shown_held = [game.show_held(value) for value in space.explored.held]
        scores = range(grid.lowest, grid.lowest + grid.size)
        self.standings = dict(zip(_STANDING, (range(grid.rounds), scores, scores), strict=True))
        self._mixes, self._kept = Mixes(int(space.graph.widths.max(initial=1))), 0
        #: Each row's number, by its shape and its bytes. An axis has length 1 unless the policy reads its field.
        self._rows: dict[tuple[tuple[int, ...], bytes], int] = {}
        asked = Function(self._forgiving(policy)) if isinstance(policy, Function) else _AtOnce.of(policy, space)
        self._explorer = Explorer(asked, game.view_type)

    def rows(self, view: Decision, decisions: Indexes) -> Ints | int:
        """The row of each of a view's decisions."""
        self._axes = axes = _Axes(self, view.side, decisions)
        names = *self.game.held_names, *_STANDING
        numbers = np.zeros((1,) * len(names), np.int32)
        for case, choice in self._explorer.explore(known_fields(self.game, view), axes):
            by_cell = isinstance(choice, np.ndarray)
            if not case and not by_cell:
                return self._row(np.full((1, 1, 1), self._mixes.number(choice), np.int32))
            for axis, name in enumerate(names):
                if (name in case or (by_cell and name in _STANDING)) and numbers.shape[axis] < len(axes[name]):
                    numbers = numbers.repeat(len(axes[name]), axis)
            place = tuple([case.get(name, slice(None)) for name in names])
            numbers[place] = choice if by_cell else self._mixes.number(choice)
        numbers = numbers.swapaxes(3, 4) if view.side else numbers
        rows = np.array([[self._row(row) for row in some] for some in numbers], np.int32)
        own, other = (
            np.searchsorted(axes.hands[at], axes.pairs[:, at]) if rows.shape[at] > 1 else 0 for at in range(2)
        )
        return np.asarray(rows[own, other], np.int32)

    def strategy(self, row_of: Ints) -> Strategy:
        rows = [np.frombuffer(row, np.int32).reshape(shape) for shape, row in self._rows]
        shape, grid = np.broadcast_shapes((1, 1, 1), *{row.shape for row in rows}), self.space.grid
        table = np.zeros((max(len(rows), 1), *shape), np.int32)
        for at, row in enumerate(rows):
            table[at] = row
        columns = np.arange(table[0].size, dtype=np.int32).reshape(shape)
        column_of = np.broadcast_to(columns, (grid.rounds, grid.size, grid.size)).ravel()
        return compact(with_mixes(row_of, column_of, table.reshape(len(table), -1), self._mixes))

    def _row(self, numbers: Ints) -> int:
        number = self._rows.setdefault((numbers.shape, numbers.tobytes()), len(self._rows))
        self._kept = max(self._kept, numbers.size)
        if len(self._rows) * self._kept > MAX_CHOICES:
            raise self._explorer.too_many_cases()
        return number

    def _forgiving(self, policy: Function) -> Callable[[PhaseView], object]:
        """Each field's values are tried with every other's. A function may fail on a mix that cannot come up."""

        def ask(view: PhaseView) -> object:
            try:
                return policy.function(view)
            except Exception:
                if self._can_come_up(vars(view)):
                    raise
                return view.options[0]

        ask.__name__ = policy.name
        return ask

    def _can_come_up(self, read: Mapping[str, Any]) -> bool:
        hands, held = tuple(read[name] for name in self.game.held_names if name in read), self.shown_held
        if len(hands) == 2 and not any(hands == (held[own], held[other]) for own, other in self._axes.pairs.tolist()):
            return False
        scores = scores_of(self.space)
        return bool(np.all([scores[name] == read[name] for name in scores if name in read], axis=0).any())


class _AtOnce(Function):
    """A `ByScore`, whose choice may be an array with the axes of a cell."""

    @classmethod
    def of(cls, policy: ByScore, space: Space) -> _AtOnce:
        scores, grid = scores_of(space), space.grid
        standing_of = space.playing.standing_of.reshape(grid.rounds, grid.size, grid.size)

        def ask(view: PhaseView) -> object:
            answer = policy.choose(view, scores)
            if not isinstance(answer, np.ndarray):
                return answer
            return answer[standing_of] if answer.min() < answer.max() else answer.max()

        ask.__name__ = policy.name
        return cls(ask)

    def choice(self, view: PhaseView, answer: Any) -> Choice:
        if isinstance(answer, Mapping):
            return super().choice(view, answer)
        if answer is None:
            return (0.0,) * len(view.options)
        return answer if np.ndim(answer) else int(answer)
