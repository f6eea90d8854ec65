"""Follows the chance of each position forward through a rally, and through a set, for two given strategies."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from volleysim.championship.accelerator.exact.positions import MAX_POSITIONS, Positions, too_large
from volleysim.championship.accelerator.exact.products import Floats
from volleysim.championship.accelerator.exact.rallies import MAX_ROUNDS, NO_EVENT, STEP, Graph, Seat, follow
from volleysim.championship.accelerator.exact.transitions import Move, moves_of
from volleysim.championship.accelerator.tables.numbering import HOLD, Cases
from volleysim.championship.accelerator.tables.strategy import Strategy
from volleysim.championship.rolls import FAILURES, roller
from volleysim.core.chain import MAX_LENGTH, TAIL, Chain
from volleysim.core.errors import NotSolvableError
from volleysim.core.progress import Progress
from volleysim.core.race import NOBODY, Race
from volleysim.core.records import halfway_leader

#: A position this rare is dropped. All that a set may pass through then add up to less than 1e-13.
_RARE = 1e-20
#: So many positions are followed together, which keeps their arrays in the processor's cache.
_COLUMNS = 96


@dataclass(frozen=True)
class Rallies:
    """What comes of some rallies. The first axis is the rally, and every figure is weighted by its starting chance."""

    #: Axes: rally, winner, the pair of hands that is left.
    ends: Floats
    #: Axes: rally, event.
    events: Floats


class Flow:
    def __init__(self, cases: Cases, strategies: Sequence[Strategy]) -> None:
        self.cases, self.strategies, self.positions = cases, strategies, Positions(cases)
        self.moves = self.positions.moves
        self.columns = {name: at for at, name in enumerate(cases.rules.event_names())}
        self._followed, self._at_once = 0, min(self.positions.scores_at_once, _COLUMNS)
        self._mixes = [np.array(strategy.mixes, np.float64, order="C") for strategy in strategies]
        #: Axes: rally, pair, receiver, node. The chance that comes in from the start or from a larger hand.
        self._arriving = np.zeros((self._at_once, self.positions.count, 2, self.moves.node_count))
        self._by_pick: dict[tuple[int, int, int], Rallies] = {}

    def opening(self) -> Floats:
        """The chance of each pair of hands, after the pick."""
        chances = np.zeros(tuple(map(len, self.cases.hands)))
        picks = (strategy.pick_chances(seat) for seat, strategy in enumerate(self.strategies))
        chances[np.ix_(*(hands.openings for hands in self.cases.hands))] = np.outer(*picks)
        return chances.ravel()

    def rallies(self, scores: NDArray[np.integer], servers: NDArray[np.integer], chances: Floats) -> Rallies:
        """Play rallies out, each from its folded scores (by seat), its server, and each pair's chance."""
        count, positions, graph = len(servers), self.positions, _graph(self.cases)
        ends = np.zeros((count, 2, positions.count))
        counts = np.zeros((count, len(self.columns)))
        for first in range(0, count, self._at_once):
            group = slice(first, first + self._at_once)
            reached = chances[group] > 0
            at, pair = np.nonzero(reached)
            self._arriving[at, pair, 1 - servers[group][at], self.moves.serve] = chances[group][at, pair]
            for layer in reversed(positions.layers):
                every_at, in_layer = np.nonzero(reached[:, layer])
                for start in range(0, len(every_at), _COLUMNS):
                    at, pair = every_at[start : start + _COLUMNS].copy(), layer[in_layer[start : start + _COLUMNS]]
                    seats = tuple(self._seat(seat, scores[:, group][:, at], pair) for seat in range(2))
                    if not follow(graph, seats, at, pair, self._arriving, reached, ends[group], counts[group]):  # type: ignore[arg-type]
                        raise NotSolvableError(
                            f"some rallies go on past {MAX_ROUNDS:,} exchanges (the limit).", advice="Use simulate."
                        )
            self._followed += int(reached.sum())
            if self._followed > MAX_POSITIONS:
                raise too_large(f"a set passes through over {MAX_POSITIONS:,} positions (the limit)")
        counts[:, self.columns["server_won"]] = ends[np.arange(count), servers].sum(axis=1)
        return Rallies(ends, counts)

    def _seat(self, seat: int, scores: NDArray[np.integer], pair: NDArray[np.integer]) -> Seat:
        strategy, hands = self.strategies[seat], self.positions.hands[:, pair]
        table = strategy.tables[seat]
        numbers = table.rows[table.row(scores[seat], scores[1 - seat], hands[seat], hands[1 - seat])]
        left = np.ascontiguousarray(self.positions.without[seat][pair], np.int64)
        return Seat(numbers.astype(np.uint32), self._mixes[seat], float(strategy.noise), left)

    def _refreshed(self, scores: NDArray[np.integer], servers: NDArray[np.integer], chances: Floats) -> Rallies:
        """The same from a serve, if each pair of hands comes back. Scores that are played alike are followed once."""
        picked, tables = np.flatnonzero(self.opening()), [self.strategies[seat].tables[seat] for seat in range(2)]
        ends, events = np.zeros((len(servers), 2, self.positions.count)), []
        for at, (score, server) in enumerate(zip(scores.T, servers, strict=True)):
            key = server, tables[0].phase(*score), tables[1].phase(*score[::-1])
            if key not in self._by_pick:
                self._by_pick[key] = self._each_pick(score, server, picked)
            known, weights = self._by_pick[key], chances[at, picked]
            ends[at][:, picked] = known.ends.T * weights
            events.append(weights @ known.events)
        return Rallies(ends, np.array(events))

    def _each_pick(self, score: NDArray[np.integer], server: int, picked: NDArray[np.integer]) -> Rallies:
        """One rally for each pair of hands, with the hands that are left summed out."""
        parts = []
        for pairs in np.array_split(picked, -(-len(picked) // self._at_once)):
            each, certain = np.ones(len(pairs), np.intp), 1.0 * (pairs[:, None] == np.arange(self.positions.count))
            found = self.rallies(score[:, None] * each, server * each, certain)
            parts.append((found.ends.sum(axis=2), found.events))
        return Rallies(*map(np.concatenate, zip(*parts, strict=True)))

    def chain(self) -> Chain:
        with Progress(None, None, "Following the set", "rallies") as bar:
            return self._chain(bar)

    def _chain(self, bar: Progress) -> Chain:
        """The set as a chain of scores, with deuce unrolled until what is left of it is below core's tail.

        The hands are summed out of it: a step's chances are averages over the hands that reach its state. Every figure
        stays exact, because a state holds all that figures are split by: the score, which gives the length; the
        server, which at a tie gives the last leader; and who led at halfway.
        """
        from scipy.sparse import csr_array

        rules, race = self.cases.rules, self.cases.race
        # Axes: the two scores, the server and the leader at halfway; state.
        states = self._with_halfway(np.array([*rules.start, 0, NOBODY])[:, None])
        chances, numbers, count = self.opening()[None], np.zeros(1, np.intp), 1
        scores, events, steps = [states[:2]], [], list[tuple[Any, Any, Any]]()
        # What is left of deuce is not cut off at a tie, which would pass for a draw.
        while len(numbers) and (chances.sum() > TAIL / 100 or (states[0] == states[1]).any()):
            if len(steps) > MAX_LENGTH:
                raise NotSolvableError(
                    f"some sets go on past {MAX_LENGTH:,} rallies (the limit).", advice="Use simulate."
                )
            shown = np.array(race.folded(*states[:2]))
            if self.cases.refreshes:
                found = self._refreshed(shown, states[2], chances)
            else:
                found = self.rallies(shown, states[2], chances)
            bar.advance()
            wins = found.ends.sum(axis=2)
            wins[wins.sum(axis=1) == 0] = 0.5  # A state too rare for a float to hold must still lead somewhere.
            events.append((numbers, found.events / wins.sum(axis=1, keepdims=True)))

            source, winner = np.nonzero(wins)
            after = np.array([states[0, source] + 1 - winner, states[1, source] + winner, winner, states[3, source]])
            states, target = np.unique(self._with_halfway(after), axis=1, return_inverse=True)
            steps.append((numbers[source], count + target.ravel(), wins[source, winner] / wins[source].sum(axis=1)))
            chances = np.zeros((states.shape[1], self.positions.count))
            np.add.at(chances, target.ravel(), found.ends[source, winner])
            chances[chances < _RARE] = 0
            scores.append(states[:2])
            going = np.flatnonzero(~race.is_over(*states[:2]))
            states, chances, numbers, count = states[:, going], chances[going], count + going, count + len(chances)

        means = np.zeros((count, len(self.columns)))
        for numbers, counts in events:
            means[numbers] = counts
        source, target, chance = map(np.concatenate, zip(*steps, strict=True))
        matrix = csr_array((chance, (source, target)), shape=(count, count))
        return Chain(1.0 * (np.arange(count) == 0), np.concatenate(scores, axis=1).T, matrix, means)

    def _with_halfway(self, states: NDArray[np.integer]) -> NDArray[np.integer]:
        rules = self.cases.rules
        states[3] = halfway_leader(states[3], states[0], states[1], Race.of(rules).halfway_score)
        return states


@lru_cache(maxsize=4)
def _graph(cases: Cases) -> Graph:
    moves, columns = moves_of(cases), cases.rules.event_names()
    chances: list[Floats] = []

    def step(move: Move, number: int = HOLD, skill: int = 0) -> tuple[int, ...]:
        start, roll = sum(each.size for each in chances), move.stage.roll
        chances.append(move.chances)
        failure = columns.index(FAILURES[roll]) if move.can_fail else NO_EVENT
        sources, targets = move.chances.shape
        return move.source.start, sources, move.target.start, targets, start, roller(roll, 0), number, skill, failure

    held = cases.hands[0].holds.any(axis=0) | cases.hands[1].holds.any(axis=0)
    holds, loop = ([step(move) for move in some] for some in (moves.holds, moves.loop))
    cards = [
        step(moves.card(stage, number), number, skill)
        for stage in moves.decisions
        for number, skill in enumerate(cases.spent[stage.roll], 1)
        if held[skill]
    ]
    balls, (lands, crosses) = np.arange(moves.top + 1), np.zeros((2, moves.node_count), np.int64)
    for zero in moves.over, moves.blocked:
        lands[zero + balls[1:]], crosses[zero + balls[1:]] = moves.reception + balls[1:], 1
    lands[moves.blocked - balls] = moves.reception + balls
    counted = columns.index("exchange"), columns.index("block_return"), len(columns) - len(cases.skills)
    steps = (np.array(some, STEP) for some in (holds, loop, cards))
    flat, lost = np.concatenate(chances, axis=None), np.array(moves.lost, np.int64)
    return Graph(*steps, flat, lands, crosses, lost, moves.reception, len(balls), counted)  # type: ignore[call-arg, arg-type]
