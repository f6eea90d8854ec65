"""Backward induction over scores and hands, for optimal play and for best responses.

With V the first seat's chance to win, each decision is

    V(cell, hands) = best of  sum over cell' of  P(cell' | cell, option) V(cell', hands less the card played)

where the first seat's best is the highest. A lost rally leads to the serve at the next score. Cards only leave hands
and scores only rise, so just two things go round in circles: the ball while no card is played, and deuce. Those are
iterated until nothing moves. Positions that do not depend on each other are worked on together, as a batch.

Where spent cards come back, a rally has no bearing on the next but for its winner. V is then the chance to win the
rally, and `refreshing.py` makes sets of those.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from volleysim.championship.accelerator.exact.positions import COLUMNS, Positions, too_large
from volleysim.championship.accelerator.exact.sweeps import (
    MAX_SWEEPS,
    NOT_HELD,
    TOLERANCE,
    Floats,
    Indexes,
    Nodes,
    best_plays,
    mean_plays,
    multiply,
    never_settles,
    settle,
    sweep,
)
from volleysim.championship.accelerator.tables.numbering import Cases
from volleysim.championship.accelerator.tables.strategy import SeatChoices, Strategy
from volleysim.core.policy import TIE
from volleysim.core.progress import Progress

#: The most bytes that the distinct rows of a solved policy may take.
MAX_TABLE_BYTES = 300_000_000
#: By seat, whether it wants V high or low.
_AIMS = 1.0, -1.0


class Induction:
    """Both seats play their best, unless `fixed` gives a seat its strategy."""

    def __init__(self, cases: Cases, fixed: dict[int, Strategy] | None = None, values: Floats | None = None) -> None:
        self.cases, self.fixed = cases, fixed or {}
        self.positions = Positions(cases)
        size = cases.score_count + 1
        if values is None:
            ahead = np.greater.outer(np.arange(size), np.arange(size))
            values = np.tile(ahead[:, :, None, None].astype(float), (1, 1, 2, self.positions.count))
        #: At the start of a rally. Axes: first score, second score, server, pair of hands.
        self.values = values
        self._mirrored = cases.alike and not self.fixed
        #: The scores that can come round again, which must be solved together. Axes: seat, score.
        self._deuce = np.argwhere(cases.in_play).T
        circles = cases.rules.win_by > 1 and not cases.refreshes
        self._deuce = self._deuce[:, circles & (self._deuce.min(axis=0) == cases.race.target - 1)]
        #: At the scores in hand. Axes: seat, position, throw.
        self.throws = np.empty((2, 0, 0))
        self._rows: dict[bytes, int] = {}
        self._row_of: dict[int, NDArray[np.int32]] = {}

    def run(self) -> dict[int, SeatChoices]:
        """Fill `values`, and return the table of each seat that is free to choose."""
        cases, hands = self.cases, self.cases.hands
        for seat in {0, 1} - set(self.fixed):
            shape = cases.score_count**2, len(hands[seat]), len(hands[1 - seat])
            self._row_of[seat] = self._row_of[0] if seat and self._mirrored else np.zeros(shape, np.int32)
        waves = list(self._waves())
        with Progress(None, sum(wave.shape[1] for wave in waves), "Solving", "scores") as bar:
            for scores in waves:
                self._solve(scores)
                bar.advance(scores.shape[1])
        rows = np.frombuffer(b"".join(self._rows), np.uint8).reshape(-1, cases.cell_count).copy()
        phases = np.arange(cases.score_count**2, dtype=np.int32).reshape(cases.in_play.shape)
        tables = {seat: SeatChoices(phases, row_of, rows) for seat, row_of in self._row_of.items()}
        return dict.fromkeys(tables, tables[0]) if self._mirrored else tables

    def option_values(self, score: tuple[int, int], cell: int) -> list[float]:
        """V after each of the first seat's options in one cell, with full hands. `values` must be filled."""
        deuce = self._deuce.T.tolist()
        scores = deuce if list(score) in deuce else [list(score)]
        batch, column = self._solve(np.array(scores).T), scores.index(list(score))
        values, left = [batch.nodes.sums[cell, column]], batch.left[0][column]
        for _, skill, count, first, throw in self.positions.transitions.plays.tolist():
            if first <= cell < first + count and left[skill] != NOT_HELD:
                values.append(self.throws[0, left[skill], throw + cell - first])
        return list(map(float, values))

    def _solve(self, scores: Indexes) -> _Batch:
        """Solve every pair of hands at these scores. Returns the last batch, which has the fullest hands."""
        positions, count = self.positions, scores.shape[1]
        if self.throws.shape[1] < count * positions.count:
            self.throws = np.empty((2, count * positions.count, positions.transitions.throw_count))
        for layer in positions.layers:
            for pairs in np.array_split(layer, -(-len(layer) // max(COLUMNS // count, 1))):
                at, pair = np.repeat(np.arange(count), len(pairs)), np.tile(pairs, count)
                batch = _Batch(self, scores[:, at], pair, at * positions.count)
                self.throws[:, at * positions.count + pair] = batch.solve(np.array_equal(scores, self._deuce))
                for seat in self._row_of:
                    self._keep(seat, scores[:, at], pair, batch.choices(seat))
        if self._mirrored:
            first, second = scores[:, scores[0] > scores[1]]
            swapped = positions.pair(*positions.hands[::-1])
            self.values[second, first] = 1 - self.values[first, second][:, ::-1][:, :, swapped]
        return batch

    def _waves(self) -> Iterator[Indexes]:
        """Groups of scores, each of which depends only on itself and on earlier groups."""
        waiting, at_once = self.cases.in_play.copy(), self.positions.at_once(self.positions.count)
        if self._deuce.size:
            waiting[*self._deuce] = False
            yield self._deuce
        scores = np.argwhere(np.tril(waiting) if self._mirrored else waiting)
        scores = scores[np.argsort(-scores.sum(axis=1), kind="stable")]
        for diagonal in np.split(scores, np.flatnonzero(np.diff(scores.sum(axis=1))) + 1):
            for start in range(0, len(diagonal), at_once):
                yield diagonal[start : start + at_once].T

    def _keep(self, seat: int, scores: Indexes, pair: Indexes, choices: NDArray[np.uint8]) -> None:
        """Note a row of choices for each position. Most positions share theirs with others."""
        rows, hands = self._rows, self.positions.hands[:, pair]
        packed = choices.view(f"V{self.cases.cell_count}").ravel().tolist()
        phase = scores[seat] * self.cases.score_count + scores[1 - seat]
        self._row_of[seat][phase, hands[seat], hands[1 - seat]] = [rows.setdefault(row, len(rows)) for row in packed]
        if len(rows) * self.cases.cell_count > MAX_TABLE_BYTES:
            raise too_large(f"the policy passes {MAX_TABLE_BYTES:,} bytes (the limit)")


class _Batch:
    """Positions whose smaller hands are all solved. `first` is where each one's score starts in `throws`."""

    def __init__(self, induction: Induction, scores: Indexes, pair: Indexes, first: Indexes) -> None:
        self._induction, self._scores, self._pair = induction, scores, pair
        positions, self._transitions = induction.positions, induction.positions.transitions
        self.nodes = nodes = Nodes.zeros(self._transitions.node_count, len(pair))
        self.left = [positions.held(seat, pair, first[:, None] + positions.without[seat][pair]) for seat in range(2)]
        #: Axes: seat, position, cell. The best play, should it beat holding.
        self._numbers = np.zeros((2, len(pair), induction.cases.cell_count), np.uint8)
        for seat, cells in enumerate(self._transitions.cells):
            plays, throws, cards = self._transitions.plays, induction.throws[seat], nodes.cards[cells]
            if seat in induction.fixed:
                chances = positions.chances(induction.fixed[seat], seat, scores, pair)
                nodes.holding[cells] = chances.holding()
                mean_plays(plays, self.left[seat], throws, chances, cards)
            else:
                nodes.aims[cells], cards[:] = _AIMS[seat], -2 * _AIMS[seat]  # With no card, worse than any chance.
                best_plays(plays, self.left[seat], throws, _AIMS[seat], cards, self._numbers[seat])
        # Axis: the seat that loses the rally. It leads to the winner's serve at the next score.
        winner = np.array([[1], [0]])
        self._ahead = *induction.cases.race.folded(scores[0] + 1 - winner, scores[1] + winner), winner, pair

    def solve(self, in_deuce: bool) -> Floats:
        """Returns the value of each throw. Axes: seat, position, throw."""
        transitions, nodes = self._transitions, self.nodes
        self._look_ahead()
        nodes.values[transitions.balls] = nodes.values[transitions.losses].mean(axis=(0, 1))
        if in_deuce:
            self._settle_deuce()
        else:
            settle(transitions.holds, transitions.loop, transitions.balls, nodes)
        sweep(transitions.holds, transitions.rest, nodes)
        self._note_serves()
        throws = np.empty((2 * transitions.throw_count, len(self._pair)))
        multiply(transitions.throws, nodes.values, throws)
        return throws.reshape(2, transitions.throw_count, len(self._pair)).transpose(0, 2, 1)

    def choices(self, seat: int) -> NDArray[np.uint8]:
        """Axes: position, cell. The first option that is as good as the best."""
        cells = self._transitions.cells[seat]
        gains = abs(self.nodes.values[cells] - self.nodes.sums[cells])
        return np.ascontiguousarray(self._numbers[seat] * (gains > TIE).T)

    def _settle_deuce(self) -> None:
        """The scores go round as well as the ball."""
        transitions, values = self._transitions, self.nodes.values
        order = np.append(transitions.loop, transitions.serves)
        for _ in range(MAX_SWEEPS):
            before = values[transitions.balls]
            sweep(transitions.holds, order, self.nodes)
            self._note_serves()
            self._look_ahead()
            if abs(values[transitions.balls] - before).max() <= TOLERANCE:
                return
        raise never_settles()

    def _look_ahead(self) -> None:
        lost = np.array([[0], [1]]) if self._induction.cases.refreshes else self._induction.values[self._ahead]
        self.nodes.values[self._transitions.losses] = lost[:, None]

    def _note_serves(self) -> None:
        self._induction.values[*self._scores, :, self._pair] = self.nodes.values[self._transitions.serves].T
