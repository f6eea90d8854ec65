"""Any policy as tables, which the readable engine, the kernel and the solvers all read."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from volleysim.championship.accelerator.tables.numbering import Cases, cases_of
from volleysim.championship.rolls import Stage
from volleysim.championship.rules import Championship
from volleysim.championship.view import ChampionshipView
from volleysim.core.dice import Stream
from volleysim.core.tabulation import thresholds


@dataclass(frozen=True, eq=False)
class SeatChoices:
    """One seat's choices on the rolls. An axis of length 1 is one that makes no difference."""

    #: Axes: score, other score. Scores that are played alike share a phase.
    phases: NDArray[np.int32]
    #: Axes: phase, hand, other hand.
    row_of: NDArray[np.int32]
    #: Axes: row, cell. The number of an option or, from the cases' `width` on, of a mix.
    rows: NDArray[np.integer]

    def phase(self, score: Any, other_score: Any) -> Any:
        return _broadcast_index(self.phases, score, other_score)

    def row(self, score: Any, other_score: Any, hand: Any, other_hand: Any) -> Any:
        return _broadcast_index(self.row_of, self.phase(score, other_score), hand, other_hand)

    def only(self, hands: NDArray[np.intp], other_hands: NDArray[np.intp]) -> SeatChoices:
        """The table for some of the hands, numbered afresh, with no row that they do not use."""
        row_of = self.row_of[:, hands][:, :, other_hands if self.row_of.shape[2] > 1 else [0]]
        used = np.zeros(len(self.rows), bool)
        used[row_of] = True
        return SeatChoices(self.phases, (np.cumsum(used, dtype=np.int32) - 1)[row_of], self.rows[used])


@dataclass(frozen=True, eq=False)
class Strategy:
    #: By seat.
    tables: tuple[SeatChoices, ...]
    #: By seat, the chance of each opening hand.
    picks: tuple[NDArray[np.float64], ...]
    #: Axes: number, option.
    mixes: NDArray[np.float64]
    #: The chance that a decision is a uniformly random option instead.
    noise: float = 0.0
    #: Whether the pick or any roll depends on the score.
    reads_score: bool = field(kw_only=True)

    @cached_property
    def thresholds(self) -> NDArray[np.float64]:
        return thresholds(self.mixes)

    @cached_property
    def meant(self) -> NDArray[np.float64]:
        """As `mixes`: the chance of taking each option other than by mistake."""
        return (1 - self.noise) * self.mixes

    def pick_chances(self, seat: int) -> NDArray[np.float64]:
        return (1 - self.noise) * self.picks[seat] + self.noise / len(self.picks[seat])

    def as_function(self, made_for: Championship) -> Callable[[ChampionshipView], object]:
        """For the derived engine."""
        return partial(self._weights, cases_of(made_for))

    def _weights(self, cases: Cases, view: ChampionshipView) -> object:
        if view.roll == "pick":
            hands = cases.hands[view.side]
            return dict(zip([hands.names[hand] for hand in hands.openings], self.pick_chances(view.side), strict=True))
        seat = int(view.hand not in cases.hands[0].number or view.other_hand not in cases.hands[1].number)
        table = self.tables[seat]
        numbers = cases.hands[seat].number[view.hand], cases.hands[1 - seat].number[view.other_hand]
        scores = (view.score, view.other_score) if table.phases.size > 1 else (0, 0)
        cells = table.rows[table.row(*scores, *numbers), cases.cells(Stage(view.roll, view.skips))]
        mix = self.meant[cells[cases.values(view.roll).index(view.value or 0)]]
        chances = dict(zip((None, *cases.plays[view.roll]), mix, strict=False))
        return {option: chances[option] + self.noise / len(view.options) for option in view.options}

    def never_plays(self, cases: Cases, seat: int) -> bool:
        return len(cases.hands[seat]) == 1 or not (self.noise or self.tables[seat].rows.any())


@dataclass(frozen=True)
class TablePlayer:
    """Plays a strategy on the readable engine, flipping its coins as the kernel does."""

    cases: Cases
    strategy: Strategy
    seat: int
    coins: Stream

    def __call__(self, view: ChampionshipView) -> Any:
        cases, strategy, seat = self.cases, self.strategy, self.seat
        if view.roll == "pick":
            return view.options[self._draw(thresholds(strategy.pick_chances(seat)))]
        if strategy.noise and self.coins.chance() < strategy.noise:
            return view.options[self.coins.below(len(view.options))]
        table = strategy.tables[seat]
        hands = cases.hands[seat].number[view.hand], cases.hands[1 - seat].number[view.other_hand]
        cell = cases.origin[Stage(view.roll, view.skips)] + (view.value or 0)
        number = int(table.rows[table.row(view.score, view.other_score, *hands), cell])
        if number >= cases.width:
            number = self._draw(strategy.thresholds[number])
        return (None, *cases.plays[view.roll])[number]

    def _draw(self, totals: NDArray[np.float64]) -> int:
        return int(np.searchsorted(totals, self.coins.chance(), side="right"))


def presented(cases: Cases, with_score: bool) -> dict[str, Hashable]:
    """What rules must have in common for one strategy to fit both, by the fields that set it."""
    rules = cases.rules
    shared: dict[str, Hashable] = {
        "hands or hand_size": tuple(tuple(hands.names) for hands in cases.hands),
        "skills": tuple(cases.plays.values()),
        "sides, reception_dice or black_die": tuple(cases.top.values()),
    }
    if with_score:
        shared["target or win_by"] = rules.target, rules.win_by
        shared["start"] = rules.start if len(cases.hands[0].openings) > 1 else None
    return shared


def _broadcast_index(array: NDArray[np.integer], *indexes: Any) -> Any:
    return array[tuple(index * (size > 1) for index, size in zip(indexes, array.shape, strict=True))]
