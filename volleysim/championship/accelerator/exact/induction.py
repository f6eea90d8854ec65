"""Backward induction over scores and hands, for optimal play and for best responses.

With V the first seat's chance to win, each decision is

    V(cell, hands) = best of  sum over cell' of  P(cell' | cell, option) V(cell', hands less the card played)

where the first seat's best is the highest. A lost rally leads to the serve at the next score. Cards only leave hands
and scores only rise, so just two things go round in circles: the ball while no card is played, and deuce. Those are
iterated until nothing moves by more than `TOLERANCE`. Positions that do not depend on each other are worked on
together, as the columns of one array.

Where spent cards come back, a rally has no bearing on the next but for its winner. V is then the chance to win the
rally, and `volleysim.championship.accelerator.exact.refreshing` makes sets of those.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial, reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from volleysim.championship.accelerator.exact.positions import COLUMNS, Positions, too_large
from volleysim.championship.accelerator.exact.products import Floats, multiply, product
from volleysim.championship.accelerator.exact.transitions import SERVE, Move
from volleysim.championship.accelerator.tables.numbering import Cases
from volleysim.championship.accelerator.tables.strategy import SeatChoices, Strategy
from volleysim.championship.rolls import Stage, roller
from volleysim.core.errors import NotSolvableError
from volleysim.core.policy import TIE
from volleysim.core.progress import Progress

TOLERANCE = 2e-15
MAX_SWEEPS = 200_000
#: The most bytes that the distinct rows of a solved policy may take.
MAX_TABLE_BYTES = 300_000_000

_HASTY_SWEEPS = 60
_BEST = np.maximum, np.minimum
#: By seat, a value that it would never choose.
_WORST = -1.0, 2.0


class Induction:
    """Both seats play their best, unless `fixed` gives a seat its strategy."""

    def __init__(self, cases: Cases, fixed: dict[int, Strategy] | None = None, values: Floats | None = None) -> None:
        self.cases, self.fixed = cases, fixed or {}
        self.positions = Positions(cases)
        self.moves = self.positions.moves
        size = cases.score_count + 1
        if values is None:
            ahead = np.greater.outer(np.arange(size), np.arange(size))
            values = np.tile(ahead[:, :, None, None].astype(float), (1, 1, 2, self.positions.count))
        #: At the start of a rally. Axes: first score, second score, server, pair of hands.
        self.values = values
        self._mirrored = cases.alike and not self.fixed
        self._workspace = np.empty((2, 0))
        self._rows: dict[bytes, int] = {}
        self._row_of: dict[int, NDArray[np.int32]] = {}

    def run(self, progress: bool | None = None) -> dict[int, SeatChoices]:
        """Fill `values`, and return the table of each seat that is free to choose."""
        cases, hands = self.cases, self.cases.hands
        for seat in {0, 1} - set(self.fixed):
            shape = cases.score_count**2, len(hands[seat]), len(hands[1 - seat])
            self._row_of[seat] = self._row_of[0] if seat and self._mirrored else np.zeros(shape, np.int32)
        waves = list(self._waves())
        with Progress(progress, sum(wave.shape[1] for wave in waves), "Solving", "scores") as bar:
            for scores in waves:
                self.solve_scores(scores)
                bar.advance(scores.shape[1])
        rows = np.frombuffer(b"".join(self._rows), np.uint8).reshape(-1, cases.cell_count).copy()
        phases = np.arange(cases.score_count**2, dtype=np.int32).reshape(cases.in_play.shape)
        tables = {seat: SeatChoices(phases, row_of, rows) for seat, row_of in self._row_of.items()}
        return dict.fromkeys(tables, tables[0]) if self._mirrored else tables

    def deuce(self) -> NDArray[np.intp]:
        """Axes: seat, score. The scores that can come round again, which must be solved together."""
        scores = np.argwhere(self.cases.in_play).T
        return (
            scores[:, scores.min(axis=0) == self.cases.race.target - 1]
            if self.cases.rules.win_by > 1 and not self.cases.refreshes
            else scores[:, :0]
        )

    def solve_scores(self, scores: NDArray[np.intp]) -> Floats:
        """Solve every pair of hands at these scores. Axes of the result: receiver, score, pair, node."""
        positions, count = self.positions, scores.shape[1]
        # Two more pairs stand for playing a card that the seat does not hold.
        if self._workspace.shape[1] < count:
            self._workspace = np.empty((2, count, positions.count + 2, self.moves.node_count))
        solved = self._workspace[:, :count]
        solved[:, :, -2], solved[:, :, -1] = _WORST
        for layer in positions.layers:
            for pairs in np.array_split(layer, -(-len(layer) // max(COLUMNS // count, 1))):
                at, pair = np.repeat(np.arange(count), len(pairs)), np.tile(pairs, count)
                batch = _Batch(self, scores[:, at], pair, at, solved)
                solved[:, at, pair] = batch.solve().transpose(0, 2, 1)
                for seat in self._row_of:
                    self._keep(seat, scores[:, at], pair, batch.choices(seat))
        if self._mirrored:
            first, second = scores[:, scores[0] > scores[1]]
            self.values[second, first] = 1 - self.values[first, second][:, ::-1][:, :, positions.swapped()]
        return solved

    def _waves(self) -> Iterator[NDArray[np.intp]]:
        """Groups of scores, each of which depends only on itself and on earlier groups."""
        waiting = self.cases.in_play.copy()
        if (deuce := self.deuce()).size:
            waiting[*deuce] = False
            yield deuce
        scores = np.argwhere(np.tril(waiting) if self._mirrored else waiting)
        scores = scores[np.argsort(-scores.sum(axis=1), kind="stable")]
        for diagonal in np.split(scores, np.flatnonzero(np.diff(scores.sum(axis=1))) + 1):
            for start in range(0, len(diagonal), self.positions.scores_at_once):
                yield diagonal[start : start + self.positions.scores_at_once].T

    def _keep(self, seat: int, scores: Any, pair: Any, choices: NDArray[np.uint8]) -> None:
        """Note a row of choices for each position. Most positions share theirs with others."""
        rows, hands = self._rows, self.positions.hands[:, pair]
        packed = np.ascontiguousarray(choices.T).view(f"V{len(choices)}").ravel().tolist()
        phase = scores[seat] * self.cases.score_count + scores[1 - seat]
        self._row_of[seat][phase, hands[seat], hands[1 - seat]] = [rows.setdefault(row, len(rows)) for row in packed]
        if len(rows) * len(choices) > MAX_TABLE_BYTES:
            raise too_large(f"the policy passes {MAX_TABLE_BYTES:,} bytes (the limit)")


class _Batch:
    """Positions whose smaller hands are all solved. Arrays have a column for each."""

    def __init__(self, induction: Induction, scores: Any, pair: Any, at: Any, solved: Floats) -> None:
        self.induction, self.scores, self.pair = induction, scores, pair
        self.cases, self.moves, positions = induction.cases, induction.moves, induction.positions
        #: Axes: receiver, node, column.
        self.nodes = np.zeros((2, self.moves.node_count, len(pair)))
        #: By receiver and stage, the value of each play that any column has, and what they come to together.
        self._plays: dict[tuple[int, Stage], dict[int, Floats]] = {}
        self._cards: dict[tuple[int, Stage], Floats] = {}
        #: The chance that a fixed strategy holds.
        self._holding: dict[tuple[int, Stage], Floats] = {}
        hands = positions.hands[:, pair]
        for seat in range(2):
            strategy = induction.fixed.get(seat)
            chances = strategy.chances(self.cases, seat, scores, hands, self.moves.decisions) if strategy else {}
            holds = self.cases.hands[seat].holds[hands[seat]]
            left = np.where(holds, positions.without[seat][pair], positions.count + seat)
            for stage in self.moves.decisions:
                # Whoever would roll if this seat received is the receiver when this seat rolls.
                key = roller(stage.roll, seat), stage
                plays = self._plays[key] = {}
                for number, skill in enumerate(self.cases.spent[stage.roll], 1):
                    if holds[:, skill].any():
                        move = self.moves.card(stage, number)
                        plays[number] = product(move.chances, solved[key[0], at, left[:, skill], move.target].T.copy())
                if plays and strategy:
                    self._holding[key] = chances[stage][0]
                    self._cards[key] = np.sum([chances[stage][number] * plays[number] for number in plays], axis=0)
                elif plays:
                    self._cards[key] = reduce(_BEST[seat], plays.values())

    def solve(self) -> Floats:
        moves, nodes, rules = self.moves, self.nodes, self.cases.rules
        in_deuce = rules.win_by > 1 and self.scores.min() == self.cases.race.target - 1 and not self.cases.refreshes
        self._look_ahead()
        balls = nodes[:, moves.reception : moves.reception + moves.plain_top + 1]
        balls[:] = nodes[:, moves.over].mean(axis=0)
        sweep = [step for receiver in range(2) for step in self._steps(receiver, moves.loop, moves.plain_top)]
        serves = [step for receiver in range(2) for step in self._hold(receiver, moves.holds[0])]

        def moved_by_a_sweep() -> Floats:
            before = balls.copy()
            _carry_out(sweep)
            if in_deuce:
                _carry_out(serves)
                self._note_serves()
                self._look_ahead()
            return balls - before

        for sweeps in range(0, MAX_SWEEPS, 3):
            _carry_out(sweep)
            earlier, later = moved_by_a_sweep(), moved_by_a_sweep()
            if abs(later).max() <= TOLERANCE:
                break
            if not in_deuce and sweeps < _HASTY_SWEEPS:
                # The changes shrink geometrically, so add what is still to come. Later sweeps mend any overshoot.
                rate = np.einsum("sbc,sbc->c", earlier, later) / (np.einsum("sbc,sbc->c", earlier, earlier) + 1e-200)
                rate = rate.clip(0, 0.9)
                balls += rate / (1 - rate) * later
        else:
            raise NotSolvableError(
                f"rallies or deuce go on too long to solve in {MAX_SWEEPS:,} sweeps (the limit).",
                advice="Use simulate.",
            )
        # The values that only a card can bring up follow from the rest in one pass.
        for receiver in range(2):
            _carry_out(self._hold(receiver, moves.holds[1]))
        for receiver in range(2):
            _carry_out(self._steps(receiver, moves.holds[2:], moves.top))
        _carry_out(serves)
        self._note_serves()
        return nodes

    def choices(self, seat: int) -> NDArray[np.uint8]:
        """Axes: cell, column. The first option that is as good as the best."""
        choices = np.zeros((self.cases.cell_count, len(self.pair)), np.uint8)
        for hold in self.moves.holds:
            receiver = roller(hold.stage.roll, seat)
            if plays := self._plays.get((receiver, hold.stage)):
                nodes, worse = self.nodes[receiver], (np.less, np.greater)[seat]
                enough = nodes[hold.source] + (-TIE, TIE)[seat]
                passed_over, last = worse(product(hold.chances, nodes[hold.target]), enough), 0
                for number, values in plays.items():
                    choices[hold.source] += passed_over.view(np.uint8) * np.uint8(number - last)
                    passed_over &= worse(values, enough)
                    last = number
        return choices

    def _look_ahead(self) -> None:
        """Value a lost rally as the winner's serve at the next score."""
        for receiver in range(2):
            first, second = self.cases.race.folded(self.scores[0] + receiver, self.scores[1] + 1 - receiver)
            ahead = self.induction.values[first, second, 1 - receiver, self.pair]
            self.nodes[receiver, self.moves.lost] = receiver if self.cases.refreshes else ahead

    def _note_serves(self) -> None:
        for receiver in range(2):
            server = roller(SERVE.roll, receiver)
            self.induction.values[*self.scores, server, self.pair] = self.nodes[receiver, self.moves.serve]

    def _steps(self, receiver: int, holds: list[Move], top: int) -> list[Any]:
        """The array operations that work one exchange backward, from the balls up to `top` that it can end in."""
        moves, own, other = self.moves, self.nodes[receiver], self.nodes[1 - receiver]
        sent = other[moves.reception + 1 : moves.reception + top + 1]
        steps = []
        if not moves.returns or top == moves.top:
            steps.append((np.copyto, own[moves.over + 1 : moves.over + top + 1], sent))
        if moves.returns:
            back = top if top == moves.top else self.cases.rules.sides
            returned = own[moves.reception : moves.reception + back + 1][::-1]
            steps.append((np.copyto, own[moves.blocked + 1 : moves.blocked + top + 1], sent))
            steps.append((np.copyto, own[moves.blocked - back : moves.blocked + 1], returned))
        return steps + [step for hold in reversed(holds) for step in self._hold(receiver, hold)]

    def _hold(self, receiver: int, hold: Move) -> list[Any]:
        """The array operations that value a stage: holding, and then the cards."""
        nodes, key, count = self.nodes[receiver], (receiver, hold.stage), len(hold.chances)
        values = nodes[hold.source]
        steps: list[Any] = [(multiply, hold.chances, nodes[hold.target], values)]
        if key in self._holding:
            steps.append((np.multiply, values, self._holding[key][:count], values))
            steps.append((np.add, values, self._cards[key][:count], values))
        elif key in self._cards:
            best = partial(_BEST[roller(hold.stage.roll, receiver)], out=values)
            steps.append((best, values, self._cards[key][:count]))
        return steps


def _carry_out(steps: list[Any]) -> None:
    for operation, *arrays in steps:
        operation(*arrays)
