"""Turning a function of the view into a strategy, and a strategy back into a function for other rules."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from volleysim.core.errors import PolicyError
from volleysim.core.policy import Function
from volleysim.core.progress import Progress
from volleysim.core.race import Race
from volleysim.core.tabulation import Explorer
from volleysim.derived.exploring.explored import Explored
from volleysim.derived.nodes import Ints, Strategy
from volleysim.derived.tables.strategy import MAX_CHOICES, Mixes, compact, mix_of
from volleysim.phases.view import known_fields


def tabulated(game: Any, explored: Explored, policy: Function, progress: bool | None) -> Strategy:
    """The function is asked once for each case that it tells apart."""
    size, mixes, forgiven = Race.of(game).score_count, Mixes(), _Forgiving(game, policy.function)
    explorer = Explorer(Function(forgiven), game.view_type)
    shown_held = [game.show_held(value) for value in explored.held]
    axes = (*game.held_names, "score", "other_score")
    by_view = np.argsort(explored.decision_views, kind="stable")
    views, firsts = np.unique(explored.decision_views[by_view], return_index=True)
    row_of, rows, kept = np.zeros(len(by_view), np.int32), list[Any](), 0
    with Progress(progress, len(views), f"Tabulating {policy.name}", "positions") as bar:
        for view, decisions in zip(views.tolist(), np.split(by_view, firsts[1:]), strict=False):
            decision = explored.decisions[view]
            pairs = explored.decision_held[decisions][:, :: -1 if decision.side else 1]
            hands = [sorted(set(column)) for column in pairs.T.tolist()]
            values = (*([shown_held[hand] for hand in side] for side in hands), range(size), range(size))
            forgiven.pairs = (shown_held, pairs)
            # An axis is opened up only once the function reads its field.
            numbers = np.zeros((1, 1, 1, 1), np.int32)
            for case, choice in explorer.explore(known_fields(game, decision), dict(zip(axes, values, strict=True))):
                for axis, name in enumerate(axes) if case else ():
                    if name in case and numbers.shape[axis] < len(values[axis]):
                        numbers = numbers.repeat(len(values[axis]), axis)
                numbers[tuple([case.get(name, slice(None)) for name in axes])] = mixes.number(choice)
            numbers = numbers.swapaxes(2, 3) if decision.side else numbers
            own, other = (np.searchsorted(hands[at], pairs[:, at]) if numbers.shape[at] > 1 else 0 for at in range(2))
            row_of[decisions] = kept + own * numbers.shape[1] + other
            rows.append(numbers.reshape(-1, *numbers.shape[2:]))
            kept += len(rows[-1])
            if kept * size**2 > MAX_CHOICES and rows[-1][0].size > 1:
                raise explorer.too_many_cases()
            bar.advance()
    side = size if any(some[0].size > 1 for some in rows) else 1
    every = [np.broadcast_to(some, (len(some), side, side)).reshape(len(some), -1) for some in rows]
    strategy = compact(np.concatenate([*every, np.zeros((1, side**2), np.int32)]), mixes.chances())
    return strategy._replace(row_of=strategy.row_of[row_of])


class _Forgiving:
    """Each field's values are tried with every other's. A function may fail on a mix that cannot come up."""

    #: What can be held, and the pairs of those that can come up in the decision at hand.
    pairs: Any

    def __init__(self, game: Any, function: Any) -> None:
        self._game, self._function = game, function
        self.__name__ = Function(function).name

    def __call__(self, view: Any) -> Any:
        try:
            return self._function(view)
        except Exception:
            read, (held, pairs) = vars(view), self.pairs
            hands = tuple(read[name] for name in self._game.held_names if name in read)
            scores = tuple(read[name] for name in ("score", "other_score") if name in read)
            if len(hands) == 2 and not any(hands == (held[own], held[other]) for own, other in pairs.tolist()):
                return view.options[0]
            if len(scores) == 2 and not Race.of(self._game).in_play()[scores]:
                return view.options[0]
            raise


@dataclass(frozen=True, eq=False)
class Playbook:
    """What a tabulated policy keeps: a strategy, and the view that each of its decisions stands for."""

    strategy: Strategy
    score_count: int
    views: list[Any] = field(compare=False)
    held: list[Any] = field(compare=False)
    decision_views: Ints
    decision_held: Ints
    #: Whether it was worked out for these very rules, and would mean something else under others.
    bespoke: bool

    @classmethod
    def of(cls, game: Any, explored: Explored, strategy: Strategy, bespoke: bool) -> Playbook:
        places = explored.decision_views, explored.decision_held
        return cls(strategy, Race.of(game).score_count, explored.decisions, explored.held, *places, bespoke)

    def fits(self, game: Any, explored: Explored) -> bool:
        """Whether its decisions are numbered as in this graph."""
        return (
            (self.strategy.rows.shape[1] == 1 or self.score_count == Race.of(game).score_count)
            and np.array_equal(self.decision_views, explored.decision_views)
            and np.array_equal(self.decision_held, explored.decision_held)
            and (self.views, self.held) == (explored.decisions, explored.held)
        )

    def as_function(self, game: Any) -> Any:
        """For other rules. It raises LookupError on a view that it has no one answer for."""
        return _ByView(self, game)


@dataclass(frozen=True)
class _ByView:
    book: Playbook
    game: Any

    @cached_property
    def _rows(self) -> dict[Any, dict[Any, int | None]]:
        book, found = self.book, dict[Any, dict[Any, int | None]]()
        held, by_view = list(map(self.game.show_held, book.held)), [found.setdefault(view, {}) for view in book.views]
        for view, pair, row in zip(
            *(one.tolist() for one in (book.decision_views, book.decision_held, book.strategy.row_of)), strict=True
        ):
            key = tuple(held[number] for number in pair[:: -1 if book.views[view].side else 1])
            by_view[view][key] = row if by_view[view].get(key, row) == row else None
        return found

    @cached_property
    def _sole_rows(self) -> dict[Any, int | None]:
        return {view: next(iter(rows.values())) for view, rows in self._rows.items() if len(set(rows.values())) == 1}

    def __call__(self, view: Any) -> Any:
        strategy, size, decision = self.book.strategy, self.book.score_count, view._decision
        row = self._sole_rows.get(decision)
        if row is None:
            row = self._rows[decision][tuple(getattr(view, name) for name in self.game.held_names)]
        if row is None:
            raise LookupError
        numbers = strategy.rows[row]
        if len(numbers) > 1 and (numbers != numbers[0]).any():
            score = (view.score, view.other_score)[:: -1 if decision.side else 1]
            numbers = numbers.reshape(size, size)[score][None]
        number = int(numbers[0])
        return (
            decision.options[number]
            if number >= 0
            else dict(zip(decision.options, mix_of(strategy, number, len(decision.options)), strict=True))
        )


def refitted(game: Any, explored: Explored, name: str, function: Any, progress: bool | None) -> Strategy:
    """A table from other rules, which `function` reads, if it holds every case of these."""
    try:
        return tabulated(game, explored, Function(function), progress)
    except PolicyError as error:
        raise PolicyError(
            f'policy "{name}" is a table for other rules, and has no answer to some of the choices in these.',
            advice="Make it again for these rules, or pass the policy that it came from.",
        ) from error
